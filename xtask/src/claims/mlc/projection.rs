use std::f64::consts::SQRT_2;

use anyhow::Result;
use hardcase_gaussian::{HiddenDirection, HiddenFamily, Integrable, LabelledPoints, Projection};
use hardcase_jobs::Chart;
use hardcase_noise::NoiseMatrix;

use super::shared::{FALSE_ALARMS, along, grid, radius, three_classes};
use crate::experiment::{Claim, Findings, Settings, larger};

pub(super) const CLAIM: Claim = Claim {
    id: "mlc-projection",
    title: "What each label sees",
    source: "Definitions 5.1 and 5.2, Lemma 5.4",
    statement: "The labels follow the mixed row of the noise matrix. Given any label, the hidden coordinate \
                follows a mixture of whole combs, and so looks Gaussian; the other coordinates are Gaussian.",
    text: include_str!("projection.md"),
    run,
};

const HIDDEN: [f64; 3] = [0.6, 0.0, -0.8];
const ACROSS: [f64; 3] = [0.64, 0.6, 0.48];

fn run(settings: Settings) -> Result<Findings> {
    let rows = settings.size(400_000, 4_000_000);
    let family = three_classes(1.0, 0.06, 1)?;
    let source = HiddenDirection::new(family.clone(), &HIDDEN)?;
    let sample = source.sample(settings.seed, 0..rows as u64)?;
    let mut findings = Findings::new(FALSE_ALARMS);
    findings
        .parameter("δ, ξ and m", (1, 0.06, 1))
        .parameter("N", HIDDEN.len())
        .parameter("Rows", rows);
    let mut chart = Chart::new("v·x", "Density given the label");

    let projections = family.projections();
    for projection @ Projection { label, probability, mixture, .. } in &projections {
        let hidden = sorted(&sample, &HIDDEN, *label);
        let share = hidden.len() as f64 / rows as f64;
        let slack = radius(hidden.len());
        let holds = (share - probability).abs() <= radius(rows);
        findings
            .check(
                format!("Share of label {label}"),
                probability,
                format!("{share:.4} ± {:.4}", radius(rows)),
                holds,
            )
            .number("predicted", probability)
            .number("measured", share);

        let parts: Vec<_> =
            mixture.iter().map(|(base, share)| format!("{share}·comb {base}")).collect();
        let gap = mixture_distance(&hidden, &family, projection);
        let what = format!("Given label {label}: distance of v·x from {}", parts.join(" + "));
        findings
            .check(what, format!("at most {slack:.4}"), format!("{gap:.4}"), gap <= slack)
            .number("gap", gap)
            .number("slack", slack);

        let gap = distance(&sorted(&sample, &ACROSS, *label), |z| libm::erfc(-z / SQRT_2) / 2.0);
        let what =
            format!("Given label {label}: distance of an orthogonal coordinate from N(0, 1)");
        findings
            .check(what, format!("at most {slack:.4}"), format!("{gap:.4}"), gap <= slack)
            .number("gap", gap)
            .number("slack", slack);

        let name = format!("Label {label}");
        let density =
            |z| mixture.iter().map(|&(base, share)| share * family.bases().density(base, z)).sum();
        let bins = grid(-2.48, 2.48, 124)
            .map(|z| (z, (below(&hidden, z + 0.02) - below(&hidden, z - 0.02)) / 0.04));
        chart = chart
            .line(&name, grid(-2.5, 2.5, 500).map(|z| (z, density(z))))
            .dots(&name, bins.filter(|bin| bin.1 > 0.0));
    }

    let clean =
        source.with_noise(NoiseMatrix::identity(3))?.sample(settings.seed, 0..rows as u64)?;
    let hidden = sorted(&clean, &HIDDEN, 2);
    let gap = mixture_distance(&hidden, &family, &projections[2]);
    let slack = radius(hidden.len());
    findings
        .control(
            "With clean labels, label 2 does not follow its mixture",
            format!("above {slack:.4}"),
            format!("{gap:.4}"),
            gap > slack,
        )
        .number("gap", gap)
        .number("slack", slack);

    findings.figure("The paper's Figure 2: the hidden coordinate given each noisy label. Lines are Lemma 5.4, and dots are the sample.", chart);
    findings.note("The noise is that of Equation (1). A distance is the largest gap between two distribution functions, on a grid.");
    Ok(findings)
}

/// u·x of the points with one label, in increasing order.
fn sorted(sample: &LabelledPoints, direction: &[f64], label: usize) -> Vec<f64> {
    let labelled = along(sample, direction).into_iter().zip(&sample.labels);
    let mut values: Vec<f64> = labelled.filter(|&(_, &y)| y == label).map(|(z, _)| z).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

fn below(sorted: &[f64], z: f64) -> f64 {
    sorted.partition_point(|&value| value <= z) as f64 / sorted.len() as f64
}

fn distance(sorted: &[f64], cdf: impl Fn(f64) -> f64) -> f64 {
    grid(-4.0, 4.0, 400).map(|z| (below(sorted, z) - cdf(z)).abs()).fold(0.0, larger)
}

fn mixture_distance(sorted: &[f64], family: &HiddenFamily, projection: &Projection) -> f64 {
    let comb = |base, z| family.bases().mean(base, &[z], |u| f64::from(u <= z));
    distance(sorted, |z| {
        projection.mixture.iter().map(|&(base, share)| share * comb(base, z)).sum()
    })
}
