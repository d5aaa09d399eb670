//! The one check that every candidate passes, whatever its source.

use waymark_protocol::{
    Record, Result, Standing,
    view::{Checks, CodeState},
};

use super::section::Section;
pub(super) use crate::sessions::withheld::{to_companion, to_noise};
use crate::{call::Call, records::mutes};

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
    match to_noise(record).filter(|_| section != Section::Remedies) {
        Some(objection) => Ok(Some(objection)),
        // The person's words hold even if an agent has since removed its own note of them.
        None if section == Section::Corrections && !record.is_quarantined() => Ok(None),
        None => to_companion(call, record),
    }
}
