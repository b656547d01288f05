//! Whether the concepts that a search finds are more than chance, and which columns they need.

mod clusters;
mod independence;
mod p_value;
mod sets;
mod tails;
mod tested;
mod trees;
mod variances;

use std::borrow::Cow;

use hardcase_core::{Control, Error, Result, Risk, Seed};
use hardcase_cube::{Bits, Family};
use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;

use crate::{CodedTable, Entry, Objective, Search, SetSearch, Trees};
use clusters::Clusters;
pub use p_value::PValue;
use sets::SetTests;
use tested::Outcome;
pub use tested::{Shortlist, Tested};
use trees::TreeTests;

/// The share of the progress that goes to the search. The rest is the tests'.
const SEARCH_SHARE: f64 = 0.98;
/// The most rows times classes, since each row may be a cell with a count of every class.
const MAX_COUNTS: usize = 1 << 27;

/// A search, with a test of what it finds against classes that are independent of the rows.
///
/// # Guarantee
/// If the classes are exchangeable within each stratum, then Pr\[p-value ≤ α\] ≤ α for every α,
/// whatever the size of the table, its sparsity and its balance. With the same probability at most,
/// some finding has a column that is independent of the class given the levels of the
/// finding's other columns or, in a parity of over five, given three of them and the parity of all.
///
/// # Method
/// A concept's table of cells and classes gets a test that is exact or conservative in any sample,
/// and its p-value is multiplied by the number of concepts. That bound covers every concept, so the
/// search's objective decides only which ones are tested. [Association](crate::Objective) misses least.
#[derive(Clone, Copy, Debug)]
pub struct SignificanceTest<'a> {
    search: Search,
    level: Risk,
    seed: Seed,
    groups: Option<&'a [u32]>,
    equal_rows: Option<&'a [u32]>,
}

/// The result of a [`SignificanceTest`].
#[derive(Clone, Debug, PartialEq)]
pub struct Significance {
    /// Whether the p-value is within the level. If not, there may still be structure of another class.
    pub structure: bool,
    /// The strongest evidence of any concept.
    pub p_value: PValue,
    /// The p-value if equal rows are clusters. It is there only if there is structure, and the test
    /// was told which rows are equal, and some are.
    pub p_value_if_copies: Option<PValue>,
    /// The significant parities or juntas in which every column is needed: up to 100, strongest first.
    pub findings: Vec<Tested>,
    /// The best concepts by the objective. Under association, findings come before other concepts,
    /// and each in order of their evidence.
    pub top: Vec<Tested>,
    /// With strata, the rows of each class that the strata alone would put in each cell of the best
    /// concept. Cells with no rows are left out.
    pub expected: Option<Vec<Vec<f64>>>,
    /// The rows of each class that were tested.
    pub class_totals: Vec<u32>,
    /// Whether the search ran to its end. Only a search for trees can stop at a time limit, and
    /// its p-value is valid all the same.
    pub complete: bool,
    /// What [`SignificanceTest::merge`] needs of a shard.
    pub shortlist: Shortlist,
}

impl<'a> SignificanceTest<'a> {
    /// Tests at this `level`, with each row as an observation. The `seed` picks the row that stands
    /// for each of the [`groups`](Self::groups), and nothing else.
    pub fn new(search: Search, level: Risk, seed: Seed) -> Self {
        Self { search, level, seed, groups: None, equal_rows: None }
    }

    /// Counts the rows that share a number as one observation, by testing one of them.
    #[must_use]
    pub fn groups(self, numbers: &'a [u32]) -> Self {
        Self { groups: Some(numbers), ..self }
    }

    /// Also asks whether any structure would stand if the rows that share a number were copies.
    #[must_use]
    pub fn equal_rows(self, numbers: &'a [u32]) -> Self {
        Self { equal_rows: Some(numbers), ..self }
    }

    /// Runs the search and the tests. A shard's p-values are corrected for the whole search.
    ///
    /// # Errors
    /// As [`Search::run`], and `Data` unless there is one number of each kind for each row.
    pub fn run(&self, table: &CodedTable, control: impl Into<Control>) -> Result<Significance> {
        let control = control.into();
        self.test(table, &control, |search| search.run(&control.stage(SEARCH_SHARE)))
    }

