//! Where most values of a feature lie, and which values are far outliers.

use super::Features;

/// The radius of the bulk, in units of the upper quartile of the distances from the median. That
/// is 23 standard deviations of a normal feature. Of 6, 10, 20 and 40, the smaller did better on
/// spoilt tables, but 6 and 10 cost accuracy on the unspoilt tables of `docs/label-noise.md`.
const FENCE: f64 = 20.0;

/// The interval around a feature's median outside which a value is an *outlier*.
///
/// Up to a quarter of the values may be arbitrarily far out without widening it. A feature that is
/// mostly one value is measured by its other values, and up to half of those may be far out. It is
/// estimated from a fixed sample of at most 512 rows. A feature that is constant in that sample has
/// no outliers.
#[derive(Clone, Copy, Debug)]
pub struct Bulk {
    pub(super) median: f64,
    pub(super) radius: f64,
}

impl Bulk {
    /// The bulk of a feature that has this `value` in each of its `rows`. NaN is a gap.
    pub fn new(rows: usize, value: impl Fn(usize) -> f64) -> Self {
        Self::of_sample(sample(rows).map(value).collect())
    }

    /// Whether `value` is neither an outlier nor NaN.
    pub fn contains(self, value: f64) -> bool {
        (value - self.median).abs() <= self.radius
    }

    /// One for each number of the `features`.
    pub(super) fn of_each(features: &dyn Features) -> Vec<Self> {
        let rows = sample(features.row_count());
        let mut columns = vec![Vec::new(); features.numbers()];
        columns.iter_mut().for_each(|values| values.reserve(rows.len()));
        for row in rows {
            let row = features.block(row..row + 1);
            columns.iter_mut().zip(&row).for_each(|(values, &value)| values.push(value));
        }
        columns.into_iter().map(Self::of_sample).collect()
    }

    fn of_sample(mut values: Vec<f64>) -> Self {
        values.retain(|value| !value.is_nan());
        let Some(last) = values.len().checked_sub(1) else {
            return Self { median: 0.0, radius: f64::INFINITY };
        };
        let median = *values.select_nth_unstable_by(last / 2, f64::total_cmp).1;
        // The bits of numbers that are not negative are in their order, and compare faster.
        let mut distances: Vec<_> =
            values.into_iter().map(|x| (x - median).abs().to_bits()).collect();
        let ties = distances.iter().filter(|&&distance| distance == 0).count();
        if ties > last {
            return Self { median, radius: f64::INFINITY };
        }
        let rank = (3 * last / 4).max(ties.midpoint(last));
        Self { median, radius: FENCE * f64::from_bits(*distances.select_nth_unstable(rank).1) }
    }
}

/// One in 32 of the `rows`, but from 64 to 512 of them. Steps of the golden ratio spread them
/// evenly, and fall in with no period of the table.
pub(crate) fn sample(rows: usize) -> impl ExactSizeIterator<Item = usize> {
    let size = (rows / 32).clamp(64, 512).min(rows);
    let step = (5.0_f64.sqrt() - 1.0) / 2.0;
    let spread = move |at: usize| ((at as f64 * step).fract() * rows as f64) as usize;
    (0..size).map(move |at| if size == rows { at } else { spread(at) })
}
