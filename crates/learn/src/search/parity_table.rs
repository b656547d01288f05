//! The correlations of every set of one size, by rank.
//!
//! Adding variable a to a set S flips the sign of the rows with xₐ = 1, so
//!
//! corr(S ∪ {a}) = corr(S) − 2·corr(S on the rows with xₐ = 1).
//!
//! The first term is known from the size below, and the second reads at most half of the rows.
//! Applied down to pairs, a set of k variables costs a pass over 2^(2−k) of the rows.
//!
//! Every function here appends to one list and corrects its part in place, so nothing is copied.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use hardcase_core::{Control, Result};

use super::subsets::binomial;
use super::tiles::{HEADS, MAX_LANES, Tiles};

/// Selecting half of the rows costs more than it saves, for the pairs of up to so many tiles.
const TILES_WITHOUT_A_SPLIT: usize = if cfg!(test) { 1 } else { 5 };

/// Appends the sets of `size` ≥ 2 among the first `columns`.
fn table<S: Simd>(
    simd: S,
    tiles: &Tiles<S>,
    columns: usize,
    size: usize,
    out: &mut Vec<i32>,
    control: &Control,
) -> Result<()> {
    if size == 2 {
        return pairs(simd, tiles, None, 0..columns, out, control);
    }
    let mut smaller = Vec::new();
    if is_split::<S>(columns - 1, size) {
        smaller.reserve(room_for(columns - 1, size - 1));
        table(simd, tiles, columns - 1, size - 1, &mut smaller, control)?;
    }
    (size - 1..columns).try_for_each(|top| with_top(simd, tiles, top, size, &smaller, out, control))
}

/// The length that a list reaches while it takes the sets of `size` among so many `columns`.
pub(super) fn room_for(columns: usize, size: usize) -> usize {
    binomial(columns, size) as usize + HEADS * (columns + MAX_LANES)
}

fn is_split<S: Simd>(top: usize, size: usize) -> bool {
    size > 3 || top > TILES_WITHOUT_A_SPLIT * Tiles::<S>::LANES
}

/// Appends the sets of `size` ≥ 3 whose largest member is `top`, given those of the size below.
#[simd]
pub(super) fn with_top<S: Simd>(
    simd: S,
    tiles: &Tiles<S>,
    top: usize,
    size: usize,
    smaller: &[i32],
    out: &mut Vec<i32>,
    control: &Control,
) -> Result<()> {
    if !is_split::<S>(top, size) {
        return pairs(simd, tiles, Some(top), 0..top, out, control);
    }
    let (side, value) = tiles.rarer_side(top, top.div_ceil(Tiles::<S>::LANES));
    let sign = if value { 1 } else { -1 };
    let start = out.len();
    table(simd, &side, top, size - 1, out, control)?;
    for (on_side, on_all) in out[start..].iter_mut().zip(smaller) {
        *on_side = on_all.wrapping_sub(on_side.wrapping_mul(2)).wrapping_mul(sign);
    }
    Ok(())
}

/// Appends the pairs whose larger member lies in `tops`, each joined by a `third` if there is one.
#[simd]
pub(super) fn pairs<S: Simd>(
    _: S,
    tiles: &Tiles<S>,
    third: Option<usize>,
    tops: Range<usize>,
    out: &mut Vec<i32>,
    control: &Control,
) -> Result<()> {
    let lanes = Tiles::<S>::LANES;
    let before = out.len();
    let start_of = |top: usize| (top * top - top) / 2 - (tops.start * tops.start - tops.start) / 2;
    out.resize(before + start_of(tops.end.next_multiple_of(HEADS)) + lanes, 0);
    let table = &mut out[before..];
    let mut heads = Vec::new();
    for h in tops.start / lanes..tops.end.div_ceil(lanes) {
        control.check()?;
        tiles.labelled(h, &mut heads);
        if let Some(third) = third {
            for (head, vector) in heads.iter_mut().zip(tiles.tile(third / lanes)) {
                *head ^= vector[third % lanes];
            }
        }
        // The diagonal tile overshoots into the next pair's place, so it is written first.
        for t in (0..=h).rev() {
            for first in (0..lanes.min(tops.end - h * lanes)).step_by(HEADS) {
                for (i, vector) in tiles.pairs(&heads, first, tiles.tile(t)).iter().enumerate() {
                    vector.store_slice(
                        &mut table[start_of(h * lanes + first + i) + t * lanes..][..lanes],
                    );
                }
            }
        }
    }
    out.truncate(before + start_of(tops.end));
    Ok(())
}
