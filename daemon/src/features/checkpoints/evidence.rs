//! Saving and reading reports of checks.

use std::{cmp::Reverse, path::Path};

use serde_json::Value;
use waymark_engine::store::{Filter, Life, Namespace, Place, Snapshot};
use waymark_protocol::{
    Error, Record, Result, Timestamp,
    json::Object,
    ops::checkpoints::{
        CodexEvidence, Evidence, EvidenceList, EvidencePayload, EvidenceReceipt, EvidenceView,
        GetEvidence, Ineligible, ListEvidence, PutEvidence, Report, canonical_json,
    },
    paths, text,
};

use super::project_path;
use crate::{
    call::Call,
    gate::{Changes, NewRecord},
    records::{self, verdict},
};

const CLOCK_SKEW_SECONDS: f64 = 300.0;
const LONGEST_LIFE_SECONDS: f64 = 365.0 * 86_400.0;
const OBSERVATION_BYTES: usize = 4096;
const PROVENANCE_BYTES: usize = 2048;
const DEFAULT_LIMIT: usize = 20;

pub(super) fn put(
    call: &Call,
    PutEvidence { project_id, mut report }: PutEvidence,
) -> Result<EvidenceReceipt> {
    check(&report, call.now())?;
    for name in [&mut report.session_id, &mut report.assumption_id, &mut report.evidence_id] {
        *name = name.trim().to_owned();
    }
    report.source_refs.sort();
    report.source_refs.dedup();
    let path = path_of(call, project_id.as_deref())?;
    call.write(|changes| {
        let filter = filter(call, changes, project_id.as_deref())?;
        let (mut record, mut evidence) = draft(changes, project_id, report)?;
        let name = evidence.report.evidence_id.clone();
        record.id =
            Evidence::id(path.as_deref().unwrap_or_default(), &name, record.namespace()).into();
        // By name too, because another checkout of the project gives the same report another id.
        let known = match changes.by_key::<Evidence>(&name, &filter)? {
            None => changes.get(&record.id)?,
            found => found,
        };
        let saved = match known {
            Some(known) if known.meta.purged => known,
            Some(known)
                if known.facet().is_some_and(|known: Evidence| known.report == evidence.report) =>
            {
                known
            }
            Some(_) => {
                return Err(Error::conflict(
                    "another report has that `evidence_id`, and reports cannot be changed",
                )
                .hint("put this one under a new evidence_id"));
            }
            None => {
                link(changes, &mut record, &mut evidence)?;
                record.set_facet(&evidence)?;
                changes.put(record)?
            }
        };
        Ok(EvidenceReceipt {
            verdict: verdict::of(changes, &saved)?,
            stored_at: saved.created_at.seconds(),
            id: saved.id,
            evidence_id: name,
        })
    })
}

pub(super) fn get(
    call: &Call,
    GetEvidence { project_id, which }: GetEvidence,
) -> Result<EvidenceView> {
    let id = which.id.trim();
    let path = path_of(call, project_id.as_deref())?;
    call.read(|snapshot| {
        let filter = filter(call, snapshot, project_id.as_deref())?;
        let found = match snapshot.get_within(id, &filter)? {
            None => snapshot.by_key::<Evidence>(id, &filter)?,
            found => found,
        };
        match found {
            Some(record) => view(snapshot, &record, path),
            None => Ok(EvidenceView {
                id: None,
                verdict: verdict::refusal(Ineligible::NotFound),
                payload: None,
            }),
        }
    })
}

pub(super) fn get_here(call: &Call, which: CodexEvidence) -> Result<EvidenceView> {
    get(call, GetEvidence { project_id: None, which })
}

pub(super) fn list(call: &Call, list: ListEvidence) -> Result<EvidenceList> {
    let path = path_of(call, list.project_id.as_deref())?;
    let is_wanted = |wanted: &Option<String>, own: &str| {
        wanted.as_deref().map(str::trim).is_none_or(|wanted| wanted.is_empty() || wanted == own)
    };
    call.read(|snapshot| {
        let filter =
            Filter { life: Life::Active, ..filter(call, snapshot, list.project_id.as_deref())? };
        let mut records = snapshot.latest(&filter, usize::MAX)?;
        records.retain(|record| {
            verdict::intact(record).is_some_and(|Evidence { report, .. }| {
                is_wanted(&list.session_id, &report.session_id)
                    && is_wanted(&list.assumption_id, &report.assumption_id)
            })
        });
        records.sort_by_key(|record| Reverse(record.created_at));
        records.truncate(list.limit.unwrap_or(DEFAULT_LIMIT));
        let views = records.iter().map(|record| view(snapshot, record, path.clone()));
        Ok(EvidenceList { evidence: views.collect::<Result<_>>()? })
    })
}

