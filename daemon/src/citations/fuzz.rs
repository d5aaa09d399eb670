//! What must hold for any text that cites code, and for any code.

use super::{mentions, reference::Reference, source::Source, symbol};

/// The first line is a citation, and the rest is the file that it cites.
pub(crate) fn citation(text: &str) {
    assert!(mentions::candidates(text).iter().all(|path| !path.is_empty()));
    let (entry, code) = text.split_once('\n').unwrap_or((text, ""));
    let (reference, source) = (Reference::parse(entry), Source::parse(code));
    assert!(reference.lines.is_none_or(|[first, last]| first <= last));
    let Some(name) = reference.symbol else { return };
    for lines in symbol::definitions(&source, reference.path, name) {
        assert!(!lines.is_empty() && lines.end <= source.lines.len());
    }
}
