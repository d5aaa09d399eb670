//! Redaction of what is read. An adopted store's records never passed the gate, and older records
//! passed it under older rules.

use waymark_protocol::{Record, Settings, Standing};

use super::{Redaction, screen};

/// What a caller under these settings is given of each record.
pub(crate) fn for_reading(settings: &Settings) -> fn(&mut Record) {
    if settings.redact_writes {
        return |record| screen(record, Redaction::On);
    }
    |record| {
        if matches!(record.standing(), Standing::Captured | Standing::Activity) {
            screen(record, Redaction::On);
        }
    }
}
