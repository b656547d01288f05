//! What learners and reductions need of a type of point.

use std::fmt::Debug;
use std::ops::Range;

use crate::{Batch, Bits};

/// A batch of points of one dimension. On the cube it is a [`Batch`].
///
/// Samples, oracles, learners and reductions take it as a type parameter, which defaults to `Batch`.
pub trait PointBatch: Clone + Debug + Send + Sync + 'static {
    /// The bits of one coordinate.
    const BITS: usize;

    /// `len` copies of the origin.
    fn zeros(dim: usize, len: usize) -> Self;

    /// The number of coordinates.
    fn dim(&self) -> usize;

    /// The number of points.
    fn len(&self) -> usize;

    /// Whether there are no points.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The points in `range`.
    fn slice(&self, range: Range<usize>) -> Self;

    /// The points at which `keep` is 1, in order.
    fn select(&self, keep: &Bits) -> Self;

    /// The points with these indices, in the order given.
    fn gather(&self, indices: &[usize]) -> Self;

    /// Writes `part` over the points from `start` on, which must still be the origin.
    fn paste(&mut self, start: usize, part: &Self);

    /// The bits of each point in turn, padded to whole words. Equal points have equal words.
    fn to_rows(&self) -> Vec<u64>;
}

impl PointBatch for Batch {
    const BITS: usize = 1;

    fn zeros(dim: usize, len: usize) -> Self {
        Self::zeros(dim, len)
    }

    fn dim(&self) -> usize {
        self.dim()
    }

    fn len(&self) -> usize {
        self.len()
    }

    #[track_caller]
    fn slice(&self, range: Range<usize>) -> Self {
        self.slice(range)
    }

    #[track_caller]
    fn select(&self, keep: &Bits) -> Self {
        self.select(keep)
    }

    #[track_caller]
    fn gather(&self, indices: &[usize]) -> Self {
        self.gather(indices)
    }

    #[track_caller]
    fn paste(&mut self, start: usize, part: &Self) {
        self.paste(start, part);
    }

    fn to_rows(&self) -> Vec<u64> {
        self.to_rows()
    }
}
