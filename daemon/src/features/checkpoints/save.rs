//! Saving and clearing the checkpoint of a task.

use waymark_engine::store::{Filter, Life, Snapshot};
use waymark_protocol::{
    Error, Record, Result, ids,
    ops::checkpoints::{
        Checkpoint, CheckpointAction, CheckpointSaved, CheckpointStatus, ReplacedCheckpoint,
        SaveCheckpoint,
    },
    record::FacetData,
    text,
};
use waymark_redact::redact;

use super::project_path;
use crate::{
    call::Call,
    gate::{self, Changes, NewRecord},
    records::checkpoints,
};

pub(super) fn save(call: &Call, request: SaveCheckpoint) -> Result<CheckpointSaved> {
    let checkpoint = match request.action {
        Some(CheckpointAction::Clear) => None,
        _ => Some(checkpoint(call, &request)?),
    };
    let task = label(call, &request.task);
    let (before, saved, namesakes) = call.write(|changes| {
        let mut namesakes = open_for(call, changes, &task)?;
        // Another branch's checkpoint is replaced only by an agent that shows it has read it.
        let revision = request.revision.as_deref().map(str::trim);
        let named = namesakes.iter().position(|known| revision == Some(&known.revision_id()));
        let place =
            namesakes.iter().position(|known| !checkpoints::is_on_other_branch(call, known));
        let open = named.or(place).map(|place| namesakes.remove(place));
        if let Some(open) = &open {
            check_revision(open, request.revision.as_deref())?;
        }
        let Some(checkpoint) = &checkpoint else {
            if let Some(open) = open.clone() {
                changes.put(Record { deleted_at: Some(call.now()), ..open })?;
            }
            return Ok((open, None, namesakes));
        };
        // One record for the life of a task, so that every earlier checkpoint is in its history.
        let any = call.here(Filter { life: Life::Any, ..Filter::facet::<Checkpoint>() })?;
        let closed = changes.by_key::<Checkpoint>(&checkpoint.key().unwrap_or_default(), &any)?;
        let mut record = match open.clone().or(closed) {
            Some(known) => Record { deleted_at: None, expires_at: None, ..known },
            None => first_of(changes, checkpoint)?,
        };
        gate::set_text(&mut record, &checkpoint.text())?;
        record.set_facet(checkpoint)?;
        record.meta.origin = Some(call.origin());
        Ok((open, Some(changes.put(record)?), namesakes))
    })?;
    let other_branch = namesakes.first().and_then(|other| Checkpoint::of(other)?.branch);
    let of_namesake = other_branch.map(|branch| {
        format!(
            "The checkpoint of this task on the branch {} stays open. To replace or clear it from \
             here, read it with resume_work and send its `revision`.",
            text::quote(&branch, 80)
        )
    });
    if let (None, None, Some(next_step)) = (&before, &saved, &of_namesake) {
        return Err(Error::conflict("this branch has no checkpoint of that task").hint(next_step));
    }
    let replaced = before.as_ref().map(|before| replaced(call, before));
    let note = before.zip(replaced.as_ref().filter(|old| old.by_another_agent)).map(|(record, old)| {
        format!(
            "This {} the checkpoint that another agent ({}) saved {}. It stays in history: waymark show {}",
            if saved.is_some() { "replaced" } else { "cleared" },
            text::quote(&old.saved_by, 80),
            record.updated_at.age(call.now()),
            text::quote(&record.id, 80),
        )
    });
    Ok(CheckpointSaved {
        status: if saved.is_some() { CheckpointStatus::Saved } else { CheckpointStatus::Cleared },
        task,
        project_path: project_path(call),
        revision: saved.as_ref().map(Record::revision_id),
        memory_reinforcement: saved.as_ref().map(|_| false),
        id: saved.map(|record| record.id),
        replaced,
        note: note.or(of_namesake),
    })
}

/// The open checkpoints of a task: this branch's first, then the latest.
pub(super) fn open_for(call: &Call, snapshot: &Snapshot<'_>, task: &str) -> Result<Vec<Record>> {
    let open = snapshot.newest(&call.here(Filter::facet::<Checkpoint>())?, usize::MAX)?;
    let mut records = snapshot.records(&open)?;
    records.retain(|record| Checkpoint::of(record).is_some_and(|known| known.task == task));
    records.sort_by_cached_key(|record| checkpoints::is_on_other_branch(call, record));
    Ok(records)
}

/// A task's label as it is stored.
pub(super) fn label(call: &Call, task: &str) -> String {
    let task = task.trim();
    if call.settings.redact_writes { redact(task).into_owned() } else { task.to_owned() }
}

fn checkpoint(call: &Call, request: &SaveCheckpoint) -> Result<Checkpoint> {
    let summary = text::given(request.summary.as_deref()).ok_or_else(|| {
        Error::invalid("`summary` is required to save a checkpoint")
            .hint("say where the work stands, or send `action`: \"clear\" if it is done")
    })?;
    let trimmed = |items: &[String]| items.iter().map(|item| item.trim().to_owned()).collect();
    Ok(Checkpoint {
        task: label(call, &request.task),
        summary: summary.to_owned(),
        decisions: trimmed(&request.decisions),
        next_steps: trimmed(&request.next_steps),
        blockers: trimmed(&request.blockers),
        saved_by: Some(call.caller.name().into()),
        branch: call.origin().branch,
    })
}

/// The id follows from the task and the branch, so that machines which each save it end up with one record.
fn first_of(changes: &mut Changes<'_, '_>, checkpoint: &Checkpoint) -> Result<Record> {
    let mut record =
        changes.draft(NewRecord { text: checkpoint.text(), ..NewRecord::default() })?;
    let project = record.meta.project.as_ref().map_or("", |project| &project.id);
    let id = ids::derived_id([
        "checkpoint",
        project,
        record.namespace().unwrap_or(""),
        &checkpoint.key().unwrap_or_default(),
    ]);
    // It is taken if an earlier checkpoint of the task was purged.
    if changes.get(&id)?.is_none() {
        record.id = id.into();
    }
    Ok(record)
}

fn check_revision(open: &Record, expected: Option<&str>) -> Result<()> {
    if expected.map(str::trim).is_none_or(|seen| seen.is_empty() || seen == open.revision_id()) {
        return Ok(());
    }
    Err(Error::conflict(
        "that checkpoint was saved again after you read it, so nothing was changed",
    )
    .hint("read it again with resume_work, then save with its new `revision`"))
}

fn replaced(call: &Call, before: &Record) -> ReplacedCheckpoint {
    let checkpoint = before.facet::<Checkpoint>().unwrap_or_default();
    let origin = before.meta.origin.as_ref();
    let session = origin.and_then(|origin| origin.session.as_ref());
    let other_session =
        session.zip(call.caller.session.as_ref()).is_some_and(|(old, new)| old != new);
    let saved_by = checkpoint.saved_by.unwrap_or_else(|| before.source.clone());
    ReplacedCheckpoint {
        by_another_agent: other_session || saved_by != call.caller.name(),
        saved_by,
        updated_at: before.updated_at.seconds(),
        summary: text::preview(&checkpoint.summary, 240),
    }
}
