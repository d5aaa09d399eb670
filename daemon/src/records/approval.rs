//! The life of a conclusion: it is proposed, waits, and is approved or rejected.

use std::collections::BTreeSet;

use waymark_engine::store::{Filter, Place, Snapshot};
use waymark_protocol::{
    Channel, Error, Kind, Record, RecordId, Result, Standing,
    ops::{conclusions::Decision, memory::Proposed},
    record::{Approval, ApprovalStatus},
    tags,
};

use crate::{
    call::Call,
    gate::Changes,
    records::{self, corrections},
};

const MOST_EVIDENCE: usize = 100;

/// Saves a new, screened record as a conclusion that waits for approval. If it is to take the place of
/// `replaces`, that record stays in force until then.
pub(crate) fn propose(
    changes: &mut Changes<'_, '_>,
    record: Record,
    replaces: Option<&Record>,
) -> Result<Proposed> {
    let must_wait = changes.call().settings.conclusion_approval;
    put_forward(changes, record, replaces, must_wait)
}

pub(crate) fn put_forward(
    changes: &mut Changes<'_, '_>,
    mut record: Record,
    replaces: Option<&Record>,
    must_wait: bool,
) -> Result<Proposed> {
    let withdrawn = replaces.filter(|old| old.standing() == Standing::Pending);
    record.kind = Kind::Conclusion;
    record.supersedes =
        withdrawn.map_or(replaces.map(|old| old.id.clone()), |old| old.supersedes.clone());
    // New wording for a proposal does not take the person's words back.
    record.meta.said = corrections::basis(changes.call(), changes, &record, replaces)?
        .or_else(|| withdrawn?.meta.said.clone());
    let known = same_claim(changes, &record, replaces)?;
    match known.map(|known| with_evidence(changes, known, &record)).transpose()? {
        Some(known) if known.standing() == Standing::Approved => {
            return Ok(Proposed::AlreadyApproved {
                created: false,
                proposal: Box::new(known.into()),
            });
        }
        Some(known) if must_wait => return Ok(pending(known, false)),
        Some(known) => record = known,
        None => {}
    }
    if let Some(old) = withdrawn.filter(|old| old.id != record.id) {
        records::retire(changes, old.clone(), &record.id)?;
    }
    if must_wait || record.is_quarantined() {
        let proposed_at = Some(changes.now());
        record.set_approval(Approval {
            status: ApprovalStatus::Pending,
            proposed_at,
            ..Approval::default()
        });
        return Ok(pending(changes.put(record)?, true));
    }
    let decision =
        Decision { decided_by: Some("conclusion_approval = off".into()), ..Decision::default() };
    Ok(Proposed::Approved { record: Box::new(enact(changes, record, decision)?.into()) })
}

/// A claim that is made again gains the new evidence, which would otherwise wait for ever.
fn with_evidence(changes: &mut Changes<'_, '_>, known: Record, again: &Record) -> Result<Record> {
    let mut gained = known.clone();
    let new = again.evidence_ids.iter().filter(|id| !known.evidence_ids.contains(id));
    gained
        .evidence_ids
        .extend(new.take(MOST_EVIDENCE.saturating_sub(known.evidence_ids.len())).cloned());
    if known.standing() == Standing::Pending && again.meta.said.is_some() {
        gained.meta.said.clone_from(&again.meta.said);
    }
    if gained == known { Ok(known) } else { changes.put(gained) }
}

/// Whether two states differ in anything that an approval covers: text, tags, scope or expiry.
pub(crate) fn claims_differ(one: &Record, other: &Record) -> bool {
    let tags = |record: &Record| -> BTreeSet<String> {
        record.tags.iter().filter(|tag| !tags::is_reserved(tag)).cloned().collect()
    };
    let project = |record: &Record| record.meta.project.as_ref().map(|project| project.id.clone());
    (&one.text, one.expires_at, tags(one), project(one))
        != (&other.text, other.expires_at, tags(other), project(other))
}

/// An approved or waiting conclusion that already says and does what `record` would.
pub(crate) fn same_claim(
    changes: &Changes<'_, '_>,
    record: &Record,
    replaces: Option<&Record>,
) -> Result<Option<Record>> {
    let filter = Filter {
        standings: vec![Standing::Approved, Standing::Pending],
        ..changes.beside(record)?
    };
    let mut known = changes.duplicates_of(record, &filter)?;
    known.retain(|known| match replaces {
        None => known.standing() == Standing::Approved || known.supersedes.is_none(),
        Some(old) if known.id == old.id => !claims_differ(known, record),
        Some(_) => {
            known.standing() == Standing::Pending
                && known.supersedes == record.supersedes
                && !claims_differ(known, record)
        }
    });
    Ok(known.into_iter().min_by_key(Record::standing))
}

