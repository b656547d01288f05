//! The loss and its gradient in one pass over the rows.
//!
//! Each SIMD lane holds a row, not a class, so every lane is used whatever the number of classes.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f32x16, i32x16, prelude::*};
use fearless_simd_macros::simd;

use hardcase_core::{Control, detached};

use super::{FitError, Loss};
use crate::NoiseMatrix;

/// The rows in a *tile*: as many `f32` as fill a cache line, or one AVX-512 register.
pub(super) const LANES: usize = 16;
/// The most classes that are summed in one loop. Each needs an AVX-512 register for its running sum.
const GROUP: usize = 10;
/// The bytes in a *block* of tiles. A block is read for the scores and again for the gradient, so it
/// should fit in the second-level cache.
const BLOCK_BYTES: usize = 1 << 18;
/// Stands for ln 0, and stays finite when a score is added.
const LN_ZERO: f32 = -1e30;

/// One value for each row of a tile: a cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Lanes(pub(super) [f32; LANES]);

/// What a row with label y is compared with: row y of a k × k table.
pub(crate) enum Targets {
    Plain,
    /// ln Hᵀ, and then a row of zeros for the extra label k, which marks a held-out row. That label
    /// has likelihood 1 in every class, so the row adds nothing to the loss.
    Forward(Vec<f32>),
    /// Entry (y, c) is the weight of −ln p_c in the loss of a row with label y. For backward
    /// correction the table is H⁻¹.
    Weighted(Vec<f32>),
}

impl Targets {
    pub(crate) fn new(loss: Loss, control: &Control) -> Result<Self, FitError> {
        Ok(match loss {
            Loss::Plain { .. } => Self::Plain,
            Loss::Forward(matrix) => {
                let ln = |&entry| (libm::log(entry) as f32).max(LN_ZERO);
                let unlabelled = std::iter::repeat_n(0.0, matrix.classes());
                Self::Forward(matrix.entries().t().iter().map(ln).chain(unlabelled).collect())
            }
            Loss::Backward(matrix) => {
                let matrix = matrix.clone();
                let inverse = detached(control, move |_| Ok(matrix.inverse()));
                let inverse = inverse.or(Err(FitError::Cancelled))?.ok_or(FitError::Singular)?;
                Self::Weighted(inverse.iter().map(|&entry| entry as f32).collect())
            }
        })
    }

    /// Each class's probability given the label, if all classes were equally likely before. That
    /// loss is convex, and has the slope of forward correction at zero weights.
    pub(super) fn posterior(matrix: &NoiseMatrix) -> Self {
        let entries = matrix.entries();
        let shares = entries.columns().into_iter().flat_map(|column| {
            let sum = column.sum();
            let even = 1.0 / column.len() as f64;
            column.into_iter().map(move |entry| if sum > 0.0 { entry / sum } else { even } as f32)
        });
        Self::Weighted(shares.collect())
    }

    /// Writes the targets of a block's `labels`, tile by tile and class by class.
    #[inline(always)]
    fn fill(&self, labels: &[usize], classes: usize, targets: &mut [Lanes]) {
        for (labels, targets) in labels.chunks(LANES).zip(targets.chunks_exact_mut(classes)) {
            match self {
                Self::Plain => {
                    targets.fill(Lanes::default());
                    (0..).zip(labels).for_each(|(lane, &label)| targets[label].0[lane] = 1.0);
                }
                Self::Forward(table) | Self::Weighted(table) => {
                    let mut starts = [0; LANES];
                    starts
                        .iter_mut()
                        .zip(labels)
                        .for_each(|(start, label)| *start = label * classes);
                    for (class, target) in targets.iter_mut().enumerate() {
                        let entries = &table[class..];
                        for (lane, &start) in target.0.iter_mut().zip(&starts) {
                            *lane = entries[start];
                        }
                    }
                }
            }
        }
    }
}

/// The loss of a block in each lane, as Σ gap + ln Π ratio over its rows. A row's gap is the part of
/// its loss that is linear in the scores, and its ratio is a quotient of two sums of exponentials.
/// Each ratio lies in [1/k, k], so the product stays in range and one logarithm serves the block.
struct BlockLoss {
    gaps: [f64; LANES],
    ratios: [f64; LANES],
}

