//! Everything about one record: where it came from and where it went.

use waymark_engine::{
    project::Project,
    store::{Filter, Snapshot},
};
use waymark_protocol::{
    Record, RecordId, Result,
    ops::{
        Scope,
        inspector::{Recollection, RecordTrace, TraceRecord},
    },
    record::Activity,
    tags,
};

use super::{browse, projects};
use crate::{
    call::Call,
    context,
    records::{self, actions},
    sessions::recalls,
    view,
};

const LONGEST_LINEAGE: usize = 50;
const LISTED_RECALLS: usize = 50;

pub(super) fn trace(call: &Call, trace: TraceRecord) -> Result<RecordTrace> {
    let filter = browse::anything_visible(call, &Scope::default())?;
    let record = records::whole(call, &trace.id, &filter)?;
    let in_project_file = call.read(|snapshot| snapshot.get_within(&record.id, &filter))?.is_none();
    let (project, related, recalls, recall_count) = call.read(|snapshot| {
        let visible = |id: &RecordId| snapshot.get_within(id, &filter).transpose();
        let related = [
            record.evidence_ids.iter().filter_map(visible).collect::<Result<_>>()?,
            lineage(snapshot, &record, &filter, |record| record.supersedes.as_deref())?,
            lineage(snapshot, &record, &filter, |record| record.superseded_by.as_deref())?,
        ];
        let mut found = recalls::all(call, snapshot)?;
        found.retain(|recall| recall.memory_ids.contains(&record.id));
        let latest: Vec<_> =
            found.iter().rev().take(LISTED_RECALLS).map(|recall| recall.doc).collect();
        let recalls = snapshot
            .records(&latest)?
            .iter()
            .map(|recall| recollection(recall, &record.id))
            .collect();
        let project = snapshot.project_of(&record)?;
        Ok((project, related, recalls, found.len()))
    })?;
    let [evidence, predecessors, successors] = related
        .map(|records| records.into_iter().map(|record| browse::listed(call, record)).collect());
    Ok(RecordTrace {
        actions: if in_project_file { Vec::new() } else { actions::allowed(call, &record) },
        caveats: caveats(call, &record, project.clone())?,
        record: view::record(call, record),
        project_id: project.as_ref().and_then(projects::id_of).map(Into::into),
        in_project_file,
        evidence,
        predecessors,
        successors,
        recalls,
        recall_count,
    })
}

fn caveats(call: &Call, record: &Record, project: Option<Project>) -> Result<Vec<String>> {
    let mut caveats = Vec::new();
    if record.has_tag(tags::REDACTED) {
        caveats.push("What looked like a secret was taken out of it.".into());
    }
    if record.deleted_at.is_none() && !record.is_active(call.now()) {
        caveats.push("It has expired, so no agent is given it.".into());
    }
    let mut caller = call.caller.clone();
    if let Some(namespace) = record.namespace() {
        caller.overrides.set("namespace", namespace);
    }
    caveats.extend(context::shortfall(&call.moved_to(project, caller)?, record)?);
    Ok(caveats)
}

/// The records reached by following one link again and again. A file edited by hand may hold a circle.
fn lineage(
    snapshot: &Snapshot<'_>,
    start: &Record,
    filter: &Filter,
    link: fn(&Record) -> Option<&str>,
) -> Result<Vec<Record>> {
    let mut chain: Vec<Record> = Vec::new();
    while chain.len() < LONGEST_LINEAGE
        && let Some(id) = link(chain.last().unwrap_or(start))
    {
        let is_new = |next: &Record| chain.iter().chain([start]).all(|known| known.id != next.id);
        let Some(next) = snapshot.get_within(id, filter)?.filter(is_new) else { break };
        chain.push(next);
    }
    Ok(chain)
}

fn recollection(recall: &Record, id: &str) -> Recollection {
    let injected = match &recall.activity {
        Some(Activity::Recall(activity)) => {
            activity.injected.iter().find(|injected| injected.id == id)
        }
        _ => None,
    };
    Recollection {
        at: recall.created_at,
        step: recall.id.clone(),
        session: tags::value(&recall.tags, tags::SESSION).map(str::to_owned).map(Into::into),
        agent: recall.harness().map(str::to_owned),
        project: recall.project_name().map(str::to_owned),
        reason: injected.map(|item| match item.is_companion() {
            true => "quoted with another match".into(),
            false => item.reason.clone(),
        }),
    }
}
