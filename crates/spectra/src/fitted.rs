//! A regression that doubles its points until it is exact or the budget is spent, and is then measured.
//!
//! Each doubling is a *stage*. A polynomial that fits its own points exactly is checked on *fresh*
//! points, which played no part in making it. If the check fails, the next stage goes on.

use hardcase_core::{Result, Risk};
use hardcase_cube::{Polynomial, Seed};

use crate::answers::Answers;
use crate::fresh::{Counterexample, Fresh, Measured};
use crate::regression::Regression;
use crate::sampling::BATCH_BITS;
use crate::sparse::usual_checks;

/// The fewest points in the first stage, which has fewer than twice as many. About so many recover a
/// tree of depth 4.
const FIRST_STAGE: usize = 1 << 10;
/// The most points that are fitted, and the most that are fresh. They take a few seconds to fit.
const MAX_POINTS: usize = 1 << 20;
/// The most evaluations of a term at a fresh point, in measuring a polynomial: about a second's work.
const MAX_MEASURED: usize = 1 << 32;
/// The step to which the coefficients of an exact Boolean fit are rounded. Those of a Boolean function
/// with s terms are multiples of a power of two above 1/2s, and s is at most 2¹⁵ here.
const GRAIN: f64 = 1.0 / (1 << 20) as f64;

/// What a regression may spend, and when it may stop.
pub(crate) struct Plan {
    pub(crate) queries: usize,
    /// The fewest fresh points on which an exact fit is checked.
    pub(crate) checks: usize,
    /// The least size of coefficient that is wanted, or 0.
    pub(crate) threshold: f64,
    /// Whether to start from a small stage, for the chance to stop early. If not, there is one stage.
    pub(crate) starts_small: bool,
    /// Sets that may have large coefficients.
    pub(crate) hints: Vec<Vec<usize>>,
}

/// A polynomial, and what fresh points show of it.
pub(crate) struct Fitted {
    pub(crate) polynomial: Polynomial,
    pub(crate) measured: Measured,
    pub(crate) fresh_points: usize,
    /// Whether it was right, up to rounding, on all the fresh points.
    pub(crate) is_exact: bool,
    /// The risk that is left for claims that rest on the fresh points.
    pub(crate) risk: Risk,
    /// About the least coefficient that was found whatever its degree.
    pub(crate) reach: f64,
}

impl Plan {
    /// How many of the `queries` are fitted, and how many are kept as fresh points: a tenth, but at least 64.
    pub(crate) fn points(dim: usize, queries: usize) -> [usize; 2] {
        let fresh = (queries / 10).max(64).min(queries / 2);
        let dim = dim.max(1);
        [
            (queries - fresh).min(MAX_POINTS).min(32 * (BATCH_BITS / dim)),
            fresh.min(MAX_POINTS).min(BATCH_BITS / dim),
        ]
    }

    /// Runs stages until a check passes, the threshold is well passed, or the budget is spent.
    pub(crate) fn run(mut self, answers: &mut Answers, risk: Risk, seed: Seed) -> Result<Fitted> {
        let mut stage = Stage::first(&self, answers);
        let hints = std::mem::take(&mut self.hints);
        let mut regression = Regression::new(answers.dim, stage.cosets, hints, seed.child(0));
        let mut failures: Vec<Counterexample> = Vec::new();
        loop {
            let lacking = regression.lacking(stage.cosets, stage.bins);
            let is_last = stage.next(answers.spent + lacking).is_none();
            regression.fit(answers, (stage.cosets, stage.bins), is_last)?;
            let mut attempt = self.attempt(&regression, stage, &failures, answers);
            if attempt.looks_exact || !attempt.may_go_on {
                let seed = seed.child(failures.len() as u64 + 1);
                let fresh = self.check(&mut attempt, stage, !failures.is_empty(), answers, seed)?;
                if attempt.looks_exact || !attempt.may_go_on {
                    return attempt.measure(&fresh, &regression, &failures, answers, risk);
                }
                failures.push(fresh.worst());
            }
            stage = stage.next(answers.spent).expect("the attempt may go on");
        }
    }

    /// The regression's polynomial, judged on its own points and on those where earlier checks failed.
    fn attempt(
        &self,
        regression: &Regression,
        stage: Stage,
        failures: &[Counterexample],
        answers: &Answers,
    ) -> Attempt {
        let fits_its_points = regression.error() <= answers.tolerance();
        let polynomial = regression.polynomial();
        let polynomial = if fits_its_points { tidied(&polynomial, answers) } else { polynomial };
        let known_error = failures.iter().map(|one| one.error_of(&polynomial)).fold(0.0, f64::max);
        let is_fine_enough = 4.0 * regression.reach(regression.error()) < self.threshold;
        Attempt {
            polynomial,
            known_error,
            looks_exact: fits_its_points && known_error <= answers.tolerance(),
            may_go_on: stage.next(answers.spent).is_some() && (fits_its_points || !is_fine_enough),
        }
    }

