//! Judges by its words whether an episode is worth giving: what it asks, objects to, explains and adds.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;
use waymark_engine::terms;
use waymark_protocol::{Record, text};

use super::Episode;
use crate::{context::later, sessions::Role};

/// What settles a matter tells at least so many new things if it gives a reason, and so many if not.
const SETTLING_TERMS: usize = 5;
const EXPLAINING_TERMS: usize = 45;

static REQUEST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?i-u)\?|\b(?:please|let'?s|need to|should|want|can you|could you|fix|broken|fails?)\b",
    )
    .expect("the pattern is constant")
});
static OBJECTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\b(?:no|not|dont|don't|never|but|instead|rather|actually|wait|stop|wrong)\b")
        .expect("the pattern is constant")
});
static REASON: LazyLock<Regex> = LazyLock::new(|| {
    let words = "never|always|must|instead|because|since|rather|unless|otherwise|so that|on purpose|deliberate|intend|decid|why";
    Regex::new(&format!(r"(?i-u)\b(?:{words})")).expect("the pattern is constant")
});
/// A question is told by its first word, since a polite request may end in a question mark too.
static QUESTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?i)(?:^|[.?!] )(?:what|why|how|where|which|when|who|does|did|do we|is|are|was|were)\b",
    )
    .expect("the pattern is constant")
});
/// A sentence that begins so says how things are. One that begins with a verb asks for something.
static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^\W*(?:(?:the|we|our|it|this|that|all|every|no|never|always|in|on|for|fyi)\b|(?:\S+ ){1,3}(?:is|are|was|has|have|must)\b)")
        .expect("the pattern is constant")
});

impl Episode {
    /// A last request that got no answer belongs to it only if it objects, or stays on the subject.
    pub(super) fn drop_stray_request(&mut self, prompt: &str) {
        let Some((last, earlier)) = self.records.split_last() else { return };
        if !is_request(last) || earlier.is_empty() {
            return;
        }
        let start = text::first_chars(&last.text, 300);
        let asked = terms::counted(&last.text);
        let is_on_subject = shares_a_term(prompt, &asked)
            || earlier.iter().any(|record| shares_a_term(&record.text, &asked));
        if !is_on_subject && !OBJECTION.is_match(start) && !later::reverses(start) {
            self.records.pop();
            self.docs.pop();
        }
    }

    /// False for a commit that has only a subject.
    fn has_reasons(&self) -> bool {
        !self.is_commit() || self.end().text.contains('\n')
    }

    /// Whether it decides or explains something. A short exchange that gives no reason and meets no
    /// objection only does a job, however often it names a symbol.
    pub(in crate::context) fn settles(&self, prompt: &str) -> bool {
        let decides = |(at, record): (usize, &Record)| {
            let objects =
                at > 0 && Role::of(record) == Role::Prompt && OBJECTION.is_match(&record.text);
            objects || REASON.is_match(&record.text)
        };
        let is_reasoned = self.is_commit() || self.records.iter().enumerate().any(decides);
        self.has_reasons()
            && self.tells(prompt, if is_reasoned { SETTLING_TERMS } else { EXPLAINING_TERMS })
    }

    /// Whether it tells at least so many things that the prompt does not. A request that nothing came of
    /// tells none, and a chore that was done tells few.
    pub(in crate::context) fn tells(&self, prompt: &str, least: usize) -> bool {
        let requests: Vec<_> = self.records.iter().map(is_request).collect();
        let has_answer = self
            .records
            .iter()
            .skip_while(|record| *record != self.anchor())
            .any(|record| Role::of(record) == Role::Answer);
        if !has_answer && requests.contains(&true) {
            return false;
        }
        let asked = terms::counted(prompt);
        let outcome = self
            .records
            .iter()
            .zip(&requests)
            .enumerate()
            .filter(|(at, (_, is_request))| *at > 0 || !**is_request);
        let said = terms::counted(
            &outcome.map(|(_, (record, _))| record.text.as_str()).collect::<Vec<_>>().join("\n"),
        );
        let is_news = |term: &&String| {
            !asked.contains_key(*term)
                && !terms::is_routine(term)
                && term.contains(char::is_alphabetic)
        };
        let is_bare = if self.is_commit() {
            !self.has_reasons()
        } else {
            let request = &self.records[0].text;
            requests[0] && !request.contains('?') && shares_a_term(request, &asked)
        };
        // That something was done answers a question, but not a request to do it again.
        let may_be_chore = is_bare && !QUESTION.is_match(text::first_chars(prompt, 300));
        said.keys().filter(is_news).count() >= if may_be_chore { least.max(3) } else { least }
    }
}

/// Whether a turn asks for something, as against saying how things are.
pub(super) fn is_request(turn: &Record) -> bool {
    let start = text::first_chars(&turn.text, 2_000);
    Role::of(turn) == Role::Prompt && (REQUEST.is_match(start) || !STATEMENT.is_match(start))
}

/// Whether `text` has one of these terms that says something.
fn shares_a_term(text: &str, others: &HashMap<String, u32>) -> bool {
    terms::counted(text).keys().any(|term| others.contains_key(term) && !terms::is_routine(term))
}