/// Calls `function::<S, G>` with the constant G that equals `size`.
macro_rules! for_group {
    ($size:expr, $function:ident $arguments:tt) => {
        match $size {
            1 => $function::<S, 1>$arguments,
            2 => $function::<S, 2>$arguments,
            3 => $function::<S, 3>$arguments,
            4 => $function::<S, 4>$arguments,
            5 => $function::<S, 5>$arguments,
            6 => $function::<S, 6>$arguments,
            7 => $function::<S, 7>$arguments,
            8 => $function::<S, 8>$arguments,
            9 => $function::<S, 9>$arguments,
            _ => $function::<S, GROUP>$arguments,
        }
    };
}

/// A run of rows whose loss one thread sums.
pub(super) struct Share<'a> {
    /// Tiles of [`LANES`] rows, each column by column.
    pub(super) tiles: Vec<Lanes>,
    /// For each tile, the weight of each row in the loss.
    pub(super) row_weights: Vec<Lanes>,
    pub(super) rows: Range<usize>,
    /// For each row, the same number of indices of the indicators that are 1.
    pub(super) indicators: &'a [u32],
}

/// Weights or their slopes, with one row for each feature and one column for each class.
pub(super) struct ByFeature<T> {
    /// For the columns that are stored in tiles: the numbers, and then the intercept.
    pub(super) tiled: Vec<T>,
    pub(super) indicators: Vec<T>,
}

/// The sum of the rows' losses, and its gradient. Once cancelled, it leaves out the rest.
#[simd]
pub(super) fn total_loss<S: Simd>(
    simd: S,
    share: &Share,
    labels: &[usize],
    weights: &ByFeature<f32>,
    classes: usize,
    targets: &Targets,
    control: &Control,
) -> (f64, ByFeature<f64>) {
    let width = weights.tiled.len() / classes;
    let depth = depth(width);
    let group = group_size::<S>(classes);
    let labels = &labels[share.rows.clone()];
    let per_row = share.indicators.len() / labels.len();
    let is_forward = matches!(targets, Targets::Forward(_));
    let mut loss = 0.0;
    let mut gradient = ByFeature {
        tiled: vec![0.0; weights.tiled.len()],
        indicators: vec![0.0; weights.indicators.len()],
    };
    let mut slopes = vec![Lanes::default(); depth * classes];
    let mut wanted = slopes.clone();
    let mut indicators_left = share.indicators;
    let mut row_weights = share.row_weights.iter();

    let blocks = share.tiles.chunks(depth * width).zip(labels.chunks(depth * LANES));
    for (block, labels) in blocks.take_while(|_| !control.is_cancelled()) {
        // A whole block is filled first, since loading a vector just after its lanes were written
        // one by one stalls the processor.
        targets.fill(labels, classes, &mut wanted);
        let mut block_loss = BlockLoss { gaps: [0.0; LANES], ratios: [1.0; LANES] };
        let tiles = block.chunks_exact(width).zip(labels.chunks(LANES));
        let by_class = slopes.chunks_exact_mut(classes).zip(wanted.chunks_exact_mut(classes));
        for ((tile, labels), (scores, wanted)) in tiles.zip(by_class) {
            let indicators = indicators_left.split_off(..labels.len() * per_row).unwrap_or(&[]);
            score_tile(simd, tile, indicators, per_row, weights, scores);
            let row_weights = row_weights.next().expect("each tile has weights");
            differentiate(simd, scores, wanted, is_forward, row_weights, &mut block_loss);
            for_each_set(indicators, per_row, weights.indicators.len(), classes, |lane, at| {
                let sums = gradient.indicators[at..].iter_mut();
                sums.zip(&*scores).for_each(|(sum, slope)| *sum += f64::from(slope.0[lane]));
            });
        }
        let BlockLoss { gaps, ratios } = block_loss;
        loss += gaps.iter().sum::<f64>() + ratios.into_iter().map(libm::log).sum::<f64>();
        for first in (0..classes).step_by(group) {
            let size = group.min(classes - first);
            for_group!(size, accumulate(simd, block, &slopes, classes, first, &mut gradient.tiled));
        }
    }
    (loss, gradient)
}

