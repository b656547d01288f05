mod learners;
mod predicted;

use anyhow::Result;
use hardcase_cube::{
    Bits, Class, Concept, Function, LinearSystem, Parity, Probability, Sample, Seed, Uniform,
};
use hardcase_jobs::Chart;
use hardcase_learn::testable::QueryFirst;
use hardcase_query::{ExampleOracle, Metered, Outcome, Rate, Risk, Tolerance};
use hardcase_reduce::{AuditInstance, LearnNoisyParity, Planting, RefuteByFiltering};

use super::setup::{log_log_slope, noisy};
use crate::experiment::{Claim, Findings, Settings, runs, with_interval};
use learners::{Learner, by_flips, exhaustive, query_first, sampled};
use predicted::{Prediction, each_parity, each_variable, rounds_of_sampling};

pub(super) const CLAIM: Claim = Claim {
    id: "tlq-cost",
    title: "The work of four learners on a noisy parity",
    source: "Corollaries 1.3 and 3.8",
    statement: "Queries learn a noisy k-parity in work linear in n, whatever k is, but unsoundly. The \
        work of our three testable learners, one of which uses queries, has an exponent that grows \
        with k. If sparse parity with noise is hard, so does that of every testable learner \
        with c = 1.",
    text: include_str!("text.md"),
    run,
};

const NOISE: f64 = 0.2;
/// How far a slope may lie from its prediction. The predictions for two values of k differ by more.
const BAND: f64 = 0.12;

/// A learner, and how it is measured.
struct Series {
    name: &'static str,
    learner: Learner,
    prediction: Prediction,
    noise: f64,
    sizes: &'static [usize],
    /// The runs at each n and k.
    runs: usize,
}

const SERIES: [Series; 5] = [
    Series {
        name: "queries, unsound",
        learner: by_flips,
        prediction: each_variable,
        noise: NOISE,
        sizes: &[2, 3, 4, 5],
        runs: 10,
    },
    Series {
        name: "exhaustive, c = 1",
        learner: exhaustive,
        prediction: each_parity,
        noise: NOISE,
        sizes: &[2, 3, 4],
        runs: 1,
    },
    Series {
        name: "queries first, c = 1",
        learner: query_first,
        prediction: each_parity,
        noise: NOISE,
        sizes: &[3, 4],
        runs: 1,
    },
    Series {
        name: "queries first, c = 1, with no noise",
        learner: query_first,
        prediction: each_variable,
        noise: 0.0,
        sizes: &[3, 5],
        runs: 4,
    },
    Series {
        name: "sampled, c = 2",
        learner: sampled,
        prediction: rounds_of_sampling,
        noise: NOISE,
        sizes: &[2, 3, 4, 5],
        runs: 150,
    },
];

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(2e-3);
    let dims = settings.size([24, 32, 48, 64, 96], [32, 48, 64, 96, 128]);
    findings.parameter("n", dims).parameter("noise", NOISE);
    let mut chart = Chart::new("variables, n", "work").log_x().log_y();
    for (index, series) in (0..).zip(&SERIES) {
        for &k in series.sizes {
            let seed = settings.seed.child(index).child(k as u64);
            let work = check_slope(series, k, dims, seed, &mut findings)?;
            if k == 4 {
                chart = chart.line(series.name, work.clone()).dots(series.name, work);
            }
        }
    }
    findings.figure(
        "The work on a 4-parity with 20% noise, on logarithmic axes. The two learners with c = 1 coincide.",
        chart,
    );

    let filtered = AuditInstance::filtered();
    let found =
        runs(20, settings.seed, |seed| Ok(trial(by_flips, &filtered, NOISE, 64, 4, seed)?.0))?;
    let found: Rate = found.into_iter().collect();
    let what = "The unsound learner on a filtered instance, where opt = 0";
    findings.control(what, "never finds the parity", with_interval(found), found.hits == 0);
    elimination(settings, &mut findings)?;
    noisy_parity(settings, &mut findings)?;
    findings.note(
        "Each parity is on random variables of the uniform cube, and only it meets the learners' \
         promises. Work is membership queries plus concepts tried or, for the sampled learner, sets \
         listed, buckets visited and matches checked. The false-alarm rate is an estimate.",
    );
    Ok(findings)
}

/// Checks how the work grows with n, and returns its mean at each of the `dims`.
fn check_slope(
    series: &Series,
    k: usize,
    dims: [usize; 5],
    seed: Seed,
    findings: &mut Findings,
) -> Result<Vec<(f64, f64)>> {
    let (mut work, mut found) = (Vec::new(), Vec::new());
    for dim in dims {
        let uniform = AuditInstance::on_marginal("uniform", Uniform(dim));
        let run = |seed| trial(series.learner, &uniform, series.noise, dim, k, seed);
        let results = runs(series.runs, seed.child(dim as u64), run)?;
        let total: f64 = results.iter().map(|run| run.1).sum();
        work.push((dim as f64, total / series.runs as f64));
        found.extend(results.iter().map(|run| run.0));
    }
    let found: Rate = found.into_iter().collect();
    let slope = log_log_slope(&work);
    let predicted = log_log_slope(&dims.map(|dim| (dim as f64, (series.prediction)(dim, k))));
    findings
        .check(
            format!("{}, k = {k}: the slope of its work against n", series.name),
            format!("{predicted:.2} ± {BAND}, finding the parity 9 times in 10"),
            format!("{slope:.2}, finding it in {}", with_interval(found)),
            (slope - predicted).abs() <= BAND && found.mean() >= 0.9,
        )
        .number("slope", slope)
        .number("predicted", predicted);
    Ok(work)
}

/// Whether the learner returns the planted parity, and its work.
fn trial(
    learner: Learner,
    kind: &AuditInstance,
    noise: f64,
    dim: usize,
    k: usize,
    seed: Seed,
) -> Result<(bool, f64)> {
    let variable = (seed.child(0).value() % dim as u128) as usize;
    let planting = Planting::new(&Class::parity(k), dim, k, variable, seed.child(1))?;
    let planting = Planting { noise: Probability::new(noise)?, ..planting };
    let (outcome, work) = learner(&mut *kind.build(&planting, seed.child(2))?, k, seed.child(3))?;
    let Outcome::Accept(h) = outcome else { return Ok((false, work)) };
    Ok((h.into_function().and_then(|h| h.polynomial()) == planting.concept.polynomial(), work))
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
