//! The order of the searches at the root.
//!
//! Exact searches run at increasing depths, and each uses the cost of the one before as its bound.
//! An anytime search runs heuristic searches at the full depth in between, which try ever more
//! alternatives to the greedy tree's cuts.

use std::collections::BTreeMap;
use std::ops::Range;

use fearless_simd::Level;
use rayon::prelude::*;

use super::binary;
use super::chain::Cut;
use super::node::Node;
use super::scale::{Cost, Scale};
use super::solver::{At, Solver, UNBOUNDED};
use super::subproblem::{Effort, Memory, Path, Sketch, Solution, Subproblem};
use super::watch::Watch;

/// About how many cuts of a long chain are tried before the bounds rule out the rest. It serves
/// only to order the searches by their size.
const TRIED_PER_CHAIN: usize = 16;
/// An exact search counts as quick if the number of paths from its root, times the rows, is at most
/// this. It then takes a fraction of a second.
const QUICK_WORK: f64 = 1e11;

pub(super) struct Passes<'a> {
    root: &'a Node,
    path: Path,
    /// The exact search at the full depth.
    goal: Subproblem,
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
        Self {
            root,
            path: Path::default(),
            goal: Subproblem { depth, min_leaf, effort: None },
            solver,
        }
    }

    fn at(&self) -> At<'_> {
        At { node: self.root, path: &self.path }
    }

    /// The number of levels at the bottom of a tree that a vector kernel solves in one go.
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

        let mut best = Solution::tree(root.leaf_cost(solver.scale), Sketch::Leaf);
        // The depth of the last exact search, and what its best tree costs.
        let mut proved_depth = 0;
        let mut proved_cost = best.cost;
        for (number, problem) in self.schedule(anytime).into_iter().enumerate() {
            let is_greedy = anytime && number == 0;
            if best.cost <= floor || !is_greedy && solver.watch.must_stop() {
                break;
            }
            // Among trees of equal cost the shallowest should win. So an exact search also accepts
            // a tree that ties with the best heuristic one, unless all shallower depths have
            // already been searched without finding such a tie.
            let takes_ties =
                problem.effort.is_none() && (problem.depth < goal.depth || proved_depth == 0);
            let bound = proved_cost.min(best.cost + Cost::from(takes_ties));
            let solution =
                if is_greedy { &unhurried } else { solver }.solve(self.at(), problem, bound);
            if without_limit.has_stopped() {
                return None;
            }
            if problem.effort.is_none() {
                proved_depth = problem.depth;
                if solution.beats(bound) {
                    proved_cost = solution.cost;
                }
            }
            if solution.beats(bound) {
                let cost = solution.cost as f64 / solver.scale.unit;
                tracing::debug!(
                    cost,
                    depth = problem.depth,
                    exact = problem.effort.is_none(),
                    "a better tree"
                );
                best = solution;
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

    /// Looks briefly for a tree of one of these `depths` that also reaches `floor`, the least
    /// possible cost. The look is not exhaustive, since proving that there is none could take far
    /// longer than the whole search.
    fn shallower(&self, mut depths: Range<usize>, floor: Cost) -> Option<Sketch> {
        let near_greedy = Effort { allowance: 1, exact_levels: self.kernel_levels() };
        depths.find_map(|depth| {
            let work = self.roots().powi(depth as i32) * self.root.rows as f64;
            let is_quick = depth <= near_greedy.exact_levels || work <= QUICK_WORK;
            let problem =
                Subproblem { depth, effort: (!is_quick).then_some(near_greedy), ..self.goal };
            let solution = self.solver.solve(self.at(), problem, floor + 1);
            solution.sketch.filter(|_| solution.cost <= floor)
        })
    }

    /// About how many roots an exact search tries.
    fn roots(&self) -> f64 {
        self.root.chain_lengths().into_iter().map(|cuts| cuts.min(TRIED_PER_CHAIN)).sum::<usize>()
            as f64
    }

    /// The searches to run, from the cheapest on. The last is the goal.
    fn schedule(&self, anytime: bool) -> Vec<Subproblem> {
        let kernel = self.kernel_levels().min(self.goal.depth);
        let exact = |depth| Subproblem { depth, ..self.goal };
        let near_greedy = |allowance, exact_levels| Subproblem {
            effort: Some(Effort { allowance, exact_levels }),
            ..self.goal
        };
        if !anytime {
            return (kernel..=self.goal.depth).map(exact).collect();
        }
        let mut problems = Vec::new();
        for levels in 1..=kernel {
            problems.extend((levels < self.goal.depth).then(|| near_greedy(1, levels)));
        }
        problems.push(exact(kernel));

        // An exact search with u levels above the kernel's tries about rootsᵘ paths, as many as a
        // heuristic search with that allowance. The allowances stop at the square root of that
        // number for the full depth, so that heuristic searches add little to the time of a proof.
        let roots = self.roots();
        let size = |depth: usize| roots.powi((depth - kernel) as i32);
        let most = size(self.goal.depth).sqrt().min(f64::from(u32::MAX));
        let mut allowance = 2;
        for depth in kernel + 1..=self.goal.depth {
            while allowance as f64 <= size(depth).min(most) {
                problems.push(near_greedy(allowance, kernel));
                allowance *= 2;
            }
            problems.push(exact(depth));
        }
        problems
    }

    /// The best `count` trees. The candidates are the best tree for each root and each depth, where
    /// it costs less than any shallower tree with that root.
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
            let below = Subproblem { depth: depth - 1, ..*goal };
            // Later roots lose ties, so a tree of this batch enters the ranking only if it costs
            // less than the last tree in it.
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
