//! Exact search for the concepts that fit a sample best.

mod context;
mod cost;
mod junta;
mod junta_cell;
mod leaders;
mod objective;
mod parity;
mod plan;
mod subsets;
#[cfg(test)]
mod tests;
mod tiles;
mod transform;
mod tree;

use std::time::Duration;

use fearless_simd::{Level, dispatch};
use hardcase_cube::{CategoricalSample, Class, Concept, Family, Sample};
use hardcase_query::{Error, Result, Shard};

use context::Context;
pub(crate) use cost::{distinct_splits, leaf_errors};
use leaders::Leaders;
pub use leaders::Standing;
pub use objective::Objective;
pub use tree::{
    FittedTree, FoundTrees, SplitTest, TreeColumn, TreeNode, TreeSearch, TreeSplit, TreeTable,
};

/// An exhaustive search of a concept class.
///
/// # Guarantee
/// No concept of the class makes fewer errors than the first one returned. Ties go by [`Standing`],
/// so the result is the same on any number of threads or shards and on any instruction set.
///
/// # Cost
/// With n columns and m rows, in bit operations: C(n, k)·m/2^(k−2) for parities, or about n·2ⁿ additions
/// for all sizes at once if that is less; C(n, k)·m for juntas; at most nᵏ·m for trees.
///
/// ```
/// use hardcase_cube::{Batch, Class, Parity, Sample, Seed};
/// use hardcase_learn::Search;
///
/// let points = Batch::uniform(100, 500, &mut Seed::new(1).rng());
/// let sample = Sample::labelled_by(points, &Parity::new([4, 50, 99], false));
/// let best = Search::new(Class::parity(3)).best(&sample)?;
/// assert_eq!((best.columns, best.standing.errors), (vec![4, 50, 99], 0));
/// # Ok::<(), hardcase_query::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Search {
    class: Class,
    top: usize,
    shard: Shard,
    level: Level,
}

/// A concept that a search found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// The concept, over the table's indicator variables.
    pub concept: Concept,
    /// The table's columns that it uses, in increasing order.
    pub columns: Vec<usize>,
    /// Its errors and size. The least standing among shards is the whole search's winner.
    pub standing: Standing,
}

/// Receives each further fraction of the work as it is done, from any thread.
pub type Progress<'a> = &'a (dyn Fn(f64) + Sync);

impl Search {
    /// The longest estimated time, on one core, of a search or shard that is not refused: a week.
    pub const MAX_TIME: Duration = Duration::from_secs(7 * 24 * 3600);
    /// The most rows, which keeps sums of correlations within 32 bits.
    pub const MAX_ROWS: usize = 1 << 28;
    /// The most concepts that can be asked for.
    pub const MAX_TOP: usize = 100_000;
    /// The most distinct variables for trees of depth 3 or more, which keep a table of all pairs.
    pub const MAX_TREE_VARIABLES: usize = 12_000;

    /// Looks for the one best concept. A `k` above the number of columns means any size.
    pub fn new(class: Class) -> Self {
        Self { class, top: 1, shard: Shard::WHOLE, level: Level::new() }
    }

    /// Looks for the best `count`: one per set of variables or columns, or per root and depth of a tree.
    #[must_use]
    pub fn top(self, count: usize) -> Self {
        Self { top: count, ..self }
    }

    /// Searches one part of the parities or juntas. Every part includes the constants.
    #[must_use]
    pub fn shard(self, shard: Shard) -> Self {
        Self { shard, ..self }
    }

    /// The best concept on a sample of binary variables.
    pub fn best(&self, sample: &Sample) -> Result<Candidate> {
        Ok(self.top(1).run(&sample.clone().into(), &|_| ())?.swap_remove(0))
    }

    /// The best concepts on a table, in order. There is at least one.
    pub fn run(&self, table: &CategoricalSample, progress: Progress) -> Result<Vec<Candidate>> {
        Ok(self.ranking(table, progress)?.top(table))
    }

    /// Roughly how long [`run`](Self::run) takes on one core, or the limit that it would pass.
    pub fn estimate(&self, table: &CategoricalSample) -> Result<Duration> {
        let refuse = |reason: String| Err(Error::limit(reason));
        let (class, choices) = (self.class_on(table), self.choices(table));
        if !(1..=Self::MAX_TOP).contains(&self.top) {
            return refuse(format!(
                "a search reports from 1 to {} concepts, not {}",
                Self::MAX_TOP,
                self.top
            ));
        }
        if table.rows() > Self::MAX_ROWS {
            return refuse(format!(
                "a search takes at most {} rows, not {}",
                Self::MAX_ROWS,
                table.rows()
            ));
        }
        if class.family == Family::Tree && self.is_sharded() {
            return refuse("only parity and junta searches have shards".into());
        }
        if class.family == Family::Tree && class.k >= 3 && choices > Self::MAX_TREE_VARIABLES {
            let most = Self::MAX_TREE_VARIABLES;
            return refuse(format!(
                "trees of depth 3 or more take at most {most} variables, not {choices}"
            ));
        }
        let seconds = |k| cost::seconds(Class { k, ..class }, table) / self.shard.count() as f64;
        let fits = |k, seconds: f64| {
            seconds <= Self::MAX_TIME.as_secs_f64()
                && (class.family == Family::Tree || subsets::at_most(choices, k) < 1 << 62)
        };
        let estimate = seconds(class.k);
        if !fits(class.k, estimate) {
            let k = (1..class.k).take_while(|&k| fits(k, seconds(k))).count();
            return refuse(format!(
                "finding the best {class} among {choices} columns would pass the limit of a week on one core; k = {k} is the most that fits"
            ));
        }
        Ok(Duration::from_secs_f64(estimate))
    }

