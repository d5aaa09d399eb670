//! Which activity records are recalls, and of what. The index does not say, so each is read once.

use std::sync::Arc;

use parking_lot::Mutex;
use waymark_engine::store::{DocNumber, Filter, Snapshot};
use waymark_protocol::{RecordId, Result, Standing, ops::Scope, record::Activity};

use crate::call::Call;

/// A recall that found something.
pub(crate) struct Recall {
    pub(crate) doc: DocNumber,
    pub(crate) memory_ids: Vec<RecordId>,
}

#[derive(Default)]
struct Known {
    generation: u64,
    /// The docs before this one have been looked at.
    horizon: DocNumber,
    recalls: Vec<Arc<Recall>>,
}

/// The recalls that are still kept, in the order of the log.
pub(crate) fn all(call: &Call, snapshot: &Snapshot<'_>) -> Result<Vec<Arc<Recall>>> {
    let activity = Filter { standings: vec![Standing::Activity], ..Filter::everything() };
    let (every, kept) = (
        snapshot.select(&activity)?,
        snapshot
            .select(&Filter { standings: activity.standings, ..call.filter(&Scope::default())? })?,
    );
    let state = call.daemon.state::<Mutex<Known>>();
    let mut known = state.lock();
    if known.generation != snapshot.generation() {
        *known = Known { generation: snapshot.generation(), ..Known::default() };
    }
    for doc in every {
        if doc < known.horizon {
            continue;
        }
        if let Some(Activity::Recall(recall)) = snapshot.record(doc)?.activity
            && !recall.memory_ids.is_empty()
        {
            known.recalls.push(Arc::new(Recall { doc, memory_ids: recall.memory_ids }));
        }
        known.horizon = doc + 1;
    }
    Ok(known
        .recalls
        .iter()
        .filter(|recall| kept.binary_search(&recall.doc).is_ok())
        .cloned()
        .collect())
}
