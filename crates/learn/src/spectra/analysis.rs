//! The bias, influences and spectrum of a black box, by the best means that a budget allows.

use hardcase_core::Estimate;
use hardcase_cube::{Seed, TruthTable};
use hardcase_query::{MembershipOracle, Result, Risk, Tolerance};

use super::sampling::enumerate;
use super::terms::Terms;
use super::{Budget, SparseSpectrum, heavy};

/// What is known of a function f, and of the Fourier coefficients of F = (−1)^f.
///
/// All of its radii hold together, except with the risk that it was given.
///
/// ```
/// use hardcase_cube::{Class, Function, Seed};
/// use hardcase_learn::{Analysis, Basis, Budget};
/// use hardcase_query::{BlackBox, Risk};
///
/// let tree = Class::tree(4).random(200, &mut Seed::new(1).rng())?;
/// let oracle = &mut BlackBox::new(200, &tree);
/// let found = Analysis::of(oracle, Budget::frugal(None), None, Risk::new(0.01)?, Seed::new(2))?;
/// assert!(matches!(found.basis, Basis::Recovery { .. }) && found.queries < 5000);
/// assert_eq!(Some(found.largest(usize::MAX, 0.0).into_iter().collect()), tree.polynomial());
/// # Ok::<(), hardcase_query::Error>(())
/// ```
#[derive(Debug)]
pub struct Analysis {
    /// How the rest was found.
    pub basis: Basis,
    /// Pr\[f = 1\].
    pub p_one: Estimate,
    /// For each variable, the probability that flipping it changes f.
    pub influences: Vec<Estimate>,
    /// How far each coefficient found may be from the truth.
    pub coefficient_radius: f64,
    /// E\[(F − P)²\], where P is made of all the terms found. It is 1 if none was.
    pub residual: Estimate,
    /// The queries asked.
    pub queries: usize,
    pub(super) terms: Terms,
}

/// What an [`Analysis`] rests on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Basis {
    /// Every point. All is exact.
    Enumeration,
    /// A [`SparseSpectrum`], which agreed with the function on this many fresh points.
    Recovery {
        /// The number of points.
        checks: usize,
    },
    /// Samples, and a search for heavy coefficients. Lighter ones may be missing.
    Search {
        /// The size that the search was built to find: 1 if the budget allowed none.
        threshold: f64,
    },
}

impl Analysis {
    /// The exact analysis of a truth table.
    pub fn of_table(table: &TruthTable) -> Self {
        Self {
            basis: Basis::Enumeration,
            p_one: Estimate::exact(table.values().mean()),
            influences: table.influences().into_iter().map(Estimate::exact).collect(),
            coefficient_radius: 0.0,
            residual: Estimate::exact(0.0),
            queries: table.values().len(),
            terms: Terms::Dense(table.spectrum()),
        }
    }

    /// Enumerates the cube if the budget allows. Otherwise it tries to recover a sparse spectrum,
    /// and failing that looks for coefficients down to `threshold`, or as far as the budget goes.
    ///
    /// # Errors
    /// Those of the oracle. Unless the cube is enumerated, also a budget below 256 queries, or more
    /// than [`Budget::MAX_VARIABLES`] variables.
    pub fn of(
        oracle: &mut dyn MembershipOracle,
        budget: Budget,
        threshold: Option<Tolerance>,
        risk: Risk,
        seed: Seed,
    ) -> Result<Self> {
        let dim = oracle.dim();
        let _span = tracing::debug_span!("analysis", dim).entered();
        if budget.enumerates(dim) {
            return Ok(Self::of_table(&enumerate(oracle)?));
        }
        budget.check(dim)?;
        let share = budget.for_recovery(dim);
        let sparse =
            SparseSpectrum::recover(oracle, share, budget.checks.min(share / 2), seed.child(0))?;
        if let Some(checks) = sparse.verified_on {
            return Ok(Self::recovered(dim, checks, sparse, risk));
        }
        let left = budget.queries - sparse.queries;
        let found =
            heavy::analyse(oracle, left, threshold, &sparse.polynomial, risk, seed.child(1))?;
        Ok(Self {
            basis: Basis::Search { threshold: found.threshold },
            p_one: found.p_one,
            influences: found.influences,
            coefficient_radius: found.coefficient_radius,
            residual: found.residual,
            queries: sparse.queries + found.queries,
            terms: Terms::Sparse(found.terms),
        })
    }

    /// F and h both have norm 1, and agree outside a set of measure q. So each has squared norm q on
    /// that set, which bounds every difference between them.
    fn recovered(dim: usize, checks: usize, sparse: SparseSpectrum, risk: Risk) -> Self {
        let q = sparse.disagreement(risk);
        let h = sparse.polynomial;
        let mut influences = vec![Estimate { value: 0.0, radius: 2.0 * q }; dim];
        for (set, value) in h.terms() {
            set.iter().for_each(|&i| influences[i].value += value * value);
        }
        Self {
            basis: Basis::Recovery { checks },
            p_one: Estimate { value: (1.0 - h.mean()) / 2.0, radius: q },
            influences,
            coefficient_radius: 2.0 * q,
            residual: Estimate { value: 0.0, radius: 4.0 * q },
            queries: sparse.queries,
            terms: Terms::Sparse(h),
        }
    }

    /// The sum of the influences.
    pub fn total_influence(&self) -> Estimate {
        self.influences.iter().fold(Estimate::default(), |total, influence| Estimate {
            value: total.value + influence.value,
            radius: total.radius + influence.radius,
        })
    }

    /// How many of the terms found have size at least `threshold`.
    pub fn count(&self, threshold: f64) -> usize {
        self.terms.count(threshold)
    }

    /// At most `count` of those terms: the largest first and, among equals, the smaller sets.
    pub fn largest(&self, count: usize, threshold: f64) -> Vec<(Vec<usize>, f64)> {
        self.terms.largest(usize::MAX, count, threshold)
    }

    /// Σ F̂(S)² over the terms found of each degree, up to the largest.
    pub fn weight_by_degree(&self) -> Vec<f64> {
        self.terms.weight_by_degree(self.influences.len())
    }
}
