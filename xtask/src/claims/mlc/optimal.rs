use anyhow::Result;
use hardcase_gaussian::Instance;
use hardcase_jobs::Chart;

use super::shared::{certified_exponent, combs_of, listed};
use crate::experiment::{Claim, Findings, Settings, smaller};

pub(super) const CLAIM: Claim = Claim {
    id: "mlc-optimal",
    title: "Three labels are hard for statistical queries",
    source: "Theorems 1.2 and 6.1",
    statement: "For one noise matrix with three labels and separation 0.1, coming within a small \
        constant ε of the optimum takes more statistical queries than any polynomial in the \
        dimension d, or a tolerance finer than the inverse of any.",
    text: include_str!("optimal.md"),
    run,
};

const EPSILON: f64 = 0.1;
const DIMS: [usize; 9] =
    [100, 300, 1000, 3000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
/// So many of them are certified. The work grows as N^1.5.
const CERTIFIED: usize = 5;
const WIDE_XI: f64 = 1e-3;

fn run(_: Settings) -> Result<Findings> {
    let mut findings = Findings::new(0.0);
    findings
        .parameter("Matrix", "Equation (1)")
        .parameter("ε", EPSILON)
        .parameter("Combs", "δ = 1/√N, m = ⌊ε√N⌋, ξ = exp(−2N^0.99)")
        .parameter("N, certified", &DIMS[..CERTIFIED])
        .parameter("N, by the formula alone", &DIMS[CERTIFIED..]);
    let instances: Vec<_> =
        DIMS.iter().map(|&dim| Instance::theorem_6_1(EPSILON, dim)).collect::<Result<_, _>>()?;
    let least = instances.iter().map(|instance| instance.family().alpha()).fold(1.0, smaller);
    findings
        .check(
            "The least α over all N",
            "at least ε/20",
            format!("{least:.4}"),
            least >= EPSILON / 20.0,
        )
        .number("alpha", least);

    let exponents: Vec<f64> = instances[..CERTIFIED].iter().map(certified_exponent).collect();
    findings
        .check(
            "The certified exponent e, where min(queries, 1/τ²) ≥ dᵉ",
            "above 1, and rising with N",
            listed(&exponents),
            exponents[0] > 1.0 && exponents.is_sorted_by(|a, b| a < b),
        )
        .number("exponents", &exponents);
    let ln_cost = |at: usize| exponents[at] * instances[at].ln_lifted_dim();
    let last = CERTIFIED - 1;
    let power = (ln_cost(last) / ln_cost(0)).ln() / (DIMS[last] as f64 / DIMS[0] as f64).ln();
    findings
        .check(
            "ln min(queries, 1/τ²) grows as N to the power",
            "0.99 ± 0.03",
            format!("{power:.3}"),
            (power - 0.99).abs() <= 0.03,
        )
        .number("power", power);

    let with_wide_teeth = |instance: &Instance| -> Result<f64> {
        let combs = combs_of(instance.family())?;
        let condition = instance.family().condition().clone();
        let wide = Instance::new(condition, combs.delta(), WIDE_XI, combs.m(), instance.dim())?;
        Ok(certified_exponent(&wide))
    };
    let falling = instances[..3].iter().map(with_wide_teeth).collect::<Result<Vec<_>>>()?;
    findings
        .control(
            format!("The exponent when ξ stays at {WIDE_XI}, so that the class means leak"),
            "falling with N",
            listed(&falling),
            falling.is_sorted_by(|a, b| a > b),
        )
        .number("exponents", &falling);
    against_the_formula(&instances, &exponents, &mut findings)?;
    Ok(findings)
}

fn against_the_formula(
    instances: &[Instance],
    exponents: &[f64],
    findings: &mut Findings,
) -> Result<()> {
    let row = |(at, instance): (usize, &Instance)| {
        let combs = combs_of(instance.family())?;
        Ok([
            instance.dim().to_string(),
            combs.m().to_string(),
            format!("{:.0}", combs.xi().ln()),
            format!("{:.4}", instance.family().alpha()),
            format!("{:.0}", instance.ln_lifted_dim()),
            format!("{:.1}", instance.paper_exponent()),
            exponents.get(at).map_or("not computed".into(), |exponent| format!("{exponent:.1}")),
        ])
    };
    findings.table(
        "The paper's parameters",
        ["N", "m", "ln ξ", "α", "ln d", "N^0.99/ln d", "Certified exponent"],
        instances.iter().enumerate().map(row).collect::<Result<Vec<_>>>()?,
    );
    let ln_dims = instances.iter().map(Instance::ln_lifted_dim);
    let chart = Chart::new("ln d", "Exponent of d")
        .log_x()
        .log_y()
        .dashes(
            "Formula, constants set to 1",
            ln_dims.clone().zip(instances.iter().map(Instance::paper_exponent)),
        )
        .dots("Certified", ln_dims.zip(exponents.iter().copied()));
    findings.figure("A polynomial bound would be a level line.", chart);
    findings.note(
        "The theorem is asymptotic, and this illustrates it at finite sizes. The certified exponents are proved. \
         N^0.99/ln d is the paper's formula with its constants set to 1, and nothing is checked against it. It \
         tends slowly to the power 0.98 of ln d, where the paper prints 1.98. None of these instances can be \
         sampled in 64-bit floats.",
    );
    Ok(())
}
