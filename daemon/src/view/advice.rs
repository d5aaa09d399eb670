//! The earlier records that one which was just saved may replace.
//!
//! Words cannot decide whether two notes disagree, and whoever saves one can. So this finds what is about
//! the same thing, and names a relation only where the words leave little doubt.

use std::time::Instant;

use foldhash::HashMap;
use waymark_engine::{
    semantic,
    store::{Filter, Snapshot},
    terms,
};
use waymark_protocol::{
    Record, RecordId, Result, Standing,
    ops::memory::{Advice, Advised, Neighbour, Relation, Saved},
    record::Citation,
    text,
};

use crate::{
    call::Call,
    citations::Cited,
    find::{Find, Matching},
    records::{
        self, dismissal,
        identifiers::Names,
        statement::{Likeness, Statement},
    },
};

const CANDIDATES: usize = 16;
/// Of the records that cite the same file, the newest so many are read.
const CITING: usize = 64;
const LISTED: usize = 3;
const PREVIEW_CHARS: usize = 200;
/// A name that more of the candidates have is the project's everyday vocabulary.
const COMMON_NAME: usize = 6;
const CLOSE_COSINE: f32 = 0.55;
/// What a shared name, and a closeness in meaning, count for beside the share of terms in common.
const BONUS: f64 = 0.25;

/// An earlier record, and what links the new one to it.
struct Candidate {
    record: Record,
    statement: Statement,
    likeness: Option<Likeness>,
    shared: Vec<String>,
    is_close_in_meaning: bool,
}

/// Advice on the record with this id, which has been saved. Call it after the write.
pub(crate) fn advice(call: &Call, id: &str, cited: Cited) -> Advice {
    let found = call.read(|snapshot| match snapshot.get(id)? {
        Some(record) => neighbours(call, snapshot, &record),
        None => Ok(Advice::default()),
    });
    // The write has happened, and must not be reported as a failure.
    let found =
        found.inspect_err(|error| tracing::warn!(code = ?error.code, "found no neighbours"));
    Advice { warnings: cited.warnings, ..found.unwrap_or_default() }
}

/// The records that were saved on purpose, apply where this one does and have many of its words.
pub(crate) fn close_to(call: &Call, record: &Record) -> Result<Vec<(Record, Likeness)>> {
    call.read(|snapshot| {
        let statement = Statement::new(&record.text);
        let mut close = Vec::new();
        for other in by_words(call, record, &in_force_around(snapshot, record)?)? {
            if let Some(likeness) = statement.compare(&Statement::new(&other.text))
                && may_replace(snapshot, record, &other)?
            {
                close.push((other, likeness));
            }
        }
        Ok(close)
    })
}

pub(crate) fn advised_save(
    call: &Call,
    record: Record,
    created: bool,
    cited: Cited,
) -> Advised<Saved> {
    let advice = advice(call, &record.id, cited);
    Advised { result: Saved { record: super::record(call, record), created }, advice }
}

fn neighbours(call: &Call, snapshot: &Snapshot<'_>, record: &Record) -> Result<Advice> {
    let statement = Statement::new(&record.text);
    let mut candidates = candidates(call, snapshot, record, &statement)?;
    let score = |own: &Candidate| {
        let links = u8::from(!own.shared.is_empty()) + u8::from(own.is_close_in_meaning);
        statement.similarity(&own.statement) + BONUS * f64::from(links)
    };
    candidates.sort_by(|one, other| {
        other.relation().cmp(&one.relation()).then(score(other).total_cmp(&score(one)))
    });
    let mut listed = Vec::new();
    for candidate in candidates {
        if listed.len() < LISTED && may_replace(snapshot, record, &candidate.record)? {
            listed.push(candidate);
        }
    }
    let replaceable = listed.iter().find(|own| !statement.repeats(&own.statement));
    let hint = replaceable.map(|own| hint(&own.record.id, own.relation()));
    let neighbour = |candidate: Candidate| {
        let relation = candidate.relation();
        let view = super::record(call, candidate.record);
        Neighbour {
            preview: text::preview(&view.text, PREVIEW_CHARS),
            id: view.id,
            standing: view.standing,
            similarity: (statement.similarity(&candidate.statement) * 100.0).round() / 100.0,
            relation,
            shared: candidate.shared,
            checks: view.checks,
        }
    };
    Ok(Advice {
        neighbours: listed.into_iter().map(neighbour).collect(),
        hint,
        ..Advice::default()
    })
}

fn hint(id: &RecordId, relation: Relation) -> String {
    let id = text::quote(id, 80);
    let finding = match relation {
        Relation::Contradiction => format!("It contradicts {id}, which is still recalled"),
        _ => "The `neighbours` are still recalled".into(),
    };
    format!(
        "Saved. {finding}. To replace one that no longer holds, call supersede_memory with its id, \
         such as {id}, and this same text."
    )
}