    /// Exactly what [`run`](Self::run) gives, from the shortlists of all the shards. It takes about
    /// as long as one pass over the table for each set in them.
    ///
    /// # Errors
    /// As [`run`](Self::run), and `Data` if a shortlist cannot be from this search.
    pub fn merge(
        &self,
        table: &CodedTable,
        shards: &[Shortlist],
        control: &Control,
    ) -> Result<Significance> {
        let mut sets: Vec<_> =
            shards.iter().flat_map(|Shortlist(sets)| sets.iter().copied()).collect();
        sets.sort_unstable();
        sets.dedup();
        self.test(table, control, |search| Ok((search.among(&sets, control)?, 0.0)))
    }

    fn test(
        &self,
        table: &CodedTable,
        control: &Control,
        find_sets: impl FnOnce(&SetSearch) -> Result<(Vec<Entry>, f64)>,
    ) -> Result<Significance> {
        if [self.groups, self.equal_rows]
            .iter()
            .flatten()
            .any(|numbers| numbers.len() != table.rows())
        {
            return Err(Error::data("each row needs one number"));
        }
        if table.classes() > 2 && table.rows() * table.classes() > MAX_COUNTS {
            let (rows, classes) = (table.rows(), table.classes());
            return Err(Error::limit(format!(
                "{rows} rows of {classes} classes are too many to test: their product is at most 2²⁷"
            )));
        }
        let tested_rows = self.groups.map(|groups| one_row_of_each(groups, self.seed));
        let table = tested_rows
            .as_ref()
            .map_or(Cow::Borrowed(table), |rows| Cow::Owned(table.select(rows)));
        let table = &*table;
        let Self { search: Search { settings }, level, .. } = *self;
        let Outcome { mut top, findings, strongest, shortlist, complete } =
            match settings.class.family {
                Family::Tree => {
                    TreeTests { trees: &Trees::new(settings, table)?, table, level }.run(control)?
                }
                Family::Parity | Family::Junta => {
                    let tests = SetTests::new(settings, table, level)?;
                    // Each p-value is corrected for every set, so it holds whichever ones were found.
                    let (sets, miss_probability) = find_sets(&tests.search)?;
                    let mut outcome = tests.run(sets, &control.stage(1.0 - SEARCH_SHARE))?;
                    outcome.top[0].candidate.miss_probability = miss_probability;
                    outcome
                }
            };

        let p_values = strongest.iter().map(|concept| concept.p_value);
        let p_value = p_values.min().unwrap_or(PValue::from_ln(0.0));
        let structure = p_value.is_within(self.level);
        let mut p_value_if_copies = None;
        if let Some(numbers) = self.equal_rows.filter(|_| structure) {
            let numbers = match &tested_rows {
                Some(rows) => rows.ones().map(|row| numbers[row]).collect(),
                None => Cow::Borrowed(numbers),
            };
            if let Some(clusters) = Clusters::new(table, &numbers) {
                let clustered = |concept: &Tested| {
                    let cells = concept.cells_of_rows(table);
                    Ok(clusters.p_value(concept, &cells, level, control)?.max(concept.p_value))
                };
                let significant =
                    strongest.iter().filter(|concept| concept.p_value.is_within(level));
                p_value_if_copies =
                    significant.map(clustered).collect::<Result<Vec<_>>>()?.into_iter().min();
            }
        }
        if table.strata() > 1 && settings.objective != Objective::Errors {
            for tested in &mut top {
                control.check()?;
                tested.candidate.vote_within_strata(table);
            }
        }
        let expected = (table.strata() > 1).then(|| top[0].expected(table));
        let class_totals = table.class_totals();
        Ok(Significance {
            structure,
            p_value,
            p_value_if_copies,
            findings,
            top,
            expected,
            class_totals,
            complete,
            shortlist,
        })
    }
}

/// One row of each group, at random: in a sorted file, the first would depend on the class.
fn one_row_of_each(groups: &[u32], seed: Seed) -> Bits {
    let mut rows = Vec::from_iter(0..groups.len());
    rows.shuffle(&mut seed.rng());
    let mut seen = FxHashSet::default();
    Bits::from_ones(groups.len(), rows.into_iter().filter(|&row| seen.insert(groups[row])))
}
