//! Which texts stand for a record before the model, which reads only some 90 words at a time.

use waymark_protocol::{Standing, text::first_chars};

use crate::store::Doc;

/// A turn of more weighted terms than this may be longer than one part.
const LONG_TURN: u16 = 60;
const PART_CHARS: usize = 500;
/// Of a turn with more parts, such as a pasted log, the first and the last are read.
const MAX_PARTS: usize = 64;
/// Sets the vectors of a whole turn apart from a cached one of only its start.
const IN_PARTS: u64 = 0x7061_7274_735F_7631;

/// A note puts its point first. In a turn it may be anywhere.
fn is_read_in_parts(doc: &Doc) -> bool {
    doc.standing() == Standing::Captured && doc.length > LONG_TURN
}

/// What the doc's vectors are filed under.
pub(super) fn key(doc: &Doc) -> u64 {
    doc.fingerprint ^ if is_read_in_parts(doc) { IN_PARTS } else { 0 }
}

pub(super) fn of<'a>(doc: &Doc, text: &'a str) -> Vec<&'a str> {
    let mut parts = Vec::new();
    let mut rest = text;
    while is_read_in_parts(doc) && first_chars(rest, PART_CHARS).len() < rest.len() {
        let most = first_chars(rest, PART_CHARS);
        let end_at =
            |mark: &str| most.rfind(mark).filter(|at| *at > most.len() / 2).map(|at| at + 1);
        let end = ["\n", ". ", " "].into_iter().find_map(end_at).unwrap_or(most.len());
        parts.push(&rest[..end]);
        rest = &rest[end..];
    }
    parts.push(rest);
    if parts.len() > MAX_PARTS {
        parts.drain(MAX_PARTS / 2..parts.len() - MAX_PARTS / 2);
    }
    parts
}
