//! The best trees of depth 2 or 3, straight from correlations. This is the fastest kernel, but it
//! needs errors as the objective, two classes, and every cut held as a plane.
//!
//! The *balance* of some rows is how many more are of class 0 than of class 1, and its absolute
//! value is the *margin* of a leaf on them. For two planes c and d, write T, C, D and P for the
//! labels' [correlations](crate::tiles) with nothing, with c, with d and with c ⊕ d. The rows with
//! c = 0 have balance (T + C)/2. Splitting them on d gives the balances (T + C ± (D + P))/4, whose
//! margins add up to max(|T + C|, |D + P|)/2. For c = 1, negate C and P.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use hardcase_cube::Bits;
use rayon::prelude::*;

use super::chain::Cut;
use super::node::Node;
use super::scale::{Cost, Scale};
use super::watch::Watch;
use crate::tiles::{HEADS, Tiles};

/// The most planes for which this kernel solves depth 3. It stores the correlation of every pair of
/// them, which takes 64 MB at this size.
const MAX_PLANES_IN_TABLE: usize = 4096;
/// This kernel tries every cut as a root. If chains have more cuts than this on average, it is
/// quicker to bisect them and skip most cuts.
const MAX_CUTS_PER_CHAIN: usize = 4;

/// The cost given to a root that was not tried, because the search was stopped first.
const NOT_TRIED: Cost = Cost::MAX;

/// The greatest depth that this kernel can solve at a node, or 0 if it does not apply there.
pub(super) fn levels(node: &Node, scale: &Scale, min_leaf: usize) -> usize {
    let planes = node.plane_cuts.len();
    let suits = node.subclasses.len() == 2
        && scale.counts_errors(&node.subclasses)
        && min_leaf == 1
        && node.has_only_planes()
        && planes
            <= MAX_CUTS_PER_CHAIN * node.plane_cuts.chunk_by(|a, b| a.chain == b.chain).count();
    match suits {
        true if planes <= MAX_PLANES_IN_TABLE => 3,
        true => 2,
        false => 0,
    }
}

/// The least cost of a tree of this depth with at least one split, and the first root that attains
/// it.
pub(super) fn best_root(
    node: &Node,
    scale: &Scale,
    depth: usize,
    level: Level,
    watch: &Watch,
) -> Option<(Cost, Cut)> {
    let mut labels = Bits::zeros(node.subclasses[0].rows.len());
    labels.append(&Bits::repeat(true, node.subclasses[1].rows.len()));
    let planes: Vec<&[u64]> = (0..node.planes.dim()).map(|i| node.planes.plane(i)).collect();
    let costs = dispatch!(level, simd => {
        let tiles = Tiles::new(simd, &labels, &planes);
        match depth {
            2 => depth_two_costs(&tiles, scale, watch),
            _ => PairTable::new(tiles).depth_three_costs(planes.len(), scale, watch),
        }
    });
    let best = costs.into_iter().zip(node.plane_cuts.iter().copied()).min();
    best.filter(|&(cost, _)| cost != NOT_TRIED)
}

/// The least cost on `rows` rows, given the best margins with at most one, two and three splits.
/// A margin is the rows that are right less those that are wrong.
#[inline(always)]
fn least_cost(scale: &Scale, rows: usize, margins: [i32; 3]) -> Cost {
    let cost = |splits: usize| {
        let errors = (rows as Cost - Cost::from(margins[splits - 1])) / 2;
        errors * scale.unit as Cost + splits as Cost * scale.penalty
    };
    cost(1).min(cost(2)).min(cost(3))
}

/// How many steps, each of this much `work` in word operations, a thread should take at a time. A
/// batch of 2²² operations outweighs the cost of handing it out.
fn steps_per_task(work: usize) -> usize {
    (1usize << 22).div_ceil(work.max(1))
}

/// Each vector lane stands for one root. This holds twice the best margin found so far on each of
/// its sides: where its plane is 0, and where it is 1.
#[derive(Clone, Copy)]
struct Sides<S: Simd> {
    zero: S::i32s,
    one: S::i32s,
}

impl<S: Simd> Sides<S> {
    /// The margins with a leaf on each side, from the correlations T and C.
    #[inline(always)]
    fn new(t: i32, c: S::i32s) -> Self {
        Self { zero: (c + t).abs(), one: (c - t).abs() }
    }

    /// Tries, on both sides, a second split with the correlations D and P.
    #[inline(always)]
    fn consider(&mut self, d: i32, p: S::i32s) {
        self.zero = self.zero.max((p + d).abs());
        self.one = self.one.max((p - d).abs());
    }

    /// The best margins of the whole tree with at most one, two and three splits. `leaves` has the
    /// margins of the two sides when they are not split.
    #[inline(always)]
    fn margins(self, leaves: Self) -> [S::i32s; 3] {
        let one_side = (self.zero + leaves.one).max(leaves.zero + self.one);
        [(leaves.zero + leaves.one) >> 1, one_side >> 1, (self.zero + self.one) >> 1]
    }
}

