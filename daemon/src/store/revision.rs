//! Makes the revision of a record's next state.

use waymark_protocol::{Record, record::Revision};

use super::Store;

impl Store {
    /// The revision of a state that follows `before` and is not stamped by a transaction.
    pub(crate) fn revision_after(&self, before: &Record) -> Revision {
        Revision {
            number: before.meta.revision.as_ref().map_or(0, |last| last.number).saturating_add(1),
            parent: Some(before.revision_id()),
            machine: self.machine.clone(),
            ..Revision::default()
        }
    }
}
