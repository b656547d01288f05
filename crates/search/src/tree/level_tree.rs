//! A tree on the levels of a coded table, as the search returns it and the significance test prunes it.

use hardcase_core::argmax;
use hardcase_cube::Tree;

use super::chain::{Chain, ChainKind};
use super::subproblem::Sketch;
use crate::coded::{CodedTable, MISSING};
use crate::objective::{Loss, Objective, by_class};

/// A tree, or a part of one, with the rows of the table that reach it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LevelTree {
    /// Its rows in each subclass.
    pub(crate) counts: Vec<u32>,
    /// The class that it predicts as a leaf: the commonest or, unless the objective is errors, the
    /// most over-represented. A tie goes to the class that is commoner in the table.
    pub(crate) class: usize,
    /// `None` for a leaf.
    pub(crate) split: Option<Box<LevelSplit>>,
}

/// A question about one column. Both answers have rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LevelSplit {
    pub(crate) column: usize,
    pub(crate) test: LevelTest,
    /// Whether a missing value counts as passing. If none reached this split, it joins the larger side.
    pub(crate) missing_passes: bool,
    /// The subtrees for the rows that pass and for those that fail.
    pub(crate) sides: [LevelTree; 2],
}

/// What a [`LevelSplit`] asks of a value that is not missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LevelTest {
    /// The level is at most `level`, which is the greatest that passed. `next` is the least that failed.
    AtMost { level: u32, next: u32 },
    /// The level is this one.
    Is(u32),
    /// Every value passes, so that only the missing ones fail.
    Present,
}

impl LevelSplit {
    pub(crate) fn passes(&self, table: &CodedTable, row: usize) -> bool {
        match (table.column(self.column).value(row), self.test) {
            (MISSING, _) => self.missing_passes,
            (value, LevelTest::AtMost { level, .. }) => value <= level,
            (value, LevelTest::Is(level)) => value == level,
            (_, LevelTest::Present) => true,
        }
    }
}

impl LevelTree {
    /// The number of splits on the longest path.
    pub(crate) fn depth(&self) -> usize {
        self.split
            .as_ref()
            .map_or(0, |split| 1 + split.sides[0].depth().max(split.sides[1].depth()))
    }

    /// The leaves, those of the passing side first.
    pub(crate) fn leaves(&self) -> Vec<&Self> {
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

    /// Replaces its counts, and those below it, by the counts of these `rows`.
    pub(crate) fn recount(&mut self, table: &CodedTable, rows: Vec<u32>) {
        self.counts = table.counts(rows.iter().copied());
        if let Some(split) = &mut self.split {
            let (passing, failing) =
                rows.iter().partition(|&&row| split.passes(table, row as usize));
            split.sides[0].recount(table, passing);
            split.sides[1].recount(table, failing);
        }
    }

    /// The sum of its leaves' losses.
    pub(crate) fn loss(&self, loss: &Loss) -> f64 {
        self.leaves().iter().map(|leaf| loss.of_cell(&leaf.counts)).sum()
    }

    /// The leaf that a row reaches. Its number has a bit for each split on the way, from the highest
    /// bit down, which is 1 where the row fails.
    pub(crate) fn leaf_of(&self, table: &CodedTable, row: usize) -> u64 {
        let mut node = self;
        let mut path = 0;
        let mut bit = 1 << 63;
        while let Some(split) = &node.split {
            let fails = !split.passes(table, row);
            node = &split.sides[usize::from(fails)];
            path |= if fails { bit } else { 0 };
            bit >>= 1;
        }
        path
    }

    /// The same function on the cube, for a tree on binary columns with two classes.
    pub(crate) fn to_boolean(&self) -> Tree {
        match &self.split {
            None => Tree::Leaf(self.class == 1),
            Some(split) => {
                Tree::split(split.column, split.sides[0].to_boolean(), split.sides[1].to_boolean())
            }
        }
    }
}

/// Turns a [`Sketch`] into a tree with counts and tests, by sending the table's rows down its cuts.
pub(super) struct Describer<'a> {
    table: &'a CodedTable<'a>,
    chains: &'a [Chain],
    loss: &'a Loss,
    /// The rows of each class, over all strata.
    class_totals: Vec<u32>,
}

impl<'a> Describer<'a> {
    pub(super) fn new(table: &'a CodedTable, chains: &'a [Chain], loss: &'a Loss) -> Self {
        Self { table, chains, loss, class_totals: table.class_totals() }
    }

    /// The tree of a sketch in which every cut is known.
    pub(super) fn tree(&self, sketch: &Sketch) -> LevelTree {
        self.node(sketch, (0..self.table.rows() as u32).collect())
    }

    fn leaf(&self, counts: Vec<u32>) -> LevelTree {
        let votes = |(rows, &total): (u32, &u32)| {
            let rows = f64::from(rows);
            let is_weighted = self.loss.objective != Objective::Errors;
            (if is_weighted { rows / f64::from(total.max(1)) } else { rows }, total)
        };
        let rows = by_class(&counts, self.table.classes());
        let class = argmax(rows.into_iter().zip(&self.class_totals).map(votes));
        LevelTree { counts, class, split: None }
    }

    fn node(&self, sketch: &Sketch, rows: Vec<u32>) -> LevelTree {
        let Sketch::Split(cut, sketches) = sketch else {
            return self.leaf(self.table.counts(rows));
        };
        let Chain { column, kind } = self.chains[cut.chain as usize];
        let values = self.table.column(column);
        let mut parts = [(); 2].map(|()| Vec::with_capacity(rows.len()));
        // For each side, the least and greatest of the values that are not missing.
        let mut ranges = [(MISSING, 0); 2];
        let mut has_gaps = false;
        for row in rows {
            let value = values.value(row as usize);
            let side = usize::from(kind.key(value) > cut.key);
            parts[side].push(row);
            if value == MISSING {
                has_gaps = true;
            } else {
                ranges[side] = (ranges[side].0.min(value), ranges[side].1.max(value));
            }
        }
        let mut missing_passes =
            if has_gaps { kind.key(MISSING) <= cut.key } else { parts[0].len() >= parts[1].len() };
        let [left, right] = parts;
        let mut sides = [self.node(&sketches[0], left), self.node(&sketches[1], right)];
        let test = match kind {
            _ if ranges.iter().any(|range| range.0 == MISSING) => {
                // One side has only missing values. Make it the side that fails.
                if missing_passes {
                    sides.reverse();
                    missing_passes = false;
                }
                LevelTest::Present
            }
            ChainKind::Category(category) => LevelTest::Is(category),
            _ => LevelTest::AtMost { level: ranges[0].1, next: ranges[1].0 },
        };

        let node =
            self.leaf(sides[0].counts.iter().zip(&sides[1].counts).map(|(a, b)| a + b).collect());
        // The search rounds its weights, so a split that gains nothing may have looked slightly
        // better than a leaf. Drop such a split.
        let unsplit = self.loss.of_cell(&node.counts);
        if sides[0].loss(self.loss) + sides[1].loss(self.loss) >= unsplit * (1.0 - 1e-12) {
            return node;
        }
        LevelTree {
            split: Some(Box::new(LevelSplit { column, test, missing_passes, sides })),
            ..node
        }
    }
}
