//! The training set, laid out for the kernel: centred, in single precision, in tiles of 16 rows.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use hardcase_core::{Control, check_memory};
use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;

use super::column::Column;
use super::features::{Features, Indicators, split};
use super::kernel::{self, ByFeature, LANES, Share, Targets};
use super::outliers::{Outliers, Weighting};
use super::tiling::{Tiled, offsets, room_for, tile};
use super::{Bulk, FitError};

/// The most [`Share`]s into which the rows are cut. The cut does not depend on the number of threads,
/// and the shares' sums are added in order, so neither does the result.
const SHARES: usize = 16;
/// The fewest values in a share. A smaller one would cost more to hand to a thread than to compute.
const MIN_SHARE_CELLS: usize = 1 << 15;

pub(super) struct Design<'a> {
    pub(super) rows: usize,
    /// The numbers, the indicators, and then the constant 1 of the intercept.
    pub(super) columns: Vec<Column>,
    numbers: usize,
    /// The rows. Their tiles hold the numbers and the constant, but not the indicators.
    shares: Vec<Share<'a>>,
    pub(super) outliers: Outliers,
}

impl<'a> Design<'a> {
    /// The `indicators` are those of the `features`. Only they are borrowed. Every row starts with weight 1.
    pub(super) fn new(
        features: &dyn Features,
        indicators: Indicators<'a>,
        control: &Control,
    ) -> Result<Self, FitError> {
        let rows = features.row_count();
        let parts = shares(features);
        // Bytes for each number: 4 a row, and for each share a block of 16 rows in double precision
        // and room for 32 statistics.
        let bytes = 4 * rows + 8 * (LANES + 32) * parts.len();
        check_memory(bytes as f64 * features.numbers() as f64, "the features")
            .map_err(|_| FitError::OutOfMemory)?;
        let mut columns = centres(features, control)?;
        let tile = |part: &Range<usize>| dispatch!(Level::new(), simd => tile(simd, features, part.clone(), &columns, control));
        let tiled: Vec<_> = parts.par_iter().map(tile).collect::<Result<_, _>>()?;
        let mut shares = Vec::new();
        let mut all_outliers = Outliers::default();
        for (Tiled { tiles, row_weights, sums, outliers }, part) in tiled.into_iter().zip(parts) {
            for (column, [squares, sizes]) in columns.iter_mut().zip(sums) {
                column.variance += squares / rows as f64;
                column.mean_deviation += sizes / rows as f64;
            }
            all_outliers.append(outliers);
            shares.push(Share {
                tiles,
                row_weights,
                rows: part.clone(),
                indicators: indicators.of(part, rows),
            });
        }
        columns.extend(indicator_columns(indicators, rows));
        columns.push(Column {
            mean: 0.0,
            shrink: 1.0,
            variance: 1.0,
            mean_deviation: 1.0,
            radius: 1.0,
        });
        Ok(Self { rows, columns, numbers: features.numbers(), shares, outliers: all_outliers })
    }

    /// `weights` (columns × classes) as the kernel takes them.
    ///
    /// Centring an indicator would fill in its zeros. So the kernel sees it as it is, with weight
    /// w·`shrink`, and w·`shrink`·`mean` is subtracted from the intercept.
    fn for_kernel(&self, weights: ArrayView2<f64>) -> ByFeature<f32> {
        let indicators = self.indicator_columns();
        let (of_numbers, rest) = weights.split_at(Axis(0), self.numbers);
        let mut intercepts = rest.row(indicators.len()).to_owned();
        let mut of_indicators = Vec::new();
        for (column, weights) in indicators.iter().zip(rest.rows()) {
            intercepts.scaled_add(-column.mean * column.shrink, &weights);
            of_indicators.extend(weights.iter().map(|weight| (weight * column.shrink) as f32));
        }
        let tiled = of_numbers.iter().chain(&intercepts).map(|&weight| weight as f32).collect();
        ByFeature { tiled, indicators: of_indicators }
    }

    fn indicator_columns(&self) -> &[Column] {
        &self.columns[self.numbers..self.columns.len() - 1]
    }

