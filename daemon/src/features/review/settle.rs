//! Confirming, correcting and replacing a record, and setting a contradiction aside.

use waymark_protocol::{
    Error, Record, Result, Standing,
    ops::{
        beliefs::ReviseBelief,
        conclusions::Decision,
        memory::Advice,
        review::{
            ConfirmMemory, ContradictionDismissed, CorrectMemory, DismissContradiction, Done,
            ReplaceMemory, Reviewed, StopPassage,
        },
    },
};

use crate::{
    call::Call,
    citations::Checker,
    features::beliefs,
    gate::{self, Changes},
    project_files,
    records::{self, actions, approval, beliefs::StoredBelief, dismissal, mutes},
    sessions::echoes,
    view::{self, Presenter},
};

pub(super) fn confirm(call: &Call, target: ConfirmMemory) -> Result<Reviewed> {
    let cited = records::retake_citations(call, &target.id, target.files.as_deref(), None)?;
    let record = call.write(|changes| {
        let mut record = checked_target(changes, &target)?;
        if let Some(stored) = StoredBelief::new(record.clone()) {
            return Ok(beliefs::confirm(changes, stored, &cited)?.record);
        }
        cited.attach(&mut record);
        changes.put(record)
    })?;
    Ok(reviewed(call, record, Advice { warnings: cited.warnings, ..Advice::default() }))
}

pub(super) fn correct(
    call: &Call,
    CorrectMemory { text, target }: CorrectMemory,
) -> Result<Reviewed> {
    let cited = records::retake_citations(call, &target.id, target.files.as_deref(), Some(&text))?;
    let record = call.write(|changes| {
        let mut record = checked_target(changes, &target)?;
        if let Some(stored) = StoredBelief::new(record.clone()) {
            return Ok(
                beliefs::correct(changes, stored, &text, &ReviseBelief::default(), &cited)?.record
            );
        }
        records::check_rewordable(&record)?;
        gate::set_text(&mut record, &text)?;
        cited.attach(&mut record);
        if record.standing() != Standing::Approved {
            return changes.put(record);
        }
        // An approval covers one wording, so the new one gets an approval of its own.
        let replaced = record.id.clone();
        let evidence_ids = record.evidence_ids.clone();
        changes.renew(&mut record);
        (record.supersedes, record.evidence_ids) = (Some(replaced), evidence_ids);
        changes.screen(&mut record);
        approval::enact(changes, record, Decision::default())
    })?;
    project_files::mirror_preference(call, &record.id)?;
    let advice = view::advice(call, &record.id, cited);
    Ok(reviewed(call, record, advice))
}

pub(super) fn dismiss(call: &Call, pair: DismissContradiction) -> Result<ContradictionDismissed> {
    call.write(|changes| {
        let (one, other) =
            (records::existing(changes, &pair.id)?, records::existing(changes, &pair.other_id)?);
        dismissal::dismiss_for_good(changes, &one, &other)?;
        Ok(ContradictionDismissed { dismissed: [one.id, other.id] })
    })
}

pub(super) fn replace(call: &Call, pair: ReplaceMemory) -> Result<Reviewed> {
    let in_force = |changes: &Changes<'_, '_>, id: &str| {
        checked_target(changes, &ConfirmMemory { id: id.into(), ..ConfirmMemory::default() })
    };
    approval::check_may_decide(call)?;
    // The entry of a project's file is simply taken out of it, once its successor is known to hold.
    call.write(|changes| in_force(changes, &pair.successor_id))?;
    let entry = project_files::remove_entry(call, &pair.id)?;
    let successor = call.write(|changes| {
        let mut new = in_force(changes, &pair.successor_id)?;
        if let Some(entry) = &entry {
            echoes::mark(changes, entry)?;
            return Ok(new);
        }
        let old = in_force(changes, &pair.id)?;
        if old.id == new.id {
            return Err(
                Error::invalid("both ids name the same record").hint("give two different ids")
            );
        } else if old.project_name().is_none() && new.project_name().is_some() {
            return Err(Error::conflict(format!(
                "{} is for every project, and the new record is not",
                old.id
            ))
            .hint(format!("to end it everywhere, run `waymark forget {}`", old.id)));
        }
        if new.supersedes.is_none() {
            new.supersedes = Some(old.id.clone());
            new = changes.put(new)?;
        }
        records::retire(changes, old, &new.id).map(|_| new)
    })?;
    project_files::mirror_preference(call, &pair.id)?;
    Ok(reviewed(call, successor, Advice::default()))
}

pub(super) fn stop(call: &Call, StopPassage { id }: StopPassage) -> Result<Done> {
    let record = records::whole(call, &id, &call.visible()?)?;
    if !mutes::applies_to(&record) {
        return Err(Error::invalid("only a prompt, an answer or a commit can be stopped")
            .hint("delete the record instead"));
    }
    call.write(|changes| mutes::add(changes, &record)).map(|()| Done {})
}

/// The record, if it is in force, the caller may vouch for it, and it is what the person saw.
fn checked_target(changes: &Changes<'_, '_>, target: &ConfirmMemory) -> Result<Record> {
    let record = records::editable(changes, &target.id)?;
    if record.standing() == Standing::Pending {
        return Err(Error::conflict(format!("{} is a proposed rule", record.id))
            .hint("approve or reject it in `waymark review`"));
    }
    actions::check_may_vouch(changes.call(), &record)?;
    if target
        .revision
        .as_ref()
        .is_some_and(|shown| !shown.is_empty() && *shown != record.revision_id())
    {
        return Err(
            Error::conflict("the record was changed after it was shown").hint("look at it again")
        );
    }
    Ok(record)
}

fn reviewed(call: &Call, record: Record, advice: Advice) -> Reviewed {
    Reviewed { record: Presenter::with(call, Checker::in_any_checkout(call)).view(record), advice }
}
