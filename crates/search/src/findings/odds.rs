//! The odds of a class in one cell, against its odds in another.

use std::collections::BTreeMap;

use libm::exp;
use serde::Serialize;

use crate::contingency::Contingency;

/// The standard deviations on either side of a 95% interval.
const Z: f64 = 1.959_964;

/// An odds ratio. Within strata it is Mantel and Haenszel's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OddsRatio {
    /// The estimate.
    pub ratio: f64,
    /// A large-sample 95% interval, which does not allow for the search.
    pub interval: [f64; 2],
}

/// The sums of Robins, Breslow and Greenland (1986), over the strata's 2×2 tables with counts a, b,
/// c and d out of n. For one stratum their variance is Woolf's 1/a + 1/b + 1/c + 1/d.
#[derive(Clone, Copy, Default)]
struct Sums {
    /// Σ R and Σ S, where R = ad/n and S = bc/n.
    r: f64,
    s: f64,
    /// Σ PR, Σ (PS + QR) and Σ QS, where P = (a + d)/n and Q = 1 − P.
    weighted: [f64; 3],
}

impl Sums {
    fn add(&mut self, [a, b, c, d]: [f64; 4]) {
        let n = a + b + c + d;
        let (r, s, p, q) = (a * d / n, b * c / n, (a + d) / n, (b + c) / n);
        let [pr, mixed, qs] = self.weighted;
        let weighted = [pr + p * r, mixed + p * s + q * r, qs + q * s];
        *self = Self { r: self.r + r, s: self.s + s, weighted };
    }

    fn odds_ratio(self, design_effect: f64) -> Option<OddsRatio> {
        let Self { r, s, weighted: [pr, mixed, qs] } = self;
        let variance = (pr / (r * r) + mixed / (r * s) + qs / (s * s)) / 2.0;
        let (ratio, factor) = (r / s, exp(Z * (variance * design_effect).sqrt()));
        (r * s > 0.0).then_some(OddsRatio { ratio, interval: [ratio / factor, ratio * factor] })
    }
}

/// The cell to compare the others with: the first that has at least half of the mean of the `sizes`.
pub(super) fn reference(sizes: &[u32]) -> usize {
    let rows: u32 = sizes.iter().sum();
    sizes.iter().position(|&size| 2 * size as usize * sizes.len() >= rows as usize).unwrap_or(0)
}

/// For each cell and class, the odds of that class against the `reference` cell's. The cells are
/// numbered from 0, and none is empty.
pub(super) fn odds_ratios(
    contingency: &Contingency,
    reference: usize,
    design_effect: f64,
) -> Vec<Vec<Option<OddsRatio>>> {
    let is_one_table = contingency.strata().count() == 1;
    let mut sums: BTreeMap<u64, Vec<Sums>> = BTreeMap::new();
    for stratum in contingency.strata() {
        let base = stratum.cells().find(|&(cell, _)| cell == reference as u64);
        for (cell, counts) in stratum.cells() {
            let sums = sums.entry(cell).or_insert_with(|| vec![Sums::default(); counts.len()]);
            let Some((_, base)) = base.filter(|_| cell != reference as u64) else { continue };
            let [rows, base_rows] = [counts, base].map(|counts| counts.iter().sum::<u32>());
            for ((sums, &own), &other) in sums.iter_mut().zip(counts).zip(base) {
                let table = [own, rows - own, other, base_rows - other];
                // Haldane's half a row keeps the ratio finite.
                let half = if is_one_table && table.contains(&0) { 0.5 } else { 0.0 };
                sums.add(table.map(|count| f64::from(count) + half));
            }
        }
    }
    let of_cell =
        |sums: Vec<Sums>| sums.iter().map(|sums| sums.odds_ratio(design_effect)).collect();
    sums.into_values().map(of_cell).collect()
}
