//! The one check that every candidate passes, whatever its source.

use waymark_capture::wrappers;
use waymark_protocol::{
    Record, Result, Standing, tags, text,
    view::{Checks, CodeState},
};

use super::section::Section;
use crate::{call::Call, sessions::echoes};

/// How answers begin that are only a report of progress. Other systems captured those too.
const COMMENTARY: [&str; 8] = [
    "i'll ",
    "i will ",
    "i'm going to ",
    "let me ",
    "next i",
    "now i",
    "i'm checking ",
    "i'm looking ",
];

/// Why a record should not be given, if it should not.
pub(super) fn objection(
    call: &Call,
    record: &Record,
    checks: &Checks,
    section: Section,
) -> Result<Option<&'static str>> {
    // These go in with the warning: a person stands behind a rule, a known error is there again, and
    // unfinished work may have moved its files.
    let outlives_its_code =
        record.standing() == Standing::Approved || section <= Section::KnownErrors;
    // A turn names many files in passing, so it is out of date only when all of them are gone.
    let is_gone = match record.standing() {
        Standing::Captured => {
            checks.code.is_some()
                && checks.citations.iter().all(|cited| cited.state == CodeState::Missing)
        }
        _ => checks.code == Some(CodeState::Missing),
    };
    if is_gone && !outlives_its_code {
        return Ok(Some("the code that it cites is gone"));
    }
    match to_noise(record).filter(|_| section != Section::Remedies) {
        Some(objection) => Ok(Some(objection)),
        None => to_companion(call, record),
    }
}

/// Why nothing that quotes this record should be given.
pub(super) fn to_companion(call: &Call, record: &Record) -> Result<Option<&'static str>> {
    call.read(|snapshot| {
        Ok(if record.is_quarantined() {
            Some("it is quarantined")
        } else if record.standing() != Standing::Captured {
            None
        } else if echoes::repeats_forgotten(snapshot, record)? {
            Some("it repeats something that was forgotten")
        } else if echoes::repeats_contradicted(call, snapshot, record)? {
            Some("it repeats something that a check contradicted")
        } else {
            None
        })
    })
}

/// Why a captured record is no part of what was said, if it is not.
pub(super) fn to_noise(turn: &Record) -> Option<&'static str> {
    let opening = text::first_chars(&turn.text, 20).to_lowercase().replace('’', "'");
    let is_foreign_answer = turn.has_tag(tags::ROLE_ASSISTANT) && turn.meta.origin.is_none();
    if turn.standing() != Standing::Captured || turn.has_tag(tags::ROLE_COMMIT) {
        None
    } else if turn.has_tag(tags::ROLE_TOOL) {
        Some("it is a tool's output")
    } else if wrappers::strip(&turn.text) != turn.text.trim() {
        Some("it holds text that a harness or a hook wrote")
    } else if is_foreign_answer && COMMENTARY.iter().any(|start| opening.starts_with(start)) {
        Some("it is progress commentary")
    } else {
        None
    }
}
