//! Is the class associated with a few of the columns, or does the table show only what chance gives?

mod finding;
mod finding_text;
mod observations;
mod refutation;
mod shards;
mod text;

use std::borrow::Cow;
use std::time::Duration;

use hardcase_core::{Control, Result, Risk, Seed, Shard};
use hardcase_cube::Family;
use hardcase_search::{CodedTable, Objective, Search, Significance, SignificanceTest};
use hardcase_table::{Columns, Table};
use serde::{Deserialize, Serialize};

use crate::inapplicable::refuse;
use crate::searching::{Levels, search_of, usual_time_limit};
pub use finding::{Finding, FindingCell};
use observations::Observations;
pub use observations::{Gaps, Group, Repeats};
pub use refutation::{Ranked, RefuteReport, RefuteVerdict};
pub use shards::Part;

/// Searches every parity, junta or tree of a table's columns, and tests what it finds.
///
/// # Guarantee
/// That of [`SignificanceTest`]: noise is called structure with probability at most `level`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Refute {
    /// The kind of concept: a parity (an XOR of columns, for two classes), a junta (any function of
    /// k columns), or a tree.
    pub family: Family,
    /// The most columns of a parity or junta, or the depth of a tree. The default is any number for
    /// a parity, and otherwise 3.
    pub k: Option<usize>,
    /// What ranks the concepts.
    pub objective: Objective,
    /// The highest acceptable probability of calling noise structure.
    pub level: Risk,
    /// How many of the best concepts to list.
    pub top: usize,
    /// Columns, such as a site, that are not searched. Rows are compared only with those that agree
    /// on all of them.
    pub given: Vec<String>,
    /// Whether equal rows are separate observations, or copies that count once. By default they are
    /// observations, and a verdict that depends on that says so.
    pub repeats: Option<Repeats>,
    /// A column, such as a patient's number, whose rows may depend on each other. All are used, and
    /// the p-values are then large-sample ones.
    pub group: Option<Group>,
    /// Leave out a row that lacks one of a set's columns, or test a gap as a value of its own.
    pub gaps: Gaps,
    /// Search only part I/N of the parities or juntas, counting from 0.
    ///
    /// [`merge`](Self::merge) joins the parts.
    pub shard: Option<Shard>,
    /// The seconds that a search for trees may take, or `inf`.
    ///
    /// `None` is no limit.
    #[serde(with = "crate::options::in_seconds")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<f64>"))]
    pub time_limit: Option<Duration>,
    /// Never sample rows, as a long search for the parity with the fewest errors otherwise may.
    pub exhaustive: bool,
    /// The seed of the rows that a long search for the parity with the fewest errors samples.
    pub seed: Seed,
}

impl Refute {
    /// The defaults.
    pub fn new(family: Family) -> Self {
        Self {
            family,
            k: None,
            objective: Objective::Association,
            level: Risk::constant(0.01),
            top: 1,
            given: Vec::new(),
            repeats: None,
            group: None,
            gaps: Gaps::Skip,
            shard: None,
            time_limit: usual_time_limit(family),
            exhaustive: false,
            seed: Seed::default(),
        }
    }

    /// How to read a table for this job: as `columns` says, with the [`group`](Self::group) column
    /// taken as it is written, and with a measured label cut at its quartiles, or for a parity at its
    /// median.
    pub fn columns(&self, mut columns: Columns) -> Columns {
        if let Some(Group::Column(name)) = &self.group {
            columns.categorical.push(name.clone());
        }
        columns.label_ranges.get_or_insert(if self.family == Family::Parity { 2 } else { 4 });
        columns
    }

    /// Searches and tests.
    ///
    /// # Errors
    /// `Parameter` for an option that is out of range or does not apply, `Data` for a column that
    /// is not there or cannot be searched, `Limit` for a search of over a week, and `Cancelled`.
    pub fn run(&self, table: &Table, control: &Control) -> Result<RefuteReport> {
        self.with_test(table, control, |test, coded, _| test.run(coded, control))
    }

    /// Exactly the result of the whole search, from the [`part`](RefuteReport::part) of each shard.
    /// The table and the options must be those of the shards.
    ///
    /// # Errors
    /// As [`run`](Self::run), and `Data` if a shard is missing, repeated or from another search.
    pub fn merge(&self, table: &Table, parts: &[Part], control: &Control) -> Result<RefuteReport> {
        let whole = Self { shard: None, ..self.clone() };
        whole.with_test(table, control, |test, coded, fingerprint| {
            test.merge(coded, &shards::shortlists(parts, &fingerprint())?, control)
        })
    }

    fn with_test(
        &self,
        whole_table: &Table,
        control: &Control,
        run: impl FnOnce(SignificanceTest, &CodedTable, &dyn Fn() -> String) -> Result<Significance>,
    ) -> Result<RefuteReport> {
        let mut table = Cow::Borrowed(whole_table);
        let observations = Observations::new(
            &mut table,
            &self.given,
            self.repeats,
            self.group.as_ref(),
            self.gaps,
        )?;
        let mut levels = Levels::of(&table, control)?;
        if self.group.is_none() && self.repeats.is_none() {
            table.check_no_groups()?;
        }
        if let Some(kept) = &observations.kept {
            levels.coded = levels.coded.select(kept);
        }
        if self.gaps == Gaps::Skip {
            levels.coded = levels.coded.skipping_gaps();
        }
        if let Some(strata) = &observations.strata {
            levels.coded = levels.coded.stratified(strata)?;
        }
        let class = levels.class(self.family, self.k);
        let search = Search {
            objective: self.objective,
            top: self.top,
            shard: self.shard.unwrap_or_default(),
            ..search_of(class, self.seed.child(1), self.exhaustive)?
        };
        let is_misplaced = self.time_limit.is_some() && self.family != Family::Tree;
        refuse("only a search for trees can stop early", [("time_limit", is_misplaced)])?;
        let test = SignificanceTest {
            groups: observations.groups.as_deref(),
            equal_rows: observations.equal_rows.as_deref(),
            time_limit: self.time_limit,
            ..SignificanceTest::new(search, self.level, search.seed)
        };
        let options = format!(
            "{class:?} {:?} {} {:?} {} {}",
            self.gaps, self.objective, self.level, self.top, self.seed
        );
        let fingerprint = || shards::fingerprint(&options, &levels, &observations);
        let found = run(test, &levels.coded, &fingerprint)?;

        let part = self.shard.map(|shard| Part::new(shard, fingerprint(), found.shortlist.clone()));
        let setting = refutation::Setting {
            class,
            objective: self.objective,
            level: self.level,
            gaps: self.gaps,
            part,
        };
        Ok(RefuteReport::new(setting, &found, &levels, &observations))
    }
}
