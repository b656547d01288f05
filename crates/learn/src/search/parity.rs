//! The best parities of at most k variables, by enumeration.
//!
//! Adding variable a to a set S flips the sign of the rows with xₐ = 1, so
//!
//! corr(S ∪ {a}) = corr(S) − 2·corr(S on the rows with xₐ = 1).
//!
//! The first term is known from the size below, and the second reads at most half of the rows.
//! Applied down to pairs, a set of k variables costs a pass over 2^(2−k) of the rows.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use hardcase_cube::{Concept, Parity, Sample};

use super::Context;
use super::leaders::Leaders;
use super::plan::{Task, for_each_task, rank_above};
use super::subsets::{binomial, unrank};
use super::tiles::{HEADS, Tiles};

pub(super) fn search<S: Simd>(simd: S, sample: &Sample, context: &Context) -> Leaders {
    let points = sample.points();
    let planes: Vec<_> = (0..points.dim()).map(|i| points.plane(i)).collect();
    let mut tiles = Tiles::new(simd, sample.labels(), &planes);
    let (labels, mut leaders) = (tiles.labels.clone(), context.leaders());
    for_each_task(points.dim(), context.k, context.shard, |task| {
        tiles.labels.clone_from(&labels);
        for &variable in task.above {
            let column = tiles.column(variable);
            tiles.labels.iter_mut().zip(column).for_each(|(label, x)| *label ^= x);
        }
        leaders.absorb(run(&tiles, &task, context));
    });
    leaders
}

/// The better of the parity with this size and rank, and its negation.
pub(super) fn concept(sample: &Sample, size: usize, rank: u64) -> Concept {
    let variables = unrank(sample.dim(), size, rank);
    let negated = 2 * sample.errors(&Parity::new(variables.clone(), false)) > sample.len();
    Concept::Parity(Parity::new(variables, negated))
}

fn run<S: Simd>(tiles: &Tiles<S>, task: &Task, context: &Context) -> Leaders {
    let simd = tiles.simd;
    let ranked = |size, first_top, correlations: &[i32]| {
        let mut leaders = context.leaders();
        let first =
            rank_above(task.above, size) + if size == 0 { 0 } else { binomial(first_top, size) };
        offer(simd, &mut leaders, task.above.len() + size, first, correlations, tiles.rows);
        context.advance(correlations.len() as u64);
        leaders
    };
    let mut leaders = ranked(0, 0, &[tiles.balance()][..usize::from(task.tops.start == 0)]);
    if task.k >= 1 {
        let singles: Vec<i32> =
            tiles.singles(simd).iter().flat_map(|vector| vector.to_array()).collect();
        leaders.absorb(ranked(1, task.tops.start, &singles[task.tops.clone()]));
    }
    let mut smaller = Vec::new();
    for size in 2..=task.k.min(task.tops.end) {
        let units = if size == 2 {
            task.strips()
        } else {
            (size - 1..task.tops.end).map(|a| a..a + 1).collect()
        };
        let score = |tops: Range<usize>| {
            let block = if size == 2 {
                pairs(simd, tiles, tops.clone())
            } else {
                with_top(simd, tiles, tops.start, size, &smaller)
            };
            (ranked(size, tops.start, &block), if size < task.k { block } else { Vec::new() })
        };
        let (found, blocks): (Vec<_>, Vec<_>) = context.share_out(units, score).into_iter().unzip();
        found.into_iter().for_each(|found| leaders.absorb(found));
        smaller = blocks.concat();
    }
    leaders
}

/// The correlation of every set of `size` ≥ 2 among the first `columns`, by rank.
fn table<S: Simd>(simd: S, tiles: &Tiles<S>, columns: usize, size: usize) -> Vec<i32> {
    if size == 2 {
        return pairs(simd, tiles, 0..columns);
    }
    let smaller = table(simd, tiles, columns - 1, size - 1);
    let mut table = Vec::with_capacity(binomial(columns, size) as usize);
    for top in size - 1..columns {
        table.extend_from_slice(&with_top(simd, tiles, top, size, &smaller));
    }
    table
}

/// The correlations of the sets of `size` whose largest member is `top`, given those of the size below.
#[simd]
fn with_top<S: Simd>(
    simd: S,
    tiles: &Tiles<S>,
    top: usize,
    size: usize,
    smaller: &[i32],
) -> Vec<i32> {
    let (side, value) = tiles.rarer_side(top, top.div_ceil(Tiles::<S>::LANES));
    let sign = if value { 1 } else { -1 };
    let mut block = table(simd, &side, top, size - 1);
    for (on_side, on_all) in block.iter_mut().zip(smaller) {
        *on_side = on_all.wrapping_sub(on_side.wrapping_mul(2)).wrapping_mul(sign);
    }
    block
}

/// The correlations of the pairs whose larger member lies in `tops`, by rank.
#[simd]
fn pairs<S: Simd>(_: S, tiles: &Tiles<S>, tops: Range<usize>) -> Vec<i32> {
    let lanes = Tiles::<S>::LANES;
    let start_of = |top: usize| (top * top - top) / 2 - (tops.start * tops.start - tops.start) / 2;
    let mut table = vec![0; start_of(tops.end.next_multiple_of(HEADS)) + lanes];
    let mut heads = Vec::new();
    for h in tops.start / lanes..tops.end.div_ceil(lanes) {
        tiles.labelled(h, &mut heads);
        // The diagonal tile overshoots into the next pair's place, so it is written first.
        for t in (0..=h).rev() {
            for first in (0..lanes.min(tops.end - h * lanes)).step_by(HEADS) {
                for (i, vector) in tiles.pairs(&heads, first, tiles.tile(t)).iter().enumerate() {
                    vector.store_slice(
                        &mut table[start_of(h * lanes + first + i) + t * lanes..][..lanes],
                    );
                }
            }
        }
    }
    table.truncate(start_of(tops.end));
    table
}

/// Offers the sets of one size with these correlations, whose ranks count up from `first`.
#[simd]
fn offer<S: Simd>(
    _: S,
    leaders: &mut Leaders,
    size: usize,
    first: u64,
    correlations: &[i32],
    rows: usize,
) {
    const CHUNK: usize = 128;
    let mut to_beat = leaders.margin_to_beat(size, rows);
    if leaders.keeps_one() {
        to_beat = to_beat.max(peak(correlations) - 1);
    }
    for (chunk, first) in correlations.chunks(CHUNK).zip((first..).step_by(CHUNK)) {
        if peak(chunk) > to_beat {
            for (correlation, rank) in chunk.iter().zip(first..) {
                if correlation.abs() > to_beat {
                    leaders.offer_margin(size, rank, correlation.abs(), rows);
                    to_beat = leaders.margin_to_beat(size, rows);
                }
            }
        }
    }
}

/// The largest absolute value.
#[inline(always)]
pub(super) fn peak(correlations: &[i32]) -> i32 {
    let mut peak = 0;
    for correlation in correlations {
        peak = peak.max(correlation.wrapping_abs());
    }
    peak
}
