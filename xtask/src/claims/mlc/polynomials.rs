use anyhow::{Context, Result};
use hardcase_gaussian::{Instance, Polynomials};
use hardcase_noise::HardCondition;

use super::shared::{FALSE_ALARMS, along, combs_of, disagreement, draw};
use crate::experiment::{Claim, Findings, Settings};

pub(super) const CLAIM: Claim = Claim {
    id: "mlc-polynomials",
    title: "A linear problem after all",
    source: "Theorem 5.3(1), the Veronese map",
    statement: "The class of a point is given by its interval on the hidden axis, equally by the largest of k \
                polynomials, and equally by a linear classifier on all monomials of their degree.",
    text: include_str!("polynomials.md"),
    run,
};

fn run(settings: Settings) -> Result<Findings> {
    let rows = settings.size(5_000, 50_000);
    let cases = [
        Instance::new(HardCondition::equation_1(), 1.0, 1e-12, 0, 20)?,
        Instance::new(HardCondition::equation_1(), 1.0, 1e-6, 1, 6)?,
        Instance::new(HardCondition::theorem_6_2(4, 0.02)?, 0.5, 1e-4, 2, 4)?,
    ];
    let mut findings = Findings::new(FALSE_ALARMS);
    findings.parameter("N", cases.each_ref().map(Instance::dim)).parameter("Rows", rows);
    for (instance, case) in cases.iter().zip(0..) {
        let family = instance.family();
        let dim = instance.dim();
        let (source, sample) = draw(family, dim, rows, settings.seed.child(case))?;
        let v = source.direction().context("no direction")?;
        let polynomials = Polynomials::new(family);
        let linear = polynomials.lift(v)?;
        let lifted = linear.map().lift(sample.points.view())?;
        let forms = [
            source.truth().predict(sample.points.view()),
            along(&sample, v).iter().map(|&z| polynomials.class_at(z)).collect(),
            linear.predict(lifted.view()),
        ];
        let wrong =
            forms.map(|classes| (disagreement(&classes, &sample.truth) * rows as f64).round());
        let k = family.matrix().classes();
        let combs = combs_of(family)?;
        findings.check(
            format!(
                "k = {k}, N = {dim}, ξ = {:.0}, degree {}, {} monomials: points in the wrong class by \
                 intervals, polynomials and weights",
                combs.xi(),
                polynomials.degree(),
                linear.map().columns()
            ),
            "0, 0, 0",
            wrong.map(|count| count.to_string()).join(", "),
            wrong == [0.0; 3] && polynomials.degree() == instance.degree(),
        ).number("wrong", wrong);
        if case == 1 {
            let opposite: Vec<f64> = v.iter().map(|v| -v).collect();
            let error =
                disagreement(&polynomials.lift(&opposite)?.predict(lifted.view()), &sample.truth);
            findings
                .control(
                    "The weights for −v get classes wrong",
                    "over a third",
                    format!("{error:.3}"),
                    error > 1.0 / 3.0,
                )
                .number("error", error);
        }
    }
    findings
        .note("The combs have 2m + 1 inner teeth, so the degree is 4m + 2, not the paper's 2m.");
    Ok(findings)
}
