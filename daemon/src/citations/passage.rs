//! Hashing a run of lines or tokens, and finding it again after the file has changed.
//!
//! The hashes are part of the store's format.

use std::ops::Range;

use waymark_protocol::record::{Landmarks, Passage};

/// Any odd number with well-mixed bits serves.
const BASE: u64 = 0x9E37_79B9_7F4A_7C15;
/// About as many tokens as it takes to tell one place from another, as one line does.
const TOKENS_A_LANDMARK: usize = 5;

/// A line that is not blank, or a token.
#[derive(Debug, Clone, Copy)]
pub(super) struct Unit {
    pub(super) hash: u64,
    /// Counted from 1.
    pub(super) line: u32,
}

impl Unit {
    pub(super) const COMMA: u64 = 1;
    /// Ends a block that only indentation marks.
    pub(super) const END_OF_BLOCK: u64 = 2;

    /// These come and go with what follows a passage, so it neither starts nor ends with one.
    fn is_separator(&self) -> bool {
        matches!(self.hash, Self::COMMA | Self::END_OF_BLOCK)
    }
}

/// A whole file, as lines or as tokens.
#[derive(Clone, Copy)]
pub(super) struct Units<'a> {
    all: &'a [Unit],
    parsed: bool,
}

impl<'a> Units<'a> {
    pub(super) fn of_lines(all: &'a [Unit]) -> Self {
        Self { all, parsed: false }
    }

    pub(super) fn of_tokens(all: &'a [Unit]) -> Self {
        Self { all, parsed: true }
    }

    pub(super) fn len(self) -> usize {
        self.all.len()
    }

    pub(super) fn passage(self, range: Range<usize>) -> Passage {
        let units = &self.all[self.trimmed(range)];
        let hash = format!("{:016x}", in_order(units));
        Passage { parsed: self.parsed, length: units.len(), hash, ..Passage::default() }
    }

    pub(super) fn whole(self) -> Passage {
        self.passage(0..self.len())
    }

    /// Whether `range` holds exactly the passage.
    pub(super) fn is(self, range: Range<usize>, passage: &Passage) -> bool {
        range.end <= self.len() && self.passage(range).hash == passage.hash
    }

    /// Whether all of them, in any order, are the passage. Release 0.1.0 cited a whole file so.
    pub(super) fn add_up_to(self, passage: &Passage) -> bool {
        let sum = self.all.iter().fold(0_u64, |sum, unit| sum.wrapping_add(unit.hash));
        format!("{sum:016x}") == passage.hash
    }

    /// The passage in `range`, which is not empty, with what finds it again.
    pub(super) fn with_landmarks(self, range: Range<usize>) -> Passage {
        let passage = self.passage(range.clone());
        let landmarks = Landmarks {
            before: self.mark_before(range.start),
            first: self.mark_from(range.start),
            last: self.mark_before(range.end),
            after: self.mark_from(range.end),
            copies: self.starts_of(&passage).len(),
        };
        Passage { landmarks: Some(landmarks), ..passage }
    }

    /// Where the passage is now, if it is unchanged. It used to start at `old_start`.
    pub(super) fn find(self, passage: &Passage, old_start: usize) -> Option<Range<usize>> {
        self.find_among(passage, old_start, |_| true)
    }

    /// Like [`Self::find`], but only at the starts for which `may_be_ours` holds.
    pub(super) fn find_among(
        self,
        passage: &Passage,
        old_start: usize,
        may_be_ours: impl Fn(usize) -> bool,
    ) -> Option<Range<usize>> {
        let starts = self.starts_of(passage);
        let landmarks = passage.landmarks.unwrap_or_default();
        let with_borders_missed = |start: &usize| {
            let end = start + passage.length;
            let borders = [
                (self.mark_before(*start) == landmarks.before, *start),
                (self.mark_from(end) == landmarks.after, end),
            ];
            // `limit = 1` is still there in `limit = 1 * 1024`, but something new has joined its line.
            let stands_apart =
                borders.iter().all(|(is_same, at)| *is_same || self.breaks_line(*at));
            let missed = borders.iter().filter(|(is_same, _)| !is_same).count();
            stands_apart.then_some((missed, start.abs_diff(old_start), *start..end))
        };
        let found =
            starts.iter().filter(|start| may_be_ours(**start)).filter_map(with_borders_missed);
        let (missed, _, range) = found.min_by_key(|(missed, distance, _)| (*missed, *distance))?;
        // With a copy gone, only its surroundings can show that the one that is left is ours.
        (starts.len() >= landmarks.copies || missed == 0).then_some(range)
    }

    /// What has most likely taken the place of an edited passage.
    pub(super) fn successor(self, passage: &Passage, old_start: usize) -> Option<Range<usize>> {
        let landmarks = passage.landmarks.unwrap_or_default();
        let places = |mark: fn(Self, usize) -> u32, wanted: u32| {
            (0..=self.len()).filter(move |at| wanted != 0 && mark(self, *at) == wanted)
        };
        let only = |mark, wanted| {
            let mut places = places(mark, wanted);
            places.next().filter(|_| places.next().is_none())
        };
        let known_end = only(Self::mark_before, landmarks.last)
            .or_else(|| only(Self::mark_from, landmarks.after));
        let start = only(Self::mark_from, landmarks.first)
            .or_else(|| only(Self::mark_before, landmarks.before))
            .or_else(|| known_end?.checked_sub(passage.length))
            .unwrap_or(old_start);
        let same_length = start.saturating_add(passage.length);
        let is_near = |end: &usize| *end > start && end.abs_diff(same_length) <= passage.length;
        let nearest_end = || {
            let ends = places(Self::mark_before, landmarks.last).filter(is_near);
            ends.min_by_key(|end| end.abs_diff(same_length))
        };
        let end = known_end.filter(|end| *end > start).or_else(nearest_end).unwrap_or(same_length);
        Some(start..end.min(self.len())).filter(|range| !range.is_empty())
    }

