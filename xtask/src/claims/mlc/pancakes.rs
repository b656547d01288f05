use anyhow::{Context, Result};
use hardcase_gaussian::{
    DataSet, HiddenFamily, Integrable, Preset, SpectralLearner, Split, Variant,
};
use hardcase_jobs::Chart;

use super::shared::{FALSE_ALARMS, VARIANTS, draw, grid, mean, queries, three_classes};
use crate::experiment::{Claim, Findings, Settings, larger};

pub(super) const CLAIM: Claim = Claim {
    id: "mlc-pancakes",
    title: "Matching moments exactly",
    source: "Definitions 5.1 and 5.2, Theorem 5.3",
    statement: "Base distributions that match the Gaussian's moments exactly leak nothing through the class \
                means, and keep a bound at tolerances where the combs have none. Their controls are still easy.",
    text: include_str!("pancakes.md"),
    run,
};

const MATCHED: i32 = 15;
const FINE: f64 = 1e-6;
const ATTACK_DIM: usize = 100;
const ATTACK_ROWS: u64 = 100_000;
/// Combs with teeth about as wide as those of the pancakes.
const COMB_XI: f64 = 0.06;
const SLACK: f64 = 0.01;

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(FALSE_ALARMS);
    let instance = Preset::Pancakes.instance();
    findings
        .parameter("Bases", "the Gaussian outside ±1.5, and 8 and 9 teeth inside")
        .parameter("Matrix", "Equation (1)")
        .parameter("N", instance.dim())
        .parameter("Training rows", Preset::Pancakes.rows())
        .parameter("N and rows of the first-moment attack", (ATTACK_DIM, ATTACK_ROWS));
    moments(instance.family(), &mut findings);
    class_means(instance.family(), settings, &mut findings)?;
    bounds(&mut findings);
    controls(settings, &mut findings)?;
    findings.note(
        "The learner knows the supports of the classes, but neither the direction nor the noise. Its errors are \
         exact, not sampled. The false-alarm rate is an estimate.",
    );
    Ok(findings)
}

fn moments(family: &HiddenFamily, findings: &mut Findings) {
    // The Gaussian's are (t − 1)!! for even t, and 0 for odd t. A gap is measured against the former.
    let gap = |t: i32| {
        let scale: f64 = (1..t).step_by(2).map(f64::from).product();
        let gaussian = if t % 2 == 0 { scale } else { 0.0 };
        let gaps = [0, 1].map(|base| family.bases().mean(base, &[], |z| z.powi(t)) - gaussian);
        larger(gaps[0].abs(), gaps[1].abs()) / scale
    };
    let worst = (1..=MATCHED).map(gap).fold(0.0, larger);
    let what = format!("The largest relative gap from the Gaussian in moments 1 to {MATCHED}");
    findings.check(what, "below 1e-12", format!("{worst:.0e}"), worst < 1e-12).number("gap", worst);
    let next = gap(MATCHED + 1);
    findings
        .control("The gap in the next moment", "above 1e-9", format!("{next:.1e}"), next > 1e-9)
        .number("gap", next);

    let mut chart = Chart::new("v·x", "Density");
    for base in [0, 1] {
        let density = grid(-2.5, 2.5, 2000).map(|z| (z, family.bases().density(base, z)));
        chart = chart.line(&format!("Base distribution {base}"), density);
    }
    findings.figure("The two rows of teeth interlace, and share the Gaussian's tails.", chart);
}

/// The squared cosine of v with the difference between the means of labels 0 and 1.
fn class_means(pancakes: &HiddenFamily, settings: Settings, findings: &mut Findings) -> Result<()> {
    let attack = |family: &HiddenFamily| -> Result<f64> {
        let (source, sample) = draw(family, ATTACK_DIM, ATTACK_ROWS, settings.seed.child(0))?;
        let signs = ndarray::Array1::from_iter(sample.labels.iter().map(|&y| [1.0, -1.0, 0.0][y]));
        let found = signs.dot(&sample.points);
        let hidden = source.direction().context("no direction")?;
        let overlap: f64 = found.iter().zip(hidden).map(|(u, v)| u * v).sum();
        Ok(overlap * overlap / found.dot(&found))
    };
    // A random direction passes 0.25 in 100 dimensions with probability 10⁻⁷.
    let cosine = attack(pancakes)?;
    findings
        .check(
            "Squared cosine of the class means with v",
            "about 1/N, and below 0.25",
            format!("{cosine:.3}"),
            cosine < 0.25,
        )
        .number("squared_cosine", cosine);
    let cosine = attack(&three_classes(1.0, COMB_XI, 1)?)?;
    findings
        .control(
            format!("The same on combs with ξ = {COMB_XI}"),
            "above 0.7",
            format!("{cosine:.3}"),
            cosine > 0.7,
        )
        .number("squared_cosine", cosine);
    Ok(())
}

fn bounds(findings: &mut Findings) {
    let [pancakes, combs] = [Preset::Pancakes, Preset::Hard3].map(|preset| {
        let instance = preset.instance();
        instance.family().correlation().trade_off(instance.dim(), FINE)
    });
    let [kept, lost] = [&pancakes, &combs].map(|all| all.at(FINE).map(|at| at.log10_queries));
    findings
        .check(
            format!("Queries needed at tolerance {FINE:e}"),
            "over 10^30",
            queries(kept),
            kept.is_some_and(|log10| log10 > 30.0),
        )
        .number("log10_queries", kept);
    findings.control("The same for the combs of hard3", "none", queries(lost), lost.is_none());

    let mut chart = Chart::new("Tolerance τ", "log₁₀ of the queries needed").log_x();
    for (name, trade_off) in [("pancakes", pancakes), ("hard3", combs)] {
        chart = chart.line(name, trade_off.curve.iter().map(|at| (at.tolerance, at.log10_queries)));
    }
    findings.figure("The certified bound at every tolerance, in 200 dimensions.", chart);
}

fn controls(settings: Settings, findings: &mut Findings) -> Result<()> {
    let instance = Preset::Pancakes.instance();
    let rows = Preset::Pancakes.rows();
    for (variant, labels) in VARIANTS {
        let mut errors = Vec::new();
        let mut levels = [0.0; 2];
        for repeat in 0..settings.size(1, 3) {
            let data = DataSet::new(&instance, variant, settings.seed.child(1 + repeat))?;
            let train = data.rows(Split::Train, 0..rows)?;
            let rule =
                SpectralLearner::new(instance.family()).fit(train.points.view(), &train.labels);
            let source = data.distribution();
            errors.push(source.error(&rule));
            levels = [source.opt(), source.constant_error()];
        }
        let [opt, constant] = levels;
        let error = mean(errors);
        let what = format!("With {labels}: the spectral learner's error");
        // The last digits of an eigenvector vary with the instruction set, and findings must not.
        let check = if variant == Variant::Hard {
            let predicted = format!("the constant's {constant:.3}, though opt = {opt:.3}");
            findings.control(what, predicted, format!("{error:.2}"), error >= constant - SLACK)
        } else {
            let predicted =
                format!("within {SLACK} of opt = {opt:.3}; the constant's is {constant:.3}");
            findings.check(what, predicted, format!("{error:.2}"), error <= opt + SLACK)
        };
        check.number("error", error).number("opt", opt).number("constant_error", constant);
    }
    Ok(())
}
