//! The shifted combs of MLC Definition 5.5.

mod integrals;
mod poisson;

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use rand::distr::weighted::WeightedIndex;
use rand::{Rng, RngExt};

use crate::bases::survives;
use crate::error::require;
use crate::hermite::gaussian;
use crate::{Bases, Draw, Error, Lattice, Result, Wide, quadrature};

/// Beyond this a Gaussian has less mass than one step of a 53-bit uniform draw.
const SAMPLED_REACH: f64 = 9.0;

/// A standard Gaussian kept only on the teeth \[jδ − ξ, jδ + ξ\], and its shifted copies.
///
/// Base distribution i (from 0) has the *inner* teeth, those with |j| ≤ m, moved left by sᵢ = 4iξ.
///
/// ```
/// use hardcase_gaussian::{Bases, Combs};
///
/// let combs = Combs::new(2, 0.1, 1e-30, 3)?;
/// assert_eq!(combs.normaliser_excess().to_string(), "1.09e-857");
/// assert_eq!(combs.intervals(0).len(), 7);
/// # Ok::<(), hardcase_gaussian::Error>(())
/// ```
///
/// # Source
/// MLC Definition 5.5 and Proposition 5.6.
///
/// # Differences
/// Teeth are moved by their index. The paper moves whatever lies in a window, which catches part of
/// tooth m + 1 twice when δ < (8k − 14)ξ. There are 2m + 1 inner teeth, not m, and m may be 0.
#[derive(Clone, Debug)]
pub struct Combs {
    count: usize,
    delta: f64,
    xi: Wide,
    m: usize,
    /// Z − 1, where Z = ‖G_{δ,ξ}‖₁.
    excess: Wide,
    inner_mass: Wide,
    outer_mass: Wide,
    proposal: Proposal,
}

/// Proposes a tooth in proportion to the largest value of φ on it.
#[derive(Clone, Debug)]
struct Proposal {
    teeth: WeightedIndex<f64>,
    last_tooth: i64,
    xi: f64,
}

/// A quadrature rule for part of A₁: ∫ f·A₁ = `scale`·Σ weight·f(x).
struct Nodes {
    scale: Wide,
    points: Vec<f64>,
    weights: Vec<f64>,
}

impl Nodes {
    fn integrate(&self, f: impl Fn(f64) -> f64) -> Wide {
        self.scale
            * self.points.iter().zip(&self.weights).map(|(&x, weight)| weight * f(x)).sum::<f64>()
    }
}

impl Combs {
    /// The finest spacing δ. Work grows as 1/δ.
    pub const MIN_SPACING: f64 = 1e-4;
    /// The largest (m + 1)δ. There the mass outside I_in is already below 10⁻³⁴⁰.
    pub const MAX_REACH: f64 = 40.0;

    /// `count` = k − 1 combs with spacing δ, half-width ξ and inner teeth −m, …, m.
    ///
    /// # Errors
    /// If there are no combs, δ is too small, the teeth would overlap, or they reach too far out.
    pub fn new(count: usize, delta: f64, xi: impl Into<Wide>, m: usize) -> Result<Self> {
        let xi = xi.into();
        require(count >= 1, "the number of combs", "at least 1", count as f64)?;
        require(delta >= Self::MIN_SPACING, "δ", "at least 0.0001", delta)?;
        let reach = (m as f64 + 1.0) * delta;
        if reach > Self::MAX_REACH {
            return Err(Error::limit(format!(
                "(m + 1)δ is {reach}, so the mixed class would never occur: the limit is {}",
                Self::MAX_REACH
            )));
        }
        let limit = delta.min(1.0) / (4.0 * count as f64);
        if !(xi > Wide::ZERO && xi < limit.into()) {
            return Err(Error::parameter(format!(
                "the shifted teeth would overlap: Definition 5.5 needs 0 < 4(k − 1)ξ < min(δ, 1), \
                 so ξ must be positive and below {limit:.4e}, but it is {xi}"
            )));
        }
        let proposal = Proposal::new(delta, xi.to_f64());
        let zero = Wide::ZERO;
        let mut combs = Self {
            count,
            delta,
            xi,
            m,
            excess: zero,
            inner_mass: zero,
            outer_mass: zero,
            proposal,
        };
        combs.excess = combs.poisson_excess();
        combs.inner_mass = combs.inner_nodes(0).integrate(|_| 1.0);
        combs.outer_mass = combs.outer_nodes(0).integrate(|_| 1.0);
        Ok(combs)
    }

    /// δ, the distance between teeth.
    pub fn delta(&self) -> f64 {
        self.delta
    }

    /// ξ, half the width of a tooth.
    pub fn xi(&self) -> Wide {
        self.xi
    }

    /// m: the inner teeth are −m, …, m.
    pub fn m(&self) -> usize {
        self.m
    }

    /// ‖G_{δ,ξ}‖₁ − 1, which MLC Fact C.5 bounds by exp(−Ω(1/δ²)).
    pub fn normaliser_excess(&self) -> Wide {
        self.excess
    }

    /// sᵢ, how far base distribution i has its inner teeth moved left.
    pub fn shift(&self, base: usize) -> Wide {
        self.xi * (4 * base) as f64
    }

    /// The density of base distribution i at z.
    pub fn density(&self, base: usize, z: f64) -> f64 {
        self.density_ratio(base, z) * gaussian(z)
    }

