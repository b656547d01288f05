//! The tree that a search returns.

use hardcase_core::argmax;
use hardcase_cube::Tree;

use super::chain::{Chain, ChainKind};
use super::outcome::Sketch;
use super::table::{TreeColumn, TreeTable};
use crate::objective::{Loss, Objective, by_class};

/// A decision tree, or a part of one, with the rows of the table that reach it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TreeNode {
    /// Its rows, by `stratum * classes + class`.
    pub counts: Vec<u32>,
    /// The class that it predicts as a leaf: the commonest or, unless the objective is errors, the
    /// most over-represented. A tie goes to the class that is commoner in the table.
    pub class: usize,
    /// `None` for a leaf.
    pub split: Option<Box<TreeSplit>>,
}

/// A question about one column. Both answers have rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TreeSplit {
    /// The column.
    pub column: usize,
    /// What is asked of a value that is not missing.
    pub test: SplitTest,
    /// Whether a missing value counts as passing. If none reached this split, it joins the larger side.
    pub missing_passes: bool,
    /// The subtrees for the rows that pass and for those that fail.
    pub sides: [TreeNode; 2],
}

/// The test of a [`TreeSplit`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SplitTest {
    /// The rank is at most `rank`.
    AtMost {
        /// The greatest rank that passed here.
        rank: u32,
        /// The least rank that failed here.
        next: u32,
    },
    /// The category is this one.
    Is(u32),
    /// Every value passes, so that only the missing ones fail.
    Present,
}

impl TreeSplit {
    /// Whether a row with this value in the column passes.
    pub fn passes(&self, value: u32) -> bool {
        match self.test {
            _ if value == TreeColumn::MISSING => self.missing_passes,
            SplitTest::AtMost { rank, .. } => value <= rank,
            SplitTest::Is(category) => value == category,
            SplitTest::Present => true,
        }
    }
}

impl TreeNode {
    /// The number of splits on the longest path.
    pub fn depth(&self) -> usize {
        self.split
            .as_ref()
            .map_or(0, |split| 1 + split.sides[0].depth().max(split.sides[1].depth()))
    }

    /// The leaves, those of the passing side first.
    pub fn leaves(&self) -> Vec<&Self> {
        match &self.split {
            None => vec![self],
            Some(split) => split.sides.iter().flat_map(Self::leaves).collect(),
        }
    }

    pub(crate) fn for_each_leaf(&mut self, visit: &mut impl FnMut(&mut Self)) {
        match &mut self.split {
            None => visit(self),
            Some(split) => split.sides.iter_mut().for_each(|side| side.for_each_leaf(visit)),
        }
    }

    /// The columns that it reads, in increasing order.
    pub fn columns(&self) -> Vec<usize> {
        let Some(split) = &self.split else { return Vec::new() };
        let mut columns =
            [vec![split.column], split.sides[0].columns(), split.sides[1].columns()].concat();
        columns.sort_unstable();
        columns.dedup();
        columns
    }

    /// Its rows in each of so many `classes`, over all strata.
    pub fn class_counts(&self, classes: usize) -> Vec<u32> {
        by_class(&self.counts, classes)
    }

    /// The rows that are not of their leaf's class.
    pub(crate) fn errors(&self, classes: usize) -> usize {
        let wrong =
            |leaf: &&Self| leaf.counts.iter().sum::<u32>() - leaf.class_counts(classes)[leaf.class];
        self.leaves().iter().map(wrong).sum::<u32>() as usize
    }

    /// The same function on the cube, for a tree on binary columns with two classes.
    pub fn to_boolean(&self) -> Tree {
        match &self.split {
            None => Tree::Leaf(self.class == 1),
            Some(split) => {
                Tree::split(split.column, split.sides[0].to_boolean(), split.sides[1].to_boolean())
            }
        }
    }
}

