//! The fewest errors of one split, on sixteen sets of rows and their complements at once.
//!
//! Each function passes once over a chain's rows in order, with a constant number of vector
//! operations per row.

use fearless_simd::{i32x16, mask32x16, prelude::*, u32x16};
use fearless_simd_macros::simd;

use super::lists::KeyedRow;

/// The lanes whose set holds `row`. Vector w of `sets` holds rows 32w to 32w + 31.
#[inline(always)]
pub(super) fn lanes_with<S: Simd>(simd: S, sets: &[u32x16<S>], row: u32) -> mask32x16<S> {
    // A vector is filled more cheaply from memory than from a register.
    static BITS: [u32; 32] = {
        let mut bits = [1; 32];
        let mut i = 0;
        while i < 32 {
            bits[i] <<= i;
            i += 1;
        }
        bits
    };
    (sets[row as usize / 32] & BITS[row as usize % 32]).simd_ne(u32x16::splat(simd, 0))
}

/// The most rows that a split gets right in each set and in its complement, with two classes.
/// The rows before `second_class` are of the first.
///
/// Count +1 for the first class and −1 for the second. A split whose left side adds up to s is
/// right on s plus all of the second class, or with its leaves exchanged on all of the first less s.
#[simd]
pub(super) fn two_classes<S: Simd>(
    simd: S,
    sets: &[u32x16<S>],
    entries: &[KeyedRow],
    second_class: u32,
    totals: [[i32x16<S>; 2]; 2],
) -> [i32x16<S>; 2] {
    static SIGNS: [i32; 2] = [-1, 1];
    let zero = i32x16::splat(simd, 0);
    let [mut sums, mut highest, mut lowest] = [[zero; 2]; 3];
    for pair in entries.windows(2) {
        let inside = lanes_with(simd, sets, pair[0].row);
        let sign = SIGNS[usize::from(pair[0].row < second_class)];
        sums = [inside.select(sums[0] + sign, sums[0]), inside.select(sums[1], sums[1] + sign)];
        if pair[0].key != pair[1].key {
            highest = [highest[0].max(sums[0]), highest[1].max(sums[1])];
            lowest = [lowest[0].min(sums[0]), lowest[1].min(sums[1])];
        }
    }
    [
        (totals[1][0] + highest[0]).max(totals[0][0] - lowest[0]),
        (totals[1][1] + highest[1]).max(totals[0][1] - lowest[1]),
    ]
}

/// The same with any number of classes.
///
/// For each class, `unsplit` is its count so far, and `split` is the most rows so far that a
/// split with that class on its right gets right. Only the class of the next row changes.
#[simd]
pub(super) fn many_classes<S: Simd>(
    simd: S,
    sets: &[u32x16<S>],
    entries: &[KeyedRow],
    class_of: &[u32],
    classes: usize,
) -> [i32x16<S>; 2] {
    #[derive(Clone, Copy)]
    struct Class<V> {
        unsplit: V,
        split: V,
    }
    let zero = i32x16::splat(simd, 0);
    let mut state = vec![[Class { unsplit: zero, split: zero }; 2]; classes];
    // The largest of `unsplit`, now and at the last place where a cut can fall.
    let [mut commonest, mut at_last_cut] = [[zero; 2]; 2];
    let mut last_key = 0;
    for entry in entries {
        if entry.key != last_key {
            at_last_cut = commonest;
        }
        last_key = entry.key;
        let inside = lanes_with(simd, sets, entry.row).select(zero + 1, zero);
        let class = &mut state[class_of[entry.row as usize] as usize];
        for (side, step) in [inside, inside ^ 1].into_iter().enumerate() {
            class[side].unsplit += step;
            class[side].split = class[side].split.max(at_last_cut[side]) + step;
            commonest[side] = commonest[side].max(class[side].unsplit);
        }
    }
    for class in &state {
        commonest = [commonest[0].max(class[0].split), commonest[1].max(class[1].split)];
    }
    commonest
}
