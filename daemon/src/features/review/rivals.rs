//! Finds records in force that replace one and the same record, as when two machines each replaced
//! it before they met. They need have no word in common.

use foldhash::HashMap;
use waymark_engine::store::{DocNumber, Snapshot};
use waymark_protocol::{Record, RecordId, Result};

use crate::{call::Call, doc_cache, records::dismissal};

#[derive(Clone)]
struct IsReplacement(bool);

/// Pairs of an older and a newer rival among these docs.
pub(super) fn among(
    call: &Call,
    snapshot: &Snapshot<'_>,
    numbers: &[DocNumber],
) -> Result<Vec<(Record, Record)>> {
    let mut by_origin: HashMap<RecordId, Vec<(Record, Vec<RecordId>)>> = HashMap::default();
    let is_replacement = |record: Record| IsReplacement(record.supersedes.is_some());
    let marks = doc_cache::derived(call, snapshot, numbers, is_replacement)?;
    for (number, _) in numbers.iter().zip(marks).filter(|(_, mark)| mark.0) {
        let record = snapshot.record(*number)?;
        let earlier = predecessors(snapshot, &record)?;
        if let Some(origin) = earlier.last() {
            by_origin.entry(origin.clone()).or_default().push((record, earlier));
        }
    }
    let mut pairs = Vec::new();
    for mut rivals in by_origin.into_values() {
        rivals.sort_by_key(|(record, _)| (record.created_at, record.id.clone()));
        for (place, (older, before_older)) in rivals.iter().enumerate() {
            for (newer, before_newer) in &rivals[place + 1..] {
                // Whoever restores a replaced record knows of its successor.
                let is_restored =
                    before_newer.contains(&older.id) || before_older.contains(&newer.id);
                if !is_restored && !dismissal::is_dismissed(snapshot, older, newer)? {
                    pairs.push((older.clone(), newer.clone()));
                    break;
                }
            }
        }
    }
    Ok(pairs)
}

/// The ids of what it replaces, of what that replaced, and so on.
fn predecessors(snapshot: &Snapshot<'_>, record: &Record) -> Result<Vec<RecordId>> {
    let mut ids = Vec::new();
    let mut next = record.supersedes.clone();
    while let Some(id) = next {
        let (id, earlier) =
            snapshot.get(&id)?.map_or((id, None), |found| (found.id, found.supersedes));
        if ids.contains(&id) {
            break;
        }
        ids.push(id);
        next = earlier;
    }
    Ok(ids)
}