    /// The scores of `rows`, which are in ascending order, row by row.
    pub(super) fn scores(
        &self,
        weights: ArrayView2<f64>,
        rows: &[usize],
        control: &Control,
    ) -> Result<Vec<f32>, FitError> {
        let classes = weights.ncols();
        let single = self.for_kernel(weights);
        let mut scores = room_for(rows.len() * classes)?;
        for share in &self.shares {
            let [first, end] =
                [share.rows.start, share.rows.end].map(|at| rows.partition_point(|&row| row < at));
            let rows = &rows[first..end];
            dispatch!(Level::new(), simd => {
                kernel::append_scores(simd, share, &single, classes, rows, &mut scores, control)
            });
        }
        if control.is_cancelled() { Err(FitError::Cancelled) } else { Ok(scores) }
    }

    pub(super) fn weigh_outliers(&mut self, weighting: Weighting) {
        self.outliers.weighting = weighting;
        for (row, weight) in self.outliers.weights() {
            let share = self.shares.partition_point(|share| share.rows.end <= row);
            let share = &mut self.shares[share];
            let at = row - share.rows.start;
            share.row_weights[at / LANES].0[at % LANES] = weight;
        }
    }

    /// The mean loss at `weights` (columns × classes), and its gradient in the same order.
    pub(super) fn mean_loss(
        &self,
        level: Level,
        weights: ArrayView2<f64>,
        labels: &[usize],
        targets: &Targets,
        control: &Control,
    ) -> (f64, Vec<f64>) {
        let classes = weights.ncols();
        let indicators = self.indicator_columns();
        let single = self.for_kernel(weights);
        let sums = self.shares.par_iter().map(|share| {
            dispatch!(level, simd => kernel::total_loss(simd, share, labels, &single, classes, targets, control))
        });
        let each = (self.rows as f64).recip();
        let mut loss = 0.0;
        let mut gradient = vec![0.0; weights.len()];
        for (part, slopes) in
            sums.collect::<Vec<_>>().into_iter().take_while(|_| !control.is_cancelled())
        {
            loss += part * each;
            let (of_numbers, of_intercept) = slopes.tiled.split_at(self.numbers * classes);
            let slopes = of_numbers.iter().chain(&slopes.indicators).chain(of_intercept);
            gradient.iter_mut().zip(slopes).for_each(|(total, slope)| *total += slope * each);
        }
        let (of_indicators, of_intercept) =
            gradient[self.numbers * classes..].split_at_mut(indicators.len() * classes);
        for (column, slopes) in indicators.iter().zip(of_indicators.chunks_exact_mut(classes)) {
            for (slope, intercept) in slopes.iter_mut().zip(&*of_intercept) {
                *slope = (*slope - column.mean * intercept) * column.shrink;
            }
        }
        (loss, gradient)
    }
}

fn shares(features: &dyn Features) -> Vec<Range<usize>> {
    let rows = features.row_count();
    let width = features.numbers() + features.indicators().set.len() / rows;
    let size = rows
        .div_ceil(SHARES)
        .max(MIN_SHARE_CELLS / width.max(1))
        .max(kernel::depth(features.numbers() + 1) * LANES);
    split(0..rows, size.next_multiple_of(LANES)).collect()
}

/// The mean and spread of each indicator, as if it were stored as a column of 0 and 1.
fn indicator_columns(indicators: Indicators, rows: usize) -> impl Iterator<Item = Column> {
    let mut ones = vec![0; indicators.count];
    for &indicator in indicators.set.iter().filter(|&&at| (at as usize) < indicators.count) {
        ones[indicator as usize] += 1;
    }
    ones.into_iter().map(move |ones: usize| {
        let mean = ones as f64 / rows as f64;
        let spread = mean * (1.0 - mean);
        Column { mean, shrink: 0.5, variance: spread / 4.0, mean_deviation: spread, radius: 1.0 }
    })
}