    /// Aᵢ(z)/φ(z).
    pub(crate) fn density_ratio(&self, base: usize, z: f64) -> f64 {
        let unshifted = if self.window().contains(&z) { z + self.shift(base).to_f64() } else { z };
        let tooth = (unshifted / self.delta).round();
        let moved = tooth.abs() <= self.m as f64;
        let on_tooth = (unshifted - tooth * self.delta).abs() <= self.proposal.xi;
        let present = on_tooth && moved == self.window().contains(&z);
        if present {
            self.height().to_f64() * libm::exp((z - unshifted) * (z + unshifted) / 2.0)
        } else {
            0.0
        }
    }

    /// The multiples of δ, with the spread of the points around them when comb i has probability `weights[i]`.
    pub(crate) fn lattice(&self, weights: &[f64]) -> Lattice {
        // In units of ξ: a tooth has variance ⅓, and an inner one is shifted by 4i.
        let moment = |power: i32| {
            let shifts = weights.iter().zip(0u32..).map(|(a, i)| a * f64::from(4 * i).powi(power));
            self.inner_mass.to_f64() * shifts.sum::<f64>()
        };
        let variance = 1.0 / 3.0 + moment(2) - moment(1) * moment(1);
        // No stored point is nearer to its tooth than rounding leaves it.
        Lattice { spacing: self.delta, noise: (self.proposal.xi * variance.sqrt()).max(1e-15) }
    }

    fn normaliser(&self) -> f64 {
        1.0 + self.excess.to_f64()
    }

    /// K = δ/(2ξZ), the ratio A₁/φ on a tooth.
    fn height(&self) -> Wide {
        Wide::from(self.delta / (2.0 * self.normaliser())) / self.xi
    }

    fn inner_teeth(&self) -> RangeInclusive<i64> {
        -(self.m as i64)..=self.m as i64
    }

    fn inner_nodes(&self, degree: usize) -> Nodes {
        self.nodes(self.inner_teeth(), 0.0, degree)
    }

    /// The outer teeth, out to where φ has fallen by a further e⁻⁹⁸.
    fn outer_nodes(&self, degree: usize) -> Nodes {
        let first = self.m as i64 + 1;
        let nearest = first as f64 * self.delta;
        let last = (libm::hypot(nearest, 14.0) / self.delta).ceil() as i64;
        self.nodes((first..=last).flat_map(|j| [-j, j]), nearest, degree)
    }

    /// The width 2ξ cancels against the height before any rounding, so no ξ is too small.
    /// Weights are relative to φ(`nearest`), so no tooth is too far out.
    fn nodes(&self, teeth: impl Iterator<Item = i64>, nearest: f64, degree: usize) -> Nodes {
        // hₜ oscillates at frequency √t, and one panel follows it for about 6 radians each way.
        let panels = 1 + (self.proposal.xi * (degree as f64).sqrt() / 6.0) as usize;
        let on_tooth = |j: i64| {
            quadrature::composite_rule(panels).map(move |(node, weight)| {
                let x = j as f64 * self.delta + self.proposal.xi * node;
                (x, weight * libm::exp((nearest - x) * (nearest + x) / 2.0))
            })
        };
        let (points, weights) = teeth.flat_map(on_tooth).unzip();
        let peak = Wide::exp(-nearest * nearest / 2.0) / TAU.sqrt();
        Nodes { scale: peak * (self.delta / (2.0 * self.normaliser())), points, weights }
    }
}

/// The distance from 0 to the tooth around `centre`.
fn nearest_point(centre: f64, xi: f64) -> f64 {
    (centre.abs() - xi).max(0.0)
}

impl Proposal {
    fn new(delta: f64, xi: f64) -> Self {
        let last_tooth = (SAMPLED_REACH / delta).ceil() as i64;
        let peaks =
            (-last_tooth..=last_tooth).map(|j| gaussian(nearest_point(j as f64 * delta, xi)));
        Self { teeth: WeightedIndex::new(peaks).expect("tooth 0 has weight"), last_tooth, xi }
    }
}

impl Bases for Combs {
    fn count(&self) -> usize {
        self.count
    }

    fn intervals(&self, base: usize) -> Vec<RangeInclusive<f64>> {
        let centres = self.inner_teeth().map(|j| j as f64 * self.delta - self.shift(base).to_f64());
        centres.map(|centre| centre - self.proposal.xi..=centre + self.proposal.xi).collect()
    }

    /// Its ends lie midway between the inner and the outer teeth.
    fn window(&self) -> RangeInclusive<f64> {
        let centre = -self.shift(self.count - 1).to_f64() / 2.0;
        let radius = (self.m as f64 + 0.5) * self.delta;
        centre - radius..=centre + radius
    }

    fn margin(&self) -> Wide {
        self.xi
    }

    fn inner_mass(&self) -> Wide {
        self.inner_mass
    }

    fn outer_mass(&self) -> Wide {
        self.outer_mass
    }

    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Exact, by rejection: a uniform point of a proposed tooth is kept in proportion to φ.
    #[inline]
    fn draw(&self, base: usize, rng: &mut impl Rng) -> Draw {
        let Proposal { teeth, last_tooth, xi } = &self.proposal;
        loop {
            let tooth = rng.sample(teeth) as i64 - last_tooth;
            let centre = tooth as f64 * self.delta;
            let z = centre + xi * (2.0 * rng.random::<f64>() - 1.0);
            let peak = nearest_point(centre, *xi);
            if survives((z * z - peak * peak) / 2.0, rng) {
                let inner = tooth.unsigned_abs() <= self.m as u64;
                let shifts = 4 * base as i64 * i64::from(inner);
                return Draw { position: z - shifts as f64 * xi, inner };
            }
        }
    }
}
