//! What a matrix's numbers are, judging by their sums.

use std::fmt;

use ndarray::{Array1, Axis};

use super::TrueClass;
use super::grid::Grid;
use crate::Result;
use crate::text::quoted;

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
    /// The rows of `grid` are the true classes: for certain if `stated`, else by default.
    pub(super) fn detect(grid: &Grid, stated: Option<TrueClass>) -> Result<Self> {
        let entries = &grid.entries;
        let (sums, other_sums) = (entries.sum_axis(Axis(1)), entries.sum_axis(Axis(0)));
        let written_in =
            |unit: f64| entries.iter().all(|x| (x / unit - (x / unit).round()).abs() < 1e-6);
        let whole = entries.iter().all(|x| x.fract() == 0.0 && *x <= MAX_COUNT);
        let (total, scale) = match sums.sum() / sums.len() as f64 {
            _ if grid.percent_signs => (100.0, Self::Percentages),
            mean if mean < 1.5 => (1.0, Self::Probabilities),
            _ if whole => (100.0, Self::PercentagesOrCounts),
            _ => (100.0, Self::Percentages),
        };
        // Each entry may have lost up to one unit of its last digit.
        let last_digit = [1e-2, 1e-3, 1e-4].into_iter().find(|&unit| written_in(unit * total));
        let slack = (sums.len() as f64 * last_digit.unwrap_or(1e-5)).min(0.1) + 1e-9;
        let off = |sum: f64| if sum == 0.0 { 0.0 } else { (sum / total - 1.0).abs() };
        let worst = |sums: &Array1<f64>| sums.fold(0.0, |worst, &sum| off(sum).max(worst));
        let (error, other_error) = (worst(&sums), worst(&other_sums));
        let counted = whole && !grid.percent_signs;

        let columns_fit_better =
            other_error <= slack && error > slack.min(4.0 * other_error + 1e-6);
        let level = |sums: &Array1<f64>| sums.iter().all(|&sum| sum == sums[0]);
        if stated.is_none()
            && (columns_fit_better || counted && level(&other_sums) && !level(&sums))
        {
            let sum = if columns_fit_better { total } else { other_sums[0] };
            return Err(grid.error(format!(
                "its columns sum to about {sum} and its rows do not, so the true class may be in the \
                 columns; say which with --true-class columns or --true-class rows"
            )));
        }
        let Some(stray) = sums.iter().position(|&sum| off(sum) > slack) else { return Ok(scale) };
        let mostly_off = 2 * sums.iter().filter(|&&sum| off(sum) > slack).count() > sums.len();
        let joint = (sums.sum() / total - 1.0).abs() <= slack;
        let large = !grid.percent_signs && sums.iter().all(|&sum| sum == 0.0 || sum > 2.0);
        match () {
            () if counted => Ok(Self::Counts),
            () if other_error > slack && (joint || mostly_off && large) => Ok(Self::Weights),
            () => {
                let axis = if stated == Some(TrueClass::Columns) { "column" } else { "row" };
                let (class, sum) = (quoted(&grid.class_name(stray)), sums[stray] as f32);
                Err(grid
                    .error(format!("the {axis} of class {class} sums to {sum}, not to {total}")))
            }
        }
    }

    pub(super) fn could_be_counts(self) -> bool {
        matches!(self, Self::PercentagesOrCounts | Self::Counts)
    }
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
