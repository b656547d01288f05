//! What is left of a p-value if equal rows are clusters, and not independent observations.
//!
//! This is the usual correction for a clustered sample. Let ρ be the correlation between the labels
//! of equal rows, beyond what the columns explain. Then n equal rows are worth n/(1 + (n − 1)ρ)
//! independent ones: all n if ρ = 0, and one if they are plain copies. The test is run again on
//! what the rows are worth, and averaged over the uncertainty of that divisor, as an F test does.

use hardcase_core::{Control, Result, Risk, bisect};
use rustc_hash::FxHashMap;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::independence;
use super::p_value::PValue;
use super::tested::Tested;
use super::variances::{Cluster, Variances, cells_of, size, sum_of_squares};
use crate::coded::CodedTable;
use crate::contingency::Contingency;

/// The p-value is averaged over the uncertainty of the variance ratio, in steps that each cover
/// half of the probability that is left. The steps end when what is left is 2 to the minus this
/// times the level. For that remainder, each cluster counts as one row.
const HALVINGS_PAST_THE_LEVEL: i32 = 17;

/// The sets of equal rows of a table.
pub(super) struct Clusters<'a> {
    table: &'a CodedTable<'a>,
    /// The count of each class in each cluster. A cluster is numbered by its first row.
    contingency: Contingency,
}

impl<'a> Clusters<'a> {
    /// Rows of one stratum are equal if their `numbers` are. `None` if no two are.
    pub(super) fn new(table: &'a CodedTable, numbers: &[u32]) -> Option<Self> {
        let mut first_rows = FxHashMap::default();
        let keys = numbers.iter().zip(table.strata_of_rows());
        let first_row: Vec<u64> =
            keys.zip(0..).map(|(key, row)| *first_rows.entry(key).or_insert(row)).collect();
        (first_rows.len() < table.rows())
            .then(|| Self { table, contingency: Contingency::of_rows(table, first_row) })
    }

    /// The p-value of a concept that puts row i in `cells[i]`, once each cluster is reduced to its
    /// effective number of independent rows.
    pub(super) fn p_value(
        &self,
        concept: &Tested,
        cells: &[u64],
        level: Risk,
        control: &Control,
    ) -> Result<PValue> {
        let clusters = self.contingency.strata().flat_map(|stratum| {
            let place = move |row: u64| (stratum.number() as u64, cells[row as usize]);
            stratum.cells().map(move |(row, counts)| Cluster {
                place: place(row),
                row: row as usize,
                counts,
            })
        });
        let mut clusters: Vec<Cluster> = clusters.collect();
        clusters.sort_by_key(|cluster| cluster.place);
        let ln_p = |design_effect: &dyn Fn(f64) -> f64| {
            let contingency = worth(&clusters, self.table.classes(), design_effect);
            (independence::ln_p_value(&contingency) + concept.ln_correction).min(0.0)
        };
        let as_copies = ln_p(&|rows| rows);

        let variances = Variances::new(self.table, &clusters, control)?;
        let Some(law) = variances.freedom().and_then(|freedom| ChiSquared::new(freedom).ok())
        else {
            let is_in_doubt = self.look_like_copies(&clusters);
            return Ok(if is_in_doubt { PValue::from_ln(as_copies) } else { concept.p_value });
        };
        let ratio = variances.ratio();
        // Use ρ only if the variance ratio is significant. In a survey the commonest answers form
        // huge clusters, and even a small ρ that arose by chance would reduce those to a few rows.
        let is_beyond_chance = ratio.is_infinite() || law.sf(ratio * law.freedom()) <= level.get();
        let rho = variances.correlation();
        let design_effect =
            |rows: f64| if is_beyond_chance { 1.0 + (rows - 1.0) * rho } else { ratio };
        // Each step covers half of the probability that is left, and takes the largest ratio within
        // that half, which keeps the average conservative.
        let halvings = HALVINGS_PAST_THE_LEVEL - level.get().log2().max(-200.0).floor() as i32;
        let mut terms = vec![as_copies + libm::log(0.5f64.powi(halvings))];
        for left in (1..=halvings).map(|step| 0.5f64.powi(step)) {
            control.check()?;
            let inflation = law.freedom() / bisect(0.0..law.freedom(), |x| law.cdf(x) < left);
            terms.push(ln_p(&|rows| inflation * design_effect(rows)) + libm::log(left));
        }
        let largest = terms.iter().copied().fold(f64::MIN, f64::max);
        Ok(PValue::from_ln(
            largest + libm::log(terms.iter().map(|term| libm::exp(term - largest)).sum()),
        ))
    }

    /// Whether to treat equal rows as copies when ρ cannot be estimated, because each cell is a
    /// single cluster or a single class. They are taken for copies only if equal rows never differ
    /// in class, and some combination of levels has no row at all.
    fn look_like_copies(&self, clusters: &[Cluster]) -> bool {
        let columns = Vec::from_iter(0..self.table.columns());
        let combinations = self.table.cell_count(&columns).unwrap_or(u64::MAX);
        clusters.iter().all(|cluster| sum_of_squares(cluster.counts) == 0.0)
            && (clusters.len() as u64) < combinations
    }
}

/// The concept's contingency table, with each cluster's counts divided by the `design_effect` for
/// its size. A cluster then counts as at least one row, and at most all of its rows.
fn worth(clusters: &[Cluster], classes: usize, design_effect: &dyn Fn(f64) -> f64) -> Contingency {
    let mut entries = Vec::new();
    for cell in cells_of(clusters) {
        let mut worth = vec![0.0; classes];
        for &Cluster { counts, .. } in cell {
            let divisor = design_effect(size(counts)).clamp(1.0, size(counts));
            worth
                .iter_mut()
                .zip(counts)
                .for_each(|(worth, &rows)| *worth += f64::from(rows) / divisor);
        }
        let (stratum, number) = cell[0].place;
        entries.extend(
            worth
                .iter()
                .zip(0..)
                .map(|(rows, class)| (stratum, number, class, rows.round() as u32)),
        );
    }
    Contingency::new(classes, entries)
}