/// The least cost of a tree of depth 2 with each plane at its root. Entries for the unused lanes of
/// the last tile follow.
fn depth_two_costs<S: Simd>(tiles: &Tiles<S>, scale: &Scale, watch: &Watch) -> Vec<Cost> {
    #[simd]
    fn margins<S: Simd>(_: S, tiles: &Tiles<S>, singles: &[S::i32s], t: usize) -> [S::i32s; 3] {
        let leaves = Sides::<S>::new(tiles.balance(), singles[t]);
        let mut sides = leaves;
        for_each_second(
            tiles,
            t,
            &mut Vec::new(),
            #[inline(always)]
            |h, lane, p| sides.consider(singles[h][lane], p),
        );
        sides.margins(leaves)
    }
    let singles = tiles.singles(tiles.simd);
    let costs = |t| {
        let margins = (!watch.must_stop()).then(|| margins(tiles.simd, tiles, &singles, t));
        (0..Tiles::<S>::LANES).map(move |lane| match margins {
            Some(margins) => least_cost(scale, tiles.rows, margins.map(|margins| margins[lane])),
            None => NOT_TRIED,
        })
    };
    let steps = steps_per_task(tiles.count() * tiles.rows);
    (0..tiles.count()).into_par_iter().with_min_len(steps).flat_map_iter(costs).collect()
}

/// For every plane d, calls `visit` with the tile and lane of d, and the correlations P of d with
/// each plane of tile `t`.
#[inline(always)]
fn for_each_second<S: Simd>(
    tiles: &Tiles<S>,
    t: usize,
    buffer: &mut Vec<S::u32s>,
    mut visit: impl FnMut(usize, usize, S::i32s),
) {
    tiles.labelled(t, buffer);
    for h in 0..tiles.count() {
        for quad in 0..Tiles::<S>::LANES / HEADS {
            for (i, &p) in tiles.pairs(tiles.tile(h), quad * HEADS, buffer).iter().enumerate() {
                visit(h, quad * HEADS + i, p);
            }
        }
    }
}

/// The correlations of every plane and every pair of planes, on all the rows of a node. Below a
/// root, only the side with fewer rows then has to be read: the correlations on the other side
/// follow by subtraction.
struct PairTable<S: Simd> {
    tiles: Tiles<S>,
    singles: Vec<S::i32s>,
    /// For each tile, its correlations with every column in turn.
    pairs: Vec<S::i32s>,
}

impl<S: Simd> PairTable<S> {
    fn new(tiles: Tiles<S>) -> Self {
        #[simd]
        fn all_pairs<S: Simd>(_: S, tiles: &Tiles<S>) -> Vec<S::i32s> {
            let mut pairs = Vec::with_capacity(tiles.count().pow(2) * Tiles::<S>::LANES);
            let mut buffer = Vec::new();
            for t in 0..tiles.count() {
                for_each_second(
                    tiles,
                    t,
                    &mut buffer,
                    #[inline(always)]
                    |_, _, p| pairs.push(p),
                );
            }
            pairs
        }
        Self { singles: tiles.singles(tiles.simd), pairs: all_pairs(tiles.simd, &tiles), tiles }
    }

    /// The least cost of a tree of depth 3 with each of the first `roots` columns at its root.
    fn depth_three_costs(&self, roots: usize, scale: &Scale, watch: &Watch) -> Vec<Cost> {
        let cost = |root| match watch.must_stop() {
            true => NOT_TRIED,
            false => self.depth_three_cost(self.tiles.simd, root, scale),
        };
        let steps = steps_per_task(roots * roots * (self.tiles.rows + 256) / 16);
        (0..roots).into_par_iter().with_min_len(steps).map(cost).collect()
    }

    /// The least cost of a tree of depth 3 with this column at its root.
    #[simd]
    fn depth_three_cost(&self, simd: S, root: usize, scale: &Scale) -> Cost {
        let count = self.tiles.count();
        let lanes = Tiles::<S>::LANES;
        let mut rare = Tiles::zeros(self.tiles.simd, 0, 0);
        self.tiles.rarer_side(root, count, &mut rare);
        let rare_singles = rare.singles(simd);
        let mut common_singles = self.singles.clone();
        for (common, &rare) in common_singles.iter_mut().zip(&rare_singles) {
            *common -= rare;
        }
        // Each of these arrays has the side of the root with fewer rows first, and then the other
        // side.
        let rows = [rare.rows, self.tiles.rows - rare.rows];
        let balances = [rare.balance(), self.tiles.balance() - rare.balance()];
        let mut best = [[S::i32s::splat(simd, 0); 3]; 2];
        let mut buffer = Vec::new();
        for (t, pairs) in self.pairs.chunks_exact(count * lanes).enumerate() {
            let leaves = [
                Sides::<S>::new(balances[0], rare_singles[t]),
                Sides::<S>::new(balances[1], common_singles[t]),
            ];
            let [mut on_rare, mut on_common] = leaves;
            for_each_second(
                &rare,
                t,
                &mut buffer,
                #[inline(always)]
                |h, lane, p| {
                    on_rare.consider(rare_singles[h][lane], p);
                    on_common.consider(common_singles[h][lane], pairs[h * lanes + lane] - p);
                },
            );
            for (best, [one, two, three]) in
                best.iter_mut().zip([on_rare.margins(leaves[0]), on_common.margins(leaves[1])])
            {
                *best = [best[0].max(one), best[1].max(two), best[2].max(three)];
            }
        }
        let mut cost = scale.penalty;
        for (side, [one, two, three]) in best.into_iter().enumerate() {
            let leaf =
                (rows[side] as Cost - Cost::from(balances[side].abs())) / 2 * scale.unit as Cost;
            let margins = [one.reduce_max(), two.reduce_max(), three.reduce_max()];
            cost += leaf.min(least_cost(scale, rows[side], margins));
        }
        cost
    }
}
