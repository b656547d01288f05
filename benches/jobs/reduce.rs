//! The reductions of the testable-learning paper. No other program runs them.

use anyhow::Result;
use hardcase_cube::{Class, Parity, Probability, Seed, Uniform};
use hardcase_learn::Erm;
use hardcase_learn::testable::QueryFirst;
use hardcase_query::{ExampleOracle, NoisyExamples, Refuter, Risk, Tolerance, Verdict};
use hardcase_reduce::{Calibration, LearnByRefuting, RefuteByFiltering};

use crate::harness::Bench;

pub(crate) fn jobs(bench: &mut Bench) -> Result<()> {
    let (class, delta, noise) = (Class::parity(3), Risk::new(0.1)?, Probability::new(0.2)?);
    let examples = |dim| {
        NoisyExamples::new(Uniform(dim), Parity::new([3, 17, 31], false), noise, Seed::new(0))
    };

    let learner = Erm::new(class, Tolerance::new(0.0375)?, delta);
    let refuter = RefuteByFiltering::new(learner, &Uniform(40), 0.2)?;
    let draw = || examples(40).draw(refuter.examples(40)).unwrap();
    let answer = |verdict| vec![f64::from(verdict == Verdict::Structure)];
    bench.job("Algorithm 1 at the theorem's sizes, n = 40, k = 3", None, |job| {
        let sample = draw();
        job.time(|| refuter.refute(&sample, Seed::new(1)).unwrap(), answer)
    })?;
    bench.job("Algorithm 1, and drawing its sample", None, |job| {
        job.time(|| refuter.refute(&draw(), Seed::new(1)).unwrap(), answer)
    })?;
    bench.job("Corollary 3.4 at calibrated sizes, n = 64, k = 3", None, |job| {
        let training = Calibration::against_fair_coins(0.4)?.training_examples(class.ln_size(64));
        let learner = QueryFirst {
            examples: Some(training),
            ..QueryFirst::new(class, Tolerance::new(0.1)?, delta)?
        };
        let chain = LearnByRefuting::from_testable_calibrated(learner, &Uniform(64), 0.4)?;
        job.time(
            || chain.learn(&mut examples(64), Seed::new(1)).unwrap(),
            |h| vec![h.voters() as f64, h.spent().calls as f64],
        )
    })
}
