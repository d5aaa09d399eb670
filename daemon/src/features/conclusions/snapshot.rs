//! The approved conclusions that a session starts with.

use std::collections::HashSet;

use waymark_protocol::{
    Record, RecordView, Result, Standing,
    ops::{
        Scope,
        conclusions::{GetMemorySnapshot, MemorySnapshot, SnapshotRecord, SnapshotSection},
    },
    tags, text,
};

use crate::{
    call::Call,
    features::{fullest::fullest, present},
    project::Owner,
    store::{Filter, Namespace, Place},
};

/// No line is shorter, which bounds how many records need to be read.
const SHORTEST_LINE: usize = 24;
const OPENING: &str = "Approved conclusions, quoted from memory:";
const LEFT_OUT: &str = "\nMore were left out; search memory for them.";
const HEADINGS: [(SnapshotSection, &str); 3] = [
    (SnapshotSection::User, "\n[USER]"),
    (SnapshotSection::Project, "\n[PROJECT]"),
    (SnapshotSection::Agent, "\n[AGENT]"),
];

pub(super) fn get(call: &Call, request: GetMemorySnapshot) -> Result<MemorySnapshot> {
    let char_limit =
        request.char_limit.unwrap_or(call.settings.snapshot_chars.clamp(500, 12_000) as usize);
    // The rest of a result is for the list of records.
    let room = call.result_chars().map_or(char_limit, |chars| char_limit.min(chars * 3 / 4));
    let whole = MemorySnapshot { char_limit, ..snapshot(call, &request.scope, room, usize::MAX)? };
    // The list only repeats `context`, so it gets shorter and the texts do not.
    Ok(fullest(call, 0..=0, whole.records.len(), |_, count| MemorySnapshot {
        records: whole.records[..count].to_vec(),
        ..whole.clone()
    }))
}

/// The snapshot with a `context` of at most so many characters and bytes. It never crosses a namespace.
pub(crate) fn snapshot(
    call: &Call,
    scope: &Scope,
    max_chars: usize,
    max_bytes: usize,
) -> Result<MemorySnapshot> {
    let candidates = snapshot_records(call, scope, max_chars / SHORTEST_LINE + 1)?;
    let frame = OPENING.len()
        + LEFT_OUT.len()
        + HEADINGS.iter().map(|(_, heading)| heading.len()).sum::<usize>();
    let (mut chars, mut bytes) = (max_chars.saturating_sub(frame), max_bytes.saturating_sub(frame));
    let (total, mut chosen) = (candidates.len(), Vec::new());
    for (section, record) in candidates {
        let record = present::view(call, record);
        let line = line(call, &record);
        if line.chars().count() > chars || line.len() > bytes {
            continue;
        }
        (chars, bytes) = (chars - line.chars().count(), bytes - line.len());
        let text = text::one_line(&record.text);
        chosen.push((line, SnapshotRecord { id: record.id, section, text }));
    }
    chosen.sort_by_key(|(_, record)| record.section);
    let truncated = chosen.len() < total;
    let mut context = String::from(if total == 0 {
        "No conclusion has been approved here yet."
    } else {
        OPENING
    });
    for (section, heading) in HEADINGS {
        let mut lines = chosen.iter().filter(|(_, record)| record.section == section).peekable();
        context.extend(lines.peek().map(|_| heading));
        context.extend(lines.map(|(line, _)| line.as_str()));
    }
    context.extend(truncated.then_some(LEFT_OUT));
    Ok(MemorySnapshot {
        mode: "approved_memory_snapshot".into(),
        context,
        records: chosen.into_iter().map(|(_, record)| record).collect(),
        truncated,
        char_limit: max_chars,
    })
}

/// The newest of each section first, then the second newest, so that no section crowds out another.
pub(crate) fn snapshot_records(
    call: &Call,
    scope: &Scope,
    most: usize,
) -> Result<Vec<(SnapshotSection, Record)>> {
    let in_scope = Filter {
        standings: vec![Standing::Approved],
        namespace: Namespace::Exactly(call.namespace(scope)?),
        place: if scope.is_given() { Place::Anywhere } else { Place::of(call.project.as_ref()) },
        skip_quarantined: true,
        ..call.filter(scope)?
    };
    let global = Filter { place: Place::Global, tags: Vec::new(), ..in_scope.clone() };
    let records = call.read(|snapshot| {
        let mut numbers =
            [snapshot.newest(&in_scope, most)?, snapshot.newest(&global, most)?].concat();
        let mut seen = HashSet::new();
        numbers.retain(|number| seen.insert(*number));
        snapshot.records(&numbers)
    })?;
    let mut candidates: Vec<_> =
        records.into_iter().map(|record| (section(&record), record)).collect();
    let mut taken = [0_usize; HEADINGS.len()];
    candidates.sort_by_cached_key(|(section, _)| {
        taken[*section as usize] += 1;
        (taken[*section as usize], *section)
    });
    Ok(candidates)
}

fn section(record: &Record) -> SnapshotSection {
    let is_unscoped = Owner::of(record) == Owner::Global && record.namespace().is_none();
    if tags::any_global(&record.tags) {
        SnapshotSection::User
    } else if is_unscoped || tags::AGENT.iter().any(|tag| record.has_tag(tag)) {
        SnapshotSection::Agent
    } else {
        SnapshotSection::Project
    }
}

fn line(call: &Call, record: &RecordView) -> String {
    let mut about = vec![record.id.clone(), record.updated_at.age(call.now())];
    about.extend(record.checks.phrases());
    format!(
        "\n- {} [{}]",
        text::quote(&record.text, usize::MAX),
        text::quote(&about.join(", "), 300)
    )
}
