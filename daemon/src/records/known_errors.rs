//! Known faults: issues and notes whose error a text shows, and troubleshooting cases whose keywords it holds.

use std::{cell::LazyCell, cmp::Reverse, sync::Arc};

use foldhash::HashMap;
use parking_lot::Mutex;
use waymark_engine::{
    recall::{self, Corpus, Query},
    store::{Filter, Place},
    terms,
};
use waymark_protocol::{Record, Result, Standing, ops::issues::Issue, settings::ContextMode, text};
use xxhash_rust::xxh3::xxh3_64;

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
/// Notes are looked up by the words of so many of a text's errors, and so many of them are read.
const LINES_LOOKED_UP: usize = 3;
const NOTES_READ: usize = 12;
const MAX_CACHED: usize = 100_000;

/// Signatures by the hash of their record's text.
#[derive(Default)]
struct Signatures(Mutex<HashMap<u64, Arc<Signature>>>);

/// The text that was looked at last, by its hash. One prompt is asked about several times.
#[derive(Default)]
struct LastSighting(Mutex<Option<(u64, Arc<Sighting>)>>);

pub(crate) struct Fault {
    pub(crate) record: Record,
    pub(crate) matched_keywords: Vec<String>,
    pub(crate) score: u32,
}

/// The issues and notes whose fix is worth offering unasked for a prompt or a command's output, best first.
pub(crate) fn shown_by(call: &Call, text: &str) -> Result<Vec<Record>> {
    let here = call.here(Filter { skip_quarantined: true, ..Filter::default() })?;
    let near = Filter { place: here.place.or_global(), ..here };
    let place =
        if call.settings.cross_project_recall { Place::Anywhere } else { near.place.clone() };
    let with_keywords = call.settings.context_hook_mode != ContextMode::Silent;
    let faults = faults(call, &Filter { place, ..near.clone() }, text, with_keywords)?;
    let (same, cases): (Vec<_>, Vec<_>) =
        faults.into_iter().partition(|fault| fault.matched_keywords.is_empty());
    let records = |faults: Vec<Fault>| faults.into_iter().map(|fault| fault.record);
    let all = records(same).chain(notes_on(call, near, text)?).chain(records(cases));
    Ok(all.take(MAX_OFFERS).collect())
}

/// Whether the record is about one error and `text` shows another, whatever words they share.
pub(crate) fn is_other_error(call: &Call, record: &Record, text: &str) -> bool {
    let signature = call.daemon.state::<Signatures>().of(record);
    match record.facet::<Issue>() {
        // A case has keywords of its own for when it applies.
        Some(issue) => issue.case.is_none() && signature.differs_from(&sighting(call, text)),
        // A note may be about much else besides an error that it quotes.
        None => signature.is_error() && signature.is_near_miss(&sighting(call, text)),
    }
}

/// The notes and rules that quote an error which `text` shows. The index names the few that could.
fn notes_on(call: &Call, filter: Filter, text: &str) -> Result<Vec<Record>> {
    let mut errors = signature::error_lines(text);
    if errors.is_empty() {
        return Ok(Vec::new());
    }
    errors.truncate(LINES_LOOKED_UP);
    let filter = Filter { standings: vec![Standing::Approved, Standing::Unreviewed], ..filter };
    let unlogged = project_files::entries(call, &filter)?;
    let errors = errors.join(" ");
    let corpus = Corpus { filter: &filter, unlogged: &unlogged, commits: None };
    let query = Query { text: &errors, corpus, home: call.project.as_ref(), limit: NOTES_READ };
    let found = call.read(|snapshot| recall::search_keywords(snapshot, &query))?;
    let signatures = call.daemon.state::<Signatures>();
    let explains = |record: &Record| {
        record.behaviour().is_claim && signatures.of(record).explains(&sighting(call, text))
    };
    Ok(found.into_iter().map(|found| found.record).filter(explains).collect())
}

fn sighting(call: &Call, text: &str) -> Arc<Sighting> {
    let last = call.daemon.state::<LastSighting>();
    let hash = xxh3_64(text.as_bytes());
    let known = last.0.lock().clone().filter(|(known, _)| *known == hash);
    let sighting = known.map_or_else(|| Arc::new(Sighting::of(text)), |(_, sighting)| sighting);
    *last.0.lock() = Some((hash, Arc::clone(&sighting)));
    sighting
}

/// Those of `issues` whose error `text` shows: the ones with a fix first, then the closest.
pub(crate) fn with_same_error<'a>(
    call: &Call,
    issues: impl IntoIterator<Item = &'a Record>,
    text: &str,
) -> Vec<Record> {
    let sighting = LazyCell::new(|| sighting(call, text));
    let signatures = call.daemon.state::<Signatures>();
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
        let new = || {
            let symptom = Issue::of(record).map(|issue| issue.symptom);
            Arc::new(Signature::of(symptom.as_ref().unwrap_or(&record.text)))
        };
        let key = xxh3_64(record.text.as_bytes()) ^ u64::from(record.behaviour().is_claim);
        Arc::clone(known.entry(key).or_insert_with(new))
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
