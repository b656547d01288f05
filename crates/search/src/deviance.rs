//! The likelihood-ratio chi-square, and the chi-square law's tail as a logarithm, since it may be far
//! below the range of `f64`.

use libm::{lgamma, log};
use statrs::function::gamma::gamma_ur;

/// The mean of G under chance, for each degree of freedom. It is 1 in a large table, and at most
/// 1.5 in a sparse one.
pub(crate) const G_PER_FREEDOM: f64 = 1.5;

/// A statistic that under chance is chi-square in a large sample.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deviance {
    /// Most often G = 2 Σ O·ln(O/E), for observed counts O and expected counts E.
    pub(crate) g: f64,
    pub(crate) freedom: f64,
}

impl Deviance {
    /// How far G stands above chance, on a scale that hardly depends on the degrees of freedom.
    pub(crate) fn strength(self) -> f64 {
        self.g.sqrt() - (G_PER_FREEDOM * self.freedom).sqrt()
    }

    /// ln of the large-sample p-value.
    pub(crate) fn ln_p_value(self) -> f64 {
        let Self { g, freedom } = self;
        if g <= 0.0 || freedom <= 0.0 {
            0.0
        } else if g < freedom + 2.0 {
            log(gamma_ur(freedom / 2.0, g / 2.0))
        } else {
            ln_density(g, freedom) + log(tail_over_density(g, freedom))
        }
    }
}

/// ln f(u), for the density f of a chi-square.
pub(crate) fn ln_density(u: f64, freedom: f64) -> f64 {
    let half = freedom / 2.0;
    (half - 1.0) * log(u / 2.0) - u / 2.0 - lgamma(half) - log(2.0)
}

/// Pr[X > u]/f(u) for a chi-square, where u ≥ `freedom` + 2, by Legendre's continued fraction for
/// the incomplete gamma function. statrs has only the tail itself, which underflows.
pub(crate) fn tail_over_density(u: f64, freedom: f64) -> f64 {
    let (a, x) = (freedom / 2.0, u / 2.0);
    let depth = 60 + 4 * a.sqrt() as u32;
    let rest = (1..=depth)
        .rev()
        .map(f64::from)
        .fold(0.0, |rest, i| i * (a - i) / (x - a + 2.0 * i + 1.0 + rest));
    2.0 * x / (x - a + 1.0 + rest)
}
