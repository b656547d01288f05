//! Runs a [`Search`] on the engine for its kind of concept.

use std::time::Duration;

use hardcase_core::{Control, Result};
use hardcase_cube::{Concept, Family, Sample};
use serde::Serialize;

use crate::candidate::Candidate;
use crate::coded::CodedTable;
use crate::cost::seconds_of_trees;
use crate::search::Search;
use crate::sets::{Goal, SetSearch};
use crate::tree::TreeSearch;

/// The best concept on a sample of binary variables.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Best {
    /// The concept.
    pub concept: Concept,
    /// The variables that it reads, in increasing order.
    pub columns: Vec<usize>,
    /// The rows that it gets wrong.
    pub errors: usize,
    /// As [`Candidate::miss_probability`].
    pub miss_probability: f64,
}

impl Search {
    /// The best concepts on a table, in order. There is at least one.
    ///
    /// # Errors
    /// As [`estimate`](Self::estimate), and `Cancelled`.
    pub fn run(&self, table: &CodedTable, control: &Control) -> Result<Vec<Candidate>> {
        if self.class.family == Family::Tree {
            let roots = TreeSearch::like(self, table)?.run_on_levels(table, control)?.roots;
            let candidate = |root| Candidate::tree(table, self.objective, root);
            return Ok(roots.into_iter().map(candidate).collect());
        }
        let search = SetSearch::new(*self, table, Goal::Fit)?;
        let (sets, miss_probability) = search.run(control)?;
        let candidate = |set| Candidate { miss_probability, ..search.candidate(set, table) };
        sets.into_iter()
            .take(self.top)
            .map(|set| control.check().map(|()| candidate(set)))
            .collect()
    }

    /// The best concept on a sample of binary variables, as a Boolean function.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    pub fn best(&self, sample: &Sample, control: &Control) -> Result<Best> {
        let best = Self { top: 1, ..*self }.run(&sample.into(), control)?.swap_remove(0);
        let concept = best.boolean();
        let Candidate { columns, errors, miss_probability, .. } = best;
        Ok(Best { concept, columns, errors, miss_probability })
    }

    /// Roughly how long [`run`](Self::run) takes on one core, if it does not sample. For trees it
    /// ignores pruning, and nothing is refused.
    ///
    /// # Errors
    /// `Limit` past [`MAX_TIME`](Self::MAX_TIME), `Parameter` for a count or a shard that does not
    /// apply, and `Data` for a parity of more than two classes.
    pub fn estimate(&self, table: &CodedTable) -> Result<Duration> {
        let seconds = match self.class.family {
            Family::Tree => seconds_of_trees(table, self.class.k),
            _ => SetSearch::new(*self, table, Goal::Fit)?.seconds_of_shard(),
        };
        Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    }
}
