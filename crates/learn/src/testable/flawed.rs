//! Two tempting ways to make a query learner testable, neither of which works.

use hardcase_core::Control;
use hardcase_cube::{Batch, PointIndex, Seed};
use hardcase_query::{Cost, Outcome, Promise, QueryAccess, Result, TestableLearner};

use super::Guess;
use super::moments::{largest_moment, moment_scale};
use super::query_first::certifying_examples;

/// Tests that the marginal looks uniform, and then trusts a [`Guess`]. **It is not sound.**
///
/// A random half of the cube passes any such test on far fewer than 2^(n/2) points. The target can
/// be a concept on that half and its negation on the other, so that queries return coins.
///
/// The test draws 20,000 points. It rejects if one repeats where that should be rare, or if a moment
/// of degree at most 3 is too large. It rejects uniform points with probability at most δ.
///
/// # Source
/// TLQ §1.2 and §1.3.
#[derive(Clone, Copy, Debug)]
pub struct UnsoundNaive {
    guess: Guess,
    promise: Promise,
}

impl UnsoundNaive {
    const EXAMPLES: usize = 20_000;
    const DEGREE: usize = 3;

    /// The learner that claims `promise`.
    pub fn new(guess: Guess, promise: Promise) -> Self {
        Self { guess, promise }
    }

    fn looks_uniform(&self, points: &Batch, control: &Control) -> Result<bool> {
        let dim = points.dim();
        let count = points.len() as f64;
        let risk = self.promise.delta().split(2);
        if count * count / 2.0 * libm::exp2(-(dim as f64)) <= risk.get() {
            let mut index = PointIndex::new(dim);
            index.number(points);
            if index.len() < points.len() {
                return Ok(false);
            }
        }
        let allowed = libm::sqrt(moment_scale(dim, Self::DEGREE, risk) / count);
        Ok(largest_moment(points, Self::DEGREE, control)? <= allowed)
    }
}

impl TestableLearner for UnsoundNaive {
    fn promise(&self) -> Promise {
        self.promise
    }

    fn cost(&self, dim: usize) -> Cost {
        Cost { examples: Self::EXAMPLES, queries: self.guess.queries(dim) }
    }

    fn learn(&self, access: &mut dyn QueryAccess, seed: Seed) -> Result<Outcome> {
        if !self.looks_uniform(access.draw(Self::EXAMPLES)?.points(), &access.control())? {
            return Ok(Outcome::Reject);
        }
        self.guess.make(access, seed).map(Outcome::Accept)
    }
}

/// Returns a [`Guess`] if examples confirm it, and otherwise rejects. **It is not complete.**
///
/// It is sound and fast. But it rejects uniform points whenever the labels are far from the class,
/// and a testable learner may reject only the marginal.
#[derive(Clone, Copy, Debug)]
pub struct IncompleteCheck {
    guess: Guess,
    promise: Promise,
}

impl IncompleteCheck {
    /// The learner that claims `promise`.
    pub fn new(guess: Guess, promise: Promise) -> Self {
        Self { guess, promise }
    }
}

impl TestableLearner for IncompleteCheck {
    fn promise(&self) -> Promise {
        self.promise
    }

    fn cost(&self, dim: usize) -> Cost {
        Cost { examples: certifying_examples(self.promise), queries: self.guess.queries(dim) }
    }

    fn learn(&self, access: &mut dyn QueryAccess, seed: Seed) -> Result<Outcome> {
        let guess = self.guess.make(access, seed)?;
        let error = guess.error_on(&access.draw(certifying_examples(self.promise))?)?;
        let confirmed = error <= self.promise.epsilon().get() / 2.0;
        Ok(if confirmed { Outcome::Accept(guess) } else { Outcome::Reject })
    }
}
