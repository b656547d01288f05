//! The search for a comb's frequency, which needs no labels.

use std::f64::consts::TAU;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;
use hardcase_query::cube::Seed;
use ndarray::ArrayView2;
use rayon::prelude::*;

use crate::direction::{inner, random_direction, unit};
use crate::lanes::{LANES, sin_cos_turns, total};

/// Tiles that one thread sums. The split is fixed, so that the sums do not depend on the thread count.
const TILES_PER_TASK: usize = 1024;
const CLIMB_STEPS: usize = 25;
/// A peak has width 1, so a longer step could jump over it.
const LONGEST_STEP: f64 = 0.7;
/// A guess at an angle θ from v is nearest to the peak at cos θ times its length. This is about the
/// widest θ from which a peak shows.
const GUESS_LENGTH: f64 = 0.92;

/// The mean of cos(w·x) over a sample, as a function of the frequency w.
///
/// Points on a comb of spacing δ give it peaks of width 1 at w = ±(2π/δ)v. Away from them it is flat, so
/// a search must land near one by luck, and the chance of that falls exponentially with the dimension.
#[derive(Clone, Debug)]
pub struct Periodogram {
    /// Eight points at a time, coordinate by coordinate, padded with zeros.
    tiles: Vec<[f64; LANES]>,
    dim: usize,
    rows: usize,
    level: Level,
}

/// A direction along which the points lie on a comb.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Peak {
    /// ±v, approximately.
    pub direction: Vec<f64>,
    /// The random guesses that it took.
    pub tries: u64,
}

impl Periodogram {
    /// Copies the points.
    ///
    /// # Panics
    /// If there are none.
    #[track_caller]
    pub fn new(points: ArrayView2<f64>) -> Self {
        assert!(!points.is_empty(), "a periodogram needs points");
        let (rows, dim) = points.dim();
        let mut tiles = vec![[0.0; LANES]; rows.div_ceil(LANES) * dim];
        for (row, x) in points.rows().into_iter().enumerate() {
            for (lanes, &value) in tiles[row / LANES * dim..].iter_mut().zip(x) {
                lanes[row % LANES] = value;
            }
        }
        Self { tiles, dim, rows, level: Level::new() }
    }

    /// The mean of cos(w·x).
    ///
    /// # Panics
    /// If w has another dimension.
    #[track_caller]
    pub fn at(&self, frequency: &[f64]) -> f64 {
        self.means(frequency, false).0
    }

    /// Climbs from the frequency of a comb of spacing `delta` along `start`. Gives the direction of the
    /// peak, if it reaches one where the mean is at least ½.
    ///
    /// # Panics
    /// If `start` has another dimension.
    #[track_caller]
    pub fn climb(&self, delta: f64, start: &[f64]) -> Option<Vec<f64>> {
        let mut w: Vec<f64> = start.iter().map(|u| u * TAU / delta).collect();
        for _ in 0..CLIMB_STEPS {
            // Near a peak the mean is exp(−|w − peak|²/2), so the gradient of its logarithm leads there.
            let (height, descent) = self.means(&w, true);
            let height = height.max(1e-3);
            let slope = inner(&descent, &descent).sqrt();
            let rate = height.recip().min(LONGEST_STEP / slope);
            w.iter_mut().zip(descent).for_each(|(w, descent)| *w -= rate * descent);
            if rate * slope < 1e-6 {
                break;
            }
        }
        // Every sample has a peak at w = 0.
        let away_from_zero = inner(&w, &w).sqrt() > TAU / delta / 2.0;
        (away_from_zero && self.at(&w) >= 0.5).then(|| unit(&w).ok()).flatten()
    }

