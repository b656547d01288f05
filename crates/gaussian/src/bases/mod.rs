//! What the construction asks of its one-dimensional distributions.

mod checks;

use std::ops::RangeInclusive;

use ndarray::Array2;
use rand::{Rng, RngExt};

use crate::{Result, Wide};

/// A point on the hidden axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Draw {
    /// The coordinate z = v·x along the hidden direction.
    pub position: f64,
    /// Whether z lies in I_in. The sampler trusts this, and never compares a rounded z with an edge.
    pub inner: bool,
}

/// Base distributions A₁, …, A_{k−1} on the line, numbered from 0 here.
///
/// Inside an interval I_in, each Aᵢ lives on its own union of intervals Jᵢ. Outside it they are all
/// equal. [`Combs`](crate::Combs) are the paper's choice. For your own, prefer
/// [`Mixtures`](crate::Mixtures), which derives all of this from data.
///
/// # Source
/// MLC Definition 5.2.
pub trait Bases: Sync {
    /// The number of base distributions: one less than the classes.
    fn count(&self) -> usize;

    /// Jᵢ, as disjoint intervals in increasing order.
    fn intervals(&self, base: usize) -> Vec<RangeInclusive<f64>>;

    /// An interval that contains I_in, and none of the mass outside it.
    fn window(&self) -> RangeInclusive<f64>;

    /// A distance by which every interval can be widened without meeting another, or leaving the window.
    fn margin(&self) -> Wide;

    /// How finely a number format must resolve v·x for the classes to survive rounding.
    fn resolution(&self) -> Wide {
        self.margin()
    }

    /// P = Pr(I_in), which is the same under every Aᵢ.
    fn inner_mass(&self) -> Wide;

    /// 1 − P. Override it if P can be too close to 1 for the subtraction.
    fn outer_mass(&self) -> Wide {
        Wide::ONE - self.inner_mass()
    }

    /// One draw from the base distribution Aᵢ.
    fn draw(&self, base: usize, rng: &mut impl Rng) -> Draw;

    /// Holds the methods above to Definition 5.2 and to each other. [`HiddenFamily::new`](crate::HiddenFamily::new)
    /// calls it.
    ///
    /// # Errors
    /// If intervals overlap or leave the window, or draws contradict them or the inner mass.
    fn check(&self) -> Result<()> {
        checks::supports(self)
    }
}

/// A coin that comes up with probability exp(−`fall`), for rejection sampling.
#[inline]
pub(crate) fn survives(fall: f64, rng: &mut impl Rng) -> bool {
    let coin = rng.random::<f64>();
    // 1 − t ≤ e⁻ᵗ nearly always decides without the exponential.
    coin < 1.0 - fall || coin < libm::exp(-fall)
}

/// Base distributions whose integrals are known, which gives certificates and exact oracles.
pub trait Integrable: Bases {
    /// E hₜ under Aᵢ at `[[i, t]]`, for t ≤ `degree`. The hₜ = Heₜ/√t! are orthonormal under N(0, 1).
    fn hermite(&self, degree: usize) -> Array2<Wide>;

    /// χ(Aᵢ, Aⱼ) = ∫ AᵢAⱼ/φ − 1 (MLC Definition 3.2).
    fn chi(&self) -> Array2<Wide>;

    /// E exp(z²/4) under Aᵢ. By Cramér's inequality it bounds every |E hₜ|.
    fn envelope(&self, base: usize) -> f64;

    /// E f(z) under Aᵢ, for a bounded f that is smooth between the sorted `breaks`.
    fn mean(&self, base: usize, breaks: &[f64], f: impl Fn(f64) -> f64) -> f64;

    /// The most that rounding adds to an entry of [`hermite`](Self::hermite), relative to the envelope.
    /// Certificates allow for it. It is 0 if the entries are accurate relative to their own size.
    fn rounding(&self) -> f64 {
        0.0
    }

    /// Holds the methods above to each other and to the sampler. No certificate is given unless it passes.
    /// It catches slips above 10⁻⁶ in the first 32 coefficients, and is no proof.
    ///
    /// # Errors
    /// If one of them contradicts [`mean`](Self::mean), or the bases differ outside the window.
    fn check_integrals(&self) -> Result<()> {
        checks::integrals(self)
    }
}
