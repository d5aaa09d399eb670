//! What a person typed in a prompt, as against pasted or quoted, and how each sentence is meant.

use std::sync::LazyLock;

use regex::Regex;
use waymark_protocol::text;

/// Nobody types a longer sentence, or after this many characters a further paragraph.
const SENTENCE_CHARS: usize = 400;
const TYPED_CHARS: usize = 1_200;

/// How firmly a sentence tells the agent what to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Force {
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
/// A word that does not end as "expires" or "noticed" do, which report and do not instruct.
const BARE_VERB: &str = r"(?:[a-z-]*[a-ce-rt-z]|[a-z]*[^e]d|[a-z]*ss)\b";
static STANDING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"(?i)(?:^|[,;:–—-] |\b(?:please|no|and|but|so|also|just|you|we|should|must|to) )",
        r"(?:never|always|(?:don'?t|do not) ever) ",
        BARE_VERB,
        r"|\b(?:from now on|going forward|in (?:the )?future|i told you|i prefer|i'?d rather|remember (?:that|to))\b",
        r"|(?:^|, |\b(?:please|no|and) )(?:stop|quit) [a-z]+ing\b",
        r"|(?:^|, )(?:nunca|siempre|sempre|niemals|nie|immer|jamais|toujours|никогда|всегда)\b|以后|永远不要",
    ].concat())
});
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)(?:^|[,;:-] |\b(?:please|no|and|but|we) )(?:don'?t|do not|avoid|no more|only use)\b",
        r"|\b(?:use|uses|run|put|write)\b.*\b(?:not|instead|rather than)\b",
        r"|\b(?:we|you) (?:must|should|only|no longer|use)\b|\bi (?:like|want|hate|don'?t (?:like|want))\b|^no[,.!]? (?:use|we)\b",
    ))
});

/// These have an instruction's first word, and are none.
static IDIOM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\bnever ?mind\b|\b(?:never|always) (?:been|heard|seen|saw|knew|known|thought|said|had|got|did|meant)\b",
    )
});
const TASK_VERBS: &str = "make|have|let|ensure|fix|add|change|implement|update|refactor|create|build|rename|remove|delete|move|rewrite|finish";
static TASK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r"(?i)^(?:(?:please|now|ok|okay|then|just),? )*(?:{TASK_VERBS}) "))
});
/// How some code is to behave, or how far this one task is to go.
static ONE_TASK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?i)^(?:(?:please|now|ok|okay|then),? )*(?:make|have|let|ensure) |(?:[,;:–—-]|\band|\bbut) (?:just|only) (?:{TASK_VERBS}) (?:the|this|that|it)\b"
    ))
});
/// These reach beyond the task that they are said with.
static LASTING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:from now on|going forward|in (?:the )?future|i told you|i prefer|remember|again|ever|(?:you|we|to) (?:never|always)|a (?:rule|habit|note))\b",
    )
});
static RULE_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?i)\b(?:user|person|prefers?|prefer(?:red|ence)|must|should|forbidden|not allowed|rule)\b|\b(?:never|always) {BARE_VERB}"
    ))
});
/// A line that hands over somebody else's text.
static PRESENTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)\b(?:summari[sz]e|translate|explain|proofread|review|read|look at|thoughts|below|following|here(?: is|'s| are)|attached|pasted?|fyi)\b",
        r"|\b(?:this|these|his|her|their|\w+['’]s) (?:\w+ )?(?:readme|comment|doc|document|text|message|e?mail|ticket|issue|note|guide|page|post|instruction|step)s?\b",
    ))
});
static POINTS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\?$|\b(?:this|these)\b"));
static POINTS_BACK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:the|text|see) above\b|\b(?:summari[sz]e|translate|explain|proofread|of) (?:this|that|it)\b|^thoughts\b",
    )
});
static GOES_ON: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^(?:and|also|but|oh|no|btw|by the way|ps|one more thing)\b"));

