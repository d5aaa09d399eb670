//! Which activity records are recalls, and of what. The index does not say, so each is read once.

use std::sync::Arc;

use waymark_engine::store::{DocNumber, Filter, Snapshot};
use waymark_protocol::{RecordId, Result, Standing, record::Activity};

use crate::{call::Call, doc_cache};

/// A recall that found something.
pub(crate) struct Recall {
    pub(crate) doc: DocNumber,
    pub(crate) memory_ids: Arc<[RecordId]>,
}

/// The recalls that are still kept, in the order of the log.
pub(crate) fn all(call: &Call, snapshot: &Snapshot<'_>) -> Result<Vec<Recall>> {
    let docs =
        snapshot.select(&Filter { standings: vec![Standing::Activity], ..call.visible()? })?;
    let found = doc_cache::derived(call, snapshot, &docs, |record| match record.activity {
        Some(Activity::Recall(recall)) if !recall.memory_ids.is_empty() => {
            Some(Arc::from(recall.memory_ids))
        }
        _ => None,
    })?;
    let recall = |(doc, ids): (_, Option<_>)| Some(Recall { doc, memory_ids: ids? });
    Ok(docs.into_iter().zip(found).filter_map(recall).collect())
}