    pub(crate) fn is_sharded(&self) -> bool {
        self.shard != Shard::WHOLE
    }

    /// How many things a concept picks from: columns for a junta, else indicator variables.
    pub(crate) fn choices(&self, table: &CategoricalSample) -> usize {
        if self.class.family == Family::Junta { table.columns() } else { table.indicators().dim() }
    }

    /// The class, with k cut down to what the table has.
    pub(crate) fn class_on(&self, table: &CategoricalSample) -> Class {
        Class { k: self.class.k.min(self.choices(table)), ..self.class }
    }

    pub(crate) fn ranking(&self, table: &CategoricalSample, progress: Progress) -> Result<Ranking> {
        let seconds = self.estimate(table)?.as_secs_f64();
        let (class, sample) = (self.class_on(table), table.indicators());
        let _span = tracing::debug_span!("search", %class, rows = table.rows()).entered();
        let context = Context {
            k: class.k,
            top: self.top,
            shard: self.shard,
            threaded: seconds > 200e-6,
            progress,
            per_set: self.shard.count() as f64
                / subsets::at_most(self.choices(table), class.k) as f64,
        };
        if class.family == Family::Tree {
            return self.tree_ranking(sample, &context);
        }
        let by_transform = cost::prefers_transform(sample.dim(), sample.len(), class.k);
        let mut leaders = dispatch!(self.level, simd => match class.family {
            Family::Parity if by_transform => transform::search(simd, sample, &context),
            Family::Parity => parity::search(simd, sample, &context),
            _ => junta::search(simd, table, &context),
        });
        leaders.offer_constant(leaf_errors(sample));
        Ok(Ranking { search: *self, leaders, trees: Vec::new() })
    }

    fn tree_ranking(&self, sample: &Sample, context: &Context) -> Result<Ranking> {
        let search = TreeSearch { top: self.top, ..TreeSearch::new(context.k) };
        let found = search.run(&sample.try_into()?, &hardcase_core::Control::new())?;
        context.advance_by(1.0);
        let mut leaders = context.leaders();
        let mut trees = Vec::new();
        for FittedTree { root, errors, .. } in found.trees {
            let rank = root.split.as_ref().map_or(0, |split| split.column as u64);
            let standing = Standing { errors, size: root.depth(), rank };
            leaders.offer(standing);
            trees.push((standing, root.to_boolean()));
        }
        leaders.offer_constant(leaf_errors(sample));
        Ok(Ranking { search: *self, leaders, trees })
    }
}

/// The standings that a search ended with. Concepts are built from them on demand.
pub(crate) struct Ranking {
    search: Search,
    leaders: Leaders,
    trees: Vec<(Standing, hardcase_cube::Tree)>,
}

impl Ranking {
    pub(crate) fn least_errors(&self) -> usize {
        self.leaders.overall()[0].errors
    }

    pub(crate) fn best_by_size(&self) -> Vec<Standing> {
        self.leaders.best_by_size()
    }

    pub(crate) fn top(&self, table: &CategoricalSample) -> Vec<Candidate> {
        self.leaders.overall().into_iter().map(|standing| self.candidate(table, standing)).collect()
    }

    pub(crate) fn candidate(&self, table: &CategoricalSample, standing: Standing) -> Candidate {
        let (Standing { size, rank, .. }, sample) = (standing, table.indicators());
        let concept = match self.search.class.family {
            Family::Parity => parity::concept(sample, size, rank),
            Family::Tree => {
                Concept::Tree(self.trees.iter().find(|tree| tree.0 == standing).map_or_else(
                    || hardcase_cube::Tree::Leaf(2 * sample.labels().count_ones() > sample.len()),
                    |tree| tree.1.clone(),
                ))
            }
            Family::Junta => {
                let columns = subsets::unrank(table.columns(), size, rank);
                return Candidate { concept: junta::concept(table, &columns), columns, standing };
            }
        };
        let mut columns: Vec<usize> =
            concept.variables().into_iter().map(|i| table.column_of(i)).collect();
        columns.dedup();
        Candidate { concept, columns, standing }
    }
}
