//! A class and a learner of your own: audited, made into a refuter, boosted, and bounded.
//!
//! It uses no other hardcase crate. `cargo test --example own_class` checks the audit's snapshot.

use std::sync::Arc;

use hardcase_reduce::cube::rand::Rng;
use hardcase_reduce::cube::{
    Batch, Conjunction, Marginal, Parity, Probability, Seed, Uniform, Xor,
};
use hardcase_reduce::query::classes::{ConceptClass, Member, Members};
use hardcase_reduce::query::{Cost, ExampleOracle, NoisyExamples, Outcome, Predictor, Promise};
use hardcase_reduce::query::{QueryAccess, Refuter, Result, TestableLearner, Tolerance, bounds};
use hardcase_reduce::{
    Audit, AuditInstance, AuditReport, LearnByRefuting, RefuteByFiltering, SqBound,
};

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

/// Uniform points, except that the second variable copies the first.
#[derive(Clone)]
struct Copied(usize);

impl Marginal for Copied {
    fn dim(&self) -> usize {
        self.0
    }
    fn sample(&self, count: usize, rng: &mut dyn Rng) -> Batch {
        let points = Batch::uniform(self.0, count, rng);
        Batch::from_columns(count, (0..self.0).map(|i| points.column(if i == 1 { 0 } else { i })))
    }
}

fn audit(learner: &TryAll) -> Result<AuditReport> {
    let instances = vec![AuditInstance::on_marginal("copied", Copied(16))];
    Audit { instances, ..Audit::new(Gated, 16) }.run(learner, Seed::new(1))
}

fn main() -> Result<()> {
    let (learner, seed) = (TryAll(Promise::new(1.0, 0.08, 0.1)?), Seed::new(1));
    println!("{}", audit(&learner)?);
    let target = Gated.random_members(32, 1, seed)?.next().expect("the class is not empty");
    let mut examples = NoisyExamples::new(Uniform(32), target, Probability::new(0.1)?, seed);
    let refuter = RefuteByFiltering::new(&learner, &Uniform(32), 0.1)?;
    println!("refuter: {}", refuter.run(&examples.draw(refuter.examples(32))?, seed)?);
    let chain = LearnByRefuting::from_testable_calibrated(&learner, &Uniform(32), 0.3)?;
    let boosted = chain.learn(&mut examples, seed)?;
    println!("boosted: error {:.2}", boosted.error_on(&examples.draw(500)?)?);
    let bound = SqBound::of_class(Gated, 1000)?.queries(Tolerance::new(0.01)?);
    println!(
        "on 1,000 variables, a deterministic biased refuter takes {bound:.0} queries of tolerance 0.01"
    );
    Ok(())
}

#[test]
fn the_audit_is_as_it_was() -> Result<()> {
    let report = audit(&TryAll(Promise::new(1.0, 0.08, 0.1)?))?;
    insta::assert_snapshot!("audit", report);
    insta::assert_json_snapshot!("copied", report.instances.last());
    Ok(())
}
