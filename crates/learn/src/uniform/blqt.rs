//! Proper learning of decision trees.

use std::rc::Rc;

use hardcase_cube::{Conjunction, Tree};
use hardcase_query::statistical::{MqSqOracle, Permutation};
use hardcase_query::{Error, Result, Tolerance};
use rustc_hash::FxHashMap;

use super::influence::{Influences, flips};

/// The best tree among those that test only variables which are influential where they are tested.
///
/// Dynamic programming over subcubes finds the least error for every number of leaves at once.
///
/// # Guarantee
/// The result has at most `size` leaves and depth at most `depth`. With no `width`, its error is
/// within `cut`/4 of the best such tree in which each variable has influence at least 3·`cut`/2 on
/// the subcube that reaches it. If the target is a tree of that size, the settings of
/// [`new`](Self::new) make the error O(ε).
///
/// # Cost
/// At most n + 1 queries of Types I and II per subcube, of tolerance `cut`/8. A tree's total
/// influence is at most log₂ s, so there are at most about (4·log₂ s / `cut`)^`depth` subcubes.
///
/// # Source
/// Blanc, Lange, Qiao and Tan (2022), as in TLQ §4.2.
///
/// # Differences
/// Errors are added up from the leaves' means, so no query tests a candidate tree. The target is
/// not smoothed first, as the agnostic version would: label noise ν gives every variable influence
/// 2ν(1 − ν) or more, and `cut` must exceed that.
#[derive(Clone, Copy, Debug)]
pub struct BlancLangeQiaoTan {
    /// The most leaves, s.
    pub size: usize,
    /// The greatest depth.
    pub depth: usize,
    /// The least estimated influence of a variable that is tried.
    pub cut: Tolerance,
    /// If given, only this many of the most influential variables are tried at a node.
    pub width: Option<usize>,
}

/// Entry j is the best tree found with at most j + 1 leaves. The last also serves for more leaves.
type Plans = Rc<[Plan]>;

#[derive(Clone, Copy)]
struct Plan {
    error: f64,
    root: Root,
}

#[derive(Clone, Copy)]
enum Root {
    Leaf(bool),
    /// A variable, and the entry to follow on each side.
    Split(usize, [usize; 2]),
}

struct Run<'a> {
    settings: BlancLangeQiaoTan,
    oracle: &'a mut dyn MqSqOracle,
    flips: Vec<Permutation>,
    solved: FxHashMap<Conjunction, Plans>,
}

impl BlancLangeQiaoTan {
    /// The theorem's settings for trees of `size` leaves: depth log₂(s/ε) and cut ε / log₂ s.
    pub fn new(size: usize, epsilon: Tolerance) -> Self {
        let depth = (size as f64 / epsilon.get()).log2().ceil() as usize;
        let cut = epsilon.split(size.next_power_of_two().ilog2() as usize);
        Self { size, depth, cut, width: None }
    }

    /// The tree.
    ///
    /// # Errors
    /// Those of the oracle, or a size of 0.
    pub fn learn(&self, oracle: &mut dyn MqSqOracle) -> Result<Tree> {
        let _span = tracing::debug_span!("Blanc–Lange–Qiao–Tan", size = self.size).entered();
        if self.size == 0 {
            return Err(Error::out_of_range("a tree's size", "at least 1", 0.0));
        }
        let flips = flips(oracle.dim())?;
        let mut run = Run { settings: *self, oracle, flips, solved: FxHashMap::default() };
        let whole = Conjunction::default();
        let largest = run.solve(&whole)?.len() - 1;
        Ok(run.tree(&whole, largest))
    }
}

impl Run<'_> {
    fn solve(&mut self, subcube: &Conjunction) -> Result<Plans> {
        if let Some(plans) = self.solved.get(subcube) {
            return Ok(plans.clone());
        }
        let BlancLangeQiaoTan { size, depth, cut, width } = self.settings;
        // Each test above this node has a leaf of its own on its other side.
        let levels = depth - subcube.literals().len();
        let leaves = size - subcube.literals().len();
        let flips = if levels > 0 && leaves > 1 { &self.flips[..] } else { &[] };
        let influences = Influences::along(flips, self.oracle, subcube, cut.split(8))?;

        let mean = influences.mean;
        let mut plans = vec![Plan { error: mean.min(1.0 - mean), root: Root::Leaf(mean > 0.5) }];
        for i in influences.at_least(cut.get()).into_iter().take(width.unwrap_or(usize::MAX)) {
            let zero = self.solve(&subcube.and(i, false))?;
            let one = self.solve(&subcube.and(i, true))?;
            plans.resize(
                plans.len().max(zero.len() + one.len()).min(leaves),
                plans[plans.len() - 1],
            );
            for (a, zero) in zero.iter().enumerate() {
                for (b, (one, plan)) in one.iter().zip(&mut plans[a + 1..]).enumerate() {
                    let error = (zero.error + one.error) / 2.0;
                    if error < plan.error {
                        *plan = Plan { error, root: Root::Split(i, [a, b]) };
                    }
                }
            }
            // More leaves must do strictly better to be used.
            for j in 1..plans.len() {
                if plans[j - 1].error <= plans[j].error {
                    plans[j] = plans[j - 1];
                }
            }
        }
        let least = plans[plans.len() - 1].error;
        plans.truncate(plans.partition_point(|plan| plan.error > least) + 1);
        Ok(self.solved.entry(subcube.clone()).or_insert(plans.into()).clone())
    }

    fn tree(&self, subcube: &Conjunction, entry: usize) -> Tree {
        match self.solved[subcube][entry].root {
            Root::Leaf(value) => Tree::Leaf(value),
            Root::Split(i, [a, b]) => Tree::split(
                i,
                self.tree(&subcube.and(i, false), a),
                self.tree(&subcube.and(i, true), b),
            ),
        }
    }
}