    /// Asks fresh points, and updates the `attempt` by what they show and cost. They are asked in
    /// batches that double, so that a check which fails leaves queries for the next stage.
    ///
    /// A Boolean function is bounded, so a short check bounds what it has missed. A real one may hold
    /// any share of its variance in rare points, so once it has looked exact, it is checked to the end
    /// of the budget.
    fn check(
        &self,
        attempt: &mut Attempt,
        stage: Stage,
        has_failed: bool,
        answers: &mut Answers,
        mut seed: Seed,
    ) -> Result<Fresh> {
        let Attempt { polynomial, looks_exact, may_go_on, .. } = attempt;
        let usual = usual_checks(polynomial, answers.spent, self.queries);
        let checks = if *looks_exact { usual.max(self.checks) } else { 0 };
        *may_go_on &= stage.next(answers.spent + checks.min(MAX_POINTS)).is_some();
        let most = (stage.end - answers.spent)
            .min(MAX_POINTS.min(BATCH_BITS / answers.dim.max(1)))
            .min(MAX_MEASURED / polynomial.sparsity().max(1));
        let least = if *may_go_on { checks } else { checks.max(stage.reserve) }.min(most);
        let count =
            if (*looks_exact || has_failed) && !answers.is_boolean() { most } else { least };

        let mut fresh = Fresh::new(answers.dim);
        loop {
            fresh.draw(
                answers,
                polynomial,
                fresh.len().max(least).min(count - fresh.len()),
                seed,
            )?;
            seed = seed.child(0);
            *looks_exact &= fresh.residual().sqrt() <= answers.tolerance();
            *may_go_on &= stage.next(answers.spent).is_some();
            if fresh.len() == count || !*looks_exact && *may_go_on {
                return Ok(fresh);
            }
        }
    }
}

/// The points of one stage, which are `cosets` × `bins`, and the limits on later stages.
#[derive(Clone, Copy)]
struct Stage {
    cosets: usize,
    bins: usize,
    most_bins: usize,
    /// The count of queries asked at which the budget is spent.
    end: usize,
    /// The queries that are kept for fresh points.
    reserve: usize,
}

impl Stage {
    fn first(plan: &Plan, answers: &Answers) -> Self {
        let [points, reserve] = Plan::points(answers.dim, plan.queries);
        let (cosets, most_bins) = Regression::shape(answers.dim, points);
        let least_bins = FIRST_STAGE.div_ceil(cosets).next_power_of_two();
        let bins = if plan.starts_small { least_bins.min(most_bins) } else { most_bins };
        Self { cosets, bins, most_bins, end: answers.spent + plan.queries, reserve }
    }

    /// The stage with twice the bins, once `spent` queries are asked. It drops the cosets that the budget
    /// cannot extend. If that is half of them it would have no more points, and there is no such stage.
    fn next(self, spent: usize) -> Option<Self> {
        let cosets = (self.end.saturating_sub(spent + self.reserve) / self.bins).min(self.cosets);
        let is_larger = self.bins < self.most_bins && 2 * cosets > self.cosets;
        is_larger.then_some(Self { cosets, bins: 2 * self.bins, ..self })
    }
}

/// The polynomial of one stage, and what is known of it so far.
struct Attempt {
    polynomial: Polynomial,
    /// Its largest error at the points where earlier checks failed.
    known_error: f64,
    /// Whether it has been right, up to rounding, at every point so far.
    looks_exact: bool,
    /// Whether another stage is both wanted and affordable.
    may_go_on: bool,
}

impl Attempt {
    /// The final result. Check number m gets 1/m(m + 1) of the `risk`, and those shares sum to 1.
    fn measure(
        self,
        fresh: &Fresh,
        regression: &Regression,
        failures: &[Counterexample],
        answers: &Answers,
        risk: Risk,
    ) -> Result<Fitted> {
        let Self { polynomial, known_error, looks_exact: is_exact, .. } = self;
        let risk = risk.split((failures.len() + 1) * (failures.len() + 2));
        // A fit that is still not exact may repeat an earlier one's error at other points.
        let earlier = failures.iter().filter(|_| !is_exact).map(|one| one.error);
        let largest_error = (regression.largest_error(&answers.control)?)
            .max(earlier.fold(known_error, f64::max))
            .max(unseen_error(answers, fresh.len()));
        let measured = fresh.measure(&polynomial, largest_error, risk, &answers.control)?;
        Ok(Fitted {
            polynomial: polynomial.affine(1.0, answers.offset),
            reach: regression.reach(measured.residual.value.sqrt()),
            measured,
            fresh_points: fresh.len(),
            is_exact,
            risk,
        })
    }
}

/// The size of error that the bounds allow for, even if none of the `fresh` points showed one.
///
/// A Boolean function is taken to be missed by at most 2. For a real one, the fit may match an extreme
/// answer only because it was fitted to it, and miss others like it. So the most extreme answer counts
/// as an error. It came once in all the queries, so its square is scaled by the fresh points' share of
/// them. The result is at least the standard deviation of the answers.
fn unseen_error(answers: &Answers, fresh: usize) -> f64 {
    if answers.is_boolean() {
        return 2.0;
    }
    let rate = fresh as f64 / answers.spent as f64;
    answers.variance().sqrt().max(answers.spread() * rate.sqrt())
}

/// An exact fit without its rounding errors.
fn tidied(polynomial: &Polynomial, answers: &Answers) -> Polynomial {
    let tidy = |(set, value): (&[usize], f64)| {
        let zero = if set.is_empty() { -answers.offset } else { 0.0 };
        let value = if answers.is_boolean() {
            (value / GRAIN).round() * GRAIN
        } else if (value - zero).abs() < answers.tolerance() / 8.0 {
            zero
        } else {
            value
        };
        (set.to_vec(), value)
    };
    polynomial.terms().map(tidy).collect()
}
