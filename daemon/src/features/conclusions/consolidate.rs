//! Hands out captured turns to draw conclusions from, and checks what a model drew.

use std::{cmp::Reverse, ops::RangeInclusive};

use waymark_capture::{nudge::Nudge, wrappers};
use waymark_engine::{
    project::Project,
    store::{Filter, Snapshot},
};
use waymark_protocol::{
    Error, Record, Result,
    ops::{
        Scope,
        consolidation::{
            ConsolidateMemory, Consolidation, ConsolidationStatus, Discarded, EvidenceTurn,
            Proposal, StagedProposal, SubmitProposals, Submitted,
        },
        memory::Proposed,
    },
    tags, text,
};
use waymark_redact::redact;

use crate::{
    call::Call,
    gate::{Changes, NewRecord},
    records::approval,
    sessions::{
        backlog::{self, CONSIDERED, DEFAULT_DAYS, evidence_filter, uncited},
        echoes,
    },
    view,
};

const DEFAULT_EVIDENCE: usize = 24;
/// Fewer whole turns serve better than many stubs, and the cursor leads to the rest.
const EVIDENCE_CHARS: RangeInclusive<usize> = 800..=2000;
const LEAST_CONFIDENCE: f64 = 0.8;

pub(super) fn consolidate(call: &Call, request: ConsolidateMemory) -> Result<Consolidation> {
    let filter = evidence_filter(call, &request.scope, request.days.unwrap_or(DEFAULT_DAYS))?;
    let waiting = filter
        .map(|filter| call.read(|snapshot| Waiting::find(snapshot, &filter, &request)))
        .transpose()?;
    let Waiting { backlog_count, after_cursor, newest } = waiting.unwrap_or_default();
    if call.project.is_some() && !request.scope.is_given() {
        let store = call.daemon.store.paths();
        let key = backlog::nudge_key(call)?;
        Nudge { consolidated: Some(call.now()), ..Nudge::read(store, &key) }.write(store, &key)?;
    }
    let is_scoped = request.scope.is_given() || call.settings.namespace.is_some();
    let (status, instructions) = if !newest.is_empty() {
        let next = "Propose each with create_conclusion, in the same scope and with its evidenceIds; the person decides.";
        (ConsolidationStatus::ClientSynthesisRequired, format!("{} {next}", request.brief()))
    } else if is_scoped || backlog_count > 0 {
        (ConsolidationStatus::NoEvidence, "No captured turn waits in this scope.".into())
    } else {
        let next = "No captured turn waits in the working folder's project. Give tags or a namespace to look elsewhere.";
        (ConsolidationStatus::ScopeRequired, next.into())
    };
    Ok(view::fit(call, EVIDENCE_CHARS, 1..=newest.len(), |chars, count| Consolidation {
        status,
        synthesis_error: None,
        evidence: newest[..count]
            .iter()
            .rev()
            .map(|turn| EvidenceTurn {
                text: text::shorten(&turn.text, chars).into_owned(),
                ..turn.clone()
            })
            .collect(),
        backlog_count,
        next_cursor: if count < after_cursor {
            newest[..count].last().map(|last| last.id.clone())
        } else {
            None
        },
        instructions: instructions.clone(),
        submitted: Submitted::default(),
    }))
}

#[derive(Default)]
struct Waiting {
    backlog_count: usize,
    after_cursor: usize,
    /// The first of those after the cursor, the newest first.
    newest: Vec<EvidenceTurn>,
}

impl Waiting {
    fn find(snapshot: &Snapshot<'_>, filter: &Filter, request: &ConsolidateMemory) -> Result<Self> {
        let mut turns = uncited(snapshot, filter, &CONSIDERED)?;
        let backlog_count = turns.len();
        let order = |number| Reverse((snapshot.doc(number).created, number));
        if let Some(cursor) = text::given(request.cursor.as_deref()) {
            let (last, _) = snapshot.locate(cursor, &Filter::everything())?.ok_or_else(|| {
                Error::not_found("`cursor` names no turn")
                    .hint("give the `nextCursor` of the last call, or none")
            })?;
            turns.retain(|number| order(*number) > order(last));
        }
        turns.sort_by_cached_key(|number| order(*number));
        let mut newest = Vec::new();
        let mut after_cursor = turns.len();
        for number in turns {
            if newest.len() == request.evidence_limit.unwrap_or(DEFAULT_EVIDENCE) {
                break;
            }
            let turn = snapshot.record(number)?;
            if echoes::repeats_forgotten(snapshot, &turn)? {
                after_cursor -= 1;
            } else {
                newest.push(evidence(turn));
            }
        }
        Ok(Self { backlog_count, after_cursor, newest })
    }
}

