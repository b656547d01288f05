//! Losses as whole numbers, so that sums and ties do not depend on the order of the work.
//!
//! A leaf's [`Loss`] is its total weight less its *gain*. The gain is the largest weighted count of
//! a class or, for association, Σ wᶜ(Oᶜ)²/n. Both are summed over the strata. Weights are scaled to
//! whole numbers that an `f64` adds exactly.

use crate::objective::{Loss, Objective};

/// A loss, with the penalty for splits, in units of [`Scale::unit`].
pub(super) type Cost = i64;

/// Weights are scaled so that those of all the rows add up to at most 2 to this power. An `f64`
/// holds whole numbers up to 2⁵³, which leaves room for sums of several costs.
const WEIGHT_BITS: u32 = 46;

/// The rows of one class and stratum in a node, which lie next to each other.
#[derive(Clone, Debug)]
pub(super) struct Subclass {
    pub(super) rows: std::ops::Range<usize>,
    pub(super) stratum: usize,
    /// The scaled weight of one row.
    pub(super) weight: f64,
}

pub(super) struct Scale {
    pub(super) objective: Objective,
    /// The cost that stands for a loss of 1, such as one error.
    pub(super) unit: f64,
    /// The cost of each split, which is that of one more leaf.
    pub(super) penalty: Cost,
    /// The most that one more row adds to the cost of any tree.
    pub(super) per_row: Cost,
}

impl Scale {
    /// The scale for a table with these `totals`, where a leaf costs `penalty` times the rows.
    pub(super) fn new(loss: &Loss, totals: &[u32], penalty: f64) -> Self {
        let rows: f64 = totals.iter().copied().map(f64::from).sum();
        let weight: f64 = totals.iter().zip(&loss.weights).map(|(&n, w)| f64::from(n) * w).sum();
        let bits = WEIGHT_BITS.saturating_sub((weight as u64).max(1).ilog2() + 1);
        let unit = (1u64 << bits) as f64;
        let heaviest = (unit * loss.weights.iter().copied().fold(1.0, f64::max)).round() as Cost;
        Self {
            objective: loss.objective,
            unit,
            penalty: ((penalty * rows).min(weight) * unit).round() as Cost,
            // For association, a row of class c adds at most wᶜ(1 − pᶜ)² + Σ wᵈ(pᵈ)², where pᵈ is
            // the share of each other class d in its leaf. That is under twice the largest weight.
            per_row: match loss.objective {
                Objective::Association => 2 * heaviest + 1,
                Objective::Errors | Objective::Balanced => heaviest,
            },
        }
    }

    /// The cost of a leaf that holds `count(g)` rows of each subclass g.
    ///
    /// The vector kernel in `stumps` does the same operations in the same order, so the two agree
    /// to the last bit.
    #[inline]
    pub(super) fn leaf(&self, subclasses: &[Subclass], count: impl Fn(usize) -> u32) -> Cost {
        let mut cost = 0.0;
        let mut next = 0;
        for stratum in strata(subclasses) {
            let [mut rows, mut largest, mut squares] = [0.0_f64; 3];
            for subclass in stratum {
                let count = f64::from(count(next));
                let weighted = count * subclass.weight;
                next += 1;
                cost += weighted;
                rows += count;
                largest = largest.max(weighted);
                squares += weighted * count;
            }
            cost -= match self.objective {
                Objective::Association => (squares / rows.max(1.0)).round_ties_even(),
                Objective::Errors | Objective::Balanced => largest,
            };
        }
        cost as Cost
    }

    /// Whether a leaf's cost is its number of errors, times the unit.
    pub(super) fn counts_errors(&self, subclasses: &[Subclass]) -> bool {
        self.objective == Objective::Errors && strata(subclasses).count() == 1
    }
}

/// The weighted Gini impurity of a leaf, by which greedy methods choose a split.
#[inline]
pub(super) fn impurity(subclasses: &[Subclass], count: impl Fn(usize) -> u32) -> f64 {
    let mut impurity = 0.0;
    let mut next = 0;
    for stratum in strata(subclasses) {
        let [mut sum, mut squares] = [0.0_f64; 2];
        for subclass in stratum {
            let weighted = f64::from(count(next)) * subclass.weight;
            next += 1;
            sum += weighted;
            squares += weighted * weighted;
        }
        impurity += sum - squares / sum.max(1.0);
    }
    impurity
}

#[inline(always)]
pub(super) fn strata(subclasses: &[Subclass]) -> impl Iterator<Item = &[Subclass]> {
    subclasses.chunk_by(|a, b| a.stratum == b.stratum)
}
