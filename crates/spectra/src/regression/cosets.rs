//! The points of a regression: random cosets of one random subspace.

use hardcase_core::{Control, Result};
use hardcase_cube::{Batch, Bits, Seed, walsh_hadamard};
use rand::RngExt;

use crate::answers::Answers;
use crate::sampling::BATCH_BITS;
use crate::signs::padded;

/// The values of a function on the cosets dₚ + V.
///
/// Each variable has a random key, and a set has the xor of its variables' keys. Basis vector j of
/// V is bit j of every key, so the transform on V puts a set in the bin that the low bits of its
/// key name. On coset p, that bin holds Σ f̂(S)·χ_S(dₚ) over its sets.
pub(super) struct Cosets {
    /// The points dₚ.
    pub(super) offsets: Batch,
    pub(super) keys: Vec<u64>,
    /// For each point of V in turn, the value on every coset.
    values: Vec<Vec<f64>>,
}

impl Cosets {
    /// This many cosets, of which no point has been asked yet.
    pub(super) fn new(dim: usize, count: usize, seed: Seed) -> Self {
        let rng = &mut seed.rng();
        let keys = (0..dim).map(|_| rng.random()).collect();
        Self { offsets: Batch::uniform(dim, count, rng), keys, values: Vec::new() }
    }

    pub(super) fn count(&self) -> usize {
        self.offsets.len()
    }

    /// The number of bins, which is that of the points in a coset.
    pub(super) fn bins(&self) -> usize {
        self.values.len()
    }

    pub(super) fn key(&self, set: &[usize]) -> u64 {
        set.iter().fold(0, |key, &i| key ^ self.keys[i])
    }

    pub(super) fn bin(&self, key: u64) -> usize {
        key as usize & (self.bins() - 1)
    }

    /// Point `index` of V.
    pub(super) fn vector(&self, index: usize) -> Bits {
        self.keys.iter().map(|key| (key & index as u64).count_ones() % 2 == 1).collect()
    }

    /// Keeps the first `count` cosets, and extends V to `bins` points, a power of two.
    pub(super) fn grow(&mut self, answers: &mut Answers, count: usize, bins: usize) -> Result<()> {
        self.offsets = self.offsets.slice(0..count);
        self.values.iter_mut().for_each(|values| values.truncate(count));
        let dim = self.offsets.dim();
        let per_batch = (BATCH_BITS / 4 / (count * dim.max(256))).max(1);
        while self.bins() < bins {
            let shifted = |index| {
                let mut points = self.offsets.clone();
                self.vector(index).ones().for_each(|i| points.flip(i));
                points
            };
            let parts = Vec::from_iter((self.bins()..bins).take(per_batch).map(shifted));
            let values = answers.values(&Batch::concat(dim, &parts))?;
            self.values.extend(values.chunks(count).map(<[f64]>::to_vec));
        }
        Ok(())
    }

    /// For each bin, its value on every coset: the Walsh–Hadamard transform of each coset's answers.
    pub(super) fn binned(&self, control: &Control) -> Result<Vec<Vec<f64>>> {
        let mut bins = self.values.clone();
        self.transform(&mut bins, 1.0 / self.bins() as f64, control)?;
        Ok(bins.into_iter().map(padded).collect())
    }

    /// Undoes [`binned`](Self::binned), and returns the largest absolute value at any point.
    pub(super) fn largest_value(&self, mut bins: Vec<Vec<f64>>, control: &Control) -> Result<f64> {
        self.transform(&mut bins, 1.0, control)?;
        Ok(bins.iter().flatten().fold(0.0, |largest, value| value.abs().max(largest)))
    }

    fn transform(&self, rows: &mut [Vec<f64>], scale: f64, control: &Control) -> Result<()> {
        for coset in 0..self.count() {
            let mut column = Vec::from_iter(rows.iter().map(|row| row[coset]));
            walsh_hadamard(&mut column, control)?;
            rows.iter_mut().zip(column).for_each(|(row, value)| row[coset] = scale * value);
        }
        Ok(())
    }
}
