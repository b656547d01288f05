//! Optimal decision trees.
//!
//! | File | Its job |
//! |---|---|
//! | `table`, `fitted` | What goes in, and what comes out |
//! | `chain`, `scale`, `node` | Splits as thresholds, losses as integers, and rows laid out for counting |
//! | `passes` | The order of the searches that make up an anytime search |
//! | `solver`, `frontier`, `outcome` | Branch and bound, its bounds, and its memory |
//! | `greedy`, `stumps`, `sweep`, `binary` | The last one, two or three levels |

mod binary;
mod chain;
mod fitted;
mod frontier;
mod greedy;
mod node;
mod outcome;
mod passes;
mod scale;
mod solver;
mod stumps;
mod sweep;
mod table;
#[cfg(test)]
mod tests;
mod watch;

use std::time::Duration;

use fearless_simd::Level;
use hardcase_core::{Control, Error, Result};

use super::objective::{Loss, Objective};
use fitted::Describer;
pub use fitted::{FittedTree, SplitTest, TreeNode, TreeSplit};
use node::Node;
use passes::Passes;
use scale::Scale;
pub use table::{TreeColumn, TreeTable};
use watch::Watch;

/// A search for the best decision tree of a given depth, over all thresholds.
///
/// # Guarantee
/// If the result is `optimal`, no tree of that depth with leaves of at least `min_leaf` rows has a
/// smaller loss plus penalty. The tree is then the same on any number of threads and any
/// instruction set. Otherwise it is the best that was found, and no worse than the greedy tree.
///
/// # Cost
/// At most nᵈ⁻¹·c·m for depth d, m rows, and n splits of c columns. Bounds save most of that.
///
/// ```
/// use hardcase_core::Control;
/// use hardcase_search::{TreeColumn, TreeSearch, TreeTable};
///
/// let dose = TreeColumn::Ordered(vec![0, 1, 2, 3, 4, 5]);
/// let table = TreeTable::new(vec![dose], 3, vec![0, 0, 1, 1, 1, 2])?;
/// let found = TreeSearch::new(2).run(&table, &Control::new())?;
/// assert!(found.optimal);
/// assert_eq!((found.best().errors, found.best().root.leaves().len()), (0, 3));
/// # Ok::<(), hardcase_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TreeSearch {
    /// The most splits on any path.
    pub depth: usize,
    /// What is optimised. The default is errors.
    pub objective: Objective,
    /// The cost of each leaf, as a share of the rows. The default is 0.
    pub penalty: f64,
    /// The fewest rows in a leaf. The default is 1.
    pub min_leaf: usize,
    /// How many trees to return: one per root and depth. The default is 1, which is much faster.
    pub top: usize,
    /// With a limit, even [`Duration::MAX`], the search looks for good trees before it proves one,
    /// and ends at the limit or on cancellation with its best. By default it only proves,
    /// and of equal trees takes the shallowest and then the first root, at each node in turn.
    pub time_limit: Option<Duration>,
}

/// What a [`TreeSearch`] found.
#[derive(Clone, Debug, PartialEq)]
pub struct FoundTrees {
    /// The best trees, in order. There is at least one.
    pub trees: Vec<FittedTree>,
    /// Whether the search finished, which proves that the first is the best.
    pub optimal: bool,
    /// How many splits of the whole table there are to choose from. Splits that divide the rows
    /// alike count once, unless they are thresholds of a column with many values.
    pub splits: usize,
}

impl FoundTrees {
    /// The best tree.
    pub fn best(&self) -> &FittedTree {
        &self.trees[0]
    }
}

impl TreeSearch {
    /// The greatest depth.
    pub const MAX_DEPTH: usize = 64;

    /// Looks for the tree of at most this `depth` with the fewest errors.
    pub fn new(depth: usize) -> Self {
        Self {
            depth,
            objective: Objective::Errors,
            penalty: 0.0,
            min_leaf: 1,
            top: 1,
            time_limit: None,
        }
    }

    /// Runs the search.
    ///
    /// # Errors
    /// If an option is out of range, the table's categories would take over 1 GiB, or the search is
    /// cancelled when it has no time limit, or before it has the greedy tree.
    pub fn run(&self, table: &TreeTable, control: &Control) -> Result<FoundTrees> {
        self.run_at(Level::new(), table, control)
    }

    fn run_at(&self, level: Level, table: &TreeTable, control: &Control) -> Result<FoundTrees> {
        self.check(table)?;
        let watch = Watch::start(control, self.time_limit);
        let totals = table.counts(0..table.rows() as u32);
        let loss = Loss::new(self.objective, table.classes, &totals);
        let scale = Scale::new(&loss, &totals, self.penalty);
        let (root, chains) = Node::root(table, &loss, &scale, control)?;
        let splits = root.chain_lengths().sum();
        let depth = self.depth.min(splits);
        if depth > Self::MAX_DEPTH {
            let most = Self::MAX_DEPTH;
            return Err(Error::limit(format!(
                "a tree's depth is at most {most}, not {}",
                self.depth
            )));
        }

        let passes = Passes::new(&root, &scale, depth, self.min_leaf, level, &watch);
        let (sketches, optimal) = if self.top == 1 {
            let (best, optimal) =
                passes.best(self.time_limit.is_some()).ok_or_else(Error::cancelled)?;
            (vec![best], optimal)
        } else {
            (passes.ranking(self.top), !watch.has_stopped())
        };
        if !optimal && self.time_limit.is_none() {
            return Err(Error::cancelled());
        }
        if !control.is_cancelled() {
            watch.reach(1.0);
        }
        let describer = Describer::new(table, &chains, &loss, &totals);
        let trees = sketches.iter().map(|sketch| describer.fitted(sketch)).collect();
        Ok(FoundTrees { trees, optimal, splits })
    }

    fn check(&self, table: &TreeTable) -> Result<()> {
        if !(0.0..=1.0).contains(&self.penalty) {
            return Err(Error::out_of_range("the penalty", "from 0 to 1", self.penalty));
        }
        if !(1..=table.rows().max(1)).contains(&self.min_leaf) {
            let range = format!("from 1 to the table's {} rows", table.rows());
            return Err(Error::out_of_range("the least size of a leaf", &range, self.min_leaf));
        }
        if self.top == 0 {
            return Err(Error::out_of_range("the number of trees", "at least 1", self.top));
        }
        Ok(())
    }
}
