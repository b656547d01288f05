//! A cheap core among some rows, or a vector that gets them all right.
//!
//! The cores are the vertices of {λ ≥ 0 : Σ λⱼzⱼ = 0, Σ λⱼ = 1}. The dual simplex method finds the
//! one with the least Σ pⱼλⱼ, or Farkas's proof that there is none. Further pivots then lower the
//! true price of the core, which is the sum of pⱼ over its rows.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;
use hardcase_core::argmax;

use crate::algebra::dot;

/// The size below which an entry of the tableau is taken for 0. The rows have length 1.
const ZERO: f64 = 1e-10;
/// The least pivot.
const PIVOT: f64 = 1e-8;

pub(super) enum Found {
    /// Indices into the pool.
    Core(Vec<usize>),
    Separator(Vec<f64>),
    /// Rounding kept the method from ending.
    Nothing,
}

/// Solves for a pool of `rows` of this `rank`, each with a sign and a positive price.
/// The tableau is kept in `memory`.
pub(super) fn solve<'a>(
    rank: usize,
    rows: impl Iterator<Item = (&'a [f64], f64)>,
    prices: &[f64],
    memory: &mut Vec<f64>,
) -> Found {
    let (pool, equations) = (prices.len(), rank + 1);
    // Each row starts on a cache line, so that no vector straddles two.
    let width = (pool + equations).next_multiple_of(8);
    memory.clear();
    memory.resize((equations + 3) * width + 8, 0.0);
    let start = memory.as_ptr().align_offset(64).min(8);
    let (entries, rest) = memory[start..].split_at_mut((equations + 1) * width);
    for (column, (row, sign)) in rows.enumerate() {
        entries[column..]
            .iter_mut()
            .step_by(width)
            .zip(row)
            .for_each(|(entry, z)| *entry = sign * z);
    }
    entries[rank * width..][..pool].fill(1.0);
    entries[equations * width..][..pool].copy_from_slice(prices);
    (0..equations).for_each(|i| entries[i * width + pool + i] = 1.0);
    let (scores, savings) = rest.split_at_mut(width);
    let (scores, savings, basis) =
        (&mut scores[..pool], &mut savings[..pool], (pool..pool + equations).collect());
    let mut simplex = Simplex { entries, pool, width, basis, scores, savings };
    dispatch!(Level::new(), simd => run(simd, &mut simplex, prices))
}

/// A tableau. Its columns are the pool, and then the inverse of the basis. Its last row holds the
/// reduced prices.
struct Simplex<'a> {
    entries: &'a mut [f64],
    pool: usize,
    width: usize,
    /// The column of each equation's basic variable, which at first is an artificial one.
    basis: Vec<usize>,
    scores: &'a mut [f64],
    savings: &'a mut [f64],
}

