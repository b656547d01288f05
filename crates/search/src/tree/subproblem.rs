//! The subproblems of branch and bound, their solutions, and the cache of both.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::chain::Cut;
use super::scale::Cost;

/// The most solutions in the cache. At about 200 bytes each, they take 200 MB.
const MAX_REMEMBERED: usize = 1 << 20;

/// Which trees to search at a node, for the one that costs least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Subproblem {
    pub(super) depth: usize,
    pub(super) min_leaf: usize,
    /// `None` for an exact search of every tree with that depth and leaf size.
    pub(super) effort: Option<Effort>,
}

/// Limits a search to the trees that differ little from the greedy tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Effort {
    /// A node tries this many of its most promising cuts. The subtrees below the i-th of them get
    /// 1/i of the allowance.
    pub(super) allowance: usize,
    /// This many levels at the bottom are solved exactly.
    pub(super) exact_levels: usize,
}

impl Subproblem {
    /// The subproblem for the subtrees below a root. `position` is the place of that root among
    /// those tried, counting from 0.
    pub(super) fn below(self, position: usize) -> Self {
        let depth = self.depth - 1;
        let effort = self.effort.filter(|effort| depth > effort.exact_levels);
        let share =
            |effort: Effort| Effort { allowance: effort.allowance / (position + 1), ..effort };
        Self { depth, effort: effort.map(share), ..self }
    }
}

/// A tree as its cuts, some of which may not be worked out yet.
#[derive(Clone, Debug)]
pub(super) enum Sketch {
    Leaf,
    Split(Cut, Arc<[Sketch; 2]>),
    /// The best tree of this depth with this root. The kernels give its cost but not its lower
    /// cuts, which are worked out only if it wins.
    Rooted {
        root: Cut,
        depth: usize,
        cost: Cost,
    },
}

impl Sketch {
    /// Whether every cut is known.
    pub(super) fn is_complete(&self) -> bool {
        match self {
            Self::Leaf => true,
            Self::Split(_, sides) => sides.iter().all(Self::is_complete),
            Self::Rooted { .. } => false,
        }
    }

    /// The most splits on any path.
    pub(super) fn depth(&self) -> usize {
        match self {
            Self::Leaf => 0,
            Self::Split(_, sides) => 1 + sides[0].depth().max(sides[1].depth()),
            Self::Rooted { depth, .. } => *depth,
        }
    }
}

/// What is known about a [`Subproblem`] after a search for trees that cost less than some bound.
#[derive(Clone, Debug)]
pub(super) struct Solution {
    /// A lower bound on the cost of every tree of the subproblem.
    pub(super) cost: Cost,
    /// A tree with exactly that cost. There always is one if the cost is below the bound.
    pub(super) sketch: Option<Sketch>,
}

impl Solution {
    pub(super) fn at_least(cost: Cost) -> Self {
        Self { cost, sketch: None }
    }

    pub(super) fn tree(cost: Cost, sketch: Sketch) -> Self {
        Self { cost, sketch: Some(sketch) }
    }

    pub(super) fn beats(&self, bound: Cost) -> bool {
        self.sketch.is_some() && self.cost < bound
    }
}

/// The best tree so far at one node, shared by the threads that try its roots.
///
/// Each root has a rank `R`, and a tie goes to the lower rank, whichever thread gets there first.
/// The leaf or shallower tree that it starts from has no rank, and wins every tie.
pub(super) struct Incumbent<R>(Mutex<(Solution, Option<R>)>);

impl<R: Ord + Copy> Incumbent<R> {
    /// Starts from `simpler`, a leaf or a shallower tree, if that is below `bound`.
    pub(super) fn new(simpler: Solution, bound: Cost) -> Self {
        let start = if simpler.beats(bound) { simpler } else { Solution::at_least(bound) };
        Self(Mutex::new((start, None)))
    }

    /// A tree whose root has this `rank` becomes the best only if it costs less than this.
    pub(super) fn limit(&self, rank: R) -> Cost {
        let best = lock(&self.0);
        best.0.cost + Cost::from(Some(rank) < best.1)
    }

    pub(super) fn offer(&self, rank: R, cost: Cost, sketch: Sketch) {
        let mut best = lock(&self.0);
        if (cost, Some(rank)) < (best.0.cost, best.1) {
            *best = (Solution::tree(cost, sketch), Some(rank));
        }
    }

    pub(super) fn into_solution(self) -> Solution {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner).0
    }
}

/// The cuts above a node, and the side taken at each. They are sorted, because the same conditions
/// in another order select the same rows and can share a cached solution.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Path(Vec<(Cut, bool)>);

impl Path {
    pub(super) fn and(&self, cut: Cut, is_left: bool) -> Self {
        let mut steps = [&self.0[..], &[(cut, is_left)]].concat();
        steps.sort_unstable();
        Self(steps)
    }

    pub(super) fn is_root(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Default)]
pub(super) struct Memory(Mutex<FxHashMap<(Path, Subproblem), Solution>>);

impl Memory {
    /// A cached solution, if it is enough under this `bound`: it has the best tree, or proves that
    /// none is below the bound.
    pub(super) fn recall(&self, key: &(Path, Subproblem), bound: Cost) -> Option<Solution> {
        lock(&self.0)
            .get(key)
            .filter(|known| known.sketch.is_some() || known.cost >= bound)
            .cloned()
    }

    pub(super) fn remember(&self, key: (Path, Subproblem), solution: Solution) {
        let mut known = lock(&self.0);
        if known.len() == MAX_REMEMBERED {
            known.clear();
        }
        known.insert(key, solution);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
