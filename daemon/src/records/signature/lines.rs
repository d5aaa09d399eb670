//! Finds the lines of a text that say what went wrong.

use std::sync::LazyLock;

use regex::Regex;

/// Of a long output, its start and its end are looked at.
const EDGE_BYTES: usize = 24 << 10;

/// What is put in place of what, before anything else.
static REWRITES: LazyLock<[(Regex, &str); 4]> = LazyLock::new(|| {
    [
        // Colours, and a number that Python spells out next.
        (regex(r"\x1b\[[0-9;]*[A-Za-z]|\[Errno [0-9]+\] "), ""),
        // Rust has the message on the next line.
        (regex(r"thread '[^'\n]*'(?: \([0-9]+\))? panicked at [^ \r\n]+[ \r\n]*"), "panic: "),
        // A person who retells an error picks any of these.
        (
            regex(r"(?i)(?-u:\b)(?:can['’]t|can not|couldn['’]t|could not|unable to)(?-u:\b)"),
            "cannot",
        ),
        // JavaScript names a local variable, which is another each time.
        (regex(r"(?-u:[\w$.]+\.(\w+ is not a function))"), "$1"),
    ]
});
/// What tools print around any error: stack frames, echoed source and summaries.
static BOILERPLATE: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"^[ \t]+at |^[ \t]*(?:[0-9]* \||Traceback|File \x22|raise |throw |note: run with|For more information",
        r"|error: (?:cannot compile|aborting|test failed)|collect2: error|make(?:\[[0-9]+\])?: \*\*\* \[",
        r"|npm (?:ERR!|error) A complete log|Exit code [0-9]+$)",
    ))
});
static ANNOUNCED: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?-u:(?i:error|exception|fatal|panic)(?: ?\[\w+\]| [A-Z]+[0-9]+)?: +)[^ ]",
        r"|^E {2,}[^ ].*[a-z]|^npm (?:ERR!|error) +[^ ]",
    ))
});
/// Words of failure, in a line that is punctuated as tools do it, and phrases that need no such proof.
static WORDED: LazyLock<Regex> = LazyLock::new(|| {
    let word = r"(?-u:\b(?:cannot|unable|fail(?:s|ed|ure)|illegal|invalid|missing|un(?:bound|declared|defined|expected|known|recogni[sz]ed|resolved|supported)|rejected|no|not)\b)";
    let mark = r#"(?:: |["`]| ')"#;
    let phrase = "not found|no such|no module named|permission denied|connection re(?:fused|set)|timed out|segmentation fault|out of memory|already in use|(?:fails|dies|crashes) with|assert[ -~]*[=!]=";
    regex(&format!(
        r"(?i-u:{phrase})|(?i:{word}.*{mark}|{mark}.*{word})|(?-u:\bE[A-Z]{{5,}}\b|\bERR_)"
    ))
});
/// Where compilers name what a message such as "mismatched types" is about.
static DETAIL: LazyLock<Regex> = LazyLock::new(|| regex(r"\^+ (expected .+)|^[ \t]+(symbol: .+)"));

/// How plainly a line reports an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tone {
    Neutral,
    /// `bash: cargo: command not found`.
    Worded,
    /// `error: …`, `KeyError: …`.
    Announced,
}

/// The text without colours, and without the middle of a long one.
pub(super) fn cleaned(text: &str) -> String {
    let (head, rest) = text.split_at(text.floor_char_boundary(EDGE_BYTES));
    let tail = &rest[rest.floor_char_boundary(rest.len().saturating_sub(EDGE_BYTES))..];
    let rewrite = |text: String, (pattern, plain): &(Regex, &str)| {
        pattern.replace_all(&text, *plain).into_owned()
    };
    REWRITES.iter().fold([head, tail].concat(), rewrite)
}

/// The lines that may be a message.
pub(super) fn of(cleaned: &str) -> impl Iterator<Item = (Tone, &str)> {
    let lines =
        cleaned.lines().filter(|line| !line.trim().is_empty() && !BOILERPLATE.is_match(line));
    lines.map(|line| (tone(line), line))
}

pub(super) fn detail(line: &str) -> Option<&str> {
    let found = DETAIL.captures(line)?;
    found.get(1).or(found.get(2)).map(|detail| detail.as_str())
}

fn tone(line: &str) -> Tone {
    if ANNOUNCED.is_match(line) {
        Tone::Announced
    } else if WORDED.is_match(line) {
        Tone::Worded
    } else {
        Tone::Neutral
    }
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is constant")
}
