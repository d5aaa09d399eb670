//! The one check that every candidate passes, whatever its source.

use waymark_protocol::{
    Record, Result, Standing,
    view::{Checks, CodeState},
};

use super::section::Section;
use crate::{call::Call, records::mutes, sessions::withheld};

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
    if call.read(|snapshot| mutes::holds_back_note(snapshot, record))? {
        return Ok(Some("it holds words that were erased"));
    }
    // A remedy is tagged as a tool's output, which would make it noise.
    if section != Section::Remedies
        && let Some(noise) = withheld::as_noise(record)
    {
        return Ok(Some(noise));
    }
    // The person's words hold even if an agent has since removed its own note of them.
    if section == Section::Corrections && !record.is_quarantined() {
        return Ok(None);
    }
    withheld::reason(call, record)
}
