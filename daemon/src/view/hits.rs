//! The matches of a search, as far as a result has room for them.

use serde::Serialize;
use waymark_engine::recall::Match;
use waymark_protocol::{
    RecordView, Standing, Timestamp,
    ops::search::{Hit, UsedMemory},
    text,
};

use super::{DATA_NOTICE, NO_MATCH, Presenter};
use crate::call::Call;

const PREVIEW_CHARS: usize = 240;
pub(crate) const DIGEST_CHARS: usize = 600;
/// Texts are shortened this far before any result is dropped.
const SHORTEST_TEXT: usize = 80;

pub(crate) fn hits(call: &Call, matches: Vec<Match>) -> Vec<Hit> {
    let mut presenter = Presenter::new(call);
    let hit = |found: Match| {
        let mut record = presenter.view(found.record);
        // A list has room for what helps to judge a record; `waymark show` has the rest.
        (record.revision, record.history) = (None, Vec::new());
        if let Some(origin) = &mut record.origin {
            (origin.session, origin.branch, origin.turn) = (None, None, None);
        }
        let score = (f64::from(found.score) * 1000.0).round() / 1000.0;
        Hit { record, score, matched_terms: found.matched_terms }
    };
    matches.into_iter().map(hit).collect()
}

/// Hits as far as a result has room for them.
pub(crate) struct Shown<'a> {
    hits: &'a [Hit],
    text_chars: usize,
    keeps_rules_whole: bool,
    pub(crate) left_out: Option<String>,
}

impl Shown<'_> {
    /// The most characters of this record to show. A rule's end may hold its exception.
    fn chars_of(&self, record: &RecordView, wanted: usize) -> usize {
        match record.standing {
            Standing::Approved if self.keeps_rules_whole => usize::MAX,
            _ => wanted.min(self.text_chars),
        }
    }

    pub(crate) fn hits(&self) -> Vec<Hit> {
        let shortened = |hit: &Hit| {
            let mut hit = hit.clone();
            let chars = self.chars_of(&hit.record, usize::MAX);
            hit.record.text = text::shorten(&hit.record.text, chars).into_owned();
            hit
        };
        self.hits.iter().map(shortened).collect()
    }

    pub(crate) fn records(&self) -> Vec<RecordView> {
        self.hits().into_iter().map(|hit| hit.record).collect()
    }

    pub(crate) fn used(&self) -> Vec<UsedMemory> {
        // A preview only repeats the text, so it is the first to give way.
        let preview_chars = PREVIEW_CHARS.min(self.text_chars / 4);
        let used = |(index, Hit { record, score, matched_terms }): (usize, &Hit)| UsedMemory {
            index,
            id: record.id.clone(),
            kind: record.kind,
            created_at: record.created_at,
            source: record.source.clone(),
            score: *score,
            matched_terms: matched_terms.clone(),
            tags: record.tags.clone(),
            preview: text::preview(&record.text, preview_chars),
            checks: record.checks.clone(),
        };
        (1..).zip(self.hits).map(used).collect()
    }

    /// A numbered list to read, with at most `chars` characters of each record.
    pub(crate) fn digest(&self, chars: usize, now: Timestamp) -> String {
        if self.hits.is_empty() {
            return NO_MATCH.into();
        }
        let line = |(index, hit): (usize, &Hit)| {
            let label = text::quote(&hit.record.label(now), 300);
            format!(
                "{index}. [{label}] {}",
                text::quote(&hit.record.text, self.chars_of(&hit.record, chars))
            )
        };
        let lines: Vec<String> = (1..).zip(self.hits).map(line).collect();
        format!("{DATA_NOTICE}\n{}", lines.join("\n"))
    }
}

/// The fullest result that `build` can make of the hits. A rule is cut only if it would not fit alone.
pub(crate) fn fit_hits<T: Serialize>(
    call: &Call,
    hits: &[Hit],
    build: impl Fn(Shown<'_>) -> T,
) -> T {
    let shown = |text_chars: usize, count: usize, keeps_rules_whole: bool| {
        let dropped = match hits.len() - count {
            0 => String::new(),
            dropped => format!(", and the last {dropped} of {} results left out", hits.len()),
        };
        let left_out = (text_chars < usize::MAX).then(|| format!(
            "Texts were cut to {text_chars} characters{dropped}. recall_memory with one id gives more, and with `offset` the rest."
        ));
        build(Shown { hits: &hits[..count], text_chars, keeps_rules_whole, left_out })
    };
    let has_rule_first = hits.first().is_some_and(|hit| hit.record.standing == Standing::Approved);
    let keeps_rules_whole = !has_rule_first || super::fits(call, &shown(SHORTEST_TEXT, 1, true));
    super::fit(call, SHORTEST_TEXT..=usize::MAX, 0..=hits.len(), |chars, count| {
        shown(chars, count, keeps_rules_whole)
    })
}