    /// Tries random directions, and climbs from those that score three standard errors above 0.
    ///
    /// # Cost
    /// O(nN) a try. The number of tries needed grows exponentially in N.
    pub fn search(&self, delta: f64, max_tries: usize, seed: Seed) -> Option<Peak> {
        const TRIES_PER_ROUND: usize = 64;
        let _span = tracing::debug_span!("periodogram_search", dim = self.dim, max_tries).entered();
        let promising = 3.0 / (2.0 * self.rows as f64).sqrt();
        let attempt = |index: usize| {
            let mut start = random_direction(self.dim, &mut seed.child(index as u64).rng());
            start.iter_mut().for_each(|u| *u *= GUESS_LENGTH);
            let guess: Vec<f64> = start.iter().map(|u| u * TAU / delta).collect();
            let direction = (self.at(&guess) > promising).then(|| self.climb(delta, &start))??;
            Some(Peak { direction, tries: index as u64 + 1 })
        };
        (0..max_tries).step_by(TRIES_PER_ROUND).find_map(|first| {
            let round = first..max_tries.min(first.saturating_add(TRIES_PER_ROUND));
            round.into_par_iter().find_map_first(attempt)
        })
    }

    /// The means of cos(w·x) and, if asked for, of x·sin(w·x).
    #[track_caller]
    fn means(&self, frequency: &[f64], with_sines: bool) -> (f64, Vec<f64>) {
        assert_eq!(frequency.len(), self.dim, "the frequency has the wrong dimension");
        let turns: Vec<f64> = frequency.iter().map(|w| w / TAU).collect();
        let task = |tiles| dispatch!(self.level, simd => sums(simd, tiles, &turns, with_sines));
        let parts: Vec<_> = self.tiles.par_chunks(TILES_PER_TASK * self.dim).map(task).collect();
        let rows = self.rows as f64;
        let padding = self.rows.next_multiple_of(LANES) - self.rows;
        let cosines: f64 = parts.iter().map(|(cosines, _)| cosines).sum();
        let sines = |i: usize| parts.iter().map(|(_, sines)| sines[i]).sum::<f64>() / rows;
        ((cosines - padding as f64) / rows, (0..parts[0].1.len()).map(sines).collect())
    }
}

#[simd]
fn sums<S: Simd>(
    simd: S,
    tiles: &[[f64; LANES]],
    turns: &[f64],
    with_sines: bool,
) -> (f64, Vec<f64>) {
    let zero = f64x8::splat(simd, 0.0);
    let mut cosines = zero;
    let mut sines = vec![zero; if with_sines { turns.len() } else { 0 }];
    for tile in tiles.chunks_exact(turns.len()) {
        let mut phase = zero;
        for (x, &turn) in tile.iter().zip(turns) {
            phase = f64x8::from_slice(simd, x).mul_add_precise(turn, phase);
        }
        let (sin, cos) = sin_cos_turns(phase - phase.round_ties_even());
        cosines += cos;
        for (sum, x) in sines.iter_mut().zip(tile) {
            *sum = f64x8::from_slice(simd, x).mul_add_precise(sin, *sum);
        }
    }
    (total(cosines), sines.into_iter().map(total).collect())
}

#[cfg(test)]
mod tests {
    use hardcase_core::instruction_sets;
    use ndarray::Array2;

    use super::*;

    #[test]
    fn every_level_agrees_with_the_plain_means() {
        let w = [3.0, -7.5, 0.25];
        for rows in [63, 64, 65, 9000] {
            let points =
                Array2::from_shape_fn((rows, 3), |(i, j)| 3.0 * libm::sin((5 * i + j) as f64));
            let mean = |f: &dyn Fn(f64, f64) -> f64| {
                points.rows().into_iter().map(|x| f(inner(x, &w), x[1])).sum::<f64>() / rows as f64
            };
            let periodogram = Periodogram::new(points.view());
            let (cosine, sines) = periodogram.means(&w, true);
            assert!((cosine - mean(&|phase, _| libm::cos(phase))).abs() < 1e-13);
            assert!((sines[1] - mean(&|phase, x| x * libm::sin(phase))).abs() < 1e-13);
            for level in instruction_sets() {
                let at_level = Periodogram { level, ..periodogram.clone() };
                assert_eq!(at_level.means(&w, true), (cosine, sines.clone()));
            }
        }
    }
}
