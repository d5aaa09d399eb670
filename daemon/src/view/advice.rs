//! What is already known that lies close to a record that was just saved.

use waymark_engine::store::Filter;
use waymark_protocol::{
    Record, Result, Standing,
    ops::memory::{Advice, Advised, Neighbour, Relation, Saved},
    text,
};

use crate::{
    call::Call,
    citations::Cited,
    find::{Find, Matching},
    records::{
        self, dismissal,
        statement::{Likeness, Statement},
    },
};

const CANDIDATES: usize = 12;
const LISTED: usize = 3;
const PREVIEW_CHARS: usize = 200;

/// Advice on the record with this id, which has been saved. Call it after the write.
pub(crate) fn advice(call: &Call, id: &str, cited: Cited) -> Advice {
    let found = call.read(|snapshot| match snapshot.get(id)? {
        Some(record) => close_to(call, &record),
        None => Ok(Vec::new()),
    });
    // The write has happened, and must not be reported as a failure.
    let found =
        found.inspect_err(|error| tracing::warn!(code = ?error.code, "found no neighbours"));
    let neighbour = |(record, likeness): (Record, Likeness)| {
        let view = super::record(call, record);
        Neighbour {
            preview: text::preview(&view.text, PREVIEW_CHARS),
            id: view.id,
            standing: view.standing,
            similarity: (likeness.similarity * 100.0).round() / 100.0,
            relation: likeness.relation,
            checks: view.checks,
        }
    };
    let neighbours: Vec<_> = found.unwrap_or_default().into_iter().map(neighbour).collect();
    // Of several, the closest among those that disagree most.
    let corrected = neighbours.iter().rev().max_by_key(|neighbour| neighbour.relation);
    let hint = corrected.filter(|old| old.relation > Relation::Similar).map(|old| {
        format!(
            "Saved, and it looks like a correction of {}, which is still recalled. If that one is \
             wrong, call supersede_memory with its id and this text.",
            text::quote(&old.id, 80)
        )
    });
    Advice { neighbours, hint, warnings: cited.warnings }
}

/// The records that were saved on purpose, apply where this one does and say nearly the same.
pub(crate) fn close_to(call: &Call, record: &Record) -> Result<Vec<(Record, Likeness)>> {
    let filter = Filter {
        standings: vec![Standing::Approved, Standing::Unreviewed],
        skip_quarantined: true,
        ..call.read(|snapshot| records::around(snapshot, record))?
    };
    let candidates =
        Find::new(call, filter)?.by_text(&record.text, Matching::Keywords, CANDIDATES)?;
    let statement = Statement::new(&record.text);
    let mut close = Vec::new();
    for other in candidates.into_iter().map(|found| found.record) {
        let is_other = other.id != record.id && record.supersedes.as_ref() != Some(&other.id);
        if let Some(likeness) = statement.compare(&Statement::new(&other.text))
            && is_other
            && !call.read(|snapshot| dismissal::is_dismissed(snapshot, record, &other))?
        {
            close.push((other, likeness));
        }
    }
    close.sort_by(|(_, one), (_, other)| other.similarity.total_cmp(&one.similarity));
    close.truncate(LISTED);
    Ok(close)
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
