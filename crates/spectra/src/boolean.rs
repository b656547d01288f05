//! The analysis of a Boolean black box, by the best means that a budget allows.

use hardcase_core::{Control, Measurement};
use hardcase_cube::{Polynomial, Seed};
use hardcase_query::{MembershipOracle, Metered, Oracle, Rate, Result, Risk, Tolerance, Watched};

use crate::HashedFinder;
use crate::analysis::{Analysis, Basis};
use crate::answers::Answers;
use crate::budget::Budget;
use crate::fitted::{Fitted, Plan};
use crate::regression::MAX_DECODED;
use crate::sampling::{BATCH_BITS, enumerate, influences};
use crate::sparse::SparseSpectrum;
use crate::terms::{Terms, influences_of, largest_first};

/// The most terms of an unfinished recovery that regression starts from.
const MOST_HINTS: usize = 1 << 11;
/// A recovery of this many queries would have finished a tree of depth 5.
const LONG_RECOVERY: usize = 1 << 13;
/// From fewer flips of each variable, a polynomial tells more about the influences.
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
        let is_random = budget.enumerates(dim)
            && !Answers::of_bits(oracle).repeat_at(budget.repeated(dim), seed.child(4))?;
        if budget.enumerates(dim) && !is_random {
            let found = Self::of_table(&enumerate(oracle)?, control)?;
            return Ok(Self { queries: oracle.spent().queries, ..found });
        }
        budget.check(dim)?;
        let left = |oracle: &Metered<_>| budget.queries - oracle.spent().queries;
        // Two recoveries, the regression and the influences each make claims.
        let risk = risk.split(4);

        let mut hints = Vec::new();
        let attempts: [(Recovery, usize); 2] = [
            (SparseSpectrum::recover_junta, budget.for_junta()),
            (SparseSpectrum::recover, budget.for_recovery(dim)),
        ];
        // A recovery remembers each answer, so it would take random ones for a function.
        for (recover, share) in attempts.into_iter().filter(|_| !is_random) {
            // What an earlier attempt has spent comes out of this one's share.
            if let share @ 1.. = share.saturating_sub(oracle.spent().queries) {
                let sparse =
                    recover(oracle, share, budget.checks.min(share / 2), seed.child(0), control)?;
                if let Some(checks) = sparse.verified_on {
                    let q = sparse.disagreement(risk);
                    let queries = oracle.spent().queries;
                    return Ok(Self::recovered(dim, sparse.polynomial, checks, q, queries));
                }
                let terms = largest_first(&sparse.polynomial).into_iter().take(MOST_HINTS);
                hints.extend(terms.map(|(set, _)| set));
            }
        }
        let for_hashing = left(oracle) / 2;
        hints.extend(hashed_sets(oracle, for_hashing, seed.child(3))?);

        let plan = Plan {
            queries: Budget::for_regression(left(oracle)),
            checks: budget.checks,
            threshold: threshold.map_or(0.0, Tolerance::get),
            // Once a long recovery has failed, a few points that agree would prove little.
            starts_small: oracle.spent().queries < LONG_RECOVERY,
            hints,
        };
        let fitted = plan.run(&mut Answers::of_bits(oracle), risk, seed.child(1))?;
        if fitted.is_exact && fitted.polynomial.dot(&fitted.polynomial) == 1.0 {
            let checks = fitted.fresh_points;
            let q = Rate { hits: 0, trials: checks }.upper_bound(fitted.risk);
            return Ok(Self::recovered(dim, fitted.polynomial, checks, q, oracle.spent().queries));
        }
        let mut found = Self::fitted(dim, Fitted { is_exact: false, ..fitted }, 0);
        for Measurement { value, radius } in &mut found.influences {
            *radius = radius.min(value.max(1.0 - *value));
        }
        if let flips @ LEAST_FLIPS.. = left(oracle) / (dim + 1) {
            let sampled = influences(oracle, flips, risk, seed.child(2))?;
            for (influence, sampled) in found.influences.iter_mut().zip(sampled) {
                if sampled.radius < influence.radius {
                    *influence = sampled;
                }
            }
        }
        Ok(Self { queries: oracle.spent().queries, ..found })
    }

    /// The analysis from a polynomial h of norm 1 that equals F except on a share q of the points.
    ///
    /// F has norm 1 too, so both have squared norm q on those points, and ‖F − h‖² ≤ 4q. By
    /// Cauchy–Schwarz on those points, each coefficient and each influence is then off by at most 2q.
    fn recovered(dim: usize, h: Polynomial, checks: usize, q: f64, queries: usize) -> Self {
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
            queries,
            terms: Terms::Sparse(h),
        }
    }
}

/// A sparse recovery, given its budget and its checks.
type Recovery =
    fn(&mut dyn MembershipOracle, usize, usize, Seed, &Control) -> Result<SparseSpectrum>;

/// Sets with large coefficients, where the variables are too many for regression to decode them.
fn hashed_sets(
    oracle: &mut dyn MembershipOracle,
    queries: usize,
    seed: Seed,
) -> Result<Vec<Vec<usize>>> {
    let bins = queries.min(8 * BATCH_BITS) / (oracle.dim() + 1);
    if oracle.dim() <= MAX_DECODED || bins < 32 {
        return Ok(Vec::new());
    }
    let sets = HashedFinder::with_bits(bins.ilog2()).candidates(oracle, seed)?;
    Ok(sets.iter().map(|set| set.variables().to_vec()).collect())
}
