//! The whole of what a passage is part of: how it came up, what came of it, and what was changed later.

use std::{iter::successors, sync::LazyLock};

use regex::Regex;
use waymark_engine::{
    recall::history::{History, Passage, Subject},
    store::DocNumber,
    terms,
};
use waymark_protocol::{Record, Result, Timestamp, tags, text};

use super::{checks, later, situation::Situation, transcript::Quotable};
use crate::{
    citations,
    sessions::{self, Role, Session},
};

/// How many exchanges before and after a passage may belong to it.
const BEFORE: usize = 3;
const AFTER: usize = 9;
/// An exchange belongs to it if it scores so much, besides half of what unrelated sessions do.
const RELATED: f32 = 0.2;
/// So many exchanges after its end may still take it back.
const REVERSAL_REACH: usize = 3;
const MAX_TURNS: usize = 24;
const MAX_REVERTS: usize = 4;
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
/// As against a polite request, which may end in a question mark too.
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

pub(super) struct Episode {
    /// In order. For a commit, it and those that revert it.
    pub(super) records: Vec<Record>,
    pub(super) docs: Vec<DocNumber>,
    /// Those of `docs` that matched.
    matched: Vec<DocNumber>,
}

/// What tells the exchanges on a subject from the others.
pub(super) struct Topic<'a> {
    pub(super) subject: &'a Subject,
    pub(super) background: f32,
}

impl Episode {
    /// `None` if the person has stopped it, or its files are gone. Without a topic it is the exchanges
    /// that matched, and the next.
    pub(super) fn around(
        now: &Situation<'_>,
        passage: &Passage,
        topic: Option<&Topic<'_>>,
        is_known: &dyn Fn(DocNumber) -> bool,
    ) -> Result<Option<Self>> {
        let (history, first) = (now.history()?, passage.docs[0]);
        let record = history.record(first)?;
        let docs = if let Some((commits, place)) = history.commit(first) {
            let mut files = commits.get(place).files_left().peekable();
            if files.peek().is_some() && files.all(|file| citations::is_gone(now.call, file)) {
                return Ok(None);
            }
            let chain = successors(Some(place), |place| commits.revert_of(*place));
            Some(chain.take(MAX_REVERTS).map(|place| history.number_of_commit(place)).collect())
        } else if let Some(session) =
            sessions::id_of(&record).filter(|_| record.facet_name().is_none())
        {
            turns_around(now, session, passage, topic, is_known)?
        } else {
            Some(vec![first])
        };
        let Some(docs) = docs.filter(|_| now.mutes().is_ok_and(|mutes| !mutes.names(&record.id)))
        else {
            return Ok(None);
        };
        let mut episode =
            Self { records: Vec::new(), docs: Vec::new(), matched: passage.docs.clone() };
        for doc in docs {
            let record = history.record(doc)?;
            if doc == first || checks::to_noise(&record).is_none() {
                episode.records.push(record);
                episode.docs.push(doc);
            }
        }
        episode.drop_stray_request(now.asked().unwrap_or_default());
        Ok((!episode.docs.is_empty()).then_some(episode))
    }

    /// A last request that got no answer belongs to it only if it objects, or stays on the subject.
    fn drop_stray_request(&mut self, prompt: &str) {
        let Some((last, earlier)) = self.records.split_last() else { return };
        if !is_request(last) || earlier.is_empty() {
            return;
        }
        let start = text::first_chars(&last.text, 300);
        let said = earlier.iter().map(|record| record.text.as_str()).chain([prompt]);
        let said: Vec<_> = said.map(terms::counted).collect();
        let is_on_subject = terms::counted(&last.text).keys().any(|term| {
            !terms::is_routine(term) && said.iter().any(|counts| counts.contains_key(term))
        });
        if !is_on_subject && !OBJECTION.is_match(start) && !later::reverses(start) {
            self.records.pop();
            self.docs.pop();
        }
    }

