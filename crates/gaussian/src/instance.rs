//! A family in a given dimension, and the paper's own choices of one.

use hardcase_core::try_partition_point;
use hardcase_noise::{HardCondition, Veronese};

use crate::error::require;
use crate::{AnyBases, Bases, Combs, HiddenFamily, Lattice, Polynomials, Result, Wide};

/// Everything about a hard problem but its direction.
#[derive(Clone, Debug)]
pub struct Instance {
    family: HiddenFamily,
    dim: usize,
}

impl Instance {
    /// The largest dimension, that at which the paper's δ = 1/√N is [`Combs::MIN_SPACING`].
    pub const MAX_DIM: usize = 100_000_000;

    /// Combs of spacing δ and half-width ξ with inner teeth −m, …, m, in N = `dim` dimensions.
    ///
    /// # Errors
    /// Those of [`Combs::new`], or a dimension outside 2 to [`MAX_DIM`](Self::MAX_DIM).
    pub fn new(
        condition: HardCondition,
        delta: f64,
        xi: impl Into<Wide>,
        m: usize,
        dim: usize,
    ) -> Result<Self> {
        let combs = Combs::new(condition.matrix().classes() - 1, delta, xi, m)?;
        Self::with_bases(condition, combs, dim)
    }

    /// Any [`Mixtures`](crate::Mixtures) or [`Combs`], in N = `dim` dimensions.
    ///
    /// # Errors
    /// Those of [`HiddenFamily::new`], or a dimension outside 2 to [`MAX_DIM`](Self::MAX_DIM).
    pub fn with_bases(
        condition: HardCondition,
        bases: impl Into<AnyBases>,
        dim: usize,
    ) -> Result<Self> {
        check_dim(dim)?;
        Ok(Self { family: HiddenFamily::new(condition, bases.into())?, dim })
    }

    /// The instance that rules out error opt + Ω(ε) with three labels and separation 0.1:
    /// Equation (1), δ = 1/√N, m = ⌊ε√N⌋ and ξ = exp(−2N^0.99).
    ///
    /// From N = 15 on, that ξ is too small to sample in `f64`. It can still be analysed.
    ///
    /// # Source
    /// MLC Theorem 6.1 and Appendix D.1, where m is not rounded.
    ///
    /// # Errors
    /// Unless 0 < ε < 1, and those of [`new`](Self::new).
    pub fn theorem_6_1(epsilon: f64, dim: usize) -> Result<Self> {
        require(epsilon > 0.0 && epsilon < 1.0, "ε", "above 0 and below 1", epsilon)?;
        check_dim(dim)?;
        let root = (dim as f64).sqrt();
        let xi = Wide::exp(-2.0 * libm::pow(dim as f64, 0.99));
        Self::new(HardCondition::equation_1(), root.recip(), xi, (epsilon * root) as usize, dim)
    }

    /// The instance with opt ≤ 1/k + ζ + 1/k³ on which a constant errs with probability 1 − 1/k − ζ:
    /// δ = 1/√N and ξ = exp(−N^0.99·ln k).
    ///
    /// # Source
    /// MLC Theorem 6.2 and Appendix D.2.
    ///
    /// # Differences
    /// The paper's m has an unspecified constant. Here m is the least for which 1 − P ≤ 1/k³.
    ///
    /// # Errors
    /// Those of [`HardCondition::theorem_6_2`] and of [`new`](Self::new).
    pub fn theorem_6_2(classes: usize, zeta: f64, dim: usize) -> Result<Self> {
        let condition = HardCondition::theorem_6_2(classes, zeta)?;
        check_dim(dim)?;
        let k = classes as f64;
        let delta = (dim as f64).sqrt().recip();
        let xi = Wide::exp(-libm::pow(dim as f64, 0.99) * libm::log(k));
        // The Gaussian tail beyond √(6 ln k) is below 1/k³.
        let most = ((6.0 * libm::log(k)).sqrt() / delta).ceil() as usize;
        let m = try_partition_point(0..most, |m| {
            Combs::new(classes - 1, delta, xi, m)
                .map(|combs| combs.outer_mass() * (k * k * k) > Wide::ONE)
        })?;
        Self::new(condition, delta, xi, m, dim)
    }

    /// The instance on which even error C·opt beats every constant: k = ⌈3C⌉ and ζ = 1/100k.
    ///
    /// # Source
    /// MLC Corollary 6.3.
    ///
    /// # Errors
    /// Unless 1 < C ≤ 333, and those of [`new`](Self::new).
    pub fn corollary_6_3(factor: f64, dim: usize) -> Result<Self> {
        require(factor > 1.0 && factor <= 333.0, "C", "above 1 and at most 333", factor)?;
        let k = (3.0 * factor).ceil();
        Self::theorem_6_2(k as usize, 1.0 / (100.0 * k), dim)
    }

    /// The instance on which beating a random guess by `edge`, with error 1 − 1/k − `edge`, beats every
    /// constant: ζ = `edge`/2.
    ///
    /// # Source
    /// MLC Corollary 6.4.
    ///
    /// # Differences
    /// The paper takes `edge` = 1/poly(d). That is far below what a matrix of `f64` can hold, so the edge
    /// is a parameter, as Remark D.5 allows.
    ///
    /// # Errors
    /// If `edge` is below 10⁻¹², and those of [`theorem_6_2`](Self::theorem_6_2).
    pub fn corollary_6_4(classes: usize, edge: f64, dim: usize) -> Result<Self> {
        require(edge >= 1e-12, "the edge over a random guess", "at least 1e-12", edge)?;
        Self::theorem_6_2(classes, edge / 2.0, dim)
    }

    /// The matrix and the base distributions.
    pub fn family(&self) -> &HiddenFamily {
        &self.family
    }

    /// N, the dimension before the lift.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// The degree of the true classifier's polynomials. For combs it is 4m + 2.
    pub fn degree(&self) -> usize {
        match self.family.bases() {
            AnyBases::Combs(combs) => 4 * combs.m() + 2,
            AnyBases::Mixtures(_) => Polynomials::new(&self.family).degree(),
        }
    }

    /// ln d, where d = C(N + degree, N) is the dimension of the linear problem.
    pub fn ln_lifted_dim(&self) -> f64 {
        Veronese::ln_columns(self.dim as f64, self.degree() as f64)
    }

    /// N^0.99/ln d: the paper's bound exp(N^0.99), with its constant set to 1, is d to this power.
    ///
    /// # Differences
    /// It grows as log^0.98 d, up to lower-order factors. Theorem 6.1 says log^1.98 d, having lost the
    /// division by ln d.
    pub fn paper_exponent(&self) -> f64 {
        libm::pow(self.dim as f64, 0.99) / self.ln_lifted_dim()
    }

    /// The lattice that the points lie near along v, if they lie near one.
    pub fn lattice(&self) -> Option<Lattice> {
        let bases = self.family.bases();
        let weights = Vec::from_iter((0..bases.count()).map(|base| self.family.weight(base)));
        match bases {
            AnyBases::Combs(combs) => Some(combs.lattice(&weights)),
            AnyBases::Mixtures(mixtures) => mixtures.lattice(&weights),
        }
    }
}

pub(crate) fn check_dim(dim: usize) -> Result<()> {
    require(
        (2..=Instance::MAX_DIM).contains(&dim),
        "the dimension",
        "from 2 to 100000000",
        dim as f64,
    )
}
