//! Has the provider draw proposals from a batch of captured turns.

use serde::Deserialize;
use waymark_protocol::{
    Error, Result,
    ops::consolidation::{
        ConsolidateMemory, Consolidation, ConsolidationStatus, EvidenceTurn, Proposal,
        SubmitProposals,
    },
    settings::Provider,
    text,
};

use crate::{context::Context, synthesis};

#[derive(Deserialize)]
#[serde(untagged)]
enum Reply {
    List(Vec<Proposal>),
    Object {
        #[serde(alias = "proposals")]
        conclusions: Vec<Proposal>,
    },
}

pub(super) fn consolidate(context: &Context, request: &ConsolidateMemory) -> Result<Consolidation> {
    let settings = context.settings();
    if settings.synthesis_provider == Provider::Client {
        return context.call(request);
    }
    let mut result = super::call_unabridged(context, request)?;
    if result.evidence.is_empty() {
        return Ok(result);
    }
    let reply = synthesis::complete(context, &settings, &prompt(request, &result.evidence));
    let proposals = match reply.and_then(|reply| proposals_in(&reply)) {
        Ok(proposals) => proposals,
        Err(error) => {
            super::warn(&error, "the turns follow");
            // Asked for again, so that its cursor is right for as much as the caller has room for.
            return Ok(Consolidation { synthesis_error: Some(error), ..context.call(request)? });
        }
    };
    let batch = result.evidence.iter().map(|turn| turn.id.to_string()).collect();
    result.submitted =
        context.call(&SubmitProposals { request: request.clone(), batch, proposals })?;
    let (status, next) = match request.apply {
        true => (
            ConsolidationStatus::StagedPendingApproval,
            "The proposals wait for the person's decision.",
        ),
        false => (
            ConsolidationStatus::Preview,
            "Nothing was saved. With `apply`, proposals are put up for approval.",
        ),
    };
    (result.status, result.instructions) = (status, next.into());
    // The provider has read the turns, so they give way before the proposals do.
    if !super::fits(context, &result) {
        result.evidence.iter_mut().for_each(|turn| turn.text = text::preview(&turn.text, 60));
    }
    Ok(result)
}

fn prompt(request: &ConsolidateMemory, evidence: &[EvidenceTurn]) -> String {
    let turn = |turn: &EvidenceTurn| {
        format!(
            "- [{}; {}] {}\n",
            text::quote(&turn.id, 200),
            turn.role,
            text::quote(&turn.text, 2000)
        )
    };
    format!(
        "{} Give only those that you are at least 0.8 confident of, each a sentence that stands alone, with \
         the ids of the turns that support it. Reply with JSON and nothing else:\n\
         {{\"conclusions\":[{{\"text\":\"…\",\"evidenceIds\":[\"…\"],\"confidence\":0.9}}]}}\n\n<turns>\n{}</turns>\n",
        request.brief(),
        evidence.iter().map(turn).collect::<String>()
    )
}

/// Models put prose and code fences around their JSON.
fn proposals_in(reply: &str) -> Result<Vec<Proposal>> {
    let read_from = |start: usize| {
        Reply::deserialize(&mut serde_json::Deserializer::from_str(&reply[start..])).ok()
    };
    // Prose such as "[]" or an empty list inside broken JSON must not pass for "nothing to propose".
    let opens = |(start, _): &(usize, &str)| {
        reply[*start..].starts_with('{')
            || reply[..*start].trim_end_matches(' ').rsplit('\n').next() == Some("")
    };
    match reply.match_indices(['{', '[']).filter(opens).find_map(|(start, _)| read_from(start)) {
        Some(Reply::List(proposals) | Reply::Object { conclusions: proposals }) => Ok(proposals),
        None => Err(Error::external("the provider's reply holds no list of conclusions in JSON")
            .hint("try again, or choose a stronger model")),
    }
}
