//! Which activity records are recalls, and of what. The index does not say, so each is read once.

use std::sync::Arc;

use waymark_engine::store::{DocNumber, Filter, Snapshot};
use waymark_protocol::{RecordId, Result, Standing, record::Activity};

use crate::{call::Call, doc_cache};

/// A recall that found something.
#[derive(Clone)]
pub(crate) struct Recall {
    pub(crate) doc: DocNumber,
    pub(crate) memory_ids: Arc<[RecordId]>,
    /// How many items it gave. A passage is one, however many turns it quotes.
    pub(crate) items: usize,
    pub(crate) chars: usize,
}

/// The recalls that are still kept, in the order of the log.
pub(crate) fn all(call: &Call, snapshot: &Snapshot<'_>) -> Result<Vec<Recall>> {
    let activity = Filter { standings: vec![Standing::Activity], ..call.visible()? };
    among(call, snapshot, &snapshot.select(&activity)?)
}

pub(crate) fn among(
    call: &Call,
    snapshot: &Snapshot<'_>,
    docs: &[DocNumber],
) -> Result<Vec<Recall>> {
    let found = doc_cache::derived(call, snapshot, docs, |record| match record.activity {
        Some(Activity::Recall(recall)) if !recall.memory_ids.is_empty() => {
            let companions = recall.injected.iter().filter(|item| item.is_companion()).count();
            Some(Recall {
                doc: 0,
                items: recall.memory_ids.len().saturating_sub(companions),
                chars: recall.injected.iter().map(|item| item.chars).sum(),
                memory_ids: Arc::from(recall.memory_ids),
            })
        }
        _ => None,
    })?;
    let numbered =
        |(doc, recall): (&DocNumber, Option<Recall>)| Some(Recall { doc: *doc, ..recall? });
    Ok(docs.iter().zip(found).filter_map(numbered).collect())
}
