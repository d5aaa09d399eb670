//! The one check that every candidate passes, whatever its source.

use waymark_capture::wrappers;
use waymark_protocol::{
    Record, Result, Standing, tags, text,
    view::{Checks, CodeState},
};

use super::offer::Section;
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
    prompt: Option<&str>,
) -> Result<Option<&'static str>> {
    // These go in with the warning: a person stands behind a rule, and a known error is there again.
    let outlives_its_code =
        record.standing() == Standing::Approved || section == Section::KnownErrors;
    Ok(if record.is_quarantined() {
        Some("it is quarantined")
    } else if checks.code == Some(CodeState::Missing) && !outlives_its_code {
        Some("the code that it cites is gone")
    } else if record.standing() != Standing::Captured {
        None
    } else if call.read(|snapshot| echoes::repeats_forgotten(snapshot, record))? {
        Some("it repeats something that was forgotten")
    } else {
        objection_to_turn(record, prompt.unwrap_or_default())
    })
}

fn objection_to_turn(turn: &Record, said: &str) -> Option<&'static str> {
    let opening = text::first_chars(&turn.text, 20).to_lowercase().replace('’', "'");
    let is_foreign_answer = turn.has_tag(tags::ROLE_ASSISTANT) && turn.meta.origin.is_none();
    if text::one_line(&turn.text).eq_ignore_ascii_case(&text::one_line(said)) {
        Some("it only repeats the prompt")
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