/// The records that are close in words or in meaning, or that share a rare name or a cited symbol.
fn candidates(
    call: &Call,
    snapshot: &Snapshot<'_>,
    record: &Record,
    statement: &Statement,
) -> Result<Vec<Candidate>> {
    let filter = in_force_around(snapshot, record)?;
    let meant = by_meaning(call, snapshot, record, &filter)?;
    let meant_ids: Vec<_> = meant.iter().map(|own| own.id.clone()).collect();
    let found = [by_words(call, record, &filter)?, meant, by_symbol(snapshot, record, &filter)?];
    let names = Names::of(&record.text);
    let mut candidates = Vec::<Candidate>::new();
    let mut holders: HashMap<String, usize> = HashMap::default();
    for other in found.into_iter().flatten().filter(|other| other.id != record.id) {
        if candidates.iter().any(|known| known.record.id == other.id) {
            continue;
        }
        let theirs = Statement::new(&other.text);
        // Two figures for one named thing are worth a look, though the name alone would not be.
        let both_measure = statement.has_figures() && theirs.has_figures();
        let shared = names.shared_with(&Names::of(&other.text), both_measure);
        let shared: Vec<String> = shared.into_iter().map(str::to_owned).collect();
        shared.iter().for_each(|name| *holders.entry(name.clone()).or_default() += 1);
        candidates.push(Candidate {
            likeness: statement.compare(&theirs),
            statement: theirs,
            shared,
            is_close_in_meaning: meant_ids.contains(&other.id),
            record: other,
        });
    }
    candidates.retain_mut(|own| {
        own.shared.retain(|name| holders.get(name) <= Some(&COMMON_NAME));
        own.shared.splice(..0, shared_symbols(record, &own.record));
        own.shared.truncate(LISTED);
        own.likeness.is_some() || own.is_close_in_meaning || !own.shared.is_empty()
    });
    Ok(candidates)
}

impl Candidate {
    fn relation(&self) -> Relation {
        self.likeness.map_or(Relation::Similar, |likeness| likeness.relation)
    }
}

fn in_force_around(snapshot: &Snapshot<'_>, record: &Record) -> Result<Filter> {
    Ok(Filter {
        standings: vec![Standing::Approved, Standing::Unreviewed],
        skip_quarantined: true,
        ..records::around(snapshot, record)?
    })
}

fn may_replace(snapshot: &Snapshot<'_>, record: &Record, other: &Record) -> Result<bool> {
    let is_other = other.id != record.id && record.supersedes.as_ref() != Some(&other.id);
    Ok(is_other && !dismissal::is_dismissed(snapshot, record, other)?)
}

fn by_words(call: &Call, record: &Record, filter: &Filter) -> Result<Vec<Record>> {
    let found =
        Find::new(call, filter.clone())?.by_text(&record.text, Matching::Keywords, CANDIDATES)?;
    Ok(found.into_iter().map(|found| found.record).collect())
}

fn by_meaning(
    call: &Call,
    snapshot: &Snapshot<'_>,
    record: &Record,
    filter: &Filter,
) -> Result<Vec<Record>> {
    let timeout = call.patience.saturating_duration_since(Instant::now());
    let Some(embedding) = semantic::embed(snapshot, &record.text, timeout) else {
        return Ok(Vec::new());
    };
    // The record itself may be among the nearest.
    let nearest = embedding.compare(snapshot, &snapshot.select(filter)?, &[], LISTED + 1);
    let close = nearest.into_iter().flatten().filter(|(_, near)| near.cosine >= CLOSE_COSINE);
    let mut close: Vec<_> = close.map(|(doc, _)| doc).collect();
    close.sort_unstable();
    snapshot.records(&close)
}

fn by_symbol(snapshot: &Snapshot<'_>, record: &Record, filter: &Filter) -> Result<Vec<Record>> {
    let mut citing = Vec::new();
    for cited in record.meta.citations.iter().filter(|cited| symbol_of(cited).is_some()) {
        citing.extend(snapshot.select_holding(terms::of_path(&cited.path).collect(), filter)?);
    }
    citing.retain(|doc| snapshot.doc(*doc).cites_code());
    citing.sort_unstable_by(|one, other| other.cmp(one));
    citing.dedup();
    citing.truncate(CITING);
    snapshot.records(&citing)
}

fn shared_symbols(one: &Record, other: &Record) -> Vec<String> {
    let shared = |ours: &Citation| {
        let symbol = symbol_of(ours)?;
        let is_same = |theirs: &Citation| {
            theirs.path == ours.path
                && (symbol_of(theirs) == Some(symbol)
                    || (ours.symbol.is_some() && theirs.symbol == ours.symbol))
        };
        other.meta.citations.iter().any(is_same).then(|| format!("{}#{symbol}", ours.path))
    };
    one.meta.citations.iter().filter_map(shared).collect()
}

/// The definition that is cited, or that the cited lines lie in.
fn symbol_of(cited: &Citation) -> Option<&str> {
    let first = cited.seen.as_ref().and_then(|seen| seen.passages.first());
    first.and_then(|passage| passage.definition.as_deref()).or(cited.symbol.as_deref())
}
