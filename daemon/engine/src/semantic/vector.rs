//! Embeddings as bytes. What compares them is inlined, so that it can be [vectorised](crate::simd).

use bytemuck::{Pod, Zeroable};

pub(super) const DIMENSIONS: usize = 384;

/// In rows of 64, each of which gives one word of a [`Sketch`].
type Values = [[i8; 64]; DIMENSIONS / 64];

/// A direction, one signed byte a dimension.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Vector {
    values: Values,
    /// What `values` must be multiplied by to have length 1.
    scale: f32,
}

/// The signs of a vector. Vectors that point the same way agree in most of them, so comparing
/// sketches finds the few that are worth comparing in full, in an eighth of the memory traffic.
#[derive(Clone, Copy, Default)]
pub(super) struct Sketch([u64; DIMENSIONS / 64]);

impl Vector {
    pub(super) fn quantise(direction: &[f32; DIMENSIONS]) -> Self {
        let largest = direction.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
        let mut values = [[0; 64]; DIMENSIONS / 64];
        for (byte, value) in values.as_flattened_mut().iter_mut().zip(direction) {
            *byte = (value / largest * 127.0).round() as i8;
        }
        let length = (dot(&values, &values) as f32).sqrt();
        Self { values, scale: if length > 0.0 { length.recip() } else { 0.0 } }
    }

    /// Adds `times` this vector, at length 1, to `sum`.
    pub(super) fn add_to(&self, sum: &mut [f32; DIMENSIONS], times: f32) {
        for (total, value) in sum.iter_mut().zip(self.values.as_flattened()) {
            *total += f32::from(*value) * self.scale * times;
        }
    }

    pub(super) fn sketch(&self) -> Sketch {
        let mut sketch = Sketch::default();
        for (word, values) in sketch.0.iter_mut().zip(&self.values) {
            *word = values.iter().fold(0, |bits, &value| bits << 1 | u64::from(value < 0));
        }
        sketch
    }

    /// Brings it into the CPU's cache.
    #[inline(always)]
    pub(super) fn fetch(&self) {
        let first_bytes = self.values.iter().fold(0, |all, row| all ^ row[0]);
        std::hint::black_box((first_bytes, self.scale));
    }

    #[inline(always)]
    pub(super) fn cosine(&self, other: &Self) -> f32 {
        dot(&self.values, &other.values) as f32 * self.scale * other.scale
    }

    /// The highest cosine with any of these.
    #[inline(always)]
    pub(super) fn nearest_of(&self, parts: &[Self]) -> f32 {
        let mut nearest = -1.0f32;
        for part in parts {
            nearest = nearest.max(self.cosine(part));
        }
        nearest
    }
}

impl Sketch {
    /// In how many dimensions the signs differ.
    #[inline(always)]
    pub(super) fn distance(&self, other: &Self) -> u32 {
        let mut differing = 0;
        for word in 0..self.0.len() {
            differing += (self.0[word] ^ other.0[word]).count_ones();
        }
        differing
    }
}

#[inline(always)]
fn dot(a: &Values, b: &Values) -> i32 {
    let (a, b) = (a.as_flattened(), b.as_flattened());
    let mut sum = 0;
    for at in 0..DIMENSIONS {
        sum += i32::from(a[at]) * i32::from(b[at]);
    }
    sum
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::simd::vectorised;

    fn direction() -> impl Strategy<Value = [f32; DIMENSIONS]> {
        vec(-1.0f32..1.0, DIMENSIONS).prop_map(|values| values.try_into().unwrap())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn bytes_keep_the_cosine(a in direction(), noise in direction(), share in 0.0f32..3.0) {
            let b: [f32; DIMENSIONS] = std::array::from_fn(|at| a[at] + share * noise[at]);
            let product = |x: &[f32], y: &[f32]| x.iter().zip(y).map(|(x, y)| x * y).sum::<f32>();
            let exact = product(&a, &b) / (product(&a, &a) * product(&b, &b)).sqrt();
            let (a, b) = (Vector::quantise(&a), Vector::quantise(&b));
            prop_assert!((vectorised(|| a.cosine(&b)) - exact).abs() < 0.005);
        }
    }

    #[test]
    fn opposite_vectors_differ_in_every_sign() {
        let [up, down] = [1.0, -1.0].map(|value| Vector::quantise(&[value; DIMENSIONS]).sketch());
        assert_eq!((up.distance(&up), up.distance(&down)), (0, DIMENSIONS as u32));
    }

    #[test]
    fn a_zero_vector_is_like_nothing() {
        let [zero, one] = [0.0, 1.0].map(|value| Vector::quantise(&[value; DIMENSIONS]));
        assert_eq!(zero.cosine(&one), 0.0);
    }
}
