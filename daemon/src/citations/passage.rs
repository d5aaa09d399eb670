//! Hashing a run of lines, and finding it again after the file has changed.
//!
//! The hashes are part of the store's format.

use std::ops::Range;

use waymark_protocol::record::{Landmarks, Passage};

use super::source::{Line, Source};

/// Any odd number with well-mixed bits serves.
const BASE: u64 = 0x9E37_79B9_7F4A_7C15;

/// These lines, in this order.
pub(super) fn of(lines: &[Line]) -> Passage {
    Passage { length: lines.len(), hash: format!("{:016x}", in_order(lines)), landmarks: None }
}

/// A whole file's lines in any order, so that moving code about in it is no change.
pub(super) fn of_file(source: &Source) -> Passage {
    let sum = source.lines.iter().fold(0_u64, |sum, line| sum.wrapping_add(line.hash));
    Passage { length: source.lines.len(), hash: format!("{sum:016x}"), landmarks: None }
}

/// The lines in `range`, which is not empty, with what finds them again.
pub(super) fn with_landmarks(source: &Source, range: Range<usize>) -> Passage {
    let passage = of(&source.lines[range.clone()]);
    let landmarks = Landmarks {
        before: mark(source, range.start.checked_sub(1)),
        first: mark(source, Some(range.start)),
        last: mark(source, Some(range.end - 1)),
        after: mark(source, Some(range.end)),
        copies: starts_of(source, &passage).len(),
    };
    Passage { landmarks: Some(landmarks), ..passage }
}

/// Where the passage is now, if it is unchanged. It used to start at `old_start`.
pub(super) fn find(source: &Source, passage: &Passage, old_start: usize) -> Option<Range<usize>> {
    let starts = starts_of(source, passage);
    let landmarks = passage.landmarks.unwrap_or_default();
    let borders_missed = |start: &usize| {
        u8::from(mark(source, start.checked_sub(1)) != landmarks.before)
            + u8::from(mark(source, Some(start + passage.length)) != landmarks.after)
    };
    let best =
        *starts.iter().min_by_key(|start| (borders_missed(start), start.abs_diff(old_start)))?;
    // With a copy gone, only its surroundings can show that the one that is left is ours.
    (starts.len() >= landmarks.copies || borders_missed(&best) == 0)
        .then_some(best..best + passage.length)
}

/// The lines that have most likely taken the place of an edited passage.
pub(super) fn successor(
    source: &Source,
    passage: &Passage,
    old_start: usize,
) -> Option<Range<usize>> {
    let landmarks = passage.landmarks.unwrap_or_default();
    let count = source.lines.len();
    let holders = |wanted: u32| (0..count).filter(move |at| mark(source, Some(*at)) == wanted);
    let only =
        |wanted: u32| if holders(wanted).count() == 1 { holders(wanted).next() } else { None };
    let known_end = only(landmarks.last).map(|at| at + 1).or_else(|| only(landmarks.after));
    let start = only(landmarks.first)
        .or_else(|| only(landmarks.before).map(|at| at + 1))
        .or_else(|| known_end?.checked_sub(passage.length))
        .unwrap_or(old_start);
    let same_length = start.saturating_add(passage.length);
    let is_near = |end: &usize| *end > start && end.abs_diff(same_length) <= passage.length;
    let nearest_end = || {
        let ends = holders(landmarks.last).map(|at| at + 1).filter(is_near);
        ends.min_by_key(|end| end.abs_diff(same_length))
    };
    let end = known_end.filter(|end| *end > start).or_else(nearest_end).unwrap_or(same_length);
    Some(start..end.min(count)).filter(|range| !range.is_empty())
}

/// The lines that are not blank among those numbered `first` to `last`.
pub(super) fn numbered(source: &Source, [first, last]: [u32; 2]) -> Range<usize> {
    source.lines.partition_point(|line| line.number < first)
        ..source.lines.partition_point(|line| line.number <= last)
}

/// The numbers of the first and the last line in `range`, which is not empty.
pub(super) fn numbers(source: &Source, range: &Range<usize>) -> [u32; 2] {
    [source.lines[range.start].number, source.lines[range.end - 1].number]
}

fn in_order(lines: &[Line]) -> u64 {
    lines.iter().fold(0, |hash: u64, line| hash.wrapping_mul(BASE).wrapping_add(line.hash))
}

/// One pass over the file with a rolling hash, however long the passage is.
fn starts_of(source: &Source, passage: &Passage) -> Vec<usize> {
    let (lines, length) = (&source.lines, passage.length);
    let wanted = u64::from_str_radix(&passage.hash, 16).ok();
    let Some((wanted, first)) = wanted.zip(lines.get(..length).filter(|first| !first.is_empty()))
    else {
        return Vec::new();
    };
    let weight_of_oldest = BASE.wrapping_pow(length as u32 - 1);
    let (mut hash, mut starts) = (in_order(first), Vec::new());
    for start in 0..=lines.len() - length {
        if hash == wanted {
            starts.push(start);
        }
        if let Some(next) = lines.get(start + length) {
            let rest = hash.wrapping_sub(lines[start].hash.wrapping_mul(weight_of_oldest));
            hash = rest.wrapping_mul(BASE).wrapping_add(next.hash);
        }
    }
    starts
}

/// A short hash of one line; 0 beyond either end of the file.
fn mark(source: &Source, at: Option<usize>) -> u32 {
    at.and_then(|at| source.lines.get(at)).map_or(0, |line| line.hash as u32)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn cite(content: &str, lines: [u32; 2]) -> Passage {
        let source = Source::parse(content);
        with_landmarks(&source, numbered(&source, lines))
    }

    fn found(content: &str, passage: &Passage) -> Option<[u32; 2]> {
        let source = Source::parse(content);
        find(&source, passage, 0).map(|range| numbers(&source, &range))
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
            let source = Source::parse(content);
            successor(&source, passage, 1).map(|range| numbers(&source, &range))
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
