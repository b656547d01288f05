use std::f64::consts::LN_10;

use anyhow::Result;
use hardcase_gaussian::{Instance, Wide};
use hardcase_jobs::Chart;

use super::shared::queries;
use crate::experiment::{Claim, Findings, Settings, smaller};

pub(super) const CLAIM: Claim = Claim {
    id: "mlc-optimal",
    title: "Three labels are hard",
    source: "Theorems 1.2 and 6.1",
    statement: "With three labels and separation 0.1, coming within a constant of the optimum takes more \
                statistical queries than any polynomial in the dimension d.",
    run,
};

const EPSILON: f64 = 0.1;
const DIMS: [usize; 9] =
    [100, 300, 1000, 3000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
/// A certificate at these tolerances needs a series whose length grows with N.
const LAST_CERTIFIED: usize = 10_000;

fn run(_: Settings) -> Result<Findings> {
    let instances: Vec<_> =
        DIMS.iter().map(|&dim| Instance::theorem_6_1(EPSILON, dim)).collect::<Result<_, _>>()?;
    let certify = |instance: &Instance| {
        let tolerance = Wide::exp(-(instance.dim() as f64).powf(0.99) / 4.0);
        let certificate = instance
            .family()
            .correlation_up_to(20 * instance.dim())
            .certificate(instance.dim(), tolerance);
        certificate.map(|found| found.log10_queries())
    };
    let certified: Vec<_> = instances
        .iter()
        .take_while(|instance| instance.dim() <= LAST_CERTIFIED)
        .map(certify)
        .collect();
    let mut findings = Findings::new(0.0);

    let separation = instances[0].family().matrix().separation();
    findings.check("Separation", 0.1, format!("{separation:.3}"), (separation - 0.1).abs() < 1e-12);
    let least = instances.iter().map(|instance| instance.family().alpha()).fold(1.0, smaller);
    findings.check(
        "The least α over all N, for ε = 0.1",
        "at least ε/20",
        format!("{least:.4}"),
        least >= EPSILON / 20.0,
    );

    let formula: Vec<_> =
        instances.iter().map(|at| (at.ln_lifted_dim(), at.paper_exponent())).collect();
    let [.., (before_ln_d, before), (ln_d, last)] = formula[..] else { unreachable!() };
    let rising = formula.is_sorted_by(|a, b| a.1 < b.1);
    findings.check(
        "The exponent of d in exp(N^0.99)",
        "rises with d",
        format!("{:.1} to {last:.0}", formula[0].1),
        rising,
    );
    let slope = (last / before).ln() / (ln_d / before_ln_d).ln();
    findings.check(
        "It grows as ln d to the power",
        "a little under 0.98",
        format!("{slope:.2}"),
        (0.7..0.98).contains(&slope),
    );
    let undivided = (last * ln_d / (before * before_ln_d)).ln() / (ln_d / before_ln_d).ln();
    findings.note(format!(
        "The paper prints the power 1.98. That is the growth of N^0.99 itself ({undivided:.2} here), before the division by ln d."
    ));

    let exponent = |(log10, (ln_d, _)): (&Option<f64>, &(f64, f64))| {
        (*ln_d, log10.unwrap_or(0.0) * LN_10 / ln_d)
    };
    let proved: Vec<_> = certified.iter().zip(&formula).map(exponent).collect();
    let listed: Vec<_> = proved.iter().map(|(_, exponent)| format!("{exponent:.1}")).collect();
    let rising = proved[0].1 > 0.0 && proved.is_sorted_by(|a, b| a.1 < b.1);
    findings.check(
        "The certified exponent of d, for N up to 10,000",
        "rises with d",
        listed.join(", "),
        rising,
    );

    let row = |(at, instance): (usize, &Instance)| {
        let combs = instance.family().bases().combs().expect("the paper uses combs");
        let (ln_d, exponent) = formula[at];
        [
            instance.dim().to_string(),
            combs.m().to_string(),
            format!("{:.0}", combs.xi().ln()),
            format!("{:.4}", instance.family().alpha()),
            format!("{ln_d:.0}"),
            format!("{exponent:.1}"),
            certified.get(at).map_or("not computed".into(), |&log10| queries(log10)),
        ]
    };
    let header = ["N", "m", "ln ξ", "α", "ln d", "N^0.99/ln d", "Certified queries"];
    findings.table(
        "The paper's parameters for ε = 0.1",
        header,
        instances.iter().enumerate().map(row),
    );
    let chart = Chart::new("ln d", "Exponent of d")
        .log_x()
        .log_y()
        .dashes("Formula, constants set to 1", formula)
        .dots("Certified", proved);
    findings.figure("A polynomial bound would be a level line.", chart);
    findings.note(
        "The theorem is asymptotic, and this illustrates it at finite sizes. N^0.99/ln d is the paper's formula with \
         its constants set to 1, not a proved bound. The certified counts are proved, at tolerance exp(−N^0.99/4). \
         None of these instances can be sampled in 64-bit floats.",
    );
    Ok(findings)
}
