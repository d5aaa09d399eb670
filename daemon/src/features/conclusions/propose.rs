//! The tools that put a conclusion forward.

use waymark_protocol::{
    Channel, Kind, Result, Standing,
    ops::{
        conclusions::{CreateConclusion, Decision, DeclareConclusion},
        memory::{Advice, Advised, Proposed, Remember, Saved},
    },
};

use crate::{call::Call, citations, features::memory, gate::NewRecord, records::approval, view};

const APPROVAL_HINT: &str = "An agent ran this command, so the rule is only proposed. To approve it, the \
    person runs `waymark review` in a terminal of their own.";

pub(super) fn create(call: &Call, create: CreateConclusion) -> Result<Advised<Proposed>> {
    let CreateConclusion { text, scope, source, expires_at, evidence_ids, files } = create;
    let cited = citations::take(call, &files, &text);
    let proposed = call.write(|changes| {
        let mut record =
            changes.draft(NewRecord { text, scope, source, expires_at, ..NewRecord::default() })?;
        record.evidence_ids = approval::checked_evidence(changes, &record, &evidence_ids)?;
        cited.attach(&mut record);
        approval::propose(changes, record, None)
    })?;
    Ok(Advised { advice: view::advice(call, &proposed.record().id, cited), result: proposed })
}

/// What a person types needs no second approval. From an agent's shell it is a proposal, and from a
/// script that may not decide, an ordinary memory.
pub(super) fn declare(call: &Call, declare: DeclareConclusion) -> Result<Advised<Saved>> {
    if call.caller.channel == Channel::Shell {
        return declare_as_proposal(call, declare.content);
    }
    let cited = citations::take(call, &declare.content.files, &declare.content.text);
    let declared = call.write(|changes| {
        let record = changes
            .draft(NewRecord { kind: Kind::Conclusion, ..declare.content.clone().into() })?;
        if !call.may_decide() || record.is_quarantined() {
            return Ok(None);
        }
        let known = approval::same_claim(changes, &record, None)?;
        let created = known.is_none();
        let mut record = known.unwrap_or(record);
        if created || cited.has_files() {
            cited.attach(&mut record);
        }
        if created || record.standing() != Standing::Approved {
            record = approval::enact(changes, record, Decision::default())?;
        } else if cited.has_files() {
            record = changes.put(record)?;
        }
        Ok(Some((record, created)))
    })?;
    match declared {
        Some((record, created)) => Ok(view::advised_save(call, record, created, cited)),
        None => memory::remember(call, declare.content),
    }
}

fn declare_as_proposal(call: &Call, content: Remember) -> Result<Advised<Saved>> {
    let scope = content.whole_scope();
    let Remember { text, source, expires_at, files, .. } = content;
    let request =
        CreateConclusion { text, scope, source, expires_at, files, evidence_ids: Vec::new() };
    let Advised { result, advice } = create(call, request)?;
    let result = match result {
        Proposed::PendingApproval { created, proposal, .. }
        | Proposed::AlreadyApproved { created, proposal } => Saved { record: *proposal, created },
        Proposed::Approved { record } => Saved { record: *record, created: true },
    };
    let hint = match result.record.standing {
        Standing::Pending => Some(APPROVAL_HINT.into()),
        _ => advice.hint,
    };
    Ok(Advised { result, advice: Advice { hint, ..advice } })
}
