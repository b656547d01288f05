//! Whether the concepts that a search finds are more than chance, and which columns they need.

mod copies;
mod independence;
mod p_value;
mod sets;
mod tails;
mod tested;
mod trees;

use std::time::Duration;

use hardcase_core::{Control, Error, Result, Risk, Seed};
use hardcase_cube::{Bits, Family};
use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::sets::{RankedSet, SetSearch};
use crate::{CodedTable, Objective, Search, TreeSearch};
use copies::Originals;
pub use p_value::PValue;
use sets::SetTests;
use tested::TestedClass;
pub use tested::{Shortlist, Tested};
use trees::TreeTests;

/// The share of the progress that goes to the search. The rest is the tests'.
const SEARCH_SHARE: f64 = 0.98;
/// The most rows times classes. In the worst case each row is a cell of its own, with a count for
/// every class, and this many counts take 512 MB.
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
    /// The concepts to search, and how to rank them.
    pub search: Search,
    /// The highest acceptable probability of calling noise structure.
    pub level: Risk,
    /// Picks the row that stands for each of the [`groups`](Self::groups), and nothing else.
    pub seed: Seed,
    /// A number for each row. Rows that share one count as one observation: only one of them is tested.
    pub groups: Option<&'a [u32]>,
    /// A number for each row, which equal rows share. With it, the test also asks whether any structure
    /// would stand if equal rows were copies.
    pub equal_rows: Option<&'a [u32]>,
    /// How long a search for trees may take. Other searches always run to their end.
    pub time_limit: Option<Duration>,
}

/// The result of a [`SignificanceTest`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Significance {
    /// Whether the p-value is within the level. If not, there may still be structure of another class.
    pub structure: bool,
    /// The strongest evidence of any concept.
    pub p_value: PValue,
    /// The p-value if equal rows count once. It is there only if there is structure, and the [equal
    /// rows](SignificanceTest::equal_rows) may be copies: they never differ in class, and some
    /// combination of levels has no row.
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
    #[serde(skip)]
    pub shortlist: Shortlist,
}

impl<'a> SignificanceTest<'a> {
    /// Tests at this `level`, with each row as an observation and no time limit.
    pub fn new(search: Search, level: Risk, seed: Seed) -> Self {
        Self { search, level, seed, groups: None, equal_rows: None, time_limit: None }
    }

    /// Runs the search and the tests. A shard's p-values are corrected for the whole search.
    ///
    /// # Errors
    /// As [`Search::run`], and `Data` unless there is one number of each kind for each row.
    pub fn run(&self, table: &CodedTable, control: &Control) -> Result<Significance> {
        self.test(table, control, &|search| search.run(&control.stage(SEARCH_SHARE)))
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
        self.test(table, control, &|search| Ok((search.among(&sets, control)?, 0.0)))
    }

    fn test(
        &self,
        table: &CodedTable,
        control: &Control,
        find_sets: FindSets,
    ) -> Result<Significance> {
        self.check(table)?;
        let tested_rows = self.groups.map(|groups| one_row_of_each(groups, self.seed));
        let selected = tested_rows.as_ref().map(|rows| table.select(rows));
        let table = selected.as_ref().unwrap_or(table);
        let TestedClass { mut top, findings, strongest, shortlist, complete } =
            self.search_and_test(table, control, find_sets)?;

        let p_values = strongest.iter().map(|concept| concept.p_value);
        let p_value = p_values.min().unwrap_or(PValue::from_ln(0.0));
        let p_value_if_copies = self.p_value_if_copies(table, tested_rows.as_ref(), &strongest);
        if table.strata() > 1 && self.search.objective != Objective::Errors {
            for tested in &mut top {
                control.check()?;
                tested.candidate.vote_within_strata(table);
            }
        }
        Ok(Significance {
            structure: p_value.is_within(self.level),
            p_value,
            p_value_if_copies,
            findings,
            expected: (table.strata() > 1).then(|| top[0].expected(table)),
            top,
            class_totals: table.class_totals(),
            complete,
            shortlist,
        })
    }

    fn check(&self, table: &CodedTable) -> Result<()> {
        let (rows, classes) = (table.rows(), table.classes());
        if [self.groups, self.equal_rows].iter().flatten().any(|numbers| numbers.len() != rows) {
            return Err(Error::data("`groups` and `equal_rows` need one number for each row"));
        }
        if classes > 2 && rows * classes > MAX_COUNTS {
            return Err(Error::limit(format!(
                "{rows} rows of {classes} classes are too many to test: their product is at most 2²⁷"
            )));
        }
        Ok(())
    }

    fn search_and_test(
        &self,
        table: &CodedTable,
        control: &Control,
        find_sets: FindSets,
    ) -> Result<TestedClass> {
        let Self { search, level, time_limit, .. } = *self;
        if search.class.family == Family::Tree {
            let search =
                TreeSearch { time_limit, anytime: true, ..TreeSearch::like(&search, table)? };
            return TreeTests { search, table, level }.run(control);
        }
        let tests = SetTests::new(search, table, level)?;
        // Each p-value is corrected for every set, so it holds whichever sets were found.
        let (sets, miss_probability) = find_sets(&tests.search)?;
        let mut outcome = tests.run(sets, &control.stage(1.0 - SEARCH_SHARE))?;
        outcome.top[0].candidate.miss_probability = miss_probability;
        Ok(outcome)
    }

    /// The least p-value of the significant concepts among the `strongest`, if equal rows may be
    /// copies and count once. `table` holds only the `tested_rows`, if those are given.
    fn p_value_if_copies(
        &self,
        table: &CodedTable,
        tested_rows: Option<&Bits>,
        strongest: &[Tested],
    ) -> Option<PValue> {
        let mut significant =
            strongest.iter().filter(|it| it.p_value.is_within(self.level)).peekable();
        significant.peek()?;
        let numbers = self.equal_rows?.iter().enumerate();
        let numbers = numbers.filter(|&(row, _)| tested_rows.is_none_or(|rows| rows.get(row)));
        let originals = Originals::new(table, numbers.map(|(_, &number)| number))?;
        significant.map(|concept| originals.p_value(concept)).min()
    }
}

/// Gives the sets to test, and the probability that a better one was missed.
type FindSets<'a> = &'a dyn Fn(&SetSearch) -> Result<(Vec<RankedSet>, f64)>;

/// One row of each group, picked at random. Taking the first would bias the test if the file is
/// sorted by class.
fn one_row_of_each(groups: &[u32], seed: Seed) -> Bits {
    let mut rows = Vec::from_iter(0..groups.len());
    rows.shuffle(&mut seed.rng());
    let mut seen = FxHashSet::default();
    Bits::from_ones(groups.len(), rows.into_iter().filter(|&row| seen.insert(groups[row])))
}
