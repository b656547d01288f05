//! Bit-sliced batches of points.

use std::borrow::Borrow;
use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use rand::{Rng, RngExt};

use crate::Bits;
use crate::bits::{clear_padding, read_at, spread, write_at};
use crate::kernel::Compress;
use crate::transpose::{LOW_HALVES, transpose};

/// Points of {0,1}ⁿ, stored as one plane per variable: bit j of plane i is variable i of point j.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Batch {
    dim: usize,
    len: usize,
    planes: Vec<u64>,
}

impl Batch {
    /// `len` copies of the origin.
    pub fn zeros(dim: usize, len: usize) -> Self {
        Self { dim, len, planes: vec![0; dim * len.div_ceil(64)] }
    }

    /// The batch whose plane i is what `fill(i, words)` writes over zeros.
    pub fn from_planes(dim: usize, len: usize, mut fill: impl FnMut(usize, &mut [u64])) -> Self {
        let mut batch = Self::zeros(dim, len);
        (0..dim).for_each(|i| batch.update_plane(i, |plane| fill(i, plane)));
        batch
    }

    /// The batch with these columns, each holding one variable of `len` points.
    #[track_caller]
    pub fn from_columns(len: usize, columns: impl IntoIterator<Item = impl Borrow<Bits>>) -> Self {
        let (dim, planes) = concatenate(len, columns);
        Self { dim, len, planes }
    }

    /// The batch of these points, each of `dim` bits.
    #[track_caller]
    pub fn from_points(dim: usize, points: impl IntoIterator<Item = impl Borrow<Bits>>) -> Self {
        let (len, rows) = concatenate(dim, points);
        Self::from_rows(dim, len, &rows)
    }

    /// The inverse of [`to_rows`](Self::to_rows).
    #[track_caller]
    pub fn from_rows(dim: usize, len: usize, rows: &[u64]) -> Self {
        assert_eq!(rows.len(), len * dim.div_ceil(64), "wrong number of words for {len} points");
        Self { dim, len, planes: transpose(Level::new(), rows, len, dim) }
    }

    /// `len` independent uniform points.
    pub fn uniform(dim: usize, len: usize, rng: &mut (impl Rng + ?Sized)) -> Self {
        Self::from_planes(dim, len, |_, plane| rng.fill(plane))
    }

    /// The points whose truth-table indices lie in `indices`, which starts at a multiple of 64.
    #[track_caller]
    pub fn counting(dim: usize, indices: Range<usize>) -> Self {
        assert!(indices.start.is_multiple_of(64), "counting starts at a multiple of 64");
        Self::from_planes(dim, indices.len(), |i, plane| {
            for (word, w) in plane.iter_mut().zip(indices.start / 64..) {
                *word = match LOW_HALVES.get(i) {
                    Some(low) => !low,
                    None => spread(w.unbounded_shr(i as u32 - 6) & 1 == 1),
                };
            }
        })
    }

    /// The number of variables.
    #[inline]
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// The number of points.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Variable `i` of every point, packed as in [`Bits`].
    #[inline]
    #[track_caller]
    pub fn plane(&self, i: usize) -> &[u64] {
        &self.planes[self.plane_range(i)]
    }

    /// Lets `update` rewrite plane `i`. Whatever it leaves past the last point is dropped.
    #[inline]
    #[track_caller]
    pub fn update_plane(&mut self, i: usize, update: impl FnOnce(&mut [u64])) {
        let range = self.plane_range(i);
        update(&mut self.planes[range.clone()]);
        clear_padding(&mut self.planes[range], self.len);
    }

    #[inline]
    #[track_caller]
    fn plane_range(&self, i: usize) -> Range<usize> {
        assert!(i < self.dim, "variable {i} of {}", self.dim);
        let words = self.len.div_ceil(64);
        i * words..(i + 1) * words
    }

    /// A copy of variable `i` of every point.
    #[track_caller]
    pub fn column(&self, i: usize) -> Bits {
        Bits::from_words(self.len, self.plane(i).to_vec())
    }

    /// Variable `i` of point `j`.
    #[inline]
    #[track_caller]
    pub fn get(&self, j: usize, i: usize) -> bool {
        assert!(j < self.len, "point {j} of {}", self.len);
        self.plane(i)[j / 64] >> (j % 64) & 1 == 1
    }

    /// Point `j`.
    #[track_caller]
    pub fn point(&self, j: usize) -> Bits {
        (0..self.dim).map(|i| self.get(j, i)).collect()
    }

    /// Every point, in order.
    pub fn points(&self) -> impl ExactSizeIterator<Item = Bits> + use<> {
        let dim = self.dim;
        let width = self.dim.div_ceil(64);
        let rows = self.to_rows();
        (0..self.len).map(move |j| Bits::from_words(dim, rows[j * width..][..width].to_vec()))
    }

