//! What ranking knows about English: word forms, and words that say little.

use std::{borrow::Cow, sync::LazyLock};

use foldhash::{HashMap, HashSet};
use rust_stemmers::{Algorithm, Stemmer};

/// Too common to say what a query is about.
const STOP_WORDS: &str = "\
    a about all also am an and any are aren as at be been being both but by can could couldn d \
    did didn do does doesn doing don done down each for from had has hasn have haven having he \
    her here him his how i if in into is isn it its just ll m may me might must my no nor not of \
    off on onto or our out over re s shall she should shouldn so some such t than that the their \
    them then there these they this those to too under up us ve very was wasn we were what when \
    where which who whom whose why will with without would wouldn you your";

/// The small talk and the chores of a coding session, which recur whatever the work is about.
const ROUTINE_WORDS: &str = "\
    actually add address after again ahead almost already alright always amend another answer \
    anything anyway approach ask back bad before begin best better bit branch break build bump \
    call carry case change changelog check ci clean clear code come comment commit compile \
    conflict continue correct create current day debug delete dependency dev diff different \
    directory discuss doc docstring double earlier easy edit else enough error even every \
    everything everywhere exactly explain fail far file fine finish first fix folder follow \
    format function get git give go good great green hand happen hello help helper here hey hi \
    hmm idea implement import install instead issue item job keep know last later latest leave \
    left let like line lint linter list little look lot main make many master maybe mean merge \
    message mind more morning most move much need never new next nice none nothing now ok okay \
    old once one only open option other output own pass perfect plan please point pr previous \
    problem proceed pull push put quick read readme ready really rebase refactor remain remote \
    remove rename report request rerun resolve result revert review right run same say second \
    see seem ship short shorter show simple simpler since skip small something soon sorry squash \
    start stash status step still stop stuff suite summarise summarize summary sure take task \
    tell temporary test thank thing think three tidy time today todo try two typo undo unit \
    until unused update use verify wait want warning way well whatever whether while whole work \
    write wrong yeah yep yes yet";

/// Words and their forms that no rule about endings connects.
const IRREGULAR_FORMS: &str = "\
    become,became begin,began,begun break,broke,broken bring,brought build,built buy,bought \
    catch,caught child,children choose,chose,chosen come,came draw,drew,drawn drive,drove,driven \
    eat,ate,eaten fall,fell,fallen feel,felt find,found fly,flew,flown forget,forgot,forgotten \
    freeze,froze,frozen get,got,gotten give,gave,given go,went,gone grow,grew,grown hang,hung \
    hear,heard hide,hid,hidden hold,held index,indices keep,kept know,knew,known lead,led \
    lose,lost make,made man,men mean,meant meet,met mouse,mice override,overrode,overridden \
    overwrite,overwrote,overwritten pay,paid person,people rebuild,rebuilt \
    rewrite,rewrote,rewritten run,ran say,said see,saw,seen sell,sold send,sent show,shown \
    sing,sang,sung speak,spoke,spoken spend,spent stick,stuck take,took,taken teach,taught \
    tell,told think,thought throw,threw,thrown understand,understood win,won woman,women \
    write,wrote,written";

/// What the forms of a lower-case word have in common.
pub(super) fn stem(word: &str) -> Cow<'_, str> {
    static STEMMER: LazyLock<Stemmer> = LazyLock::new(|| Stemmer::create(Algorithm::English));
    static PLAIN_FORMS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let families = IRREGULAR_FORMS.split(' ').filter_map(|family| family.split_once(','));
        families
            .flat_map(|(plain, forms)| forms.split(',').map(move |form| (form, plain)))
            .collect()
    });
    STEMMER.stem(PLAIN_FORMS.get(word).copied().unwrap_or(word))
}

pub(super) fn is_stop_word(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());
    WORDS.contains(word)
}

/// Whether prompts on any subject use this term.
pub fn is_routine(term: &str) -> bool {
    static STEMS: LazyLock<HashSet<Cow<'static, str>>> =
        LazyLock::new(|| ROUTINE_WORDS.split(' ').map(stem).collect());
    STEMS.contains(term)
}
