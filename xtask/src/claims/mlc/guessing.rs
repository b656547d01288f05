use anyhow::Result;
use hardcase_gaussian::Instance;
use hardcase_noise::{HardCondition, NoiseMatrix};

use super::shared::{FALSE_ALARMS, combs_of, disagreement, draw, queries, radius};
use crate::experiment::{Claim, Findings, Settings, larger, smaller};

pub(super) const CLAIM: Claim = Claim {
    id: "mlc-guessing",
    title: "No better than guessing",
    source: "Theorem 6.2, Corollaries 6.3 and 6.4",
    statement: "With k labels there is a noise matrix under which the optimal error is about 1/k, yet it is \
                hard for statistical queries to beat a random guess, which errs with probability 1 − 1/k.",
    run,
};

const DIM: usize = 400;
const TOLERANCE: f64 = 1e-6;

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(FALSE_ALARMS);
    let mut rows = Vec::new();
    for classes in [3, 10, 100] {
        let k = classes as f64;
        let zeta = 0.01 / classes as f64;
        let instance = Instance::theorem_6_2(classes, zeta, DIM)?;
        let family = instance.family();
        let opt = family.opt();
        let constant = family.constant_error();
        let bound = 1.0 / k + zeta + k.powi(-3);
        findings.check(
            format!("k = {classes}, ζ = 1/100k: opt, and the constant's error"),
            format!("at most {bound:.6}, and {:.4}", 1.0 - 1.0 / k - zeta),
            format!("{opt:.6}, and {constant:.4}"),
            opt <= bound && (constant - (1.0 - 1.0 / k - zeta)).abs() < 1e-12,
        );
        let certified =
            family.correlation().certificate(DIM, TOLERANCE).map(|found| found.log10_queries());
        let separation = format!("{:.2e}", family.matrix().separation());
        let m = combs_of(family)?.m().to_string();
        rows.push([
            classes.to_string(),
            separation,
            m,
            format!("{:.0}", instance.ln_lifted_dim()),
            queries(certified),
        ]);
    }
    let caption =
        format!("The paper's parameters at N = {DIM}, certified at tolerance {TOLERANCE:e}");
    findings.table(caption, ["k", "Separation", "m", "ln d", "Queries needed"], rows);

    for factor in [1.1, 10.0] {
        let instance = Instance::corollary_6_3(factor, DIM)?;
        let family = instance.family();
        let goal = factor * family.opt();
        let limit = family.opt() + family.alpha();
        let what = format!(
            "C = {factor}, so k = {}: error C·opt is within the hard range",
            family.matrix().classes()
        );
        findings.check(
            what,
            format!("at most opt + α = {limit:.3}"),
            format!("{goal:.3}"),
            goal <= limit,
        );
    }
    let instance = Instance::corollary_6_4(100, 1e-6, DIM)?;
    let opt = instance.family().opt();
    let constant = instance.family().constant_error();
    findings.check(
        "k = 100: opt, and the constant's edge over a guess",
        "about 1%, and under 1e-6",
        format!("{:.4}%, and {:.1e}", 100.0 * opt, 0.99 - constant),
        opt < 0.0101 && (0.0..1e-6).contains(&(0.99 - constant)),
    );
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
    findings.check(
        "k = 10, sampled: errors of the true classifier and the best constant",
        format!("{:.3} and {:.3}", family.opt(), family.constant_error()),
        format!("{truth:.3} and {constant:.3} ± {:.3}", radius(rows)),
        larger((truth - family.opt()).abs(), (constant - family.constant_error()).abs())
            <= radius(rows),
    );

    let few_teeth = Instance::new(condition.clone(), 0.5, 1e-3, 0, 4)?.family().opt();
    findings.control(
        "With one inner tooth, opt is far from 1/k",
        "above ½",
        format!("{few_teeth:.3}"),
        few_teeth > 0.5,
    );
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
