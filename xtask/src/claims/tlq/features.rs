use anyhow::Result;
use hardcase_cube::{Class, Junta, TruthTable};
use hardcase_jobs::Chart;
use hardcase_query::{Rate, Risk};
use hardcase_reduce::{Calibration, SelectFeature};

use super::setup::{calibrated_refuter, noisy};
use crate::experiment::{Claim, Findings, Settings, runs, with_interval};

pub(super) const CLAIM: Claim = Claim {
    id: "tlq-features",
    title: "A refuter finds relevant variables",
    source: "Definition 3.2, Fact 3.6, Claim 3.7",
    statement: "As more and more leading variables of a junta are replaced by coins, a refuter's rate \
        of saying structure falls from high to low, and it moves only at relevant variables.",
    text: include_str!("features.md"),
    run,
};

const DIM: usize = 32;
const RELEVANT: [usize; 3] = [6, 15, 25];

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(1e-3);
    let count = settings.size(80, 400);
    findings.parameter("dim", DIM).parameter("relevant", RELEVANT).parameter("runs", count);
    let risk = Risk::new(1e-6)?;
    let majority = Junta::new(RELEVANT.into(), TruthTable::from_fn(3, |x| x.count_ones() >= 2)?)?;
    let mut chart = Chart::new("variables replaced by coins, ℓ", "rate of saying structure");
    for (name, sizes, lost_at) in [
        ("Exact refuter", Calibration::noiseless(0.2)?, 7),
        ("Refuter for 30% noise", Calibration::against_fair_coins(0.3)?, 26),
    ] {
        let selector = SelectFeature::new(calibrated_refuter(Class::junta(3), DIM, sizes)?);
        let curve = (0..=DIM).map(|prefix| {
            let seed = settings.seed.child(prefix as u64);
            let mut examples = noisy(DIM, &majority, 0.0, seed.child(0))?;
            Ok(selector.acceptance(&mut examples, prefix, count, seed.child(1))?)
        });
        let curve = curve.collect::<Result<Vec<Rate>>>()?;
        // A stretch is level if, wherever it is cut, the pooled rates on the two sides have a value in common.
        let steps_at = |rates: &[Rate], cut: usize| {
            let [before, after] = [&rates[..cut], &rates[cut..]].map(|side| {
                Rate { hits: side.iter().map(|rate| rate.hits).sum(), trials: count * side.len() }
                    .interval(risk)
            });
            before.start() > after.end() || after.start() > before.end()
        };
        let level = |rates: &[Rate]| (1..rates.len()).all(|cut| !steps_at(rates, cut));
        let [a, b, c] = RELEVANT.map(|variable| variable + 1);
        let stretches = [&curve[..a], &curve[a..b], &curve[b..c], &curve[c..]];
        let means = stretches.map(|rates| {
            format!("{:.2}", rates.iter().map(|rate| rate.mean()).sum::<f64>() / rates.len() as f64)
        });
        let what = format!("{name}: the four stretches that the relevant variables divide");
        let holds = stretches.into_iter().all(level);
        findings
            .check(what, "each is level", format!("means {}", means.join(", ")), holds)
            .number("rates", &curve);
        let step = &curve[lost_at - 1..=lost_at];
        let ends = format!("{} to {}", with_interval(step[0]), with_interval(step[1]));
        findings.control(format!("{name}: at ℓ = {lost_at}"), "a step", ends, !level(step));

        let found = runs(count / 4, settings.seed.child(100), |seed| {
            let mut examples = noisy(DIM, &majority, 0.0, seed.child(0))?;
            Ok(selector.find(&mut examples, risk, seed.child(1))?)
        })?;
        let relevant: Rate = found.iter().map(|variable| RELEVANT.contains(variable)).collect();
        let what = format!("{name}: the variable selected is relevant");
        findings
            .check(what, "always", with_interval(relevant), relevant.hits == relevant.trials)
            .number("rate", relevant);
        chart = chart
            .line(name, (0..).zip(&curve).map(|(prefix, rate)| (f64::from(prefix), rate.mean())));
    }
    findings.figure(
        "The target is the majority of x₆, x₁₅ and x₂₅. The exact refuter loses it with the first of \
         them, at ℓ = 7, and the tolerant one with the last, at ℓ = 26.",
        chart,
    );
    findings.note(format!(
        "Both refuters are Algorithm 1 for 3-juntas of {DIM} variables at calibrated sizes, run \
         {count} times at each ℓ."
    ));
    Ok(findings)
}
