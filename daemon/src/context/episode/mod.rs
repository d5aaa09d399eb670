//! The whole of what a passage is part of: how it came up, what came of it, and what was changed later.

mod content;

use std::iter::successors;

use waymark_engine::{
    recall::history::{History, Passage, Subject},
    store::DocNumber,
};
use waymark_protocol::{Record, Result, Timestamp, tags, text};

use self::content::is_request;
use super::{
    later,
    situation::Situation,
    transcript::{self, Quotable},
};
use crate::{
    citations,
    sessions::{self, Role, Session, withheld},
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
        let history = now.history()?;
        let first = passage.docs[0];
        let record = history.record(first)?;
        let docs = if let Some((commits, place)) = history.commit(first) {
            let mut files = commits.get(place).files_left().peekable();
            if files.peek().is_some() && files.all(|file| citations::is_gone(now.call, file)) {
                return Ok(None);
            }
            let chain = successors(Some(place), |place| commits.revert_of(*place));
            Some(chain.take(MAX_REVERTS).map(|place| history.number_of_commit(place)).collect())
        } else if record.facet_name().is_none()
            && let Some(session) = sessions::id_of(&record)
        {
            turns_around(now, session, passage, topic, is_known)?
        } else {
            Some(vec![first])
        };
        let Some(docs) = docs else { return Ok(None) };
        if now.mutes()?.names(&record.id) {
            return Ok(None);
        }
        let mut episode =
            Self { records: Vec::new(), docs: Vec::new(), matched: passage.docs.clone() };
        for doc in docs {
            let record = history.record(doc)?;
            if doc == first || withheld::as_noise(&record).is_none() {
                episode.records.push(record);
                episode.docs.push(doc);
            }
        }
        episode.drop_stray_request(now.asked().unwrap_or_default());
        Ok((!episode.docs.is_empty()).then_some(episode))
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

    /// Whether it has this word as a function's name, or in code quotes.
    pub(super) fn has_as_code(&self, word: &str) -> bool {
        let forms = [format!("{word}("), format!("{word}`")];
        self.records.iter().any(|record| forms.iter().any(|form| record.text.contains(form)))
    }

    /// The texts of the records that matched.
    pub(super) fn matched_text(&self) -> String {
        self.matched_records().map(|record| record.text.as_str()).collect::<Vec<_>>().join("\n")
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
                    true => Quotable::aside(transcript::speaker(record), "the same as this prompt"),
                    false => Quotable::new(
                        record,
                        Some(subject),
                        self.matched.contains(doc) || Some(at) == last_answer,
                    ),
                },
            );
        }
        if is_request(self.end()) {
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
