//! Keys that show by their form who issued them.

mod gitleaks;

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::{Span, leading, shape, span_of, words::is_among};

const SHORTEST_KEY: usize = 16;

/// Formats that gitleaks lacks, or knows only beside their vendor's name or at one length.
#[rustfmt::skip]
static OTHERS: [Format; 13] = [
    Format::new(&["akia", "asia"], 0.0, r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    Format::new(&["aiza"], 3.0, r"\bAIza[\w-]{30,}"),
    Format::new(&["eyj"], 3.0, r"\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}"),
    Format::new(&["sg."], 3.0, r"\bSG\.[\w-]{16,}\.[\w-]{16,}"),
    Format::new(&["xox"], 3.0, r"\bxox[abeprs]-\d[A-Za-z0-9-]{9,}"),
    Format::new(&["age-secret-key-1"], 3.0, r"AGE-SECRET-KEY-1[A-Z0-9]{30,}"),
    Format::new(&["atatt3"], 3.0, r"\bATATT3[\w=-]{30,}"),
    Format::new(&["nrak-"], 3.0, r"\bNRAK-[A-Z0-9]{20,}"),
    Format::new(&[":aa"], 3.0, r"\d{8,10}:AA[\w-]{30,}"),
    Format::new(&["-us"], 3.0, r"\b[a-f0-9]{32}-us\d{1,2}\b"),
    Format::new(&["sk.eyj"], 3.0, r"\bsk\.eyJ[\w.-]{30,}"),
    Format::new(&["hooks.slack.com"], 3.0, r"hooks\.slack\.com/services/([A-Za-z0-9/]{20,})"),
    Format::new(&["/api/webhooks/"], 3.0, r"/api/webhooks/\d+/([\w-]{30,})"),
];

/// Prefixes that mark a key of any length, besides those among gitleaks' keywords.
const PREFIXES: &str = "sk- sk_ gsk_ xai- whsec_ ya29. pypi- gocspx- sbp_ sb_secret_ dckr_pat_ \
    tskey- r8_ nvapi- tvly- figd_ sq0csp- dp.st. nfp_";
/// Keywords that begin ordinary names as often as keys.
const COMMON_PREFIXES: &str = "api- ext_ ops_ sc_ pat. sat. s. a3- v1.0- ico-";

struct Format {
    /// In lower case. The pattern is compiled only once a word holds one of them.
    keywords: &'static [&'static str],
    /// In bits for each character. Less is an example, such as a row of `x`.
    least_entropy: f32,
    pattern: &'static str,
    compiled: OnceLock<Regex>,
}

pub(crate) fn find(text: &str, found: &mut Vec<Span>) {
    let is_in_key = |c: char| c.is_ascii_alphanumeric() || "_-+/=.~:@".contains(c);
    for word in text.split(|c| !is_in_key(c)).filter(|word| word.len() >= SHORTEST_KEY) {
        let mut start = span_of(text, word).start;
        // In JSON, a line's first word follows `\n`.
        let is_escaped = text[..start].ends_with('\\') && word.starts_with(['n', 'r', 't']);
        start += usize::from(is_escaped);
        let word = &word[usize::from(is_escaped)..];
        if !may_hold_key(word) && !word.starts_with("xox") {
            continue;
        }
        let lower = word.to_ascii_lowercase();
        let mut keys = Vec::new();
        for format in gitleaks::FORMATS.iter().chain(&OTHERS) {
            if format.keywords.iter().any(|keyword| lower.contains(keyword)) {
                format.find(word, &mut keys);
            }
        }
        find_prefixed(word, &mut keys);
        found.extend(keys.into_iter().map(|key| start + key.start..start + key.end));
    }
}

/// Whether the word has a part that no name would have.
fn may_hold_key(word: &str) -> bool {
    let is_unbroken = |run: &str| {
        let is_name = run.contains(char::is_uppercase) && run.contains(char::is_lowercase);
        run.len() >= 20 && (!is_name || run.contains(char::is_numeric))
    };
    shape::has_random_part(word)
        || word.split(|c: char| !c.is_ascii_alphanumeric()).any(is_unbroken)
}

/// Vendors change the lengths of their keys, and people paste them in part.
fn find_prefixed(word: &str, found: &mut Vec<Span>) {
    for name in word.split(['=', ':', '/', '@']).filter(|name| name.len() >= SHORTEST_KEY) {
        let name = name.trim_end_matches('.');
        let keywords = gitleaks::FORMATS.iter().flat_map(|format| format.keywords).copied();
        let begins_key = |prefix: &str| {
            name.split_at_checked(prefix.len()).is_some_and(|(start, rest)| {
                start.eq_ignore_ascii_case(prefix)
                    && prefix.contains(['_', '-', '.'])
                    && !is_among(COMMON_PREFIXES, prefix)
                    && rest.len() >= SHORTEST_KEY
                    && may_hold_key(rest)
                    && !shape::is_example(rest)
            })
        };
        if keywords.chain(PREFIXES.split(' ')).any(begins_key) {
            found.push(span_of(word, name));
        }
    }
}

impl Format {
    const fn new(
        keywords: &'static [&'static str],
        least_entropy: f32,
        pattern: &'static str,
    ) -> Self {
        Self { keywords, least_entropy, pattern, compiled: OnceLock::new() }
    }

    fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            RegexBuilder::new(self.pattern).unicode(false).build().expect("a test compiles each")
        })
    }

    fn find(&self, word: &str, found: &mut Vec<Span>) {
        let mut end = 0;
        for captures in self.regex().captures_iter(word.as_bytes()) {
            let whole = captures.get_match();
            // A group that is most of the match is the key, and the rest is its surroundings.
            let key = captures.get(1).filter(|key| key.len() >= SHORTEST_KEY).unwrap_or(whole);
            let text = &word[key.range()];
            if key.end() <= end || entropy(text) < self.least_entropy || shape::is_example(text) {
                continue;
            }
            let rest =
                leading(&word[key.end()..], |c| c.is_ascii_alphanumeric() || "_-".contains(c));
            end = key.end() + rest.len();
            found.push(key.start()..end);
        }
    }
}

fn entropy(text: &str) -> f32 {
    let mut counts = [0_u32; 256];
    text.bytes().for_each(|byte| counts[usize::from(byte)] += 1);
    let shares = counts.iter().filter(|count| **count > 0).map(|n| *n as f32 / text.len() as f32);
    shares.map(|share| -share * share.log2()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_text_compiles_no_pattern_and_every_pattern_compiles() {
        let formats = || gitleaks::FORMATS.iter().chain(&OTHERS);
        crate::redact(
            "The task-runner-for-nightly-builds reads src/api-keys/KeyboardShortcuts.test.tsx, \
             as of 9fceb02d0ae598e95dc970b74767f19372d61af8. Its password is in the vault.",
        );
        assert!(formats().all(|format| format.compiled.get().is_none()));
        assert!(formats().all(|format| !format.regex().is_match(b"")));
    }
}
