//! A finding in the words of its table.

use hardcase_core::argmax;
use hardcase_search::{FoundSet, PValue, Partition};
use serde::Serialize;

use crate::concept::NamedConcept;
use crate::searching::Levels;

/// A column, or a set of columns that interact, which adds something to the findings before it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Finding {
    /// The columns, counting from 0 without the labels and the ignored columns.
    pub variables: Vec<usize>,
    /// Their names.
    pub names: Vec<String>,
    /// The p-value of what it adds, corrected for the whole search.
    pub p_value: f64,
    /// Its logarithm.
    pub log10_p_value: f64,
    /// Whether that p-value holds in any sample, and not only in a large one.
    pub exact: bool,
    /// For several columns, the large-sample p-value of what they add beyond their own effects on the
    /// log odds. It is not corrected for the search.
    pub interaction_p_value: Option<f64>,
    /// The names in other sets of its size, which are significant only until it is allowed for.
    /// Any of them may be the real cause.
    pub proxies: Vec<Vec<String>>,
    /// The class whose odds the cells compare: the last if the classes have an order, and otherwise
    /// the one that differs most between the cells.
    pub odds_of: String,
    /// The combinations of its columns' values, or the sides of a parity.
    pub cells: Vec<FindingCell>,
}

/// The rows in one cell of a finding.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FindingCell {
    /// What they all meet.
    pub conditions: Vec<String>,
    /// How many are in each class.
    pub counts: Vec<u32>,
    /// Their odds of the class `odds_of`, over the odds in the reference cell, which has 1. It allows
    /// for strata, and not for other findings. Where the strata leave it undefined, there is none.
    pub odds_ratio: Option<f64>,
    /// Its large-sample 95% interval, not corrected for the search. The reference cell has none.
    pub odds_ratio_interval: Option<Vec<f64>>,
}

impl Finding {
    /// `features` has each column's place among those that the table came with.
    pub(super) fn new(found: &FoundSet, levels: &Levels, features: &[usize]) -> Self {
        let NamedConcept { names, mut cells, .. } = NamedConcept::new(found, levels);
        // A parity is worded with its odd side first.
        if let Partition::Parity { .. } = found.partition {
            cells.reverse();
        }
        let labels = levels.table.labels();
        let class = match labels.is_ordered() {
            true => labels.classes().len() - 1,
            false => most_affected(&Vec::from_iter(cells.iter().map(|cell| &cell.counts[..]))),
        };
        let cells =
            cells.into_iter().zip(&found.odds_ratios).enumerate().map(|(place, (cell, odds))| {
                let of_reference = (place == found.reference).then_some(1.0);
                FindingCell {
                    conditions: cell.conditions,
                    counts: cell.counts,
                    odds_ratio: of_reference.or(odds[class].map(|odds| odds.ratio)),
                    odds_ratio_interval: odds[class].map(|odds| odds.interval.into()),
                }
            });
        let named =
            |columns: &Vec<usize>| columns.iter().map(|&at| levels.name(at).into()).collect();
        Self {
            variables: found.columns.iter().map(|&column| features[column]).collect(),
            names,
            p_value: found.p_value.get(),
            log10_p_value: found.p_value.log10(),
            exact: found.is_exact,
            interaction_p_value: found.interaction_p_value.map(PValue::get),
            proxies: found.proxies.iter().map(named).collect(),
            odds_of: labels.classes()[class].clone(),
            cells: cells.collect(),
        }
    }
}

/// The class that adds most to Pearson's statistic for these `cells`. Of two, that is the rarer.
fn most_affected(cells: &[&[u32]]) -> usize {
    let size = |counts: &[u32]| f64::from(counts.iter().sum::<u32>());
    let rows: f64 = cells.iter().map(|counts| size(counts)).sum();
    let chi_square = |class: usize| {
        let share = cells.iter().map(|counts| f64::from(counts[class])).sum::<f64>() / rows;
        let term = |counts: &&[u32]| {
            let expected = (share * size(counts)).max(f64::MIN_POSITIVE);
            (f64::from(counts[class]) - expected).powi(2) / expected
        };
        // In single precision, two classes of one size tie, and the first is taken.
        cells.iter().map(term).sum::<f64>() as f32
    };
    argmax((0..cells[0].len()).map(chi_square))
}
