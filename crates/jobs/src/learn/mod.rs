//! A parity, junta or tree, learned from a table or by queries.

mod from_table;
mod learned;
mod text;

use std::time::Duration;

use hardcase_core::{Control, Result, Seed};
use hardcase_cube::Family;
use hardcase_search::{Objective, Search, TreeSearch};
use hardcase_table::Table;
use serde::{Deserialize, Serialize};

use crate::inapplicable::refuse;
use crate::searching::{DEFAULT_SIZE, Levels, class_of, search_of, usual_time_limit};
#[cfg(feature = "spectra")]
use crate::source::{RISK, Source};
pub use learned::{ByQueries, LearnedConcept, LearnedFrom, OnTable};

/// Learns a concept, and makes a [`Model`](crate::Model) of it.
///
/// An option that does not apply to the family or the source is an error, unless it has its default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Learn {
    /// The kind of concept: a parity (an XOR of columns, for two classes), a junta (any function of
    /// k columns), or a tree.
    pub family: Family,
    /// The most columns of a parity or junta, or the depth of a tree. The default is any number for
    /// a parity, and otherwise 3.
    pub k: Option<usize>,
    /// What is optimised on a table: the errors, the errors with each class weighted equally, or
    /// the chi-square.
    pub objective: Objective,
    /// The seconds after which a search for a tree or halfspace on a table gives its best so far, or
    /// `inf`.
    ///
    /// `None` is no limit.
    #[serde(with = "crate::options::in_seconds")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<f64>"))]
    pub time_limit: Option<Duration>,
    /// The cost of each leaf of a tree on a table, as a share of the rows: at 0.01 a split must
    /// save over 1% of them.
    pub penalty: f64,
    /// The fewest rows in a leaf of a tree on a table.
    pub min_leaf: usize,
    /// Never sample rows, as a long search for the parity with the fewest errors otherwise may.
    pub exhaustive: bool,
    /// The most queries of a function. The default is 2²⁰ for a program or a callback, and a few
    /// seconds' work for a circuit.
    pub budget: Option<usize>,
    /// The seed of the queries, or of the rows that a long search for a parity samples.
    pub seed: Seed,
}

impl Learn {
    /// The depth of a tree, unless it is given.
    pub const USUAL_DEPTH: usize = DEFAULT_SIZE;

    /// Learns a concept of this `family`, with every default.
    pub fn new(family: Family) -> Self {
        let TreeSearch { penalty, min_leaf, .. } = TreeSearch::new(DEFAULT_SIZE);
        Self {
            family,
            k: None,
            objective: Objective::Errors,
            time_limit: usual_time_limit(family),
            penalty,
            min_leaf,
            exhaustive: false,
            budget: None,
            seed: Seed::default(),
        }
    }

    /// Finds the concept that fits `table` best.
    ///
    /// A search for a tree that reaches its time limit, or is cancelled once it has a tree, still
    /// returns its best, which is then not [`optimal`](LearnedConcept::optimal).
    ///
    /// # Errors
    /// If an option is out of range or does not apply, a column is an identifier, a parity is asked
    /// of more than two classes, or a search for a parity or junta is too large or is cancelled.
    pub fn run(&self, table: &Table, control: &Control) -> Result<LearnedConcept> {
        refuse("a table is searched, not queried", [("budget", self.budget.is_some())])?;
        if self.family != Family::Tree {
            refuse(&format!("a {} is not a tree", self.family), self.tree_options())?;
            let Self { family, k, objective, seed, exhaustive, .. } = *self;
            let levels = Levels::of(table, control)?;
            let class = levels.class(family, k);
            let search = Search { objective, ..search_of(class, seed, exhaustive)? };
            let best = search.run(&levels.coded, control)?.swap_remove(0);
            return from_table::parity_or_junta(best, levels, class, objective);
        }
        refuse("only a search for parities samples rows", [("exhaustive", self.exhaustive)])?;
        let defaults = TreeSearch::new(self.k.unwrap_or(DEFAULT_SIZE));
        let search = TreeSearch {
            objective: self.objective,
            penalty: self.penalty,
            min_leaf: self.min_leaf,
            time_limit: self.time_limit,
            anytime: true,
            ..defaults
        };
        from_table::tree(table, search, control)
    }

    /// Learns a concept that is close to a function on uniform inputs, by querying it.
    ///
    /// # Errors
    /// If an option does not apply, the budget is too small, `k` is too large, the source fails, or
    /// the job is cancelled.
    #[cfg(feature = "spectra")]
    pub fn run_by_queries<'a>(
        &self,
        source: impl Into<Source<'a>>,
        control: &Control,
    ) -> Result<LearnedConcept> {
        let cause = "a function is learned by queries, not from rows";
        refuse(cause, self.tree_options())?;
        refuse(
            cause,
            [("objective", self.objective != Objective::Errors), ("exhaustive", self.exhaustive)],
        )?;
        let mut source = source.into();
        let budget = source.budget(self.budget);
        let class = class_of(self.family, self.k, source.names().len());
        let found = source.query(budget, control, |oracle| {
            hardcase_spectra::Learned::by_queries(oracle, class, budget, RISK, self.seed, control)
        })?;
        control.advance(1.0);
        LearnedConcept::by_queries(class, found, &source)
    }

    fn tree_options(&self) -> [(&'static str, bool); 3] {
        let usual = Self::new(self.family);
        [
            ("time_limit", self.time_limit.is_some() && self.time_limit != usual.time_limit),
            ("penalty", self.penalty != usual.penalty),
            ("min_leaf", self.min_leaf != usual.min_leaf),
        ]
    }
}
