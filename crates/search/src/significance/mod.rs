//! Whether the concepts that a search finds are more than chance, and which sets to list.

mod copies;
mod groups;
mod independence;
mod p_value;
mod sets;
mod small_table;
mod study;
mod summed_count;
mod tails;
mod tested;
mod trees;

use std::time::Duration;

use hardcase_core::{Control, Error, Result, Risk, Seed};
use hardcase_cube::Family;
use serde::Serialize;

use crate::sets::{RankedSet, SetSearch};
use crate::{CodedTable, Objective, Search, TreeSearch};
use copies::Originals;
pub use p_value::PValue;
use sets::SetTests;
pub(crate) use study::Study;
use tested::TestedClass;
pub use tested::{FoundSet, Shortlist, Tested};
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
/// whatever the size of the table, its sparsity and its balance. With [`groups`](Self::groups) that
/// holds only as their number grows, but the rows of a group may depend on each other in any way.
///
/// # Method
/// A concept's table of cells and classes gets a test that is exact or conservative in any sample,
/// and its p-value is multiplied by the number of concepts. That bound covers every concept, so the
/// search's objective decides only which ones are tested. [Association](crate::Objective) misses least.
/// The [findings](Significance::findings) are then chosen by forward selection in a logistic model.
#[derive(Clone, Copy, Debug)]
pub struct SignificanceTest<'a> {
    /// The concepts to search, and how to rank them.
    pub search: Search,
    /// The highest acceptable probability of calling noise structure.
    pub level: Risk,
    /// A number for each row. Rows that share one need not be independent.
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
    /// The parities or juntas that each add something to those before them, smallest first. Several
    /// members are listed together only if they interact.
    pub findings: Vec<FoundSet>,
    /// False if more parities of one size seemed significant than a search keeps, so that a weaker
    /// finding may be missing.
    pub all_findings_listed: bool,
    /// The best concepts by the objective. Under association, those whose members are all in findings
    /// come first, and each kind is in order of its evidence.
    pub top: Vec<Tested>,
    /// With strata, the rows of each class that the strata alone would put in each cell of the best
    /// concept. Cells with no rows are left out.
    pub expected: Option<Vec<Vec<f64>>>,
    /// The rows of each class that were tested.
    pub class_totals: Vec<u32>,
    /// The rows in strata that have more than one class. The others are compared with none.
    pub rows_compared: usize,
    /// Whether the search ran to its end. Only a search for trees can stop at a time limit, and
    /// its p-value is valid all the same.
    pub complete: bool,
    /// What [`SignificanceTest::merge`] needs of a shard.
    #[serde(skip)]
    pub shortlist: Shortlist,
}

impl<'a> SignificanceTest<'a> {
    /// Tests at this `level`, with each row as an observation and no time limit. The `seed`
    /// replaces the search's own.
    pub fn new(search: Search, level: Risk, seed: Seed) -> Self {
        Self {
            search: Search { seed, ..search },
            level,
            groups: None,
            equal_rows: None,
            time_limit: None,
        }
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
        let study = Study::new(table, self.groups);
        let TestedClass {
            mut top,
            findings,
            strongest,
            shortlist,
            complete,
            are_all_suspects_kept,
        } = self.search_and_test(&study, control, find_sets)?;

        let p_values = strongest.iter().map(|concept| concept.p_value);
        let p_value = p_values.min().unwrap_or(PValue::from_ln(0.0));
        let p_value_if_copies = self.p_value_if_copies(table, &strongest);
        if table.strata() > 1 && self.search.objective != Objective::Errors {
            for tested in &mut top {
                control.check()?;
                tested.candidate.vote_within_strata(table);
            }
        }
        let strata = table.totals().chunks(table.classes());
        let mixed = strata.filter(|totals| totals.iter().filter(|&&rows| rows > 0).count() > 1);
        Ok(Significance {
            structure: p_value.is_within(self.level),
            p_value,
            p_value_if_copies,
            findings,
            all_findings_listed: are_all_suspects_kept,
            expected: (table.strata() > 1).then(|| top[0].expected(table)),
            top,
            class_totals: table.class_totals(),
            rows_compared: mixed.flatten().sum::<u32>() as usize,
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
        if self.groups.is_some() && classes > groups::MAX_FREEDOM {
            let most = groups::MAX_FREEDOM;
            return Err(Error::limit(format!(
                "a test of groups takes at most {most} classes, not {classes}"
            )));
        }
        Ok(())
    }

    fn search_and_test(
        &self,
        study: &Study,
        control: &Control,
        find_sets: FindSets,
    ) -> Result<TestedClass> {
        let Self { search, level, time_limit, .. } = *self;
        let groups = study.groups.as_ref().filter(|_| search.objective == Objective::Association);
        let thinned = groups.and_then(groups::Groups::thinned);
        let thinned = thinned.map(|rows| study.table.select(&rows));
        let scanned = thinned.as_ref().unwrap_or(study.table);
        if search.class.family == Family::Tree {
            let search =
                TreeSearch { time_limit, anytime: true, ..TreeSearch::like(&search, scanned)? };
            return TreeTests { search, scanned, study, level }.run(control);
        }
        let tests = SetTests::new(search, scanned, study, level)?;
        // Each p-value is corrected for every set, so it holds whichever sets were found.
        let (sets, miss_probability) = find_sets(&tests.search)?;
        let mut outcome = tests.run(sets, &control.stage(1.0 - SEARCH_SHARE))?;
        outcome.top[0].candidate.miss_probability = miss_probability;
        Ok(outcome)
    }

    /// The least p-value of the significant concepts among the `strongest`, if equal rows may be
    /// copies and count once.
    fn p_value_if_copies(&self, table: &CodedTable, strongest: &[Tested]) -> Option<PValue> {
        let mut significant =
            strongest.iter().filter(|it| it.p_value.is_within(self.level)).peekable();
        significant.peek()?;
        let originals = Originals::new(table, self.equal_rows?.iter().copied())?;
        significant.map(|concept| originals.p_value(concept)).min()
    }
}

/// Gives the sets to test, and the probability that a better one was missed.
type FindSets<'a> = &'a dyn Fn(&SetSearch) -> Result<(Vec<RankedSet>, f64)>;
