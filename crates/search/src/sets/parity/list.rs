//! The correlations of every set of one size, by rank.
//!
//! Adding variable a to a set S flips the sign of the rows with xₐ = 1, so
//!
//! corr(S ∪ {a}) = corr(S) − 2·corr(S on the rows with xₐ = 1).
//!
//! The first term is known from the size below, and the second reads at most half of the rows.
//! Applied down to pairs, a set of k variables costs a pass over 2^(2−k) of the rows.
//!
//! To avoid copies, every function here appends to one list, and then applies the identity in place
//! to what it appended.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use hardcase_core::{Control, Result};

use crate::sets::subsets::binomial;
use crate::tiles::{HEADS, MAX_LANES, Tiles};

/// The identity halves the rows, but selecting them takes time too. For triples it pays only if the
/// variables fill at least this many tiles, as measured.
const TILES_TO_SPLIT: usize = if cfg!(test) { 2 } else { 3 };
/// Halving the rows for triples also pays only if the packed variables take at least this many
/// vectors.
const VECTORS_TO_SPLIT: usize = if cfg!(test) { 4 } else { 64 };

/// Lists correlations on one thread. It keeps its buffers from one list to the next.
pub(crate) struct Lister<'a, S: Simd> {
    simd: S,
    control: &'a Control,
    heads: Vec<S::u32s>,
    spare_sides: Vec<Tiles<S>>,
}

/// The rows on which a variable has its rarer value, which are at most half of them.
pub(crate) struct Side<S: Simd> {
    pub(crate) tiles: Tiles<S>,
    /// With the variable added, a set's correlation is `sign`·(that on all rows − 2·that on these).
    pub(crate) sign: i32,
}

impl<'a, S: Simd> Lister<'a, S> {
    pub(crate) fn new(simd: S, control: &'a Control) -> Self {
        Self { simd, control, heads: Vec::new(), spare_sides: Vec::new() }
    }

    /// The variables before `top`, on the rows where `top` has its rarer value.
    #[simd]
    pub(crate) fn side(&mut self, simd: S, tiles: &Tiles<S>, top: usize) -> Side<S> {
        let mut side = self.spare_sides.pop().unwrap_or_else(|| Tiles::zeros(simd, 0, 0));
        let value = tiles.rarer_side(top, top.div_ceil(Tiles::<S>::LANES), &mut side);
        Side { tiles: side, sign: if value { 1 } else { -1 } }
    }

    /// The correlations of the sets of `size` − 1, which [`with_top`](Self::with_top) needs for the
    /// sets of `size` among the first `columns`. It is empty if the rows will not be halved.
    pub(crate) fn smaller(
        &mut self,
        tiles: &Tiles<S>,
        columns: usize,
        size: usize,
    ) -> Result<Vec<i32>> {
        let mut smaller = Vec::new();
        if is_split(tiles, columns - 1, size) {
            smaller.reserve(room_for(columns - 1, size - 1));
            self.table(tiles, columns - 1, size - 1, &mut smaller)?;
        }
        Ok(smaller)
    }

    /// Appends the sets of `size` ≥ 2 among the first `columns`.
    fn table(
        &mut self,
        tiles: &Tiles<S>,
        columns: usize,
        size: usize,
        out: &mut Vec<i32>,
    ) -> Result<()> {
        let simd = self.simd;
        if size == 2 {
            return self.pairs(simd, tiles, &tiles.labels, 0..columns, out);
        }
        let smaller = self.smaller(tiles, columns, size)?;
        (size - 1..columns).try_for_each(|top| self.with_top(simd, tiles, top, size, &smaller, out))
    }

    /// Appends the sets of `size` ≥ 3 whose largest member is `top`, given those of the size below.
    #[simd]
    pub(crate) fn with_top(
        &mut self,
        simd: S,
        tiles: &Tiles<S>,
        top: usize,
        size: usize,
        smaller: &[i32],
        out: &mut Vec<i32>,
    ) -> Result<()> {
        if !is_split(tiles, top, size) {
            let mut signs = tiles.column(top);
            signs.iter_mut().zip(&tiles.labels).for_each(|(sign, label)| *sign ^= label);
            return self.pairs(simd, tiles, &signs, 0..top, out);
        }
        let Side { tiles: side, sign } = self.side(simd, tiles, top);
        let start = out.len();
        self.table(&side, top, size - 1, out)?;
        self.spare_sides.push(side);
        for (on_side, on_all) in out[start..].iter_mut().zip(smaller) {
            *on_side = on_all.wrapping_sub(on_side.wrapping_mul(2)).wrapping_mul(sign);
        }
        Ok(())
    }

    /// Appends the correlations with `signs` of the pairs whose larger member lies in `tops`.
    #[simd]
    pub(crate) fn pairs(
        &mut self,
        _: S,
        tiles: &Tiles<S>,
        signs: &[u32],
        tops: Range<usize>,
        out: &mut Vec<i32>,
    ) -> Result<()> {
        let lanes = Tiles::<S>::LANES;
        let before = out.len();
        let pairs_below = |top: usize| (top * top - top) / 2;
        let start_of = |top: usize| pairs_below(top) - pairs_below(tops.start);
        out.resize(before + start_of(tops.end.next_multiple_of(HEADS)) + lanes, 0);
        let table = &mut out[before..];
        for h in tops.start / lanes..tops.end.div_ceil(lanes) {
            self.control.check()?;
            tiles.signed(h, signs, &mut self.heads);
            // Tile h also pairs each variable with later ones. Those values spill into the place of
            // the next variable's pairs, so they are written first and then overwritten.
            for t in (0..=h).rev() {
                let tile = tiles.tile(t);
                for first in (0..lanes.min(tops.end - h * lanes)).step_by(HEADS) {
                    let top = h * lanes + first;
                    let mut at = start_of(top) + t * lanes;
                    for (vector, top) in tiles.pairs(&self.heads, first, tile).iter().zip(top..) {
                        vector.store_slice(&mut table[at..][..lanes]);
                        at += top;
                    }
                }
            }
        }
        out.truncate(before + start_of(tops.end));
        Ok(())
    }
}

/// The capacity that a list needs for the sets of `size` among so many `columns`, with room for
/// whole vectors to spill past the end.
pub(crate) fn room_for(columns: usize, size: usize) -> usize {
    binomial(columns, size) as usize + HEADS * (columns + MAX_LANES)
}

/// Whether to halve the rows for the sets of `size` whose largest variable is `top`.
#[inline(always)]
fn is_split<S: Simd>(tiles: &Tiles<S>, top: usize, size: usize) -> bool {
    let count = top.div_ceil(Tiles::<S>::LANES);
    size > 3 || count >= TILES_TO_SPLIT && count * tiles.labels.len() >= VECTORS_TO_SPLIT
}
