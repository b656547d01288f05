//! Branch and bound: the best tree for one node and problem.
//!
//! A solution below its bound depends only on the node and the subproblem, never on the bound or on
//! the order of the work. So threads can share bounds and cached solutions, and the result is still
//! the same on any number of them.

use std::collections::VecDeque;
use std::sync::Arc;

use fearless_simd::Level;
use rayon::prelude::*;

use super::binary;
use super::chain::Cut;
use super::frontier::{Pick, Places, SizedCut, Stretch, Tried, listed_places};
use super::greedy::{best_stump, shortlist};
use super::node::Node;
use super::scale::{Cost, Scale};
use super::stumps::{LANES, Stumps};
use super::subproblem::{Incumbent, Memory, Path, Sketch, Solution, Subproblem};
use super::watch::Watch;

/// A bound above the cost of every tree, and small enough that sums of a few such bounds do not
/// overflow.
pub(super) const UNBOUNDED: Cost = Cost::MAX / 4;

pub(super) struct Solver<'a> {
    pub(super) scale: &'a Scale,
    pub(super) level: Level,
    pub(super) watch: &'a Watch,
    /// The depth that was asked for. Only the search of that depth at the root reports progress.
    pub(super) final_depth: usize,
    pub(super) memory: Memory,
}

/// A node, with the path that leads to it, which is its key in the cache.
#[derive(Clone, Copy)]
pub(super) struct At<'a> {
    pub(super) node: &'a Node,
    pub(super) path: &'a Path,
}

