use anyhow::Result;
use hardcase_cube::{
    Batch, Bits, Class, Concept, Conjunction, Function, KeyedFunction, Probability, Sample, Seed,
    Sign, TruthTable, Uniform, Xor,
};
use hardcase_jobs::Chart;
use hardcase_learn::{
    BlancLangeQiaoTan, GopalanKalaiKlivans, HashedFinder, Influences, JuntaLearner,
    KushilevitzMansour,
};
use hardcase_query::statistical::{
    Adversarial, Distribution, ExactMqSq, MqSqCost, MqSqMeter, MqSqOracle, Push, SampledMqSq,
};
use hardcase_query::{Risk, Target, Tolerance};
use hardcase_search::Search;
use rayon::prelude::*;

use crate::experiment::{Claim, Findings, Settings, larger, runs, smaller};

pub(super) const CLAIM: Claim = Claim {
    id: "tlq-learners",
    title: "The classic query learners run on MQ-SQ queries",
    source: "§1.1, §4.2",
    statement: "Influence estimation, junta learning, Kushilevitz–Mansour and Blanc–Lange–Qiao–Tan \
                all succeed through the MQ-SQ oracle alone, and Gopalan–Kalai–Klivans comes within \
                ε of the best tree of the same depth when the labels are corrupted.",
    text: include_str!("learners.md"),
    run,
};

const DIM: usize = 64;
const EPSILON: f64 = 0.05;

/// One run of a case: the figure that is judged, and what informs it.
#[derive(Default)]
struct Run {
    error: f64,
    cost: Option<MqSqCost>,
    losses: Vec<f64>,
}

/// A learner on a kind of target. The error must be at most `bound`, or above it in a control.
struct Case {
    what: &'static str,
    measure: &'static str,
    bound: f64,
    control: bool,
    run: fn(Seed) -> Result<Run>,
}

const fn case(
    what: &'static str,
    measure: &'static str,
    bound: f64,
    run: fn(Seed) -> Result<Run>,
) -> Case {
    Case { what, measure, bound, control: false, run }
}

const EXCESS: &str = "error above the best tree's";
const CASES: [Case; 8] = [
    case(
        "Influences of a 5-junta, answers off by τ = 0.01",
        "largest error",
        0.04 + 1e-12,
        influences,
    ),
    case("Junta learner on a 5-junta", "error", 0.0, junta),
    case("Kushilevitz–Mansour on a tree of 8 leaves", "error", 0.0, |seed| {
        fourier(&planted(3, DIM, seed)?, seed)
    }),
    case("Blanc–Lange–Qiao–Tan on a tree of 16 leaves", "error", 0.01, |seed| tree(16, seed)),
    case("Gopalan–Kalai–Klivans, 16 leaves, 10% of labels flipped", EXCESS, EPSILON, |seed| {
        descent(KeyedFunction::new(Probability::new(0.1)?, seed.child(9)), seed)
    }),
    case(
        "Gopalan–Kalai–Klivans, 16 leaves, an eighth of the cube negated",
        EXCESS,
        EPSILON,
        |seed| descent(Conjunction::new([(0, true), (1, false), (2, true)]), seed),
    ),
    Case {
        control: true,
        ..case("Kushilevitz–Mansour on a random function", "error", 0.45, |seed| {
            fourier(&KeyedFunction::new(Probability::HALF, seed.child(9)), seed)
        })
    },
    Case {
        control: true,
        ..case("Blanc–Lange–Qiao–Tan allowed 4 of the 16 leaves", "error", 0.1, |seed| {
            tree(4, seed)
        })
    },
];

fn run(settings: Settings) -> Result<Findings> {
    let count = settings.size(1, 10);
    let results = CASES
        .par_iter()
        .enumerate()
        .with_max_len(1)
        .map(|(i, case)| runs(count, settings.seed.child(i as u64), case.run));
    let results: Vec<Vec<Run>> = results.collect::<Result<_>>()?;

    let mut findings = Findings::new(1e-3 * count as f64);
    findings.parameter("dim", DIM).parameter("epsilon", EPSILON).parameter("runs", count);
    let mut costs = Vec::new();
    let mut chart = Chart::new("round", "E|P − F|");
    for (Case { what, measure, bound, control, .. }, runs) in CASES.iter().zip(&results) {
        let errors = runs.iter().map(|run| run.error);
        if *control {
            let least = errors.fold(f64::MAX, smaller);
            findings
                .control(
                    what,
                    format!("{measure} > {bound}"),
                    format!("{least:.4}"),
                    least > *bound,
                )
                .number("least", least);
            continue;
        }
        let worst = errors.fold(f64::MIN, larger);
        findings
            .check(what, format!("{measure} ≤ {bound:.2}"), format!("{worst:.4}"), worst <= *bound)
            .number("worst", worst);
        if let Some(cost) = runs[0].cost {
            let [i, ii, iii, iv, v] = cost.by_type.map(|count| count.to_string());
            let tolerance = format!("{:.1e}", cost.finest_tolerance.map_or(1.0, Tolerance::get));
            let norm = format!("2^{}", cost.largest_collision_probability.log2());
            costs.push([what.to_string(), i, ii, iii, iv, v, tolerance, norm]);
        }
        if let Some((_, name)) = what.split_once(", ").filter(|_| !runs[0].losses.is_empty()) {
            let losses = [1.0].into_iter().chain(runs[0].losses.iter().copied());
            chart = chart.line(name, (0..).map(f64::from).zip(losses));
        }
    }
    findings.table(
        "Queries of one run, by type",
        ["case", "I", "II", "III", "IV", "V", "finest τ", "largest ‖D*‖₂²"],
        costs,
    );
    findings.figure("The loss that Gopalan–Kalai–Klivans minimises", chart);
    findings.note(format!(
        "Runs of each case: {count}. The worst is shown. There are {DIM} variables, except for \
         Gopalan–Kalai–Klivans, which has 32 and asks membership queries. \
         The best tree is the better of the planted one and that which an exact search finds."
    ));
    findings.note(
        "Influences face an exact oracle with every answer \
         moved by its whole tolerance. The junta learner's oracle samples as much as Hoeffding's bound \
         asks. The other sizes are calibrated, far below the theorems', so the false-alarm rate is an \
         estimate.",
    );
    Ok(findings)
}