/// Appends the scores of `rows`, which are in the share and in ascending order.
#[simd]
pub(super) fn append_scores<S: Simd>(
    simd: S,
    share: &Share,
    weights: &ByFeature<f32>,
    classes: usize,
    rows: &[usize],
    all_scores: &mut Vec<f32>,
    control: &Control,
) {
    let width = weights.tiled.len() / classes;
    let per_row = share.indicators.len() / share.rows.len();
    let tile_of = |row: &usize| (row - share.rows.start) / LANES;
    let mut scores = vec![Lanes::default(); classes];
    let by_tile = rows.chunk_by(|a, b| tile_of(a) == tile_of(b));
    for rows in by_tile.take_while(|_| !control.is_cancelled()) {
        let at = tile_of(&rows[0]);
        let tile = &share.tiles[at * width..][..width];
        let end = share.rows.len().min((at + 1) * LANES);
        let indicators = &share.indicators[at * LANES * per_row..end * per_row];
        score_tile(simd, tile, indicators, per_row, weights, &mut scores);
        for row in rows {
            let lane = (row - share.rows.start) % LANES;
            all_scores.extend(scores.iter().map(|score| score.0[lane]));
        }
    }
}

/// The tiles in a block, if each has `width` columns.
pub(super) fn depth(width: usize) -> usize {
    (BLOCK_BYTES / size_of::<Lanes>() / width).clamp(8, 32)
}

/// How many classes are summed in one loop: few enough for the registers, in nearly equal groups.
fn group_size<S: Simd>(classes: usize) -> usize {
    let most = if S::f32s::LEN == LANES { GROUP } else { GROUP / 2 };
    classes.div_ceil(classes.div_ceil(most))
}

/// The score of each class in a tile, whose rows each have `per_row` of the `indicators`.
#[inline(always)]
fn score_tile<S: Simd>(
    simd: S,
    tile: &[Lanes],
    indicators: &[u32],
    per_row: usize,
    weights: &ByFeature<f32>,
    scores: &mut [Lanes],
) {
    let classes = scores.len();
    let group = group_size::<S>(classes);
    for first in (0..classes).step_by(group) {
        let size = group.min(classes - first);
        for_group!(size, score(simd, tile, &weights.tiled, first, scores));
    }
    for_each_set(indicators, per_row, weights.indicators.len(), classes, |lane, at| {
        let weights = &weights.indicators[at..];
        scores.iter_mut().zip(weights).for_each(|(score, weight)| score.0[lane] += weight);
    });
}

/// Calls `visit(lane, start)` for each indicator that is 1 in a tile. Its weights begin at `start` in
/// the table of all indicators' weights, which has `weights` entries.
#[inline(always)]
fn for_each_set(
    indicators: &[u32],
    per_row: usize,
    weights: usize,
    classes: usize,
    mut visit: impl FnMut(usize, usize),
) {
    for (lane, row) in indicators.chunks_exact(per_row.max(1)).enumerate() {
        let starts = row.iter().map(|&indicator| (indicator as usize).saturating_mul(classes));
        starts.filter(|&start| start < weights).for_each(|start| visit(lane, start));
    }
}

/// The scores of the G classes from `first` on.
#[inline(always)]
fn score<S: Simd, const G: usize>(
    simd: S,
    tile: &[Lanes],
    weights: &[f32],
    first: usize,
    scores: &mut [Lanes],
) {
    let mut sums = [f32x16::splat(simd, 0.0); G];
    for (x, weights) in tile.iter().zip(weights.chunks_exact(scores.len())) {
        let x = load(simd, x);
        let weights = &weights[first..first + G];
        for c in 0..G {
            sums[c] = x.mul_add(weights[c], sums[c]);
        }
    }
    for c in 0..G {
        scores[first + c].0 = sums[c].to_array();
    }
}

/// Adds Σ x·slope over the block to the gradient of the G classes from `first` on.
#[inline(always)]
fn accumulate<S: Simd, const G: usize>(
    simd: S,
    block: &[Lanes],
    slopes: &[Lanes],
    classes: usize,
    first: usize,
    gradient: &mut [f64],
) {
    let width = gradient.len() / classes;
    let depth = block.len() / width;
    for (j, gradient) in gradient.chunks_exact_mut(classes).enumerate() {
        let mut sums = [f32x16::splat(simd, 0.0); G];
        for tile in 0..depth {
            let x = load(simd, &block[tile * width + j]);
            let slopes = &slopes[tile * classes + first..][..G];
            for c in 0..G {
                sums[c] = x.mul_add(load(simd, &slopes[c]), sums[c]);
            }
        }
        for c in 0..G {
            gradient[first + c] += f64::from(sums[c].reduce_sum());
        }
    }
}

