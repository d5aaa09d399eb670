//! Approving and rejecting.

use waymark_engine::store::Filter;
use waymark_protocol::{
    Error, Record, Result,
    ops::conclusions::{ApproveConclusion, Approved, Decision, RejectConclusion, Rejected},
    record::ApprovalStatus,
};

use crate::{
    call::Call,
    gate::{self, Changes},
    project_files,
    records::{self, approval},
};

pub(super) fn approve(call: &Call, approve: ApproveConclusion) -> Result<Approved> {
    approval::check_may_decide(call)?;
    // Whoever rewords it, or reads it beside its code, speaks of that code as it is now. Code that is
    // gone stays cited, so that the rule comes up for review.
    let mut cited = None;
    if approve.text.is_some() || call.caller.channel.is_person() {
        let anew = records::retake_citations(call, &approve.id, None, approve.text.as_deref())?;
        cited = anew.warnings.is_empty().then_some(anew);
    }
    let result = call.write(|changes| {
        let proposal = conclusion(changes, &approve.id, ApprovalStatus::Approved)?;
        let mut record = proposal.clone();
        if let Some(text) = &approve.text {
            gate::set_text(&mut record, text)?;
        }
        changes.rescope(&mut record, &approve.scope)?;
        changes.screen(&mut record);
        if proposal.approval_status() == Some(ApprovalStatus::Approved) {
            if approval::claims_differ(&proposal, &record) {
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
        if let Some(cited) = &cited {
            cited.attach(&mut record);
        }
        Ok(Approved { approved: approval::enact(changes, record, approve.decision)?.into() })
    })?;
    project_files::mirror_preference(call, &result.approved.id)?;
    Ok(result)
}

pub(super) fn reject(call: &Call, reject: RejectConclusion) -> Result<Rejected> {
    approval::check_may_decide(call)?;
    call.write(|changes| {
        let mut record = conclusion(changes, &reject.id, ApprovalStatus::Rejected)?;
        if record.approval_status() == Some(ApprovalStatus::Pending) {
            check_was_shown(changes, &record, &reject.decision, true)?;
            approval::record_decision(call, &mut record, ApprovalStatus::Rejected, reject.decision);
            record = changes.put(record)?;
        }
        Ok(Rejected { rejected: record.into() })
    })
}

/// The conclusion with this id, unless it has been decided the other way.
fn conclusion(changes: &Changes<'_, '_>, id: &str, wanted: ApprovalStatus) -> Result<Record> {
    let record = records::existing(changes, id)?;
    records::check_not_deleted(&record)?;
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
    } else if changes.call().caller.channel.is_person() {
        return Err(Error::conflict("the proposed rule has been edited since it was shown")
            .hint("read it again, and then decide"));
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
        if !state.history.is_empty() || approval::claims_differ(&state, proposal) {
            return Ok(true);
        }
        line = changes.doc(number).previous();
    }
    Ok(false)
}
