//! What a session's agent can see without being told again.

use foldhash::HashMap;
use waymark_protocol::{
    Record, RecordId, Standing, Timestamp,
    record::{RecallActivity, Trigger},
    tags,
};

#[derive(Debug, Default)]
pub(crate) struct InContext {
    session_tag: String,
    /// When each record was injected.
    injected: HashMap<RecordId, Timestamp>,
    /// When the context last began anew. The session's turns since then are in it.
    began: Timestamp,
}

impl InContext {
    pub(crate) fn of_session(id: &str) -> Self {
        Self { session_tag: tags::session(id), ..Self::default() }
    }

    pub(crate) fn begin_anew(&mut self, at: Timestamp) {
        self.injected.clear();
        self.began = at;
    }

    pub(crate) fn add(&mut self, given: impl IntoIterator<Item = (RecordId, Timestamp)>) {
        self.injected.extend(given);
    }

    /// Catches up with an injection that was logged at this time.
    pub(crate) fn replay(&mut self, recall: &RecallActivity, at: Timestamp) {
        if recall.trigger == Some(Trigger::Compaction) {
            self.begin_anew(at);
        }
        self.add(recall.injected.iter().map(|item| (item.id.clone(), at)));
    }

    /// Whether this state of the record was injected.
    pub(super) fn was_given(&self, record: &Record) -> bool {
        self.injected.get(&record.id).is_some_and(|at| *at >= record.updated_at)
    }

    /// Whether the record is one of the session's own turns, and not compacted away.
    pub(super) fn has_said(&self, record: &Record) -> bool {
        record.standing() == Standing::Captured
            && record.has_tag(&self.session_tag)
            && record.created_at >= self.began
    }
}
