use anyhow::Result;
use hardcase_cube::{Class, Concept, Function, Parity, Uniform};
use hardcase_jobs::Chart;
use hardcase_learn::testable::QueryFirst;
use hardcase_query::statistical::{Distribution, ExactMqSq, MqSqLearner, MqSqMeter, MqSqOracle};
use hardcase_query::{Metered, Outcome, Rate, Risk, Tolerance};
use hardcase_reduce::{LearnNoisyParity, RefuteByFiltering, SimulatedMqSq};
use rayon::prelude::*;

use super::setup::{exact, log_log_slope, noisy, statistical_learner};
use crate::experiment::{Claim, Findings, Settings, runs, with_interval};

pub(super) const CLAIM: Claim = Claim {
    id: "tlq-cost",
    title: "Queries do not speed up testable learning",
    source: "Corollaries 1.3 and 3.8",
    statement: "A testable learner's work is linear in n on uniform data, where queries help, but \
        grows as nᵏ on filtered instances. One that did better would solve sparse parity with noise \
        just as fast.",
    run,
};

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(1e-4);
    let dims = settings.size(&[32, 48, 64, 96][..], &[32, 48, 64, 96, 128, 192]);
    let mut chart = Chart::new("variables, n", "MQ-SQ queries").log_x().log_y();
    for k in [2, 3] {
        let learner = statistical_learner(k)?;
        // The queries that it takes to return the parity.
        let work = |oracle: &mut dyn MqSqOracle, parity: &Concept| -> Result<f64> {
            let mut meter = MqSqMeter::new(oracle);
            let outcome = learner.learn(&mut meter, settings.seed)?;
            let right = match outcome {
                Outcome::Accept(h) => {
                    h.into_function().and_then(|h| h.polynomial()) == parity.polynomial()
                }
                Outcome::Reject => false,
            };
            Ok(if right { meter.spent().queries() as f64 } else { f64::NAN })
        };
        let both = |&dim: &usize| {
            // The worst case: the last set that a search reaches.
            let parity = Concept::Parity(Parity::new(dim - k..dim, false));
            let mut uniform = ExactMqSq::new(Distribution::uniform(dim), parity.clone());
            let mut filtered =
                SimulatedMqSq::new(exact(dim, parity.clone(), 0.0)?, learner.tolerance())?;
            let n = dim as f64;
            Ok(((n, work(&mut uniform, &parity)?), (n, work(&mut filtered, &parity)?)))
        };
        let (uniform, filtered): (Vec<_>, Vec<_>) =
            dims.par_iter().map(both).collect::<Result<_>>()?;
        let easy = log_log_slope(&uniform);
        let hard = log_log_slope(&filtered);
        let what = format!("{k}-parities, filtered: slope of work against n");
        findings.check(
            what,
            format!("{k} ± 0.1"),
            format!("{hard:.2}"),
            (hard - k as f64).abs() <= 0.1,
        );
        let what = format!("{k}-parities, uniform: the same learner");
        findings.control(what, "at most 1", format!("{easy:.2}"), easy <= 1.0);
        let name = format!("k = {k}, filtered");
        chart = chart.line(&name, filtered.clone()).dots(&name, filtered);
        if k == 3 {
            chart =
                chart.line("either k, uniform", uniform.clone()).dots("either k, uniform", uniform);
        }
    }
    findings.figure("The work of one testable learner, on logarithmic axes.", chart);
    noisy_parity(settings, &mut findings)?;
    findings.note(
        "Work is counted in queries to the MQ-SQ oracle, and counts only if the learner returns the \
         planted parity. Both kinds of instance have the same noiseless parity, on the last k \
         variables. The filtered instances are answered as in Lemmas 4.1 and 4.2. This shows \
         one learner at finite sizes: the corollaries cover all learners, if noisy parity is hard.",
    );
    Ok(findings)
}

fn noisy_parity(settings: Settings, findings: &mut Findings) -> Result<()> {
    let dim = 40;
    let class = Class::parity(3);
    let eta = 0.2;
    let testable = QueryFirst::new(class, Tolerance::new(0.0375)?, Risk::new(0.1)?)?;
    let refuter = RefuteByFiltering::new(testable, &Uniform(dim), eta)?;
    let learner = LearnNoisyParity::new(refuter, class.k, eta, Risk::new(1e-6)?)?;
    let results = runs(settings.size(4, 20), settings.seed, |seed| {
        let parity = class.random(dim, &mut seed.rng())?;
        let mut examples = Metered::new(noisy(dim, &parity, eta, seed.child(0))?);
        let found = Concept::Parity(learner.learn(&mut examples, seed.child(1))?);
        Ok((found == parity, examples.spent().examples))
    })?;
    let right: Rate = results.iter().map(|result| result.0).collect();
    let examples = results.iter().map(|result| result.1).sum::<usize>() / results.len();
    findings.check(
        "A 3-parity of 40 variables with 20% noise, through Algorithm 1 at the theorem's sizes",
        "recovered from examples alone",
        format!("{}, from {examples} examples on average", with_interval(right)),
        right.hits == right.trials,
    );
    Ok(())
}
