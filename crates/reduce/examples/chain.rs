//! Turns a testable learner into a refuter, and that into a learner that needs no queries.

use hardcase_core::counting::subsets;
use hardcase_query::cube::{Parity, Probability, Seed, Uniform};
use hardcase_query::{
    Cost, ExampleOracle, NoisyExamples, Outcome, Promise, QueryAccess, Refuter, Result, Risk,
    TestableLearner, bounds,
};
use hardcase_reduce::{LearnNoisyParity, RefuteByFiltering};

/// Tries every parity of at most two variables.
struct Exhaustive(Promise);

impl TestableLearner for Exhaustive {
    fn promise(&self) -> Promise {
        self.0
    }

    fn cost(&self, dim: usize) -> Cost {
        let ln_size = 2.0 * (dim as f64 + 1.0).ln();
        Cost {
            examples: bounds::erm_samples(ln_size, self.0.epsilon(), self.0.delta()),
            queries: 0,
        }
    }

    fn learn(&self, access: &mut dyn QueryAccess, _: Seed) -> Result<Outcome> {
        let sample = access.draw(self.cost(access.dim()).examples)?;
        let sets = (0..=2).flat_map(|size| subsets(sample.dim(), size));
        let parities =
            sets.flat_map(|set| [Parity::new(set.clone(), false), Parity::new(set, true)]);
        let best = parities.min_by_key(|parity| sample.errors(parity));
        Ok(best.map_or(Outcome::Reject, |parity| Outcome::Accept(Box::new(parity))))
    }
}

fn main() -> Result<()> {
    let (marginal, eta, seed) = (Uniform(40), 0.2, Seed::new(1));
    let secret = Parity::new([11, 29], false);
    let mut examples = NoisyExamples::new(marginal, secret, Probability::new(eta)?, seed.child(0));

    let refuter =
        RefuteByFiltering::new(Exhaustive(Promise::new(1.0, 0.05, 0.1)?), &marginal, eta)?;
    let sample = examples.draw(refuter.examples(40))?;
    println!("{}", refuter.run(&sample, seed.child(1))?);

    let learner = LearnNoisyParity::new(refuter, 2, eta, Risk::new(0.01)?)?;
    println!("the parity is on {:?}", learner.learn(&mut examples, seed.child(2))?.variables());
    Ok(())
}