    /// Whether both are commits with no file in common. One author's messages share many words.
    pub(super) fn is_other_code_than(&self, other: &Self, history: &History<'_>) -> bool {
        let commit = |episode: &Self| {
            history.commit(episode.docs[0]).map(|(commits, place)| commits.get(place))
        };
        commit(self).zip(commit(other)).is_some_and(|(ours, theirs)| {
            !ours.files().any(|file| theirs.files().any(|its| its == file))
        })
    }

    /// The record that stands for it: the first that matched.
    pub(super) fn anchor(&self) -> &Record {
        &self.records[self.docs.iter().position(|doc| self.matched.contains(doc)).unwrap_or(0)]
    }

    pub(super) fn end(&self) -> &Record {
        &self.records[self.records.len() - 1]
    }

    pub(super) fn is_commit(&self) -> bool {
        self.anchor().has_tag(tags::ROLE_COMMIT)
    }

    /// False for a commit that has only a subject.
    fn has_reasons(&self) -> bool {
        !self.is_commit() || self.end().text.contains('\n')
    }

    /// Whether it decides or explains something. A short exchange that gives no reason and meets no
    /// objection only does a job, however often it names a symbol.
    pub(super) fn settles(&self, prompt: &str) -> bool {
        let decides = |(at, record): (usize, &Record)| {
            let objects =
                at > 0 && Role::of(record) == Role::Prompt && OBJECTION.is_match(&record.text);
            objects || REASON.is_match(&record.text)
        };
        let is_reasoned = self.is_commit() || self.records.iter().enumerate().any(decides);
        self.has_reasons()
            && self.tells(prompt, if is_reasoned { SETTLING_TERMS } else { EXPLAINING_TERMS })
    }

    /// Whether it has this word as a function's name, or in code quotes.
    pub(super) fn has_as_code(&self, word: &str) -> bool {
        let forms = [format!("{word}("), format!("{word}`")];
        self.records.iter().any(|record| forms.iter().any(|form| record.text.contains(form)))
    }

    /// The texts of the records that matched.
    pub(super) fn matched_text(&self) -> String {
        self.matched_records().map(|record| record.text.as_str()).collect::<Vec<_>>().join("\n")
    }

    /// Whether it tells at least so many things that the prompt does not. A request that nothing came of
    /// tells none, and a chore that was done tells few.
    pub(super) fn tells(&self, prompt: &str, least: usize) -> bool {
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
        let is_bare = match self.is_commit() {
            true => !self.has_reasons(),
            false => {
                let request = &self.records[0].text;
                let is_asked_again = terms::counted(request)
                    .keys()
                    .any(|term| asked.contains_key(term) && !terms::is_routine(term));
                requests[0] && !request.contains('?') && is_asked_again
            }
        };
        // That something was done answers a question, but not a request to do it again.
        let may_be_chore = is_bare && !QUESTION.is_match(text::first_chars(prompt, 300));
        said.keys().filter(is_news).count() >= if may_be_chore { least.max(3) } else { least }
    }

    /// Whether the prompt was copied out of one of its answers, so that the person knows it.
    pub(super) fn was_copied_into(&self, subject: &Subject) -> bool {
        self.matched_records()
            .any(|record| Role::of(record) == Role::Answer && subject.share_in(&record.text) > 0.95)
    }

    /// Keeps at most so many records: the one that stands for it if there is room, and the last ones.
    pub(super) fn limit_to(&mut self, most: usize) {
        let anchor = self.anchor().id.clone();
        while self.records.len() > most.max(1) {
            let at =
                self.records.iter().position(|record| most < 2 || record.id != anchor).unwrap_or(0);
            self.records.remove(at);
            self.docs.remove(at);
        }
    }

    pub(super) fn quotables(&self, subject: &Subject, prompt: &str) -> Vec<Quotable> {
        let last_answer = self.records.iter().rposition(|record| Role::of(record) == Role::Answer);
        let mut lines = Vec::new();
        for (at, (record, doc)) in self.records.iter().zip(&self.docs).enumerate() {
            if self.is_commit() && at > 0 {
                lines.push(Quotable::aside(
                    "",
                    &format!("reverted on {} by {}:", record.created_at.day(), record.id),
                ));
            }
            lines.push(
                match text::one_line(&record.text).eq_ignore_ascii_case(&text::one_line(prompt)) {
                    true => Quotable::aside(
                        super::transcript::speaker(record),
                        "the same as this prompt",
                    ),
                    false => Quotable::new(
                        record,
                        Some(subject),
                        self.matched.contains(doc) || Some(at) == last_answer,
                    ),
                },
            );
        }
        if Role::of(self.end()) == Role::Prompt && is_request(self.end()) {
            lines.push(Quotable::aside("", "no answer was captured"));
        }
        lines
    }

