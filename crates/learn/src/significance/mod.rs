//! Whether the best concept of a search fits better than chance.

mod copies;
mod stretches;
mod tail;

use std::f64::consts::LN_2;

use hardcase_cube::{Bits, CategoricalSample, Class, Family, Function, Seed};
use hardcase_query::{Result, Risk};
use rand::seq::index;
use rayon::prelude::*;

pub use copies::Copies;

use crate::cells::Cells;
use crate::search::{Ranking, distinct_splits, leaf_errors};
use crate::{Candidate, Progress, Search, Standing};

/// The estimated seconds, on one core, that permutations may take.
const PERMUTATION_BUDGET: f64 = 30.0;
/// Permutations stop once this many have done as well as the real labels.
const EXCEEDANCES: usize = 5;

/// A search, with a test of what it finds against labels that are independent of the rows.
///
/// # Guarantee
/// If the labels are exchangeable, then Pr\[p-value ≤ α\] ≤ α for every α, whatever the rows and the
/// label balance, and however many concepts were tried.
///
/// # Method
/// Given the number of ones, a fixed concept's errors are hypergeometric. The exact tail of the best
/// concept of each size is multiplied by the number of concepts of that size, and by the number of
/// sizes. That union bound is loose when concepts overlap, so a cheap search gives half of the level
/// to it and half to permutations of the labels, which run only if the bound is inconclusive and
/// stop early on noise (Besag and Clifford's sequential p-value). A search that beats no constant has p = 1.
///
/// If some rows look like [`Copies`], the test is repeated without them and the larger p-value stands.
#[derive(Clone, Copy, Debug)]
pub struct SignificanceTest<'a> {
    search: Search,
    level: Risk,
    seed: Seed,
    row_numbers: Option<&'a [u32]>,
}

/// The result of a [`SignificanceTest`].
#[derive(Clone, Debug)]
pub struct Significance {
    /// Whether the p-value is within the level. If not, there may still be structure of another class.
    pub structure: bool,
    /// The p-value, and where it comes from.
    pub evidence: Evidence,
    /// The p-value if no row is a copy.
    pub evidence_on_all_rows: Evidence,
    /// The best concepts on all rows, in order.
    pub top: Vec<Candidate>,
    /// The errors of the better constant on all rows.
    pub constant_errors: usize,
    /// What was done about copies, if there seem to be any, and how many rows that left.
    pub copies: Option<(Copies, usize)>,
}

/// A p-value, corrected for the whole search.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Evidence {
    /// Its natural logarithm, since it may be far below the range of `f64`.
    pub ln_p: f64,
    /// What gave it.
    pub method: Method,
}

/// Where a p-value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// No concept makes fewer errors than a constant.
    NoGain,
    /// The hypergeometric tail of the best concept of this size, with the union bound.
    ExactTail {
        /// The size at which the evidence is strongest.
        size: usize,
    },
    /// Searches on shuffled labels.
    Permutations {
        /// How many were run.
        runs: usize,
        /// How many did as well as the real labels.
        as_good: usize,
    },
}

impl Evidence {
    /// The p-value, rounded up to the least normal `f64` if it is below that.
    pub fn p_value(self) -> f64 {
        libm::exp(self.ln_p).max(f64::MIN_POSITIVE)
    }

    fn is_within(self, level: Risk) -> bool {
        self.ln_p <= libm::log(level.get())
    }
}

impl<'a> SignificanceTest<'a> {
    /// Tests at this `level`. A shard is corrected for the whole search, and runs no permutations.
    pub fn new(search: Search, level: Risk, seed: Seed) -> Self {
        Self { search, level, seed, row_numbers: None }
    }

    /// Says which rows were equal before real columns were cut into levels, so that rows which only
    /// fell into the same bins are not taken for copies. Equal rows have equal numbers.
    #[must_use]
    pub fn with_row_numbers(self, row_numbers: &'a [u32]) -> Self {
        Self { row_numbers: Some(row_numbers), ..self }
    }

    /// Runs the search and the test. `progress` adds up to 1 over each stage: the search, the
    /// permutations if any, and both again if there are copies.
    pub fn run(&self, table: &CategoricalSample, progress: Progress) -> Result<Significance> {
        let ranking = self.search.ranking(table, progress)?;
        let top = ranking.top(table);
        let evidence_on_all_rows = self.evidence(table, &ranking, progress)?;
        let mut evidence = evidence_on_all_rows;

        let equal = match self.row_numbers {
            Some(numbers) => Cells::of_keys(numbers, table.rows()),
            None => Cells::of_points(table.indicators().points()),
        };
        let mut copies = None;
        if let Some((kind, keep)) =
            copies::without_copies(table, &equal, &top[0], self.seed.child(0))
        {
            copies = Some((kind, keep.count_ones()));
            let table = table.select(&keep);
            let without =
                self.evidence(&table, &self.search.top(1).ranking(&table, progress)?, progress)?;
            if without.ln_p >= evidence.ln_p {
                evidence = without;
            }
        }
        let (structure, constant_errors) =
            (evidence.is_within(self.level), leaf_errors(table.indicators()));
        Ok(Significance { structure, evidence, evidence_on_all_rows, top, constant_errors, copies })
    }

