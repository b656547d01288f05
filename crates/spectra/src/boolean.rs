//! The analysis of a Boolean black box, by the best means that a budget allows.

use hardcase_core::{Control, Measurement};
use hardcase_cube::{Polynomial, Seed};
use hardcase_query::{MembershipOracle, Metered, Oracle, Rate, Result, Risk, Tolerance, Watched};

use crate::analysis::{Analysis, Basis};
use crate::answers::Answers;
use crate::budget::Budget;
use crate::fitted::{Fitted, Plan};
use crate::sampling::{BATCH_BITS, enumerate, influences};
use crate::sparse::SparseSpectrum;
use crate::terms::{Terms, influences_of};
use crate::{HashedFinder, ladder};

/// The queries after which derivatives would have recovered a tree of depth 5. If they have failed with
/// so many, the function is not that simple, and regression skips its small stages.
const LONG_RECOVERY: usize = 1 << 13;
/// The fewest flips of each variable from which influences are measured directly. With fewer, the
/// regression's polynomial usually gives the tighter bounds.
const LEAST_FLIPS: usize = 256;

impl Analysis {
    /// Enumerates the cube if the budget allows, unless what it has to spare shows that the answers
    /// are random. Otherwise it tries a [`SparseSpectrum`], if the function has few variables or the
    /// budget is large, and then a regression. That stops early if it is exact, or has gone well
    /// past `threshold`.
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
        control: &Control,
    ) -> Result<Self> {
        let dim = oracle.dim();
        let _span = tracing::debug_span!("analysis", dim).entered();
        let oracle = &mut Metered::new(Watched::new(oracle, control));
        let may_repeat = !budget.enumerates(dim)
            || Answers::of_bits(oracle).repeat_at(budget.repeated(dim), seed.child(4))?;
        let found = if budget.enumerates(dim) && may_repeat {
            Self::of_table(&enumerate(oracle)?, control)?
        } else {
            budget.check(dim)?;
            // Four kinds of claim share the risk: a recovery, an exact fit, error bars and influences.
            let risk = risk.split(4);
            // Derivatives remember each answer, so they would take random answers for a function.
            let sparse =
                if may_repeat { Self::by_derivatives(oracle, budget, risk, seed)? } else { None };
            match sparse {
                Some(found) => found,
                None => Self::by_regression(oracle, budget, threshold, risk, seed)?,
            }
        };
        Ok(Self { queries: oracle.spent().queries, ..found })
    }

    /// Tries to recover the Fourier spectrum exactly, by flipping one variable at a time. It is the
    /// first stage of the plan in [`ladder`], and gives `None` if its share of the queries runs
    /// out.
    fn by_derivatives(
        oracle: &mut dyn MembershipOracle,
        budget: Budget,
        risk: Risk,
        seed: Seed,
    ) -> Result<Option<Self>> {
        let (dim, control) = (oracle.dim(), oracle.control());
        let allowance = ladder::for_derivatives(budget.queries, dim);
        let checks = budget.checks.min(allowance.junta / 2);
        let sparse = SparseSpectrum::within(oracle, allowance, checks, seed.child(0), &control)?;
        let q = sparse.disagreement(risk);
        Ok(sparse.verified_on.map(|checks| Self::recovered(dim, sparse.polynomial, checks, q)))
    }

    /// Estimates the spectrum with the queries that are left, by the later stages of the plan in
    /// [`ladder`].
    fn by_regression(
        oracle: &mut Metered<impl MembershipOracle>,
        budget: Budget,
        threshold: Option<Tolerance>,
        risk: Risk,
        seed: Seed,
    ) -> Result<Self> {
        let dim = oracle.dim();
        let left = |oracle: &Metered<_>| budget.queries - oracle.spent().queries;
        let for_hashing = ladder::for_hashing(left(oracle), dim);
        let hints = hashed_sets(oracle, for_hashing, seed.child(3))?;
        let plan = Plan {
            queries: ladder::for_regression(left(oracle)),
            checks: budget.checks,
            threshold: threshold.map_or(0.0, Tolerance::get),
            starts_small: oracle.spent().queries < LONG_RECOVERY,
            hints,
        };
        let fitted = plan.run(&mut Answers::of_bits(oracle), risk, seed.child(1))?;
        if fitted.is_exact && fitted.polynomial.dot(&fitted.polynomial) == 1.0 {
            let checks = fitted.fresh_points;
            let q = Rate { hits: 0, trials: checks }.upper_bound(fitted.risk);
            return Ok(Self::recovered(dim, fitted.polynomial, checks, q));
        }
        let mut found = Self::fitted(dim, Fitted { is_exact: false, ..fitted }, 0);
        let flips = left(oracle) / (dim + 1);
        found.tighten_influences(oracle, flips, risk, seed.child(2))?;
        Ok(found)
    }

    /// Keeps each influence's interval no wider than [0, 1] needs, and replaces it by one from `flips`
    /// flips of its variable if that is tighter.
    fn tighten_influences(
        &mut self,
        oracle: &mut dyn MembershipOracle,
        flips: usize,
        risk: Risk,
        seed: Seed,
    ) -> Result<()> {
        for Measurement { value, radius } in &mut self.influences {
            *radius = radius.min(value.max(1.0 - *value));
        }
        let sampled =
            if flips < LEAST_FLIPS { Vec::new() } else { influences(oracle, flips, risk, seed)? };
        for (influence, sampled) in self.influences.iter_mut().zip(sampled) {
            if sampled.radius < influence.radius {
                *influence = sampled;
            }
        }
        Ok(())
    }

    /// The analysis from a polynomial h of norm 1 that equals F except on a share q of the points.
    ///
    /// F has norm 1 too, so both have squared norm q on those points, and ‖F − h‖² ≤ 4q. By
    /// Cauchy–Schwarz on those points, each coefficient and each influence is then off by at most 2q.
    fn recovered(dim: usize, h: Polynomial, checks: usize, q: f64) -> Self {
        let influence = |value| Measurement { value, radius: 2.0 * q };
        let least_variance = 1.0 - (h.mean().abs() + 2.0 * q).powi(2);
        Self {
            basis: Basis::Recovery { checks },
            mean: Measurement { value: h.mean(), radius: 2.0 * q },
            influences: influences_of(&h, dim).into_iter().map(influence).collect(),
            coefficient_radius: 2.0 * q,
            residual: Measurement { value: 0.0, radius: 4.0 * q },
            r_squared: 1.0,
            r_squared_bound: (least_variance > 0.0).then(|| 1.0 - 4.0 * q / least_variance),
            fresh_points: checks,
            queries: 0,
            terms: Terms::Sparse(h),
        }
    }
}

/// Sets with large coefficients, by hashing in at most this many `queries`. It needs 32 bins to be of use.
fn hashed_sets(
    oracle: &mut dyn MembershipOracle,
    queries: usize,
    seed: Seed,
) -> Result<Vec<Vec<usize>>> {
    let bins = queries.min(8 * BATCH_BITS) / (oracle.dim() + 1);
    if bins < 32 {
        return Ok(Vec::new());
    }
    let sets = HashedFinder::with_bits(bins.ilog2()).candidates(oracle, seed)?;
    Ok(sets.iter().map(|set| set.variables().to_vec()).collect())
}
