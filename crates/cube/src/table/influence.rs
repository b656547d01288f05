//! Exact influences, as counts of the cube's edges on which a function changes.

use fearless_simd::{Level, dispatch, prelude::*, u64x4, u64x8};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use crate::TruthTable;
use crate::kernel::{count_vectors, distance};
use crate::transpose::LOW_HALVES;

/// Words per block. A block stays in the first-level cache while all its own edges are counted.
const BLOCK: usize = 1 << 11;
/// The fewest words that fill two vectors.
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
    let (vectors, pairs) = (block.as_chunks::<8>().0, len / 16);
    let (first, second) = (&vectors[..pairs], &vectors[pairs..][..pairs]);
    let load = |words| u64x8::load_array(simd, words);
    let mut cut = vec![0; dim];
    for (i, cut) in cut.iter_mut().enumerate() {
        *cut = match i {
            // Edges within a word fill half of it, so two vectors share one count.
            0..6 => count_vectors(
                simd,
                pairs,
                #[inline(always)]
                |j| {
                    let (a, b, shift) = (load(first[j]), load(second[j]), 1u32 << i);
                    (a ^ (a >> shift)) & LOW_HALVES[i] | (b ^ (b << shift)) & !LOW_HALVES[i]
                },
            ),
            6..9 => count_vectors(
                simd,
                pairs,
                #[inline(always)]
                |j| across_lanes(load(first[j]), load(second[j]), i - 6),
            ),
            _ if 1 << (i - 6) < len => count_vectors(
                simd,
                pairs,
                #[inline(always)]
                |j| {
                    let stride = 1usize << (i - 9);
                    let lower = j + (j & stride.wrapping_neg());
                    load(vectors[lower]) ^ load(vectors[lower + stride])
                },
            ),
            _ if start >> (i - 6) & 1 == 0 => {
                distance(simd, block, &words[start + (1 << (i - 6))..])
            }
            _ => 0,
        };
    }
    cut
}

/// The XOR of each two lanes, of `a` and of `b`, whose indices differ in this `bit`.
#[inline(always)]
fn across_lanes<S: Simd>(a: u64x8<S>, b: u64x8<S>, bit: usize) -> u64x8<S> {
    let ((a_low, a_high), (b_low, b_high)) = (a.split(), b.split());
    let quarters = |v: u64x4<S>| v.split().0 ^ v.split().1;
    match bit {
        0 => a.unzip_low(b) ^ a.unzip_high(b),
        1 => quarters(a_low)
            .combine(quarters(a_high))
            .combine(quarters(b_low).combine(quarters(b_high))),
        _ => (a_low ^ a_high).combine(b_low ^ b_high),
    }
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
