//! Keeps the records that went missing when the log was replaced from outside.

use waymark_protocol::{Record, Result};

use super::{
    InUse, Snapshot, Store, Viewer,
    index::Index,
    set_aside::{self, Reason},
};

impl Store {
    /// Saves each record that the old index has and the new one lacks, or has only an earlier state of.
    pub(super) fn set_aside_vanished(&self, new: &Index) -> Result<()> {
        let Ok(old) = self.index() else { return Ok(()) };
        let _in_use = InUse::mark();
        let viewer = Viewer::unbound(waymark_protocol::Timestamp::now());
        let (old, new) = (Snapshot::committed(&old, &viewer), Snapshot::committed(new, &viewer));
        let number = |record: &Record| record.meta.revision.as_ref().map_or(0, |r| r.number);
        let mut file = set_aside::File::new(&self.paths, Reason::Vanished);
        for doc in old.current_docs() {
            // A damaged index may be why we are here. What cannot be read from it cannot be saved.
            let Ok(record) = old.with_history(doc) else { continue };
            if !record.meta.purged
                && new
                    .get(&record.id)?
                    .is_none_or(|kept| number(&kept) < number(&record) && !kept.meta.purged)
            {
                file.add(waymark_protocol::json::to_string(&record)?.as_bytes())?;
            }
        }
        file.finish()
    }
}
