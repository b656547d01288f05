//! The hull distance that sampling error alone would give a row of counts.

use fearless_simd::Level;
use hardcase_core::Control;
use ndarray::{Array1, ArrayViewMut1};
use rand::{Rng, SeedableRng};
use rand_distr::{Binomial, Distribution};
use rand_pcg::Pcg64;
use rayon::prelude::*;
use serde::Serialize;

use super::hull::{BUDGET, neighbours, support, work};
use super::simplex;
use crate::NoiseMatrix;

/// The bootstrap samples. One more is a multiple of 20, so the 95th percentile is one of them.
const TRIALS: usize = 199;
/// The fewest bootstrap samples that have a 95th percentile.
const MIN_TRIALS: usize = 19;

/// The hull distance that a row would show if it were exactly a mixture, but were counted from as
/// many labels as it was. It comes from a parametric bootstrap, so it is an estimate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SamplingFloor {
    /// The class whose row was replaced by its nearest mixture.
    pub class: usize,
    /// The median over the trials.
    pub median: f64,
    /// The 95th percentile.
    pub high: f64,
    /// The number of bootstrap samples.
    pub trials: usize,
}

impl SamplingFloor {
    /// `None` if the matrix is so large and dense that too few trials are affordable, or the work is
    /// cancelled.
    pub(super) fn estimate(
        matrix: &NoiseMatrix,
        sizes: &[u64],
        class: usize,
        mixture: &[(usize, f64)],
        rng: &mut (impl Rng + ?Sized),
        control: &Control,
    ) -> Option<Self> {
        let mut mixed = Array1::zeros(matrix.classes());
        mixture.iter().for_each(|&(j, weight)| mixed.scaled_add(weight, &matrix.row(j)));
        let trials = TRIALS.min((BUDGET / work(matrix.row(class))) as usize);
        if trials < MIN_TRIALS {
            return None;
        }
        let trial = |mut rng: Pcg64| {
            control.check().ok()?;
            let mut row = mixed.clone();
            recount(row.view_mut(), sizes[class], &mut rng);
            let labels = support(row.view());
            let target: Vec<_> = labels.iter().map(|&label| row[label]).collect();
            let (rows, mut others) = neighbours(matrix.entries(), class, &labels);
            for (j, other) in rows.into_iter().zip(others.rows_mut()) {
                recount(other, sizes[j], &mut rng);
            }
            let distance = simplex::distance(Level::new(), &target, others.view()).upper;
            control.advance(1.0 / trials as f64);
            Some(distance)
        };
        let streams: Vec<_> = (0..trials).map(|_| Pcg64::from_rng(rng)).collect();
        let mut distances: Vec<_> = streams.into_par_iter().map(trial).collect::<Option<_>>()?;
        distances.sort_by(f64::total_cmp);
        let high = distances[(19 * (trials + 1)).div_ceil(20) - 1];
        Some(Self { class, median: distances[trials / 2], high, trials })
    }
}

/// Replaces some probabilities of a distribution by their frequencies in `size` draws from it.
fn recount(probabilities: ArrayViewMut1<f64>, size: u64, rng: &mut Pcg64) {
    let mut draws_left = size;
    let mut mass_left = 1.0_f64;
    for p in probabilities.into_iter().filter(|p| **p > 0.0) {
        let binomial = Binomial::new(draws_left, *p / mass_left.max(*p));
        let count = binomial.expect("the share is in (0, 1]").sample(rng);
        draws_left -= count;
        mass_left -= *p;
        *p = count as f64 / size as f64;
    }
}
