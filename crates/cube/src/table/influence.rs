//! Exact influences, as counts of the cube's edges on which a function changes.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use crate::TruthTable;
use crate::kernel::{count_combined, distance};
use crate::transpose::LOW_HALVES;

/// Words per block. A block stays in the first-level cache while all its own edges are counted.
const BLOCK: usize = 1 << 11;
/// The fewest words that fill two vectors of any width.
const MIN_WORDS: usize = 16;

/// For each variable i, the number of edges {x, x ⊕ eᵢ} whose ends differ.
pub(super) fn cut_edges(level: Level, table: &TruthTable) -> Vec<u64> {
    let (dim, mut words) = (table.dim(), table.values().words());
    // Zeros added to a small table differ from it only along variables that it does not have.
    let mut padded = [0; MIN_WORDS];
    if words.len() < MIN_WORDS {
        padded[..words.len()].copy_from_slice(words);
        words = &padded;
    }
    let block = BLOCK.min(words.len());
    let count =
        |b: usize| dispatch!(level, simd => block_edges(simd, words, b * block, block, dim));
    let add = |a: Vec<u64>, b: Vec<u64>| a.iter().zip(b).map(|(a, b)| a + b).collect();
    match words.len() / block {
        1 => count(0),
        blocks => {
            (0..blocks).into_par_iter().with_min_len(8).map(count).reduce(|| vec![0; dim], add)
        }
    }
}

/// The cut edges whose lower end lies in `words[start..start + len]`.
#[simd]
fn block_edges<S: Simd>(simd: S, words: &[u64], start: usize, len: usize, dim: usize) -> Vec<u64> {
    let block = &words[start..start + len];
    let (first, second) = block.split_at(len / 2);
    let mut cut = vec![0; dim];
    for (i, cut) in cut.iter_mut().enumerate() {
        // An edge within a vector shows at both its ends, so two vectors share one bit count:
        // the first keeps the lower ends and the second the upper ones.
        if let Some(&low) = LOW_HALVES.get(i) {
            let shift = 1u32 << i;
            *cut = count_combined(
                simd,
                first,
                second,
                #[inline(always)]
                |a, b| (a ^ (a >> shift)) & low | (b ^ (b << shift)) & !low,
            );
            continue;
        }
        let stride = 1 << (i - 6);
        if stride < S::u64s::LEN {
            let low = S::u64s::from_fn(simd, |lane| if lane & stride == 0 { !0 } else { 0 });
            let across = S::u8s::from_fn(simd, |byte| (byte ^ (8 * stride)) as u8);
            *cut = count_combined(
                simd,
                first,
                second,
                #[inline(always)]
                |a, b| (a & low | b & !low) ^ (b & low | a & !low).swizzle_dyn(across),
            );
        } else if stride < len {
            *cut = edges_between_vectors(simd, block, stride);
        } else if start & stride == 0 {
            *cut = distance(simd, block, &words[start + stride..][..len]);
        }
    }
    cut
}

/// The cut edges between words `stride` apart, where a stride holds whole vectors.
#[inline(always)]
fn edges_between_vectors<S: Simd>(simd: S, block: &[u64], stride: usize) -> u64 {
    let lanes = S::u64s::LEN;
    let mut total = S::u64s::splat(simd, 0);
    for k in (0..block.len() / 2).step_by(lanes) {
        let lower = k + (k & stride.wrapping_neg());
        let a = S::u64s::from_slice(simd, &block[lower..lower + lanes]);
        let b = S::u64s::from_slice(simd, &block[lower + stride..lower + stride + lanes]);
        total += (a ^ b).count_ones();
    }
    total.reduce_sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Bits, Seed, kernel::levels};

    #[test]
    fn agrees_with_visiting_each_edge_at_every_level() {
        for dim in (0..=12).chain([19]) {
            let f = Bits::uniform(1 << dim, &mut Seed::new(dim).rng());
            let cut = |i: u128| {
                (0..f.len()).filter(|&x: &usize| f.get(x) && !f.get(x ^ (1usize << i))).count()
                    as u64
            };
            let naive: Vec<u64> = (0..dim).map(cut).collect();
            for level in levels() {
                assert_eq!(
                    cut_edges(level, &TruthTable::new(f.clone()).unwrap()),
                    naive,
                    "n = {dim}"
                );
            }
        }
    }
}
