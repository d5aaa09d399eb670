//! What must hold for any text that cites code, and for any code.

use waymark_protocol::{record::Citation, view::CodeState};

use super::{
    compare::File,
    mentions,
    reference::Reference,
    source::Source,
    syntax::{Language, Syntax},
};

/// The first line is a citation, and the rest is the file that it cites. Whatever can be cited is current.
pub(crate) fn citation(text: &str) {
    assert!(mentions::candidates(text).iter().all(|path| !path.is_empty()));
    let (entry, code) = text.split_once('\n').unwrap_or((text, ""));
    let Reference { path, lines, symbol } = Reference::parse(entry);
    let source = Source::new(code);
    assert!(lines.is_none_or(|[first, last]| first <= last));
    let syntax = Language::of(path).and_then(|language| Syntax::parse(language, &source.text));
    for syntax in [None, syntax.as_ref()] {
        let file = File { path, source: &source, syntax };
        let mut cited = Citation { lines, symbol: symbol.map(Into::into), ..Citation::default() };
        if let Ok(seen) = file.passages(&mut cited) {
            assert_eq!(file.compare(&cited, &seen), (CodeState::Current, cited.lines));
        }
    }
}
