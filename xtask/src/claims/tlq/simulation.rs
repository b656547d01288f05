use anyhow::Result;
use hardcase_cube::{Bits, Conjunction, KeyedFunction, Marginal, Probability, Uniform};
use hardcase_jobs::Chart;
use hardcase_query::statistical::{Distribution, ExactMqSq, MqSq, MqSqOracle, Permutation, Test};
use hardcase_query::{Risk, Tolerance};
use hardcase_reduce::{LabelledLaw, SimulatedMqSq, simulation_radius};

use super::setup::{exact, extremes};
use crate::experiment::{Claim, Findings, Settings, larger, runs, smaller};

pub(super) const CLAIM: Claim = Claim {
    id: "tlq-simulation",
    title: "MQ-SQ queries can be simulated",
    source: "Definition 4.1, Lemmas 4.1 and 4.2",
    statement: "Each of the five types of query about a random function and its filtered distribution \
        can be answered from ordinary statistical queries, without drawing the function, as \
        long as the query's distribution is spread out.",
    text: include_str!("simulation.md"),
    run,
};

const TYPES: [&str; 5] = ["Type I", "Type II", "Type III", "Type IV", "Type V"];

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(1e-5);
    let g = Conjunction::new([(0, true), (1, true)]);
    let noise = 0.2;
    let draws = settings.size(10, 30);
    let risk = Risk::new(1e-8)?;
    let tau = Tolerance::new(0.01)?;
    let test = Test::accepts(g.clone());
    let mut series = [(); 5].map(|()| Vec::new());
    let mut worst = [0.0f64; 5];
    let mut zero_share = f64::INFINITY;
    let most = settings.size(18, 20);
    findings.parameter("n", [12, most]).parameter("draws", draws);
    let mut point_gap = f64::INFINITY;
    let mut point_share = f64::INFINITY;
    for dim in (12..=most).step_by(2) {
        let law = LabelledLaw::new(&Uniform(dim), &g, Probability::new(noise)?)?;
        let half = Distribution::subcube(dim, Conjunction::new([(0, true)]))?;
        let point = Distribution::subcube(dim, Conjunction::new((0..dim).map(|i| (i, true))))?;
        let shift = Permutation::shift(Bits::from_ones(dim, [1, 7]))?;
        let queries = [
            MqSq::ChosenLabel(&half, &test),
            MqSq::ChosenPair(&half, &test, &shift),
            MqSq::Marginal(&test),
            MqSq::Label(&test),
            MqSq::Pair(&test, &shift),
            MqSq::ChosenLabel(&point, &test),
        ];
        let simulated =
            SimulatedMqSq::new(exact(dim, g.clone(), noise)?, tau)?.answer(&queries, tau)?;
        let answers = runs(draws, settings.seed.child(dim as u64), |seed| {
            let f = KeyedFunction::new(Probability::new(law.bias())?, seed);
            Ok(ExactMqSq::new(Distribution::any(law.filter(&f)?), f).answer(&queries, tau)?)
        })?;
        let gaps = |i: usize| extremes(answers.iter().map(|truth| (truth[i] - simulated[i]).abs()));
        let radius = |i: usize| {
            simulation_radius(queries[i], Uniform(dim).collision_probability(), law.bias(), risk)
        };
        for i in 0..5 {
            series[i].push((dim as f64, gaps(i).1));
            worst[i] = larger(worst[i], gaps(i).1 / radius(i));
            if dim == most {
                let least = extremes(answers.iter().map(|truth| truth[i])).0;
                zero_share = smaller(zero_share, least / radius(i));
            }
        }
        point_gap = smaller(point_gap, gaps(5).0);
        point_share = smaller(point_share, gaps(5).0 / radius(0));
    }

    let mut chart = Chart::new("variables, n", "largest gap").log_y();
    for ((name, series), worst) in TYPES.into_iter().zip(series).zip(worst) {
        let what = format!("{name}: gap to the true answer, as a share of its bound, at worst");
        findings.check(what, "at most 1", format!("{worst:.3}"), worst <= 1.0);
        chart = chart.line(name, series.clone()).dots(name, series);
    }
    findings.control(
        "Type I on a single point, which is a membership query: the same share, at best",
        "above 1",
        format!("{point_share:.1}, a gap of {point_gap:.2}"),
        point_share > 1.0,
    );
    findings.control(
        format!("Answering 0 at n = {most}: the same share, for the type that it suits best"),
        "above 1",
        format!("{zero_share:.2}"),
        zero_share > 1.0,
    );
    findings.figure(
        format!("Simulated against true answers, over {draws} draws of f at each n."),
        chart,
    );
    findings.note(
        "The labels are x₀ ∧ x₁ with 20% noise, and that conjunction is also the test function. True \
         answers come from summing over the whole cube. On the smallest cubes the bound is wider than \
         some of the answers, so the largest cube is the test.",
    );
    Ok(findings)
}