    /// The points one after another, each packed into ⌈dim / 64⌉ words.
    pub fn to_rows(&self) -> Vec<u64> {
        transpose(Level::new(), &self.planes, self.dim, self.len)
    }

    /// Flips variable `i` in every point.
    #[track_caller]
    pub fn flip(&mut self, i: usize) {
        self.update_plane(i, |plane| plane.iter_mut().for_each(|word| *word = !*word));
    }

    /// Sets variable `i` in every point.
    #[track_caller]
    pub fn fix(&mut self, i: usize, value: bool) {
        self.update_plane(i, |plane| plane.fill(spread(value)));
    }

    /// The points in `range`.
    #[track_caller]
    pub fn slice(&self, range: Range<usize>) -> Self {
        assert!(range.end <= self.len, "points {range:?} of {}", self.len);
        Self::from_planes(self.dim, range.len(), |i, plane| {
            read_at(self.plane(i), range.start, plane)
        })
    }

    /// The points of all `parts`, in order.
    #[track_caller]
    pub fn concat<'a>(dim: usize, parts: impl IntoIterator<Item = &'a Self> + Clone) -> Self {
        let mut whole = Self::zeros(dim, parts.clone().into_iter().map(Self::len).sum());
        let mut start = 0;
        for part in parts {
            whole.paste(start, part);
            start += part.len;
        }
        whole
    }

    /// Writes `part` over the points from `start` on, which must still be the origin.
    #[doc(hidden)]
    #[track_caller]
    pub fn paste(&mut self, start: usize, part: &Self) {
        assert_eq!(part.dim, self.dim, "batches of different dimensions");
        assert!(start + part.len <= self.len, "points past the end of a batch");
        for i in 0..self.dim {
            self.update_plane(i, |plane| write_at(plane, start, part.plane(i)));
        }
    }

    /// The points at which `keep` is 1, in order.
    #[track_caller]
    pub fn select(&self, keep: &Bits) -> Self {
        assert_eq!(keep.len(), self.len, "one bit per point selects from a batch");
        dispatch!(Level::new(), simd => select(simd, self, keep))
    }

    /// The points with these indices, in the order given.
    #[track_caller]
    pub fn gather(&self, indices: &[usize]) -> Self {
        let width = self.dim.div_ceil(64);
        let rows = self.to_rows();
        let chosen: Vec<u64> =
            indices.iter().flat_map(|j| &rows[j * width..][..width]).copied().collect();
        Self::from_rows(self.dim, indices.len(), &chosen)
    }
}

/// How many vectors there are, and their words end to end.
#[track_caller]
fn concatenate(
    len: usize,
    vectors: impl IntoIterator<Item = impl Borrow<Bits>>,
) -> (usize, Vec<u64>) {
    let mut count = 0;
    let mut words = Vec::new();
    for vector in vectors {
        assert_eq!(vector.borrow().len(), len, "bit vectors of different lengths");
        words.extend_from_slice(vector.borrow().words());
        count += 1;
    }
    (count, words)
}

#[simd]
fn select<S: Simd>(_: S, batch: &Batch, keep: &Bits) -> Batch {
    let mut plans = Vec::with_capacity(keep.words().len());
    for &mask in keep.words() {
        plans.push((Compress::<u64, 6>::new(mask), mask.count_ones() as usize));
    }
    let mut selected = Batch::zeros(batch.dim, keep.count_ones());
    let mut packed = vec![0; keep.words().len() + 1];
    for i in 0..batch.dim {
        let mut at = 0;
        let mut open = 0;
        for ((plan, count), &word) in plans.iter().zip(batch.plane(i)) {
            let joined = u128::from(plan.apply(word)) << (at % 64) | u128::from(open);
            packed[at / 64] = joined as u64;
            open = (joined >> ((at % 64 + count) & 64)) as u64;
            at += count;
        }
        packed[at / 64] = open;
        selected.update_plane(i, |plane| plane.copy_from_slice(&packed[..plane.len()]));
    }
    selected
}

impl Bits {
    /// The bits at which `keep` is 1, in order.
    #[track_caller]
    pub fn select(&self, keep: &Self) -> Self {
        Batch::from_columns(self.len(), [self]).select(keep).column(0)
    }
}

#[cfg(test)]
mod tests {
    use hardcase_core::instruction_sets;

    use super::*;
    use crate::{Probability, Seed};

    #[test]
    fn select_keeps_the_marked_points_at_every_level() {
        let rng = &mut Seed::new(0).rng();
        for len in [0, 1, 63, 64, 65, 1000] {
            for p in [0.0, 0.1, 0.5, 0.97, 1.0] {
                let batch = Batch::uniform(65, len, rng);
                let keep = Bits::biased(len, Probability::new(p).unwrap(), rng);
                let naive = Batch::from_points(65, keep.ones().map(|j| batch.point(j)));
                for level in instruction_sets() {
                    assert_eq!(dispatch!(level, simd => select(simd, &batch, &keep)), naive);
                }
            }
        }
    }
}
