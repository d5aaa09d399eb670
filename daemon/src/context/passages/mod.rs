//! The earlier session or the commit that a prompt is about: in full if that is sure, and else in one line.

mod quoting;

use std::{cmp::Reverse, collections::BTreeMap, sync::LazyLock};

use foldhash::HashSet;
use regex::Regex;
use waymark_engine::{
    recall::history::{History, Passage, Signs, Source, Subject, Verdict},
    store::{DocNumber, Filter},
    terms::{self, Name},
};
use waymark_protocol::{Result, Timestamp, text};

use self::quoting::LABEL_BYTES;
use super::{
    block::Block,
    episode::{Episode, Topic},
    later,
    offer::Offer,
    situation::Situation,
};
use crate::citations;

/// With less room than this, a passage is only pointed at.
const LEAST_BYTES: usize = 1_200;
/// So many passages are looked at, since the best may turn out to tell nothing.
const TRIED: usize = 4;
/// A prompt is about a name alone if it has no more other terms that say something.
const TERSE_TERMS: usize = 3;
/// What settled a name tells at least so many things. A name that more sources hold was settled by none.
const SETTLING_TERMS: usize = 5;
const MAX_SOURCES_OF_A_NAME: usize = 16;
const MAX_NAMES: usize = 6;

/// A ticket or a pull request: its prefix, if it has one, and its number.
static TICKET: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)(?:\b([a-z]{2,8})-|#|\bpull/|\bissues/)(\d+)\b")
        .expect("the pattern is constant")
});

/// One prompt, and what its agent has already.
struct Search<'a, 'store> {
    now: &'a Situation<'store>,
    history: &'a History<'store>,
    prompt: &'a str,
    subject: &'a Subject,
    known: HashSet<DocNumber>,
}

struct Found {
    passage: Passage,
    episode: Episode,
    verdict: Verdict,
    reason: String,
}

pub(super) fn matching(now: &Situation<'_>, block: &Block<'_>) -> Result<Offer> {
    let is_routine = now.ranked.as_ref().is_some_and(|ranked| ranked.prompt.is_routine());
    let Some(prompt) = now.asked() else { return Ok(Offer::default()) };
    if is_routine
        || now.occasion.asks_to_carry_on
        || now.most_turns() == 0
        || now.history()?.is_empty()
    {
        return Ok(Offer::default());
    }
    let search = Search::new(now, block, prompt)?;
    let mut found = search.by_words(block)?;
    if found.as_ref().is_none_or(|found| found.verdict < Verdict::Sure) {
        found = search.combined(found, search.by_names()?)?;
    }
    let (is_prompt, room) = (now.occasion.lead.is_none(), block.room.saturating_sub(LABEL_BYTES));
    let has_lead = is_prompt && (found.is_some() || !search.plain_words().is_empty());
    Ok(match found {
        Some(found) if found.verdict == Verdict::Sure && room >= LEAST_BYTES => {
            search.in_full(found, room)?
        }
        Some(found) if found.verdict >= Verdict::Doubtful && is_prompt => {
            Offer { has_lead, ..Offer::of(search.pointer(found)) }
        }
        _ => Offer { has_lead, ..Offer::default() },
    })
}

impl<'a, 'store> Search<'a, 'store> {
    fn new(now: &'a Situation<'store>, block: &Block<'_>, prompt: &'a str) -> Result<Self> {
        let (history, in_context) = (now.history()?, block.in_context);
        let mut known = HashSet::default();
        for id in in_context.given_ids().chain(block.quoted_ids()) {
            known.extend(history.number_of(id)?);
        }
        if let Some((tag, since)) = in_context.own_turns() {
            let own = Filter { tags: vec![tag.into()], created_from: Some(since), ..now.turns()? };
            known.extend(now.snapshot.select(&own)?);
        }
        if let Some(since) = in_context.at_work_since {
            known.extend(history.commits_since(since));
        }
        Ok(Self { now, history, prompt, subject: now.subject()?, known })
    }

    fn episode(&self, passage: &Passage, topic: Option<&Topic<'_>>) -> Result<Option<Episode>> {
        Episode::around(self.now, passage, topic, &|doc| self.known.contains(&doc))
    }

