//! Moments, Hermite coefficients and correlations of the shifted combs.
//!
//! A shift changes an expectation by about ξ, which may be 10⁻³⁰. So the change is expanded in powers
//! of the shift, and never found by subtracting two expectations.

use ndarray::Array2;
use rayon::prelude::*;

use super::{Combs, Nodes};
use crate::hermite::{self, gaussian};
use crate::{Integrable, Result, Wide, quadrature};

/// The series in the shift s cancels by a factor exp(s√t). Past this s√t, subtraction loses less.
const SERIES_REACH: f64 = 8.0;

impl Combs {
    /// E zᵗ − γₜ under base distribution i for t ≤ `order`, where γₜ is the Gaussian moment.
    ///
    /// # Source
    /// MLC Proposition 5.6(4) bounds these. Here they are exact.
    pub fn moment_gaps(&self, base: usize, order: usize) -> Vec<Wide> {
        let inner = self.inner_moments(order);
        let step = -self.shift(base);
        let mut gaps = self.unshifted_gaps(order);
        for (t, gap) in gaps.iter_mut().enumerate() {
            // (z − s)ᵗ − zᵗ = Σ_{j ≥ 1} C(t, j)(−s)ʲ zᵗ⁻ʲ
            let mut factor = Wide::ONE;
            for j in 1..=t {
                factor = factor * step * ((t + 1 - j) as f64 / j as f64);
                *gap = *gap + factor * inner[t - j];
            }
        }
        gaps
    }

    /// ∫ zʳ·A₁ over the inner teeth.
    fn inner_moments(&self, order: usize) -> Vec<Wide> {
        let nodes = self.inner_nodes(0);
        // Tooth 0 needs its points in full range: ξ itself may underflow.
        let points = self.inner_teeth().flat_map(|j| {
            quadrature::rule().map(move |(node, _)| self.xi * node + j as f64 * self.delta)
        });
        let mut moments = vec![Wide::ZERO; order + 1];
        for (z, &weight) in points.zip(&nodes.weights) {
            let mut term = nodes.scale * weight;
            for moment in moments.iter_mut().step_by(2) {
                *moment = *moment + term;
                term = term * z * z;
            }
        }
        moments
    }

    /// ∫ hᵣ·A₁ over the inner teeth, from whichever side has less mass and so cancels less.
    fn inner_hermite(&self, whole: &[Wide]) -> Vec<Wide> {
        let degree = whole.len() - 1;
        let mut inner = if self.inner_mass > self.outer_mass {
            let outer = hermite_integrals(&self.outer_nodes(degree), 0.0, degree);
            whole.iter().zip(outer).map(|(&whole, outer)| whole - outer).collect()
        } else {
            hermite_integrals(&self.inner_nodes(degree), 0.0, degree)
        };
        inner[0] = self.inner_mass;
        inner.iter_mut().skip(1).step_by(2).for_each(|odd| *odd = Wide::ZERO);
        inner
    }

    /// What moving the inner teeth left by `shift` adds to each E hₜ.
    fn hermite_changes(&self, shift: Wide, inner: &[Wide]) -> Vec<Wide> {
        let s = shift.to_f64();
        let degree = inner.len() - 1;
        let beyond_series = |t: usize| s * (t as f64).sqrt() > SERIES_REACH;
        let moved =
            beyond_series(degree).then(|| hermite_integrals(&self.inner_nodes(degree), s, degree));
        let change = |t: usize| match &moved {
            Some(moved) if beyond_series(t) => moved[t] - inner[t],
            _ => shift_series(shift, &inner[..=t]),
        };
        (0..=degree).map(change).collect()
    }
}

/// hₜ(z − s) − hₜ(z) = Σ_{j ≥ 1} (−s)ʲ √(t!/(t − j)!)/j! · hₜ₋ⱼ(z), integrated. `inner` ends at t.
fn shift_series(shift: Wide, inner: &[Wide]) -> Wide {
    let t = inner.len() - 1;
    let mut factor = Wide::ONE;
    let mut sum = Wide::ZERO;
    for j in 1..=t {
        factor = factor * -shift * (((t + 1 - j) as f64).sqrt() / j as f64);
        sum = sum + factor * inner[t - j];
        // Every integral is O(1), so the factor bounds what is left.
        if factor.abs() <= sum.abs() * 1e-18 {
            break;
        }
    }
    sum
}

/// ∫ hₜ(z − shift)·A₁ over the nodes.
fn hermite_integrals(nodes: &Nodes, shift: f64, degree: usize) -> Vec<Wide> {
    let sums = hermite::sums(&nodes.points, &nodes.weights, shift, degree);
    sums.into_iter().map(|sum| nodes.scale * sum).collect()
}

impl Integrable for Combs {
    fn hermite(&self, degree: usize) -> Array2<Wide> {
        let whole = self.unshifted_hermite(degree);
        let inner = self.inner_hermite(&whole);
        let changes: Vec<_> = (0..self.count)
            .into_par_iter()
            .map(|base| self.hermite_changes(self.shift(base), &inner))
            .collect();
        Array2::from_shape_fn((self.count, degree + 1), |(base, t)| whole[t] + changes[base][t])
    }

    /// K(1 − P) − 1, plus K∫ A₁(z)·exp(sᵢ²/2 − sᵢz) over the inner teeth if i = j.
    fn chi(&self) -> Array2<Wide> {
        let nodes = self.inner_nodes(0);
        let shared = self.height() * self.outer_mass - 1.0;
        let mut chi = Array2::from_elem((self.count, self.count), shared);
        for (base, own) in chi.diag_mut().iter_mut().enumerate() {
            let s = self.shift(base).to_f64();
            *own = shared + self.height() * nodes.integrate(|z| libm::exp(s * (s / 2.0 - z)));
        }
        chi
    }

    fn check_integrals(&self) -> Result<()> {
        Ok(())
    }

    fn envelope(&self, base: usize) -> f64 {
        let s = self.shift(base).to_f64();
        let growth = |z: f64| libm::exp(z * z / 4.0);
        (self.inner_nodes(0).integrate(|z| growth(z - s)) + self.outer_nodes(0).integrate(growth))
            .to_f64()
    }

    fn mean(&self, base: usize, breaks: &[f64], f: impl Fn(f64) -> f64) -> f64 {
        let xi = self.proposal.xi;
        let last = self.proposal.last_tooth;
        let on_tooth = |j: i64| {
            let moved = self.inner_teeth().contains(&j);
            let shift = if moved { self.shift(base).to_f64() } else { 0.0 };
            let centre = j as f64 * self.delta - shift;
            // In units of ξ from the centre, where the tooth is [−1, 1].
            let first = breaks.partition_point(|&z| z <= centre - xi);
            let inside = breaks[first..].iter().take_while(|&&z| z < centre + xi);
            let mut low = -1.0;
            let piece = |high: f64| {
                let integrand = |u: f64| gaussian(centre + shift + xi * u) * f(centre + xi * u);
                quadrature::integrate(std::mem::replace(&mut low, high), high, integrand)
            };
            inside.map(|z| (z - centre) / xi).chain([1.0]).map(piece).sum::<f64>()
        };
        self.delta / (2.0 * self.normaliser()) * (-last..=last).map(on_tooth).sum::<f64>()
    }
}
