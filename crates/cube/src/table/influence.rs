//! Exact influences, as counts of the cube's edges on which a function changes.

use fearless_simd::{Level, dispatch, prelude::*, u64x4, u64x8};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use crate::TruthTable;
use crate::kernel::{GROUP, Group, count_vectors, distance, groups};
use crate::transpose::LOW_HALVES;

/// Words per block. A block stays in the first-level cache while all its own edges are counted.
const BLOCK: usize = 1 << 11;
/// The fewest words that fill two groups.
const MIN_WORDS: usize = 2 * GROUP;

/// For each variable i, the number of edges {x, x ⊕ eᵢ} whose ends differ.
pub(super) fn cut_edges(level: Level, table: &TruthTable) -> Vec<u64> {
    let dim = table.dim();
    let mut words = table.values().words();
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
    let (first, second) = groups(block).split_at(len / GROUP / 2);
    let mut cut = vec![0; dim];
    for (i, cut) in cut.iter_mut().enumerate() {
        // Edges within a group fill half of it, so two groups share one count. Each
        // variable has its own arm, so that its shifts and shuffles are constants.
        let halves = first.iter().zip(second);
        let load = |words| u64x8::load_array(simd, words);
        macro_rules! within_groups {
            ($edges:ident, $bit:expr) => {
                count_vectors(
                    simd,
                    halves,
                    #[inline(always)]
                    |(a, b), v| $edges(simd, a, b, v, $bit),
                )
            };
        }
        *cut = match i {
            0 => within_groups!(within_words, 0),
            1 => within_groups!(within_words, 1),
            2 => within_groups!(within_words, 2),
            3 => within_groups!(within_words, 3),
            4 => within_groups!(within_words, 4),
            5 => within_groups!(within_words, 5),
            6 => within_groups!(across_lanes, 0),
            7 => within_groups!(across_lanes, 1),
            8 => within_groups!(across_lanes, 2),
            9 => within_groups!(across_vectors, 0),
            10 => within_groups!(across_vectors, 1),
            11 => within_groups!(across_vectors, 2),
            _ if 1 << (i - 6) < len => {
                let groups = groups(block);
                let stride = 1usize << (i - 12);
                let lower_ends = (0..first.len()).map(|j| j + (j & stride.wrapping_neg()));
                let pairs = lower_ends.map(|j| (&groups[j], &groups[j + stride]));
                count_vectors(
                    simd,
                    pairs,
                    #[inline(always)]
                    |(a, b), v| load(a[v]) ^ load(b[v]),
                )
            }
            _ if start >> (i - 6) & 1 == 0 => {
                distance(simd, block, &words[start + (1 << (i - 6))..])
            }
            _ => 0,
        };
    }
    cut
}

/// The XOR of each two bits, in vector `v` of `a` and of `b`, whose positions differ in this `bit`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn within_words<S: Simd>(simd: S, a: &Group, b: &Group, v: usize, bit: usize) -> u64x8<S> {
    let a = u64x8::load_array(simd, a[v]);
    let b = u64x8::load_array(simd, b[v]);
    let shift = 1u32 << bit;
    (a ^ (a >> shift)) & LOW_HALVES[bit] | (b ^ (b << shift)) & !LOW_HALVES[bit]
}

/// The same for the vectors of a group: `a` has the lower `v` of each pair, and `b` the upper.
#[cfg_attr(not(debug_assertions), inline(always))]
fn across_vectors<S: Simd>(simd: S, a: &Group, b: &Group, v: usize, bit: usize) -> u64x8<S> {
    let group = if v >> bit & 1 == 0 { a } else { b };
    u64x8::load_array(simd, group[v]) ^ u64x8::load_array(simd, group[v ^ 1 << bit])
}

/// The same for the lanes of a vector.
#[cfg_attr(not(debug_assertions), inline(always))]
fn across_lanes<S: Simd>(simd: S, a: &Group, b: &Group, v: usize, bit: usize) -> u64x8<S> {
    let a = u64x8::load_array(simd, a[v]);
    let b = u64x8::load_array(simd, b[v]);
    let (a_low, a_high) = a.split();
    let (b_low, b_high) = b.split();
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
    use hardcase_core::instruction_sets;

    use super::*;
    use crate::{Bits, Seed};

    #[test]
    fn agrees_with_visiting_each_edge_at_every_level() {
        for dim in (0..=14).chain([19]) {
            let f = Bits::uniform(1 << dim, &mut Seed::new(dim).rng());
            let cut = |i: u128| {
                (0..f.len()).filter(|&x: &usize| f.get(x) && !f.get(x ^ (1usize << i))).count()
                    as u64
            };
            let naive: Vec<u64> = (0..dim).map(cut).collect();
            for level in instruction_sets() {
                assert_eq!(
                    cut_edges(level, &TruthTable::new(f.clone()).unwrap()),
                    naive,
                    "n = {dim}"
                );
            }
        }
    }
}
