use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::Result;
use hardcase_cube::{
    Batch, Bits, Class, Concept, Function, LinearSystem, Parity, Probability, Sample, Seed, Uniform,
};
use hardcase_jobs::Chart;
use hardcase_learn::Erm;
use hardcase_learn::testable::{QueryFirst, SampledParityLearner};
use hardcase_query::classes::{ConceptClass, Members};
use hardcase_query::{
    ExampleOracle, MembershipOracle, Metered, Outcome, Promise, QueryAccess, Rate, Risk,
    TestableLearner, Tolerance,
};
use hardcase_reduce::{AuditInstance, LearnNoisyParity, Planting, RefuteByFiltering};

use super::setup::{log_log_slope, noisy};
use crate::experiment::{Claim, Findings, Settings, runs, with_interval};

pub(super) const CLAIM: Claim = Claim {
    id: "tlq-cost",
    title: "The work of three learners on a noisy parity",
    source: "Corollaries 1.3 and 3.8",
    statement: "Queries learn a noisy k-parity in work linear in n, whatever k is, but unsoundly. The \
        work of our two testable learners, with c = 1 and c = 2, has an exponent that grows \
        with k. If sparse parity with noise is hard, so does that of every testable learner \
        with c = 1, even with queries.",
    text: include_str!("cost.md"),
    run,
};

const NOISE: f64 = 0.2;
/// The random points at which the query learner flips each variable.
const FLIPPED: usize = 256;

/// Learns a parity of at most k variables, and says how much work that was.
type Learner = fn(&mut dyn QueryAccess, usize, Seed) -> Result<(Outcome, f64)>;

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(2e-3);
    let dims = settings.size([24, 32, 48, 64, 96], [32, 48, 64, 96, 128]);
    findings.parameter("n", dims).parameter("noise", NOISE);
    let mut chart = Chart::new("variables, n", "work").log_x().log_y();
    // Each learner with its k, its runs at each n, and the least and greatest slope predicted.
    let by_queries = |k| ("queries, unsound", by_flips as Learner, k, 10, [0.9, 1.1]);
    let listing =
        |k| ("exhaustive, c = 1", exhaustive as Learner, k, 1, [-0.25, 0.25].map(|d| k as f64 + d));
    let sampling = |k, count| {
        ("sampled, c = 2", sampled as Learner, k, count, [0.5, 0.85].map(|s| s * k as f64))
    };
    let cases = [
        by_queries(2),
        by_queries(4),
        by_queries(6),
        listing(2),
        listing(4),
        sampling(2, 400),
        sampling(4, 100),
        sampling(6, 24),
    ];
    let mut sampled_slopes = Vec::new();
    for (index, (name, learner, k, count, [least, most])) in (0..).zip(cases) {
        let mut series = Vec::new();
        let mut found = Vec::new();
        for dim in dims {
            let seed = settings.seed.child(index).child(dim as u64);
            let uniform = AuditInstance::on_marginal("uniform", Uniform(dim));
            let results = runs(count, seed, |seed| trial(learner, &uniform, dim, k, seed))?;
            series.push((dim as f64, results.iter().map(|run| run.1).sum::<f64>() / count as f64));
            found.extend(results.iter().map(|run| run.0));
        }
        let found: Rate = found.into_iter().collect();
        let slope = log_log_slope(&series);
        findings
            .check(
                format!("{name}, k = {k}: the slope of its work against n"),
                format!("{least:.2} to {most:.2}, finding the parity 9 times in 10"),
                format!("{slope:.2}, finding it in {}", with_interval(found)),
                (least..=most).contains(&slope) && found.mean() >= 0.9,
            )
            .number("slope", slope);
        if name.starts_with("sampled") {
            sampled_slopes.push(slope);
        }
        if k == 4 {
            chart = chart.line(name, series.clone()).dots(name, series);
        }
    }
    let what = "The sampled learner's slopes at k = 2, 4 and 6";
    findings.check(what, "growing", format!("{sampled_slopes:.2?}"), sampled_slopes.is_sorted());
    findings.figure(
        "The work of three learners on a 4-parity with 20% noise, on logarithmic axes.",
        chart,
    );

    let filtered = AuditInstance::filtered();
    let found = runs(20, settings.seed, |seed| Ok(trial(by_flips, &filtered, 64, 4, seed)?.0))?;
    let found: Rate = found.into_iter().collect();
    let what = "The query learner on a filtered instance, where opt = 0";
    findings.control(what, "never finds the parity", with_interval(found), found.hits == 0);
    elimination(settings, &mut findings)?;
    noisy_parity(settings, &mut findings)?;
    findings.note(
        "Each parity is on random variables of the uniform cube. Work is membership queries for the \
         first learner, concepts tried for the second, and sets listed, buckets visited and matches \
         checked for the third, whose slope should tend to ⌈k/2⌉ + ⌊k/2⌋·log₂(1/0.8): 1.32, 2.64 and \
         3.97. It promises 2·opt + 0.05, which only the planted parity meets. These are upper bounds, at finite sizes. \
         The lower bound is conditional on the hardness of sparse parity with noise, and no \
         experiment shows it.",
    );
    Ok(findings)
}

