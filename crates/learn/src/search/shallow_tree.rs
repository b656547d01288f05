//! Optimal trees of depth up to three, straight from correlations.
//!
//! Write T, C, D and P for the correlations of no column, of c, of d and of both. The rows with
//! c = 0 have balance (T + C)/2. Splitting them on d gives (T + C ± (D + P))/4, and the absolute
//! values of those two add up to max(|T + C|, |D + P|)/2. For c = 1, negate C and P.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::tiles::{HEADS, Tiles};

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

/// The least errors of a tree of depth 1 or 2 with each column at its root, padding included.
pub(super) fn errors_by_root<S: Simd>(tiles: &Tiles<S>, depth: usize) -> Vec<usize> {
    #[simd]
    fn margins<S: Simd>(
        _: S,
        tiles: &Tiles<S>,
        singles: &[S::i32s],
        t: usize,
        depth: usize,
    ) -> S::i32s {
        let mut sides = Sides::<S>::new(tiles.balance(), singles[t]);
        if depth == 2 {
            for_each_second(
                tiles,
                t,
                &mut Vec::new(),
                #[inline(always)]
                |h, lane, p| sides.consider(singles[h][lane], p),
            );
        }
        sides.margins()
    }
    let singles = tiles.singles(tiles.simd);
    let roots =
        (0..tiles.count()).into_par_iter().with_min_len(if depth == 2 { 8 } else { usize::MAX });
    roots
        .flat_map_iter(|t| margins(tiles.simd, tiles, &singles, t, depth).to_array())
        .map(|margin| (tiles.rows - margin as usize) / 2)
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
pub(super) struct PairTable<S: Simd> {
    tiles: Tiles<S>,
    singles: Vec<S::i32s>,
    /// For each tile, its correlations with every column in turn.
    pairs: Vec<S::i32s>,
}

impl<S: Simd> PairTable<S> {
    pub(super) fn new(tiles: Tiles<S>) -> Self {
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

    /// The least errors of a tree of depth 3 with this column at its root.
    #[simd]
    pub(super) fn depth_three_errors(&self, simd: S, root: usize) -> usize {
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
