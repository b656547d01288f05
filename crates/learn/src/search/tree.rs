//! Optimal decision trees, by branch and bound over the levels above the last three.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fearless_simd::prelude::*;
use hardcase_cube::{Bits, Conjunction, Sample, Tree};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;
use super::leaders::{Leaders, Standing};
use super::shallow_tree::{PairTable, errors_by_root};
use super::tiles::Tiles;

/// The most subproblems remembered, at about 100 bytes each.
pub(super) const MAX_REMEMBERED: usize = 1 << 21;

/// Each root competes with its best tree, at the least depth at which it does that well.
pub(super) fn search<S: Simd>(simd: S, sample: &Sample, context: &Context) -> Leaders {
    let (mut leaders, roots) = (context.leaders(), distinct_splits(sample));
    let mut best = vec![leaf_errors(sample); roots.len()];
    for depth in 1..=context.k.min(roots.len()) {
        // One winner need only beat the best so far. A ranking needs every root's true count.
        let only_below = best.iter().copied().min().filter(|_| context.top == 1);
        let solved = || context.advance_by(f64::from(depth == context.k) / roots.len() as f64);
        let errors = Solver::new(simd).by_root(
            sample,
            &Conjunction::default(),
            &roots,
            depth,
            only_below,
            &solved,
        );
        for ((&root, best), errors) in roots.iter().zip(&mut best).zip(errors) {
            if errors < only_below.unwrap_or(*best) {
                *best = errors;
                leaders.offer(Standing { errors, size: depth, rank: root as u64 });
            }
        }
    }
    leaders
}

/// The tree that a search found, rebuilt from its root.
pub(super) fn concept<S: Simd>(simd: S, sample: &Sample, depth: usize, root: usize) -> Tree {
    if depth == 0 {
        return Tree::Leaf(2 * sample.labels().count_ones() > sample.len());
    }
    let [zero, one] = [false, true].map(|value| {
        let side = side(sample, root, value);
        let mut leaders = search(simd, &side, &Context::quiet(depth - 1));
        leaders.offer_constant(leaf_errors(&side));
        let best = leaders.overall()[0];
        concept(simd, &side, best.size, best.rank as usize)
    });
    Tree::split(root, zero, one)
}

/// The first variable for each way in which the variables split the rows in two.
pub(crate) fn distinct_splits(sample: &Sample) -> Vec<usize> {
    let mut seen = FxHashSet::from_iter([Bits::zeros(sample.len())]);
    let is_new = |&i: &usize| {
        let column = sample.points().column(i);
        seen.insert(if !column.is_empty() && column.get(0) { !column } else { column })
    };
    (0..sample.dim()).filter(is_new).collect()
}

pub(crate) fn leaf_errors(sample: &Sample) -> usize {
    let ones = sample.labels().count_ones();
    ones.min(sample.len() - ones)
}

fn side(sample: &Sample, variable: usize, value: bool) -> Sample {
    let ones = sample.points().column(variable);
    sample.select(&if value { ones } else { !ones })
}

/// Solves the subproblems of one depth of one sample.
struct Solver<S> {
    simd: S,
    /// By path, in any order: a lower bound on the errors below it, and whether a tree attains it.
    known: Mutex<FxHashMap<Conjunction, (usize, bool)>>,
}

impl<S: Simd> Solver<S> {
    fn new(simd: S) -> Self {
        Self { simd, known: Mutex::default() }
    }

    /// The least errors of a tree of this depth with each root.
    ///
    /// With `only_below`, just the first least count is sure to be right, and only if it is below
    /// that bound. The others may be too high.
    fn by_root(
        &self,
        sample: &Sample,
        path: &Conjunction,
        roots: &[usize],
        depth: usize,
        only_below: Option<usize>,
        solved: &(dyn Fn() + Sync),
    ) -> Vec<usize> {
        if only_below == Some(0) {
            return vec![usize::MAX; roots.len()];
        }
        if depth <= 3 {
            let planes: Vec<_> = roots.iter().map(|&i| sample.points().plane(i)).collect();
            let tiles = Tiles::new(self.simd, sample.labels(), &planes);
            if depth < 3 {
                return errors_by_root(&tiles, depth);
            }
            let table = PairTable::new(tiles);
            // Below the root, the other threads are busy with subproblems of their own.
            let piece = if path.literals().is_empty() { 1 } else { roots.len() };
            let roots = (0..roots.len()).into_par_iter().with_min_len(piece);
            return roots
                .map(|root| table.depth_three_errors(self.simd, root))
                .inspect(|_| solved())
                .collect();
        }
        // The best (errors, position) so far. An earlier root wins a tie, whichever thread gets there first.
        let best = AtomicU64::new((only_below.unwrap_or(sample.len()) as u64) << 32);
        let solve = |(position, &root): (usize, &usize)| {
            let bound =
                ((best.load(Relaxed) + u64::from(u32::MAX) - position as u64) >> 32) as usize;
            let mut errors = 0;
            // The larger side tends to have more errors, and so to spare us the other.
            let larger = 2 * sample.points().column(root).count_ones() > sample.len();
            for value in [larger, !larger] {
                errors += self.least(
                    &side(sample, root, value),
                    &path.and(root, value),
                    depth - 1,
                    bound - errors,
                );
                if errors >= bound {
                    return usize::MAX;
                }
            }
            if only_below.is_some() {
                best.fetch_min((errors as u64) << 32 | position as u64, Relaxed);
            }
            errors
        };
        roots.par_iter().enumerate().with_max_len(1).map(solve).inspect(|_| solved()).collect()
    }

    /// The least errors of a tree of this depth, or `bound` if that is less.
    fn least(&self, sample: &Sample, path: &Conjunction, depth: usize, bound: usize) -> usize {
        let known = || self.known.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if let Some(&(errors, _)) =
            known().get(path).filter(|&&(errors, attained)| attained || errors >= bound)
        {
            return errors.min(bound);
        }
        let leaf = leaf_errors(sample);
        let by_root = self.by_root(
            sample,
            path,
            &distinct_splits(sample),
            depth,
            Some(leaf.min(bound)),
            &|| (),
        );
        let errors = by_root.into_iter().fold(leaf, usize::min);
        // Three levels are solved in full, whatever the bound.
        let attained = errors < bound || depth == 3 && bound > 0;
        let mut known = known();
        if known.len() < MAX_REMEMBERED {
            known.insert(path.clone(), (if attained { errors } else { bound }, attained));
        }
        errors.min(bound)
    }
}
