//! What a search optimises.
//!
//! A concept sorts the rows into cells: the joint levels of a junta's columns, the leaves of a
//! tree, or the two sides of a parity. Every objective is a sum over those cells of a loss that
//! depends only on the cell's count of each class.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// What makes one concept better than another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Objective {
    /// The fewest errors, when each cell predicts its commonest class.
    Errors,
    /// The fewest errors, when every class carries the same total weight.
    Balanced,
    /// The largest Pearson chi-square between the cells and the classes. Unlike the other two, it
    /// sees an effect that changes no cell's prediction.
    Association,
}

/// An [`Objective`], with the class totals of one table filled in.
///
/// Let a cell have n rows, Oᶜ of them in class c, in a table of N rows with Nᶜ in each of C classes.
///
/// | Objective | Weight wᶜ | Loss of the cell |
/// |---|---|---|
/// | Errors | 1 | Σ wᶜOᶜ − max wᶜOᶜ |
/// | Balanced | N / (C·Nᶜ) | The same |
/// | Association | N / Nᶜ | Σ wᶜOᶜ·(1 − Oᶜ/n) |
///
/// The loss for association is a weighted Gini impurity. Pearson's chi-square equals the loss of
/// the whole table as one cell, less the losses of its cells. No loss is negative, and none falls
/// when a row is added.
///
/// With strata, each one is a table of its own, and a cell's loss is the sum over them. Counts are
/// then indexed by `stratum * classes + class`.
#[derive(Clone, Debug)]
pub(crate) struct Loss {
    pub(crate) objective: Objective,
    pub(crate) classes: usize,
    /// wᶜ, indexed as the counts are. A class with no rows in a stratum has weight 0 there.
    pub(crate) weights: Vec<f64>,
}

impl Loss {
    /// The loss for a table with these `totals` in each stratum and class.
    pub(crate) fn new(objective: Objective, classes: usize, totals: &[u32]) -> Self {
        let mut weights = Vec::with_capacity(totals.len());
        for stratum in totals.chunks(classes) {
            let rows = f64::from(stratum.iter().sum::<u32>());
            let present = stratum.iter().filter(|&&total| total > 0).count() as f64;
            weights.extend(stratum.iter().map(|&total| match objective {
                _ if total == 0 => 0.0,
                Objective::Errors => 1.0,
                Objective::Balanced => rows / (present * f64::from(total)),
                Objective::Association => rows / f64::from(total),
            }));
        }
        Self { objective, classes, weights }
    }

    /// The loss of one cell.
    pub(crate) fn of_cell(&self, counts: &[u32]) -> f64 {
        let strata = counts.chunks(self.classes).zip(self.weights.chunks(self.classes));
        strata.map(|(counts, weights)| self.within_stratum(counts, weights)).sum()
    }

    pub(crate) fn within_stratum(&self, counts: &[u32], weights: &[f64]) -> f64 {
        let weighted = counts.iter().zip(weights).map(|(&count, weight)| f64::from(count) * weight);
        match self.objective {
            Objective::Errors | Objective::Balanced => {
                weighted.clone().sum::<f64>() - weighted.fold(0.0, f64::max)
            }
            Objective::Association => {
                let rows = counts.iter().sum::<u32>();
                let others = counts.iter().map(|&count| f64::from(rows - count));
                weighted.zip(others).map(|(own, others)| own * others).sum::<f64>()
                    / f64::from(rows.max(1))
            }
        }
    }
}

impl fmt::Display for Objective {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Errors => "errors",
            Self::Balanced => "balanced",
            Self::Association => "association",
        })
    }
}

impl FromStr for Objective {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(serde::de::value::StrDeserializer::new(name))
    }
}

/// The total of each class, from `counts` that have one entry for each class, then another for each
/// class, and so on.
pub(crate) fn by_class(counts: &[u32], classes: usize) -> Vec<u32> {
    (0..classes).map(|class| counts[class..].iter().step_by(classes).sum()).collect()
}
