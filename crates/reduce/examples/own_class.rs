//! A class and a learner of your own: audited, made into a refuter, boosted, and bounded.

use std::sync::Arc;

use hardcase_query::classes::{ConceptClass, Member, Members};
use hardcase_query::cube::{Conjunction, Parity, Probability, Seed, Uniform, Xor};
use hardcase_query::{Cost, ExampleOracle, NoisyExamples, Outcome, Predictor, Promise};
use hardcase_query::{QueryAccess, Refuter, Result, TestableLearner, Tolerance, bounds};
use hardcase_reduce::{Audit, LearnByRefuting, RefuteByFiltering, SqBound};

/// x_a ⊕ x_b ⊕ (x_(a+1) ∧ x_(b+1)), for a + 1 < b. All have one size.
struct Gated;

impl ConceptClass for Gated {
    fn k(&self) -> usize {
        1
    }
    fn members(&self, dim: usize, size: usize) -> Members<'_> {
        let pairs = (2..dim - 1).flat_map(|b| (0..b - 1).map(move |a| (a, b)));
        Box::new(pairs.filter(move |_| size == 1).map(|(a, b)| {
            let gate = Conjunction::new([(a + 1, true), (b + 1, true)]);
            Arc::new(Xor(Parity::new([a, b], false), gate)) as Member
        }))
    }
}

struct TryAll(Promise);

impl TestableLearner for TryAll {
    fn promise(&self) -> Promise {
        self.0
    }
    fn cost(&self, dim: usize) -> Cost {
        let examples = bounds::erm_samples(Gated.ln_size(dim), self.0.epsilon(), self.0.delta());
        Cost { examples, queries: 0 }
    }
    fn learn(&self, access: &mut dyn QueryAccess, _: Seed) -> Result<Outcome> {
        let sample = access.draw(self.cost(access.dim()).examples)?;
        let best = Gated.all_members(sample.dim()).min_by_key(|h| sample.errors(h));
        Ok(best.map_or(Outcome::Reject, |h| Outcome::Accept(Box::new(h))))
    }
}

fn main() -> Result<()> {
    let (learner, seed) = (TryAll(Promise::new(1.0, 0.08, 0.1)?), Seed::new(1));
    println!("audit: {}", Audit::new(Gated, 32).run(&learner, seed)?.verdict);
    let target = Gated.random_members(32, 1, seed)?.next().expect("the class is not empty");
    let mut examples = NoisyExamples::new(Uniform(32), target, Probability::new(0.1)?, seed);
    let refuter = RefuteByFiltering::new(&learner, &Uniform(32), 0.1)?;
    println!("refuter: {:?}", refuter.refute(&examples.draw(refuter.examples(32))?, seed)?);
    let chain = LearnByRefuting::from_testable_calibrated(&learner, &Uniform(32), 0.3)?;
    let boosted = chain.learn(&mut examples, seed)?;
    println!("boosted: error {:.2}", boosted.error_on(&examples.draw(500)?)?);
    let bound = SqBound::of_class(Gated, 1000)?.queries(Tolerance::new(0.01)?);
    println!(
        "on 1,000 variables, a deterministic biased refuter takes {bound:.0} queries of tolerance 0.01"
    );
    Ok(())
}
