use anyhow::Result;
use hardcase_gaussian::Instance;
use hardcase_noise::{HardCondition, NoiseMatrix};

use super::shared::{
    FALSE_ALARMS, certified_exponent, combs_of, disagreement, draw, listed, radius,
};
use crate::experiment::{Claim, Findings, Settings, larger, smaller};

pub(super) const CLAIM: Claim = Claim {
    id: "mlc-guessing",
    title: "No better than guessing",
    source: "Theorem 6.2, Corollaries 6.3 and 6.4",
    statement: "With k labels there is a noise matrix under which the optimal error is about 1/k, yet \
        it is hard for statistical queries to do noticeably better than a random guess, which \
        errs with probability 1 − 1/k.",
    text: include_str!("guessing.md"),
    run,
};

const CLASSES: [usize; 2] = [3, 10];
const DIMS: [usize; 3] = [100, 400, 1600];
/// The dimension at which the corollaries are evaluated.
const DIM: usize = 400;

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(FALSE_ALARMS);
    findings
        .parameter("k", CLASSES)
        .parameter("N", DIMS)
        .parameter("ζ", "1/100k")
        .parameter("Combs", "δ = 1/√N, ξ = exp(−N^0.99·ln k), and the least m with 1 − P ≤ 1/k³")
        .parameter("N in the corollaries", DIM);
    let mut rows = Vec::new();
    for classes in CLASSES {
        let k = classes as f64;
        let zeta = 0.01 / k;
        let mut exponents = Vec::new();
        let mut gap = 0.0;
        for dim in DIMS {
            let instance = Instance::theorem_6_2(classes, zeta, dim)?;
            let family = instance.family();
            let combs = combs_of(family)?;
            // So fine a comb has nearly the Gaussian's tails, which are the mixed class.
            let tails = libm::erfc((combs.m() as f64 + 0.5) * combs.delta() / 2f64.sqrt());
            let flipped = 1.0 / k + zeta;
            gap = larger(gap, (family.opt() - flipped - tails * (1.0 - 2.0 * flipped)).abs());
            gap = larger(gap, (family.constant_error() - (1.0 - flipped)).abs());
            let exponent = certified_exponent(&instance);
            exponents.push(exponent);
            rows.push([
                classes.to_string(),
                dim.to_string(),
                combs.m().to_string(),
                format!("{:.4}", family.opt()),
                format!("{:.4}", family.constant_error()),
                format!("{:.0}", instance.ln_lifted_dim()),
                format!("{exponent:.2}"),
            ]);
        }
        findings
            .check(
                format!("k = {classes}: opt and the constant's error, against closed forms"),
                "within 1e-4",
                format!("within {gap:.0e}"),
                gap < 1e-4,
            )
            .number("gap", gap);
        // ln d grows as √N·ln N, and the logarithm of the bound as N^0.99.
        findings
            .check(
                format!("k = {classes}: the certified exponent e, where min(queries, 1/τ²) ≥ dᵉ"),
                "rising with N, and ending above 1",
                listed(&exponents),
                exponents.is_sorted_by(|a, b| a < b) && exponents[DIMS.len() - 1] > 1.0,
            )
            .number("exponents", &exponents);
    }
    let header = ["k", "N", "m", "opt", "Constant's error", "ln d", "Certified exponent"];
    findings.table("The paper's parameters", header, rows);

    for factor in [1.1, 10.0] {
        let instance = Instance::corollary_6_3(factor, DIM)?;
        let family = instance.family();
        let goal = factor * family.opt();
        let limit = family.opt() + family.alpha();
        let what = format!(
            "C = {factor}, so k = {}: error C·opt is within the hard range",
            family.matrix().classes()
        );
        findings
            .check(
                what,
                format!("at most opt + α = {limit:.3}"),
                format!("{goal:.3}"),
                goal <= limit,
            )
            .number("goal", goal)
            .number("limit", limit);
    }
    let instance = Instance::corollary_6_4(100, 1e-6, DIM)?;
    let opt = instance.family().opt();
    let constant = instance.family().constant_error();
    findings
        .check(
            "k = 100: opt, and the constant's edge over a guess",
            "about 1%, and under 1e-6",
            format!("{:.4}%, and {:.1e}", 100.0 * opt, 0.99 - constant),
            opt < 0.0101 && (0.0..1e-6).contains(&(0.99 - constant)),
        )
        .number("opt", opt)
        .number("constant_error", constant);
    sampled(settings, &mut findings)?;
    findings.note(
        "The theorem is asymptotic, and this illustrates it at finite sizes. The paper's ξ is too small to sample, so \
         the sampled check uses ξ = 0.001.",
    );
    Ok(findings)
}

fn sampled(settings: Settings, findings: &mut Findings) -> Result<()> {
    let condition = HardCondition::theorem_6_2(10, 0.001)?;
    let rows = settings.size(200_000, 2_000_000);
    let family = Instance::new(condition.clone(), 0.5, 1e-3, 7, 4)?.family().clone();
    let (source, sample) = draw(&family, 4, rows as u64, settings.seed)?;
    let truth = disagreement(&source.truth().predict(sample.points.view()), &sample.labels);
    let constant =
        (0..10).map(|class| disagreement(&vec![class; rows], &sample.labels)).fold(1.0, smaller);
    findings
        .check(
            "k = 10, sampled: errors of the true classifier and the best constant",
            format!("{:.3} and {:.3}", family.opt(), family.constant_error()),
            format!("{truth:.3} and {constant:.3} ± {:.3}", radius(rows)),
            larger((truth - family.opt()).abs(), (constant - family.constant_error()).abs())
                <= radius(rows),
        )
        .number("true_classifier", truth)
        .number("best_constant", constant);

    let few_teeth = Instance::new(condition.clone(), 0.5, 1e-3, 0, 4)?.family().opt();
    findings
        .control(
            "With one inner tooth, opt is far from 1/k",
            "above ½",
            format!("{few_teeth:.3}"),
            few_teeth > 0.5,
        )
        .number("opt", few_teeth);
    let mut printed = condition.matrix().entries().to_owned();
    printed.slice_mut(ndarray::s![9, ..9]).fill(0.1 - 0.001 / 10.0);
    let sum = format!("{:.4}", printed.row(9).sum());
    findings.control(
        "The last row as printed is no distribution",
        "sum above 1",
        sum,
        NoiseMatrix::new(printed).is_err(),
    );
    Ok(())
}
