//! Recognises an error when it comes again with other paths, line numbers and addresses.
//!
//! A text becomes a row of words in which all that varies is one blank. It shows an error if it has
//! that error's pairs of neighbouring words, and every name and code in it.

use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;

/// Stands for a path, a number or an address.
const BLANK: &str = "_";
/// An error with fewer pairs than this must be there whole.
const SHORT: usize = 8;
/// The share of a longer error's pairs that must be there.
const ENOUGH: f32 = 0.8;
/// Of a long output, its start and its end are looked at.
const EDGE_BYTES: usize = 24 << 10;
/// A number after one of these tells errors apart.
const BEFORE_CODE: [&str; 7] = ["code", "status", "errno", "error", "http", "signal", "returned"];
const EXTENSIONS: [&str; 26] = [
    "c", "cc", "cpp", "cs", "go", "h", "hpp", "java", "js", "json", "jsx", "kt", "mjs", "o", "php",
    "py", "rb", "rs", "sh", "sql", "swift", "toml", "ts", "tsx", "yaml", "yml",
];

/// What tools print around any error, and colour codes.
static BOILERPLATE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?m)\x1b\[[0-9;]*[A-Za-z]",
        r"|thread '[^'\n]*'(?: \([0-9]+\))? panicked at",
        r"|^[ \t]*(?:Traceback \(most|File \x22|note: run with|error: could not compile|error: aborting|error: test failed",
        r"|For more information|collect2: error|make(?:\[[0-9]+\])?: \*\*\* \[|npm (?:ERR!|error) A complete log|raise |throw ).*",
        r"|^[ \t]+at .*",
    ))
    .expect("the pattern is constant")
});

/// The forms in which one symptom may show again.
pub(crate) struct Signature(Vec<Form>);

struct Form {
    pairs: Vec<u64>,
    /// Quoted words, identifiers and codes. An error with another name in it is another error.
    names: Vec<u64>,
}

/// A prompt or a command's output.
pub(crate) struct Sighting {
    words: HashSet<u64>,
    pairs: HashSet<u64>,
}

struct Word {
    text: String,
    is_name: bool,
}

impl Signature {
    pub(crate) fn of(symptom: &str) -> Self {
        let symptom =
            BOILERPLATE.replace_all(&symptom[..symptom.floor_char_boundary(EDGE_BYTES)], "");
        let lines: Vec<Vec<Word>> =
            symptom.lines().map(words).filter(|line| Form::of(line).is_some()).collect();
        let announces = |word: &Word| {
            ["error", "exception", "fatal", "panic"].iter().any(|mark| word.text.ends_with(mark))
        };
        // A stack trace differs from run to run, and a person may put their own words first.
        let message =
            lines.iter().find_map(|line| Some((&line[..], line.iter().position(announces)?)));
        let (line, start) = message.unwrap_or((lines.first().map_or(&[][..], Vec::as_slice), 0));
        let from_mark = Some(&line[start..])
            .filter(|rest| rest.len() > 4 || rest.iter().any(|word| word.is_name));
        Self(
            [&words(&symptom)[..], line]
                .into_iter()
                .chain(from_mark)
                .filter_map(Form::of)
                .collect(),
        )
    }

    /// How much of the error is there, in pairs of words; `None` if it is not this error.
    pub(crate) fn seen_in(&self, sighting: &Sighting) -> Option<usize> {
        let seen = |form: &Form| {
            let found = form.pairs.iter().filter(|pair| sighting.pairs.contains(pair)).count();
            let needed = if form.pairs.len() < SHORT { 1.0 } else { ENOUGH };
            let has_names = form.names.iter().all(|name| sighting.words.contains(name));
            (has_names && found as f32 >= needed * form.pairs.len() as f32).then_some(found)
        };
        self.0.iter().filter_map(seen).max()
    }
}

impl Form {
    /// `None` if the words say too little to be one particular error.
    fn of(words: &[Word]) -> Option<Self> {
        let words = &words[words.iter().position(|word| word.text != BLANK)?..];
        let names: Vec<u64> =
            words.iter().filter(|word| word.is_name).map(|word| hash(&word.text)).collect();
        let telling = words.iter().filter(|word| word.text != BLANK).count();
        (telling >= 3 || (telling == 2 && !names.is_empty()))
            .then(|| Self { pairs: pairs(words).collect(), names })
    }
}

impl Sighting {
    pub(crate) fn of(text: &str) -> Self {
        let (head, rest) = text.split_at(text.floor_char_boundary(EDGE_BYTES));
        let tail = &rest[rest.floor_char_boundary(rest.len().saturating_sub(EDGE_BYTES))..];
        let words = words(&BOILERPLATE.replace_all(&[head, tail].concat(), ""));
        Self {
            pairs: pairs(&words).collect(),
            words: words.iter().map(|word| hash(&word.text)).collect(),
        }
    }
}

