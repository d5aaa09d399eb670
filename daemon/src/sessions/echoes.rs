//! Turns that repeat what was forgotten. They stay searchable, and are never given unasked.
//!
//! While the store holds the deleted record, a turn is compared with it, so `restore` frees the turn
//! too. Before that text goes for good, its echoes are tagged.

use foldhash::HashSet;
use waymark_engine::{
    recall::{self, Query},
    store::{DocNumber, Filter, Life, Place, Snapshot, Stamping},
    terms,
};
use waymark_protocol::{Record, Result, Standing, tags, text};

use crate::{call::Call, gate::Changes, records::verdict};

/// A stretch of a turn repeats a record if it holds this share of the record's words.
const SHARE: f32 = 0.7;
/// Fewer words than this are repeated by chance.
const FEWEST_TERMS: usize = 2;
/// A stretch is at most so many times as long as the record, apart from its last sentence.
const STRETCH: usize = 2;
const FORGOTTEN_COMPARED: usize = 16;
const TURNS_COMPARED: usize = 200;
/// Only this much of a record or a turn is compared.
const COMPARED_CHARS: usize = 20_000;

/// Whether a turn is the evidence of a deleted record, or says what one said.
pub(crate) fn repeats_forgotten(snapshot: &Snapshot<'_>, turn: &Record) -> Result<bool> {
    if turn.has_tag(tags::REPEATS_FORGOTTEN) {
        return Ok(true);
    }
    let place = snapshot.place_of(turn)?.or_global();
    let filter = Filter { life: Life::Deleted, place, ..Filter::default() };
    let deleted = snapshot.select(&filter)?;
    if deleted.is_empty() {
        return Ok(false);
    }
    if let Some((line, _)) = snapshot.locate(&turn.id, &Filter::everything())? {
        let mut citing: Vec<DocNumber> = snapshot.doc_table().evidence().citing(line).collect();
        citing.retain(|doc| deleted.binary_search(doc).is_ok());
        if snapshot.records(&citing)?.iter().any(|record| !record.meta.undone) {
            return Ok(true);
        }
    }
    let query =
        Query { text: &turn.text, corpus: (&filter).into(), home: None, limit: FORGOTTEN_COMPARED };
    let alike = recall::search_keywords(snapshot, &query)?;
    for old in alike.iter().map(|found| &found.record) {
        // What its successor says too is still true, as when a note becomes a rule.
        let successor =
            old.successor().map(|id| snapshot.get_within(id, &Filter::default())).transpose()?;
        let lives_on = successor.flatten().is_some_and(|new| new.text == old.text);
        if old.was_deleted() && !old.meta.undone && !lives_on && says(&turn.text, &old.text) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether a turn says what a note says that a check has since contradicted.
pub(super) fn repeats_contradicted(
    call: &Call,
    snapshot: &Snapshot<'_>,
    turn: &Record,
) -> Result<bool> {
    for id in verdict::disputed_ids(snapshot)? {
        let note = snapshot.get_within(&id, &Filter::default())?;
        if note.is_some_and(|note| repeats(turn, &note) && verdict::is_contradicted(call, &note)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The records within `filter` that are the evidence of `original` or say what it says.
pub(crate) fn of(
    snapshot: &Snapshot<'_>,
    original: &Record,
    filter: Filter,
) -> Result<Vec<Record>> {
    let filter = match snapshot.place_of(original)? {
        Place::Global => filter,
        place => Filter { place, ..filter },
    };
    let query =
        Query { text: &original.text, corpus: (&filter).into(), home: None, limit: TURNS_COMPARED };
    let mut found: Vec<Record> =
        recall::search_keywords(snapshot, &query)?.into_iter().map(|found| found.record).collect();
    for id in &original.evidence_ids {
        if found.iter().all(|known| known.id != *id) {
            found.extend(snapshot.get_within(id, &filter)?);
        }
    }
    found.retain(|other| other.id != original.id && repeats(other, original));
    Ok(found)
}

/// Tags the turns that repeat a record whose text is about to leave the store.
pub(crate) fn mark(changes: &mut Changes<'_, '_>, leaving: &Record) -> Result<()> {
    let turns = Filter { standings: vec![Standing::Captured], ..Filter::default() };
    for mut turn in of(changes, leaving, turns)? {
        if !turn.has_tag(tags::REPEATS_FORGOTTEN) {
            turn.add_tag(tags::REPEATS_FORGOTTEN);
            changes.put_foreign(turn, Stamping::KeepTimes)?;
        }
    }
    Ok(())
}

fn repeats(other: &Record, original: &Record) -> bool {
    let is_evidence =
        other.standing() == Standing::Captured && original.evidence_ids.contains(&other.id);
    is_evidence || says(&other.text, &original.text)
}

/// Whether some stretch of `text` has most of the words of `original`. Words that lie far apart in a
/// long turn do not count.
fn says(text: &str, original: &str) -> bool {
    let words = |text: &str| -> HashSet<String> {
        terms::of_query(text).into_iter().map(|term| term.term).collect()
    };
    let wanted = words(original);
    if wanted.len() < FEWEST_TERMS {
        return false;
    }
    let needed = (SHARE * wanted.len() as f32).ceil() as usize;
    let sentences: Vec<(usize, HashSet<String>)> =
        text::sentences(text::first_chars(text, COMPARED_CHARS))
            .map(|sentence| (sentence.len(), &words(sentence) & &wanted))
            .collect();
    (0..sentences.len()).filter(|first| !sentences[*first].1.is_empty()).any(|first| {
        let (mut held, mut length) = (HashSet::default(), 0);
        for (bytes, shared) in &sentences[first..] {
            held.extend(shared);
            length += bytes;
            if held.len() >= needed || length >= STRETCH * original.len() {
                break;
            }
        }
        held.len() >= needed
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_retelling_counts_and_scattered_words_do_not() {
        let rule = "Always deploy the billing service with the blue pipeline.";
        assert!(says("Sure. The billing service is deployed by the blue pipeline. Done.", rule));
        assert!(!says("The billing service has a new invoice table.", rule));
        let filler = "Nothing else happened in this part of the work. ".repeat(10);
        assert!(!says(&format!("The billing service. {filler}A blue pipeline deploys."), rule));
    }
}
