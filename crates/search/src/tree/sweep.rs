//! The best threshold by errors, for sixteen sets of rows and their complements at once.
//!
//! Each function makes one pass over a list of rows in order of their keys, with a constant number
//! of vector operations for each row.

use fearless_simd::{i32x16, mask32x16, prelude::*, u32x16};
use fearless_simd_macros::simd;

use super::lists::KeyedRow;

/// The lanes whose set holds `row`. Vector w of `sets` holds rows 32w to 32w + 31.
#[inline(always)]
pub(super) fn lanes_with<S: Simd>(simd: S, sets: &[u32x16<S>], row: u32) -> mask32x16<S> {
    // Looking the bit up beats shifting, because the processor copies a word from memory to all
    // lanes faster than one from a register.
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
/// Count +1 for a row of the first class and −1 for one of the second, and let s be the sum left of
/// a threshold. Predicting the first class on the left is right on s + N₂ rows, where N₂ counts the
/// second class. The opposite prediction is right on N₁ − s. So only the highest and lowest s
/// matter.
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

/// [`two_classes`] for any number of classes.
///
/// For each class, `unsplit` counts its rows so far. `split` is the most rows so far that any stump
/// gets right, among those that predict this class right of their threshold. A new row changes only
/// the entries of its own class.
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
    // The count of the commonest class so far, and what that count was at the last place between
    // two different keys, where a threshold can fall.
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
