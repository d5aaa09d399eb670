//! Removing chosen records for good. Each leaves a tombstone, so that no import brings it back.

use waymark_protocol::{
    RecordId, Result, Standing,
    ops::upkeep::{PurgeMemory, Removal},
};

use super::{
    back_up, erase::erase, plan::counted, project_copies, selector::Selector,
    store_files::SyncCache,
};
use crate::{call::Call, features::hooks, gate::journal, records::quotes, sessions::echoes};

pub(super) fn purge(call: &Call, request: PurgeMemory) -> Result<Removal> {
    let selector = Selector::new(call, &request)?;
    let call = &call.for_upkeep()?;
    if request.confirm {
        hooks::save_waiting(&call.daemon)?;
    }
    let removal = if request.scrub || !selector.ids.is_empty() {
        erase(call, &selector, SyncCache::Remove, request.confirm)?
    } else {
        remove_in_bulk(call, &selector, request.confirm)?
    };
    let removal = removal.unwrap_or_else(|| Removal {
        applied: request.confirm,
        note: Some(match &selector.ids[..] {
            [] => "No record matches, so there is nothing to purge.".into(),
            _ => "No record matches that id, so there is nothing to purge. `waymark search` \
                shows each record's id."
                .into(),
        }),
        ..Removal::default()
    });
    counted(call, removal)
}

/// Erases what is left of records whose tombstones were just saved. Their earlier lines must still be
/// in the log, since those say what to look for.
pub(crate) fn erase_purged(call: &Call, ids: &[RecordId]) -> Result<()> {
    if !ids.is_empty() {
        erase(&call.for_upkeep()?, &Selector::of_ids(ids), SyncCache::Keep, true)?;
    }
    Ok(())
}

/// Selectors can be wrong, so this keeps a backup. Besides, it does what forgetting each record does.
fn remove_in_bulk(call: &Call, selector: &Selector, apply: bool) -> Result<Option<Removal>> {
    let (preview, saved) = call.read(|snapshot| {
        let plan = selector.plan(snapshot)?;
        if apply {
            plan.check_may_apply(call, snapshot)?;
        }
        let is_saved = |standing| matches!(standing, Standing::Approved | Standing::Unreviewed);
        let mut numbers: Vec<_> = plan.removed.keys().copied().collect();
        numbers.retain(|number| apply && is_saved(snapshot.doc(*number).standing()));
        Ok((plan.describe(snapshot, false)?, snapshot.records(&numbers)?))
    })?;
    if preview.removed_records == 0 {
        return Ok(None);
    } else if !apply {
        return Ok(Some(preview));
    }
    let store = &call.daemon.store;
    journal::clear(&call.daemon);
    // Undoing an import says nothing against what it brought, so what repeats that stays as it is.
    if selector.source.is_none() {
        call.write(|changes| {
            saved.iter().try_for_each(|record| {
                echoes::mark(changes, record)?;
                quotes::cut_from_checkpoints(changes, record).map(drop)
            })
        })?;
        project_copies::remove_preferences(call, &saved)?;
    }
    store.rewrite(&call.viewer, |snapshot, draft| {
        let backup_file = Some(back_up(call)?);
        let plan = selector.plan(snapshot)?;
        plan.write(store, snapshot, draft)?;
        Ok(Some(Removal { backup_file, ..plan.describe(snapshot, true)? }))
    })
}
