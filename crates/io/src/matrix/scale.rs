//! What a matrix's numbers are, judging by their sums.

use std::fmt;

use ndarray::{Array1, Axis};

use super::grid::Grid;
use super::options::{Entries, TrueClass};
use crate::Result;
use hardcase_core::text::quoted;

/// Counts up to here are exact in `f64`, and their sums fit a `u64`.
const MAX_COUNT: f64 = 1e12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scale {
    Probabilities,
    Percentages,
    /// Whole numbers that sum to about 100 for each class.
    PercentagesOrCounts,
    Counts,
    /// Shares of all examples, or counts that are weighted or averaged.
    Weights,
}

impl Scale {
    /// The rows of `grid` are the true classes: for certain if the `axis` is known, else by default.
    pub(super) fn of(
        grid: &Grid,
        axis: Option<TrueClass>,
        stated: Option<Entries>,
    ) -> Result<Self> {
        let sums = grid.entries.sum_axis(Axis(1));
        let column_sums = grid.entries.sum_axis(Axis(0));
        let is_whole = grid.entries.iter().all(|x| x.fract() == 0.0 && *x <= MAX_COUNT);
        let may_count = is_whole && !grid.percent_signs && stated != Some(Entries::Probabilities);
        let total = if grid.percent_signs || sums.mean() >= Some(1.5) { 100.0 } else { 1.0 };
        let slack = rounding(grid, total);
        let miss = |&sum: &f64| if sum == 0.0 { 0.0 } else { (sum / total - 1.0).abs() };
        let [row_miss, column_miss] =
            [&sums, &column_sums].map(|sums| sums.iter().map(miss).fold(0.0, f64::max));

        let columns_fit_better =
            column_miss <= slack && row_miss > slack.min(4.0 * column_miss + 1e-6);
        let all_equal = |sums: &Array1<f64>| sums.iter().all(|&sum| sum == sums[0]);
        let columns_are_balanced = may_count && all_equal(&column_sums) && !all_equal(&sums);
        if axis.is_none() && (columns_fit_better || columns_are_balanced) {
            let sum = if columns_fit_better { total } else { column_sums[0] };
            let cause = format!(
                "its columns sum to about {sum} and its rows do not, so the true class may be in the columns"
            );
            return Err(grid.error(cause).with_hint("true_class", "columns or rows says which"));
        }
        let counts = if may_count { Self::Counts } else { Self::Weights };
        let is_shares = (sums.sum() / total - 1.0).abs() <= slack && column_miss > slack;
        match sums.iter().position(|sum| miss(sum) > slack) {
            _ if stated == Some(Entries::Counts) => Ok(counts),
            None if total == 1.0 => Ok(Self::Probabilities),
            None if may_count => Ok(Self::PercentagesOrCounts),
            None => Ok(Self::Percentages),
            Some(_) if stated.is_none() && (may_count || is_shares) => Ok(counts),
            Some(stray) => {
                let line = if axis == Some(TrueClass::Columns) { "column" } else { "row" };
                let class = quoted(&grid.class_name(stray));
                let cause = format!(
                    "the {line} of class {class} sums to {}, not to {total}",
                    sums[stray] as f32
                );
                Err(grid.error(cause).with_hint("entries", "counts takes weights with any sum"))
            }
        }
    }

    pub(super) fn could_be_counts(self) -> bool {
        matches!(self, Self::PercentagesOrCounts | Self::Counts)
    }
}

/// The share of `total` by which a row may miss it: one unit of the last digit for each entry.
fn rounding(grid: &Grid, total: f64) -> f64 {
    let is_multiple = |x: f64| (x - x.round()).abs() < 1e-6;
    let is_unit = |unit: &f64| grid.entries.iter().all(|x| is_multiple(x / (unit * total)));
    let last_digit = [1e-2, 1e-3, 1e-4].into_iter().find(is_unit).unwrap_or(1e-5);
    (grid.entries.nrows() as f64 * last_digit).min(0.1) + 1e-9
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Probabilities => "probabilities",
            Self::Percentages => "percentages",
            Self::PercentagesOrCounts => "whole percentages or counts",
            Self::Counts => "counts",
            Self::Weights => "weights, scaled to sum to 1 for each class",
        })
    }
}
