//! Quotes turns and commits within one budget. Only whole sentences are left out.

use waymark_engine::recall::history::Subject;
use waymark_protocol::{Record, tags, text};

use crate::sessions::Role;

/// A sentence with one of these states a decision or its reason.
const DECIDING: [&str; 12] = [
    "never", "always", "must", "only", "exactly", "instead", "because", "not", "don't", "keep",
    "unless", "rather",
];
const SENTENCE_CHARS: usize = 500;
/// Of a longer turn, the start and the end are looked at.
const READ_BYTES: usize = 48 << 10;
const GAP: &str = "… ";

/// One record, ready to be cut to any length.
pub(super) struct Quotable {
    speaker: &'static str,
    /// Each with how much it is worth for its length.
    sentences: Vec<(String, f32)>,
    /// How much room it gets, against the others.
    share: usize,
}

pub(super) fn speaker(record: &Record) -> &'static str {
    match Role::of(record) {
        Role::Prompt => "User: ",
        Role::Answer => "Agent: ",
        Role::Activity => "",
    }
}

impl Quotable {
    /// The person's words get most room, and then the answers that `matter`.
    pub(super) fn new(record: &Record, subject: Option<&Subject>, matters: bool) -> Self {
        let whole = waymark_capture::head_and_tail(&record.text, READ_BYTES);
        let says_something =
            |part: &&str| part.contains(char::is_alphanumeric) && !is_fence(part.trim());
        let parts: Vec<&str> = text::sentences(&whole).filter(says_something).collect();
        let weigh = |(at, sentence): (usize, &&str)| {
            let decides =
                |word: &str| DECIDING.iter().any(|known| word.eq_ignore_ascii_case(known));
            let is_deciding = sentence.split([' ', ',', '*']).any(decides);
            let is_at_an_end = at == 0 || at + 1 == parts.len();
            let relevance = subject.map_or(0.0, |subject| subject.share_in(sentence));
            let worth =
                0.02 + relevance + 0.05 * f32::from(is_deciding) + 0.08 * f32::from(is_at_an_end);
            (
                text::quote(sentence, SENTENCE_CHARS) + " ",
                worth / (sentence.len().max(60) as f32).sqrt(),
            )
        };
        let share = match Role::of(record) {
            Role::Answer if !matters => 3,
            Role::Answer => 6,
            Role::Prompt | Role::Activity => 8,
        };
        let is_commit = record.has_tag(tags::ROLE_COMMIT);
        Self {
            speaker: speaker(record),
            sentences: parts.iter().enumerate().map(weigh).collect(),
            share: if is_commit { 2 * share } else { share },
        }
    }

    /// In Waymark's own words.
    pub(super) fn aside(speaker: &'static str, words: &str) -> Self {
        Self { speaker, sentences: vec![(format!("({words})"), 1.0)], share: 8 }
    }

    /// Its line, with at most about `unit` bytes for each of its shares.
    pub(super) fn line(&self, unit: usize) -> String {
        let mut by_worth: Vec<usize> = (0..self.sentences.len()).collect();
        by_worth.sort_by(|one, other| self.sentences[*other].1.total_cmp(&self.sentences[*one].1));
        let mut room = unit * self.share;
        let mut is_kept = vec![false; self.sentences.len()];
        for at in by_worth.iter().copied() {
            if let Some(left) = room.checked_sub(self.sentences[at].0.len()) {
                (room, is_kept[at]) = (left, true);
            }
        }
        let mut line = format!("\n  {}", self.speaker);
        for (at, (sentence, _)) in self.sentences.iter().enumerate() {
            if is_kept[at] {
                line += sentence;
            } else if !is_kept.contains(&true) && by_worth.first() == Some(&at) {
                line += &format!("{} ", text::shorten(sentence, room / 2));
            } else if !line.trim_end().ends_with('…') {
                line += GAP;
            }
        }
        line.trim_end().to_owned()
    }

    fn bytes(&self) -> usize {
        self.sentences.iter().map(|(sentence, _)| sentence.len()).sum()
    }
}

/// Whether a line only opens a block of code, with its language.
fn is_fence(line: &str) -> bool {
    line.strip_prefix("```").is_some_and(|language| language.chars().all(char::is_alphanumeric))
}

/// The largest unit at which all of these fit in so many bytes.
pub(super) fn unit_for<'a>(all: impl Iterator<Item = &'a Quotable> + Clone, bytes: usize) -> usize {
    let fits = |unit: usize| all.clone().map(|one| one.line(unit).len()).sum::<usize>() <= bytes;
    let whole = all.clone().map(|one| one.bytes().div_ceil(one.share)).max().unwrap_or(0);
    waymark_protocol::fit::largest(1, whole.min(bytes), fits).unwrap_or(1)
}
