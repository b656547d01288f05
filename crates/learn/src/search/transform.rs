//! The best parities of every size at once, from the Walsh–Hadamard transform of the sample.
//!
//! Adding each row's ±1 label at its point and transforming gives the correlation of every set.
//! Past the variables that fit in cache, each subset of the others gets a transform of its own.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use hardcase_cube::{Bits, Sample, walsh_hadamard};

use super::Context;
use super::leaders::Leaders;
use super::parity::peak;
use super::subsets::{binomial, rank};

/// The most variables. At this many, the search takes a quarter of an hour on one core.
pub(super) const MAX_VARIABLES: usize = 40;

/// How many of the variables one transform covers: enough to outweigh the pass over the rows.
pub(super) fn low_variables(dim: usize, rows: usize) -> usize {
    dim.min((rows.max(1).ilog2() as usize + 3).clamp(14, 22))
}

pub(super) fn search<S: Simd>(simd: S, sample: &Sample, context: &Context) -> Leaders {
    let low = low_variables(sample.dim(), sample.len());
    // Each row is its point, with the label in the top bit.
    let mut rows = sample.points().to_rows();
    rows.resize(sample.len(), 0);
    sample.labels().ones().for_each(|j| rows[j] |= 1 << 63);

    let mine = context.shard.part_of(1 << (sample.dim() - low));
    let step = (mine.end - mine.start).div_ceil(1024).max(1);
    let units = mine.clone().step_by(step as usize).map(|start| start..mine.end.min(start + step));
    let found = context.share_out(units.collect(), |highs| {
        let (mut leaders, mut sums) = (context.leaders(), vec![0; 1 << low]);
        for high in highs {
            let Some(left) = context.k.checked_sub(high.count_ones() as usize) else { continue };
            offer_block(simd, &mut leaders, &rows, high << low, &mut sums, context.k);
            context.advance((0..=left).map(|size| binomial(low, size)).sum());
        }
        leaders
    });
    let mut leaders = context.leaders();
    found.into_iter().for_each(|found| leaders.absorb(found));
    leaders
}

/// Offers the sets of at most `k` variables that agree with `high` outside the transform.
#[simd]
fn offer_block<S: Simd>(
    _: S,
    leaders: &mut Leaders,
    rows: &[u64],
    high: u64,
    sums: &mut [i32],
    k: usize,
) {
    const CHUNK: usize = 64;
    let low_mask = sums.len() - 1;
    sums.fill(0);
    for &row in rows {
        sums[row as usize & low_mask] += 1 - 2 * ((row & (high | 1 << 63)).count_ones() % 2) as i32;
    }
    walsh_hadamard(sums);

    let bar = |leaders: &Leaders, size| {
        if size <= k { leaders.margin_to_beat(size, rows.len()) } else { i32::MAX }
    };
    let mut to_beat: Vec<i32> = (0..MAX_VARIABLES + 8).map(|size| bar(leaders, size)).collect();
    for (chunk, first) in sums.chunks(CHUNK).zip((high..).step_by(CHUNK)) {
        let sizes = &to_beat[first.count_ones() as usize..][..=CHUNK.ilog2() as usize];
        let peak = peak(chunk);
        if sizes.iter().all(|&margin| peak <= margin) {
            continue;
        }
        for (sum, set) in chunk.iter().zip(first..) {
            let size = set.count_ones() as usize;
            if sum.abs() > to_beat[size] {
                leaders.offer_margin(
                    size,
                    rank(Bits::from_words(64, vec![set]).ones(), 0),
                    sum.abs(),
                    rows.len(),
                );
                to_beat[size] = bar(leaders, size);
            }
        }
    }
}
