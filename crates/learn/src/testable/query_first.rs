//! Query first, then certify, then fall back.

use hardcase_cube::{Class, Sample, Seed};
use hardcase_query::{
    ConceptClass, Cost, Outcome, Promise, QueryAccess, Result, Risk, TestableLearner, Tolerance,
    bounds,
};

use super::Guess;
use crate::Erm;

/// Returns a [`Guess`] if examples show its error to be at most ε/2, and otherwise searches the
/// whole class.
///
/// # Guarantee
/// On every marginal the error is at most opt + ε, except with probability δ: a guess with error
/// below ε will do, since opt ≥ 0. It never rejects.
///
/// # Cost
/// The guess's queries and ⌈2·ln(2/δ)/ε²⌉ examples, if the guess passes. Otherwise the examples and
/// the search of [`Erm`] at δ/2. By TLQ Corollary 1.3, no testable learner of k-parities always takes
/// n^o(k) time, unless sparse parity with noise is easy.
#[derive(Clone, Copy, Debug)]
pub struct QueryFirst<C = Class> {
    /// The concepts that it competes with.
    pub class: C,
    /// The additive error that it promises.
    pub epsilon: Tolerance,
    /// The probability of failure that it promises.
    pub delta: Risk,
    /// How it guesses. The guarantee does not depend on that.
    pub guess: Guess,
    /// The most examples, in place of the bound's. With fewer, the promise is no longer proved.
    pub examples: Option<usize>,
}

impl<C: ConceptClass> QueryFirst<C> {
    /// The learner for `class`, guessing by [`Guess::for_class`].
    ///
    /// # Errors
    /// Those of [`Guess::for_class`].
    pub fn new(class: C, epsilon: Tolerance, delta: Risk) -> Result<Self> {
        Ok(Self { guess: Guess::for_class(&class)?, class, epsilon, delta, examples: None })
    }

    fn fallback(&self) -> Erm<&C> {
        Erm { examples: self.examples, ..Erm::new(&self.class, self.epsilon, self.delta.split(2)) }
    }
}

/// The examples on which an error of ε looks like ε/2 or less with probability at most δ/2.
pub(super) fn certifying_examples(promise: Promise) -> usize {
    bounds::hoeffding_samples_one_sided(promise.epsilon().split(2), promise.delta().split(2))
}

impl<C: ConceptClass> TestableLearner for QueryFirst<C> {
    fn promise(&self) -> Promise {
        Promise::agnostic(self.epsilon, self.delta)
    }

    fn cost(&self, dim: usize) -> Cost {
        Cost { queries: self.guess.queries(dim), ..self.fallback().cost(dim) }
    }

    fn learn(&self, access: &mut dyn QueryAccess, seed: Seed) -> Result<Outcome> {
        let dim = access.dim();
        let guess = self.guess.make(access, seed)?;
        let examples = self.cost(dim).examples;
        let first = access.draw(certifying_examples(self.promise()).min(examples))?;
        if guess.error_on(&first)? <= self.epsilon.get() / 2.0 {
            return Ok(Outcome::Accept(guess));
        }
        // A union bound covers both uses, so the search may have the first examples too.
        let rest = access.draw(examples - first.len())?;
        let sample = Sample::concat(dim, &[first, rest]);
        self.fallback().best(&sample, &access.control()).map(Outcome::Accept)
    }
}
