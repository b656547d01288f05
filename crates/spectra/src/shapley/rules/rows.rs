//! Masks and answers as the weighted rows of Shapley's regression.
//!
//! If each size s has total weight 1/(s(n − s)), the best linear fit that passes through both ends has the
//! Shapley values as its slopes. Rows are sorted by size, so that all 64 in a word have one weight.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;
use hardcase_cube::{Batch, Bits};

use crate::signs::SIGNS;

/// The weight of the empty and of the full mask, as a multiple of that of all the others.
const END_WEIGHT: f64 = 10.0;

pub(super) struct Rows {
    /// Each mask and then its complement, with padding after each size.
    pub(super) masks: Batch,
    /// The same, row after row.
    packed: Vec<u64>,
    /// The rows that are not padding.
    pub(super) real: Vec<u64>,
    /// The weight of the rows in each word. It is 1 on average, apart from the ends.
    pub(super) weights: Vec<f64>,
    pub(super) answers: Vec<f64>,
    /// The first row of each pair, in the order in which they were given.
    pub(super) places: Vec<usize>,
    /// The number of pairs of each folded size.
    pub(super) counts: Vec<usize>,
}

/// The size of a mask or of its complement, whichever is less.
pub(super) fn folded_size(mask: &Bits) -> usize {
    mask.count_ones().min(mask.len() - mask.count_ones())
}

impl Rows {
    pub(super) fn new(masks: &[Bits], answers: &[[f64; 2]]) -> Self {
        let dim = masks[0].len();
        let mut by_size = vec![Vec::new(); dim / 2 + 1];
        masks.iter().enumerate().for_each(|(pair, mask)| by_size[folded_size(mask)].push(pair));
        let sides = |size: usize| if 2 * size == dim { 1 } else { 2 };
        let mass = |size: usize| sides(size) as f64 / (size * (dim - size)) as f64;
        let scale = 2.0 * masks.len() as f64 / (1..=dim / 2).map(mass).sum::<f64>();

        let (mut packed, mut weights, mut sorted) = (Vec::new(), Vec::new(), Vec::new());
        let (mut real, mut places) = (Bits::default(), vec![0; masks.len()]);
        for (size, pairs) in by_size.iter().enumerate() {
            for &pair in pairs {
                places[pair] = real.len();
                packed.extend(masks[pair].words());
                packed.extend((!masks[pair].clone()).words());
                sorted.extend(answers[pair]);
                real.append(&Bits::repeat(true, 2));
            }
            let len = real.len().next_multiple_of(if size == dim / 2 { 8 * 64 } else { 64 });
            real.append(&Bits::zeros(len - real.len()));
            packed.resize(len * dim.div_ceil(64), 0);
            sorted.resize(len, 0.0);
            weights.resize(
                len / 64,
                match size {
                    0 => END_WEIGHT * 2.0 * masks.len() as f64,
                    _ => scale * mass(size) / (2 * pairs.len()).max(1) as f64,
                },
            );
        }
        Self {
            masks: Batch::from_rows(dim, real.len(), &packed),
            packed,
            real: real.words().to_vec(),
            weights,
            answers: sorted,
            places,
            counts: by_size.iter().map(|pairs| pairs.len()).collect(),
        }
    }

    /// For each input, Σ ±`amounts[row]` over the rows of a set, with − where the input is present.
    pub(super) fn signed_sums(&self, set: &[u64], amounts: &[f64]) -> Vec<f64> {
        let width = self.masks.dim().div_ceil(64);
        let mut sums = vec![0.0; 64 * width];
        dispatch!(Level::new(), simd => signed_sums(simd, set, &self.packed, amounts, &mut sums));
        sums
    }
}

/// Visits the rows of a set.
#[inline(always)]
pub(super) fn for_each_row(set: &[u64], mut visit: impl FnMut(usize)) {
    for (at, mut word) in set.iter().copied().enumerate() {
        while word != 0 {
            visit(64 * at + word.trailing_zeros() as usize);
            word &= word - 1;
        }
    }
}

/// The weight of the rows that `set` shares with each of `others`.
pub(super) fn overlaps(set: &[u64], others: &[&[u64]], weights: &[f64]) -> Vec<f64> {
    let mut sums = vec![0.0; others.len()];
    dispatch!(Level::new(), simd => weighted_counts(simd, set, others, weights, &mut sums));
    sums
}

#[simd]
fn weighted_counts<S: Simd>(
    simd: S,
    set: &[u64],
    others: &[&[u64]],
    weights: &[f64],
    out: &mut [f64],
) {
    for (other, out) in others.iter().zip(out) {
        let words = set.as_chunks::<8>().0.iter().zip(other.as_chunks::<8>().0);
        let mut sums = f64x8::splat(simd, 0.0);
        for ((a, b), weights) in words.zip(weights.as_chunks::<8>().0) {
            // A count that is written into the mantissa of 2⁵² becomes a float by one subtraction.
            const OFFSET: f64 = (1u64 << 52) as f64;
            let mut counts = [0.0; 8];
            for at in 0..8 {
                counts[at] =
                    f64::from_bits(OFFSET.to_bits() | u64::from((a[at] & b[at]).count_ones()));
            }
            sums += (f64x8::load_array(simd, counts) - OFFSET) * f64x8::load_array(simd, *weights);
        }
        let mut lanes = [0.0; 8];
        sums.store_slice(&mut lanes);
        *out = lanes.iter().sum();
    }
}

#[simd]
fn signed_sums<S: Simd>(simd: S, set: &[u64], packed: &[u64], amounts: &[f64], out: &mut [f64]) {
    let width = out.len() / 64;
    for (word, out) in out.chunks_mut(64).enumerate() {
        let mut sums = [f64x8::splat(simd, 0.0); 8];
        for_each_row(
            set,
            #[inline(always)]
            |row| {
                let amount = f64x8::splat(simd, amounts[row]);
                for (sum, byte) in sums.iter_mut().zip(packed[row * width + word].to_le_bytes()) {
                    *sum += f64x8::load_array(simd, SIGNS.0[usize::from(byte)]) * amount;
                }
            },
        );
        sums.iter().zip(out.chunks_mut(8)).for_each(|(sum, out)| sum.store_slice(out));
    }
}

#[cfg(test)]
mod tests {
    use hardcase_core::{Seed, instruction_sets};
    use hardcase_cube::sign;

    use super::*;
    use crate::shapley::masks::draw;

    #[test]
    fn every_level_gives_the_naive_sums() {
        let masks = draw(70, 300, &[], Seed::new(0));
        let answers = Vec::from_iter((0..300).map(|pair| [f64::from(pair), 1.0]));
        let Rows { masks, packed, weights, answers, .. } = Rows::new(&masks, &answers);
        let set = masks.column(3);
        let both = set.ones().filter(|&row| masks.get(row, 69));
        let overlap: f64 = both.map(|row| weights[row / 64]).sum();
        let signed: f64 = set.ones().map(|row| sign(masks.get(row, 69)) * answers[row]).sum();
        for level in instruction_sets() {
            let (mut count, mut sums) = ([0.0], [0.0; 128]);
            let (set, others) = (set.words(), &[masks.plane(69)]);
            dispatch!(level, simd => weighted_counts(simd, set, others, &weights, &mut count));
            dispatch!(level, simd => signed_sums(simd, set, &packed, &answers, &mut sums));
            assert!((count[0] - overlap).abs() < 1e-9 * overlap && sums[69] == signed);
        }
    }
}
