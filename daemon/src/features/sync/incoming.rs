//! Takes in other machines' states.

use waymark_engine::store::Stamping;
use waymark_protocol::{
    Record, RecordId, Result,
    ops::sync::{SyncMerge, SyncMerged},
    record::{Order, Tidied},
};

use super::{
    folds,
    merge::{Outcome, merge},
    screened, whole,
};
use crate::{call::Call, gate::Changes};

pub(super) fn take_in(call: &Call, SyncMerge { records }: SyncMerge) -> Result<SyncMerged> {
    let signer = call.daemon.store.signer();
    call.write(|changes| {
        let mut merged = SyncMerged::default();
        for theirs in records {
            let mut theirs = screened(folds::unhidden(theirs));
            theirs.meta.tidied.take_if(|tidied| *tidied == Tidied::Unfolded);
            let is_received = take(changes, theirs, &signer, &mut merged.conflicts)?;
            merged.received += usize::from(is_received);
        }
        Ok(merged)
    })
}

/// Says whether it changed the record.
fn take(
    changes: &mut Changes<'_, '_>,
    theirs: Record,
    signer: &str,
    conflicts: &mut Vec<RecordId>,
) -> Result<bool> {
    let Some(mut stored) = whole(changes, &theirs.id)? else {
        let Some(record) = folds::admit(changes, theirs, signer)? else { return Ok(false) };
        return save(changes, record).map(|_| true);
    };
    let ours = screened(folds::unhidden(stored.clone()));
    let is_same_revision = ours.compare(&theirs) == Order::Same && !theirs.is_purge();
    let mut record = match merge(&ours, &theirs, signer) {
        Outcome::Keep => {
            let has_news = is_same_revision && stored.add_folds(theirs.meta.folded);
            if has_news {
                changes.put_tidied(stored)?;
                folds::apply(changes, &ours.id)?;
            }
            return Ok(has_news);
        }
        Outcome::Advance(record) => record,
        Outcome::Merge { record, is_conflict } => {
            conflicts.extend(is_conflict.then(|| record.id.clone()));
            record
        }
    };
    if is_same_revision {
        record.add_folds(ours.meta.folded.iter().cloned());
    }
    let saved = save(changes, record)?;
    for duplicate in folds::undone(&ours, &saved, signer) {
        take(changes, duplicate, signer, conflicts)?;
    }
    ours.meta.folded.iter().try_for_each(|fold| folds::apply(changes, &fold.id))?;
    Ok(true)
}

fn save(changes: &mut Changes<'_, '_>, record: Record) -> Result<Record> {
    let saved = changes.put_foreign(record, Stamping::KeepRevision)?;
    folds::apply(changes, &saved.id)?;
    Ok(saved)
}
