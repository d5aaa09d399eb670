//! The shortcuts that make ranking fast change none of its results.

use std::{collections::HashMap, fs, time::Duration};

use serde_json::json;
use waymark_protocol::{Standing, StorePaths, Timestamp};
use xxhash_rust::xxh3::xxh3_64;

use super::*;
use crate::{
    store::{Lock, Store, Viewer},
    terms,
};

const NOW: i64 = 1_750_000_000_000;
const HOUR: i64 = 3_600_000;
/// Enough for more blocks of scores than there are candidates.
const LINES: u64 = 7000;

/// Conclusions, notes and turns of the last 100 hours, some of which are replaced, deleted or expire.
fn line(number: u64) -> String {
    let chance = |what: &str, of: u64| xxh3_64(format!("{what}{number}").as_bytes()) % of;
    let ago = |hours: i64| Timestamp::from_millis(NOW - hours * HOUR);
    let words = (0..2 + chance("length", 6)).map(|at| format!("w{}", chance(&at.to_string(), 40)));
    let (kind, tags) = match chance("standing", 3) {
        0 => ("conclusion", vec![]),
        1 => ("memory", vec![]),
        _ => ("memory", vec![format!("session:s{}", number / 20), "role-user".into()]),
    };
    let created = ago(chance("age", 100) as i64);
    let mut record = json!({
        "id": format!("r{}", chance("id", 4 * LINES)), "kind": kind, "tags": tags, "source": "test",
        "text": words.collect::<Vec<_>>().join(" "), "createdAt": created, "updatedAt": created,
    });
    match chance("fate", 30) {
        0 => record["deletedAt"] = json!(ago(0)),
        1 => record["expiresAt"] = json!(ago(1)),
        2 => record["expiresAt"] = json!(ago(-1)),
        _ => {}
    }
    format!("{record}\n")
}

fn filters() -> [Filter; 3] {
    let of = |standing| Filter { standings: vec![standing], ..Filter::default() };
    let recent = Filter {
        created_from: Some(Timestamp::from_millis(NOW - 70 * HOUR)),
        created_before: Some(Timestamp::from_millis(NOW - 5 * HOUR)),
        ..of(Standing::Captured)
    };
    [of(Standing::Approved), of(Standing::Unreviewed), recent]
}

fn best(ranked: &Ranked<'_>, limit: usize) -> Vec<(String, f32)> {
    let matches = ranked.best(limit, |_| true).unwrap();
    matches.into_iter().map(|found| (found.record.id.into(), found.score)).collect()
}

fn selects_what_reading_each_record_would(snapshot: &Snapshot<'_>) {
    let records = snapshot.records(&Vec::from_iter(0..snapshot.horizon())).unwrap();
    let last: HashMap<_, _> = records.iter().map(|record| &record.id).zip(0..).collect();
    for filter in filters() {
        let matches = |(number, record): &(u32, &Record)| {
            last[&record.id] == *number
                && filter.standings.contains(&record.standing())
                && record.deleted_at.is_none()
                && record.expires_at.is_none_or(|at| at > snapshot.now())
                && filter.created_from.is_none_or(|from| record.created_at >= from)
                && filter.created_before.is_none_or(|before| record.created_at < before)
        };
        let expected: Vec<_> = (0..).zip(&records).filter(matches).map(|(at, _)| at).collect();
        assert!(expected.len() > 1000, "{filter:?}");
        assert_eq!(snapshot.select(&filter).unwrap(), expected);
    }
}

fn ranks_together_as_apart(ranking: &Ranking<'_>) {
    let filters = filters();
    let together = ranking.within(filters.each_ref().map(Into::into), None).unwrap();
    for (filter, together) in filters.iter().zip(together) {
        let [apart] = ranking.within([filter.into()], None).unwrap();
        assert_eq!(best(&apart, 50).len(), 50);
        assert_eq!(best(&together, 50), best(&apart, 50));
    }
}

fn skips_no_block_that_holds_a_best_match(ranking: &Ranking<'_>) {
    let [notes] = ranking.within([(&filters()[1]).into()], None).unwrap();
    let scores = |limit| best(&notes, limit).into_iter().map(|(_, score)| score).take(200);
    assert_eq!(Vec::from_iter(scores(200)), Vec::from_iter(scores(LINES as usize)));
}

#[test]
fn a_mixed_store_is_filtered_and_ranked_exactly() {
    let dir = tempfile::tempdir().unwrap();
    let paths = StorePaths::at(dir.path()).unwrap();
    fs::write(paths.log(), (0..LINES).map(line).collect::<String>()).unwrap();
    let store = Store::open(&paths, Lock::take(&paths, Duration::ZERO).unwrap().unwrap()).unwrap();
    let check = |snapshot: &Snapshot<'_>| {
        selects_what_reading_each_record_would(snapshot);
        for text in ["w1 w2", "w3 w4 w5 w6 w7 w8 w9 w10 w11 w12 absent"] {
            let ranking = Ranking::new(snapshot, text, terms::of_query(text), None);
            ranks_together_as_apart(&ranking);
            skips_no_block_that_holds_a_best_match(&ranking);
        }
        Ok(())
    };
    store.read(&Viewer::unbound(Timestamp::from_millis(NOW)), check).unwrap();
}
