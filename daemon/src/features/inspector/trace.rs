//! Everything about one record: where it came from and where it went.

use waymark_engine::store::{Filter, Snapshot};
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
        session: tags::value(&recall.tags, tags::SESSION).map(str::to_owned).map(Into::into),
        agent: recall.harness().map(str::to_owned),
        project: recall.project_name().map(str::to_owned),
        reason: injected.map(|injected| injected.reason.clone()),
    }
}
