//! What is asked about a node, what comes back, and the memory of both.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::chain::Cut;
use super::scale::Cost;

/// The most outcomes remembered, at about 200 bytes each.
const MAX_REMEMBERED: usize = 1 << 20;

/// A set of trees, of which the best is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Task {
    pub(super) depth: usize,
    pub(super) min_leaf: usize,
    /// `None` for all trees of that depth and leaf size.
    pub(super) effort: Option<Effort>,
}

/// The trees that stay near the greedy one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Effort {
    /// A node tries this many cuts, and the subtrees of the i-th get 1/i of the allowance.
    pub(super) allowance: usize,
    /// This many levels at the bottom are solved exactly.
    pub(super) exact_levels: usize,
}

impl Task {
    /// The task for the subtrees of the root that was tried in this `position`, from 0.
    pub(super) fn below(self, position: usize) -> Self {
        let depth = self.depth - 1;
        let effort = self.effort.filter(|effort| depth > effort.exact_levels);
        let share =
            |effort: Effort| Effort { allowance: effort.allowance / (position + 1), ..effort };
        Self { depth, effort: effort.map(share), ..self }
    }
}

/// A tree, or enough to rebuild it cheaply.
#[derive(Clone, Debug)]
pub(super) enum Sketch {
    Leaf,
    Split(Cut, Arc<[Sketch; 2]>),
    /// The best tree of this depth under this root. The kernels give its cost, but not its cuts.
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

/// The answer to a [`Task`] under a bound.
#[derive(Clone, Debug)]
pub(super) struct Outcome {
    /// No tree of the task costs less.
    pub(super) cost: Cost,
    /// A tree that costs just that. There is one if the cost is below the bound.
    pub(super) sketch: Option<Sketch>,
}

impl Outcome {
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
/// A tie goes to the root of lesser rank `R`, whichever thread gets there first. The outcome
/// that it starts from has no rank, and wins every tie.
pub(super) struct Incumbent<R>(Mutex<(Outcome, Option<R>)>);

impl<R: Ord + Copy> Incumbent<R> {
    /// Starts from `simpler`, a leaf or a shallower tree, if that is below `bound`.
    pub(super) fn new(simpler: Outcome, bound: Cost) -> Self {
        let start = if simpler.beats(bound) { simpler } else { Outcome::at_least(bound) };
        Self(Mutex::new((start, None)))
    }

    /// What a tree with a root of this rank must cost less than.
    pub(super) fn limit(&self, rank: R) -> Cost {
        let best = lock(&self.0);
        best.0.cost + Cost::from(Some(rank) < best.1)
    }

    pub(super) fn offer(&self, rank: R, cost: Cost, sketch: Sketch) {
        let mut best = lock(&self.0);
        if (cost, Some(rank)) < (best.0.cost, best.1) {
            *best = (Outcome::tree(cost, sketch), Some(rank));
        }
    }

    pub(super) fn into_outcome(self) -> Outcome {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner).0
    }
}

/// The cuts above a node and the side taken at each, sorted: their order does not change the rows.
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
pub(super) struct Memory(Mutex<FxHashMap<(Path, Task), Outcome>>);

impl Memory {
    /// An earlier outcome, if it answers the task under this `bound`.
    pub(super) fn recall(&self, key: &(Path, Task), bound: Cost) -> Option<Outcome> {
        lock(&self.0)
            .get(key)
            .filter(|known| known.sketch.is_some() || known.cost >= bound)
            .cloned()
    }

    pub(super) fn remember(&self, key: (Path, Task), outcome: Outcome) {
        let mut known = lock(&self.0);
        if known.len() == MAX_REMEMBERED {
            known.clear();
        }
        known.insert(key, outcome);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