    /// The best passage that tells something new.
    fn by_words(&self, block: &Block<'_>) -> Result<Option<Found>> {
        let (history, subject) = (self.history, self.subject);
        let ranked = history.rank(subject, &self.known);
        let mut passages = ranked.passages;
        passages.truncate(TRIED);
        passages.retain(|passage| Signs::may_count(passage.score, ranked.background, ranked.known));
        if passages.is_empty() {
            return Ok(None);
        }
        // A note on the subject has said it in fewer words.
        let known =
            block.quoted().map(|note| subject.score_text(&note.text)).fold(ranked.known, f32::max);
        for passage in passages.iter_mut().filter(|passage| history.is_long(passage)) {
            let records =
                passage.docs.iter().map(|doc| history.record(*doc)).collect::<Result<Vec<_>>>()?;
            passage.score = subject.score_best_stretch(
                records.iter().flat_map(|record| text::sentences(&record.text)),
            );
        }
        passages.sort_by(|one, other| other.score.total_cmp(&one.score));
        for passage in passages {
            let (shared, rare) = history.shared(subject, &passage.docs);
            let signs = Signs {
                score: passage.score,
                background: ranked.background,
                known,
                shared,
                rare,
                age: self
                    .now
                    .call
                    .now()
                    .since(Timestamp::from_millis(history.doc(passage.docs[0]).created)),
                cosine: self
                    .now
                    .ranked
                    .as_ref()
                    .and_then(|ranked| ranked.prompt.cosine(&passage.docs)),
            };
            if signs.verdict() == Verdict::Silent {
                break;
            }
            let Some(episode) =
                self.episode(&passage, None)?.filter(|episode| episode.tells(self.prompt, 1))
            else {
                continue;
            };
            if names_other_ticket(self.prompt, &episode.matched_text()) {
                continue;
            }
            let verdict = match signs.verdict() {
                _ if self.now.occasion.lead.is_some() => self.after_reading(&passage)?,
                Verdict::Sure if shared >= 6 && episode.was_copied_into(subject) => {
                    Verdict::Doubtful
                }
                verdict => verdict,
            };
            let reason = format!(
                "matches {shared} terms, {rare} of them rare (score {:.2}; other history {:.2})",
                signs.score, signs.background
            );
            return Ok(Some(Found { passage, episode, verdict, reason }));
        }
        Ok(None)
    }

    /// The better of two matches. Where the words and a name lead to one source, that is sure.
    fn combined(&self, by_words: Option<Found>, by_name: Option<Found>) -> Result<Option<Found>> {
        Ok(match (by_words, by_name) {
            (Some(Found { mut passage, reason, .. }), Some(named))
                if passage.source == named.passage.source =>
            {
                passage.docs.extend(named.passage.docs);
                passage.docs.sort_unstable();
                passage.docs.dedup();
                let reason = format!("{reason}, and {}", named.reason);
                let episode = self.episode(&passage, None)?;
                episode.map(|episode| Found { passage, episode, verdict: Verdict::Sure, reason })
            }
            (one, other) => one.into_iter().chain(other).max_by_key(|found| found.verdict),
        })
    }

    /// A doubtful match is sure once the agent reads a file that defines a rare symbol which it names.
    fn after_reading(&self, passage: &Passage) -> Result<Verdict> {
        let topic = Topic { subject: self.subject, background: 0.0 };
        let records =
            self.episode(passage, Some(&topic))?.map(|episode| episode.records).unwrap_or_default();
        for symbol in records.iter().flat_map(|record| later::symbols_in(&record.text)) {
            if self.is_defined(symbol) && self.is_rare(symbol)? {
                return Ok(Verdict::Sure);
            }
        }
        Ok(Verdict::Lead)
    }

