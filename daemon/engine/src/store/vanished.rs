//! Keeps the records that went missing when the log was replaced from outside.

use waymark_protocol::{
    Record, Result,
    record::{Order, Tidied},
};

use super::{
    InUse, Snapshot, Store, Viewer,
    index::Index,
    machine,
    set_aside::{self, Reason},
};

impl Store {
    /// Saves each state that the old index has and that the new one neither has nor follows.
    pub(super) fn set_aside_vanished(&self, new: &Index) -> Result<()> {
        // The new log may lack revisions that this store signed, even if no index is left to tell.
        machine::renew_signer(&self.paths);
        let Ok(old) = self.index() else { return Ok(()) };
        let _in_use = InUse::mark();
        let viewer = Viewer::unbound(waymark_protocol::Timestamp::now());
        let (old, new) = (Snapshot::committed(&old, &viewer), Snapshot::committed(new, &viewer));
        let mut file = set_aside::File::new(&self.paths, Reason::Vanished);
        for doc in old.current_docs() {
            // A damaged index may be why we are here. What cannot be read from it cannot be saved.
            let Ok(record) = old.with_history(doc) else { continue };
            if !record.meta.purged
                && record.meta.tidied != Some(Tidied::Folded)
                && !new.get(&record.id)?.is_some_and(|kept| accounts_for(&kept, &record))
            {
                file.add(waymark_protocol::json::to_string(&record)?.as_bytes())?;
            }
        }
        file.finish()
    }
}

/// `kept` is the record with that id, or one that has it as an alias.
fn accounts_for(kept: &Record, record: &Record) -> bool {
    if kept.is_purge() {
        true
    } else if kept.id == record.id {
        matches!(kept.compare(record), Order::Same | Order::Later)
    } else {
        kept.text == record.text || kept.meta.folded.iter().any(|fold| fold.covers(record))
    }
}
