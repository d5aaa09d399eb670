//! The later word on something: a newer note on the same symbol, or a turn or commit that took it back.

use std::{cmp::Reverse, sync::Arc};

use foldhash::HashSet;
use waymark_engine::{
    store::DocNumber,
    terms::{self, Name},
};
use waymark_protocol::{Record, Result, Standing, Timestamp, tags, text};

use super::{
    block::Block,
    excerpt,
    offer::Candidate,
    situation::{Situation, in_reach},
    transcript,
};
use crate::doc_cache;

/// The terms by which a turn or a commit says that it takes something back.
const REVERSING: [&[&str]; 6] =
    [&["revert"], &["undo"], &["undon"], &["undid"], &["rollback"], &["roll", "back"]];
/// So many of the latest reversals are compared.
const REVERSALS: usize = 64;
const MAX_LATER_NOTES: usize = 2;
const REVERSAL_CHARS: usize = 500;

/// What is said, in the form in which a later word is compared with it.
pub(super) struct Claim {
    pub(super) at: Timestamp,
    /// The symbols that it is about.
    pub(super) symbols: Vec<String>,
    pub(super) text: String,
}

/// The terms of what a turn says about taking something back.
#[derive(Clone)]
struct Reversal(Arc<HashSet<String>>);

pub(super) fn add_to_notes(
    now: &Situation<'_>,
    block: &Block<'_>,
    candidates: &mut [Candidate],
) -> Result<()> {
    for place in 0..candidates.len() {
        let (earlier, rest) = candidates.split_at_mut(place);
        let Some(candidate) = rest.first_mut() else { break };
        let note = &candidate.record;
        if note.standing() != Standing::Unreviewed || !block.lacks(note) {
            continue;
        }
        let cited = note.meta.citations.iter().filter_map(|cited| cited.symbol.as_deref());
        let mut later = notes_after(now, note.updated_at, cited.clone())?;
        let own_places = cited_symbols(note);
        later.retain(|other| other.id != note.id && !cited_symbols(other).is_disjoint(&own_places));
        let symbols = cited
            .filter_map(|symbol| symbol.rsplit(['.', ':']).next())
            .chain(symbols_in(&note.text));
        let claim = Claim {
            at: note.updated_at,
            symbols: symbols.map(str::to_owned).collect(),
            text: note.text.clone(),
        };
        later.truncate(MAX_LATER_NOTES);
        later.extend(reversal_of(now, &claim)?.map(|doc| now.history()?.record(doc)).transpose()?);
        for word in later {
            let is_told = !block.lacks(&word)
                || earlier
                    .iter()
                    .any(|other| other.record.id == word.id || other.with.contains(&word));
            candidate.add_later(word, is_told);
        }
    }
    Ok(())
}

/// The path and the term of each symbol that the record cites.
fn cited_symbols(record: &Record) -> HashSet<(&str, String)> {
    let cited = record.meta.citations.iter();
    cited
        .filter_map(|cited| Some((&*cited.path, terms::of_symbol(cited.symbol.as_deref()?))))
        .collect()
}

impl Candidate {
    pub(super) fn add_later(&mut self, word: Record, is_told: bool) {
        let what = match word.standing() {
            Standing::Captured if word.has_tag(tags::ROLE_COMMIT) => "commit",
            Standing::Captured => "session",
            _ => "note on the same code",
        };
        let said = match word.standing() {
            _ if is_told => "you have it already.".into(),
            Standing::Captured => text::quote(&reversing_part(&word.text), REVERSAL_CHARS),
            _ => excerpt::of(&word, &[]),
        };
        let speaker = transcript::speaker(&word);
        self.quoted += &format!(
            "\n  A later {what} ({}, id {}): {speaker}{said}",
            word.updated_at.day(),
            text::quote(&word.id, 80)
        );
        self.with.extend((!is_told).then_some(word));
    }
}

