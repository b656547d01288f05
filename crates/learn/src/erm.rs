//! The testable learner that exact search gives.

use hardcase_core::Control;
use hardcase_cube::{Class, Sample, Seed};
use hardcase_query::{
    ConceptClass, Cost, Error, Hypothesis, Outcome, Promise, QueryAccess, Result, Risk,
    TestableLearner, Tolerance, bounds,
};
use hardcase_search::Search;

/// Empirical risk minimisation: returns the concept with the fewest errors on a sample.
///
/// # Guarantee
/// On every marginal the error is at most opt + ε, except with probability δ. It never rejects, so it
/// is sound and complete with c = 1.
///
/// # Cost
/// [`bounds::erm_samples`] examples, no queries, and one exhaustive [`Search`]. A class that has
/// none is listed, and each member evaluated.
#[derive(Clone, Copy, Debug)]
pub struct Erm<C = Class> {
    /// The concepts that it competes with.
    pub class: C,
    /// The additive error that it promises.
    pub epsilon: Tolerance,
    /// The probability of failure that it promises.
    pub delta: Risk,
    /// The examples to use in place of the bound's. With fewer, the promise is no longer proved.
    pub examples: Option<usize>,
}

impl<C: ConceptClass> Erm<C> {
    /// The learner for `class`, with the sample size that the guarantee needs.
    pub fn new(class: C, epsilon: Tolerance, delta: Risk) -> Self {
        Self { class, epsilon, delta, examples: None }
    }

    /// The first member with the fewest errors on `sample`.
    pub(super) fn best(&self, sample: &Sample, control: &Control) -> Result<Hypothesis> {
        if let Some(class) = self.class.searchable() {
            return Ok(Box::new(
                Search { exhaustive: true, ..Search::new(class) }
                    .best(sample, &control.stage(0.0))?
                    .concept,
            ));
        }
        let mut best = None;
        for member in self.class.all_members(sample.dim()) {
            control.check()?;
            let errors = sample.errors(&member);
            if best.as_ref().is_none_or(|&(fewest, _)| errors < fewest) {
                best = Some((errors, member));
            }
        }
        let (_, member) = best.ok_or_else(|| Error::parameter("the class has no members"))?;
        Ok(Box::new(member))
    }
}

impl<C: ConceptClass> TestableLearner for Erm<C> {
    fn promise(&self) -> Promise {
        Promise::agnostic(self.epsilon, self.delta)
    }

    fn cost(&self, dim: usize) -> Cost {
        let bound = || bounds::erm_samples(self.class.ln_size(dim), self.epsilon, self.delta);
        Cost { examples: self.examples.unwrap_or_else(bound), queries: 0 }
    }

    fn learn(&self, access: &mut dyn QueryAccess, _: Seed) -> Result<Outcome> {
        let sample = access.draw(self.cost(access.dim()).examples)?;
        self.best(&sample, &access.control()).map(Outcome::Accept)
    }
}
