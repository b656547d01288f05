use anyhow::Result;
use hardcase_cube::{Class, Concept, Function, KeyedFunction, Probability, Product, Seed, Uniform};
use hardcase_jobs::Chart;
use hardcase_learn::testable::SampledParityLearner;
use hardcase_query::{Outcome, Promise, Rate, Risk, Target, TestableLearner, Verdict};
use hardcase_reduce::{Audit, AuditVerdict, LearnJunta, LearnNoisyParity, RefuteByFiltering};

use super::setup::{check_refuter, log_log_slope, noisy};
use crate::experiment::{Claim, Findings, Settings, runs, with_interval};

pub(super) const CLAIM: Claim = Claim {
    id: "tlq-semi-agnostic",
    title: "The reductions need only c·opt + ε",
    source: "§3.3, Lemma 3.5, Corollary 3.8",
    statement: "One learner is faster at c = 2 than at c = 1, and rejects some marginals. At c = 2 it \
        still gives a learner of noiseless juntas and, at noise rates η with cη + 4ε < 1/2, a \
        refuter and a learner of noisy parities.",
    text: include_str!("semi_agnostic.md"),
    run,
};

const DIM: usize = 40;

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(5e-3);
    findings.parameter("n", DIM).parameter("c", 2);
    audits(settings.seed.child(0), &mut findings)?;
    speed(settings.seed.child(1), &mut findings)?;
    reductions(settings, &mut findings)?;
    findings.note(
        "The learner samples rows, and stops once it has shown that no parity has half the error of \
         its own. The reductions run at the theorem's sizes. It knows only parities, so the junta \
         that it is given is a parity, whose tree is built by Lemma 3.5 all the same.",
    );
    Ok(findings)
}

fn audits(seed: Seed, findings: &mut Findings) -> Result<()> {
    let learner = SampledParityLearner::new(4, Promise::new(2.0, 0.1, 0.1)?);
    let audit = Audit::new(Class::parity(4), DIM);
    let verdict = audit.run(&learner, seed)?.verdict;
    findings.check(
        "Its audit on 4-parities, at c = 2",
        "passed",
        verdict,
        verdict == AuditVerdict::Passed,
    );
    let strict = Audit { promise: Some(Promise::new(1.0, 0.1, 0.1)?), ..audit };
    let verdict = strict.run(&learner, seed)?.verdict;
    findings.control(
        "The same learner, held to c = 1",
        "unsound",
        verdict,
        verdict == AuditVerdict::Unsound,
    );

    // Where 80 of 96 variables are stuck, 70% of the pairs share one bucket. That is over a hundred
    // times the uniform load, and the learner allows 1/δ times.
    let rejected = |free: usize| -> Result<Rate> {
        let rejected = runs(30, seed, |seed| {
            let bias = |i| if i < free { Probability::HALF } else { Probability::ZERO };
            let marginal = Product((0..96).map(bias).collect());
            let coins = KeyedFunction::new(Probability::HALF, seed.child(0));
            let outcome =
                learner.learn(&mut Target::new(marginal, coins, seed.child(1)), seed.child(2))?;
            Ok(matches!(outcome, Outcome::Reject))
        })?;
        Ok(rejected.into_iter().collect())
    };
    let stuck = rejected(16)?;
    let uniform = rejected(96)?;
    let what = "Random labels on 96 variables, of which 80 are always 0";
    findings.check(what, "rejected 9 times in 10", with_interval(stuck), stuck.mean() >= 0.9);
    let what = "Random labels on uniform variables";
    findings.control(what, "seldom rejected", with_interval(uniform), uniform.mean() <= 1.0 / 3.0);
    Ok(())
}

/// Random labels are the worst case, since no good parity ends the search early.
fn speed(seed: Seed, findings: &mut Findings) -> Result<()> {
    let mut chart = Chart::new("variables, n", "steps").log_x().log_y();
    for (c, least, most) in [(1.0, 3.5, 4.5), (2.0, 2.4, 3.3)] {
        let learner = SampledParityLearner::new(4, Promise::new(c, 0.1, 0.1)?);
        let steps = |dim: usize| {
            let coins = KeyedFunction::new(Probability::HALF, seed.child(0));
            let mut access = Target::new(Uniform(dim), coins, seed.child(1));
            Ok((dim as f64, learner.learn_counting(&mut access, seed.child(2))?.1))
        };
        let series = [32, 48, 64, 96].map(steps).into_iter().collect::<Result<Vec<_>>>()?;
        let slope = log_log_slope(&series);
        let limit = 2.0 * (1.0 - (1.0 - 0.475 / c).log2());
        findings
            .check(
                format!("4-parities and random labels, c = {c}: the slope of its steps against n"),
                format!("{least} to {most}, tending to {limit:.2}"),
                format!("{slope:.2}"),
                (least..=most).contains(&slope),
            )
            .number("slope", slope);
        let name = format!("c = {c}");
        chart = chart.line(&name, series.clone()).dots(&name, series);
    }
    findings.figure("The learner's work in its worst case, at two factors.", chart);
    Ok(())
}

fn reductions(settings: Settings, findings: &mut Findings) -> Result<()> {
    let seed = settings.seed.child(2);
    let refuter = |k, epsilon, delta, eta| {
        let learner = SampledParityLearner::new(k, Promise::new(2.0, epsilon, delta)?);
        RefuteByFiltering::new(learner, &Uniform(DIM), eta)
    };
    let careful = refuter(3, 0.07, 0.01, 0.1)?;
    let count = settings.size(20, 100);
    let what = "Algorithm 1 on a 3-parity with 10% noise";
    check_refuter(findings, what, &careful, Verdict::Structure, count, seed.child(0), |seed| {
        noisy(DIM, Class::parity(3).random(DIM, &mut seed.rng())?, 0.1, seed.child(0))
    })?;
    let what = "Algorithm 1 on fair coins";
    check_refuter(findings, what, &careful, Verdict::Noise, count, seed.child(1), |seed| {
        noisy(DIM, false, 0.5, seed)
    })?;

    let rare = Risk::new(1e-6)?;
    let parity = Class::parity(2).random(DIM, &mut seed.child(2).rng())?;
    let learner = LearnNoisyParity::new(refuter(2, 0.07, 0.1, 0.1)?, 2, 0.1, rare)?;
    let found = learner.learn(&mut noisy(DIM, &parity, 0.1, seed.child(3))?, seed.child(4))?;
    findings.check(
        "Corollary 3.8 on a 2-parity with 10% noise",
        format!("variables {:?}", parity.variables()),
        format!("variables {:?}", found.variables()),
        Concept::Parity(found.clone()) == parity,
    );
    let learner = LearnJunta::new(refuter(2, 0.06, 0.1, 0.0)?, 2, 0.24, rare)?;
    let tree = learner.learn(&mut noisy(DIM, &parity, 0.0, seed.child(5))?, seed.child(6))?;
    let is_exact = tree.polynomial() == parity.polynomial();
    let measured = if is_exact { "its exact tree" } else { "another tree" };
    findings.check("Lemma 3.5 on that parity, without noise", "its exact tree", measured, is_exact);
    Ok(())
}
