//! Optimal decision trees.
//!
//! | File | Its job |
//! |---|---|
//! | `chain`, `scale` | Splits as thresholds, and losses as integers |
//! | `root`, `node`, `lists` | Rows laid out for counting |
//! | `passes`, `watch` | The order of the searches that make up an anytime search, and when it stops |
//! | `solver`, `frontier`, `subproblem` | Branch and bound, its bounds, and its memory |
//! | `greedy`, `stumps`, `sweep`, `binary` | The last one, two or three levels |
//! | `level_tree` | The tree that comes out |

mod binary;
mod chain;
mod frontier;
mod greedy;
mod level_tree;
mod lists;
mod node;
mod passes;
mod root;
mod scale;
mod solver;
mod stumps;
mod subproblem;
mod sweep;
#[cfg(test)]
mod tests;
mod watch;

use std::time::Duration;

use fearless_simd::Level;
use hardcase_core::{Control, Error, Result};
use serde::Serialize;

use crate::coded::CodedTable;
use crate::decision_tree::DecisionTree;
use crate::objective::{Loss, Objective};
use crate::search::Search;
use level_tree::Describer;
pub(crate) use level_tree::{LevelTest, LevelTree};
use passes::Passes;
use scale::Scale;
use watch::Watch;

/// A search for the best decision tree of a given depth, over all thresholds.
///
/// # Guarantee
/// If the result is `optimal`, no tree of that depth with leaves of at least `min_leaf` rows has a
/// smaller loss plus penalty. The tree is then the same on any number of threads and any
/// instruction set. Otherwise it is the best that was found, and no worse than the greedy tree.
///
/// # Cost
/// At most nᵈ⁻¹·c·m for depth d, m rows, and n splits of c columns. Bounds save most of that. Each
/// level of the tree takes about 8 bytes a cell on each thread, however many values a column has.
///
/// ```
/// use hardcase_search::table::{Column, Table};
/// use hardcase_search::{CodedTable, Control, TreeSearch};
///
/// let dose = Column::new("dose", [1, 2, 3, 4, 5, 6]);
/// let table = Table::new(vec![dose], Column::new("pain", [0, 0, 1, 1, 1, 2]))?;
/// let control = Control::new();
/// let found = TreeSearch::new(2).run(&CodedTable::of_values(&table, &control)?, &control)?;
/// assert!(found.optimal);
/// assert_eq!(found.best().tree.predict(&[Column::new("dose", [0.5, 9.0])])?, [0, 2]);
/// # Ok::<(), hardcase_search::Error>(())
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
    /// How long it may run before it returns its best tree so far. The default is no limit.
    pub time_limit: Option<Duration>,
    /// Whether to look for good trees before proving one, so that a search that is stopped or cancelled
    /// has a good tree to return. By default it only proves, and among equal trees it takes the
    /// shallowest and then the first root, at each node in turn.
    pub anytime: bool,
}

/// What a [`TreeSearch`] found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FoundTrees {
    /// The best trees, in order. There is at least one.
    pub trees: Vec<FittedTree>,
    /// Whether the search finished, which proves that the first is the best.
    pub optimal: bool,
    /// How many splits of the whole table there are to choose from. Splits that divide the rows
    /// alike count once, unless they are of a column with many values.
    pub splits: usize,
}

/// A tree, and how well it fits the table.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FittedTree {
    /// The tree.
    pub tree: DecisionTree,
    /// The objective's loss over its leaves, without the penalty: errors, weighted errors, or the
    /// loss of a single leaf less the chi-square.
    pub loss: f64,
    /// The rows that are not of their leaf's class.
    pub errors: usize,
}

/// [`FoundTrees`], before the levels in their tests are turned into values.
#[derive(Debug, PartialEq)]
pub(crate) struct LevelTrees {
    pub(crate) roots: Vec<LevelTree>,
    pub(crate) optimal: bool,
    pub(crate) splits: usize,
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
            anytime: false,
        }
    }

    /// The search for the trees that a general `search` asks of `table`.
    pub(crate) fn like(search: &Search, table: &CodedTable) -> Result<Self> {
        search.check(table)?;
        Ok(Self { objective: search.objective, top: search.top, ..Self::new(search.class.k) })
    }

    /// Runs the search.
    ///
    /// # Errors
    /// If an option is out of range, memory runs out, or the search is cancelled. An [`anytime`](Self::anytime) search
    /// that has the greedy tree by then returns its best instead.
    pub fn run(&self, table: &CodedTable, control: &Control) -> Result<FoundTrees> {
        let LevelTrees { roots, optimal, splits } = self.run_on_levels(table, control)?;
        let loss = Loss::new(self.objective, table.classes(), table.totals());
        let fitted = |root: &LevelTree| {
            let tree = DecisionTree::new(root, table);
            FittedTree { loss: root.loss(&loss), errors: tree.errors(), tree }
        };
        Ok(FoundTrees { trees: roots.iter().map(fitted).collect(), optimal, splits })
    }

    pub(crate) fn run_on_levels(
        &self,
        table: &CodedTable,
        control: &Control,
    ) -> Result<LevelTrees> {
        self.run_at(Level::new(), table, control)
    }

    fn run_at(&self, level: Level, table: &CodedTable, control: &Control) -> Result<LevelTrees> {
        self.check(table)?;
        let watch = Watch::start(control, self.time_limit);
        let loss = Loss::new(self.objective, table.classes(), table.totals());
        let scale = Scale::new(&loss, table.totals(), self.penalty);
        let (root, chains) = root::root_of(table, &loss, &scale, control)?;
        let splits = root.chain_lengths().iter().sum();
        let depth = self.depth.min(splits);
        if depth > Self::MAX_DEPTH {
            let most = Self::MAX_DEPTH;
            return Err(Error::limit(format!(
                "a tree's depth is at most {most}, not {}",
                self.depth
            )));
        }

        let passes = Passes::new(&root, &scale, depth, self.min_leaf, level, &watch);
        let found = match self.top {
            1 => passes.best(self.anytime).map(|(best, optimal)| (vec![best], optimal)),
            _ => Some((passes.ranking(self.top), !watch.has_stopped())),
        };
        watch.check_memory()?;
        let (sketches, optimal) = found.ok_or_else(Error::cancelled)?;
        if !optimal && !self.anytime {
            control.check()?;
        }
        if !control.is_cancelled() {
            watch.reach(1.0);
        }
        let describer = Describer::new(table, &chains, &loss);
        let roots = sketches.iter().map(|sketch| describer.tree(sketch)).collect();
        Ok(LevelTrees { roots, optimal, splits })
    }

    fn check(&self, table: &CodedTable) -> Result<()> {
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