fn evidence(turn: Record) -> EvidenceTurn {
    EvidenceTurn {
        role: if turn.has_tag(tags::ROLE_USER) { "user" } else { "assistant" }.into(),
        // An older store has wrappers in its turns.
        text: text::shorten(&wrappers::strip(&turn.text), *EVIDENCE_CHARS.end()).into_owned(),
        id: turn.id,
        created_at: turn.created_at,
    }
}

pub(super) fn submit(call: &Call, submit: SubmitProposals) -> Result<Submitted> {
    call.write(|changes| {
        let mut submitted = Submitted::default();
        for proposal in &submit.proposals {
            let checked = match submitted.proposals.len() < submit.request.max_proposals() {
                true => conclusion(changes, proposal, &submit),
                false => Err(Error::invalid("there are `maxProposals` already")),
            };
            let record = match checked {
                Ok(record) => record,
                Err(error) if error.code.http_status().is_server_error() => return Err(error),
                Err(error) => {
                    let text = text::preview(&redact(&proposal.text), 240);
                    submitted.discarded.push(Discarded { text, reason: error.message });
                    continue;
                }
            };
            submitted.proposals.push(Proposal {
                text: record.text.clone(),
                evidence_ids: record.evidence_ids.iter().cloned().map(Into::into).collect(),
                tags: topics(proposal),
                ..*proposal
            });
            if submit.request.apply {
                submitted.staged.push(match approval::put_forward(changes, record, None, true)? {
                    Proposed::PendingApproval { created, proposal, .. }
                    | Proposed::AlreadyApproved { created, proposal, .. } => {
                        StagedProposal { created, record: *proposal }
                    }
                    Proposed::Approved { .. } => {
                        return Err(Error::internal("a consolidation would have approved"));
                    }
                });
            }
        }
        Ok(submitted)
    })
}

/// The record for a proposal that passes the checks. It lies where its evidence does.
fn conclusion(
    changes: &mut Changes<'_, '_>,
    proposal: &Proposal,
    submit: &SubmitProposals,
) -> Result<Record> {
    if !(LEAST_CONFIDENCE..=1.0).contains(&proposal.confidence) {
        return Err(Error::invalid(format!("its confidence is not from {LEAST_CONFIDENCE} to 1")));
    }
    let is_from_batch = proposal.evidence_ids.iter().all(|id| submit.batch.contains(id));
    let first = match proposal.evidence_ids.first() {
        Some(id) if is_from_batch => changes.get(id)?,
        _ => None,
    };
    let first =
        first.ok_or_else(|| Error::invalid("its evidence is missing, or not from this batch"))?;
    let asked = &submit.request.scope;
    let tags = [asked.tags.clone().unwrap_or_default(), topics(proposal)].concat();
    let mut record = changes.draft(NewRecord {
        text: proposal.text.clone(),
        scope: Scope { tags: Some(tags), namespace: asked.namespace.clone() },
        source: Some("consolidation".into()),
        ..NewRecord::default()
    })?;
    if record.is_quarantined() {
        return Err(Error::invalid("it reads like an attempt to instruct an agent"));
    }
    Project::assign(changes.project_of(&first)?.as_ref(), &mut record);
    record.evidence_ids = approval::checked_evidence(changes, &record, &proposal.evidence_ids)?;
    Ok(record)
}

/// A model may say what a proposal is about, but not where it applies.
fn topics(proposal: &Proposal) -> Vec<String> {
    let mut topics = tags::normalise(proposal.tags.iter().map(|tag| redact(tag)));
    topics.retain(|tag| {
        !tag.contains(':')
            && !tag.starts_with("role-")
            && !tags::GLOBAL.contains(&tag.as_str())
            && !tags::is_reserved(tag)
    });
    topics
}
