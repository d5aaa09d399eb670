//! Beliefs as the tools show them, and the envelope around every answer.

use waymark_protocol::{
    Timestamp,
    ops::{
        beliefs::{
            BeliefAction, BeliefView, CloseBelief, Entity, Envelope, NextStep, Outcome,
            ReviseBelief, Warning, WarningCode,
        },
        memory::{Advice, Relation},
    },
    text,
};

use super::proximity;
use crate::{
    call::Call,
    citations::Cited,
    records::beliefs::StoredBelief,
    view::{self, Presenter},
};

const TITLE_CHARS: usize = 60;

impl Presenter<'_> {
    pub(super) fn belief(&mut self, stored: &StoredBelief) -> BeliefView {
        let StoredBelief { record, belief } = stored;
        let is_active = record.is_active(self.now());
        let checks = self.checks(record);
        let ended = record.deleted_at.map(|_| record.successor().unwrap_or(&record.id).to_owned());
        BeliefView {
            id: record.id.clone(),
            claim: record.text.clone(),
            claim_normalized: proximity::normalise(&record.text),
            certainty: belief.certainty,
            evidence: belief.evidence,
            source: belief.source,
            category: belief.category,
            created_at: record.created_at.millis(),
            verified_at: stored.verified_at().millis(),
            superseded_by: ended.map(Into::into),
            provenance: belief.provenance.clone(),
            deferred_until: belief.deferred_until.map(Timestamp::millis),
            freshness: belief.freshness(self.now()),
            strength: belief.strength(),
            is_active,
            last_changed_at: stored.verified_at().max(record.created_at).millis(),
            project: record.project_name().map(str::to_owned),
            aliases: record.meta.aliases.clone(),
            checks,
        }
    }
}

/// A success that is about these beliefs, without its data yet.
pub(super) fn envelope<'a, T>(
    summary: impl Into<String>,
    about: impl IntoIterator<Item = &'a BeliefView>,
) -> Envelope<T> {
    let entity = |belief: &BeliefView| Entity {
        kind: "belief".into(),
        id: belief.id.clone(),
        title: text::preview(&belief.claim, TITLE_CHARS),
    };
    Envelope {
        ok: true,
        outcome: Outcome::Success,
        summary: summary.into(),
        entities: about.into_iter().map(entity).collect(),
        warnings: Vec::new(),
        next: Vec::new(),
        data: None,
        clarification: None,
    }
}

/// The neighbours of a belief that was just saved, less those that `listed` shows already.
pub(super) fn advice(call: &Call, stored: &StoredBelief, listed: &[CloseBelief]) -> Advice {
    let mut advice = view::advice(call, &stored.record.id, Cited::default());
    advice.neighbours.retain(|near| listed.iter().all(|close| close.belief.id != near.id));
    advice
}

pub(super) fn warn<T>(reply: &mut Envelope<T>, code: WarningCode, message: impl Into<String>) {
    reply.warnings.push(Warning { code, message: message.into() });
}

pub(super) fn warn_of_citations<T>(reply: &mut Envelope<T>, warnings: Vec<String>) {
    warnings.into_iter().for_each(|warning| warn(reply, WarningCode::Citation, warning));
}

pub(super) fn warn_of_proximity<T>(
    reply: &mut Envelope<T>,
    saved: &BeliefView,
    close: &[CloseBelief],
) {
    if close.is_empty() {
        return;
    }
    let message = format!("It is close to {}.", text::counted(close.len(), "other belief"));
    warn(reply, WarningCode::PartialMatch, message);
    for other in close.iter().filter(|other| other.relation == Relation::Contradiction) {
        let message = format!("It seems to contradict {}.", other.belief.id);
        warn(reply, WarningCode::Contradiction, message);
        let forget = ReviseBelief {
            action: BeliefAction::Forget,
            belief_id: Some(other.belief.id.to_string()),
            successor_id: Some(saved.id.to_string()),
            ..ReviseBelief::default()
        };
        reply.next.push(step("If the earlier belief is wrong, let this one replace it.", forget));
    }
}

pub(super) fn confirm_step(id: &str) -> NextStep {
    let confirm = ReviseBelief { belief_id: Some(id.to_owned()), ..ReviseBelief::default() };
    step("If you have checked it again, confirm it.", confirm)
}

fn step(message: &str, suggested_input: ReviseBelief) -> NextStep {
    NextStep {
        kind: "use_tool".into(),
        message: message.into(),
        tool: "revise_belief".into(),
        suggested_input,
    }
}