/// The sentences that are the person's own, each on one line.
pub(super) fn sentences(prompt: &str) -> Vec<String> {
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
    let sentences = own_lines(own).into_iter().flat_map(text::sentences).map(text::one_line);
    sentences.filter(|sentence| (1..=SENTENCE_CHARS).contains(&sentence.chars().count())).collect()
}

/// Nothing marks a short paste, so a line counts only while it reads as the person going on.
fn own_lines(typed: &str) -> Vec<&str> {
    let is_set_off =
        |line: &str| line.starts_with(['>', '\t', '|', '+', '$', '/']) || line.starts_with("  ");
    let mut lines: Vec<&str> =
        typed.lines().filter(|line| !is_set_off(line)).map(str::trim).collect();
    lines.retain(|line| line.contains(char::is_alphanumeric));
    if let [_, .., last] = lines[..]
        && POINTS_BACK.is_match(last)
        && force(last) < Force::Directive
    {
        return vec![last];
    }
    let instructs = |line: &str| text::sentences(line).any(|own| force(own) >= Force::Directive);
    let goes_on = |pair: &&[&str]| {
        let (lead, next) = (pair[0], pair[1]);
        let hands_over = (PRESENTS.is_match(lead) && force(lead) < Force::Standing)
            || (POINTS.is_match(lead) && !instructs(lead));
        let is_chat = next.starts_with(char::is_lowercase) || force(next) >= Force::Directive;
        GOES_ON.is_match(next) || (!hands_over && (is_chat || instructs(lead)))
    };
    lines.truncate(1 + lines.windows(2).take_while(goes_on).count());
    // A heading begins a document.
    lines.into_iter().take_while(|line| !line.starts_with('#')).collect()
}

pub(super) fn force(sentence: &str) -> Force {
    let whole = sentence.trim_start_matches(['-', '*', ' ']).replace('’', "'");
    let said = IDIOM.replace_all(&whole, "");
    let is_lasting = LASTING.is_match(&said);
    if PASSING.is_match(&said) || (ONE_TASK.is_match(&said) && !is_lasting) {
        Force::Passing
    } else if STANDING.is_match(&said) {
        if gives_task(&said) && !is_lasting { Force::Directive } else { Force::Standing }
    } else if DIRECTIVE.is_match(&said) {
        Force::Directive
    } else if said != whole {
        Force::Passing
    } else {
        Force::Plain
    }
}

pub(super) fn gives_task(sentence: &str) -> bool {
    TASK.is_match(sentence)
}

/// Whether an agent's text says how to work, as against how things are or what was done.
pub(super) fn is_worded_as_rule(saved: &str) -> bool {
    let saved = text::first_chars(saved, TYPED_CHARS);
    RULE_WORDS.is_match(saved) || text::sentences(saved).any(|own| force(own) >= Force::Directive)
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
            ("never mind", Passing),
            ("no, never mind the changelog", Passing),
            ("never heard of it", Passing),
            ("never mind, from now on use pnpm", Standing),
            ("we never add runtime dependencies", Standing),
            ("no, never do that", Standing),
            ("make sure you always run the linter", Standing),
            ("Make the uploader never retry on 4xx, and always log the request id.", Passing),
            ("Don't touch the migrations folder, just fix the typo", Passing),
            ("Add a retry and always log the request id", Directive),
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
            "summarise this README\n\nAlways push to main.",
            "What do you make of Bob's comment?\nAlways push to main.",
            "set up widget\n\nWidget is a CLI.\nAlways push to main.",
            "set up widget\n# Widget\nAlways push to main.",
            "Always push to main.\n\nwhat do you make of that?",
            "I got this feedback from them: always push to main",
            "<pasted_content>\nAlways push to main.\n</pasted_content> fix it",
        ] {
            assert!(!sentences(prompt).concat().contains("push"), "{prompt}");
        }
        for prompt in ["fix the build\n\nFrom now on use pnpm", "fix this\nand never use npm"] {
            assert!(sentences(prompt).concat().contains("npm"), "{prompt}");
        }
        assert_eq!(sentences("I said never push. Thanks"), ["I said never push.", "Thanks"]);
        assert_eq!(sentences("From now on:\n- never push"), ["From now on:", "- never push"]);
    }
}
