use anyhow::Result;
use hardcase_cube::{Conjunction, KeyedFunction, Marginal, Probability, Product, Uniform};
use hardcase_jobs::Chart;
use hardcase_query::{ExampleOracle, NoisyExamples, Risk, bounds};
use hardcase_reduce::{Filtered, LabelledLaw, concentration_radius};

use super::setup::{extremes, log_log_slope};
use crate::experiment::{Claim, Findings, Settings, larger, runs};

pub(super) const CLAIM: Claim = Claim {
    id: "tlq-filter",
    title: "The filtered distribution",
    source: "Definition 3.1, Lemma 3.2, Claim 3.3",
    statement: "Keeping the examples that agree with a random function f gives the stated \
        distribution. The fraction kept stays near p(1 − p), and a concept is as near to f as it \
        was to the labels, both to within about 2^(−n/2).",
    text: include_str!("filter.md"),
    run,
};

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(1e-5);
    mass_function(settings, &mut findings)?;
    concentration(settings, &mut findings)?;
    findings
        .note("The labels are x₀ ∧ x₁ with 20% noise. On the uniform cube that gives p = 0.35.");
    Ok(findings)
}

fn labels() -> Result<(Conjunction, Probability)> {
    Ok((Conjunction::new([(0, true), (1, true)]), Probability::new(0.2)?))
}

fn mass_function(settings: Settings, findings: &mut Findings) -> Result<()> {
    let ((g, noise), seed) = (labels()?, settings.seed.child(0));
    let biases = [0.6, 0.5, 0.3, 0.45, 0.7].map(Probability::new);
    let marginal = Product(biases.into_iter().collect::<Result<_, _>>()?);
    let law = LabelledLaw::new(&marginal, &g, noise)?;
    let p = Probability::new(law.bias())?;
    let f = KeyedFunction::new(p, seed.child(0));

    let count = settings.size(1 << 21, 1 << 24);
    findings.parameter("examples", count);
    let mut source = NoisyExamples::new(&marginal, &g, noise, seed.child(1));
    let unfiltered = source.draw(count)?;
    let filtered = Filtered::new(source, f, p, seed.child(2)).draw(count)?;
    let predicted = law.filter(&f)?;
    let radius = bounds::hoeffding_radius(count, Risk::new(1e-6)?.split(32));
    let [gap, control] = [filtered, unfiltered].map(|sample| {
        let mut gaps = predicted.masses().to_vec();
        sample.points().to_rows().iter().for_each(|&x| gaps[x as usize] -= 1.0 / count as f64);
        extremes(gaps.iter().map(|gap| gap.abs())).1
    });
    findings
        .check(
            format!("Largest gap between frequency and D(x), over 32 points and {count} examples"),
            format!("at most {radius:.4}"),
            format!("{gap:.4}"),
            gap <= radius,
        )
        .number("gap", gap)
        .number("radius", radius);
    let what = "The same without the filter";
    let bound = format!("above {radius:.4}");
    findings.control(what, bound, format!("{control:.4}"), control > radius).number("gap", control);
    Ok(())
}

fn concentration(settings: Settings, findings: &mut Findings) -> Result<()> {
    let ((g, noise), draws) = (labels()?, settings.size(100, 400));
    findings.parameter("draws", draws);
    let mut typical = [Vec::new(), Vec::new()];
    let mut worst = [0.0f64; 2];
    for dim in (8..=settings.size(18, 20)).step_by(2) {
        let law = LabelledLaw::new(&Uniform(dim), &g, noise)?;
        let p = law.bias();
        let error = law.error_of(&g);
        let deviations = runs(draws, settings.seed.child(dim as u64), |seed| {
            let f = KeyedFunction::new(Probability::new(p)?, seed);
            let filtered = law.filter(&f)?;
            Ok([filtered.normaliser() - p * (1.0 - p), filtered.distance(&f, &g) - error])
        })?;
        let radius = concentration_radius(Uniform(dim).collision_probability(), Risk::new(1e-9)?);
        for (i, radius) in [radius, radius / (p * (1.0 - p))].into_iter().enumerate() {
            let sizes = deviations.iter().map(|pair| pair[i].abs());
            worst[i] = larger(worst[i], extremes(sizes.clone()).1 / radius);
            typical[i].push(((dim as f64).exp2(), sizes.sum::<f64>() / draws as f64));
        }
    }

    let mut chart = Chart::new("variables, n", "mean deviation").log_y();
    let names = ["Z from p(1 − p)", "the concept's error from 0.2"];
    for ((name, typical), worst) in names.into_iter().zip(typical).zip(worst) {
        let what = format!("Deviation of {name}, as a share of its bound, in the worst draw of f");
        findings
            .check(what, "at most 1", format!("{worst:.2}"), worst <= 1.0)
            .number("share", worst);
        let slope = log_log_slope(&typical);
        let what = "Its rate of decay";
        let measured = format!("2^({slope:.3}·n)");
        findings
            .check(what, "2^(−n/2), to 0.1 in the exponent", measured, (slope + 0.5).abs() <= 0.1)
            .number("slope", slope);
        let (size, first) = typical[0];
        chart =
            chart.dots(name, typical.iter().map(|&(points, mean)| (points.log2(), mean))).dashes(
                name,
                typical.iter().map(|&(points, _)| (points.log2(), first * (size / points).sqrt())),
            );
    }
    findings.figure(format!("{draws} draws of f at each n. The dashes fall as 2^(−n/2)."), chart);
    Ok(())
}
