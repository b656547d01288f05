//! The fewest errors at depth 2 or 3 with two classes and bit planes, straight from correlations.
//!
//! Write T, C, D and P for the correlations of no column, of c, of d and of both. The rows with
//! c = 0 have balance (T + C)/2. Splitting them on d gives (T + C ± (D + P))/4, and the absolute
//! values of those two add up to max(|T + C|, |D + P|)/2. For c = 1, negate C and P.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use hardcase_cube::Bits;
use rayon::prelude::*;

use super::chain::Cut;
use super::node::Node;
use super::scale::Scale;
use super::watch::Watch;
use crate::search::tiles::{HEADS, Tiles};

/// The most planes at depth 3, which keeps a table of all pairs: 64 MB.
const MAX_PLANES_IN_TABLE: usize = 4096;
/// Every cut is tried here. With longer chains than this on average, bisection is quicker.
const MAX_CUTS_PER_CHAIN: usize = 4;

/// The greatest depth at which this kernel suits a node, or 0.
pub(super) fn levels(node: &Node, scale: &Scale, min_leaf: usize) -> usize {
    let planes = node.plane_cuts.len();
    let suits = node.groups.len() == 2
        && scale.counts_errors(&node.groups)
        && scale.penalty == 0
        && min_leaf == 1
        && node.orders.is_empty()
        && planes <= MAX_CUTS_PER_CHAIN * node.chain_lengths().count();
    match suits {
        true if planes <= MAX_PLANES_IN_TABLE => 3,
        true => 2,
        false => 0,
    }
}

/// The fewest errors at this depth, and the first root that has them.
pub(super) fn best_root(
    node: &Node,
    depth: usize,
    level: Level,
    watch: &Watch,
) -> Option<(usize, Cut)> {
    let mut labels = Bits::zeros(node.groups[0].rows.len());
    labels.append(&Bits::repeat(true, node.groups[1].rows.len()));
    let planes: Vec<&[u64]> = (0..node.planes.dim()).map(|i| node.planes.plane(i)).collect();
    let errors = dispatch!(level, simd => {
        let tiles = Tiles::new(simd, &labels, &planes);
        if depth == 2 { depth_two_errors(&tiles, watch) } else { PairTable::new(tiles).errors_by_root(planes.len(), watch) }
    });
    errors.into_iter().zip(node.plane_cuts.iter().copied()).min()
}

/// How many steps of this much `work` a thread should take together, to repay sharing them out.
fn steps_per_task(work: usize) -> usize {
    (1usize << 22).div_ceil(work.max(1))
}

/// Twice the best margin found so far on each side of one root per lane.
#[derive(Clone, Copy)]
struct Sides<S: Simd> {
    zero: S::i32s,
    one: S::i32s,
}

impl<S: Simd> Sides<S> {
    /// With a leaf on each side.
    #[inline(always)]
    fn new(t: i32, c: S::i32s) -> Self {
        Self { zero: (c + t).abs(), one: (c - t).abs() }
    }

    /// Tries a second split on both sides.
    #[inline(always)]
    fn consider(&mut self, d: i32, p: S::i32s) {
        self.zero = self.zero.max((p + d).abs());
        self.one = self.one.max((p - d).abs());
    }

    #[inline(always)]
    fn margins(self) -> S::i32s {
        (self.zero + self.one) >> 1
    }
}

/// The least errors of a tree of depth 2 with each column at its root, padding included.
fn depth_two_errors<S: Simd>(tiles: &Tiles<S>, watch: &Watch) -> Vec<usize> {
    #[simd]
    fn margins<S: Simd>(_: S, tiles: &Tiles<S>, singles: &[S::i32s], t: usize) -> S::i32s {
        let mut sides = Sides::<S>::new(tiles.balance(), singles[t]);
        for_each_second(
            tiles,
            t,
            &mut Vec::new(),
            #[inline(always)]
            |h, lane, p| sides.consider(singles[h][lane], p),
        );
        sides.margins()
    }
    let singles = tiles.singles(tiles.simd);
    let margins_of = |t| match watch.must_stop() {
        true => S::i32s::splat(tiles.simd, 0).to_array(),
        false => margins(tiles.simd, tiles, &singles, t).to_array(),
    };
    (0..tiles.count())
        .into_par_iter()
        .with_min_len(steps_per_task(tiles.count() * tiles.rows))
        .flat_map_iter(margins_of)
        .map(|margin| tiles.rows - (tiles.rows + margin as usize) / 2)
        .collect()
}

/// Calls `visit(tile, lane, P)` for every column, with its correlations with the columns of tile `t`.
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

/// Every correlation of one or two columns. With it, only the rarer side of a root has to be read:
/// the other side's correlations are the difference.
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

    /// The least errors of a tree of depth 3 with each of the first `roots` columns at its root.
    fn errors_by_root(&self, roots: usize, watch: &Watch) -> Vec<usize> {
        let errors = |root| match watch.must_stop() {
            true => self.tiles.rows,
            false => self.depth_three_errors(self.tiles.simd, root),
        };
        let work = roots * roots * (self.tiles.rows + 256) / 16;
        (0..roots).into_par_iter().with_min_len(steps_per_task(work)).map(errors).collect()
    }

    /// The least errors of a tree of depth 3 with this column at its root.
    #[simd]
    fn depth_three_errors(&self, simd: S, root: usize) -> usize {
        let (count, lanes) = (self.tiles.count(), Tiles::<S>::LANES);
        let (rare, _) = self.tiles.rarer_side(root, count);
        let (balance, rare_balance, rare_singles) =
            (self.tiles.balance(), rare.balance(), rare.singles(simd));
        let mut common_singles = self.singles.clone();
        for (common, &rare) in common_singles.iter_mut().zip(&rare_singles) {
            *common -= rare;
        }
        let (mut best, mut buffer) = ([S::i32s::splat(simd, 0); 2], Vec::new());
        for (t, pairs) in self.pairs.chunks_exact(count * lanes).enumerate() {
            let mut on_rare = Sides::<S>::new(rare_balance, rare_singles[t]);
            let mut on_common = Sides::<S>::new(balance - rare_balance, common_singles[t]);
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
            best = [best[0].max(on_rare.margins()), best[1].max(on_common.margins())];
        }
        (self.tiles.rows - (best[0].reduce_max() + best[1].reduce_max()) as usize) / 2
    }
}
