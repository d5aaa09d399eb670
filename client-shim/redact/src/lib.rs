//! Takes out of text what must not be stored, spooled or shown to a model.
//!
//! A secret is known by its shape (a vendor's prefix, a key block) or by its place (after a label,
//! in a URL, as a command's argument). Randomness alone is not a sign: commit hashes and UUIDs are
//! random too, and they are what a memory is often about.
//!
//! Hooks redact in a new process each time, so nothing is built in advance. Each finder passes over
//! the text once, and looks only a bounded way around what it finds.

mod binary;
mod commands;
mod expression;
pub mod former;
mod headers;
pub mod invisible;
mod json;
mod judge;
mod key_blocks;
mod labelled;
mod labels;
mod logins;
pub mod private;
mod sentences;
mod shape;
mod tables;
mod value;
mod vendors;
mod words;

use std::{borrow::Cow, iter, ops::Range};

pub use self::json::{redact_json, redact_object};

pub const PLACEHOLDER: &str = "[REDACTED]";

/// A range of bytes in the text.
type Span = Range<usize>;

/// The text [cleaned](clean), with each secret replaced. It is borrowed exactly when it is unchanged.
pub fn redact(text: &str) -> Cow<'_, str> {
    until_settled(text, |text| {
        clean_once(text).or_else(|| replace(text, &secrets(text), PLACEHOLDER))
    })
}

/// Redacts in place, and says whether anything changed.
pub fn redact_in_place(text: &mut String) -> bool {
    let Cow::Owned(redacted) = redact(text) else { return false };
    *text = redacted;
    true
}

/// The text without invisible characters, private passages and encoded files.
pub fn clean(text: &str) -> Cow<'_, str> {
    until_settled(text, clean_once)
}

fn clean_once(text: &str) -> Option<String> {
    let steps = [invisible::strip, private::hide, binary::leave_out];
    steps.iter().fold(None, |changed, step| step(changed.as_deref().unwrap_or(text)).or(changed))
}

/// A replacement can make what is around it match. Text is redacted at several stages, which must
/// agree, so `step` runs until nothing changes.
fn until_settled(text: &str, step: impl Fn(&str) -> Option<String>) -> Cow<'_, str> {
    const MOST_PASSES: usize = 16;
    let passes = iter::successors(step(text), |changed| step(changed));
    passes.take(MOST_PASSES).last().map_or(Cow::Borrowed(text), Cow::Owned)
}

/// Where the secrets are, in order and apart.
fn secrets(text: &str) -> Vec<Span> {
    let finders = [
        commands::find,
        headers::find,
        key_blocks::find,
        labelled::find,
        logins::find,
        tables::find,
        vendors::find,
    ];
    let mut found = Vec::new();
    for find in finders {
        find(text, &mut found);
    }
    merged(found)
}

fn merged(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    spans
}

/// The text with `marker` for each of `spans`, which are in order and apart. `None` if there are none.
fn replace(text: &str, spans: &[Span], marker: &str) -> Option<String> {
    if spans.is_empty() {
        return None;
    }
    let (mut replaced, mut copied) = (String::with_capacity(text.len()), 0);
    for span in spans {
        replaced.extend([&text[copied..span.start], marker]);
        copied = span.end;
    }
    Some(replaced + &text[copied..])
}

/// Where `part`, which is a slice of `text`, lies in it.
fn span_of(text: &str, part: &str) -> Span {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// At most the first `bytes` of the text.
fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// At most the last `bytes` of the text.
fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// The start of the text, as far as its characters are `wanted`.
fn leading(text: &str, wanted: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !wanted(c)).unwrap_or(text.len())]
}
