//! Arithmetic between real vectors and vectors of ±1 that are packed as bits.
//!
//! A real vector has 64 entries for each word of signs. Sums are taken in the same order on every
//! instruction set, so the results are the same too.

use fearless_simd::{f64x8, prelude::*};
use hardcase_cube::Batch;

#[repr(align(64))]
pub(crate) struct Aligned(pub(crate) [[f64; 8]; 256]);

/// The eight signs that each byte stands for.
pub(crate) static SIGNS: Aligned = {
    let mut table = [[1.0; 8]; 256];
    let mut entry = 0;
    while entry < 256 * 8 {
        if (entry / 8) >> (entry % 8) & 1 == 1 {
            table[entry / 8][entry % 8] = -1.0;
        }
        entry += 1;
    }
    Aligned(table)
};

/// The parity of `set` at each point.
pub(crate) fn parity(set: &[usize], points: &Batch) -> Vec<u64> {
    let mut signs = vec![0; points.len().div_ceil(64)];
    for &i in set {
        signs.iter_mut().zip(points.plane(i)).for_each(|(word, x)| *word ^= x);
    }
    signs
}

/// `values`, with zeros up to a whole number of words.
pub(crate) fn padded(mut values: Vec<f64>) -> Vec<f64> {
    values.resize(values.len().next_multiple_of(64), 0.0);
    values
}

/// Σⱼ ±`values[j]`.
#[inline(always)]
pub(crate) fn dot<S: Simd>(simd: S, signs: impl Iterator<Item = u64>, values: &[f64]) -> f64 {
    let mut sums = [f64x8::splat(simd, 0.0); 4];
    for (word, values) in signs.zip(values.as_chunks::<8>().0.as_chunks::<8>().0) {
        for (at, byte) in word.to_le_bytes().into_iter().enumerate() {
            let signs = f64x8::load_array(simd, SIGNS.0[usize::from(byte)]);
            sums[at % 4] += signs * f64x8::load_array(simd, values[at]);
        }
    }
    let mut lanes = [0.0; 8];
    ((sums[0] + sums[1]) + (sums[2] + sums[3])).store_slice(&mut lanes);
    let [a, b, c, d, e, f, g, h] = lanes;
    ((a + e) + (b + f)) + ((c + g) + (d + h))
}

/// Adds ±`weight` to each of `values`, those of the padding too.
#[inline(always)]
pub(crate) fn add<S: Simd>(simd: S, signs: &[u64], weight: f64, values: &mut [f64]) {
    let weight = f64x8::splat(simd, weight);
    for (word, values) in signs.iter().zip(values.as_chunks_mut::<8>().0.as_chunks_mut::<8>().0) {
        for (byte, values) in word.to_le_bytes().into_iter().zip(values) {
            let signs = f64x8::load_array(simd, SIGNS.0[usize::from(byte)]);
            (f64x8::load_array(simd, *values) + signs * weight).store_slice(values);
        }
    }
}

/// Σⱼ `values[j]`².
pub(crate) fn sum_of_squares(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum()
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use hardcase_core::instruction_sets;
    use hardcase_cube::{Bits, Seed, sign};
    use rand::RngExt;

    use super::*;

    #[test]
    fn every_level_gives_the_naive_sums_and_the_same_bits() {
        let rng = &mut Seed::new(0).rng();
        for len in [1, 63, 64, 65, 1000] {
            let bits = Bits::uniform(len, rng);
            let values = padded((0..len).map(|_| rng.random()).collect());
            let naive: f64 = bits.iter().zip(&values).map(|(bit, value)| sign(bit) * value).sum();
            let mut sums = Vec::new();
            for level in instruction_sets() {
                let words = bits.words();
                sums.push(dispatch!(level, simd => dot(simd, words.iter().copied(), &values)));
                let mut moved = values.clone();
                dispatch!(level, simd => add(simd, words, 0.3, &mut moved));
                assert!((0..len).all(|j| moved[j] == values[j] + 0.3 * sign(bits.get(j))));
            }
            assert!(sums.iter().all(|&sum| sum == sums[0] && (sum - naive).abs() < 1e-10));
        }
    }
}
