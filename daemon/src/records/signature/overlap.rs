//! Judges a run of words that a known message and a line of a new text have in common.
//!
//! Either may quote the error among other words. So what counts is how the run ends on each side: where
//! a quotation would, or with one name here and another there.

use std::ops::Range;

use super::words::{Gap, Role, Word};

/// The weight from which a run is a message, if it is all that is known, and if it is only a part.
const ENOUGH_IF_WHOLE: usize = 3;
const ENOUGH: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    Unrelated,
    /// The same words about something else.
    Other,
    /// With the weight of the words in common.
    Same(usize),
}

/// A line, and where the run is in it.
#[derive(Clone)]
pub(super) struct Side<'a> {
    pub(super) line: &'a [Word],
    pub(super) run: Range<usize>,
}

/// `is_shown` says whether a word is anywhere in the new text.
pub(super) fn judge(
    mut known: Side<'_>,
    mut seen: Side<'_>,
    is_shown: impl Fn(&Word) -> bool,
) -> Verdict {
    // A message may happen to go on with the word that a person goes on with.
    while known.words().last().is_some_and(|last| last.role == Role::Connective)
        && known.next().is_some()
    {
        known.run.end -= 1;
        seen.run.end -= 1;
    }
    let weight = known.weight();
    // So little is in common by chance.
    if weight < 2 || known.run.len() + known.count(Word::is_name) < 3 {
        return Verdict::Unrelated;
    }
    if starts_otherwise(&known, &seen) || ends_otherwise(&known, &seen, is_shown) {
        return Verdict::Other;
    }
    // "No such file or directory" is not yet this error, if the new text says which file.
    let has_subject = known.words().iter().any(Word::is_subject);
    let next = seen.next().filter(|word| word.is_quoted || !word.starts_clause());
    let mut beside = seen.previous().into_iter().chain(next);
    let is_vague = !has_subject && beside.any(|word| word.is_subject() && !known.holds(word));
    if is_vague || weight < if known.is_whole() { ENOUGH_IF_WHOLE } else { ENOUGH } {
        Verdict::Unrelated
    } else {
        Verdict::Same(weight)
    }
}

fn starts_otherwise(known: &Side<'_>, seen: &Side<'_>) -> bool {
    let Some((ours, theirs)) = known.previous().zip(seen.previous()) else { return false };
    (!seen.holds(ours) && !known.holds(theirs) && ours.is_telling() && theirs.is_telling())
        && ((!known.starts_cleanly() && !seen.starts_cleanly())
            || (ours.is_name() && theirs.is_name())
            // As in `bash: cargo: command not found`.
            || (known.follows_lone_word() && seen.follows_lone_word()))
}

fn ends_otherwise(known: &Side<'_>, seen: &Side<'_>, is_shown: impl Fn(&Word) -> bool) -> bool {
    if known.rest().any(|word| word.is_subject() && !is_shown(word)) {
        return true;
    }
    let Some((ours, theirs)) = known.next().zip(seen.next()) else { return false };
    // As in "undefined symbol in parse_frame" and "undefined symbol in send_frame".
    let names_other = |one: &Side<'_>, other: &Side<'_>| {
        one.line.get(one.run.end + 1).is_some_and(|word| word.is_subject() && !other.holds(word))
    };
    // As in "no such table: orders" and "no such table: users".
    let both_go_on = (!known.ends_cleanly() && !seen.ends_cleanly())
        || (ours.gap == Gap::Colon && theirs.gap == Gap::Colon);
    (both_go_on && !seen.holds(ours) && !known.holds(theirs))
        || (ours.hash == theirs.hash && names_other(known, seen) && names_other(seen, known))
}

impl Side<'_> {
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.run.start < other.run.end && other.run.start < self.run.end
    }

    pub(super) fn words(&self) -> &[Word] {
        &self.line[self.run.clone()]
    }

    fn previous(&self) -> Option<&Word> {
        self.line[..self.run.start].last()
    }

    fn next(&self) -> Option<&Word> {
        self.line.get(self.run.end)
    }

    /// What follows the run, up to where a person's own words begin.
    fn rest(&self) -> impl Iterator<Item = &Word> {
        self.line[self.run.end..]
            .iter()
            .take_while(|word| word.role != Role::Connective && word.gap != Gap::Stop)
    }

    fn holds(&self, word: &Word) -> bool {
        self.line.iter().any(|own| own.hash == word.hash)
    }

    pub(super) fn is_whole(&self) -> bool {
        let (before, after) = (&self.line[..self.run.start], &self.line[self.run.end..]);
        before.iter().chain(after).all(|word| word.role == Role::Varies)
    }

    /// How much the run says about which error it is. A part of a message must say more than a whole one.
    fn weight(&self) -> usize {
        let words = match self.is_whole() {
            true => self.count(|word| word.role != Role::Varies),
            false => {
                self.count(Word::is_telling) + self.count(|word| word.role == Role::Label).min(1)
            }
        };
        words + self.count(Word::is_name)
    }

    fn count(&self, counts: fn(&Word) -> bool) -> usize {
        self.words().iter().filter(|word| counts(word)).count()
    }

    fn starts_cleanly(&self) -> bool {
        let first = &self.line[self.run.start];
        first.starts_clause()
            || self.previous().into_iter().chain([first]).any(|word| word.role == Role::LeadIn)
    }

    fn ends_cleanly(&self) -> bool {
        self.next().is_none_or(|next| next.starts_clause() || next.role == Role::Connective)
    }

    fn follows_lone_word(&self) -> bool {
        self.line[self.run.start].starts_clause()
            && self.previous().is_some_and(Word::starts_clause)
    }
}
