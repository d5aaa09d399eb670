//! Putting a conclusion forward.

use std::collections::BTreeSet;

use waymark_protocol::{
    Channel, Error, Kind, Record, Result, Standing,
    ops::{
        conclusions::{CreateConclusion, Decision, DeclareConclusion, Proposed},
        memory::{Advice, Advised, Remember, Saved},
    },
    record::{Approval, ApprovalStatus},
    tags,
};

use super::decide;
use crate::{
    call::Call,
    citations,
    features::memory,
    gate::{Changes, Draft},
    store::{Filter, Place},
};

const MOST_EVIDENCE: usize = 100;
const APPROVAL_HINT: &str = "An agent ran this command, so it is a proposal. To approve it, the \
    person runs `waymark review` in a terminal of their own.";

pub(super) fn create(call: &Call, create: CreateConclusion) -> Result<Advised<Proposed>> {
    let CreateConclusion { text, scope, source, expires_at, evidence_ids, files } = create;
    let cited = citations::take(call, &files, &text);
    let proposed = call.write(|changes| {
        let mut record =
            changes.draft(Draft { text, scope, source, expires_at, ..Draft::default() })?;
        record.evidence_ids = checked_evidence(changes, &record, &evidence_ids)?;
        cited.attach(&mut record);
        propose(changes, record, None)
    })?;
    Ok(memory::advised_proposal(call, proposed, cited))
}

/// What a person types needs no second approval. From an agent's shell it is a proposal, and from a
/// script that may not decide, an ordinary memory.
pub(super) fn declare(call: &Call, declare: DeclareConclusion) -> Result<Advised<Saved>> {
    if call.caller.channel == Channel::Shell {
        return declare_as_proposal(call, declare.content);
    }
    let cited = citations::take(call, &declare.content.files, &declare.content.text);
    let declared = call.write(|changes| {
        let record =
            changes.draft(Draft { kind: Kind::Conclusion, ..declare.content.clone().into() })?;
        if !call.may_decide() || record.is_quarantined() {
            return Ok(None);
        }
        let known = same_claim(changes, &record, None)?;
        let created = known.is_none();
        let mut record = known.unwrap_or(record);
        if created || cited.has_files() {
            cited.attach(&mut record);
        }
        if created || record.standing() != Standing::Approved {
            record = decide::enact(changes, record, Decision::default())?;
        } else if cited.has_files() {
            record = changes.put(record)?;
        }
        Ok(Some((record, created)))
    })?;
    match declared {
        Some((record, created)) => Ok(memory::advised_save(call, record, created, cited)),
        None => memory::remember(call, declare.content),
    }
}

fn declare_as_proposal(call: &Call, content: Remember) -> Result<Advised<Saved>> {
    let Remember { text, scope, source, expires_at, files } = content;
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

pub(super) fn put_forward(
    changes: &mut Changes<'_, '_>,
    mut record: Record,
    replaces: Option<&Record>,
    must_wait: bool,
) -> Result<Proposed> {
    let withdrawn = replaces.filter(|old| old.standing() == Standing::Pending);
    record.kind = Kind::Conclusion;
    record.supersedes =
        withdrawn.map_or(replaces.map(|old| old.id.clone()), |old| old.supersedes.clone());
    let known = same_claim(changes, &record, replaces)?;
    match known.map(|known| with_evidence(changes, known, &record.evidence_ids)).transpose()? {
        Some(known) if known.standing() == Standing::Approved => {
            return Ok(Proposed::AlreadyApproved {
                created: false,
                proposal: Box::new(known.into()),
            });
        }
        Some(known) if must_wait => {
            return Ok(pending(known, false));
        }
        Some(known) => record = known,
        None => {}
    }
    if let Some(old) = withdrawn.filter(|old| old.id != record.id) {
        memory::retire(changes, old.clone(), &record.id)?;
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
    Ok(Proposed::Approved { record: Box::new(decide::enact(changes, record, decision)?.into()) })
}

/// A claim that is made again gains the new evidence, which would otherwise wait for ever.
fn with_evidence(
    changes: &mut Changes<'_, '_>,
    mut known: Record,
    ids: &[String],
) -> Result<Record> {
    let room = MOST_EVIDENCE.saturating_sub(known.evidence_ids.len());
    let new: Vec<_> =
        ids.iter().filter(|id| !known.evidence_ids.contains(id)).take(room).cloned().collect();
    if new.is_empty() {
        return Ok(known);
    }
    known.evidence_ids.extend(new);
    changes.put(known)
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
fn same_claim(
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
) -> Result<Vec<String>> {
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
        Some(old) => format!("{old} stays in force until the person approves this one."),
        None => "It is not recalled until the person approves it.".into(),
    };
    Proposed::PendingApproval {
        created,
        proposal: Box::new(proposal.into()),
        note: format!("{reach} {next}"),
    }
}
