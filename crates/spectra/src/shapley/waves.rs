//! Smooth functions of one weighted sum of the inputs.
//!
//! A classifier often ends in a sigmoid of something close to a sum. That has terms of every degree,
//! but a few waves e^(iω·x) along the sum describe it. A wave is the product of cos ωⱼ + i·xⱼ·sin ωⱼ
//! over the inputs, so Owen's formula applies to it directly.

use faer::{Mat, c64};
use hardcase_cube::Bits;

use super::diagonal::RULE;

/// The number of waves. Twelve did no better on the models that the method was tuned to.
pub(super) const WAVES: usize = 6;
/// The largest phase of the longest wave at any mask, in radians: about a quarter of a turn.
const PHASE: f64 = 1.5;

/// The waves e^(ikω·x) for k from 1 to [`WAVES`]. Their sines are odd, and their cosines even.
#[derive(Clone)]
pub(super) struct Waves {
    omega: Vec<f64>,
    total: f64,
    /// The Shapley values of the sines, one in each row.
    pub(super) values: Mat<f64>,
}

impl Waves {
    /// Waves along the sum with these `weights`. They are flat if all are 0.
    pub(super) fn along(weights: &[f64]) -> Self {
        let reach = weights.iter().map(|weight| weight.abs()).sum::<f64>().max(f64::MIN_POSITIVE);
        let omega = Vec::from_iter(weights.iter().map(|weight| PHASE * weight / reach));
        let mut values = Mat::zeros(WAVES, omega.len());
        for_each_node(&omega, |wave, mass, slopes| {
            slopes.iter().enumerate().for_each(|(i, slope)| values[(wave, i)] += (mass * slope).im);
        });
        Self { total: omega.iter().sum(), omega, values }
    }

    /// Each wave at a mask.
    pub(super) fn at(&self, mask: &Bits) -> [c64; WAVES] {
        let present: f64 = mask.ones().map(|i| self.omega[i]).sum();
        let (first, mut wave) = (c64::cis(2.0 * present - self.total), c64::ONE);
        [(); WAVES].map(|()| {
            wave *= first;
            wave
        })
    }

    /// Adds the interactions of the cosines, with these coefficients, to the lower half of `pairs`.
    pub(super) fn add_interactions(&self, coefficients: &[f64], pairs: &mut Mat<f64>) {
        for_each_node(&self.omega, |wave, mass, slopes| {
            for (j, slope) in slopes.iter().enumerate() {
                let factor = mass * slope * 2.0 * coefficients[wave];
                let below = pairs.col_as_slice_mut(j).iter_mut().zip(slopes).skip(j + 1);
                below.for_each(|(pair, other)| *pair += (factor * other).re);
            }
        });
    }
}

/// Visits each wave at each node of the diagonal, with its value there times the node's weight, and
/// the derivatives of its logarithm.
fn for_each_node(omega: &[f64], mut visit: impl FnMut(usize, c64, &[c64])) {
    for wave in 0..WAVES {
        let turns = Vec::from_iter(omega.iter().map(|omega| c64::cis((wave + 1) as f64 * omega)));
        for &(t, weight) in &*RULE {
            let factor = |turn: &c64| c64::new(turn.re, t * turn.im);
            let slopes = turns.iter().map(|turn| c64::new(0.0, turn.im) / factor(turn));
            visit(
                wave,
                turns.iter().map(factor).product::<c64>() * weight,
                &Vec::from_iter(slopes),
            );
        }
    }
}
