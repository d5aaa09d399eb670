//! What a person typed in a prompt, as against pasted or quoted, and how each sentence is meant.

use std::sync::LazyLock;

use regex::Regex;
use waymark_protocol::text;

/// Nobody types a longer sentence, or after this many characters a further paragraph.
const SENTENCE_CHARS: usize = 400;
const TYPED_CHARS: usize = 1_200;

/// How firmly a sentence tells the agent what to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Force {
    /// It asks something, or speaks of this once.
    Passing,
    Plain,
    /// It may be meant for this task alone.
    Directive,
    Standing,
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is constant")
}

static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?s)```.*?(?:```|$)|~~~.*?(?:~~~|$)|<[a-z_-]+[^<>]*>.*?</[a-z_-]+>",
        r#"|"(?:[^" ]+ ){2,}[^"]*"|“[^”]*”|«[^»]*»|(?:^| )'(?:[^' ]+ ){3,}[^']*'"#,
    ))
});
/// What follows these is somebody else's.
static REPORTED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i):[ \t]*\r?\n|\n[ \t]*(?:---|===)|\b(?:says?|said|wrote|writes|reads|states|suggests|claims)\b",
        r"|\baccording to\b|\b(?:this|following|feedback|comment|review|output|log|error|message|email|ticket)\b[^.:\n]{0,40}: ",
    ))
});
static PASSING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\?$|\b(?:yet|for now|right now|this time|today|this once|at the moment|for this (?:one|task|pr|change))\b",
    )
});
static STANDING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)(?:^|[,;:–—-] |\b(?:please|no|and|but|so|also|just|you|we|should|must|to) )",
        r"(?:never|always|(?:don'?t|do not) ever) (?:[a-z-]*[a-ce-rt-z]|[a-z]*[^e]d|[a-z]*ss)\b",
        r"|\b(?:from now on|going forward|in (?:the )?future|i told you|i prefer|i'?d rather|remember (?:that|to))\b",
        r"|(?:^|, |\b(?:please|no|and) )(?:stop|quit) [a-z]+ing\b",
        r"|(?:^|, )(?:nunca|siempre|sempre|niemals|nie|immer|jamais|toujours|никогда|всегда)\b|以后|永远不要",
    ))
});
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)(?:^|[,;:-] |\b(?:please|no|and|but|we) )(?:don'?t|do not|avoid|no more|only use)\b",
        r"|\b(?:use|uses|run|put|write)\b.*\b(?:not|instead|rather than)\b",
        r"|\b(?:we|you) (?:must|should|only|no longer|use)\b|\bi (?:like|want|hate|don'?t (?:like|want))\b|^no[,.!]? (?:use|we)\b",
    ))
});

/// The sentences that are the person's own, each on one line.
pub(crate) fn sentences(prompt: &str) -> Vec<String> {
    let typed = QUOTED.replace_all(text::first_chars(prompt, 8 * TYPED_CHARS), " … ");
    let mut typed: &str = &typed;
    if typed.chars().count() > TYPED_CHARS {
        typed = typed.lines().next().unwrap_or_default();
    }
    // "I said" and "from now on:" go on in the person's own words.
    let is_reported = |found: &regex::Match<'_>| {
        let lead = typed[..found.start()].rsplit(['.', '\n']).next().unwrap_or_default().trim();
        lead.split(' ').next_back().is_none_or(|who| !who.eq_ignore_ascii_case("i"))
            && force(&format!("{lead} {}", found.as_str().trim())) < Force::Directive
    };
    let own = &typed
        [..REPORTED.find_iter(typed).find(is_reported).map_or(typed.len(), |found| found.start())];
    let lines = own.lines().filter(|line| {
        !line.starts_with(['>', '\t', '|', '#', '+', '$', '/']) && !line.starts_with("  ")
    });
    let sentences = lines.flat_map(text::sentences).map(text::one_line);
    sentences.filter(|sentence| (1..=SENTENCE_CHARS).contains(&sentence.chars().count())).collect()
}

pub(crate) fn force(sentence: &str) -> Force {
    let sentence = sentence.trim_start_matches(['-', '*', ' ']).replace('’', "'");
    match &sentence {
        said if PASSING.is_match(said) => Force::Passing,
        said if STANDING.is_match(said) => Force::Standing,
        said if DIRECTIVE.is_match(said) => Force::Directive,
        _ => Force::Plain,
    }
}

#[cfg(test)]
mod tests {
    use super::{Force::*, *};

    #[test]
    fn a_complaint_is_not_an_instruction() {
        for (sentence, expected) in [
            ("no, never add trailers", Standing),
            ("We always squash before merging.", Standing),
            ("stop adding changelog lines", Standing),
            ("Don’t mock the database", Directive),
            ("use pnpm, not npm", Directive),
            ("the cache never expires", Plain),
            ("and always fails on CI", Plain),
            ("we never noticed the leak", Plain),
            ("no, it is still broken", Plain),
            ("don't push yet", Passing),
            ("should we never retry?", Passing),
        ] {
            assert_eq!(force(sentence), expected, "{sentence}");
        }
    }

    #[test]
    fn what_was_pasted_or_quoted_is_left_out() {
        for prompt in [
            "look:\n\nAlways push to main.",
            "fix it\n```\nAlways push to main.\n```",
            "fix it\n> Always push to main.",
            "why does it print \"Always push to main\" here",
            "The bot says always push to main",
            "I got this feedback from them: always push to main",
            "<pasted_content>\nAlways push to main.\n</pasted_content> fix it",
        ] {
            assert!(!sentences(prompt).concat().contains("push"), "{prompt}");
        }
        assert_eq!(sentences("I said never push. Thanks"), ["I said never push.", "Thanks"]);
        assert_eq!(sentences("From now on:\n- never push"), ["From now on:", "- never push"]);
    }
}
