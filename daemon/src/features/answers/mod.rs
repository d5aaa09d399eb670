//! Answering a question from what is stored. A provider, if one is set, words the answer afterwards.

mod rerank;

use waymark_engine::store::Filter;
use waymark_protocol::{
    Kind, RecordId, Result, Standing, ids,
    ops::{
        Scope,
        answers::{Answer, AskMemory, Chat, RetrievalMode, Synthesis},
        search::{Hit, Within},
    },
    record::{Activity, RecallActivity},
    tags, text,
};
use waymark_redact::redact;

use super::search;
use crate::{
    call::Call,
    find::Matching,
    gate::{NewRecord, aside},
    operations::Operations,
    view::{self, DIGEST_CHARS},
};

pub(super) fn register(operations: &mut Operations) {
    operations.add(ask);
    operations.add(|call, chat: Chat| ask(call, chat.ask));
    operations.add(rerank::list_candidates);
    operations.add(rerank::apply);
}

fn ask(call: &Call, ask: AskMemory) -> Result<Answer> {
    answer(call, &ask, &evidence(call, &ask, ask.limit)?)
}

/// The approved conclusions that match, or if there are none, the memories.
fn evidence(call: &Call, ask: &AskMemory, limit: Option<usize>) -> Result<Vec<Hit>> {
    let scope = filter(call, ask)?;
    let mut memories = vec![Standing::Unreviewed];
    memories.extend(reaches_turns(call, ask).then_some(Standing::Captured));
    for standings in [vec![Standing::Approved], memories] {
        let filter = Filter { standings, ..scope.clone() };
        let matches = search::ranked(call, Matching::Strong, &ask.question, filter, limit)?;
        if !matches.is_empty() {
            return Ok(view::hits(call, matches));
        }
    }
    Ok(Vec::new())
}

fn filter(call: &Call, ask: &AskMemory) -> Result<Filter> {
    let filter = search::filter(call, &ask.within)?;
    Ok(Filter { skip_quarantined: true, ..filter })
}

/// What was merely said in some session answers only a question that is meant for it.
fn reaches_turns(call: &Call, ask: &AskMemory) -> bool {
    let Within { scope, kind, project, .. } = &ask.within;
    scope.is_given() || call.settings.namespace.is_some() || kind.is_some() || project.is_some()
}

fn answer(call: &Call, ask: &AskMemory, hits: &[Hit]) -> Result<Answer> {
    let matched_elsewhere = if reaches_turns(call, ask) {
        search::matched_elsewhere(call, &ask.question, &[], &filter(call, ask)?)?
    } else {
        None
    };
    let found = hits.first().map(|hit| hit.record.kind);
    let retrieval_mode = match (found, ask.within.kind) {
        (None, _) => RetrievalMode::NoMatch,
        (_, Some(Kind::Conclusion)) => RetrievalMode::Conclusion,
        (_, Some(Kind::Memory)) => RetrievalMode::Memory,
        (Some(Kind::Conclusion), None) => RetrievalMode::ApprovedConclusions,
        (Some(Kind::Memory), None) => RetrievalMode::RawEvidenceFallback,
    };
    // A store that cannot be written to can still answer.
    let recall_id = found.and_then(|_| {
        log_recall(call, ask, hits)
            .inspect_err(|error| tracing::warn!(code = ?error.code, "a recall was not logged"))
            .ok()
    });
    Ok(view::fit_hits(call, hits, |shown| {
        let (answer, synthesis) = match found {
            None => {
                (Some("Nothing in memory matched this question.".into()), Synthesis::Abstention)
            }
            Some(Kind::Conclusion) => {
                (Some(extract(call, &shown.hits())), Synthesis::ApprovedConclusionExtract)
            }
            Some(Kind::Memory) => (None, Synthesis::ClientShouldSynthesize),
        };
        Answer {
            answer,
            synthesis,
            synthesis_error: None,
            rerank_error: None,
            retrieval_mode,
            context: shown.digest(DIGEST_CHARS, call.now()),
            used_memories: shown.used(),
            records: shown.records(),
            recall_id: recall_id.clone(),
            matched_elsewhere: matched_elsewhere.clone(),
            left_out: shown.left_out,
        }
    }))
}

/// The conclusions' own words, each with what would make it the wrong answer here.
fn extract(call: &Call, hits: &[Hit]) -> String {
    let home = call.project.as_ref().map(|project| &project.stamp.name);
    let said = |Hit { record, .. }: &Hit| {
        let elsewhere = record.project.as_ref().filter(|name| Some(*name) != home);
        let mut doubts = record.checks.doubts();
        doubts.extend(elsewhere.map(|name| format!("decided in {name}")));
        let said = text::quote(&record.text, usize::MAX);
        if doubts.is_empty() {
            said
        } else {
            format!("{said} [{}]", text::quote(&doubts.join(", "), 300))
        }
    };
    match hits {
        [only] => said(only),
        several => {
            several.iter().map(|hit| format!("- {}", said(hit))).collect::<Vec<_>>().join("\n")
        }
    }
}

fn log_recall(call: &Call, ask: &AskMemory, hits: &[Hit]) -> Result<RecordId> {
    let mut tags = ask.within.scope.tags.clone().unwrap_or_default();
    tags.extend(call.caller.session.as_deref().map(tags::session));
    let draft = NewRecord {
        text: format!("An answer drew on {}.", text::counted(hits.len(), "record")),
        scope: Scope { tags: Some(tags), ..ask.within.scope.clone() },
        ..NewRecord::default()
    };
    let recall = RecallActivity {
        query_hash: ids::sha256_hex(redact(&ask.question).as_bytes()),
        memory_ids: hits.iter().map(|hit| hit.record.id.clone()).collect(),
        memory_count: hits.len(),
        ..RecallActivity::default()
    };
    // The answer names the record, which during upkeep is saved only later.
    let id = RecordId::from(ids::random_hex(16)?);
    let named = id.clone();
    aside::write(call, aside::TIMEOUT, move |changes| {
        let mut record = changes.draft(draft)?;
        record.add_tag(tags::ACTIVITY);
        record.id = id;
        record.activity = Some(Activity::Recall(recall));
        changes.put(record)
    })?;
    Ok(named)
}
