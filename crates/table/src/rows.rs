//! Which rows are equal.

use rustc_hash::FxHashMap;

use crate::Column;

/// For each row, the index of the first row that equals it in all of `columns`. Two missing cells
/// are equal.
///
/// # Cost
/// A column is read only in the rows that equal another in all earlier columns. So a wide table with
/// distinct rows takes the time of its first few dozen columns.
///
/// # Panics
/// If a column has fewer than `rows` cells.
pub fn row_ids<'a>(rows: usize, columns: impl IntoIterator<Item = &'a Column>) -> Vec<u32> {
    let mut ids = vec![0; rows];
    let mut tied: Vec<usize> = (0..rows).collect();
    let mut columns = columns.into_iter().peekable();
    while !tied.is_empty() && columns.peek().is_some() {
        // Each row's codes in the next few columns become the digits of one 64-bit key.
        let mut keys = vec![0_u64; tied.len()];
        let mut span = 1_u64;
        while let Some(column) = columns.next_if(|_| span <= 1 << 32) {
            let (values, codes) = column.distinct();
            let base = values.count() as u64 + u64::from(column.missing() > 0);
            for (key, &row) in keys.iter_mut().zip(&tied) {
                *key = *key * base + codes.get(row) as u64;
            }
            span *= base;
        }
        let mut firsts = FxHashMap::default();
        let mut has_equal = vec![false; rows];
        for (&row, key) in tied.iter().zip(keys) {
            ids[row] = *firsts.entry((ids[row], key)).or_insert(row as u32);
            has_equal[ids[row] as usize] |= ids[row] as usize != row;
        }
        tied.retain(|&row| has_equal[ids[row] as usize]);
    }
    ids
}
