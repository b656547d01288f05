//! What several of this paper's experiments share.

use anyhow::Result;
use hardcase_cube::{Class, Function, Probability, Seed, Uniform};
use hardcase_learn::testable::{Guess, IncompleteCheck, QueryFirst, StatisticalParityLearner};
use hardcase_query::statistical::{Distribution, ExactSq, Push};
use hardcase_query::{
    ExampleOracle, NoisyExamples, Oracle, Promise, Rate, Refuter, Risk, Tolerance, Verdict,
};
use hardcase_reduce::{Calibration, RefuteByFiltering, RefuteBySimulating};

use crate::experiment::{Findings, larger, runs, smaller, with_interval};

/// Uniform examples of `target`, with each label flipped at the rate `noise`.
pub(super) fn noisy<F: Function>(
    dim: usize,
    target: F,
    noise: f64,
    seed: Seed,
) -> Result<NoisyExamples<Uniform, F>> {
    Ok(NoisyExamples::new(Uniform(dim), target, Probability::new(noise)?, seed))
}

/// Checks that `refuter` mostly says `truth` on the examples of `source`. One that errs 4% of the time
/// fails this once in 10,000, at a `count` of 20 or more. Noise is the control.
pub(super) fn check_refuter<F: Function>(
    findings: &mut Findings,
    what: &str,
    refuter: &impl Refuter,
    truth: Verdict,
    count: usize,
    seed: Seed,
    source: impl Fn(Seed) -> Result<NoisyExamples<Uniform, F>> + Sync,
) -> Result<()> {
    let right = runs(count, seed, |seed| {
        let mut examples = source(seed.child(0))?;
        let sample = examples.draw(refuter.examples(examples.dim()))?;
        Ok(refuter.refute(&sample, seed.child(1))? == truth)
    })?;
    let right: Rate = right.into_iter().collect();
    let holds = right.mean() >= 0.75;
    match truth {
        Verdict::Structure => {
            findings.check(what, "structure, 3 times in 4", with_interval(right), holds)
        }
        Verdict::Noise => {
            findings.control(what, "noise, 3 times in 4", with_interval(right), holds)
        }
    }
    .number("right", right);
    Ok(())
}

/// The exact SQ oracle of those examples.
pub(super) fn exact(dim: usize, target: impl Function + 'static, noise: f64) -> Result<ExactSq> {
    Ok(ExactSq::new(Distribution::uniform(dim), target, Probability::new(noise)?))
}

/// Algorithm 1 around the query-first learner, at calibrated sizes.
pub(super) fn calibrated_refuter(
    class: Class,
    dim: usize,
    sizes: Calibration,
) -> Result<RefuteByFiltering<QueryFirst>> {
    let learner = QueryFirst {
        guess: Guess::FLIPS,
        examples: Some(sizes.training_examples(class.ln_size(dim))),
        ..QueryFirst::new(class, Tolerance::new(sizes.cut)?, Risk::new(0.1)?)?
    };
    Ok(RefuteByFiltering::calibrated(learner, &Uniform(dim), sizes)?)
}

/// Algorithm 1 around a learner that rejects whatever it cannot learn. It never says noise.
pub(super) fn broken_refuter(
    dim: usize,
    sizes: Calibration,
) -> Result<RefuteByFiltering<IncompleteCheck>> {
    let learner = IncompleteCheck::new(Guess::FLIPS, Promise::new(1.0, 0.2, 0.1)?);
    Ok(RefuteByFiltering::calibrated(learner, &Uniform(dim), sizes)?)
}

/// The MQ-SQ learner of k-parities, with ε = 0.08 and τ = 0.01.
pub(super) fn statistical_learner(k: usize) -> Result<StatisticalParityLearner> {
    Ok(StatisticalParityLearner::new(k, Tolerance::new(0.08)?, Risk::new(0.01)?))
}

/// Proposition 4.3 around that learner, with α = 0.2 and η = 0.05.
pub(super) fn sq_refuter(
    dim: usize,
    k: usize,
) -> Result<RefuteBySimulating<StatisticalParityLearner>> {
    Ok(RefuteBySimulating::new(statistical_learner(k)?, &Distribution::uniform(dim), 0.2, 0.05)?)
}

/// The ways in which an oracle is made to use up its tolerance.
pub(super) fn pushes(seed: Seed) -> [Push; 5] {
    [Push::Up, Push::Down, Push::Alternating, Push::Random(seed), Push::Toward(0.25)]
}

/// The least-squares slope of ln y against ln x.
pub(super) fn log_log_slope(points: &[(f64, f64)]) -> f64 {
    let mean_x = points.iter().map(|(x, _)| x.ln()).sum::<f64>() / points.len() as f64;
    let centred = points.iter().map(|(x, y)| (x.ln() - mean_x, y.ln()));
    centred.clone().map(|(x, y)| x * y).sum::<f64>() / centred.map(|(x, _)| x * x).sum::<f64>()
}

/// The least and the greatest.
pub(super) fn extremes(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let widen = |(low, high): (f64, f64), value| (smaller(low, value), larger(high, value));
    values.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}
