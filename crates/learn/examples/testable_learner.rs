//! Learns a parity by empirical risk minimisation, which keeps its promise on any marginal.

use hardcase_learn::Erm;
use hardcase_query::cube::{Batch, Class, Parity, Sample, Seed, Uniform};
use hardcase_query::{Outcome, Result, Risk, Target, TestableLearner, Tolerance};

fn main() -> Result<()> {
    let (dim, parity) = (64, Parity::new([2, 30, 61], false));
    let learner = Erm::new(Class::parity(3), Tolerance::new(0.05)?, Risk::new(0.1)?);
    let mut access = Target::new(Uniform(dim), &parity, Seed::new(1));
    println!("It asks for {} examples.", learner.cost(dim).examples);

    if let Outcome::Accept(hypothesis) = learner.learn(&mut access, Seed::new(2))? {
        let fresh =
            Sample::labelled_by(Batch::uniform(dim, 10_000, &mut Seed::new(3).rng()), &parity);
        println!("Its error on fresh points is {}.", hypothesis.error_on(&fresh)?);
    }
    Ok(())
}
