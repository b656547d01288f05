//! Tests the best trees of each depth.

use std::time::Instant;

use hardcase_core::counting::ln_binomial;
use hardcase_core::{Control, Result, Risk};
use libm::log;

use super::study::Study;
use super::tested::{Tested, TestedClass};
use crate::cells::Cells;
use crate::tree::LevelTree;
use crate::{Candidate, CodedTable, Objective, TreeSearch};

/// At depths 1 and 2, at least this many of the best trees are tested. When a class is rare, the
/// best tree by Pearson's chi-square may owe its score to a leaf of one or two rows, and have a
/// worse p-value than the next ones.
const SHALLOW_TREES: usize = 8;

/// The tests of one table's trees.
pub(super) struct TreeTests<'a> {
    pub(super) search: TreeSearch,
    /// The rows that the search reads.
    pub(super) scanned: &'a CodedTable<'a>,
    pub(super) study: &'a Study<'a>,
    pub(super) level: Risk,
}

/// The size of a search for trees, from which its Bonferroni factors follow.
#[derive(Clone, Copy)]
struct Choices {
    depth: usize,
    splits: usize,
}

impl Choices {
    /// ln of the Bonferroni factor for a tree with L `leaves`. Such trees share 1/(L(L − 1)) of the
    /// level, rescaled so that the shares add up to 1. There are Catalan(L − 1) shapes of them,
    /// with a choice of split at each of the L − 1 inner nodes.
    fn ln_trees(self, leaves: usize) -> f64 {
        if leaves == 1 {
            // A constant gets no share of the level, so it ranks after every other concept.
            return f64::INFINITY;
        }
        let nodes = leaves - 1;
        let all_shares = 1.0 - 0.5f64.powi(self.depth as i32);
        log(nodes as f64 * all_shares)
            + ln_binomial(2 * nodes, nodes)
            + nodes as f64 * log(self.splits as f64)
    }

    /// ln of the Bonferroni factor for one split below a `path` of so many conditions. Each length
    /// of path gets an equal share of the level, which is divided among all such paths and all
    /// splits.
    fn ln_splits_after(self, path: usize) -> f64 {
        let splits = self.splits as f64;
        log(self.depth as f64 * splits) + path as f64 * log(2.0 * splits)
    }
}

impl TreeTests<'_> {
    pub(super) fn run(&self, control: &Control) -> Result<TestedClass> {
        let wanted = self.search;
        let deepest = wanted.depth.min(self.scanned.variables());
        let start = Instant::now();
        let mut outcome =
            TestedClass { complete: true, are_all_suspects_kept: true, ..TestedClass::default() };
        // The trees that are still significant after pruning the splits that are not.
        let mut lean = Vec::new();
        for depth in deepest.min(1)..=deepest {
            let search = TreeSearch {
                depth,
                top: if depth <= 2 { wanted.top.max(SHALLOW_TREES) } else { wanted.top },
                time_limit: wanted.time_limit.map(|limit| limit.saturating_sub(start.elapsed())),
                ..wanted
            };
            let found =
                search.run_on_levels(self.scanned, &control.stage(f64::from(depth == deepest)))?;
            // An anytime search returns its best tree even when it is cancelled.
            control.check()?;
            outcome.complete &= found.optimal;
            let choices = Choices { depth: deepest, splits: found.splits };
            let roots = found.roots.into_iter();
            let tested: Vec<Tested> = roots.clone().map(|root| self.test(root, choices)).collect();
            let pruned = roots.zip(&tested).map(|(root, tree)| {
                let table = self.study.table;
                let skipped = table.skipped_in(&tree.columns);
                let is_kept = |&row: &usize| skipped.as_ref().is_none_or(|rows| !rows.get(row));
                let rows = (0..table.rows()).filter(is_kept).collect();
                self.test(self.pruned(root, rows, 0, choices), choices)
            });
            lean.extend(pruned.filter(|tree| tree.p_value.is_within(self.level)));
            outcome.strongest.extend(tested.iter().cloned());
            // A search that ran out of time may have done worse than a shallower one.
            if outcome.top.first().is_none_or(|shallower| tested[0].loss <= shallower.loss) {
                outcome.top = tested;
            }
        }
        lean.sort_by_key(|tree| tree.p_value);
        outcome.strongest.sort_by_key(|tree| tree.p_value);
        if wanted.objective == Objective::Association {
            outcome.top = Vec::new();
            for tree in lean.iter().chain(&outcome.strongest) {
                if outcome.top.len() < wanted.top && !outcome.top.contains(tree) {
                    outcome.top.push(tree.clone());
                }
            }
        }
        outcome.top.truncate(wanted.top);
        outcome.strongest.extend(lean);
        outcome.keep_the_strongest_of_each_size();
        Ok(outcome)
    }

    fn test(&self, root: LevelTree, choices: Choices) -> Tested {
        let ln_correction = choices.ln_trees(root.leaves().len());
        let candidate = Candidate::recounted_tree(self.study.table, self.search.objective, root);
        let p_value = self.study.p_value(&candidate.cells(self.study.table), ln_correction);
        Tested { candidate, p_value, ln_correction }
    }

    /// Takes out, from the leaves up, each split whose two sides do not differ significantly. These
    /// `rows` reach the node, by a `path` of so many conditions.
    fn pruned(
        &self,
        mut node: LevelTree,
        rows: Vec<usize>,
        path: usize,
        choices: Choices,
    ) -> LevelTree {
        let Some(mut split) = node.split.take() else { return node };
        let table = self.study.table;
        let mut sides = vec![None; table.rows()];
        rows.iter().for_each(|&row| sides[row] = Some(u32::from(!split.passes(table, row))));
        let (passing, failing) = rows.into_iter().partition(|&row| sides[row] == Some(0));
        let own = self.study.p_value(&Cells::new(2, sides), choices.ln_splits_after(path));
        let [yes, no] = split.sides;
        split.sides = [(yes, passing), (no, failing)]
            .map(|(side, rows)| self.pruned(side, rows, path + 1, choices));
        let is_needed =
            own.is_within(self.level) || split.sides.iter().any(|side| side.split.is_some());
        LevelTree { split: is_needed.then_some(split), ..node }
    }
}
