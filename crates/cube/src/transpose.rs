//! Transposition of bit matrices, between one plane per variable and one row per point.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

/// Transposes a matrix of `rows` × `columns` bits. In both layouts a row is padded to whole words.
pub(crate) fn transpose(level: Level, matrix: &[u64], rows: usize, columns: usize) -> Vec<u64> {
    let mut result = vec![0; columns * rows.div_ceil(64)];
    dispatch!(level, simd => transpose_into(simd, matrix, rows, columns, &mut result));
    result
}

/// Works on one 64 × 64 block per vector lane, taken along the longer side of the matrix.
#[simd]
fn transpose_into<S: Simd>(
    simd: S,
    matrix: &[u64],
    rows: usize,
    columns: usize,
    result: &mut [u64],
) {
    let across = columns.div_ceil(64);
    let down = rows.div_ceil(64);
    let corner = |block| {
        if across > down { (block % down, block / down) } else { (block / across, block % across) }
    };
    for first in (0..across * down).step_by(S::u64s::LEN) {
        let corners = (first..across * down).take(S::u64s::LEN).map(corner).enumerate();
        let mut block = [S::u64s::splat(simd, 0); 64];
        for (lane, (i, j)) in corners.clone() {
            for (vector, row) in
                block.iter_mut().zip(matrix[64 * i * across..].chunks_exact(across))
            {
                vector[lane] = row[j];
            }
        }
        for level in 0..6 {
            swap_quadrants::<S>(&mut block, level);
        }
        for (lane, (i, j)) in corners {
            for (vector, row) in block.iter().zip(result[64 * j * down..].chunks_exact_mut(down)) {
                row[i] = vector[lane];
            }
        }
    }
}

/// The positions in a word whose index has bit `i` clear.
pub(crate) const LOW_HALVES: [u64; 6] = [
    0x5555_5555_5555_5555,
    0x3333_3333_3333_3333,
    0x0f0f_0f0f_0f0f_0f0f,
    0x00ff_00ff_00ff_00ff,
    0x0000_ffff_0000_ffff,
    0x0000_0000_ffff_ffff,
];

/// Exchanges bit `level` of the row index with the same bit of the column index.
#[inline(always)]
fn swap_quadrants<S: Simd>(block: &mut [S::u64s; 64], level: usize) {
    let half = 1 << level;
    for rows in block.chunks_exact_mut(2 * half) {
        let (upper, lower) = rows.split_at_mut(half);
        for (upper, lower) in upper.iter_mut().zip(lower) {
            let differ = ((*upper >> half as u32) ^ *lower) & LOW_HALVES[level];
            *upper ^= differ << half as u32;
            *lower ^= differ;
        }
    }
}

#[cfg(test)]
mod tests {
    use hardcase_core::instruction_sets;

    use super::*;
    use crate::{Bits, Seed};

    #[test]
    fn agrees_with_moving_each_bit() {
        let rng = &mut Seed::new(0).rng();
        let sizes = [0, 1, 63, 64, 65, 700];
        for (rows, columns) in sizes.into_iter().flat_map(|r| sizes.map(|c| (r, c))) {
            let matrix: Vec<Bits> = (0..rows).map(|_| Bits::uniform(columns, rng)).collect();
            let words: Vec<u64> = matrix.iter().flat_map(|row| row.words().to_vec()).collect();
            let naive: Vec<u64> = (0..columns)
                .flat_map(|j| {
                    matrix.iter().map(|row| row.get(j)).collect::<Bits>().words().to_vec()
                })
                .collect();
            for level in instruction_sets() {
                assert_eq!(transpose(level, &words, rows, columns), naive);
            }
        }
    }
}