/// Whether the learner returns the planted parity, and its work.
fn trial(
    learner: Learner,
    kind: &AuditInstance,
    dim: usize,
    k: usize,
    seed: Seed,
) -> Result<(bool, f64)> {
    let variable = (seed.child(0).value() % dim as u128) as usize;
    let planting = Planting::new(&Class::parity(k), dim, k, variable, seed.child(1))?;
    let planting = Planting { noise: Probability::new(NOISE)?, ..planting };
    let (outcome, work) = learner(&mut *kind.build(&planting, seed.child(2))?, k, seed.child(3))?;
    let Outcome::Accept(h) = outcome else { return Ok((false, work)) };
    Ok((h.into_function().and_then(|h| h.polynomial()) == planting.concept.polynomial(), work))
}

/// Takes the variables whose flip usually changes the label.
fn by_flips(access: &mut dyn QueryAccess, _: usize, seed: Seed) -> Result<(Outcome, f64)> {
    let points = Batch::uniform(access.dim(), FLIPPED, &mut seed.rng());
    let mut access = Metered::new(access);
    let labels = access.query(&points)?;
    let mut variables = Vec::new();
    for i in 0..points.dim() {
        let mut flipped = points.clone();
        flipped.flip(i);
        if 2 * access.query(&flipped)?.distance(&labels) > FLIPPED {
            variables.push(i);
        }
    }
    let errors = Parity::new(variables.clone(), false).eval(&points).distance(&labels);
    let parity = Parity::new(variables, 2 * errors > FLIPPED);
    Ok((Outcome::Accept(Box::new(parity)), access.spent().queries as f64))
}

/// Parities, with a count of the members that a learner takes.
struct Counted(Class, AtomicUsize);

impl ConceptClass for Counted {
    fn k(&self) -> usize {
        self.0.k
    }

    fn members(&self, dim: usize, size: usize) -> Members<'_> {
        Box::new(self.0.members(dim, size).inspect(|_| _ = self.1.fetch_add(1, Relaxed)))
    }

    fn ln_size(&self, dim: usize) -> f64 {
        self.0.ln_size(dim)
    }
}

fn exhaustive(access: &mut dyn QueryAccess, k: usize, seed: Seed) -> Result<(Outcome, f64)> {
    let class = Counted(Class::parity(k), AtomicUsize::new(0));
    let outcome = Erm::new(&class, Tolerance::new(0.25)?, Risk::new(1e-6)?).learn(access, seed)?;
    Ok((outcome, class.1.into_inner() as f64))
}

fn sampled(access: &mut dyn QueryAccess, k: usize, seed: Seed) -> Result<(Outcome, f64)> {
    Ok(SampledParityLearner::new(k, Promise::new(2.0, 0.05, 0.01)?).learn_counting(access, seed)?)
}

/// Noise is what makes the problem hard.
fn elimination(settings: Settings, findings: &mut Findings) -> Result<()> {
    const DIM: usize = 96;
    let solved = |noise| -> Result<Rate> {
        let solved = runs(20, settings.seed, |seed| {
            let parity = Class::parity(6).random(DIM, &mut seed.rng())?;
            let sample = noisy(DIM, &parity, noise, seed.child(0))?.draw(DIM + 30)?;
            Ok(Concept::Parity(eliminate(&sample)) == parity)
        })?;
        Ok(solved.into_iter().collect())
    };
    let clean = solved(0.0)?;
    let with_noise = solved(NOISE)?;
    findings.control(
        "Gaussian elimination on n + 30 examples of a 6-parity of 96 variables",
        "always right without noise, and never with it",
        format!("{} without, {} with", with_interval(clean), with_interval(with_noise)),
        clean.hits == clean.trials && with_noise.hits == 0,
    );
    Ok(())
}

/// The parity that fits the first independent examples. The last unknown is its negation.
fn eliminate(sample: &Sample) -> Parity {
    let dim = sample.dim();
    let mut system = LinearSystem::new(dim + 1);
    for (point, label) in sample.points().points().zip(sample.labels().iter()) {
        system.insert(&Bits::from_ones(dim + 2, point.ones().chain([dim])), label);
    }
    let solution = system.solution();
    Parity::new(solution.ones().filter(|&i| i < dim), solution.get(dim))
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
