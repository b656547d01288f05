use std::f64::consts::PI;

use anyhow::Result;
use hardcase_gaussian::{Bases, Combs, Integrable, Polynomials, Wide};
use hardcase_jobs::Chart;

use super::shared::{grid, mean, three_classes};
use crate::experiment::{Claim, Findings, Settings, larger};

pub(super) const CLAIM: Claim = Claim {
    id: "mlc-combs",
    title: "The shifted combs",
    source: "Definition 5.5, Proposition 5.6, Fact C.5",
    statement: "The base distributions have disjoint teeth in the middle and equal ones outside, a bounded χ² \
                divergence from the Gaussian, and nearly its moments.",
    text: include_str!("combs.md"),
    run,
};

/// (k, δ, ξ, m).
const CASES: [(usize, f64, f64, usize); 4] =
    [(3, 1.0, 1e-2, 1), (4, 0.5, 1e-4, 4), (10, 0.25, 1e-12, 13), (3, 0.1, 1e-30, 3)];
const ORDER: usize = 24;

fn run(_: Settings) -> Result<Findings> {
    let mut findings = Findings::new(0.0);
    findings.parameter("k, δ, ξ and m", CASES);
    supports(&mut findings)?;

    let mut rows = Vec::new();
    let mut worst = [0f64; 3];
    for (k, delta, xi, m) in CASES {
        let combs = Combs::new(k - 1, delta, xi, m)?;
        let chi = combs.chi().iter().fold(Wide::ZERO, |largest, &chi| largest.max(chi));
        let bound = |t: usize| {
            let factorial = (1..=t).map(|i| i as f64).product::<f64>();
            let shifted = 4.0 * (k - 1) as f64 * xi * (1.0 + 2.0 * m as f64 * delta).powi(t as i32);
            Wide::exp(-10.0 / (delta * delta)) * factorial + shifted
        };
        let gaps =
            (0..k - 1).flat_map(|base| combs.moment_gaps(base, ORDER).into_iter().enumerate());
        let ratios = [
            chi / (delta / xi).powi(2),
            gaps.fold(Wide::ZERO, |largest, (t, gap)| largest.max(gap.abs() / bound(t))),
            combs.normaliser_excess().abs() / (Wide::exp(-2.0 * (PI / delta).powi(2)) * 3.0),
        ];
        worst = [0, 1, 2].map(|i| larger(worst[i], ratios[i].to_f64()));
        rows.push([
            format!("{k}, {delta}, {xi:e}, {m}"),
            chi.to_string(),
            Wide::from(delta / (2.0 * xi)).to_string(),
            combs.moment_gaps(0, 2)[2].to_string(),
            combs.moment_gaps(k - 2, 1)[1].to_string(),
            combs.normaliser_excess().to_string(),
        ]);
    }
    let bounds = [
        ("χ(Aᵢ, Aⱼ)", "(δ/ξ)²"),
        ("Gaps in the first 24 moments", "t!·exp(−10/δ²) + 4(k − 1)ξ(1 + 2mδ)ᵗ"),
        ("|Z − 1|, where Z is the comb's mass before normalising", "3·exp(−2π²/δ²)"),
    ];
    for ((what, bound), ratio) in bounds.into_iter().zip(worst) {
        findings
            .check(
                what,
                format!("at most {bound}"),
                format!("at most {ratio:.2e} of that"),
                ratio <= 1.0,
            )
            .number("ratio", ratio);
    }
    let header =
        ["k, δ, ξ, m", "Largest χ", "δ/2ξ", "Variance gap, first comb", "Mean, last comb", "Z − 1"];
    findings.table("Exact values", header, rows);

    let coarse = Combs::new(2, 4.0, 0.01, 0)?.moment_gaps(0, 2)[2].to_f64();
    findings
        .control(
            "A comb with δ = 4 misses the variance",
            "gap above ½",
            format!("{:.3}", coarse.abs()),
            coarse.abs() > 0.5,
        )
        .number("gap", coarse);
    findings.note("The paper leaves the constants in these bounds open; the ones above are ours. Its bound on χ is loose: χ is about δ/2ξ.");
    figure_1(&mut findings)?;
    Ok(findings)
}

/// On a grid of step ξ/100 that misses every edge, with teeth as close as Definition 5.5 allows.
fn supports(findings: &mut Findings) -> Result<()> {
    let delta = 0.45;
    let xi = 0.05;
    let combs = Combs::new(2, delta, xi, 1)?;
    let points = grid(-8.0 + xi / 200.0, 8.0 + xi / 200.0, 32_000);
    let misplaced = |&z: &f64| match combs.window().contains(&z) {
        true => {
            (0..2).any(|i| {
                (combs.density(i, z) > 0.0) != combs.intervals(i).iter().any(|j| j.contains(&z))
            }) || combs.density(0, z) * combs.density(1, z) > 0.0
        }
        false => combs.density(0, z) != combs.density(1, z),
    };
    let faults = points.clone().filter(misplaced).count();
    findings
        .check(
            "Grid points where the combs overlap inside, or differ outside",
            0,
            faults,
            faults == 0,
        )
        .number("faults", faults);

    let mass = 16.0 * mean(points.clone().map(|z| combs.density(1, z)));
    findings
        .check("Mass of the shifted comb", 1, format!("{mass:.4}"), (mass - 1.0).abs() < 1e-4)
        .number("mass", mass);
    let printed =
        |z: f64| combs.density(0, if z.abs() <= delta + 5.0 * xi { z + 4.0 * xi } else { z });
    let mass = 16.0 * mean(points.map(printed));
    findings
        .control(
            "Its mass under the printed definition, which counts a tooth twice",
            "above 1",
            format!("{mass:.4}"),
            mass > 1.01,
        )
        .number("mass", mass);
    Ok(())
}

fn figure_1(findings: &mut Findings) -> Result<()> {
    let family = three_classes(1.0, 0.06, 1)?;
    let axis = grid(-3.3, 3.3, 660);
    let polynomials = Polynomials::new(&family);
    let mut densities = Chart::new("v·x", "Density");
    let mut signs = Chart::new("v·x", "p/(|p| + 0.05)");
    for base in 0..2 {
        let curve = axis.clone().map(|z| (z, family.bases().density(base, z)));
        densities = densities.line(&format!("Comb of class {base}"), curve);
    }
    for class in 0..3 {
        let squashed = |p: f64| p / (p.abs() + 0.05);
        let curve = axis.clone().map(|z| (z, squashed(polynomials.value(class, z).to_f64())));
        signs = signs.line(&format!("Class {class}"), curve);
    }
    findings.figure("The paper's Figure 1: two combs, whose three middle teeth are apart (δ = 1, ξ = 0.06, m = 1).", densities);
    findings.figure("The polynomial of each class, squashed to show its sign. Each is positive on its own teeth only.", signs);
    Ok(())
}
