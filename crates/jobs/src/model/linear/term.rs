//! How one column becomes features of a linear classifier.

use std::ops::Range;

use hardcase_core::{Control, Result};
use hardcase_noise::Bulk;
use hardcase_table::{Column, Ordered, Table};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// With more levels than this, a column's indicators are not written out.
const FEW_LEVELS: usize = 8;

/// The features of one column.
// Saved models store a variant by its position, so new ones go last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Term {
    /// The number, with the mean in place of a gap. That mean leaves out the outliers. If the training column had gaps, an indicator
    /// of them follows, so that a gap can say something of its own.
    Number { mean: Option<f64>, has_gaps: bool },
    /// One indicator for each level, or one in all for two levels. The levels are the categories
    /// and, if the training column had gaps, one more for those.
    Categories { categories: Vec<String>, has_gaps: bool, is_sparse: bool },
    /// As for a number, with the [distance](Ordered::distance) of a date or another ordered value
    /// from the `origin`.
    Ordered { origin: Ordered, mean: Option<f64>, has_gaps: bool },
}

impl Term {
    /// The term for each feature. A lift multiplies features, so it needs them all `written_out`.
    pub(crate) fn of_all(table: &Table, written_out: bool, control: &Control) -> Result<Vec<Self>> {
        let term = |column| control.check().map(|()| Self::of(column, written_out));
        table.features().par_iter().map(term).collect()
    }

    fn of(column: &Column, written_out: bool) -> Self {
        let has_gaps = column.missing() > 0;
        if let Some(categories) = column.categories() {
            let is_sparse = !written_out && categories.len() > FEW_LEVELS;
            return Self::Categories { categories: categories.to_vec(), has_gaps, is_sparse };
        }
        let mean = Some(mean_without_outliers(column));
        match column.ordered() {
            Some(values) => Self::Ordered { origin: values.origin(), mean, has_gaps },
            None => Self::Number { mean, has_gaps },
        }
    }

    /// Whether its indicators are kept as indices. Such features follow all the others.
    pub(crate) fn is_sparse(&self) -> bool {
        matches!(self, Self::Categories { is_sparse: true, .. })
    }

    pub(super) fn lacks_mean(&self) -> bool {
        matches!(self, Self::Number { mean: None, .. })
    }

    /// The number of its features.
    pub(crate) fn width(&self) -> usize {
        match self {
            Self::Number { has_gaps, .. } | Self::Ordered { has_gaps, .. } => {
                1 + usize::from(*has_gaps)
            }
            Self::Categories { .. } => self.indicated_levels().len(),
        }
    }

    /// The level for which each of its indicators stands. A number has none.
    pub(crate) fn indicated_levels(&self) -> Range<usize> {
        let Self::Categories { categories, has_gaps, is_sparse } = self else { return 0..0 };
        let levels = categories.len() + usize::from(*has_gaps);
        if levels <= 2 && !is_sparse { 1..2 } else { 0..levels }
    }

    /// What each of its features stands for, in a column of this name.
    pub(crate) fn names(&self, column: &str) -> Vec<String> {
        let gap = format!("{column} is missing");
        match self {
            Self::Number { .. } | Self::Ordered { .. } => {
                [column.into(), gap][..self.width()].to_vec()
            }
            Self::Categories { categories, has_gaps, .. } => {
                let name = |level: usize| match categories.get(level) {
                    Some(category) => format!("{column} = {category}"),
                    None if *has_gaps => gap.clone(),
                    None => format!("{column} is new"),
                };
                self.indicated_levels().map(name).collect()
            }
        }
    }
}

/// One outlier would otherwise make an outlier of every gap that the mean fills.
fn mean_without_outliers(column: &Column) -> f64 {
    let bulk = Bulk::new(column.rows(), |row| {
        let mut value = f64::NAN;
        column.for_each_number(row..row + 1, |x| value = x);
        value
    });
    // Dividing each term first keeps the sum finite.
    let share = 1.0 / column.rows() as f64;
    let (mut sum, mut count) = (0.0, 0_usize);
    column.for_each_number(0..column.rows(), |x| {
        sum += if bulk.contains(x) { x * share } else { 0.0 };
        count += usize::from(bulk.contains(x));
    });
    sum / (count.max(1) as f64 * share)
}
