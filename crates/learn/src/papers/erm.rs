//! The testable learner that exact search gives.

use hardcase_cube::{Class, Seed};
use hardcase_query::{
    Cost, Outcome, Promise, QueryAccess, Result, Risk, TestableLearner, Tolerance, bounds,
};

use crate::Search;

/// Empirical risk minimisation: returns the concept with the fewest errors on a sample.
///
/// # Guarantee
/// On every marginal the error is at most opt + ε, except with probability δ. It never rejects, so it
/// is sound and complete with c = 1.
///
/// # Cost
/// [`bounds::erm_samples`] examples, no queries, and one [`Search`].
#[derive(Clone, Copy, Debug)]
pub struct Erm {
    class: Class,
    promise: Promise,
    examples: Option<usize>,
}

impl Erm {
    /// The learner for `class`, with the sample size that the guarantee needs.
    pub fn new(class: Class, epsilon: Tolerance, delta: Risk) -> Self {
        Self { class, promise: Promise::agnostic(epsilon, delta), examples: None }
    }

    /// Uses this many examples instead. With fewer than the bound, the promise is no longer proved.
    #[must_use]
    pub fn with_examples(self, examples: usize) -> Self {
        Self { examples: Some(examples), ..self }
    }
}

impl TestableLearner for Erm {
    fn promise(&self) -> Promise {
        self.promise
    }

    fn cost(&self, dim: usize) -> Cost {
        let bound = || {
            bounds::erm_samples(
                self.class.ln_size(dim),
                self.promise.epsilon(),
                self.promise.delta(),
            )
        };
        Cost { examples: self.examples.unwrap_or_else(bound), queries: 0 }
    }

    fn learn(&self, access: &mut dyn QueryAccess, _: Seed) -> Result<Outcome> {
        let sample = access.draw(self.cost(access.dim()).examples)?;
        Ok(Outcome::Accept(Box::new(
            Search::new(self.class).best_under(&sample, &access.control().stage(0.0))?.concept,
        )))
    }
}
