//! The search of a concept class, and its settings.

use std::time::Duration;

use hardcase_core::{Control, Result, Seed, Shard};
use hardcase_cube::{Class, Concept, Family, Sample};

use crate::candidate::{Candidate, Standing};
use crate::objective::Objective;
use crate::ranking::Goal;
use crate::sets::SetSearch;
use crate::settings::Settings;
use crate::table::CodedTable;
use crate::trees::{self, Trees};

/// A search of a concept class.
///
/// # Guarantee
/// No concept of the class has a smaller loss than the first one returned. A tie goes to the smaller
/// concept and then to the lower [rank](Standing), so the result is the same on any number of
/// threads or shards and on any instruction set.
///
/// # Sampling
/// The one parity with the fewest errors is found by sampling rows, if an exhaustive search would
/// take over ten seconds and the table has a parity good enough to make sampling the quicker way.
/// The answer is then the same except with its [`miss_probability`](Candidate::miss_probability) of
/// 10⁻⁶, over the [seed](Self::seed) and for any table. [`exhaustive`](Self::exhaustive) forbids it.
///
/// # Cost
/// With n columns and m rows, in bit operations: C(n, k)·m/2^(k−2) for parities, or about n·2ⁿ additions
/// for all sizes at once if that is less; C(n, k)·m for juntas; at most nᵏ·m for trees.
///
/// ```
/// use hardcase_cube::{Batch, Class, Parity, Sample, Seed};
/// use hardcase_search::Search;
///
/// let points = Batch::uniform(100, 500, &mut Seed::new(1).rng());
/// let sample = Sample::labelled_by(points, &Parity::new([4, 50, 99], false));
/// let best = Search::new(Class::parity(3)).best(&sample)?;
/// assert_eq!((best.columns, best.standing.errors), (vec![4, 50, 99], 0));
/// # Ok::<(), hardcase_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Search {
    pub(crate) settings: Settings,
}

/// The best concept on a sample of binary variables.
#[derive(Clone, Debug, PartialEq)]
pub struct Best {
    /// The concept.
    pub concept: Concept,
    /// The variables that it reads, in increasing order.
    pub columns: Vec<usize>,
    /// Its errors and size.
    pub standing: Standing,
    /// As [`Candidate::miss_probability`].
    pub miss_probability: f64,
}

impl Search {
    /// The longest estimated time, on one core, of a search or shard that is not refused: a week.
    pub const MAX_TIME: Duration = Settings::MAX_TIME;
    /// The most concepts that can be asked for.
    pub const MAX_TOP: usize = Settings::MAX_TOP;

    /// Looks for the one concept with the fewest errors. A `k` above the number of columns means any size.
    pub fn new(class: Class) -> Self {
        Self { settings: Settings::new(class) }
    }

    /// Ranks concepts by this objective.
    #[must_use]
    pub fn objective(self, objective: Objective) -> Self {
        Self { settings: Settings { objective, ..self.settings } }
    }

    /// Looks for the best `count`: one per set of variables or columns, or per root and depth of a tree.
    #[must_use]
    pub fn top(self, count: usize) -> Self {
        Self { settings: Settings { top: count, ..self.settings } }
    }

    /// Searches one part of the parities or juntas. Every part includes the constants.
    #[must_use]
    pub fn shard(self, shard: Shard) -> Self {
        Self { settings: Settings { shard, ..self.settings } }
    }

    /// Seeds the rows that are [sampled](Self#sampling).
    #[must_use]
    pub fn seed(self, seed: Seed) -> Self {
        Self {
            settings: Settings {
                sampling: self.settings.sampling.and(Some(seed)),
                ..self.settings
            },
        }
    }

    /// Never [samples](Self#sampling).
    #[must_use]
    pub fn exhaustive(self) -> Self {
        Self { settings: Settings { sampling: None, ..self.settings } }
    }

    /// Stops a search for trees after so long, with the best that it has. [`TreeSearch`] has more
    /// options, and says whether it finished.
    #[must_use]
    pub fn time_limit(self, limit: Duration) -> Self {
        Self { settings: Settings { time_limit: Some(limit), ..self.settings } }
    }

    /// The best concept on a sample of binary variables.
    ///
    /// # Errors
    /// As [`estimate`](Self::estimate).
    pub fn best(&self, sample: &Sample) -> Result<Best> {
        self.best_under(sample, &Control::new())
    }

    /// [`best`](Self::best), with progress and cancellation.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    pub fn best_under(&self, sample: &Sample, control: &Control) -> Result<Best> {
        let best = self.top(1).run(&sample.into(), control)?.swap_remove(0);
        let concept = best.boolean();
        let Candidate { columns, standing, miss_probability, .. } = best;
        Ok(Best { concept, columns, standing, miss_probability })
    }

    /// The best concepts on a table, in order. There is at least one.
    ///
    /// # Errors
    /// As [`estimate`](Self::estimate), and `Cancelled`.
    pub fn run(&self, table: &CodedTable, control: impl Into<Control>) -> Result<Vec<Candidate>> {
        let control = control.into();
        if self.settings.class.family == Family::Tree {
            let trees = Trees::new(self.settings, table)?;
            let found = trees.run(trees.search(), &control)?.trees;
            return Ok(found.into_iter().map(|tree| trees.candidate(tree.root)).collect());
        }
        let search = SetSearch::new(self.settings, table, Goal::Fit)?;
        let (entries, miss_probability) = search.run(&control)?;
        let candidate = |entry| Candidate { miss_probability, ..search.candidate(entry) };
        let best = entries.into_iter().take(self.settings.top);
        best.map(|entry| control.check().map(|()| candidate(entry))).collect()
    }

    /// Roughly how long [`run`](Self::run) takes on one core, if it does not sample. For trees it ignores pruning, and
    /// nothing is refused.
    ///
    /// # Errors
    /// `Limit` past [`MAX_TIME`](Self::MAX_TIME), `Parameter` for a count or a shard that does not
    /// apply, and `Data` for a parity of more than two classes.
    pub fn estimate(&self, table: &CodedTable) -> Result<Duration> {
        if self.settings.class.family == Family::Tree {
            let seconds = trees::seconds_unpruned(table, self.settings.class.k);
            return Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
        }
        Ok(Duration::from_secs_f64(
            SetSearch::new(self.settings, table, Goal::Fit)?.seconds_of_shard(),
        ))
    }
}