/// The notes that cite one of these symbols and were changed since this time, the latest first.
pub(super) fn notes_after<'a>(
    now: &Situation<'_>,
    time: Timestamp,
    symbols: impl Iterator<Item = &'a str>,
) -> Result<Vec<Record>> {
    let mut docs = Vec::new();
    for symbol in symbols {
        docs.extend(now.snapshot.select_holding(
            vec![terms::of_symbol(symbol)],
            &in_reach(now.call, Standing::Unreviewed)?,
        )?);
    }
    docs.retain(|doc| now.snapshot.doc(*doc).updated >= time.millis());
    docs.sort_by_key(|doc| Reverse((now.snapshot.doc(*doc).updated, *doc)));
    docs.dedup();
    docs.truncate(4 * MAX_LATER_NOTES);
    now.snapshot.records(&docs)
}

/// The latest turn or commit that says that it takes this back.
pub(super) fn reversal_of(now: &Situation<'_>, claim: &Claim) -> Result<Option<DocNumber>> {
    if now.most_turns() == 0 {
        return Ok(None);
    }
    let history = now.history()?;
    let mut docs = Vec::new();
    for terms in REVERSING {
        docs.extend(
            history.holding(&terms.iter().map(|term| term.to_string()).collect::<Vec<_>>())?,
        );
    }
    // A commit's time has no fraction of a second.
    let is_later = |doc: DocNumber, at: i64| {
        at > claim.at.millis()
            || (history.commit(doc).is_some() && at / 1000 == claim.at.millis() / 1000)
    };
    let mut docs: Vec<_> = docs
        .into_iter()
        .map(|(doc, _)| (history.doc(doc).created, doc))
        .filter(|(at, doc)| is_later(*doc, *at))
        .collect();
    docs.sort_unstable_by(|one, other| other.cmp(one));
    docs.dedup();
    if docs.is_empty() {
        return Ok(None);
    }
    let symbols: Vec<String> =
        claim.symbols.iter().flat_map(|symbol| Name::Symbol(symbol).terms()).collect();
    let telling: Vec<String> =
        terms::counted(&claim.text).into_keys().filter(|term| !terms::is_routine(term)).collect();
    for (_, doc) in docs.into_iter().take(REVERSALS) {
        let read = |record: Record| {
            Reversal(Arc::new(terms::counted(&reversing_part(&record.text)).into_keys().collect()))
        };
        let found = match history.commit(doc) {
            Some(_) => Some(read(history.record(doc)?)),
            None => doc_cache::derived(now.call, now.snapshot, &[doc], read)?.pop(),
        };
        let Some(Reversal(said)) = found else { continue };
        let shared = telling.iter().filter(|term| said.contains(*term)).count();
        let is_about_it = symbols.iter().any(|symbol| said.contains(symbol))
            || (shared >= 3 && shared * 2 >= telling.len().min(said.len()));
        if is_about_it && !now.mutes()?.names(&history.record(doc)?.id) {
            return Ok(Some(doc));
        }
    }
    Ok(None)
}

pub(super) fn reverses(text: &str) -> bool {
    let said = terms::counted(text);
    REVERSING.iter().any(|terms| terms.iter().all(|term| said.contains_key(*term)))
}

pub(super) fn symbols_in(text: &str) -> impl Iterator<Item = &str> {
    terms::names_in(text).into_iter().filter_map(|name| match name {
        Name::Symbol(symbol) => Some(symbol),
        Name::Path(_) => None,
    })
}

/// The sentences that take something back, each with the next, which tends to say what or why.
fn reversing_part(text: &str) -> String {
    let sentences: Vec<&str> = text::sentences(text::first_chars(text, 8_000))
        .filter(|part| !part.trim().is_empty())
        .collect();
    let reversing: Vec<bool> = sentences.iter().map(|sentence| reverses(sentence)).collect();
    let is_kept = |at: &usize| reversing[at.saturating_sub(1)..=*at].contains(&true);
    (0..sentences.len()).filter(is_kept).map(|at| sentences[at]).collect()
}
