//! A decision tree whose tests name numbers and categories.

mod predict;
mod test;
mod wording;

use std::collections::BTreeMap;

use hardcase_cube::Tree;
use hardcase_table::{Ordered, Values};
use serde::{Deserialize, Serialize};

use crate::coded::{CodedColumn, CodedTable, Meaning};
use crate::objective::by_class;
use crate::tally::Tally;
use crate::tree::LevelTree;
pub use test::SplitTest;

/// A decision tree on the columns of a table, with the class counts of every node.
// Saved models hold this struct as it is, so a change to its fields needs a new format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DecisionTree {
    /// A list, so that loading a deep tree needs no recursion.
    nodes: Vec<TreeNode>,
    /// Every category that training saw, for each column of categories that the tree reads.
    categories: BTreeMap<usize, Vec<String>>,
}

/// A node of a [`DecisionTree`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TreeNode {
    /// The training rows that reach it, and the class that it predicts, or would as a leaf.
    pub tally: Tally,
    /// `None` for a leaf.
    pub split: Option<TreeSplit>,
}

/// A question about one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TreeSplit {
    /// The column, counting features from 0.
    pub column: usize,
    /// What is asked of a value that is not missing.
    pub test: SplitTest,
    /// Whether a missing value counts as passing. If none reached this split in training, it joins
    /// the larger side.
    pub missing_passes: bool,
    /// Whether the column had any missing value in training.
    pub had_gaps: bool,
    /// The places in [`DecisionTree::nodes`] of the subtrees for the rows that pass and that fail.
    pub sides: [usize; 2],
}

impl DecisionTree {
    /// The tree that a search found on the levels of `table`. Counts are added up over any strata.
    pub(crate) fn new(root: &LevelTree, table: &CodedTable) -> Self {
        let nodes = level_by_level(root, |node, sides| {
            let tally =
                Tally { counts: by_class(&node.counts, table.classes()), class: node.class };
            let Some(split) = &node.split else { return (TreeNode { tally, split: None }, &[]) };
            let column = table.column(split.column);
            let named = TreeSplit {
                column: split.column,
                test: SplitTest::new(split.test, &column.meaning),
                missing_passes: split.missing_passes,
                had_gaps: column.has_gaps,
                sides,
            };
            (TreeNode { tally, split: Some(named) }, &split.sides)
        });
        let mut tree = Self { nodes, categories: BTreeMap::new() };
        let known = |column: usize| Some((column, categories_of(table.column(column))?));
        tree.categories = tree.columns().into_iter().filter_map(known).collect();
        tree
    }

    /// The nodes. The root is first, and a node comes before its subtrees.
    pub fn nodes(&self) -> &[TreeNode] {
        &self.nodes
    }

    /// The splits, level by level.
    pub fn splits(&self) -> impl Iterator<Item = &TreeSplit> {
        self.nodes.iter().filter_map(|node| node.split.as_ref())
    }

    /// The columns that it reads, in increasing order.
    pub fn columns(&self) -> Vec<usize> {
        let mut columns: Vec<usize> = self.splits().map(|split| split.column).collect();
        columns.sort_unstable();
        columns.dedup();
        columns
    }

    /// The training rows that are not of their leaf's class.
    pub fn errors(&self) -> usize {
        self.nodes.iter().filter(|node| node.split.is_none()).map(|leaf| leaf.tally.errors()).sum()
    }

    /// The categories that training saw in `column`, unless it holds numbers or is not read.
    pub fn categories_of(&self, column: usize) -> Option<&[String]> {
        self.categories.get(&column).map(Vec::as_slice)
    }

    /// The threshold of each split on `column`, if that holds dates or other ordered values.
    pub fn bounds_of(&self, column: usize) -> impl Iterator<Item = &Ordered> {
        self.splits().filter_map(move |split| match &split.test {
            SplitTest::UpTo(bound) if split.column == column => Some(bound),
            _ => None,
        })
    }

    /// The same tree, for a table that has column i of its own at `places[i]`.
    #[must_use]
    pub fn renumbered(mut self, places: &[usize]) -> Self {
        for split in self.nodes.iter_mut().filter_map(|node| node.split.as_mut()) {
            split.column = places[split.column];
        }
        let categories = self.categories.into_iter().map(|(column, known)| (places[column], known));
        Self { nodes: self.nodes, categories: categories.collect() }
    }

    /// Whether a tree that was deserialised is safe to use, and has counts of so many `classes`.
    pub fn is_sound(&self, classes: usize) -> bool {
        let is_sound = |(index, node): (usize, &TreeNode)| {
            let is_below = |side: &usize| (index + 1..self.nodes.len()).contains(side);
            let has_bound = |test: &SplitTest| !matches!(test, SplitTest::UpTo(bound) if bound.ticks().len() != 1);
            node.tally.is_sound(classes)
                && node
                    .split
                    .iter()
                    .all(|split| split.sides.iter().all(is_below) && has_bound(&split.test))
        };
        !self.nodes.is_empty() && self.nodes.iter().enumerate().all(is_sound)
    }
}

/// A tree on the cube has no counts, and only its leaves have a class.
impl From<&Tree> for DecisionTree {
    fn from(tree: &Tree) -> Self {
        let tally = |class| Tally { counts: Vec::new(), class };
        let nodes = level_by_level(tree, |node, sides| match node {
            Tree::Leaf(value) => (TreeNode { tally: tally(usize::from(*value)), split: None }, &[]),
            &Tree::Split(column, ref subtrees) => {
                let test = SplitTest::FirstOf([0.0, 1.0]);
                let split =
                    TreeSplit { column, test, missing_passes: true, had_gaps: false, sides };
                (TreeNode { tally: tally(0), split: Some(split) }, &subtrees[..])
            }
        });
        Self { nodes, categories: BTreeMap::new() }
    }
}

/// The names of a column's values, if its tests are for one of them and not for a threshold.
fn categories_of(column: &CodedColumn) -> Option<Vec<String>> {
    let levels = 0..column.values() as usize;
    match &column.meaning {
        Meaning::Values(values) if matches!(**values, Values::Words(_)) => {
            Some(values.spellings().into_owned())
        }
        Meaning::Coding(coding) if !column.is_ordered => {
            Some(levels.map(|l| coding.name(l)).collect())
        }
        Meaning::Numerals if column.levels > 2 => Some(levels.map(|l| l.to_string()).collect()),
        _ => None,
    }
}

/// Lists the nodes of any kind of tree. `convert` is told the places that a node's two subtrees will
/// get, and returns the node with those subtrees, or with none for a leaf.
fn level_by_level<'a, T>(
    root: &'a T,
    convert: impl Fn(&'a T, [usize; 2]) -> (TreeNode, &'a [T]),
) -> Vec<TreeNode> {
    let mut sources = vec![root];
    let mut nodes = Vec::new();
    while let Some(&source) = sources.get(nodes.len()) {
        let (node, subtrees) = convert(source, [sources.len(), sources.len() + 1]);
        sources.extend(subtrees);
        nodes.push(node);
    }
    nodes
}
