//! The order of the searches at the root.
//!
//! Exact searches go by increasing depth, and each must beat the last. An anytime search puts
//! between them searches at the full depth that stray ever further from the greedy tree.

use std::collections::BTreeMap;
use std::ops::Range;

use fearless_simd::Level;
use rayon::prelude::*;

use super::binary;
use super::chain::Cut;
use super::node::Node;
use super::outcome::{Effort, Memory, Outcome, Path, Sketch, Task};
use super::scale::{Cost, Scale};
use super::solver::{At, Solver, UNBOUNDED};
use super::watch::Watch;

/// About how many cuts of a long chain bisection has to try.
const TRIED_PER_CHAIN: usize = 16;
/// Paths times rows in an exact search that takes a fraction of a second.
const QUICK_WORK: f64 = 1e11;

pub(super) struct Passes<'a> {
    root: &'a Node,
    path: Path,
    /// The exact search at the full depth.
    goal: Task,
    solver: Solver<'a>,
}

impl<'a> Passes<'a> {
    pub(super) fn new(
        root: &'a Node,
        scale: &'a Scale,
        depth: usize,
        min_leaf: usize,
        level: Level,
        watch: &'a Watch,
    ) -> Self {
        let solver = Solver { scale, level, watch, final_depth: depth, memory: Memory::default() };
        Self { root, path: Path::default(), goal: Task { depth, min_leaf, effort: None }, solver }
    }

