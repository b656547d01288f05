//! Points with real coordinates.

use std::ops::Range;

use hardcase_cube::{Bits, KeyedFunction, PointBatch};

use crate::{Predictor, Result};

/// A batch of points of ℝᵈ, stored one after another.
///
/// ```
/// use hardcase_query::Vectors;
/// use hardcase_query::cube::{Bits, Sample};
///
/// let points = Vectors::new(2, vec![0.5, -1.0, -2.0, 0.25]);
/// let labels: Bits = points.rows().map(|x| x[0] + x[1] > -1.0).collect();
/// assert_eq!(Sample::new(points, labels).labels().to_string(), "10");
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Vectors {
    dim: usize,
    values: Vec<f64>,
}

impl Vectors {
    /// The points whose coordinates are `values`, with `dim` to a point.
    ///
    /// # Panics
    /// If `dim` is 0, or the values do not make whole points.
    #[track_caller]
    pub fn new(dim: usize, values: Vec<f64>) -> Self {
        assert!(dim > 0 && values.len().is_multiple_of(dim), "values must make whole points");
        Self { dim, values }
    }

    /// Each point in turn.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.dim)
    }

    /// The coordinates of each point in turn.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    fn of_rows(&self, indices: impl Iterator<Item = usize>) -> Self {
        let mut values = Vec::new();
        indices.for_each(|j| values.extend_from_slice(&self.values[j * self.dim..][..self.dim]));
        Self { dim: self.dim, values }
    }
}

impl PointBatch for Vectors {
    const BITS: usize = 64;

    #[track_caller]
    fn zeros(dim: usize, len: usize) -> Self {
        Self::new(dim, vec![0.0; dim * len])
    }

    fn dim(&self) -> usize {
        self.dim
    }

    fn len(&self) -> usize {
        self.values.len() / self.dim
    }

    #[track_caller]
    fn slice(&self, range: Range<usize>) -> Self {
        Self::new(self.dim, self.values[range.start * self.dim..range.end * self.dim].to_vec())
    }

    #[track_caller]
    fn select(&self, keep: &Bits) -> Self {
        assert_eq!(keep.len(), self.len(), "one bit per point selects from a batch");
        self.of_rows(keep.ones())
    }

    fn gather(&self, indices: &[usize]) -> Self {
        self.of_rows(indices.iter().copied())
    }

    #[track_caller]
    fn paste(&mut self, start: usize, part: &Self) {
        assert_eq!(part.dim, self.dim, "batches of different dimensions");
        self.values[start * self.dim..][..part.values.len()].copy_from_slice(&part.values);
    }

    fn to_rows(&self) -> Vec<u64> {
        // Adding 0 turns −0 into 0.
        self.values.iter().map(|value| (value + 0.0).to_bits()).collect()
    }
}

impl Predictor<Vectors> for KeyedFunction {
    fn predict(&self, points: &Vectors) -> Result<Bits> {
        Ok(self.values(points))
    }
}
