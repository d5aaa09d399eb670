//! Approving and rejecting.

use waymark_protocol::{
    Channel, Error, Record, Result,
    ops::conclusions::{ApproveConclusion, Approved, Decision, RejectConclusion, Rejected},
    record::{Approval, ApprovalStatus},
};

use crate::{
    call::Call,
    features::{memory, notes},
    gate::{self, Changes},
    store::Filter,
};

pub(crate) fn approve(call: &Call, approve: ApproveConclusion) -> Result<Approved> {
    check_may_decide(call)?;
    let result = call.write(|changes| {
        let proposal = conclusion(changes, &approve.id, ApprovalStatus::Approved)?;
        let mut record = proposal.clone();
        if let Some(text) = &approve.text {
            gate::set_text(&mut record, text)?;
        }
        changes.rescope(&mut record, &approve.scope)?;
        changes.screen(&mut record);
        if proposal.approval_status() == Some(ApprovalStatus::Approved) {
            if super::claims_differ(&proposal, &record) {
                return Err(Error::conflict(
                    "that conclusion is approved already, with other text or tags",
                )
                .hint("propose the change with update_memory"));
            }
            return Ok(Approved { approved: proposal.into() });
        }
        if !record.is_active(call.now()) {
            return Err(Error::conflict("the proposal has expired")
                .hint("propose it again, with a later expiry or none"));
        }
        check_was_shown(changes, &proposal, &approve.decision, approve.text.is_some())?;
        Ok(Approved { approved: enact(changes, record, approve.decision)?.into() })
    })?;
    notes::mirror_preference(call, &result.approved.id)?;
    Ok(result)
}

pub(crate) fn reject(call: &Call, reject: RejectConclusion) -> Result<Rejected> {
    check_may_decide(call)?;
    call.write(|changes| {
        let mut record = conclusion(changes, &reject.id, ApprovalStatus::Rejected)?;
        if record.approval_status() == Some(ApprovalStatus::Pending) {
            check_was_shown(changes, &record, &reject.decision, true)?;
            decide(call, &mut record, ApprovalStatus::Rejected, reject.decision);
            record = changes.put(record)?;
        }
        Ok(Rejected { rejected: record.into() })
    })
}

/// Saves a conclusion as approved and, in the same batch, retires the record that it supersedes.
pub(crate) fn enact(
    changes: &mut Changes<'_, '_>,
    mut record: Record,
    decision: Decision,
) -> Result<Record> {
    check_not_quarantined(&record)?;
    let replaced = record.supersedes.as_deref().map(|id| changes.get(id)).transpose()?.flatten();
    if let Some(successor) =
        replaced.as_ref().and_then(|old| old.superseded_by.as_ref()).filter(|id| **id != record.id)
    {
        return Err(Error::conflict(format!(
            "what this proposal replaces has been replaced by {successor} since"
        ))
        .hint("reject it, and propose the change to that record if it is still needed"));
    }
    decide(changes.call(), &mut record, ApprovalStatus::Approved, decision);
    let approved = changes.put(record)?;
    if let Some(old) = replaced.filter(|old| old.deleted_at.is_none()) {
        memory::retire(changes, old, &approved.id)?;
    }
    Ok(approved)
}

pub(crate) fn check_may_decide(call: &Call) -> Result<()> {
    if call.may_decide() {
        return Ok(());
    }
    Err(Error::forbidden(match call.caller.channel {
        Channel::Shell => "an agent's shell cannot decide on conclusions for the person",
        _ => "in this store only the person decides on conclusions (agent_approval is off)",
    })
    .hint("ask them to run `waymark review` in a terminal, or to open `waymark inspect`"))
}

pub(crate) fn check_not_quarantined(record: &Record) -> Result<()> {
    if !record.is_quarantined() {
        return Ok(());
    }
    Err(Error::conflict("the text is quarantined: it holds an instruction override, a closing tag or hidden characters")
        .hint("approve it with corrected `text`, or reject it"))
}

/// The conclusion with this id, unless it has been decided the other way.
fn conclusion(changes: &Changes<'_, '_>, id: &str, wanted: ApprovalStatus) -> Result<Record> {
    let record = memory::existing(changes, id)?;
    memory::check_not_deleted(&record)?;
    match record.approval_status() {
        Some(status) if status == wanted || status == ApprovalStatus::Pending => Ok(record),
        Some(_) => Err(Error::conflict(format!(
            "{} was {} already",
            record.id,
            record.standing().name()
        ))
        .hint("only a pending conclusion can be decided; propose a new one, or delete this one")),
        None => Err(Error::conflict(format!("{} is a memory, not a conclusion", record.id))
            .hint("propose it with create_conclusion first")),
    }
}

/// A decision applies to the revision that was shown. Without one, the id names a revision only as long
/// as the proposal has never been edited.
fn check_was_shown(
    changes: &Changes<'_, '_>,
    proposal: &Record,
    decision: &Decision,
    text_is_known: bool,
) -> Result<()> {
    let is_shown = match decision.revision.as_deref().filter(|shown| !shown.is_empty()) {
        Some(shown) => shown == proposal.revision_id(),
        None => text_is_known || !was_edited(changes, proposal)?,
    };
    if is_shown {
        return Ok(());
    }
    Err(Error::conflict("the proposal has been edited, perhaps after the person saw it").hint(
        "show it again from list_pending_conclusions, and send its `revision` with the decision",
    ))
}

/// Whether it has ever claimed something else. More evidence is no edit.
fn was_edited(changes: &Changes<'_, '_>, proposal: &Record) -> Result<bool> {
    let mut line = changes.locate(&proposal.id, &Filter::everything())?.map(|(number, _)| number);
    while let Some(number) = line {
        let state = changes.record(number)?;
        if !state.history.is_empty() || super::claims_differ(&state, proposal) {
            return Ok(true);
        }
        line = changes.doc(number).previous();
    }
    Ok(false)
}

fn decide(call: &Call, record: &mut Record, status: ApprovalStatus, decision: Decision) {
    let proposed = record.approval.take().unwrap_or_default();
    record.set_approval(Approval {
        status,
        proposed_at: proposed.proposed_at.or(Some(record.created_at)),
        decided_at: Some(call.now()),
        decided_by: decision.decided_by.or_else(|| call.caller.harness.clone()),
        note: decision.note,
        channel: Some(call.caller.channel),
        ..proposed
    });
}
