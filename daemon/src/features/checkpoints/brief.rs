//! What an agent needs in order to take up work in a project. Reading it changes nothing.

use waymark_engine::store::{Filter, Snapshot};
use waymark_protocol::{
    Record, RecordView, Result, Standing,
    ops::checkpoints::{Brief, BriefMemory, Checkpoint, CheckpointView, ResumeWork},
    tags, text,
};

use super::{last_session, project_path, save};
use crate::{
    call::Call,
    find::{Find, Matching},
    records::checkpoints,
    sessions::passing::Passing,
    view::{self, Presenter},
};

const CHECKPOINTS: usize = 3;
const OTHER_TASKS: usize = 30;
const DEFAULT_MEMORIES: usize = 8;
const CONTENT_CHARS: usize = 2000;
const SHORTEST_CONTENT: usize = 160;
const SELECTION: &str =
    "This project's saved memories: those that match the task, then the newest.";

pub(super) fn brief(call: &Call, request: ResumeWork) -> Result<Brief> {
    let task = request.task.map(|task| save::label(call, &task));
    let (brief, memories) = call.read(|snapshot| {
        let latest = checkpoints::latest(call, snapshot, CHECKPOINTS + OTHER_TASKS)?;
        let shown: Vec<Record> = match &task {
            Some(task) => {
                save::open_for(call, snapshot, task)?.into_iter().take(CHECKPOINTS).collect()
            }
            None => latest.iter().take(CHECKPOINTS).cloned().collect(),
        };
        let others = latest.iter().filter(|record| shown.iter().all(|own| own.id != record.id));
        let brief = Brief {
            project_path: project_path(call),
            boundary: view::DATA_NOTICE.into(),
            selection: SELECTION.into(),
            other_tasks: others.filter_map(Record::facet).map(|own: Checkpoint| own.task).collect(),
            checkpoints: shown
                .iter()
                .map(|record| checkpoint_view(call, snapshot, record))
                .collect::<Result<_>>()?,
            last_session: last_session::find(call, snapshot)?,
            memories: Vec::new(),
        };
        let summary = brief.checkpoints.first().map_or("", |shown| &shown.checkpoint.summary);
        let subject = task.as_ref().map(|task| format!("{task}\n{summary}"));
        let memories = memories(call, subject, request.limit.unwrap_or(DEFAULT_MEMORIES))?;
        Ok((brief, memories))
    })?;

    let mut presenter = Presenter::new(call);
    let memories: Vec<_> = memories.into_iter().map(|record| presenter.view(record)).collect();
    // The checkpoints are what was asked for, so only the memories give way.
    Ok(view::fit(call, SHORTEST_CONTENT..=CONTENT_CHARS, 0..=memories.len(), |chars, count| {
        Brief {
            memories: memories[..count].iter().map(|record| memory(record, chars)).collect(),
            ..brief.clone()
        }
    }))
}

/// Those that match the subject, and then the newest.
fn memories(call: &Call, subject: Option<String>, limit: usize) -> Result<Vec<Record>> {
    let standings = vec![Standing::Approved, Standing::Unreviewed];
    let filter = call.here(Filter { standings, skip_quarantined: true, ..Filter::default() })?;
    let find = Find::new(call, filter)?;
    let matching = subject.map(|text| find.by_text(&text, Matching::Strong, limit)).transpose()?;
    let mut found: Vec<Record> = matching.into_iter().flatten().map(|found| found.record).collect();
    for record in find.newest(0..limit)?.0 {
        if found.len() < limit && found.iter().all(|known| known.id != record.id) {
            found.push(record);
        }
    }
    Ok(found)
}

fn checkpoint_view(
    call: &Call,
    snapshot: &Snapshot<'_>,
    record: &Record,
) -> Result<CheckpointView> {
    Ok(CheckpointView {
        checkpoint: Checkpoint::of(record).unwrap_or_default(),
        updated_at: record.updated_at.seconds(),
        age: record.updated_at.age(call.now()),
        revision: record.revision_id(),
        passed_by: Passing::of(call, snapshot, record)?.describe(),
        quarantined: record.is_quarantined(),
        id: record.id.clone(),
    })
}

fn memory(record: &RecordView, chars: usize) -> BriefMemory {
    let chars = if record.standing == Standing::Approved { usize::MAX } else { chars };
    let content = text::first_chars(&record.text, chars);
    let facet = record.facet.as_ref().map(|facet| facet.name.as_str());
    BriefMemory {
        id: record.id.clone(),
        truncated: content.len() < record.text.len(),
        content: content.to_owned(),
        layer: tags::value(&record.tags, "layer:").unwrap_or("semantic").into(),
        memory_type: tags::value(&record.tags, "memory-type:").or(facet).unwrap_or("fact").into(),
        created_at: record.created_at.seconds(),
        standing: record.standing,
        checks: record.checks.clone(),
    }
}
