//! Smooth functions of one weighted sum of the inputs, and of how many are present.
//!
//! A classifier often ends in a sigmoid of something close to a sum. That has terms of every degree,
//! but a few waves e^(iω·x) along the sum describe it. A wave is the product of cos ωⱼ + i·xⱼ·sin ωⱼ
//! over the inputs, so Owen's formula applies to it directly.

use faer::{Mat, c64};
use hardcase_cube::Bits;

use super::diagonal::RULE;

/// The number of waves along each sum. Twelve did no better on the models that the method was tuned to.
pub(super) const HARMONICS: usize = 6;
pub(super) const WAVES: usize = 2 * HARMONICS;
/// The largest phase of the longest wave at any mask, in radians: about a quarter of a turn.
const PHASE: f64 = 1.5;

/// The waves e^(ikω·x) for k from 1 to [`HARMONICS`], first for a given ω and then for one whose entries
/// are equal. Their sines are odd, and their cosines even.
#[derive(Clone)]
pub(super) struct Waves {
    omegas: [Vec<f64>; 2],
    totals: [f64; 2],
    /// The Shapley values of the sines, one in each row.
    pub(super) values: Mat<f64>,
}

impl Waves {
    /// Waves along the sum with these `weights`, which are flat if all are 0, and along the plain sum.
    pub(super) fn along(weights: &[f64]) -> Self {
        let omegas = [weights, &vec![1.0; weights.len()]].map(|weights| {
            let reach = weights.iter().map(|w| w.abs()).sum::<f64>().max(f64::MIN_POSITIVE);
            Vec::from_iter(weights.iter().map(|weight| PHASE * weight / reach))
        });
        let mut values = Mat::zeros(WAVES, weights.len());
        for_each_node(&omegas, |wave, _, mass, slopes| {
            slopes.iter().enumerate().for_each(|(i, slope)| values[(wave, i)] += (mass * slope).im);
        });
        Self { totals: omegas.each_ref().map(|omega| omega.iter().sum()), omegas, values }
    }

    /// Each wave at a mask.
    pub(super) fn at(&self, mask: &Bits) -> [c64; WAVES] {
        let firsts = [0, 1].map(|sum| {
            let present: f64 = mask.ones().map(|i| self.omegas[sum][i]).sum();
            c64::cis(2.0 * present - self.totals[sum])
        });
        std::array::from_fn(|wave| firsts[wave / HARMONICS].powu(1 + (wave % HARMONICS) as u32))
    }

    /// The Shapley values of xⱼ·Σₖ `profile[k]`·cos kω·x, with one j in each row. That is how a sum of
    /// the sines changes with ωⱼ.
    pub(super) fn values_of_turns(&self, profile: &[f64; HARMONICS]) -> Mat<f64> {
        let dim = self.omegas[0].len();
        let (mut left, mut right) = (Vec::new(), Vec::new());
        let mut own = vec![0.0; dim];
        for_each_node(&self.omegas[..1], |wave, t, mass, slopes| {
            // Times xⱼ, the factor of input j becomes t·cos + i·sin. This is that over the factor.
            let ratios = slopes.iter().map(|slope| t + (1.0 - t * t) * slope);
            let mass = mass * profile[wave];
            for ((own, ratio), slope) in own.iter_mut().zip(ratios).zip(slopes) {
                let scaled = mass * ratio;
                *own += (mass * (1.0 - t * slope) - scaled * slope).re;
                left.push([scaled.re, -scaled.im]);
                right.push([slope.re, slope.im]);
            }
        });
        let [left, right] = [left, right].map(|parts| {
            Mat::from_fn(dim, 2 * parts.len() / dim, |i, at| parts[at / 2 * dim + i][at % 2])
        });
        let mut values = left * right.transpose();
        own.iter().enumerate().for_each(|(i, own)| values[(i, i)] += own);
        values
    }

    /// Adds the interactions of the cosines, with these coefficients, to the lower half of `pairs`.
    pub(super) fn add_interactions(&self, coefficients: &[f64], pairs: &mut Mat<f64>) {
        for_each_node(&self.omegas, |wave, _, mass, slopes| {
            for (j, slope) in slopes.iter().enumerate() {
                let factor = mass * slope * 2.0 * coefficients[wave];
                let below = pairs.col_as_slice_mut(j).iter_mut().zip(slopes).skip(j + 1);
                below.for_each(|(pair, other)| *pair += (factor * other).re);
            }
        });
    }
}

/// Visits each wave at each node t of the diagonal, with its value there times the node's weight, and
/// the derivatives of its logarithm.
fn for_each_node(omegas: &[Vec<f64>], mut visit: impl FnMut(usize, f64, c64, &[c64])) {
    for wave in 0..omegas.len() * HARMONICS {
        let (omega, k) = (&omegas[wave / HARMONICS], (1 + wave % HARMONICS) as f64);
        let turns = Vec::from_iter(omega.iter().map(|omega| c64::cis(k * omega)));
        for &(t, weight) in &*RULE {
            let factor = |turn: &c64| c64::new(turn.re, t * turn.im);
            let slopes = turns.iter().map(|turn| c64::new(0.0, turn.im) / factor(turn));
            visit(
                wave,
                t,
                turns.iter().map(factor).product::<c64>() * weight,
                &Vec::from_iter(slopes),
            );
        }
    }
}
