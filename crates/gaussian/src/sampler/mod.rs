//! The exact sampler.
//!
//! Rows are made in blocks that fit the first-level cache. Each block has its own generators, seeded
//! from (seed, block), so a row depends on nothing but the seed and its index.

mod normals;
mod words;

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use hardcase_noise::large_zeros;
use hardcase_query::cube::Seed;
use ndarray::Array2;
use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use self::normals::fill_normals;
use crate::lanes::dot;
use crate::{Bases, Error, HiddenDirection, Result};

/// Coordinates in a block. Changing it changes every data set.
const BLOCK: usize = 4096;

/// Labelled points, with the answer that a learner is not shown.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelledPoints {
    /// One point per row, row-major.
    pub points: Array2<f64>,
    /// The observed labels y.
    pub labels: Vec<usize>,
    /// The true classes f*(x).
    pub truth: Vec<usize>,
}

impl LabelledPoints {
    /// A buffer for [`HiddenDirection::sample_into`].
    ///
    /// # Errors
    /// If it does not fit in memory.
    pub fn zeros(rows: u64, dim: usize) -> Result<Self> {
        let points = usize::try_from(rows).ok().and_then(|rows| large_zeros(rows, dim));
        let points = points.ok_or_else(|| {
            Error::limit(format!(
                "{rows} rows of {dim} coordinates do not fit in memory: draw them a range at a time"
            ))
        })?;
        Ok(Self { labels: vec![0; points.nrows()], truth: vec![0; points.nrows()], points })
    }
}

/// Consecutive rows of a sample.
struct Rows<'a> {
    points: &'a mut [f64],
    labels: &'a mut [usize],
    truth: &'a mut [usize],
}

impl<B: Bases> HiddenDirection<B> {
    /// Rows `rows` of the endless sample that `seed` names.
    ///
    /// # Guarantee
    /// The rows are independent draws, exact up to `f64` rounding. Row i depends only on (`seed`, i):
    /// not on the range asked for, the thread count or the instruction set. The noise has its own random
    /// stream, so [`with_noise`](Self::with_noise) changes the labels and nothing else.
    ///
    /// # Cost
    /// One generator step per coordinate.
    ///
    /// # Source
    /// MLC Definitions 5.1 and 5.2: x = g + (z − g·v)v, with g Gaussian and z from a base distribution.
    ///
    /// # Errors
    /// If the rows do not fit in memory.
    pub fn sample(&self, seed: Seed, rows: Range<u64>) -> Result<LabelledPoints> {
        let mut sample = LabelledPoints::zeros(rows.end.saturating_sub(rows.start), self.dim())?;
        self.sample_into(seed, rows.start, &mut sample);
        Ok(sample)
    }

    /// [`sample`](Self::sample) into the caller's buffer, from `first_row` on.
    ///
    /// # Panics
    /// If the buffer is not row-major, or its parts do not have matching shapes.
    #[track_caller]
    pub fn sample_into(&self, seed: Seed, first_row: u64, sample: &mut LabelledPoints) {
        self.sample_at(Level::new(), seed, first_row, sample);
    }

    #[track_caller]
    fn sample_at(&self, level: Level, seed: Seed, first_row: u64, sample: &mut LabelledPoints) {
        let dim = self.dim();
        let count = sample.labels.len();
        assert_eq!(
            (sample.points.dim(), sample.truth.len()),
            ((count, dim), count),
            "buffer shape"
        );
        let points = sample.points.as_slice_mut().expect("the buffer must be row-major");

        let block_rows = self.block_rows();
        let head =
            (first_row.next_multiple_of(block_rows as u64) - first_row).min(count as u64) as usize;
        let (points, later_points) = points.split_at_mut(head * dim);
        let (labels, later_labels) = sample.labels.split_at_mut(head);
        let (truth, later_truth) = sample.truth.split_at_mut(head);
        if head > 0 {
            self.fill_part(level, seed, first_row, Rows { points, labels, truth });
        }
        let blocks = (
            later_points.par_chunks_mut(block_rows * dim),
            later_labels.par_chunks_mut(block_rows),
            later_truth.par_chunks_mut(block_rows),
        );
        blocks.into_par_iter().enumerate().for_each(|(block, (points, labels, truth))| {
            let first = first_row + (head + block * block_rows) as u64;
            self.fill_part(level, seed, first, Rows { points, labels, truth });
        });
    }

    fn block_rows(&self) -> usize {
        (BLOCK / self.dim()).max(1)
    }

    /// Fills rows that lie within one block. Part of a block is cut from the whole of it.
    fn fill_part(&self, level: Level, seed: Seed, first_row: u64, out: Rows) {
        let dim = self.dim();
        let size = self.block_rows();
        let seed = seed.child(first_row / size as u64);
        if out.labels.len() == size {
            return dispatch!(level, simd => fill_block(simd, self, seed, out));
        }
        let mut points = vec![0.0; size * dim];
        let mut labels = vec![0; size];
        let mut truth = vec![0; size];
        let whole = Rows { points: &mut points, labels: &mut labels, truth: &mut truth };
        dispatch!(level, simd => fill_block(simd, self, seed, whole));
        let start = (first_row % size as u64) as usize;
        let end = start + out.labels.len();
        out.points.copy_from_slice(&points[start * dim..end * dim]);
        out.labels.copy_from_slice(&labels[start..end]);
        out.truth.copy_from_slice(&truth[start..end]);
    }
}

#[simd]
fn fill_block<S: Simd, B: Bases>(simd: S, source: &HiddenDirection<B>, seed: Seed, out: Rows<'_>) {
    let mut root = seed.rng();
    let mut axis_rng = Pcg64Mcg::new(root.random());
    let mut noise_rng = Pcg64Mcg::new(root.random());
    fill_normals(simd, &mut root, out.points);

    let family = source.family();
    out.truth.fill(family.condition().mixed_class());
    if let Some(v) = source.direction() {
        for (x, class) in out.points.chunks_exact_mut(v.len()).zip(&mut *out.truth) {
            let base = axis_rng.sample(&source.base_choice);
            let draw = family.bases().draw(base, &mut axis_rng);
            *class = std::hint::select_unpredictable(draw.inner, family.class_of(base), *class);
            let step = draw.position - dot(simd, x, v);
            for (x, v) in x.iter_mut().zip(v) {
                *x += step * v;
            }
        }
    }
    for (label, &class) in out.labels.iter_mut().zip(&*out.truth) {
        *label = noise_rng.sample(&source.label_choices[class]);
    }
}

#[cfg(test)]
mod tests {
    use hardcase_core::instruction_sets;

    use super::*;
    use crate::Preset;

    #[test]
    fn every_level_gives_the_same_bits() {
        let family = Preset::Hard3.instance().family().clone();
        for dim in [2, 7, 63, 64, 65, BLOCK + 1] {
            let source = HiddenDirection::random(family.clone(), dim, Seed::new(1)).unwrap();
            let expected = source.sample(Seed::new(2), 5..135).unwrap();
            for level in instruction_sets() {
                let mut sample = LabelledPoints::zeros(130, dim).unwrap();
                source.sample_at(level, Seed::new(2), 5, &mut sample);
                assert_eq!(sample, expected);
            }
        }
    }
}
