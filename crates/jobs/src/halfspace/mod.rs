//! The linear rule with the fewest errors on a table, and a proof of how few any such rule can make.

mod certificate;
mod points;
mod text;
mod verify;

use std::time::Duration;

use hardcase_core::{Control, Hint, Result, Seed};
pub use hardcase_halfspace::Halfspace;
use hardcase_halfspace::HalfspaceSearch;
use hardcase_table::{Reading, Table};
use serde::{Deserialize, Serialize};

use crate::model::halfspace::HalfspaceRule;
use crate::model::linear::reading_of;
use crate::model::{Model, Rule};
pub use certificate::TableCertificate;
use points::TablePoints;
pub use verify::{Verified, Verify};

/// Finds a halfspace with few errors, and proves a lower bound on the errors of every one.
///
/// Its features are those of [`Fit`](crate::Fit): numbers, dates as distances, and indicators of
/// categories and of gaps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct LearnHalfspace {
    /// The seconds after which it gives its best halfspace and its best bound so far, or `inf`.
    ///
    /// `None` is no limit.
    #[serde(with = "crate::options::in_seconds")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<f64>"))]
    pub time_limit: Option<Duration>,
    /// The seed of the search.
    pub seed: Seed,
}

impl Default for LearnHalfspace {
    fn default() -> Self {
        Self { time_limit: Some(crate::searching::USUAL_TIME_LIMIT), seed: Seed::default() }
    }
}

/// A halfspace, and how far it can be from the best.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LearnedHalfspace {
    /// The word `halfspace`.
    #[serde(rename = "class")]
    family: &'static str,
    /// How the table was read, and what was made of its words and gaps.
    pub input: Reading,
    /// The rows of the table.
    pub rows: usize,
    /// The two classes.
    pub classes: Vec<String>,
    /// The rows that the halfspace gets wrong.
    pub errors: u64,
    /// No halfspace in these features makes fewer errors on these rows.
    pub least_errors: u64,
    /// Whether those two are equal, so that this halfspace is proved to be a best one.
    pub optimal: bool,
    /// Whether the time limit or an interrupt ended the search.
    pub stopped: bool,
    /// What each feature stands for.
    pub names: Vec<String>,
    /// The weight of each feature.
    pub weights: Vec<f64>,
    /// A row is given the second class if this plus its weighted features is above 0.
    pub offset: f64,
    /// The halfspace as a model, to save or to predict with.
    #[serde(skip)]
    pub model: Model,
    /// The proof of `least_errors`, for [`Verify`].
    #[serde(skip)]
    pub certificate: TableCertificate,
}

impl LearnHalfspace {
    /// The name of this class, beside those of [`Family`](hardcase_cube::Family).
    pub const FAMILY: &str = "halfspace";
    /// Why a front end refuses the options that only [`Learn`](crate::Learn) has.
    pub const TAKES_NO_OTHER_OPTION: &str =
        "a halfspace weighs every column of a table, for the fewest errors";

    /// Searches `table`. If it is cancelled once the search has begun, it gives its best so far.
    ///
    /// # Errors
    /// If there are more than two classes or too many features, a column is an identifier, or a
    /// number is infinite.
    pub fn run(&self, table: &Table, control: &Control) -> Result<LearnedHalfspace> {
        let points = TablePoints::new(table, 1, control)?;
        let Self { time_limit, seed } = *self;
        let search = HalfspaceSearch { seed, time_limit, branches: usize::MAX, goal: None };
        let found = search.run(&points.set()?, control)?;

        let classes = table.labels().classes().to_vec();
        let rule = HalfspaceRule {
            counts: points.counts_by_side(&found.halfspace),
            terms: points.terms.clone(),
            used: points.used.clone(),
            halfspace: found.halfspace.clone(),
        };
        Ok(LearnedHalfspace {
            family: Self::FAMILY,
            input: reading_of(table),
            rows: table.rows(),
            errors: found.errors,
            least_errors: found.least_errors,
            optimal: found.least_errors == found.errors,
            stopped: found.was_stopped,
            weights: found.halfspace.weights().to_vec(),
            offset: found.halfspace.offset(),
            model: Model::new(table.schema().clone(), classes.clone(), Rule::Halfspace(rule))?,
            certificate: TableCertificate::new(&points, &classes, found.certificate),
            names: points.names,
            classes,
        })
    }
}

impl LearnedHalfspace {
    /// The options that could give a better result.
    pub fn hints(&self) -> Vec<Hint> {
        let hint = || Hint { option: "time_limit", effect: "sets how long it may take".into() };
        Vec::from_iter(self.stopped.then(hint))
    }
}
