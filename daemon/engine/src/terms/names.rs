//! The symbols and paths that a text names.

use waymark_protocol::text::first_chars;

use super::{english, of_path};

const SCANNED_CHARS: usize = 8_000;
const MAX_NAMES: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Name<'a> {
    Symbol(&'a str),
    Path(&'a str),
}

impl Name<'_> {
    /// The terms that a record holds if it mentions the symbol, or cites or changes the path.
    pub fn terms(self) -> Vec<String> {
        match self {
            Self::Symbol(name) => vec![english::stem(&name.replace('_', "").to_lowercase()).into()],
            Self::Path(path) => of_path(path).collect(),
        }
    }
}

/// The term held by the records that cite this symbol, whatever its owner. No word starts with `@`.
pub fn of_symbol(symbol: &str) -> String {
    format!("@{}", symbol.rsplit(['.', ':']).next().unwrap_or(symbol).to_lowercase())
}

/// The distinct names, in order. A plain word is one only in backticks or before a parenthesis.
pub fn names_in(text: &str) -> Vec<Name<'_>> {
    let mut names = Vec::new();
    let words = first_chars(text, SCANNED_CHARS).split_whitespace();
    for word in words.filter(|word| !word.contains("://")) {
        let is_marked = word.matches('`').count() == 2 || word.contains("()");
        let runs = word.split(|c: char| !(c.is_ascii_alphanumeric() || "_-./".contains(c)));
        for run in runs.map(|run| run.trim_start_matches("./").trim_end_matches('.')) {
            let symbols = run.split(['-', '.', '/']).filter(|part| is_symbol(part, is_marked));
            let found = match is_path(run) {
                true => vec![Name::Path(run)],
                false => symbols.map(Name::Symbol).collect(),
            };
            for name in found {
                if names.len() < MAX_NAMES && !names.contains(&name) {
                    names.push(name);
                }
            }
        }
    }
    names
}

/// `Limiter.refill` is a method, and `e.g` is nothing.
fn is_path(run: &str) -> bool {
    let is_ending = |ending: &str| {
        (1..=4).contains(&ending.len()) && ending.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    run.rsplit_once('.').is_some_and(|(stem, ending)| stem.len() > 1 && is_ending(ending))
}

fn is_symbol(word: &str, is_marked: bool) -> bool {
    let bytes = word.trim_matches('_').as_bytes();
    let is_joint = |three: &[u8]| {
        three[1] == b'_'
            || (three[0].is_ascii_lowercase() && three[1].is_ascii_uppercase())
            || (three[0].is_ascii_lowercase() && three[1] == b'2' && three[2].is_ascii_lowercase())
    };
    // As in `GPIO17`. Shorter ones, such as `UTF8`, are everyday words.
    let is_numbered = bytes.len() >= 5
        && bytes.iter().any(u8::is_ascii_digit)
        && !bytes.iter().any(u8::is_ascii_lowercase);
    bytes.len() >= 3
        && bytes[0].is_ascii_alphabetic()
        && (is_marked || is_numbered || bytes.windows(3).any(is_joint))
}

#[cfg(test)]
mod tests {
    use super::{Name::*, *};

    #[test]
    fn code_is_told_from_prose() {
        let text = "Why does Limiter.maxBurst in ./src/rate.rs:10 call `refill`, drain() and \
            utf2ascii, e.g. for MAX_TRIES? See https://x.dev/a_b and the well-known bucket.";
        let symbols = ["refill", "drain", "utf2ascii", "MAX_TRIES"].map(Symbol);
        assert_eq!(
            names_in(text),
            [&[Symbol("maxBurst"), Path("src/rate.rs")], &symbols[..]].concat()
        );
    }
}