/// The reports of one project in the caller's namespace, forgotten ones too.
fn filter(call: &Call, snapshot: &Snapshot<'_>, project: Option<&str>) -> Result<Filter> {
    Ok(Filter {
        place: Place::of(call.project_named(snapshot, project)?.as_ref()),
        namespace: Namespace::Exactly(call.own_namespace()?),
        life: Life::Any,
        ..Filter::facet::<Evidence>()
    })
}

fn path_of(call: &Call, project_id: Option<&str>) -> Result<Option<String>> {
    let Some(given) = text::given(project_id) else {
        return Ok(project_path(call));
    };
    if !Path::new(given).is_absolute() && !given.starts_with('~') {
        return Err(Error::invalid("`project_id` is not an absolute path")
            .hint("give the project's full folder, or leave it out to mean the current one"));
    }
    Ok(Some(paths::real_path(Path::new(given))?.to_string_lossy().into_owned()))
}

/// The report as it would be stored. A retry is compared with that, secrets redacted.
fn draft(
    changes: &mut Changes<'_, '_>,
    project: Option<String>,
    report: Report,
) -> Result<(Record, Evidence)> {
    let evidence = Evidence { report, ..Evidence::default() };
    let mut record =
        changes.draft(NewRecord { text: evidence.text(), project, ..NewRecord::default() })?;
    record.set_facet(&evidence)?;
    changes.screen(&mut record);
    let mut screened: Evidence =
        record.facet().ok_or_else(|| Error::internal("a report became unreadable"))?;
    screened.digest = Some(screened.report.digest());
    Ok((record, screened))
}

/// Notes what each memory that the report names says now, and tags the report with it.
fn link(snapshot: &Snapshot<'_>, record: &mut Record, evidence: &mut Evidence) -> Result<()> {
    let report = &evidence.report;
    let assumption =
        report.assumption_id.strip_prefix(verdict::MEMORY).unwrap_or(&report.assumption_id);
    let filter = Filter { standings: Vec::new(), ..records::around(snapshot, record)? };
    for id in verdict::source_ids(report).chain([assumption]) {
        if let Some(source) = snapshot.get_within(id, &filter)? {
            evidence.sources.insert(source.id.clone(), verdict::wording(&source));
            record.add_tag(&verdict::concern_tag(&source.id));
        }
    }
    Ok(())
}

fn view(
    snapshot: &Snapshot<'_>,
    record: &Record,
    project_id: Option<String>,
) -> Result<EvidenceView> {
    let verdict = verdict::of(snapshot, record)?;
    let payload = |Evidence { report, .. }| EvidencePayload {
        stored_at: record.created_at.seconds(),
        project_id,
        session_id: report.session_id,
        assumption_id: report.assumption_id,
        evidence_id: report.evidence_id,
        reported_outcome: report.outcome,
        observed_at: report.observed_at,
        expires_at: report.expires_at,
        observation: report.observation,
        provenance: report.provenance,
        provenance_status: "caller_supplied".into(),
        source_refs: report.source_refs,
    };
    Ok(EvidenceView {
        id: (verdict.reason != Some(Ineligible::NotFound)).then(|| record.id.clone()),
        payload: if verdict.reason.is_none() { record.facet().map(payload) } else { None },
        verdict,
    })
}

fn check(report: &Report, now: Timestamp) -> Result<()> {
    if report.observed_at <= 0.0 || report.observed_at > now.seconds() + CLOCK_SKEW_SECONDS {
        return Err(Error::invalid("`observed_at` must be above 0 and at most 300 seconds ahead")
            .hint(format!(
                "give seconds since 1970, not milliseconds; it is {:.0} now",
                now.seconds()
            )));
    }
    let life = report.expires_at - report.observed_at;
    if life <= 0.0 || life > LONGEST_LIFE_SECONDS {
        return Err(Error::invalid(
            "`expires_at` must be later than `observed_at`, by at most 365 days",
        )
        .hint("give both in seconds since 1970"));
    }
    check_size("observation", &report.observation, OBSERVATION_BYTES)?;
    check_size("provenance", &report.provenance, PROVENANCE_BYTES)?;
    for name in ["producer", "check_type"] {
        let value = report.provenance.get(name).and_then(Value::as_str).unwrap_or_default();
        if !(1..=200).contains(&value.trim().chars().count()) {
            return Err(Error::invalid(format!(
                "`provenance.{name}` must be a string of 1 to 200 characters"
            ))
            .hint(r#"as in {"producer": "ci", "check_type": "command"}"#));
        }
    }
    Ok(())
}

fn check_size(name: &str, object: &Object, most: usize) -> Result<()> {
    match canonical_json(&Value::Object(object.clone())).len() {
        bytes if bytes <= most => Ok(()),
        bytes => Err(Error::too_large(format!(
            "`{name}` is {bytes} bytes of JSON, over the limit of {most}"
        ))
        .hint("keep the result of the check, and name its full output in source_refs")),
    }
}
