//! Cleaning, redaction, quarantine and the limits on tags.

mod quarantine;

use std::borrow::Cow;

use serde_json::Value;
use waymark_protocol::{
    Error, Record, Result, Settings, Standing, json::Object, limits, record::Activity, tags,
};
use waymark_redact::{clean, redact, redact_in_place, redact_object};

use self::quarantine::is_suspect;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Redaction {
    On,
    Off,
}

impl Redaction {
    /// Only what is saved on purpose can be exempt.
    pub(crate) fn for_write(record: &Record, settings: &Settings) -> Self {
        if settings.redact_writes || is_automatic(record) { Self::On } else { Self::Off }
    }
}

/// Cleans every part of a record that holds free text, replaces the secrets there, and quarantines it
/// if its text tries to instruct the reader. Screening twice changes nothing more.
pub(crate) fn screen(record: &mut Record, redaction: Redaction) {
    record.meta.former_ids.clear();
    // Cleaning takes away the hidden characters that give such a text away.
    let was_suspect = !record.text.is_ascii() && is_suspect(&record.text);
    edit_record(record, clean_text, clean_object);
    if redaction == Redaction::On && edit_record(record, redact_in_place, redact_object) {
        record.tags = tags::normalise(&record.tags);
        record.add_tag(tags::REDACTED);
    }
    if was_suspect || is_suspect(&record.text) {
        record.add_tag(tags::QUARANTINED);
    }
}

/// A caller's tags, normalised and without those that only Waymark may set.
pub(crate) fn caller_tags(given: &[String]) -> Result<Vec<String>> {
    // Before lower-casing, which would hide a key from the patterns without making it safe.
    let mut own = tags::normalise(given.iter().map(|tag| redact(tag)));
    own.retain(|tag| !tags::is_reserved(tag));
    if own.len() > limits::TAGS {
        return Err(Error::too_large(format!(
            "`tags` has {} tags, over the limit of {}",
            own.len(),
            limits::TAGS
        ))
        .hint("keep the few that you would filter by"));
    }
    own.iter().try_for_each(|tag| check_label("tags", tag))?;
    Ok(own)
}

pub(crate) fn check_label(field: &str, label: &str) -> Result<()> {
    if label.chars().count() <= limits::LABEL_CHARS {
        return Ok(());
    }
    Err(Error::too_large(format!(
        "`{field}` holds a value over the limit of {} characters",
        limits::LABEL_CHARS
    ))
    .hint("put long content in the text"))
}

/// Whether the record was captured, and not saved on purpose.
fn is_automatic(record: &Record) -> bool {
    matches!(record.standing(), Standing::Captured | Standing::Activity)
}

fn clean_text(text: &mut String) -> bool {
    let Cow::Owned(cleaned) = clean(text) else { return false };
    *text = cleaned;
    true
}

fn clean_object(object: &mut Object) -> bool {
    object.values_mut().fold(false, |changed, value| clean_value(value) | changed)
}

fn clean_value(value: &mut Value) -> bool {
    match value {
        Value::String(text) => clean_text(text),
        Value::Array(items) => {
            items.iter_mut().fold(false, |changed, item| clean_value(item) | changed)
        }
        Value::Object(object) => clean_object(object),
        _ => false,
    }
}

/// Edits each part that holds free text, and says whether any changed.
fn edit_record(
    record: &mut Record,
    edit_text: fn(&mut String) -> bool,
    edit_object: fn(&mut Object) -> bool,
) -> bool {
    let mut texts: Vec<&mut String> = vec![&mut record.text, &mut record.source];
    let mut objects = vec![&mut record.unknown];
    let mut facets = vec![&mut record.meta.facet];
    texts.extend(&mut record.tags);
    texts.extend(record.meta.work.iter_mut().flat_map(|work| work.texts_mut()));
    for entry in &mut record.history {
        texts.extend([&mut entry.text, &mut entry.source].into_iter().chain(&mut entry.tags));
        objects.push(&mut entry.unknown);
        facets.push(&mut entry.facet);
    }
    for facet in facets.into_iter().flatten() {
        texts.extend(&mut facet.key);
        objects.push(&mut facet.data);
    }
    if let Some(approval) = &mut record.approval {
        texts.extend(approval.note.iter_mut().chain(&mut approval.decided_by));
    }
    match &mut record.activity {
        Some(Activity::Other(fields)) => objects.push(fields),
        Some(activity) => texts.extend(activity.texts_mut()),
        None => {}
    }
    let in_texts = texts.into_iter().fold(false, |found, text| edit_text(text) | found);
    objects.into_iter().fold(in_texts, |found, object| edit_object(object) | found)
}

/// What a caller under these settings is given of each record. An adopted store's records were never
/// screened, and older ones were screened under older rules.
pub(crate) fn for_reading(settings: &Settings) -> fn(&mut Record) {
    if settings.redact_writes {
        return |record| screen(record, Redaction::On);
    }
    |record| {
        if is_automatic(record) {
            screen(record, Redaction::On);
        }
    }
}
