//! Saving, changing and deleting one record.

mod neighbours;
mod save;
mod statement;

use waymark_protocol::{
    Error, Record, RecordView, Result, Standing,
    ops::{
        Scope,
        memory::{DeleteMemory, Deleted, RestoreMemory, Restored, ShowMemory, Shown},
    },
    text,
};

pub(crate) use self::{
    neighbours::{advice, around, close_to},
    save::{advised_proposal, advised_save, recite, remember},
    statement::Statement,
};
use super::{Operations, conclusions, echoes, notes, present, quotes};
use crate::{
    call::Call,
    gate::Changes,
    store::{Filter, Life, Snapshot},
};

pub(super) fn register(operations: &mut Operations) {
    operations.add(remember);
    operations.add(save::update);
    operations.add(save::supersede);
    operations.add(delete);
    operations.add(restore);
    operations.add(show);
}

fn delete(call: &Call, delete: DeleteMemory) -> Result<Deleted> {
    if let Some(entry) = notes::edit_entry(call, &delete.id, None)? {
        // The file keeps no deleted entry to compare turns with later.
        let edited_checkpoints = call.write(|changes| {
            echoes::mark(changes, &entry)?;
            quotes::cut_from_checkpoints(changes, &entry)
        })?;
        return Ok(Deleted { deleted: entry.into(), edited_checkpoints });
    }
    let result = call.write(|changes| {
        let mut record = existing(changes, &delete.id)?;
        if record.deleted_at.is_none() {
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
    notes::mirror_preference(call, &result.deleted.id)?;
    Ok(result)
}

fn restore(call: &Call, restore: RestoreMemory) -> Result<Restored> {
    call.write(|changes| {
        let mut record = existing(changes, &restore.id)?;
        check_may_see(call, &record)?;
        if record.deleted_at.is_some() {
            if record.standing() == Standing::Approved {
                conclusions::check_may_decide(call)?;
            }
            (record.deleted_at, record.superseded_by) = (None, None);
            record = changes.put(record)?;
        }
        Ok(record)
    })
    .and_then(|record| notes::mirror_preference(call, &record.id).map(|()| record))
    .map(|record| Restored { restored: present::view(call, record) })
}

fn show(call: &Call, show: ShowMemory) -> Result<Shown> {
    let filter =
        Filter { standings: Vec::new(), life: Life::Any, ..call.filter(&Scope::default())? };
    let record = call.read(|snapshot| {
        let located = snapshot.locate(show.id.trim(), &filter)?;
        located.map(|(number, _)| snapshot.with_history(number)).transpose()
    })?;
    let record = match record {
        Some(record) => record,
        None => notes::entry(call, &show.id)?.ok_or_else(|| unknown(&show.id))?,
    };
    check_may_see(call, &record)?;
    Ok(Shown { record: present::view(call, record) })
}

/// Marks `old` as replaced by the record with the id `successor`.
pub(crate) fn retire(
    changes: &mut Changes<'_, '_>,
    mut old: Record,
    successor: &str,
) -> Result<Record> {
    old.deleted_at = Some(changes.now());
    old.superseded_by = Some(successor.to_owned());
    changes.put(old)
}

/// The record with this id, even if it is deleted, unless it was purged.
pub(crate) fn existing(snapshot: &Snapshot<'_>, id: &str) -> Result<Record> {
    snapshot.get(id.trim())?.filter(|record| !record.meta.purged).ok_or_else(|| unknown(id))
}

pub(crate) fn unknown(id: &str) -> Error {
    Error::not_found(format!("no memory has the id {}", text::preview(id, 80)))
        .hint("search for its words to find its id")
}

/// Refuses a deleted record, and names its successor if it has one.
pub(crate) fn check_not_deleted(record: &Record) -> Result<()> {
    match &record.superseded_by {
        _ if record.deleted_at.is_none() => Ok(()),
        Some(successor) if *successor != record.id => {
            Err(Error::conflict(format!("{} was superseded", record.id))
                .hint(format!("use its successor, {successor}")))
        }
        _ => Err(Error::conflict(format!("{} was deleted", record.id))
            .hint(format!("save it anew, or run `waymark restore {}`", record.id))),
    }
}

/// The record with this id, unless it is one that cannot be reworded.
pub(crate) fn editable(snapshot: &Snapshot<'_>, id: &str) -> Result<Record> {
    let record = existing(snapshot, id)?;
    check_not_deleted(&record)?;
    match record.standing() {
        Standing::Rejected => Err(Error::conflict("that conclusion was rejected")
            .hint("propose a new one with create_conclusion")),
        Standing::Activity | Standing::Unlisted => {
            let what = record.facet_name().unwrap_or("record of activity");
            Err(Error::conflict(format!("{} is a {what}, not a memory", record.id))
                .hint("change it with its own tool"))
        }
        _ => Ok(record),
    }
}

fn check_may_see(call: &Call, record: &Record) -> Result<()> {
    let is_undecided = matches!(record.standing(), Standing::Pending | Standing::Rejected);
    if is_undecided && !call.caller.channel.is_person() {
        return Err(Error::forbidden(format!(
            "{} is a {} conclusion",
            record.id,
            record.standing().name()
        ))
        .hint("see what waits for approval with `waymark review`"));
    }
    Ok(())
}
