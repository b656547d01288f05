//! Rows of bytes into columns, 64 rows by 8 columns at a time.

/// The rows in a tile. Its part of a column is then one cache line.
pub(super) const TILE_ROWS: usize = 64;
/// How far past its last row a tile may be read.
pub(super) const PADDING: usize = 8;

/// Appends the first `rows` of a row-major `tile` to those of its `columns` that are wanted.
///
/// The tile has room for [`TILE_ROWS`] rows and [`PADDING`], whatever `rows` is.
pub(super) fn append(tile: &[u8], rows: usize, columns: &mut [Option<Vec<u8>>]) {
    let width = columns.len();
    for (first, strip) in (0..).step_by(8).zip(columns.chunks_mut(8)) {
        if strip.iter().all(Option::is_none) {
            continue;
        }
        // words[i][b] holds the strip's cells in row 8b + i, and then column i's in rows 8b to 8b + 7.
        let mut words = [[0; TILE_ROWS / 8]; 8];
        for row in 0..TILE_ROWS {
            let cells = tile[row * width + first..].first_chunk().expect("the tile is padded");
            words[row % 8][row / 8] = u64::from_le_bytes(*cells);
        }
        swap_blocks::<4>(&mut words, 0x0000_0000_ffff_ffff);
        swap_blocks::<2>(&mut words, 0x0000_ffff_0000_ffff);
        swap_blocks::<1>(&mut words, 0x00ff_00ff_00ff_00ff);
        for (column, words) in strip.iter_mut().zip(words) {
            if let Some(column) = column {
                column.extend_from_slice(&words.map(u64::to_le_bytes).as_flattened()[..rows]);
            }
        }
    }
}

/// In each square of side 2·`SIDE`, swaps the upper right quarter with the lower left. Doing so for
/// the sides 4, 2 and 1 transposes an 8 × 8 square. `left` masks the left quarters.
#[inline(always)]
fn swap_blocks<const SIDE: usize>(words: &mut [[u64; TILE_ROWS / 8]; 8], left: u64) {
    for upper in (0..8).filter(|row| row & SIDE == 0) {
        let (above, below) = words.split_at_mut(upper + SIDE);
        for (upper, lower) in above[upper].iter_mut().zip(&mut below[0]) {
            let changed = (*upper >> (8 * SIDE) ^ *lower) & left;
            *upper ^= changed << (8 * SIDE);
            *lower ^= changed;
        }
    }
}
