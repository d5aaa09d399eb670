//! What an agent can see without being told again.

use foldhash::HashMap;
use waymark_protocol::{
    Record, RecordId, Standing, Timestamp,
    record::{Injected, RecallActivity, Trigger},
    tags,
};

#[derive(Debug, Default)]
pub(crate) struct InContext {
    /// Empty for a subagent, which sees none of its session's turns.
    session_tag: String,
    /// When each record was quoted, and when each was only pointed at.
    quoted: HashMap<RecordId, Timestamp>,
    pointed_at: HashMap<RecordId, Timestamp>,
    /// When the context last began anew. The session's turns since then are in it.
    began: Timestamp,
    /// The commits from this time on are most likely the agent's own.
    pub(super) at_work_since: Option<Timestamp>,
    /// Whether it was given the rules that a session starts with.
    pub(crate) was_opened: bool,
}

impl InContext {
    pub(crate) fn of_session(id: &str, first_seen: Timestamp) -> Self {
        Self { session_tag: tags::session(id), at_work_since: Some(first_seen), ..Self::default() }
    }

    pub(crate) fn begin_anew(&mut self, at: Timestamp) {
        self.quoted.clear();
        self.pointed_at.clear();
        (self.began, self.at_work_since) = (at, Some(at));
    }

    pub(crate) fn add(&mut self, item: &Injected, at: Timestamp) {
        if item.pointer { &mut self.pointed_at } else { &mut self.quoted }
            .insert(item.id.clone(), at);
    }

    /// Catches up with an injection that was logged at this time.
    pub(crate) fn replay(&mut self, recall: &RecallActivity, at: Timestamp) {
        if recall.trigger == Some(Trigger::Compaction) {
            self.begin_anew(at);
        }
        self.was_opened |=
            matches!(recall.trigger, Some(Trigger::Compaction | Trigger::SessionStart));
        recall.injected.iter().for_each(|item| self.add(item, at));
    }

    /// Whether this state of the record was quoted.
    pub(super) fn was_given(&self, record: &Record) -> bool {
        self.quoted.get(&record.id).is_some_and(|at| *at >= record.updated_at)
    }

    pub(super) fn was_pointed_at(&self, record: &Record) -> bool {
        self.pointed_at.get(&record.id).is_some_and(|at| *at >= record.updated_at)
    }

    pub(super) fn given_ids(&self) -> impl ExactSizeIterator<Item = &RecordId> {
        self.quoted.keys()
    }

    /// The tag of the session, and the time from which its turns are in the context.
    pub(super) fn own_turns(&self) -> Option<(&str, Timestamp)> {
        (!self.session_tag.is_empty()).then_some((&self.session_tag, self.began))
    }

    /// Whether the record is one of the session's own turns, and not compacted away.
    pub(super) fn has_said(&self, record: &Record) -> bool {
        record.standing() == Standing::Captured
            && record.facet_name().is_none()
            && record.has_tag(&self.session_tag)
            && record.created_at >= self.began
    }
}