fn words(text: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut push = |word: &str, is_quoted: bool| {
        let starts_with_digit = word.starts_with(|c: char| c.is_ascii_digit());
        let is_code = word.len() <= 4
            && words.last().is_some_and(|last| BEFORE_CODE.contains(&last.text.as_str()));
        if word == BLANK || (starts_with_digit && !is_code) || is_hex(word) {
            if words.last().is_none_or(|last| last.text != BLANK) {
                words.push(Word { text: BLANK.into(), is_name: false });
            }
        } else {
            let is_identifier = word
                .chars()
                .skip(1)
                .any(|c| c == '_' || c.is_ascii_digit() || c.is_ascii_uppercase());
            words.push(Word { text: word.to_lowercase(), is_name: is_quoted || is_identifier });
        }
    };
    for token in text.split_whitespace() {
        if is_location(token) {
            push(BLANK, false);
            continue;
        }
        let is_quoted =
            token.trim_start_matches(['(', '[']).starts_with(['\'', '"', '`', '‘', '“']);
        for run in token.split(|c: char| !c.is_alphanumeric() && c != '_') {
            // Scripts without spaces have a word in each character.
            run.split_inclusive(|c| c >= '\u{2E80}').for_each(|word| push(word, is_quoted));
        }
    }
    words
}

/// A path, a file's name with or without a line number, or an id in hex.
fn is_location(token: &str) -> bool {
    let bare = token.trim_matches(|c: char| !c.is_alphanumeric() && !matches!(c, '@' | '/' | '\\'));
    let name = bare.trim_end_matches(|c: char| c.is_ascii_digit() || ":,()".contains(c));
    let is_file =
        name.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension));
    // `@scope/name` is a package.
    (bare.contains(['/', '\\']) && !bare.starts_with('@')) || is_file || is_hex(bare)
}

fn is_hex(word: &str) -> bool {
    word.len() >= 7
        && word.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
        && word.contains(|c: char| c.is_ascii_digit())
}

fn pairs(words: &[Word]) -> impl Iterator<Item = u64> {
    words.windows(2).map(|pair| hash(&pair[0].text).rotate_left(1) ^ hash(&pair[1].text))
}

pub(crate) fn hash(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_same(logged: &str, seen: &str) -> bool {
        Signature::of(logged).seen_in(&Sighting::of(seen)).is_some()
    }

    #[test]
    fn the_same_error_elsewhere_is_recognised() {
        for (logged, seen) in [
            (
                "thread 'main' panicked at src/rate.rs:10:5: index out of bounds: the len is 3 but the index is 7",
                "running\nthread 'tests::b' (81) panicked at /w/lib/x.rs:99:1:\nindex out of bounds: the len is 0 but the index is 1\nnote: run with `RUST_BACKTRACE=1`",
            ),
            (
                "Traceback (most recent call last):\n  File \"/a/b.py\", line 3, in f\n    raise KeyError(name) from None\nKeyError: 'user_id'",
                "Traceback (most recent call last):\n  File \"C:\\x\\y.py\", line 80, in g\nKeyError: 'user_id'",
            ),
            (
                "Segmentation fault at 0x7ffd1234 in parse_frame (uart.c:88)",
                "Segmentation fault at 0xdeadbeef in parse_frame (main/serial.c:12)",
            ),
            (
                "`npm start` dies with Error: listen EADDRINUSE: address already in use :::3000",
                "\x1b[31mError\x1b[0m: listen EADDRINUSE: address already in use 127.0.0.1:8080",
            ),
            (
                "job a1b2c3d4-e5f6-4a7b-8c9d-0e1f2a3b4c5d timed out after 30s",
                "job ffb2c3d4-e5f6-4a7b-8c9d-0e1f2a3b4c00 timed out after 45s",
            ),
            ("串口校验失败", "为什么串口校验失败了"),
        ] {
            assert!(is_same(logged, seen), "{logged}");
        }
    }

    #[test]
    fn a_different_error_in_the_same_words_is_not() {
        for (logged, seen) in [
            (
                "ModuleNotFoundError: No module named 'yaml'",
                "ModuleNotFoundError: No module named 'requests'",
            ),
            ("Error: Cannot find module './config.js'", "Error: Cannot find module 'express'"),
            (
                "Request to the billing service has failed with the status code 404",
                "Request to the billing service has failed with the status code 500",
            ),
            (
                "error[E0502]: cannot borrow\nerror: could not compile `a` due to 1 previous error",
                "error[E0308]: mismatched types\nerror: could not compile `a` due to 1 previous error",
            ),
            (
                "thread 'main' panicked at a.rs:1:1:\nattempt to divide by zero",
                "thread 'main' panicked at a.rs:1:1:\nindex out of bounds",
            ),
            ("Upload stops with an error in production", "there is an error in production"),
            ("build failed", "the build failed"),
        ] {
            assert!(!is_same(logged, seen), "{logged}");
        }
    }
}
