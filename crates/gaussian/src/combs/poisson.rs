//! The unshifted comb A₁ against the Gaussian, by Poisson summation.
//!
//! These differences are about exp(−2π²/δ²), so no quadrature could see them.

use std::f64::consts::TAU;

use super::Combs;
use crate::Wide;

impl Combs {
    /// (ωₗ, gₗ·exp(−ωₗ²/2)) with ωₗ = 2πl/δ and gₗ = 2 sinc(ωₗξ), for every l that matters up to `degree`.
    fn modes(&self, degree: usize) -> impl Iterator<Item = (f64, Wide)> {
        let first = TAU / self.delta;
        let count = (((degree as f64).sqrt() + 10.0) / first) as usize + 2;
        (1..=count).map(move |l| {
            let omega = l as f64 * first;
            let angle = (self.xi * omega).to_f64();
            let sinc = if angle == 0.0 { 1.0 } else { libm::sin(angle) / angle };
            (omega, Wide::exp(-omega * omega / 2.0) * (2.0 * sinc))
        })
    }

    /// Z − 1 = Σₗ gₗ·exp(−ωₗ²/2).
    pub(super) fn poisson_excess(&self) -> Wide {
        self.modes(0).map(|(_, weight)| weight).sum()
    }

    /// E hₜ = (−1)^{t/2} Σₗ gₗ ωₗᵗ exp(−ωₗ²/2)/(Z√t!) for even t ≥ 2. Odd ones vanish.
    pub(super) fn unshifted_hermite(&self, degree: usize) -> Vec<Wide> {
        let mut coefficients = vec![Wide::ZERO; degree + 1];
        coefficients[0] = Wide::ONE;
        for (omega, weight) in self.modes(degree) {
            let mut term = weight / self.normaliser();
            for t in (2..=degree).step_by(2) {
                term = term * (-omega * omega / ((t * (t - 1)) as f64).sqrt());
                coefficients[t] = coefficients[t] + term;
            }
        }
        coefficients
    }

    /// E zᵗ − γₜ = Σₗ gₗ exp(−ωₗ²/2)((−1)^{t/2} Heₜ(ωₗ) − γₜ)/Z for even t. Odd ones vanish.
    pub(super) fn unshifted_gaps(&self, order: usize) -> Vec<Wide> {
        let mut gaps = vec![Wide::ZERO; order + 1];
        for (omega, weight) in self.modes(order) {
            let mut before = Wide::ZERO;
            let mut hermite = Wide::ONE;
            let mut gamma = Wide::ONE;
            for (t, gap) in gaps.iter_mut().enumerate() {
                if t % 2 == 0 {
                    let signed = if t % 4 == 0 { hermite } else { -hermite };
                    *gap = *gap + weight * (signed - gamma) / self.normaliser();
                    gamma = gamma * (t + 1) as f64;
                }
                (before, hermite) = (hermite, hermite * omega - before * t as f64);
            }
        }
        gaps
    }
}