impl Simplex<'_> {
    #[inline(always)]
    fn inverse(&self, i: usize) -> &[f64] {
        &self.entries[i * self.width + self.pool..][..self.basis.len()]
    }

    /// The right-hand side is the last unit vector, so λ is the last column of the inverse.
    #[inline(always)]
    fn value(&self, i: usize) -> f64 {
        self.inverse(i)[self.basis.len() - 1]
    }

    #[inline(always)]
    fn is_artificial(&self, i: usize) -> bool {
        self.basis[i] >= self.pool
    }

    #[inline(always)]
    fn pivot<S: Simd>(&mut self, simd: S, i: usize, column: usize) {
        let (above, rest) = self.entries.split_at_mut(i * self.width);
        let (row, below) = rest.split_at_mut(self.width);
        let scale = row[column].recip();
        let row = row.as_chunks_mut::<8>().0;
        row.iter_mut().for_each(|entries| *entries = entries.map(|entry| entry * scale));
        for others in [above, below] {
            for other in others.chunks_exact_mut(self.width) {
                let factor = f64x8::splat(simd, other[column]);
                for (entries, by) in other.as_chunks_mut::<8>().0.iter_mut().zip(&*row) {
                    let [now, by] = [f64x8::from_slice(simd, entries), f64x8::from_slice(simd, by)];
                    (now - factor * by).store_slice(entries);
                }
            }
        }
        self.basis[i] = column;
    }

    /// The equation that is furthest from holding, by the steepest edge.
    #[inline(always)]
    fn leaving(&self) -> Option<usize> {
        let (mut worst, mut steepest) = (None, 0.0);
        for i in 0..self.basis.len() {
            let value = self.value(i);
            if value < -ZERO || self.is_artificial(i) && value > ZERO {
                let steepness = value * value / dot(self.inverse(i), self.inverse(i));
                if steepness > steepest {
                    (worst, steepest) = (Some(i), steepness);
                }
            }
        }
        worst
    }

    /// The column that mends equation `i` and keeps the reduced prices from going below 0.
    #[inline(always)]
    fn entering(&mut self, i: usize) -> Option<usize> {
        let sign = self.value(i).signum();
        let row = &self.entries[i * self.width..][..self.pool];
        let prices = &self.entries[self.basis.len() * self.width..][..self.pool];
        for (score, (entry, price)) in self.scores.iter_mut().zip(row.iter().zip(prices)) {
            let ratio = sign * entry / (price.abs() + ZERO);
            *score = if sign * entry > PIVOT { ratio } else { 0.0 };
        }
        greatest_above(self.scores, 0.0)
    }

    /// Moves to the neighbouring core that saves the most, if one saves anything.
    #[inline(always)]
    fn cheapen<S: Simd>(&mut self, simd: S, prices: &[f64]) -> Option<()> {
        // A column that enters drives out the variables whose ratio of entry to value is greatest.
        self.scores.fill(PIVOT);
        for i in 0..self.basis.len() {
            let (scale, is_fixed) = (self.value(i).max(ZERO * ZERO).recip(), self.is_artificial(i));
            for (score, &entry) in self.scores.iter_mut().zip(&self.entries[i * self.width..]) {
                let entry = if is_fixed { entry.abs() } else { entry };
                let ratio = if entry > ZERO { entry * scale } else { 0.0 };
                *score = if ratio > *score { ratio } else { *score };
            }
        }
        self.savings.iter_mut().zip(prices).for_each(|(saving, price)| *saving = -price);
        for i in 0..self.basis.len() {
            let (value, price) = (self.value(i), prices.get(self.basis[i]).copied().unwrap_or(0.0));
            let row = self.scores.iter().zip(&self.entries[i * self.width..]);
            for (saving, (score, entry)) in self.savings.iter_mut().zip(row) {
                let leaves = value > ZERO && *entry >= score * value * (1.0 - 1e-9);
                let joins = value <= ZERO && *entry < -ZERO;
                *saving += if leaves { price } else { 0.0 } - if joins { price } else { 0.0 };
            }
        }
        let column = greatest_above(self.savings, 1e-9)?;
        let ratio = |i: usize| match self.value(i) > ZERO {
            true => self.entries[i * self.width + column] / self.value(i),
            false => 0.0,
        };
        let leaving = argmax((0..self.basis.len()).map(ratio));
        self.pivot(simd, leaving, column);
        Some(())
    }
}

#[simd]
fn run<S: Simd>(simd: S, simplex: &mut Simplex, prices: &[f64]) -> Found {
    let equations = simplex.basis.len();
    for _ in 0..50 * equations {
        let Some(i) = simplex.leaving() else {
            for _ in 0..2 * equations {
                if simplex.cheapen(simd, prices).is_none() {
                    break;
                }
            }
            let is_used = |&i: &usize| simplex.value(i) > ZERO && !simplex.is_artificial(i);
            return Found::Core((0..equations).filter(is_used).map(|i| simplex.basis[i]).collect());
        };
        let Some(column) = simplex.entering(i) else {
            let scale = -simplex.value(i).recip();
            return Found::Separator(
                simplex.inverse(i)[..equations - 1].iter().map(|y| scale * y).collect(),
            );
        };
        simplex.pivot(simd, i, column);
    }
    Found::Nothing
}

/// The first place of the greatest of the `scores`, if that is above `floor`.
#[inline(always)]
fn greatest_above(scores: &[f64], floor: f64) -> Option<usize> {
    // Numbers above 0 are ordered as their bits are, and a maximum of integers is vectorised.
    let bits = |score: &f64| score.to_bits() as i64;
    let greatest = scores.iter().map(bits).max().filter(|&greatest| greatest > bits(&floor))?;
    scores.iter().position(|score| bits(score) == greatest)
}
