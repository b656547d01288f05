//! The overlap ρ = u·v of two random directions, whose density is proportional to (1 − ρ²)^{(N−3)/2}.

use std::f64::consts::FRAC_PI_2;

use crate::{Wide, quadrature};

/// The directions with |ρ| > c, for 0 ≤ c < 1 in N ≥ 4 dimensions.
///
/// Its integrals Jₜ = ∫_c¹ ρᵗ(1 − ρ²)^{(N−3)/2} dρ are kept relative to w = (1 − c²)^{(N−1)/2}.
pub(crate) struct Cap {
    dim: f64,
    cutoff: f64,
    /// J₀/w.
    area: f64,
}

impl Cap {
    pub(crate) const MIN_DIM: usize = 4;

    pub(crate) fn new(dim: usize, cutoff: f64) -> Self {
        debug_assert!(dim >= Self::MIN_DIM && (0.0..1.0).contains(&cutoff));
        // With ρ = sin θ the integrand is cosᴺ⁻²θ, which is smooth and falls from the edge of the cap.
        // Library routines for the incomplete beta function underflow here, or stop early for large N.
        let dim = dim as f64;
        let edge = libm::asin(cutoff);
        let slope = libm::tan(edge);
        let end = FRAC_PI_2 - edge;
        let relative = |u: f64| {
            let half_sine = libm::sin(u / 2.0);
            let fall = 2.0 * half_sine * half_sine + slope * libm::sin(u);
            libm::exp((dim - 2.0) * libm::log1p(-fall.min(1.0)))
        };
        let step = 2.0 / (dim.sqrt() + dim * slope);
        let starts = (0..).map(|panel| f64::from(panel) * step);
        let panels = starts.take_while(|&u| u < end && relative(u) > 1e-18);
        let integral: f64 =
            panels.map(|u| quadrature::integrate(u, end.min(u + step), relative)).sum();
        Self { dim, cutoff, area: integral / libm::cos(edge) }
    }

    /// p(c) = Pr\[|ρ| > c\].
    pub(crate) fn probability(&self) -> Wide {
        let w = Wide::exp((self.dim - 1.0) / 2.0 * libm::log1p(-self.cutoff * self.cutoff));
        w * (self.area / Self::new(self.dim as usize, 0.0).area)
    }

    /// An upper bound on E\[Σ bₜ|ρ|ᵗ given |ρ| > c\], where every bₜ beyond `series` is at most `bound`.
    pub(crate) fn mean_of_series(&self, series: &[Wide], bound: f64) -> Wide {
        let n = self.dim;
        let c = self.cutoff;
        // By parts, Jₜ₊₂ = ((t + 1)Jₜ + cᵗ⁺¹w)/(t + N). Every term is positive.
        let (mut before, mut now) = (Wide::from(self.area), Wide::from(1.0 / (n - 1.0)));
        let (mut sum, mut edge) = (series[0] * before + series[1] * now, Wide::from(c));
        for (t, &coefficient) in series[2..].iter().enumerate() {
            (before, now) = (now, (before * (t + 1) as f64 + edge) / (t as f64 + n));
            sum = sum + coefficient * now;
            edge = edge * c;
        }
        // Summing the same recurrence gives Σ_{t > T} Jₜ exactly.
        let last = (series.len() - 1) as f64;
        let rest = (before * last + now * (last + 1.0) + edge / (1.0 - c)) / (n - 3.0);
        (sum + rest * bound) / self.area
    }
}