    fn at(&self) -> At<'_> {
        At { node: self.root, path: &self.path }
    }

    /// The levels that a kernel solves in one go.
    fn kernel_levels(&self) -> usize {
        binary::levels(self.root, self.solver.scale, self.goal.min_leaf).max(2)
    }

    /// The best tree that was found before the search had to stop, and whether it is the best of all.
    /// There is none if it was cancelled before it had the greedy tree.
    pub(super) fn best(&self, anytime: bool) -> Option<(Sketch, bool)> {
        let Self { root, goal, solver, .. } = self;
        let without_limit = solver.watch.without_limit();
        let unhurried = Solver { watch: &without_limit, memory: Memory::default(), ..*solver };
        let floor =
            if goal.depth > self.kernel_levels() + 1 { root.least_cost(solver.scale) } else { 0 };

        let mut best = Outcome::tree(root.leaf_cost(solver.scale), Sketch::Leaf);
        // The depth of the last exact search, and what its best tree costs.
        let mut proved_depth = 0;
        let mut proved_cost = best.cost;
        for (number, task) in self.schedule(anytime).into_iter().enumerate() {
            let is_greedy = anytime && number == 0;
            if best.cost <= floor || !is_greedy && solver.watch.must_stop() {
                break;
            }
            // An exact search also takes a tie, unless every shallower depth has been searched.
            let takes_ties =
                task.effort.is_none() && (task.depth < goal.depth || proved_depth == 0);
            let bound = proved_cost.min(best.cost + Cost::from(takes_ties));
            let outcome = if is_greedy { &unhurried } else { solver }.solve(self.at(), task, bound);
            if without_limit.has_stopped() {
                return None;
            }
            if task.effort.is_none() {
                proved_depth = task.depth;
                if outcome.beats(bound) {
                    proved_cost = outcome.cost;
                }
            }
            if outcome.beats(bound) {
                let cost = outcome.cost as f64 / solver.scale.unit;
                tracing::debug!(
                    cost,
                    depth = task.depth,
                    exact = task.effort.is_none(),
                    "a better tree"
                );
                best = outcome;
            }
        }
        let is_perfect = best.cost <= floor;
        let mut sketch = best.sketch.unwrap_or(Sketch::Leaf);
        if is_perfect && anytime {
            sketch = self.shallower(proved_depth + 1..sketch.depth(), floor).unwrap_or(sketch);
        }
        Some((self.completed(&sketch), is_perfect || !solver.watch.has_stopped()))
    }

    fn completed(&self, sketch: &Sketch) -> Sketch {
        let solver = Solver { watch: &Watch::endless(), memory: Memory::default(), ..self.solver };
        solver.complete(self.root, sketch, self.goal.min_leaf)
    }

    /// A tree of one of these `depths` that costs no more than `floor`, if one is quickly found.
    /// To prove that there is none could take far longer than the whole search.
    fn shallower(&self, mut depths: Range<usize>, floor: Cost) -> Option<Sketch> {
        let near_greedy = Effort { allowance: 1, exact_levels: self.kernel_levels() };
        depths.find_map(|depth| {
            let work = self.roots().powi(depth as i32) * self.root.rows as f64;
            let is_quick = depth <= near_greedy.exact_levels || work <= QUICK_WORK;
            let task = Task { depth, effort: (!is_quick).then_some(near_greedy), ..self.goal };
            let outcome = self.solver.solve(self.at(), task, floor + 1);
            outcome.sketch.filter(|_| outcome.cost <= floor)
        })
    }

    /// About how many roots an exact search tries.
    fn roots(&self) -> f64 {
        self.root.chain_lengths().into_iter().map(|cuts| cuts.min(TRIED_PER_CHAIN)).sum::<usize>()
            as f64
    }

    /// The searches to run, from the cheapest on. The last is the goal.
    fn schedule(&self, anytime: bool) -> Vec<Task> {
        let kernel = self.kernel_levels().min(self.goal.depth);
        let exact = |depth| Task { depth, ..self.goal };
        let near_greedy = |allowance, exact_levels| Task {
            effort: Some(Effort { allowance, exact_levels }),
            ..self.goal
        };
        if !anytime {
            return (kernel..=self.goal.depth).map(exact).collect();
        }
        let mut tasks = Vec::new();
        for levels in 1..=kernel {
            tasks.extend((levels < self.goal.depth).then(|| near_greedy(1, levels)));
        }
        tasks.push(exact(kernel));

        // An exact search with u levels above the kernel is like an allowance of rootsᵘ. Heuristic
        // searches end at the square root of the goal's, so they add little to a proof.
        let roots = self.roots();
        let size = |depth: usize| roots.powi((depth - kernel) as i32);
        let most = size(self.goal.depth).sqrt().min(f64::from(u32::MAX));
        let mut allowance = 2;
        for depth in kernel + 1..=self.goal.depth {
            while allowance as f64 <= size(depth).min(most) {
                tasks.push(near_greedy(allowance, kernel));
                allowance *= 2;
            }
            tasks.push(exact(depth));
        }
        tasks
    }

    /// The best `count` trees. Each root enters its best tree at each depth at which it improves.
    pub(super) fn ranking(&self, count: usize) -> Vec<Sketch> {
        let Self { root, goal, solver, .. } = self;
        let leaf = root.leaf_cost(solver.scale);
        let fits = |&cut: &Cut| {
            let left = root.left_of(cut).count_ones();
            left.min(root.rows - left) >= goal.min_leaf
        };
        let mut roots: Vec<(Cut, Cost)> =
            root.cuts().into_iter().filter(fits).map(|cut| (cut, leaf)).collect();
        let share = 1.0 / roots.len() as f64;
        let mut ranked = BTreeMap::from([((leaf, 0, None), Sketch::Leaf)]);
        for depth in 1..=goal.depth {
            let below = Task { depth: depth - 1, ..*goal };
            // Later roots lose ties, so each batch need only beat the last of the trees before it.
            for batch in roots.chunks_mut(4 * rayon::current_num_threads()) {
                let last = ranked.keys().next_back().filter(|_| ranked.len() == count);
                let to_beat = last.map_or(UNBOUNDED, |key| key.0);
                let improve = |(cut, best): &mut (Cut, Cost)| {
                    solver.watch.prove(if depth == goal.depth { share } else { 0.0 });
                    let (cost, sketch) =
                        solver.rooted(self.at(), *cut, below, to_beat.min(*best))?;
                    *best = cost;
                    Some(((cost, depth, Some(*cut)), sketch))
                };
                ranked.par_extend(batch.par_iter_mut().filter_map(improve));
                while ranked.len() > count {
                    ranked.pop_last();
                }
            }
        }
        ranked.values().map(|sketch| self.completed(sketch)).collect()
    }
}
