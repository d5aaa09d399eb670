//! One session, a page of steps at a time.

use foldhash::HashMap;
use waymark_engine::store::{DocNumber, Snapshot};
use waymark_protocol::{
    Caller, Record, RecordId, Result,
    ops::{
        activity::{TraceEntry, TraceEvent},
        inspector::{BrowseSteps, Step, StepPage},
    },
    record::{Activity, FeedbackActivity, Injected},
};

use super::given;
use crate::{
    call::Call,
    doc_cache,
    features::activity,
    sessions::{Session, recalls},
};

const PAGE: usize = 200;

/// Whether each memory of each recall was last rated relevant, by the ids of both.
type Ratings = HashMap<(RecordId, RecordId), bool>;

pub(super) fn browse(call: &Call, browse: BrowseSteps) -> Result<StepPage> {
    let (mut page, records, ratings) = call.read(|snapshot| {
        let session = Session::load(snapshot, &browse.session_id, &call.visible()?)?;
        let (docs, ratings) = without_ratings(call, snapshot, session.docs().collect())?;
        let around = browse.around.as_deref().map(|id| snapshot.doc_of(id)).transpose()?.flatten();
        let place = docs.iter().position(|doc| Some(*doc) == around).unwrap_or(0);
        let pages = docs.len().div_ceil(PAGE).max(1);
        let page = browse.page.unwrap_or(place / PAGE + 1).clamp(1, pages);
        let records = snapshot.records(docs.chunks(PAGE).nth(page - 1).unwrap_or_default())?;
        let first = docs.first().map(|doc| snapshot.record(*doc)).transpose()?;
        let injected_chars =
            recalls::among(call, snapshot, &docs)?.iter().map(|own| own.chars).sum();
        let totals =
            StepPage { prompts: session.prompts(), injected_chars, page, pages, ..about(first) };
        Ok((totals, records, ratings))
    })?;
    let caller = Caller { folder: page.folder.clone().map(Into::into), ..call.caller.clone() };
    let there = Call::background(&call.daemon, caller)?;
    let entries = records.into_iter().filter_map(|record| activity::entry(record, true));
    page.steps = entries.map(|entry| step(&there, entry, &ratings)).collect::<Result<_>>()?;
    Ok(page)
}

/// What a session's first record tells of it.
fn about(first: Option<Record>) -> StepPage {
    let Some(first) = first else { return StepPage::default() };
    let stamp = first.meta.project.as_ref();
    let folders = stamp.into_iter().flat_map(|stamp| [&stamp.checkout.worktree, &stamp.folder]);
    StepPage {
        agent: first.harness().map(str::to_owned),
        project: first.project_name().map(str::to_owned),
        folder: folders.flatten().find(|folder| std::path::Path::new(folder).is_dir()).cloned(),
        started_at: Some(first.created_at),
        ..StepPage::default()
    }
}

fn without_ratings(
    call: &Call,
    snapshot: &Snapshot<'_>,
    docs: Vec<DocNumber>,
) -> Result<(Vec<DocNumber>, Ratings)> {
    let feedback = doc_cache::derived(call, snapshot, &docs, |record| match record.activity {
        Some(Activity::RecallFeedback(feedback)) => Some(Box::new(feedback)),
        _ => None,
    })?;
    let mut steps = Vec::new();
    let mut ratings = Ratings::default();
    for (doc, feedback) in docs.into_iter().zip(feedback) {
        let Some(feedback) = feedback else {
            steps.push(doc);
            continue;
        };
        let FeedbackActivity { recall_id, relevant_ids, irrelevant_ids, .. } = *feedback;
        ratings.extend(relevant_ids.into_iter().map(|id| ((recall_id.clone(), id), true)));
        ratings.extend(irrelevant_ids.into_iter().map(|id| ((recall_id.clone(), id), false)));
    }
    Ok((steps, ratings))
}

fn step(call: &Call, entry: TraceEntry, ratings: &Ratings) -> Result<Step> {
    let TraceEvent::Recall(recall) = &entry.event else {
        return Ok(Step { entry, given: Vec::new() });
    };
    let asked_for = |id: &RecordId| Injected { id: id.clone(), ..Injected::default() };
    let injected = if recall.injected.is_empty() {
        recall.memory_ids.iter().map(asked_for).collect()
    } else {
        recall.injected.clone()
    };
    let mut given = given::describe(call, &injected, entry.at)?;
    for item in &mut given {
        item.is_relevant = ratings.get(&(entry.record_id.clone(), item.id.clone())).copied();
    }
    Ok(Step { entry, given })
}
