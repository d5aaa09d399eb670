//! Known faults: issues whose error a text shows, and troubleshooting cases whose keywords it holds.

use std::{cell::LazyCell, cmp::Reverse, sync::Arc};

use foldhash::HashMap;
use parking_lot::Mutex;
use waymark_engine::{
    store::{Filter, Place},
    terms,
};
use waymark_protocol::{Record, Result, ops::issues::Issue, settings::ContextMode, text};

use super::{
    built_in_cases,
    signature::{self, Sighting, Signature},
};
use crate::{
    call::Call,
    project_files::{self, Cached},
};

pub(crate) const MAX_OFFERS: usize = 3;
/// A case needs two keywords: one scores 2, or 3 if it is a phrase.
const NEEDED_SCORE: u32 = 4;
/// The same error counts for more than any few keywords.
const SAME_ERROR_SCORE: u32 = 10;
const MAX_CACHED: usize = 100_000;

/// Signatures by the hash of their record's text.
#[derive(Default)]
struct Signatures(Mutex<HashMap<u64, Arc<Signature>>>);

pub(crate) struct Fault {
    pub(crate) record: Record,
    pub(crate) matched_keywords: Vec<String>,
    pub(crate) score: u32,
}

/// The issues whose fix is worth offering unasked for a prompt or a command's output, best first.
pub(crate) fn shown_by(call: &Call, text: &str) -> Result<Vec<Record>> {
    let mut filter = call.here(Filter { skip_quarantined: true, ..Filter::default() })?;
    filter.place =
        if call.settings.cross_project_recall { Place::Anywhere } else { filter.place.or_global() };
    let faults =
        faults(call, &filter, text, call.settings.context_hook_mode != ContextMode::Silent)?;
    Ok(faults.into_iter().take(MAX_OFFERS).map(|fault| fault.record).collect())
}

/// Those of `issues` whose error `text` shows: the ones with a fix first, then the closest.
pub(crate) fn with_same_error<'a>(
    call: &Call,
    issues: impl IntoIterator<Item = &'a Record>,
    text: &str,
) -> Vec<Record> {
    let (sighting, signatures) =
        (LazyCell::new(|| Sighting::of(text)), call.daemon.state::<Signatures>());
    let closeness = |record: &Record| signatures.of(record).seen_in(&sighting);
    let same = issues.into_iter().filter(|record| closeness(record).is_some());
    let mut same = in_order(call, same.cloned().collect());
    same.sort_by_cached_key(|record| {
        (Issue::of(record).is_none_or(|issue| issue.fix.is_none()), Reverse(closeness(record)))
    });
    same
}

impl Signatures {
    fn of(&self, record: &Record) -> Arc<Signature> {
        let mut known = self.0.lock();
        if known.len() >= MAX_CACHED {
            known.clear();
        }
        let new = || Arc::new(Signature::of(&Issue::of(record).unwrap_or_default().symptom));
        Arc::clone(known.entry(signature::hash(&record.text)).or_insert_with(new))
    }
}

/// The issues with the same error that have a fix, and then the cases that score enough.
pub(crate) fn faults(
    call: &Call,
    filter: &Filter,
    text: &str,
    with_keywords: bool,
) -> Result<Vec<Fault>> {
    let issues = project_files::cached::<Issue>(call, filter)?;
    let folded = text.to_lowercase();
    let by_keywords = |record: &Record| {
        let mut matched_keywords = record.facet::<Issue>()?.case?.keywords;
        matched_keywords.retain(|keyword| terms::holds_word(&folded, &keyword.to_lowercase()));
        let score = matched_keywords
            .iter()
            .map(|keyword| if keyword.contains([' ', ':', '\\']) { 3 } else { 2 })
            .sum();
        (score >= NEEDED_SCORE).then(|| Fault { record: record.clone(), matched_keywords, score })
    };
    let mut cases: Vec<Fault> =
        if with_keywords { cases(&issues).filter_map(by_keywords).collect() } else { Vec::new() };
    cases.sort_by_cached_key(|fault| (Reverse(fault.score), title(&fault.record)));

    let mut same_error = with_same_error(call, issues.iter().map(|record| &**record), text);
    same_error.retain(|record| {
        let has_fix =
            Issue::of(record).is_some_and(|issue| issue.is_resolved() && issue.fix.is_some());
        has_fix && cases.iter().all(|case| case.record.id != record.id)
    });
    let same_error = same_error.into_iter().map(|record| Fault {
        record,
        matched_keywords: Vec::new(),
        score: SAME_ERROR_SCORE,
    });
    Ok(same_error.chain(cases).collect())
}

/// The troubleshooting cases among `issues`, and the built-in ones.
pub(crate) fn cases(issues: &[Cached]) -> impl Iterator<Item = &Record> {
    let is_case = |record: &&Record| {
        record.meta.facet.as_ref().is_some_and(|facet| facet.data.contains_key("case"))
    };
    issues.iter().map(|record| &**record).filter(is_case).chain(built_in_cases::RECORDS.iter())
}

/// The caller's project first, then the others by name; within each, the newest first.
pub(crate) fn in_order(call: &Call, mut records: Vec<Record>) -> Vec<Record> {
    let own = call.project.as_ref().map(|project| project.stamp.name.as_str());
    // Within one day of a file, a later line is newer.
    records.reverse();
    records.sort_by_cached_key(|record| {
        (
            record.project_name() != own,
            record.project_name().map(str::to_owned),
            Reverse(record.created_at),
        )
    });
    records
}

/// A case's own title, or else the start of its symptom.
pub(crate) fn title(record: &Record) -> String {
    let issue = Issue::of(record).unwrap_or_default();
    match issue.case {
        Some(case) if !case.title.is_empty() => case.title,
        _ => text::preview(&issue.symptom, 160),
    }
}