fn planted(depth: usize, dim: usize, seed: Seed) -> Result<Concept> {
    Ok(Class::tree(depth).random(dim, &mut seed.rng())?)
}

fn access(dim: usize, target: &dyn Function, seed: Seed) -> Target<Uniform, &dyn Function> {
    Target::new(Uniform(dim), target, seed.child(0))
}

fn adversary(
    dim: usize,
    target: impl Function + 'static,
    seed: Seed,
) -> MqSqMeter<impl MqSqOracle> {
    let exact = ExactMqSq::new(Distribution::uniform(dim), target);
    MqSqMeter::new(Adversarial::new(exact, Push::Random(seed.child(1))))
}

fn fresh(dim: usize, target: &dyn Function, seed: Seed) -> Sample {
    Sample::labelled_by(Batch::uniform(dim, 1 << 16, &mut seed.child(3).rng()), target)
}

fn scored(hypothesis: &dyn Function, target: &dyn Function, cost: MqSqCost, seed: Seed) -> Run {
    Run {
        error: fresh(DIM, target, seed).error_rate(hypothesis),
        cost: Some(cost),
        ..Run::default()
    }
}

fn influences(seed: Seed) -> Result<Run> {
    let table = TruthTable::new(Bits::uniform(32, &mut seed.rng()))?;
    let truth = table.influences().into_iter().chain(std::iter::repeat(0.0));
    let oracle = &mut adversary(DIM, hardcase_cube::Junta::new((0..5).collect(), table)?, seed);
    let found = Influences::estimate(oracle, &Conjunction::default(), Tolerance::new(0.01)?)?;
    let error = found.values.iter().zip(truth).map(|(a, b)| (a - b).abs()).fold(0.0, larger);
    Ok(Run { error, cost: Some(oracle.spent()), ..Run::default() })
}

fn junta(seed: Seed) -> Result<Run> {
    let target = Class::junta(5).random(DIM, &mut seed.rng())?;
    let sampled = SampledMqSq::new(access(DIM, &target, seed), Risk::new(1e-6)?, seed.child(1));
    let oracle = &mut MqSqMeter::new(sampled);
    let junta = JuntaLearner::new(5)?.learn(oracle)?;
    Ok(scored(&junta, &target, oracle.spent(), seed))
}

fn fourier(target: &dyn Function, seed: Seed) -> Result<Run> {
    let sampled = SampledMqSq::calibrated(access(DIM, target, seed), 1 << 14, 64, seed.child(1));
    let oracle = &mut MqSqMeter::new(sampled);
    let search = KushilevitzMansour::calibrated(Tolerance::new(0.2)?, 16_000)?;
    let found = search.coefficients(oracle, seed.child(2))?;
    Ok(scored(&Sign(found), target, oracle.spent(), seed))
}

fn tree(size: usize, seed: Seed) -> Result<Run> {
    let target = planted(4, DIM, seed)?;
    let sampled = SampledMqSq::calibrated(access(DIM, &target, seed), 1024, 256, seed.child(1));
    let oracle = &mut MqSqMeter::new(sampled);
    let learner = BlancLangeQiaoTan { size, depth: 6, cut: Tolerance::new(0.1)?, width: None };
    let tree = learner.learn(oracle)?;
    Ok(scored(&tree, &target, oracle.spent(), seed))
}

fn descent(corruption: impl Function, seed: Seed) -> Result<Run> {
    let target = Xor(planted(4, 32, seed)?, corruption);
    let oracle =
        &mut SampledMqSq::calibrated(access(32, &target, seed), 1 << 14, 64, seed.child(1));
    let learner = GopalanKalaiKlivans { size: 16, rounds: 8, accuracy: Tolerance::new(0.01)? };
    let found = learner.learn(oracle, &HashedFinder::new(Tolerance::new(0.03)?)?, seed.child(2))?;
    let error = excess(&found.hypothesis, &target.0, 4, &fresh(32, &target, seed))?;
    Ok(Run { error, cost: None, losses: found.losses })
}

/// The error of `hypothesis` above that of the best tree of this depth. Corruption may have made
/// another tree better than the planted one, so a part of the sample is searched for it.
fn excess(hypothesis: &Sign, planted: &Concept, depth: usize, sample: &Sample) -> Result<f64> {
    let best = Search::new(Class::tree(depth))
        .best(&sample.slice(0..sample.len().min(4096)), &hardcase_search::Control::new())?
        .concept;
    Ok(sample.error_rate(hypothesis) - sample.error_rate(&best).min(sample.error_rate(planted)))
}
