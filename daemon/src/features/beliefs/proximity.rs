//! How alike two claims are spelt, which needs no model and forgives endings and typos.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
use waymark_protocol::{
    Result,
    ops::{
        beliefs::{Belief, CloseBelief},
        memory::Relation,
    },
    text,
};

use crate::{
    call::Call,
    records::{
        self,
        beliefs::{BeliefSet, StoredBelief},
        dismissal::is_dismissed,
        statement::Statement,
    },
    view::Presenter,
};

const BUCKETS: usize = 256;
const CLOSE_FROM: f64 = 0.7;
const LISTED: usize = 3;
/// Longer texts fill every bucket, and would all look alike.
const COMPARED_CHARS: usize = 400;

/// Words and their runs of three letters, hashed into buckets, at unit length.
pub(super) struct TrigramVector([f64; BUCKETS]);

impl TrigramVector {
    pub(super) fn of(claim: &str) -> Self {
        let mut counts = [0.0; BUCKETS];
        for word in normalise(text::first_chars(claim, COMPARED_CHARS)).split_whitespace() {
            counts[bucket("", word)] += 2.0;
            let borders: Vec<_> =
                word.char_indices().map(|(at, _)| at).chain([word.len()]).collect();
            for run in borders.windows(4) {
                counts[bucket("tri:", &word[run[0]..run[3]])] += 1.0;
            }
        }
        let length = counts.iter().map(|count: &f64| count * count).sum::<f64>().sqrt().max(1.0);
        Self(counts.map(|count| count / length))
    }

    pub(super) fn similarity(&self, other: &Self) -> f64 {
        self.0.iter().zip(&other.0).map(|(one, other)| one * other).sum::<f64>().min(1.0)
    }
}

/// Lower case, with one space for each run of anything but letters and digits, of any script.
pub(super) fn normalise(claim: &str) -> String {
    let lower = claim.nfkc().collect::<String>().to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// The active beliefs that apply where this one does and are closest to it.
pub(super) fn close_to(
    call: &Call,
    presenter: &mut Presenter<'_>,
    stored: &StoredBelief,
) -> Result<Vec<CloseBelief>> {
    let vector = TrigramVector::of(&stored.record.text);
    let mut close = call.read(|snapshot| {
        let filter = records::around(snapshot, &stored.record)?.of_facet::<Belief>();
        let mut close = Vec::new();
        for other in BeliefSet::load(snapshot, &filter)?.beliefs {
            let similarity = vector.similarity(&TrigramVector::of(&other.record.text));
            if similarity >= CLOSE_FROM
                && other.record.id != stored.record.id
                && !is_dismissed(snapshot, &stored.record, &other.record)?
            {
                close.push((other, similarity));
            }
        }
        Ok(close)
    })?;
    close.sort_by(|(_, one), (_, other)| other.total_cmp(one));
    let statement = Statement::new(&stored.record.text);
    let describe = |(other, similarity): (StoredBelief, f64)| CloseBelief {
        relation: statement
            .compare(&Statement::new(&other.record.text))
            .map_or(Relation::Similar, |likeness| likeness.relation),
        belief: presenter.belief(&other),
        similarity,
    };
    Ok(close.into_iter().take(LISTED).map(describe).collect())
}

/// 32-bit FNV-1a.
fn bucket(prefix: &str, text: &str) -> usize {
    let mix = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    prefix.bytes().chain(text.bytes()).fold(0x811C_9DC5, mix) as usize % BUCKETS
}
