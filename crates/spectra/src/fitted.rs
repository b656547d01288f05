//! A regression that grows until it is exact or the budget is spent, and is then measured.

use hardcase_core::{Result, Risk};
use hardcase_cube::{Polynomial, Seed};

use crate::answers::Answers;
use crate::fresh::{Counterexample, Fresh, Measured};
use crate::regression::Regression;
use crate::sampling::BATCH_BITS;
use crate::sparse::usual_checks;

/// The first stage has at least this many points, and fewer than twice as many.
const FIRST_STAGE: usize = 1 << 10;
/// The most points that are fitted, or fresh.
const MAX_POINTS: usize = 1 << 20;
/// The most terms times fresh points: about a second's work.
const MAX_MEASURED: usize = 1 << 32;
/// The coefficients of a Boolean function with s terms are multiples of a power of two above 1/2s.
const GRAIN: f64 = 1.0 / (1 << 20) as f64;

/// What a regression may spend, and when it may stop.
pub(crate) struct Plan {
    pub(crate) queries: usize,
    /// The fewest fresh points on which an exact fit is checked.
    pub(crate) checks: usize,
    /// The least size of coefficient that is wanted, or 0.
    pub(crate) threshold: f64,
    /// Whether to start small, for the chance to stop early.
    pub(crate) in_stages: bool,
    /// Sets that may have large coefficients.
    pub(crate) hints: Vec<Vec<usize>>,
}

/// A polynomial, and what fresh points show of it.
pub(crate) struct Fitted {
    pub(crate) polynomial: Polynomial,
    pub(crate) measured: Measured,
    pub(crate) fresh_points: usize,
    /// Whether it was right, up to rounding, on all of those.
    pub(crate) is_exact: bool,
    /// The risk that is left for claims about those points.
    pub(crate) risk: Risk,
    /// About the least coefficient that was found whatever its degree.
    pub(crate) reach: f64,
}

impl Plan {
    /// The points to fit, and the fresh points to keep for the end.
    fn points(dim: usize, queries: usize) -> [usize; 2] {
        let fresh = (queries / 10).max(64).min(queries / 2);
        let dim = dim.max(1);
        [
            (queries - fresh).min(MAX_POINTS).min(32 * (BATCH_BITS / dim)),
            fresh.min(MAX_POINTS).min(BATCH_BITS / dim),
        ]
    }

    /// Each stage doubles the points. One that fits them exactly is checked on fresh points, and if
    /// that fails the next check gets a smaller share of the `risk`.
    ///
    /// A Boolean function is bounded, so a short check bounds what it has missed. A real one may hold
    /// any share of its variance in rare points, so its check goes on to the end of the budget.
    pub(crate) fn run(self, answers: &mut Answers, risk: Risk, seed: Seed) -> Result<Fitted> {
        let dim = answers.dim;
        let end = answers.spent + self.queries;
        let [points, reserve] = Self::points(dim, self.queries);
        let (mut cosets, most_bins) = Regression::shape(dim, points);
        let first = FIRST_STAGE.div_ceil(cosets).next_power_of_two();
        let mut bins = if self.in_stages { first.min(most_bins) } else { most_bins };
        let mut regression = Regression::new(dim, cosets, self.hints, seed.child(0));
        let mut counterexamples: Vec<Counterexample> = Vec::new();
        loop {
            // Doubling pays as long as the budget has room for over half of the cosets.
            let can_grow = |spent: usize| {
                let affordable = end.saturating_sub(spent + reserve) / bins;
                (bins < most_bins && 2 * affordable > cosets).then_some(affordable.min(cosets))
            };
            let last = can_grow(answers.spent + regression.lacking(cosets, bins)).is_none();
            regression.fit(answers, (cosets, bins), last)?;
            let fits_its_points = regression.error() <= answers.tolerance();
            let polynomial = tidied(regression.polynomial(), fits_its_points, answers);
            let known_error =
                counterexamples.iter().map(|one| one.error_of(&polynomial)).fold(0.0, f64::max);
            let looks_exact = fits_its_points && known_error <= answers.tolerance();
            let is_fine_enough = 4.0 * regression.reach(regression.error()) < self.threshold;
            let mut next = can_grow(answers.spent).filter(|_| fits_its_points || !is_fine_enough);

            if looks_exact || next.is_none() {
                let usual = usual_checks(&polynomial, answers.spent, self.queries);
                let checks = if looks_exact { usual.max(self.checks) } else { 0 };
                next = next.and(can_grow(answers.spent + checks.min(MAX_POINTS)));
                let most = (end - answers.spent)
                    .min(MAX_POINTS.min(BATCH_BITS / dim.max(1)))
                    .min(MAX_MEASURED / polynomial.sparsity().max(1));
                let least = if next.is_some() { checks } else { checks.max(reserve) }.min(most);
                let has_looked_exact = looks_exact || !counterexamples.is_empty();
                let count = if has_looked_exact && !answers.is_boolean() { most } else { least };

                // The check doubles too, so that one which fails leaves queries for the next fit.
                let samples = counterexamples.len() + 1;
                let mut seed = seed.child(samples as u64);
                let mut fresh = Fresh::new(dim);
                let is_exact = loop {
                    let more = fresh.len().max(least).min(count - fresh.len());
                    fresh.draw(answers, &polynomial, more, seed)?;
                    seed = seed.child(0);
                    let is_exact = looks_exact && fresh.residual().sqrt() <= answers.tolerance();
                    next = next.and(can_grow(answers.spent));
                    if fresh.len() == count || !is_exact && next.is_some() {
                        break is_exact;
                    }
                };
                if is_exact || next.is_none() {
                    let risk = risk.split(samples * (samples + 1));
                    // A fit that is still not exact may repeat an earlier one's error at other points.
                    let earlier = counterexamples.iter().filter(|_| !is_exact).map(|one| one.error);
                    let largest_error = (regression.largest_error(&answers.control)?)
                        .max(earlier.fold(known_error, f64::max))
                        .max(unseen_error(answers, count));
                    let measured =
                        fresh.measure(&polynomial, largest_error, risk, &answers.control)?;
                    return Ok(Fitted {
                        polynomial: polynomial.affine(1.0, answers.offset),
                        reach: regression.reach(measured.residual.value.sqrt()),
                        measured,
                        fresh_points: count,
                        is_exact,
                        risk,
                    });
                }
                counterexamples.push(fresh.worst());
            }
            cosets = next.unwrap_or(cosets);
            bins *= 2;
        }
    }
}

/// An error that `fresh` points must allow for, though they showed none so large.
///
/// A fit can hide its errors at the points that made it. So the most extreme answer counts as an
/// error too, at the rate at which all the queries met it.
fn unseen_error(answers: &Answers, fresh: usize) -> f64 {
    if answers.is_boolean() {
        return 2.0;
    }
    let rate = fresh as f64 / answers.spent as f64;
    answers.variance().sqrt().max(answers.spread() * rate.sqrt())
}

/// An exact fit without its rounding errors.
fn tidied(polynomial: Polynomial, is_exact: bool, answers: &Answers) -> Polynomial {
    if !is_exact {
        return polynomial;
    }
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