impl Solver<'_> {
    /// The best tree of `problem`, if it costs less than `bound`.
    pub(super) fn solve(&self, at: At, problem: Subproblem, bound: Cost) -> Solution {
        let leaf = Solution::tree(at.node.leaf_cost(self.scale), Sketch::Leaf);
        let penalty = self.scale.penalty;
        if problem.depth == 0 || leaf.cost <= penalty || at.node.rows / 2 < problem.min_leaf {
            return leaf;
        }
        if bound <= penalty {
            return Solution::at_least(penalty);
        }
        if problem.effort.is_some() {
            return self.near_greedy(at, problem, Incumbent::new(leaf, bound));
        }
        // A tree of depth d pays the penalty for at least d splits, and needs rows for at least d +
        // 1 leaves. Both limit the depth that is worth searching.
        let affordable = (bound.min(leaf.cost) - 1).checked_div(penalty).unwrap_or(Cost::MAX);
        let depth = problem.depth.min(at.node.rows / problem.min_leaf - 1);
        if affordable < depth as Cost {
            let shallower =
                self.solve(at, Subproblem { depth: affordable as usize, ..problem }, bound);
            return if shallower.beats(bound) { shallower } else { Solution::at_least(bound) };
        }
        let problem = Subproblem { depth, ..problem };
        let split = match depth {
            1 => {
                best_stump(at.node, self.scale, problem.min_leaf, self.level).map(|(cost, cut)| {
                    (cost + penalty, Sketch::Split(cut, Arc::new([Sketch::Leaf, Sketch::Leaf])))
                })
            }
            _ if depth <= binary::levels(at.node, self.scale, problem.min_leaf) => {
                let best = binary::best_root(at.node, self.scale, depth, self.level, self.watch);
                best.map(|(cost, root)| (cost, Sketch::Rooted { root, depth, cost }))
            }
            2 => return self.two_levels(at, problem.min_leaf, Incumbent::new(leaf, bound)),
            _ => return self.many_levels(at, problem, bound),
        };
        split
            .filter(|split| split.0 < leaf.cost)
            .map_or(leaf, |(cost, tree)| Solution::tree(cost, tree))
    }

    /// Solves the node below one side of `cut`.
    fn side(&self, at: At, cut: Cut, is_left: bool, problem: Subproblem, bound: Cost) -> Solution {
        if bound <= 0 {
            return Solution::at_least(0);
        }
        let key = (at.path.and(cut, is_left), problem);
        if let Some(known) = self.memory.recall(&key, bound) {
            return known;
        }
        if self.watch.must_stop() || !self.watch.has_room_for(at.node.bytes()) {
            return Solution::at_least(bound);
        }
        let solution =
            self.solve(At { node: &at.node.side(cut, is_left), path: &key.0 }, problem, bound);
        self.memory.remember(key, solution.clone());
        solution
    }

    /// The best tree with this `root` and subtrees of the problem `below`, if it is under `limit`.
    pub(super) fn rooted(
        &self,
        at: At,
        root: Cut,
        below: Subproblem,
        limit: Cost,
    ) -> Option<(Cost, Sketch)> {
        let room = limit - self.scale.penalty;
        let left = Some(self.side(at, root, true, below, room)).filter(|left| left.beats(room))?;
        let right = self.side(at, root, false, below, room - left.cost);
        self.joined(root, [left, right]).filter(|tree| tree.0 < limit)
    }

    fn joined(&self, root: Cut, [left, right]: [Solution; 2]) -> Option<(Cost, Sketch)> {
        let cost = left.cost + right.cost + self.scale.penalty;
        Some((cost, Sketch::Split(root, Arc::new([left.sketch?, right.sketch?]))))
    }

    /// The heuristic search, which tries only the most promising roots.
    fn near_greedy(&self, at: At, problem: Subproblem, best: Incumbent<usize>) -> Solution {
        let allowance = problem.effort.map_or(1, |effort| effort.allowance);
        let roots = shortlist(at.node, allowance, problem.min_leaf, self.level);
        let try_root = |(position, &root): (usize, &Cut)| {
            if let Some((cost, sketch)) =
                self.rooted(at, root, problem.below(position), best.limit(position))
            {
                best.offer(position, cost, sketch);
            }
        };
        roots.par_iter().enumerate().with_max_len(1).for_each(try_root);
        best.into_solution()
    }

    /// Solves depth 2 by bisecting the chains. Each pass over the rows tries [`LANES`] roots.
    fn two_levels(&self, at: At, min_leaf: usize, best: Incumbent<Cut>) -> Solution {
        let counts = at.node.plane_counts(self.level);
        let listed = listed_places(at.node, &counts);
        let stumps = Stumps::new(at.node, self.scale, &counts);
        let whole = |places| Stretch::whole(places, at.node.rows, min_leaf, 0);
        let mut open: VecDeque<Stretch> = Places::all(at.node, &listed).filter_map(whole).collect();
        // At the root, pick enough cuts for every thread. Further down, the other threads are busy
        // with nodes of their own.
        let lanes = LANES * if at.path.is_root() { rayon::current_num_threads() } else { 1 };

        let mut batch: Vec<Stretch> = Vec::with_capacity(lanes);
        let mut picks: Vec<Pick> = Vec::with_capacity(lanes);
        let mut ends = Vec::with_capacity(lanes);
        loop {
            let live = std::iter::from_fn(|| open.pop_front());
            batch.extend(live.filter_map(|stretch| self.trimmed(stretch, &best)).take(lanes));
            if batch.is_empty() || self.watch.must_stop() {
                return best.into_solution();
            }
            picks.clear();
            for (i, stretch) in batch.iter().enumerate() {
                stretch.spread((lanes + i) / batch.len(), &mut picks);
                ends.push(picks.len());
            }
            let try_roots = |picks| self.try_roots(&stumps, picks, min_leaf, &best);
            let tried: Vec<Tried> = if picks.len() <= LANES {
                try_roots(&picks)
            } else {
                picks.par_chunks(LANES).flat_map_iter(try_roots).collect()
            };
            let mut start = 0;
            for (stretch, end) in batch.drain(..).zip(ends.drain(..)) {
                open.extend(stretch.around(&tried[start..end]));
                start = end;
            }
        }
    }

    /// Finds the best tree of depth 2 with each of `picks` as its root, and offers it to `best`.
    /// Returns lower bounds on the costs of the subtrees, which rule out nearby cuts.
    fn try_roots(
        &self,
        stumps: &Stumps,
        picks: &[Pick],
        min_leaf: usize,
        best: &Incumbent<Cut>,
    ) -> Vec<Tried> {
        let roots: Vec<Cut> = picks.iter().map(|pick| pick.place.cut).collect();
        let with_leaves = |min_leaves| stumps.below(&roots, min_leaves, self.level);
        let total = |costs: [Cost; 2]| costs[0] + costs[1] + self.scale.penalty;
        let limit = roots.iter().min().map_or(0, |&first| best.limit(first));
        let may_win =
            |costs: &[[Cost; 2]]| costs[..roots.len()].iter().any(|&costs| total(costs) < limit);

        // Solve with leaves of any size, then with the relaxed size that bounds nearby cuts, then
        // with the real least size. Each gives a higher cost than the one before and takes longer,
        // so it runs only if a root may still win.
        let mut bounds = with_leaves([1; LANES]);
        let relaxed =
            std::array::from_fn(|lane| picks.get(lane).map_or(1, |pick| pick.relaxed(min_leaf)));
        if may_win(&bounds) && relaxed != [1; LANES] {
            bounds = with_leaves(relaxed);
        }
        if may_win(&bounds) {
            let is_exact = relaxed[..roots.len()].iter().all(|&size| size == min_leaf);
            let costs = if is_exact { bounds } else { with_leaves([min_leaf; LANES]) };
            if let Some((cost, root)) =
                costs.into_iter().map(total).zip(roots.iter().copied()).min()
            {
                best.offer(root, cost, Sketch::Rooted { root, depth: 2, cost });
            }
        }
        picks
            .iter()
            .zip(bounds)
            .map(|(pick, costs)| Tried { left: pick.place.left, costs })
            .collect()
    }

    /// Solves depth 3 or more. Each round tries the middle cut of every open stretch, by solving
    /// both of its sides.
    fn many_levels(&self, at: At, problem: Subproblem, bound: Cost) -> Solution {
        let shallower = self.solve(at, problem.below(0), bound);
        let unsplit = if problem.min_leaf == 1 { shallower.cost } else { 0 };
        let best = Incumbent::new(shallower, bound);
        let listed = listed_places(at.node, &at.node.plane_counts(self.level));
        let whole = |places| Stretch::whole(places, at.node.rows, problem.min_leaf, unsplit);
        let mut open: Vec<Stretch> = Places::all(at.node, &listed).filter_map(whole).collect();

        let extent =
            |stretches: &[Stretch]| stretches.iter().map(|s| s.width() + 1).sum::<usize>() as f64;
        let all = extent(&open);
        while !open.is_empty() && !self.watch.must_stop() {
            // If the best tree so far has one error, only a perfect tree can beat it, and the first
            // such root ends the search. So try the roots in their order, a few at a time.
            let mut later = if best.limit(open[0].first.cut) <= self.scale.unit as Cost {
                open.sort_by_key(|stretch| stretch.first.cut);
                open.split_off(open.len().min(rayon::current_num_threads()))
            } else {
                open.sort_by_key(Stretch::cost_at_ends);
                Vec::new()
            };
            let bisect = |stretch| {
                let rest = self.bisect(at, problem, stretch, &best);
                if at.path.is_root() && problem.depth == self.final_depth {
                    self.watch.prove((extent(&[stretch]) - extent(&rest)) / all);
                }
                rest
            };
            open = open.into_par_iter().with_max_len(1).flat_map_iter(bisect).collect();
            open.append(&mut later);
        }
        best.into_solution()
    }

    /// Tries the middle cut of `stretch`, and returns what is still open on either side of it.
    fn bisect<'a>(
        &self,
        at: At,
        problem: Subproblem,
        stretch: Stretch<'a>,
        best: &Incumbent<Cut>,
    ) -> Vec<Stretch<'a>> {
        let Some(stretch) = self.trimmed(stretch, best) else { return Vec::new() };
        let pick = stretch.middle();
        let SizedCut { cut, left } = pick.place;
        let room = best.limit(stretch.first.cut) - self.scale.penalty;
        let may_win = |sides: &[Solution; 2]| sides[0].cost + sides[1].cost < room;

        // As in `try_roots`, start with leaves of any size, which is quickest, and require larger
        // leaves only if the root may still win.
        let mut below = Subproblem { min_leaf: 1, ..problem.below(0) };
        let mut sides = self.both_sides(at, stretch, pick, below, room);
        if may_win(&sides) && pick.relaxed(problem.min_leaf) > 1 {
            below.min_leaf = pick.relaxed(problem.min_leaf);
            sides = self.both_sides(at, stretch, pick, below, room);
        }
        let tried = Tried { left, costs: [sides[0].cost, sides[1].cost] };
        if may_win(&sides) {
            let tree = if below.min_leaf == problem.min_leaf {
                self.joined(cut, sides)
            } else {
                self.rooted(at, cut, problem.below(0), best.limit(cut))
            };
            if let Some((cost, sketch)) = tree {
                best.offer(cut, cost, sketch);
            }
        }
        stretch.around(&[tried]).filter_map(|rest| self.trimmed(rest, best)).collect()
    }

    /// Solves the two sides of `pick`, each under the lowest bound that still tells what is needed:
    /// whether together they cost less than `room`, and if not, how much of `stretch` that rules
    /// out.
    fn both_sides(
        &self,
        at: At,
        stretch: Stretch,
        pick: Pick,
        problem: Subproblem,
        room: Cost,
    ) -> [Solution; 2] {
        let known = [stretch.below.costs[0], stretch.above.costs[1]];
        let solve = |side: usize, bound: Cost| {
            let solution = (bound > known[side])
                .then(|| self.side(at, pick.place.cut, side == 0, problem, bound));
            solution
                .filter(|solution| solution.cost >= known[side])
                .unwrap_or(Solution::at_least(known[side]))
        };
        // Solve the side with more rows first. It tends to cost more, and may exceed the room
        // alone, so that the other side need not be solved.
        let [first, second] = if 2 * pick.place.left >= at.node.rows { [0, 1] } else { [1, 0] };
        let larger = solve(first, room - known[second]);
        // For every `per_row` by which this root exceeds the room, the cuts one row further away
        // are ruled out too. So it pays to prove an excess of up to `reach` times that.
        let slack = (pick.reach as Cost).saturating_mul(self.scale.per_row).min(UNBOUNDED);
        let smaller = solve(second, (room - larger.cost + slack).min(room - known[first]));
        if first == 0 { [larger, smaller] } else { [smaller, larger] }
    }

    fn trimmed<'a>(&self, stretch: Stretch<'a>, best: &Incumbent<Cut>) -> Option<Stretch<'a>> {
        stretch.trimmed(best.limit(stretch.first.cut) - self.scale.penalty, self.scale.per_row)
    }

    /// Replaces each [`Sketch::Rooted`] by its tree, or by a shallower one that does as well.
    pub(super) fn complete(&self, node: &Node, sketch: &Sketch, min_leaf: usize) -> Sketch {
        let solve = |node: &Node, depth, bound| {
            self.solve(
                At { node, path: &Path::default() },
                Subproblem { depth, min_leaf, effort: None },
                bound,
            )
        };
        let split = |root, subtree: &dyn Fn(&Node, usize) -> Sketch| {
            let sides = [0, 1].map(|side| subtree(&node.side(root, side == 0), side));
            Sketch::Split(root, Arc::new(sides))
        };
        match *sketch {
            Sketch::Leaf => Sketch::Leaf,
            Sketch::Split(..) if sketch.is_complete() => sketch.clone(),
            Sketch::Split(root, ref sides) => {
                split(root, &|node, side| self.complete(node, &sides[side], min_leaf))
            }
            Sketch::Rooted { root, depth, cost } => {
                let shallower = solve(node, depth - 1, cost + 1);
                if let Some(sketch) = shallower.sketch.filter(|_| shallower.cost <= cost) {
                    return self.complete(node, &sketch, min_leaf);
                }
                split(root, &|node, _| {
                    let best = solve(node, depth - 1, UNBOUNDED).sketch;
                    self.complete(node, &best.expect("a leaf is below the bound"), min_leaf)
                })
            }
        }
    }
}
