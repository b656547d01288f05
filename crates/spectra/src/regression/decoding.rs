//! Terms of any degree, read from the signs of a bin that they dominate.
//!
//! Such a bin has the sign of ±χ_S(dₚ) on most cosets, and each coset is a linear equation in S over
//! GF(2). The equations with the largest values are solved, and the others test the solution. In
//! coding theory this is ordered-statistics decoding, of order 0.

use hardcase_core::{Control, Result};
use hardcase_cube::{Bits, LinearSystem, Seed, sign};
use rand::RngExt;
use rayon::prelude::*;

use super::cosets::Cosets;
use super::ridge::Residual;

/// The most variables for which terms are decoded. An attempt takes time in the cube of their number.
pub(crate) const MAX_DECODED: usize = 1 << 11;
/// The fewest equations, beyond one for each variable, that are needed to test a solution. The z-score
/// of 32 equations can reach √32 = 5.7, and so pass [`SUPPORT`].
pub(super) const SPARE_EQUATIONS: usize = 32;
/// The z-score by which the spare equations must agree with a solution. By Hoeffding's inequality, a
/// wrong solution does so under 4 times in 10⁵.
const SUPPORT: f64 = 4.5;
/// The operations on 64-bit words that all the attempts of one round may take: tens of milliseconds.
const WORK: usize = 1 << 25;
/// How many of the bins with the largest residuals are decoded again. Such a bin may hold several terms
/// of like size, and another random order of its equations may then single one out. Tuned.
const RETRIED_BINS: usize = 4;
/// The extra attempts at decoding in one round, shared among the bins that are retried. Tuned.
const RETRIES: usize = 32;

pub(super) struct Decoder {
    dim: usize,
    /// The left side of each coset's equation. Unknown `dim` is the sign of the coefficient.
    cosets: Vec<Bits>,
    /// The left side of one more equation for each basis vector j of the subspace: the set's parity on
    /// that vector is bit j of its bin.
    basis: Vec<Bits>,
}

impl Decoder {
    /// Whether this many equations can determine and test a set among `dim` variables.
    pub(super) fn applies(dim: usize, equations: usize) -> bool {
        dim <= MAX_DECODED && equations >= dim + SPARE_EQUATIONS
    }

    pub(super) fn new(cosets: &Cosets) -> Option<Self> {
        let dim = cosets.offsets.dim();
        let row = |mut point: Bits, has_sign| {
            point.push(has_sign);
            point.push(false);
            point
        };
        Self::applies(dim, cosets.count()).then(|| Self {
            dim,
            cosets: cosets.offsets.points().map(|offset| row(offset, true)).collect(),
            basis: (0..cosets.bins().ilog2()).map(|j| row(cosets.vector(1 << j), false)).collect(),
        })
    }

    /// The sets that dominate a bin. The bins with the largest residuals are tried first.
    pub(super) fn sets(
        &self,
        residuals: &[Residual],
        seed: Seed,
        control: &Control,
    ) -> Result<Vec<Vec<usize>>> {
        let mut bins = Vec::from_iter(0..residuals.len());
        bins.sort_by(|&a, &b| residuals[b].noise.total_cmp(&residuals[a].noise));
        let cost = self.dim * self.dim * (self.dim / 128 + 4) + 64 * self.cosets.len();
        let retries = Vec::from_iter(bins.iter().take(RETRIED_BINS).cycle().take(RETRIES).copied());
        bins.extend(retries);
        bins.truncate((WORK / cost).max(1));
        let attempt = |(attempt, bin): (usize, usize)| {
            self.decode(bin, &residuals[bin].values, seed.child(attempt as u64), control)
        };
        bins.into_par_iter().enumerate().map(attempt).filter_map(Result::transpose).collect()
    }

    fn decode(
        &self,
        bin: usize,
        values: &[f64],
        seed: Seed,
        control: &Control,
    ) -> Result<Option<Vec<usize>>> {
        let rng = &mut seed.rng();
        let size = |p: usize| (values[p].abs() * rng.random_range(1.0..1.3), p);
        let mut order = Vec::from_iter((0..self.cosets.len()).map(size));
        order.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));

        let mut system = LinearSystem::new(self.dim + 1);
        for (j, vector) in self.basis.iter().enumerate() {
            system.insert(vector, bin >> j & 1 == 1);
        }
        let mut spare = Vec::new();
        for (_, p) in order {
            control.check()?;
            if !system.insert(&self.cosets[p], values[p] < 0.0) {
                spare.push(p);
            }
        }
        let solution = system.solution();
        let support: f64 =
            spare.iter().map(|&p| values[p] * sign(solution.dot(&self.cosets[p]))).sum();
        let variance: f64 = spare.iter().map(|&p| values[p] * values[p]).sum();
        let set = solution.ones().filter(|&i| i < self.dim);
        Ok((support > SUPPORT * variance.sqrt()).then(|| set.collect()))
    }
}
