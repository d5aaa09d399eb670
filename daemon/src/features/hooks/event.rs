//! The records that one hook event leaves, which are put into the store only once.

use serde::{Deserialize, Serialize};
use waymark_capture::health;
use waymark_engine::store::Stamping;
use waymark_protocol::{Harness, Record, RecordId, Result, StorePaths, record::Activity};

use crate::gate::Changes;

/// What one event leaves, redacted and placed in its project.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Event {
    pub(super) records: Vec<Record>,
}

impl Event {
    /// Puts the records that the store does not have yet.
    pub(super) fn put(&self, changes: &mut Changes<'_, '_>) -> Result<()> {
        for record in &self.records {
            if let Some(id) = unused_id(changes, record)? {
                changes.put_foreign(Record { id, ..record.clone() }, Stamping::KeepTimes)?;
            }
        }
        Ok(())
    }

    pub(super) fn note_captured(&self, store: &StorePaths) {
        let happened = self
            .records
            .iter()
            .find(|record| !matches!(record.activity, Some(Activity::Recall(_))));
        if let Some(harness) = happened.and_then(|record| Harness::named(&record.source))
            && let Err(error) = health::note_capture(store, harness)
        {
            tracing::warn!(%error, "cannot note a capture");
        }
    }
}

/// `None` if the record is there already, or was and has been removed. A text that was said in other
/// turns of the session gets the next id in line.
fn unused_id(changes: &Changes<'_, '_>, record: &Record) -> Result<Option<RecordId>> {
    let turn = record.meta.origin.as_ref().and_then(|origin| origin.turn.as_deref());
    let mut times_before = 0;
    loop {
        let id = waymark_capture::repeat_id(&record.id, times_before);
        let Some(saved) = changes.get(&id)? else { return Ok(Some(id)) };
        let its_turn = saved.meta.origin.and_then(|origin| origin.turn);
        if its_turn.as_deref().zip(turn).is_none_or(|(its, ours)| its == ours) {
            return Ok(None);
        }
        times_before += 1;
    }
}
