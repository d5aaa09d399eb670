//! Saving, changing and deleting one record.

mod restore;
mod save;

use waymark_engine::store::{Filter, Life};
use waymark_protocol::{
    Error, Record, RecordView, Result, Standing,
    ops::memory::{DeleteMemory, Deleted, ShowMemory, Shown},
};

use crate::{
    call::Call,
    operations::Operations,
    project_files,
    records::{self, actions, corrections, mutes, quotes},
    sessions::echoes,
    view,
};

pub(crate) use self::save::remember;

pub(super) fn register(operations: &mut Operations) {
    operations.add(remember);
    operations.add(save::update);
    operations.add(save::supersede);
    operations.add(delete);
    operations.add(restore::restore);
    operations.add(show);
}

fn delete(call: &Call, delete: DeleteMemory) -> Result<Deleted> {
    if let Some(entry) = project_files::remove_entry(call, &delete.id)? {
        // The file keeps no deleted entry to compare turns with later.
        let edited_checkpoints = call.write(|changes| {
            echoes::mark(changes, &entry)?;
            quotes::cut_from_checkpoints(changes, &entry)
        })?;
        return Ok(Deleted { deleted: entry.into(), edited_checkpoints });
    }
    if let Some(commit) = records::commit(call, &delete.id) {
        call.write(|changes| mutes::add(changes, &commit))?;
        return Ok(Deleted { deleted: commit.into(), edited_checkpoints: Vec::new() });
    }
    let result = call.write(|changes| {
        let mut record = records::existing(changes, &delete.id)?;
        mutes::add(changes, &record)?;
        if record.deleted_at.is_none() {
            actions::check_may_remove(call, record.standing())?;
            corrections::check_may_delete(call, &record)?;
            corrections::outlive(changes, &record)?;
            record.deleted_at = Some(call.now());
            record = changes.put(record)?;
        }
        let edited_checkpoints = quotes::cut_from_checkpoints(changes, &record)?;
        let mut deleted = RecordView::from(record);
        if matches!(deleted.standing, Standing::Pending | Standing::Rejected) {
            deleted.text = format!("[a {} conclusion]", deleted.standing.name());
        }
        Ok(Deleted { deleted, edited_checkpoints })
    })?;
    project_files::mirror_preference(call, &result.deleted.id)?;
    Ok(result)
}

fn show(call: &Call, show: ShowMemory) -> Result<Shown> {
    let filter = Filter { standings: Vec::new(), life: Life::Any, ..call.visible()? };
    let record = records::whole(call, &show.id, &filter)?;
    check_may_see(call, &record)?;
    Ok(Shown { record: view::record(call, record) })
}

fn check_may_see(call: &Call, record: &Record) -> Result<()> {
    let is_undecided = matches!(record.standing(), Standing::Pending | Standing::Rejected);
    if is_undecided && !call.caller.channel.is_person() {
        let state = if record.standing() == Standing::Pending { "proposed" } else { "rejected" };
        return Err(Error::forbidden(format!("{} is a {state} rule", record.id))
            .hint("see what waits for approval with `waymark review`"));
    }
    Ok(())
}
