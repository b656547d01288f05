//! The fast Walsh–Hadamard transform.

use std::ops::{Add, Sub};

use fearless_simd::{Level, SimdElement, dispatch, prelude::*};
use fearless_simd_macros::simd;
use hardcase_core::{Control, Result};
use rayon::prelude::*;

/// A number type with a native vector: `i16`, `i32` or `f64`.
pub trait Lane: SimdElement + Add<Output = Self> + Sub<Output = Self> + Send {
    /// The widest vector of this type.
    type Vector<S: Simd>: SimdBase<S, Element = Self>;
}

impl Lane for i16 {
    type Vector<S: Simd> = S::i16s;
}

impl Lane for i32 {
    type Vector<S: Simd> = S::i32s;
}

impl Lane for f64 {
    type Vector<S: Simd> = S::f64s;
}

/// Entries per block that is finished in the second-level cache.
const BLOCK: usize = 1 << 15;
/// The fewest entries worth handing to another thread.
const PARALLEL: usize = 1 << 18;

/// Replaces `values[s]` by Σₓ (−1)^|s ∧ x| · `values[x]`, for `i16`, `i32` or `f64`.
///
/// Integer sums must fit their type. Panics unless the length is a power of two.
///
/// # Errors
/// Cancellation, which leaves `values` half transformed.
#[track_caller]
pub fn walsh_hadamard<T: Lane>(values: &mut [T], control: &Control) -> Result<()> {
    transform(Level::new(), values, control);
    control.check()
}

#[track_caller]
fn transform<T: Lane>(level: Level, values: &mut [T], control: &Control) {
    assert!(values.len().is_power_of_two(), "the transform takes 2^n values");
    by_blocks(
        level,
        values,
        0,
        BLOCK,
        control,
        &|_, block| dispatch!(level, simd => stages(simd, block, 1)),
    );
}

/// Calls `first_stages(offset, block)` on each block of `block_len` values, then does the stages
/// that join the blocks. Going depth first does most of them while the data is still in cache.
/// Once `control` is cancelled, the rest is skipped.
pub(super) fn by_blocks<T: Lane>(
    level: Level,
    values: &mut [T],
    offset: usize,
    block_len: usize,
    control: &Control,
    first_stages: &(impl Fn(usize, &mut [T]) + Sync),
) {
    if control.is_cancelled() {
        return;
    }
    if values.len() <= block_len {
        return first_stages(offset, values);
    }
    let part = block_len.max(values.len() / 8);
    let recurse =
        |(i, values)| by_blocks(level, values, offset + i * part, block_len, control, first_stages);
    if values.len() < PARALLEL {
        values.chunks_mut(part).enumerate().for_each(recurse);
        return dispatch!(level, simd => stages(simd, values, part));
    }
    values.par_chunks_mut(part).enumerate().for_each(recurse);
    let mut parts: Vec<_> =
        values.chunks_mut(part).map(|part| part.chunks_mut(BLOCK / 8)).collect();
    let slices: Vec<Vec<&mut [T]>> =
        std::iter::from_fn(|| parts.iter_mut().map(Iterator::next).collect()).collect();
    slices
        .into_par_iter()
        .filter(|_| !control.is_cancelled())
        .for_each(|mut rows| dispatch!(level, simd => join(simd, &mut rows)));
}

/// Does the stages whose pairs are `stride` or more apart, three per pass over the values.
#[simd]
pub(super) fn stages<S: Simd, T: Lane>(simd: S, values: &mut [T], mut stride: usize) {
    if stride == 1 && values.len() >= 8 {
        for chunk in values.as_chunks_mut::<8>().0 {
            *chunk = butterflies(*chunk);
        }
        stride = 8;
    }
    while stride < T::Vector::<S>::LEN.min(values.len()) {
        for pair in values.chunks_exact_mut(2 * stride) {
            let (low, high) = pair.split_at_mut(stride);
            for (a, b) in low.iter_mut().zip(high) {
                [*a, *b] = butterflies([*a, *b]);
            }
        }
        stride *= 2;
    }
    while stride < values.len() {
        stride *= match values.len() / stride {
            2 => pass::<S, T, 2>(simd, values, stride),
            4 | 16 => pass::<S, T, 4>(simd, values, stride),
            _ => pass::<S, T, 8>(simd, values, stride),
        };
    }
}