/// Each number's `mean`, `shrink` and `radius`. A constant one shrinks to 0.
fn centres(features: &dyn Features, control: &Control) -> Result<Vec<Column>, FitError> {
    let bulks = Bulk::of_each(features);
    let offsets =
        |part| dispatch!(Level::new(), simd => offsets(simd, features, part, &bulks, control));
    let parts: Vec<_> = shares(features).into_par_iter().map(offsets).collect();
    let column = |column: usize| {
        let outliers: f64 = parts.iter().map(|[outliers, ..]| outliers[column]).sum();
        let count = features.row_count() as f64 - outliers;
        let sum: f64 = parts.iter().map(|[_, sums, _]| sums[column]).sum();
        let reach = parts.iter().map(|[.., reaches]| reaches[column]).fold(0.0, f64::max);
        let Bulk { median, radius } = bulks[column];
        let mean = median + sum / count.max(1.0);
        let shrink = if reach.is_normal() { 0.5 / reach } else { 0.0 };
        let radius = if outliers > 0.0 { 0.5 * radius / reach } else { f64::INFINITY };
        let found = Column { mean, shrink, radius, ..Column::default() };
        mean.is_finite().then_some(found).ok_or(FitError::NotFinite { column })
    };
    (0..bulks.len()).map(column).collect()
}

#[cfg(test)]
mod tests {
    use ndarray::{Array1, Array2, s};
    use rand::RngExt;

    use super::*;
    use crate::{Loss, NoiseMatrix};

    /// The loss by its definition, in double precision.
    fn naive(
        design: &Array2<f64>,
        labels: &[usize],
        row_weights: &[f64],
        weights: &Array2<f64>,
        loss: Loss,
    ) -> f64 {
        let scores = design.dot(weights);
        let one = |(scores, &y): (ndarray::ArrayView1<f64>, &usize)| {
            let p: Array1<f64> = scores.exp() / scores.exp().sum();
            match loss {
                Loss::Plain { .. } => -p[y].ln(),
                Loss::Forward(h) => -p.dot(&h.entries().column(y)).ln(),
                Loss::Backward(h) => -h.inverse().unwrap().row(y).dot(&p.ln()),
            }
        };
        scores
            .rows()
            .into_iter()
            .zip(labels)
            .map(one)
            .zip(row_weights)
            .map(|(loss, w)| loss * w)
            .sum::<f64>()
            / labels.len() as f64
    }

    #[test]
    fn the_kernel_matches_the_definition_at_every_level() {
        let mut rng = hardcase_core::Seed::new(0).rng();
        for (rows, width, classes) in [(15, 2, 2), (16, 1, 3), (17, 4, 6), (700, 3, 4), (65, 2, 11)]
        {
            let mut x = Array2::from_shape_simple_fn((rows, width), || rng.random_range(-5.0..9.0));
            x[[rows - 1, 0]] = 200.0;
            let y: Vec<_> = (0..rows).map(|_| rng.random_range(0..classes)).collect();
            let weights =
                Array2::from_shape_simple_fn((width + 1, classes), || rng.random_range(-4.0..4.0));
            let view = x.view();
            let control = Control::new();
            let mut design = Design::new(&view, Indicators::default(), &control).unwrap();
            design.weigh_outliers(Weighting::Bounded);
            let mut stored = Array2::ones((rows, width + 1));
            for (j, column) in design.columns[..width].iter().enumerate() {
                stored.slice_mut(s![.., j]).assign(&((&x.column(j) - column.mean) * column.shrink));
            }
            let mut row_weights = vec![1.0; rows];
            row_weights[rows - 1] = design.columns[0].radius / stored[[rows - 1, 0]];
            assert_eq!(design.outliers.rows, [rows - 1]);
            let h = NoiseMatrix::pair_flip(classes, 0.3).unwrap();
            for loss in [Loss::Plain { classes }, Loss::Forward(&h), Loss::Backward(&h)] {
                let nudged = |at, step: f64| {
                    let mut weights = weights.clone();
                    weights[at] += step;
                    naive(&stored, &y, &row_weights, &weights, loss)
                };
                let slope = |(at, _)| (nudged(at, 1e-5) - nudged(at, -1e-5)) / 2e-5;
                let slopes: Vec<_> = weights.indexed_iter().map(slope).collect();
                for level in hardcase_core::instruction_sets() {
                    let (value, gradient) = design.mean_loss(
                        level,
                        weights.view(),
                        &y,
                        &Targets::new(loss, &control).unwrap(),
                        &control,
                    );
                    assert!((value - nudged((0, 0), 0.0)).abs() < 1e-5, "{loss:?}");
                    assert!(
                        gradient.iter().zip(&slopes).all(|(a, b)| (a - b).abs() < 1e-5),
                        "{loss:?}"
                    );
                }
            }
        }
    }
}
