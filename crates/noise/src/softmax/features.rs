//! The rows that a classifier learns from or labels, which need not be one array.

use std::ops::Range;

use ndarray::{ArrayView2, Axis, CowArray, Ix2};

/// The values in a block of rows: 256 KiB, to stay in cache. A block has at least 16 rows even so.
const BLOCK_VALUES: usize = 1 << 15;

/// Rows of features: first some numbers, which are made a block at a time, and then [`Indicators`].
pub trait Features: Sync {
    /// The number of rows.
    fn row_count(&self) -> usize;

    /// How many numbers each row has.
    fn numbers(&self) -> usize;

    /// The numbers of these rows.
    fn block(&self, rows: Range<usize>) -> CowArray<'_, f64, Ix2>;

    /// The features that follow the numbers.
    fn indicators(&self) -> Indicators<'_> {
        Indicators::default()
    }
}

/// Features that are 1 in a few places of each row and 0 elsewhere, as those of categories are.
/// They cost time and memory only where they are 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Indicators<'a> {
    /// The number of such features.
    pub count: usize,
    /// For each row in turn, the same number of distinct indices of features that are 1. An index
    /// that is not below `count` stands for none.
    pub set: &'a [u32],
}

impl<'a> Indicators<'a> {
    /// The part of `set` for `part` of all the `rows`.
    pub(super) fn of(&self, part: Range<usize>, rows: usize) -> &'a [u32] {
        let per_row = self.set.len() / rows;
        &self.set[part.start * per_row..part.end * per_row]
    }
}

impl Features for ArrayView2<'_, f64> {
    fn row_count(&self) -> usize {
        self.nrows()
    }

    fn numbers(&self) -> usize {
        self.ncols()
    }

    fn block(&self, rows: Range<usize>) -> CowArray<'_, f64, Ix2> {
        self.slice_axis(Axis(0), rows.into()).into()
    }
}

/// Cuts `rows` into ranges of `size`, and a shorter last one.
pub(super) fn split(rows: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(size).map(move |first| first..rows.end.min(first + size))
}

/// Cuts `rows` of `width` values into blocks that stay in cache, and hold whole tiles of 16 rows.
pub(super) fn blocks(rows: Range<usize>, width: usize) -> impl Iterator<Item = Range<usize>> {
    split(rows, BLOCK_VALUES.div_ceil(width.max(1)).next_multiple_of(16))
}