/// One pass that joins each `R` neighbouring rows of `stride` values. Returns `R`.
#[inline(always)]
fn pass<S: Simd, T: Lane, const R: usize>(simd: S, values: &mut [T], stride: usize) -> usize {
    for mut group in values.chunks_exact_mut(R * stride) {
        join_rows::<S, T, R>(
            simd,
            &mut std::array::from_fn(|_| group.split_off_mut(..stride).unwrap_or_default()),
        );
    }
    R
}

/// [`join_rows`] for 2, 4 or 8 rows.
#[simd]
fn join<S: Simd, T: Lane>(simd: S, rows: &mut [&mut [T]]) {
    if let Some(rows) = rows.first_chunk_mut::<8>() {
        join_rows(simd, rows);
    } else if let Some(rows) = rows.first_chunk_mut::<4>() {
        join_rows(simd, rows);
    } else if let Some(rows) = rows.first_chunk_mut::<2>() {
        join_rows(simd, rows);
    }
}

/// Transforms each column of `R` rows.
#[inline(always)]
fn join_rows<S: Simd, T: Lane, const R: usize>(simd: S, rows: &mut [&mut [T]; R]) {
    let lanes = T::Vector::<S>::LEN;
    let len = rows[0].len();
    assert!(rows.iter().all(|row| row.len() == len));
    for k in 0..len / lanes {
        let at = k * lanes..(k + 1) * lanes;
        let mut column = [T::Vector::<S>::from_slice(simd, &rows[0][at.clone()]); R];
        for (vector, row) in column.iter_mut().zip(rows.iter()) {
            *vector = T::Vector::<S>::from_slice(simd, &row[at.clone()]);
        }
        for (vector, row) in butterflies(column).iter().zip(rows.iter_mut()) {
            vector.store_slice(&mut row[at.clone()]);
        }
    }
}

/// The transform of `R` values, unrolled in registers.
#[inline(always)]
pub(super) fn butterflies<V: Copy + Add<Output = V> + Sub<Output = V>, const R: usize>(
    mut v: [V; R],
) -> [V; R] {
    for stage in 0..R.ilog2() {
        for i in 0..R {
            let j = i | 1 << stage;
            if i != j {
                (v[i], v[j]) = (v[i] + v[j], v[i] - v[j]);
            }
        }
    }
    v
}

#[cfg(test)]
pub(super) mod tests {
    use rand::RngExt;

    use hardcase_core::instruction_sets;

    use super::*;
    use crate::Seed;

    /// The textbook recursion.
    pub(in crate::table) fn naive(values: &[i32]) -> Vec<i32> {
        if values.len() == 1 {
            return values.to_vec();
        }
        let (low, high) = values.split_at(values.len() / 2);
        let pairs = naive(low).into_iter().zip(naive(high));
        pairs.clone().map(|(a, b)| a + b).chain(pairs.map(|(a, b)| a - b)).collect()
    }

    #[test]
    fn agrees_with_the_recursion_at_every_level() {
        for dim in 0..=19 {
            let mut rng = Seed::new(dim).rng();
            let values: Vec<i32> = (0..1 << dim).map(|_| rng.random_range(-9..=9)).collect();
            let expected = naive(&values);
            for level in instruction_sets() {
                let mut integers = values.clone();
                let mut reals = Vec::from_iter(values.iter().map(|&v| f64::from(v)));
                transform(level, &mut integers, &Control::new());
                transform(level, &mut reals, &Control::new());
                assert!(integers == expected, "n = {dim}");
                assert!(reals.iter().zip(&expected).all(|(&a, &b)| a == f64::from(b)), "n = {dim}");
            }
        }
    }
}