/// Adds the weighted loss of a tile's rows to `loss`, and turns its scores into the loss's slopes.
///
/// With z the scores and t the targets, the loss is lse(z) − t·z, or lse(z) − lse(z + t) if
/// `forward`, where lse is the logarithm of the sum of exponentials.
#[inline(always)]
fn differentiate<S: Simd>(
    simd: S,
    scores: &mut [Lanes],
    targets: &mut [Lanes],
    forward: bool,
    row_weights: &Lanes,
    loss: &mut BlockLoss,
) {
    let top = largest(simd, scores);
    let mut label_top = f32x16::splat(simd, 0.0);
    let mut label_sum = f32x16::splat(simd, 1.0);
    for (score, target) in scores.iter().zip(targets.iter_mut()) {
        // Subtract the largest score before adding the log of the noise matrix below. Added to the
        // huge scores of an outlier, that small term would be lost to rounding.
        let score = load(simd, score) - top;
        if forward {
            target.0 = (score + load(simd, target)).to_array();
        } else {
            label_top = score.mul_add(load(simd, target), label_top);
        }
    }
    if forward {
        label_top = largest(simd, targets);
        label_sum = exponentiate(simd, targets, label_top);
    }
    let sum = exponentiate(simd, scores, top);

    let weights = load(simd, row_weights);
    let share = weights / sum;
    let label_share = weights / label_sum;
    for (score, target) in scores.iter_mut().zip(targets.iter()) {
        score.0 = (load(simd, score) * share - load(simd, target) * label_share).to_array();
    }
    let gaps = (-label_top * weights).to_array();
    let mut ratios = (sum / label_sum).to_array();
    if weights.simd_lt(1.0).any_true() {
        ratios = powers(ratios, row_weights);
    }
    for lane in 0..LANES {
        loss.gaps[lane] += f64::from(gaps[lane]);
        loss.ratios[lane] *= f64::from(ratios[lane]);
    }
}

/// Each of the `bases` to the power of its row's weight.
#[cold]
fn powers(bases: [f32; LANES], weights: &Lanes) -> [f32; LANES] {
    std::array::from_fn(|lane| match weights.0[lane] {
        0.0 => 1.0,
        1.0 => bases[lane],
        weight => libm::powf(bases[lane], weight),
    })
}

#[inline(always)]
fn largest<S: Simd>(simd: S, values: &[Lanes]) -> f32x16<S> {
    let mut top = load(simd, &values[0]);
    for value in values {
        top = top.max(load(simd, value));
    }
    top
}

/// Replaces each z by exp(z − `top`), and returns their sum.
#[inline(always)]
fn exponentiate<S: Simd>(simd: S, values: &mut [Lanes], top: f32x16<S>) -> f32x16<S> {
    let mut sum = f32x16::splat(simd, 0.0);
    for value in values {
        let power = exp(simd, load(simd, value) - top);
        value.0 = power.to_array();
        sum += power;
    }
    sum
}

/// Replaces each x ≤ 0 by eˣ.
pub(crate) fn exponentials(values: &mut [f32]) {
    dispatch!(Level::new(), simd => exp_each(simd, values));
}

#[simd]
fn exp_each<S: Simd>(simd: S, values: &mut [f32]) {
    let (whole, rest) = values.as_chunks_mut::<LANES>();
    let mut last = [0.0; LANES];
    last[..rest.len()].copy_from_slice(rest);
    for values in whole.iter_mut().chain([&mut last]) {
        *values = exp(simd, f32x16::load_array_ref(simd, values)).to_array();
    }
    rest.copy_from_slice(&last[..rest.len()]);
}

/// eˣ for x ≤ 0 as 2ⁿ·eʳ, by Taylor's series for |r| ≤ ½ ln 2. It stops falling at e⁻⁴⁰, which is
/// as good as 0 beside 1 and keeps slow subnormal numbers out of the products.
#[inline(always)]
fn exp<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    let x = x.max(-40.0);
    let n = (x * std::f32::consts::LOG2_E).round_ties_even();
    let r = n.mul_add(-std::f32::consts::LN_2, x);
    let mut series = f32x16::splat(simd, 1.0 / 5040.0);
    for factorial in [720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0] {
        series = series.mul_add(r, 1.0 / factorial);
    }
    let two_to_n = (n.to_int::<i32x16<S>>() + 127) << 23;
    series * two_to_n.bitcast::<f32x16<S>>()
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &Lanes) -> f32x16<S> {
    f32x16::load_array_ref(simd, &lanes.0)
}