/// A tree, and how well it fits the table.
#[derive(Clone, Debug, PartialEq)]
pub struct FittedTree {
    /// The tree.
    pub root: TreeNode,
    /// The objective's loss over its leaves, without the penalty: errors, weighted errors, or the
    /// loss of a single leaf less the chi-square.
    pub loss: f64,
    /// The rows that are not of their leaf's class.
    pub errors: usize,
}

/// Turns sketches into trees, by sending the table's rows down them.
pub(super) struct Describer<'a> {
    table: &'a TreeTable,
    chains: &'a [Chain],
    loss: &'a Loss,
    /// The rows of each class, over all strata.
    class_totals: Vec<u32>,
}

impl<'a> Describer<'a> {
    pub(super) fn new(
        table: &'a TreeTable,
        chains: &'a [Chain],
        loss: &'a Loss,
        totals: &[u32],
    ) -> Self {
        Self { table, chains, loss, class_totals: by_class(totals, table.classes) }
    }

    /// The tree of a sketch that is complete.
    pub(super) fn fitted(&self, sketch: &Sketch) -> FittedTree {
        let root = self.node(sketch, (0..self.table.rows() as u32).collect());
        let errors = root.errors(self.table.classes);
        FittedTree { loss: self.loss_of(&root), errors, root }
    }

    fn loss_of(&self, node: &TreeNode) -> f64 {
        node.leaves().iter().map(|leaf| self.loss.of_cell(&leaf.counts)).sum()
    }

    fn leaf(&self, counts: Vec<u32>) -> TreeNode {
        let votes = |(rows, &total): (u32, &u32)| {
            let rows = f64::from(rows);
            let is_weighted = self.loss.objective != Objective::Errors;
            (if is_weighted { rows / f64::from(total.max(1)) } else { rows }, total)
        };
        let rows = by_class(&counts, self.table.classes);
        let class = argmax(rows.into_iter().zip(&self.class_totals).map(votes));
        TreeNode { counts, class, split: None }
    }

    fn node(&self, sketch: &Sketch, rows: Vec<u32>) -> TreeNode {
        let Sketch::Split(cut, sketches) = sketch else {
            return self.leaf(self.table.counts(rows));
        };
        let Chain { column, kind } = self.chains[cut.chain as usize];
        let values = &self.table.columns[column];
        let mut parts = [(); 2].map(|()| Vec::with_capacity(rows.len()));
        // For each side, the least and greatest of the values that are not missing.
        let mut ranges = [(TreeColumn::MISSING, 0); 2];
        let mut has_gaps = false;
        for row in rows {
            let value = values.value(row as usize);
            let side = usize::from(kind.key(value) > cut.key);
            parts[side].push(row);
            if value == TreeColumn::MISSING {
                has_gaps = true;
            } else {
                ranges[side] = (ranges[side].0.min(value), ranges[side].1.max(value));
            }
        }
        let mut missing_passes = if has_gaps {
            kind.key(TreeColumn::MISSING) <= cut.key
        } else {
            parts[0].len() >= parts[1].len()
        };
        let [left, right] = parts;
        let mut sides = [self.node(&sketches[0], left), self.node(&sketches[1], right)];
        let test = match kind {
            _ if ranges.iter().any(|range| range.0 == TreeColumn::MISSING) => {
                // One side has only gaps. It is the one that fails.
                if missing_passes {
                    sides.reverse();
                    missing_passes = false;
                }
                SplitTest::Present
            }
            ChainKind::Category(category) => SplitTest::Is(category),
            _ => SplitTest::AtMost { rank: ranges[0].1, next: ranges[1].0 },
        };

        let node =
            self.leaf(sides[0].counts.iter().zip(&sides[1].counts).map(|(a, b)| a + b).collect());
        // Rounded weights can make a split look as if it gained a little, when it gains nothing.
        let unsplit = self.loss.of_cell(&node.counts);
        if self.loss_of(&sides[0]) + self.loss_of(&sides[1]) >= unsplit * (1.0 - 1e-12) {
            return node;
        }
        TreeNode {
            split: Some(Box::new(TreeSplit { column, test, missing_passes, sides })),
            ..node
        }
    }
}
