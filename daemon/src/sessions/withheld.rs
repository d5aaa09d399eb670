//! Why a turn is not to be given, wherever it would be quoted.

use waymark_capture::wrappers;
use waymark_protocol::{Record, Result, Standing, tags, text};

use super::echoes;
use crate::call::Call;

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

/// Why nothing that quotes this record should be given.
pub(crate) fn reason(call: &Call, record: &Record) -> Result<Option<&'static str>> {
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
pub(crate) fn as_noise(turn: &Record) -> Option<&'static str> {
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
