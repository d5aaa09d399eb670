//! What must hold for any log, query or citation.

use std::{fs, sync::Arc, time::Duration};

use waymark_engine::{
    recall::period,
    store::{Filter, Lock, Stamping, Store, Viewer},
    terms,
};
use waymark_protocol::{
    ErrorCode, Record, Result, StorePaths, Timestamp, ops::memory::Relation, text,
};

use crate::{
    citations,
    records::{
        signature::{Sighting, Signature},
        statement::Statement,
    },
};

/// A store opens on any log but one of a later format. It takes a write, and has the same records
/// after a restart and after a rebuild.
pub fn log_file(bytes: &[u8]) {
    let dir = tempfile::tempdir().expect("a temporary folder can be made");
    let paths = StorePaths::at(dir.path()).expect("the folder is a path");
    fs::write(paths.log(), bytes).expect("the folder can be written");
    match open(&paths) {
        Ok(store) => write_and_reopen(store, &paths).expect("the store works"),
        Err(error) => {
            assert_eq!(error.code, ErrorCode::Conflict, "{error}");
            assert_eq!(fs::read(paths.log()).ok().as_deref(), Some(bytes));
        }
    }
}

/// A text is found by each of its own terms, and does not contradict itself.
pub fn query(bytes: &[u8]) {
    let text = text::decode(bytes);
    let held = terms::of_record(&Record { text: text.trim_start().into(), ..Record::default() });
    for asked in terms::of_query(&text) {
        assert!(asked.weight > 0.0 && asked.weight.is_finite());
        assert!(held.iter().any(|(term, _)| term == asked.term), "{asked:?} is not indexed");
    }
    assert!(period::named_in(&text).is_none_or(|period| !period.is_empty()));
    assert_ne!(Signature::of(&text).seen_in(&Sighting::of(&text)), Some(0));
    let statement = Statement::new(&text);
    let relation = statement.compare(&statement).map(|likeness| likeness.relation);
    assert_ne!(relation, Some(Relation::Contradiction));
}

pub fn citation(bytes: &[u8]) {
    citations::fuzz::citation(&text::decode(bytes));
}

fn open(paths: &StorePaths) -> Result<Arc<Store>> {
    Store::open(paths, Lock::take(paths, Duration::from_secs(60))?.expect("the store is ours"))
}

fn write_and_reopen(store: Arc<Store>, paths: &StorePaths) -> Result<()> {
    let viewer = Viewer::unbound(Timestamp::now());
    let records = |store: &Store| {
        store.read(&viewer, |snapshot| {
            let numbers = snapshot.select(&Filter::everything())?;
            numbers.into_iter().map(|doc| snapshot.with_history(doc)).collect::<Result<Vec<_>>>()
        })
    };
    let before = records(&store)?;
    store.write("a new request", &viewer, |transaction| {
        let record = Record { id: transaction.new_id(), text: "new".into(), ..Record::default() };
        transaction.put(record, Stamping::Now)
    })?;
    let after = records(&store)?;
    assert_eq!(after.split_last().map(|(_, others)| others), Some(&before[..]));
    let index = store.index_file();
    drop(store);
    assert_eq!(records(&*open(paths)?)?, after);
    fs::remove_file(index).expect("there is an index");
    assert_eq!(records(&*open(paths)?)?, after);
    Ok(())
}