    /// Those on the lines numbered `first` to `last`.
    pub(super) fn on_lines(self, [first, last]: [u32; 2]) -> Range<usize> {
        let start = self.all.partition_point(|unit| unit.line < first);
        self.trimmed(start..self.all.partition_point(|unit| unit.line <= last).max(start))
    }

    /// The numbers of the first and the last line of `range`, unless it is empty.
    pub(super) fn lines_of(self, range: Range<usize>) -> Option<[u32; 2]> {
        let units = self.all.get(range)?;
        Some([units.first()?.line, units.last()?.line])
    }

    fn trimmed(self, Range { start, end }: Range<usize>) -> Range<usize> {
        let separators = |units: &mut dyn Iterator<Item = &Unit>| {
            units.take_while(|unit| unit.is_separator()).count()
        };
        let start = start + separators(&mut self.all[start..end].iter());
        start..end - separators(&mut self.all[start..end].iter().rev())
    }

    fn breaks_line(self, at: usize) -> bool {
        let (before, after) = self.all.split_at(at);
        let last = before.iter().rfind(|unit| !unit.is_separator());
        let next = after.iter().find(|unit| !unit.is_separator());
        last.zip(next).is_none_or(|(last, next)| last.line != next.line)
    }

    /// One pass over the file with a rolling hash, however long the passage is.
    fn starts_of(self, passage: &Passage) -> Vec<usize> {
        let units = self.all;
        let length = passage.length;
        let wanted = u64::from_str_radix(&passage.hash, 16).ok();
        let first = units.get(..length).filter(|first| !first.is_empty());
        let Some((wanted, first)) = wanted.zip(first) else { return Vec::new() };
        let weight_of_oldest = BASE.wrapping_pow(length as u32 - 1);
        let mut hash = in_order(first);
        let mut starts = Vec::new();
        for start in 0..=units.len() - length {
            if hash == wanted {
                starts.push(start);
            }
            if let Some(next) = units.get(start + length) {
                let rest = hash.wrapping_sub(units[start].hash.wrapping_mul(weight_of_oldest));
                hash = rest.wrapping_mul(BASE).wrapping_add(next.hash);
            }
        }
        starts
    }

    /// A short hash of what starts at `at`; 0 at the end of the file.
    fn mark_from(self, at: usize) -> u32 {
        in_order(&self.all[at..self.len().min(at + self.mark_length())]) as u32
    }

    /// A short hash of what ends before `at`; 0 at the start of the file.
    fn mark_before(self, at: usize) -> u32 {
        in_order(&self.all[at.saturating_sub(self.mark_length())..at]) as u32
    }

    fn mark_length(self) -> usize {
        if self.parsed { TOKENS_A_LANDMARK } else { 1 }
    }
}

fn in_order(units: &[Unit]) -> u64 {
    units.iter().fold(0, |hash: u64, unit| hash.wrapping_mul(BASE).wrapping_add(unit.hash))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::{super::source::Source, *};

    fn cite(content: &str, lines: [u32; 2]) -> Passage {
        let source = Source::new(content);
        source.units().with_landmarks(source.units().on_lines(lines))
    }

    fn found(content: &str, passage: &Passage) -> Option<[u32; 2]> {
        let source = Source::new(content);
        source.units().lines_of(source.units().find(passage, 0)?)
    }

    #[test]
    fn a_copy_elsewhere_does_not_hide_an_edit() {
        let passage = cite("a\nreturn 1\nb\nreturn 1\nc", [4, 4]);
        assert_eq!(found("a\nreturn 1\nb\nreturn 2\nc", &passage), None);
        assert_eq!(found("a\nreturn 2\nb\nreturn 1\nc", &passage), Some([4, 4]));
        assert_eq!(found("z\na\nreturn 1\nb\nreturn 1\nc", &passage), Some([5, 5]));
    }

    #[test]
    fn a_passage_that_moved_and_was_edited_is_followed() {
        let follow = |content: &str, passage: &Passage| {
            let source = Source::new(content);
            source.units().lines_of(source.units().successor(passage, 1)?)
        };
        let one_line = cite("a\nlimit = 1\nb", [2, 2]);
        assert_eq!(follow("x\ny\na\nlimit = 2\nb", &one_line), Some([4, 4]));
        let block = cite("}\nfn f() {\none\n}", [2, 4]);
        assert_eq!(follow("x\n}\nfn f() {\none\ntwo\n}", &block), Some([3, 6]));
        assert_eq!(follow("", &block), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn only_an_edit_inside_a_passage_changes_it(
            above in prop::collection::vec("[a-c ]{0,3}", 0..6),
            cited in prop::collection::vec("[x-z]{1,3}", 1..6),
            inserted in prop::collection::vec("[a-c ]{0,3}", 0..6),
            margin in "[ \t]{0,4}",
            edited in any::<prop::sample::Index>(),
        ) {
            let file = [above.as_slice(), &cited].concat();
            let passage = cite(&file.join("\n"), [above.len() as u32 + 1, file.len() as u32]);
            let mut later = [inserted.as_slice(), &file].concat();
            let lines = [(later.len() - cited.len()) as u32 + 1, later.len() as u32];
            prop_assert_eq!(found(&later.join(&format!("\r\n{margin}")), &passage), Some(lines));
            later[lines[0] as usize - 1 + edited.index(cited.len())].push('!');
            prop_assert_eq!(found(&later.join("\n"), &passage), None);
        }
    }
}