    pub(super) fn matched_records(&self) -> impl Iterator<Item = &Record> {
        self.docs
            .iter()
            .zip(&self.records)
            .filter(|(doc, _)| self.matched.contains(doc))
            .map(|(_, record)| record)
    }
}

/// The exchanges from the first on the topic to the one after the last, in which the person often
/// objects. `None` if one of them was stopped.
fn turns_around(
    now: &Situation<'_>,
    session: &str,
    passage: &Passage,
    topic: Option<&Topic<'_>>,
    is_known: &dyn Fn(DocNumber) -> bool,
) -> Result<Option<Vec<DocNumber>>> {
    let history = now.history()?;
    let exchanges = Session::load(now.snapshot, session, &now.turns()?)?.exchanges();
    let is_matched =
        |exchange: &Vec<DocNumber>| exchange.iter().any(|doc| passage.docs.contains(doc));
    let (Some(mut first), Some(mut last)) =
        (exchanges.iter().position(is_matched), exchanges.iter().rposition(is_matched))
    else {
        return Ok(Some(passage.docs.clone()));
    };
    if let Some(Topic { subject, background }) = topic {
        let is_related =
            |at: &usize| history.score(subject, &exchanges[*at]) >= RELATED + background / 2.0;
        first = (first.saturating_sub(BEFORE)..first).find(is_related).unwrap_or(first);
        last = (last + 1..exchanges.len().min(last + 1 + AFTER)).rfind(is_related).unwrap_or(last);
    }
    let mut end = exchanges.len().min(last + 2);
    for (at, exchange) in exchanges.iter().enumerate().skip(last + 1).take(REVERSAL_REACH) {
        if later::reverses(text::first_chars(&history.record(exchange[0])?.text, 300)) {
            end = at + 1;
        }
    }
    // A turn that was deleted is in none of the exchanges, so the gaps at both ends count.
    let time = |doc: Option<&DocNumber>, or: i64| {
        Timestamp::from_millis(doc.map_or(or, |doc| history.doc(*doc).created))
    };
    let from = time(first.checked_sub(1).and_then(|at| exchanges[at].last()), 0);
    let until = time(exchanges.get(end).and_then(|exchange| exchange.first()), i64::MAX);
    if now.mutes()?.covers(session, &(from..=until)) {
        return Ok(None);
    }
    let mut docs = exchanges[first..end].concat();
    docs.retain(|doc| !is_known(*doc));
    Ok(Some(within_limit(history, docs, passage, topic)))
}

/// Leaves out the turns that have least to do with it. Those that matched and the last two stay.
fn within_limit(
    history: &History<'_>,
    mut docs: Vec<DocNumber>,
    passage: &Passage,
    topic: Option<&Topic<'_>>,
) -> Vec<DocNumber> {
    let mut spare: Vec<_> = docs
        .iter()
        .rev()
        .skip(2)
        .filter(|doc| !passage.docs.contains(doc))
        .map(|doc| (topic.map_or(0.0, |topic| history.score(topic.subject, &[*doc])), *doc))
        .collect();
    spare.sort_by(|one, other| one.0.total_cmp(&other.0));
    spare.truncate(docs.len().saturating_sub(MAX_TURNS));
    docs.retain(|doc| spare.iter().all(|(_, dropped)| dropped != doc));
    docs
}

/// Whether a turn asks for something, as against saying how things are.
fn is_request(turn: &Record) -> bool {
    let start = text::first_chars(&turn.text, 2_000);
    Role::of(turn) == Role::Prompt && (REQUEST.is_match(start) || !STATEMENT.is_match(start))
}