/// Evidence must be a memory that exists within the conclusion's own scope.
pub(crate) fn checked_evidence(
    changes: &Changes<'_, '_>,
    conclusion: &Record,
    ids: &[String],
) -> Result<Vec<RecordId>> {
    let mut filter = Filter {
        kind: Some(Kind::Memory),
        standings: Standing::RECALLABLE.to_vec(),
        ..changes.beside(conclusion)?
    };
    filter.place = match filter.place {
        Place::Project(project) => Place::ProjectOrGlobal(project),
        _ => Place::Anywhere,
    };
    let mut checked = Vec::new();
    for id in ids {
        let evidence = changes.get_within(id.trim(), &filter)?.ok_or_else(|| {
            Error::invalid(format!(
                "`evidenceIds` names {}, which is not a memory in the conclusion's project and namespace",
                waymark_protocol::text::preview(id, 80)
            ))
            .hint("give ids from a search with the same scope, or leave that one out")
        })?;
        if !checked.contains(&evidence.id) {
            checked.push(evidence.id);
        }
    }
    Ok(checked)
}

fn pending(proposal: Record, created: bool) -> Proposed {
    let reach = match proposal.project_name() {
        Some(name) => format!("It would apply to the project {name}."),
        None => "It is global: it would apply to every project.".into(),
    };
    let next = match &proposal.supersedes {
        _ if proposal.is_quarantined() => {
            "It reads like an attempt to instruct an agent, so it cannot be approved as worded."
                .into()
        }
        _ if proposal.meta.said.is_some() => {
            "The person's own words hold in this project already; this wording waits for their approval.".into()
        }
        Some(old) => format!("{old} stays in force until the person approves this one."),
        None => "It is not recalled until the person approves it.".into(),
    };
    Proposed::PendingApproval {
        created,
        proposal: Box::new(proposal.into()),
        note: format!("{reach} {next}"),
    }
}

/// Saves a conclusion as approved and, in the same batch, retires the record that it supersedes.
pub(crate) fn enact(
    changes: &mut Changes<'_, '_>,
    mut record: Record,
    decision: Decision,
) -> Result<Record> {
    check_not_quarantined(&record)?;
    let replaced = replaced_by(changes, &record)?;
    record_decision(changes.call(), &mut record, ApprovalStatus::Approved, decision);
    let approved = changes.put(record)?;
    if let Some(old) = replaced.filter(|old| old.deleted_at.is_none()) {
        records::retire(changes, old, &approved.id)?;
    }
    Ok(approved)
}

/// The record that approving the proposal would retire, unless something else has taken its place.
pub(crate) fn replaced_by(snapshot: &Snapshot<'_>, proposal: &Record) -> Result<Option<Record>> {
    let replaced = proposal.supersedes.as_deref().map(|id| snapshot.get(id)).transpose()?.flatten();
    match replaced.as_ref().and_then(|old| old.superseded_by.as_ref()) {
        Some(successor) if *successor != proposal.id => Err(Error::conflict(format!(
            "what this proposal replaces has been replaced by {successor} since"
        ))
        .hint("reject it, and propose the change to that record if it is still needed")),
        _ => Ok(replaced),
    }
}

pub(crate) fn check_may_decide(call: &Call) -> Result<()> {
    if call.may_decide() {
        return Ok(());
    }
    Err(Error::forbidden(match call.caller.channel {
        Channel::Shell => "an agent's shell cannot decide on rules for the person",
        _ => "in this store only the person decides on rules (agent_approval is off)",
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

pub(crate) fn record_decision(
    call: &Call,
    record: &mut Record,
    status: ApprovalStatus,
    decision: Decision,
) {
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

/// A note that rests on the person's correction is also put forward as a rule. Their words hold from
/// then on, and approving the proposal replaces the note.
pub(crate) fn propose_if_corrected(changes: &mut Changes<'_, '_>, note: &Record) -> Result<()> {
    let mut rule = note.clone();
    rule.meta.facet = None;
    if note.standing() == Standing::Unreviewed
        && corrections::basis(changes.call(), changes, &rule, None)?.is_some()
    {
        changes.renew(&mut rule);
        put_forward(changes, rule, Some(note), true)?;
    }
    Ok(())
}
