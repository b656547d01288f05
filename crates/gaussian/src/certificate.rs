//! Statistical-query lower bounds with no hidden constants.

use std::fmt;

use hardcase_core::partition_point;
use serde::Serialize;

use crate::sphere::Cap;
use crate::{Correlation, Wide};

/// Cutoffs are multiples of 1/GRID.
pub(crate) const GRID: usize = 4096;

/// A proof that few directions are exposed by any one statistical query.
///
/// # Guarantee
/// For every q with |q| ≤ 1, the directions v with |E_{D_v} q − E_{D₀} q| > `tolerance` make up at most
/// a fraction `exposed` of the sphere. So telling D_v from the null with advantage ⅓, at this tolerance
/// or a coarser one, takes 1/(3·`exposed`) queries. The formula is rigorous; it is evaluated in
/// floating point, not in interval arithmetic.
///
/// # Proof
/// Let S be the exposed directions, of measure p′, and L_v = D_v/D₀. Cauchy–Schwarz on q and
/// E_v\[1_S·sign·(L_v − 1)\] gives (τp′)² < E\[1_S(u)1_S(v)χ(|u·v|)\]. As χ(|ρ|) grows with |ρ|, for each u
/// its mean over S is at most its mean over the cap of measure p′ around ±u. If p′ exceeded
/// p = Pr\[|ρ| > c\], that mean would be at most τ² = E\[χ(|ρ|) given |ρ| > c\], a contradiction.
///
/// # Differences
/// It replaces MLC Lemma A.4 and Fact A.5, whose bound is [`Correlation::packing_bound`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Certificate {
    /// The overlap c that defines the cap.
    pub cutoff: f64,
    /// p = Pr\[|u·v| > c\].
    pub exposed: Wide,
    /// τ, the finest tolerance that the bound covers.
    pub tolerance: Wide,
}

impl Certificate {
    /// log₁₀ of the queries needed. A value of 0 or less says nothing.
    pub fn log10_queries(&self) -> f64 {
        -(self.exposed * 3.0).log10()
    }
}

impl fmt::Display for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { exposed, tolerance, .. } = self;
        write!(f, "a query of tolerance {tolerance} exposes at most {exposed} of the directions")
    }
}

impl Correlation {
    /// The certificate from the cap |ρ| > `cutoff`. It needs 0 ≤ `cutoff` < 1 and `dim` ≥ 4.
    pub fn certificate_at(&self, dim: usize, cutoff: f64) -> Option<Certificate> {
        let cap =
            (dim >= Cap::MIN_DIM && (0.0..1.0).contains(&cutoff)).then(|| Cap::new(dim, cutoff))?;
        let tolerance =
            cap.mean_of_series(self.series(), self.series_bound()).sqrt() + self.allowance();
        Some(Certificate { cutoff, exposed: cap.probability(), tolerance })
    }

    /// The strongest certificate that covers `tolerance`, among cutoffs that are multiples of 1/4096.
    pub fn certificate(&self, dim: usize, tolerance: impl Into<Wide>) -> Option<Certificate> {
        let tolerance = tolerance.into();
        let at = |step: usize| self.certificate_at(dim, step as f64 / GRID as f64);
        at(last_step(|step| at(step).is_some_and(|found| found.tolerance <= tolerance))?)
    }

    /// The queries that `size` directions force at `tolerance`, if no two overlap by more than
    /// `overlap`: s(τ² − γ)/(β − γ), with γ = χ(`overlap`) and β from [`HiddenFamily::chi_squared`](crate::HiddenFamily::chi_squared).
    /// There is no bound unless γ < τ² ≤ β.
    ///
    /// # Source
    /// MLC Lemma A.4 (Feldman, Grigorescu, Reyzin, Vempala and Xiao).
    ///
    /// # Differences
    /// γ must bound |χ|, not χ, which can be negative. χ(|ρ|) does.
    pub fn pairwise_bound(
        &self,
        beta: Wide,
        size: Wide,
        overlap: f64,
        tolerance: Wide,
    ) -> Option<Wide> {
        let gamma =
            (overlap.abs() < 1.0).then(|| self.at(overlap.abs()) + self.truncation(overlap))?;
        let gamma = (gamma.sqrt() + self.allowance()).powi(2);
        let square = tolerance * tolerance;
        (gamma < square && square <= beta).then(|| size * (square - gamma) / (beta - gamma))
    }

    /// [`pairwise_bound`](Self::pairwise_bound) at a good overlap c, for the 1/Pr\[|ρ| > c\] directions
    /// that a maximal packing must have (MLC Fact A.5).
    pub fn packing_bound(&self, beta: Wide, dim: usize, tolerance: Wide) -> Option<Wide> {
        let at = |step: usize| {
            let overlap = step as f64 / GRID as f64;
            let cap = (dim >= Cap::MIN_DIM && step < GRID).then(|| Cap::new(dim, overlap))?;
            self.pairwise_bound(beta, Wide::ONE / cap.probability(), overlap, tolerance)
        };
        // A wider overlap allows more directions, until γ uses up the tolerance.
        at(last_step(|step| step == 0 || at(step) > at(step - 1))?)
    }
}

/// The last step of the grid at which `holds` does, by bisection.
fn last_step(holds: impl Fn(usize) -> bool) -> Option<usize> {
    partition_point(0..GRID, holds).checked_sub(1)
}
