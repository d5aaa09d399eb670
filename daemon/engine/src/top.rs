//! Keeps the best few of many scores.

use crate::store::DocNumber;

pub(crate) struct Top {
    limit: usize,
    kept: Vec<(DocNumber, f32)>,
    floor: f32,
}

impl Top {
    /// Scores below `floor` are never kept.
    pub(crate) fn new(limit: usize, floor: f32) -> Self {
        Self { limit, kept: Vec::new(), floor }
    }

    /// A score below this cannot be among the best any more.
    #[inline(always)]
    pub(crate) fn floor(&self) -> f32 {
        self.floor
    }

    #[inline(always)]
    pub(crate) fn offer(&mut self, doc: DocNumber, score: f32) {
        if score >= self.floor {
            self.kept.push((doc, score));
            if self.kept.len() > self.limit.saturating_mul(2) {
                self.trim();
            }
        }
    }

    /// Best first, and of equal scores the later doc first.
    pub(crate) fn into_sorted(mut self) -> Vec<(DocNumber, f32)> {
        self.trim();
        self.kept.sort_unstable_by(order);
        self.kept
    }

    fn trim(&mut self) {
        if self.kept.len() > self.limit {
            self.floor = self.kept.select_nth_unstable_by(self.limit, order).1.1;
            self.kept.truncate(self.limit);
        }
    }
}

fn order(one: &(DocNumber, f32), other: &(DocNumber, f32)) -> std::cmp::Ordering {
    other.1.total_cmp(&one.1).then(other.0.cmp(&one.0))
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn agrees_with_sorting(scores in vec(-5i8..5, 0..200), limit in 0usize..20) {
            let mut all: Vec<_> = (0..).zip(scores.into_iter().map(f32::from)).collect();
            let mut top = Top::new(limit, f32::MIN);
            all.iter().for_each(|(doc, score)| top.offer(*doc, *score));
            all.sort_by(order);
            all.truncate(limit);
            prop_assert_eq!(top.into_sorted(), all);
        }
    }
}
