use anyhow::{Context, Result};
use hardcase_gaussian::Preset;
use hardcase_jobs::Chart;

use super::shared::{FALSE_ALARMS, draw, grid, mean, mean_attack, three_classes};
use crate::experiment::{Claim, Findings, Settings, runs};

pub(super) const CLAIM: Claim = Claim {
    id: "mlc-low-degree",
    title: "Low-degree tests",
    source: "Remark 1.5",
    statement: "The low-degree likelihood ratio stays near 1, so that low-degree polynomials do not \
        separate the data from noise, until there are about √N/b₁ samples. Here b₁ measures \
        the shift of the class means, from which the direction is found at N/b₁.",
    text: include_str!("low_degree.md"),
    run,
};

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(FALSE_ALARMS);
    let instance = Preset::Hard3.instance();
    let correlation = instance.family().correlation();
    let dim = instance.dim();
    findings.parameter("Instance", "hard3").parameter("N", dim).parameter("Degree", 40);
    let threshold = correlation.detection_samples(dim).context("the means do not move")?.to_f64();
    let excess = |samples: f64, degree| correlation.low_degree_excess(dim, samples as u64, degree);

    let below = excess(threshold / 30.0, 40);
    let at = excess(threshold, 40);
    let above = excess(threshold * 10.0, 40);
    findings
        .check(
            "hard3, degree 40: squared norm − 1 at a thirtieth of √N/b₁",
            "below 0.001",
            below,
            below < 1e-3.into(),
        )
        .number("excess", below.to_f64());
    // Up to terms in 1/N it is then E exp(g) − 1, for a standard normal g.
    let limit = 0.5f64.exp() - 1.0;
    let at = at.to_f64();
    findings
        .check(
            format!("At √N/b₁ = {threshold:.2e} samples"),
            format!("√e − 1 = {limit:.3}"),
            format!("{at:.3}"),
            (at - limit).abs() < 0.01,
        )
        .number("predicted", limit)
        .number("excess", at);
    findings
        .control("At ten times that, the bound is gone", "above 1000", above, above > 1e3.into())
        .number("excess", above.to_f64());

    let mut chart = Chart::new("Samples", "Squared norm − 1").log_x().log_y();
    for degree in [2, 8, 40] {
        let sizes = grid(-2.0, 0.8, 28).map(|power| threshold * 10f64.powf(power));
        chart =
            chart.line(&format!("Degree {degree}"), sizes.map(|n| (n, excess(n, degree).to_f64())));
    }
    findings.figure("The low-degree norm of hard3. While it is near 1, no polynomial of that degree is a useful test.", chart);
    recovery(settings, &mut findings)?;
    Ok(findings)
}

/// Between the two thresholds the data can be detected, but its direction is not yet known.
fn recovery(settings: Settings, findings: &mut Findings) -> Result<()> {
    const DIM: usize = 400;
    let family = three_classes(1.0, 0.1, 1)?;
    let count = settings.size(16, 64);
    findings.parameter("Recovery: N, ξ and runs", (DIM, 0.1, count));
    let correlation = family.correlation();
    let sizes = correlation.detection_samples(DIM).zip(correlation.recovery_samples(DIM));
    let (detection, recovery) = sizes.context("the means do not move")?;
    for ((name, size), case) in [("√N/b₁", detection), ("N/b₁", recovery)].into_iter().zip(0..)
    {
        let rows = size.to_f64() as u64;
        let predicted = (size / (size + recovery)).to_f64();
        // Six standard deviations of the mean, by the delta method. A random direction, at 1/N, is outside.
        let signal = DIM as f64 * predicted / (1.0 - predicted);
        let relative_variance = 4.0 / signal + 2.0 / DIM as f64;
        let slack = 6.0 * predicted * (1.0 - predicted) * (relative_variance / count as f64).sqrt();
        let measured = mean(runs(count, settings.seed.child(case), |seed| {
            let (source, sample) = draw(&family, DIM, rows, seed)?;
            Ok(mean_attack(&source, &sample)?.1)
        })?);
        let what =
            format!("Squared cosine of the class means with v, from {name} = {rows} samples");
        findings
            .check(
                what,
                format!("{predicted:.3} ± {slack:.3}, where chance gives {:.4}", 1.0 / DIM as f64),
                format!("{measured:.3}"),
                (measured - predicted).abs() <= slack,
            )
            .number("predicted", predicted)
            .number("measured", measured)
            .number("slack", slack);
    }
    findings.note(
        "The norms are exact. The false-alarm rate of the cosines rests on a normal approximation.",
    );
    Ok(())
}