    fn evidence(
        &self,
        table: &CategoricalSample,
        ranking: &Ranking,
        progress: Progress,
    ) -> Result<Evidence> {
        let Some(bound) = self.union_bound(table, ranking) else {
            return Ok(Evidence { ln_p: 0.0, method: Method::NoGain });
        };
        let Some(runs) = self.affordable_permutations(table)? else { return Ok(bound) };
        let at_half_level =
            |evidence: Evidence| Evidence { ln_p: (evidence.ln_p + LN_2).min(0.0), ..evidence };
        if at_half_level(bound).is_within(self.level) {
            return Ok(at_half_level(bound));
        }
        let permuted = self.permutations(table, ranking.least_errors(), runs, progress)?;
        Ok(at_half_level(if permuted.ln_p <= bound.ln_p { permuted } else { bound }))
    }

    /// The least corrected tail over the sizes, if any concept beats the constants.
    fn union_bound(&self, table: &CategoricalSample, ranking: &Ranking) -> Option<Evidence> {
        let (sample, class) = (table.indicators(), self.search.class_on(table));
        let corrected = |standing: Standing| {
            let Candidate { concept, columns, .. } = ranking.candidate(table, standing);
            let (size, ln_sets) =
                (standing.size, tail::ln_choose(self.search.choices(table), standing.size));
            // The weights 1/concepts depend on the rows alone, and add up to at most 1 at each size.
            let ln_concepts = match class.family {
                Family::Parity => ln_sets + LN_2,
                Family::Junta => ln_sets + LN_2 * Cells::of_columns(table, &columns).count() as f64,
                Family::Tree => Class::tree(size).ln_size(distinct_splits(sample).len()),
            };
            let (ones, drawn) =
                (sample.labels().count_ones(), concept.eval(sample.points()).count_ones());
            let ln_tail = tail::ln_hypergeometric_tail(
                sample.len(),
                ones,
                drawn,
                (ones + drawn - standing.errors) / 2,
            );
            let ln_p = ln_tail + ln_concepts + libm::log(class.k as f64);
            Evidence { ln_p: ln_p.min(0.0), method: Method::ExactTail { size } }
        };
        let gains =
            ranking.best_by_size().into_iter().filter(|best| best.errors < leaf_errors(sample));
        gains.map(corrected).min_by(|a, b| a.ln_p.total_cmp(&b.ln_p))
    }

    /// Up to 10/α permutations, if the budget allows the 2/α that could reach half the level.
    fn affordable_permutations(&self, table: &CategoricalSample) -> Result<Option<usize>> {
        let each = self.search.estimate(table)?.as_secs_f64() + 1e-8 * table.rows() as f64;
        let runs = (PERMUTATION_BUDGET / each).min(10.0 / self.level.get());
        Ok((!self.search.is_sharded() && runs > 2.0 / self.level.get() + 1.0)
            .then_some(runs as usize))
    }

    fn permutations(
        &self,
        table: &CategoricalSample,
        errors: usize,
        most: usize,
        progress: Progress,
    ) -> Result<Evidence> {
        let _span = tracing::debug_span!("permutations", most).entered();
        let (rows, ones) = (table.rows(), table.indicators().labels().count_ones());
        let does_as_well = |run: usize| {
            let labels = Bits::from_ones(
                rows,
                index::sample(&mut self.seed.child(1).child(run as u64).rng(), rows, ones),
            );
            let ranking = self.search.top(1).ranking(&table.with_labels(labels), &|_| ())?;
            progress(1.0 / most as f64);
            Ok(ranking.least_errors() <= errors)
        };
        let evidence = |p, runs, as_good| Evidence {
            ln_p: libm::log(p),
            method: Method::Permutations { runs, as_good },
        };
        let (mut runs, mut as_good) = (0, 0);
        while runs < most {
            // Batches grow, and are read in order, so where the count stops does not depend on them.
            let batch = runs..most.min(runs + EXCEEDANCES.max(runs / 4));
            for outcome in batch.into_par_iter().map(does_as_well).collect::<Result<Vec<bool>>>()? {
                (runs, as_good) = (runs + 1, as_good + usize::from(outcome));
                if as_good == EXCEEDANCES {
                    return Ok(evidence(as_good as f64 / runs as f64, runs, as_good));
                }
            }
        }
        Ok(evidence((as_good + 1) as f64 / (runs + 1) as f64, runs, as_good))
    }
}
