//! Whether a report of a check still holds, and what it says about the memories that it concerns.

use foldhash::HashSet;
use waymark_engine::store::{Filter, Life, Snapshot};
use waymark_protocol::{
    Record, RecordId, Result, Standing, ids,
    ops::checkpoints::{CheckOutcome, Evidence, EvidenceState, Ineligible, Report, Verdict},
    record::FacetData,
};

use crate::{call::Call, records};

pub(crate) const MEMORY: &str = "memory:";
const BOUNDARY: &str = "A caller reported this check; Waymark neither ran nor certified it. \
    Neither unknown nor stale means that it is safe to go ahead.";

pub(crate) fn of(snapshot: &Snapshot<'_>, record: &Record) -> Result<Verdict> {
    let evidence = match intact(record) {
        _ if was_forgotten(record) => {
            return Ok(refusal(Ineligible::Forgotten));
        }
        None => return Ok(refusal(Ineligible::NotFound)),
        Some(_) if !record.is_active(snapshot.now()) => return Ok(refusal(Ineligible::Inactive)),
        Some(evidence) => evidence,
    };
    if let Some(reason) = source_fault(snapshot, record, &evidence)? {
        return Ok(refusal(reason));
    }
    let undecided = Verdict { reason: None, ..refusal(Ineligible::NotFound) };
    if has_expired(snapshot, &evidence.report) {
        return Ok(Verdict { state: EvidenceState::Stale, ..undecided });
    }
    let outcome = evidence.report.outcome;
    let state = match outcome {
        CheckOutcome::Supported => EvidenceState::Supported,
        CheckOutcome::Contradicted => EvidenceState::Contradicted,
        CheckOutcome::Unknown => EvidenceState::Unknown,
    };
    Ok(Verdict { state, outcome, eligible: true, ..undecided })
}

pub(crate) fn refusal(reason: Ineligible) -> Verdict {
    Verdict {
        state: EvidenceState::Unknown,
        outcome: CheckOutcome::Unknown,
        eligible: false,
        reason: Some(reason),
        verified_by_engram: false,
        boundary: BOUNDARY.into(),
    }
}

/// The record's report, unless it was altered after it was saved.
pub(crate) fn intact(record: &Record) -> Option<Evidence> {
    let is_intact =
        |own: &Evidence| own.digest.as_ref().is_none_or(|digest| *digest == own.report.digest());
    record.facet().filter(is_intact)
}

/// Whether the latest check that still holds contradicts this record, and nobody has confirmed or
/// changed the record since.
pub(crate) fn is_contradicted(call: &Call, record: &Record) -> bool {
    let look = |snapshot: &Snapshot<'_>| {
        if snapshot.doc_table().label_number(Evidence::NAME).is_none() {
            return Ok(false);
        }
        let about = Filter {
            tags: vec![concern_tag(&record.id)],
            created_from: Some(record.updated_at),
            ..Filter::facet::<Evidence>()
        };
        for number in snapshot.newest(&about, usize::MAX)? {
            match of(snapshot, &snapshot.record(number)?)?.outcome {
                CheckOutcome::Unknown => {}
                outcome => return Ok(outcome == CheckOutcome::Contradicted),
            }
        }
        Ok(false)
    };
    call.read(look).unwrap_or(false)
}

/// The ids of all records that a report has ever contradicted.
pub(crate) fn disputed_ids(snapshot: &Snapshot<'_>) -> Result<HashSet<RecordId>> {
    let reports = snapshot.matching(&Filter::facet::<Evidence>())?;
    let reports = reports.iter().filter_map(Record::facet::<Evidence>);
    let against = reports.filter(|evidence| evidence.report.outcome == CheckOutcome::Contradicted);
    Ok(against.flat_map(|evidence| evidence.sources.into_keys()).collect())
}

pub(crate) fn source_ids(report: &Report) -> impl Iterator<Item = &str> {
    report.source_refs.iter().filter_map(|reference| reference.strip_prefix(MEMORY))
}

pub(crate) fn concern_tag(id: &str) -> String {
    format!("concerns:{}", id.to_lowercase())
}

pub(crate) fn wording(source: &Record) -> String {
    ids::sha256_hex(&source.text)[..16].to_owned()
}

/// The first fault among the report's sources, and theirs in turn.
fn source_fault(
    snapshot: &Snapshot<'_>,
    record: &Record,
    evidence: &Evidence,
) -> Result<Option<Ineligible>> {
    if source_ids(&evidence.report).next().is_none() {
        return Ok(None);
    }
    let filter =
        Filter { standings: Vec::new(), life: Life::Any, ..records::around(snapshot, record)? };
    let mut waiting = vec![evidence.clone()];
    let mut followed = HashSet::default();
    while let Some(evidence) = waiting.pop() {
        for id in source_ids(&evidence.report) {
            let Some(source) =
                snapshot.get_within(id, &filter)?.filter(|source| !source.meta.purged)
            else {
                return Ok(Some(Ineligible::SourceMissing));
            };
            let report = intact(&source);
            let is_undecided = matches!(source.standing(), Standing::Pending | Standing::Rejected);
            let faults = [
                (Ineligible::SourceForgotten, was_forgotten(&source)),
                (
                    Ineligible::SourceUnavailable,
                    source.facet_name() == Some(Evidence::NAME) && report.is_none(),
                ),
                (Ineligible::SourceInactive, !source.is_active(snapshot.now()) || is_undecided),
                (
                    Ineligible::SourceStale,
                    report.as_ref().is_some_and(|own| has_expired(snapshot, &own.report)),
                ),
                (
                    Ineligible::SourceChanged,
                    evidence.sources.get(&source.id).is_some_and(|was| *was != wording(&source)),
                ),
            ];
            if let Some((fault, _)) = faults.into_iter().find(|(_, holds)| *holds) {
                return Ok(Some(fault));
            }
            if followed.insert(source.id) {
                waiting.extend(report);
            }
        }
    }
    Ok(None)
}

fn was_forgotten(record: &Record) -> bool {
    record.deleted_at.is_some() && record.successor().is_none()
}

fn has_expired(snapshot: &Snapshot<'_>, report: &Report) -> bool {
    snapshot.now().seconds() >= report.expires_at
}