    /// The source that says most about a symbol or a path that the prompt names.
    fn by_names(&self) -> Result<Option<Found>> {
        let mut names = match self.now.occasion.lead {
            None => terms::names_in(self.prompt),
            Some(_) => self
                .plain_words()
                .into_iter()
                .filter(|word| self.is_defined(word))
                .map(Name::Symbol)
                .collect(),
        };
        names.truncate(MAX_NAMES);
        names.sort_by_key(|name| matches!(name, Name::Path(_)));
        let is_terse = self.other_terms(&names) <= TERSE_TERMS;
        let is_start = self.now.occasion.is_first_prompt || self.now.occasion.lead.is_some();
        for name in names {
            let holders = self.history.holding(&name.terms())?;
            let is_rare = self.history.are_few(holders.iter().map(|(doc, _)| *doc));
            let (Name::Symbol(shown) | Name::Path(shown)) = name;
            let verdict = match name {
                _ if holders.iter().any(|(doc, _)| self.known.contains(doc)) => {
                    continue;
                }
                // Later in a session, a name that many sources hold is part of the work at hand.
                Name::Symbol(_) if is_terse && (is_rare || is_start) => Verdict::Sure,
                // A page is named as the place to write something down, not as a subject.
                Name::Path(path) if is_terse && is_rare && !path.ends_with(".md") => Verdict::Sure,
                Name::Symbol(_) if is_rare => Verdict::Doubtful,
                _ => continue,
            };
            for doc in self.by_mentions(&holders) {
                let passage = self.history.around(self.subject, doc);
                let Some(episode) = self.episode(&passage, None)? else { continue };
                // A plain word is common in prose, and a commit's subject alone settles nothing.
                let is_as_code = self.now.occasion.lead.is_none() || episode.has_as_code(shown);
                if is_as_code && episode.has_reasons() && episode.tells(self.prompt, SETTLING_TERMS)
                {
                    let reason = format!("is about {shown}, which the prompt names");
                    return Ok(Some(Found { passage, episode, verdict, reason }));
                }
            }
        }
        Ok(None)
    }

    /// The last doc of each source, those with the most mentions first, and then the latest.
    fn by_mentions(&self, holders: &[(DocNumber, u32)]) -> Vec<DocNumber> {
        let mut sources: BTreeMap<Source, (u32, DocNumber)> = BTreeMap::new();
        for (doc, mentions) in holders {
            let (total, last) = sources.entry(self.history.source(*doc)).or_default();
            (*total, *last) = (*total + mentions, *doc);
        }
        let mut sources: Vec<_> = sources.into_values().collect();
        sources.sort_by_key(|(mentions, doc)| {
            Reverse((*mentions, self.history.doc(*doc).length, self.history.doc(*doc).created))
        });
        sources.truncate(if sources.len() > MAX_SOURCES_OF_A_NAME { 0 } else { 2 * TRIED });
        sources.into_iter().map(|(_, doc)| doc).collect()
    }

    /// How many of the prompt's terms say something and are no part of these names.
    fn other_terms(&self, names: &[Name<'_>]) -> usize {
        let written: Vec<&str> =
            names.iter().map(|(Name::Symbol(name) | Name::Path(name))| *name).collect();
        let of_names = terms::counted(&written.join(" "));
        terms::of_query(self.prompt)
            .iter()
            .filter(|term| !term.is_routine && !of_names.contains_key(&term.term))
            .count()
    }

    /// The words of a terse prompt that may turn out to be symbols, as "advance" may.
    fn plain_words(&self) -> Vec<&'a str> {
        let is_telling = |word: &&str| {
            let is_held = |term: String| !terms::is_routine(&term) && self.subject.has(&term);
            word.len() >= 3 && terms::counted(word).into_keys().any(is_held)
        };
        let words =
            self.prompt.split(|c: char| !c.is_alphanumeric() && c != '_').filter(is_telling);
        if self.other_terms(&[]) <= TERSE_TERMS {
            words.take(MAX_NAMES).collect()
        } else {
            Vec::new()
        }
    }

    fn is_defined(&self, symbol: &str) -> bool {
        self.now.occasion.files.iter().any(|file| citations::defines(self.now.call, file, symbol))
    }

    fn is_rare(&self, symbol: &str) -> Result<bool> {
        let holders = self.history.holding(&Name::Symbol(symbol).terms())?;
        Ok(self.history.are_few(holders.into_iter().map(|(doc, _)| doc)))
    }
}

/// Requests about two pull requests share nearly all their words.
fn names_other_ticket(prompt: &str, passage: &str) -> bool {
    let tickets = |text: &str| -> HashSet<(String, String)> {
        let ticket = |found: regex::Captures<'_>| {
            (found.get(1).map_or("", |prefix| prefix.as_str()).to_lowercase(), found[2].to_owned())
        };
        TICKET.captures_iter(text::first_chars(text, 4_000)).map(ticket).collect()
    };
    // Only a short request is about its ticket. A long one has its own subject.
    let (asked, said) = (tickets(if prompt.len() <= 300 { prompt } else { "" }), tickets(passage));
    asked.is_disjoint(&said)
        && asked.iter().any(|(kind, _)| said.iter().any(|(its, _)| its == kind))
}
