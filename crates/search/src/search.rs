//! The settings of a search, and the checks that they suit a table.

use std::time::Duration;

use hardcase_core::{Error, Result, Seed, Shard};
use hardcase_cube::{Class, Family};

use crate::coded::CodedTable;
use crate::objective::Objective;

/// A search of a concept class.
///
/// # Guarantee
/// No concept that is searched has a smaller loss than the first one returned. A tie goes to the smaller
/// concept, and then to the one whose last column comes first. So the result is the same on any
/// number of threads or shards, and on any instruction set.
///
/// # Sampling
/// The one parity with the fewest errors is found by sampling rows, if trying every parity would take
/// over 2³⁸ word operations, and the table has a parity good enough for sampling to take fewer. The
/// answer is then the same except with its [`miss_probability`](crate::Candidate::miss_probability)
/// of 10⁻⁶, over the [seed](Self::seed) and for any table.
///
/// # Cost
/// With n columns and m rows, in bit operations: C(n, k)·m/2^(k−2) for parities, or about n·2ⁿ additions
/// for all sizes at once if that is less; C(n, k)·m for juntas; at most nᵏ·m for trees.
///
/// ```
/// use hardcase_search::cube::{Batch, Class, Parity, Sample};
/// use hardcase_search::{Control, Search, Seed};
///
/// let points = Batch::uniform(100, 500, &mut Seed::new(1).rng());
/// let sample = Sample::labelled_by(points, &Parity::new([4, 50, 99], false));
/// let best = Search::new(Class::parity(3)).best(&sample, &Control::new())?;
/// assert_eq!((best.columns, best.errors), (vec![4, 50, 99], 0));
/// # Ok::<(), hardcase_search::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Search {
    /// The concepts to search. A `k` above the number of columns means any size.
    pub class: Class,
    /// What makes one concept better than another. The default is errors.
    pub objective: Objective,
    /// How many concepts to return: one for each set of variables or columns, or for each root and
    /// depth of a tree. The default is 1.
    pub top: usize,
    /// The part of the parities or juntas to search. Every part includes the two constants.
    pub shard: Shard,
    /// Whether to try every parity, and never [sample](Self#sampling) rows.
    pub exhaustive: bool,
    /// Picks the rows that are sampled.
    pub seed: Seed,
}

impl Search {
    /// The longest estimated time, on one core, of a search or shard that is not refused: a week.
    pub const MAX_TIME: Duration = Duration::from_secs(7 * 24 * 3600);
    /// The most concepts that can be asked for.
    pub const MAX_TOP: usize = 100_000;
    const MAX_SHARDS: usize = 100_000;
    /// The most levels in a column of a parity or junta, whose cells name their levels in bytes.
    const MAX_LEVELS: usize = 256;

    /// Looks for the one concept of `class` with the fewest errors.
    pub fn new(class: Class) -> Self {
        Self {
            class,
            objective: Objective::Errors,
            top: 1,
            shard: Shard::WHOLE,
            exhaustive: false,
            seed: Seed::default(),
        }
    }

    /// Refuses settings that are out of range, or do not apply to this kind of concept or this table.
    pub(crate) fn check(&self, table: &CodedTable) -> Result<()> {
        if !(1..=Self::MAX_TOP).contains(&self.top) {
            let range = format_args!("from 1 to {}", Self::MAX_TOP);
            return Err(Error::out_of_range("the number of concepts", range, self.top));
        }
        if self.shard.count() > Self::MAX_SHARDS {
            let range = format_args!("at most {}", Self::MAX_SHARDS);
            return Err(Error::out_of_range("the number of shards", range, self.shard.count()));
        }
        let too_wide = (0..table.columns()).find(|&column| table.levels(column) > Self::MAX_LEVELS);
        match (self.class.family, too_wide) {
            (Family::Tree, _) if self.shard != Shard::WHOLE => {
                Err(Error::parameter("only parity and junta searches have shards"))
            }
            (Family::Parity | Family::Junta, Some(column)) => Err(Error::limit(format!(
                "column {column} has {} levels, and a parity or junta takes at most {}",
                table.levels(column),
                Self::MAX_LEVELS
            ))),
            (Family::Parity, _) if table.classes() > 2 => {
                let cause =
                    format!("a parity tells two classes apart, and there are {}", table.classes());
                Err(Error::data(cause).with_hint("class", "junta or tree takes any number"))
            }
            _ => Ok(()),
        }
    }

    /// How many things a set picks from: variables for a parity, and columns for a junta.
    pub(crate) fn choices(&self, table: &CodedTable) -> usize {
        if self.class.family == Family::Parity { table.variables() } else { table.columns() }
    }
}
