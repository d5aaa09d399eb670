//! Finds records in force that replace one and the same record, as when two machines each replaced
//! it before they met. They need have no word in common.

use foldhash::HashMap;
use parking_lot::Mutex;
use waymark_engine::store::{DocNumber, Snapshot};
use waymark_protocol::{Record, RecordId, Result};

use crate::{call::Call, records::dismissal};

/// For each doc that was looked at, whether it replaces a record. A doc never changes.
#[derive(Default)]
struct Cache {
    generation: u64,
    replaces: HashMap<DocNumber, bool>,
}

/// Pairs of an older and a newer rival among these docs.
pub(super) fn among(
    call: &Call,
    snapshot: &Snapshot<'_>,
    numbers: &[DocNumber],
) -> Result<Vec<(Record, Record)>> {
    let mut by_origin: HashMap<RecordId, Vec<(Record, Vec<RecordId>)>> = HashMap::default();
    for number in replacements(call, snapshot, numbers)? {
        let record = snapshot.record(number)?;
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

fn replacements(
    call: &Call,
    snapshot: &Snapshot<'_>,
    numbers: &[DocNumber],
) -> Result<Vec<DocNumber>> {
    let cache = call.daemon.state::<Mutex<Cache>>();
    let mut cache = cache.lock();
    if cache.generation != snapshot.generation() {
        *cache = Cache { generation: snapshot.generation(), ..Cache::default() };
    }
    let mut found = Vec::new();
    for number in numbers {
        let replaces = match cache.replaces.get(number) {
            Some(replaces) => *replaces,
            None => snapshot.record(*number)?.supersedes.is_some(),
        };
        cache.replaces.insert(*number, replaces);
        if replaces {
            found.push(*number);
        }
    }
    Ok(found)
}

/// The ids of what it replaces, of what that replaced, and so on.
fn predecessors(snapshot: &Snapshot<'_>, record: &Record) -> Result<Vec<RecordId>> {
    let (mut ids, mut next) = (Vec::new(), record.supersedes.clone());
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
