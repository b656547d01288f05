use std::f64::consts::FRAC_1_SQRT_2;

use anyhow::{Context, Result};
use hardcase_gaussian::{
    Construction, HiddenDirection, Instance, Integrable, LabelledPoints, Mixtures, Packing, Piece,
    Steps, Wide,
};
use hardcase_jobs::Chart;
use hardcase_noise::HardCondition;
use hardcase_query::{Rate, Risk};
use ndarray::{array, aview1};

use super::shared::{FALSE_ALARMS, along, combs_of, grid, mean, queries, radius, three_classes};
use crate::experiment::{Claim, Findings, Settings, larger, runs, with_interval};

pub(super) const CLAIM: Claim = Claim {
    id: "mlc-correlation",
    title: "Correlations and query bounds",
    source: "Theorem 5.3(2), Lemmas A.4 and C.3, Fact A.5",
    statement: "Two hard distributions are almost uncorrelated unless their directions nearly agree, and there \
                are very many directions that do not. So one statistical query exposes few of them.",
    text: include_str!("correlation.md"),
    run,
};

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(FALSE_ALARMS);
    against_samples(settings, &mut findings)?;
    against_the_paper(&mut findings)?;
    exposed_directions(settings, &mut findings)?;
    query_bounds(settings, &mut findings)?;
    Ok(findings)
}

/// χ(ρ) + 1 is the mean, under D_v, of the likelihood ratio of D_u.
fn against_samples(settings: Settings, findings: &mut Findings) -> Result<()> {
    // The ratio is below this for these combs: 5·exp(0.4·1.1).
    const RANGE: f64 = 8.0;
    let family = three_classes(1.0, 0.1, 1)?;
    let rows = settings.size(1_000_000, 10_000_000);
    findings.parameter("Sampled χ: δ, ξ, m and rows", (1, 0.1, 1, rows));
    let correlation = family.correlation();
    let ratio = family.likelihood_ratio();
    let slack = RANGE * radius(rows);
    let estimate = |sample: &LabelledPoints, rho: f64| {
        let projected = along(sample, &[rho, (1.0 - rho * rho).sqrt()]);
        mean(projected.iter().zip(&sample.labels).map(|(&z, &label)| ratio(z, label))) - 1.0
    };
    let planted = HiddenDirection::new(family.clone(), &[1.0, 0.0])?
        .sample(settings.seed.child(0), 0..rows as u64)?;
    let estimates = [-0.98, -0.9, 0.5, 0.9, 0.98].map(|rho| (rho, estimate(&planted, rho)));
    for (rho, sampled) in estimates {
        let exact = correlation.at(rho).to_f64();
        let holds = (sampled - exact).abs() <= slack;
        findings
            .check(
                format!("χ({rho}), exact and sampled"),
                format!("{exact:.3}"),
                format!("{sampled:.3} ± {slack:.3}"),
                holds,
            )
            .number("exact", exact)
            .number("sampled", sampled);
    }
    let null =
        HiddenDirection::null(family.clone(), 2)?.sample(settings.seed.child(1), 0..rows as u64)?;
    let sampled = estimate(&null, 0.98);
    findings
        .control(
            "The same estimate at 0.98 on null data",
            0,
            format!("{sampled:.3} ± {slack:.3}"),
            sampled.abs() <= slack,
        )
        .number("sampled", sampled);

    let curve = grid(-0.985, 0.985, 394).map(|rho| (rho, correlation.at(rho).to_f64()));
    let chart =
        Chart::new("Overlap ρ = u·v", "χ(ρ)").line("Exact", curve).dots("Sampled", estimates);
    findings.figure("The correlation of two hard distributions, with wide teeth (ξ = 0.1) so that a sample can show it.", chart);
    Ok(())
}

fn against_the_paper(findings: &mut Findings) -> Result<()> {
    const ORDER: usize = 8;
    let family = three_classes(0.5, 1e-6, 2)?;
    let combs = combs_of(&family)?;
    let correlation = family.correlation();
    let nu = (0..2)
        .flat_map(|base| combs.moment_gaps(base, ORDER))
        .map(Wide::abs)
        .fold(Wide::ZERO, Wide::max);
    let beta = combs.chi().into_iter().fold(Wide::ZERO, Wide::max);
    let ratio =
        |rho: f64| correlation.at(rho).abs() / (nu * nu + beta * rho.abs().powi(ORDER as i32));
    let worst = grid(-0.5, 0.5, 200).map(ratio).fold(Wide::ZERO, Wide::max);
    let what = "|χ(ρ)| for |ρ| ≤ ½, with t = 8 moments matched to ν (δ = 0.5, ξ = 1e-6, m = 2)";
    findings
        .check(what, "at most ν² + |ρ|ᵗβ", format!("at most {worst} of that"), worst <= Wide::ONE)
        .number("ratio", worst.to_f64());
    Ok(())
}

/// Tries the certificate where it is nearly tight. The two classes are the halves of the Gaussian, so the
/// likelihood ratio is 1 ± 1 at their labels, and a bounded query can follow it.
fn exposed_directions(settings: Settings, findings: &mut Findings) -> Result<()> {
    const DIM: usize = 8;
    const CUTOFF: f64 = 0.85;
    /// The classes end here, beyond all but 6·10⁻⁷ of the Gaussian.
    const EDGE: f64 = 5.0;
    let mass = Some(libm::erf(EDGE * FRAC_1_SQRT_2));
    let half = |from, to| vec![Piece::Gaussian { from: Some(from), to: Some(to), mass }];
    let classes = vec![half(-EDGE, 0.0), half(0.0, EDGE)];
    let bases = Mixtures::new(Construction { shared: Piece::tails(EDGE), classes })?;
    let family = Instance::with_bases(HardCondition::equation_1(), bases, DIM)?.family().clone();
    let directions = settings.size(10_000, 100_000);
    findings.parameter(
        "Exposed directions: N, the cutoff c and the directions",
        (DIM, CUTOFF, directions),
    );

    let certificate = family.correlation().certificate_at(DIM, CUTOFF).context("no certificate")?;
    let (limit, tau) = (certificate.exposed.to_f64(), certificate.tolerance.to_f64());
    let query = Steps::new(&[1.0; DIM], vec![0.0], array![[1.0, -1.0, 0.0], [-1.0, 1.0, 0.0]])?;
    let null = HiddenDirection::null(family.clone(), DIM)?.expectation(&query);
    let shifts = runs(directions, settings.seed.child(2), |seed| {
        Ok((HiddenDirection::random(family.clone(), DIM, seed)?.expectation(&query) - null).abs())
    })?;
    let [at_tau, at_half]: [Rate; 2] =
        [tau, tau / 2.0].map(|tau| shifts.iter().map(|&shift| shift > tau).collect());
    let risk = Risk::new(FALSE_ALARMS / 100.0)?;
    findings
        .check(
            format!("Directions that one query exposes at the certified tolerance {tau:.3}"),
            format!("at most {:.2}%", 100.0 * limit),
            with_interval(at_tau),
            at_tau.lower_bound(risk) <= limit,
        )
        .number("limit", limit)
        .number("rate", at_tau.mean());
    findings
        .control(
            "The same at half of that tolerance, where a certificate would be false",
            format!("above {:.2}%", 100.0 * limit),
            with_interval(at_half),
            at_half.lower_bound(risk) > limit,
        )
        .number("limit", limit)
        .number("rate", at_half.mean());
    Ok(())
}

fn query_bounds(settings: Settings, findings: &mut Findings) -> Result<()> {
    let family = three_classes(1.0, 1e-3, 0)?;
    let correlation = family.correlation();
    let beta = family.chi_squared();
    let size = settings.size(1000, 4000);
    let packing = Packing::greedy(100, size, 0.35, settings.seed.child(3))?;
    let directions = packing.directions();
    let pairs = directions
        .iter()
        .enumerate()
        .flat_map(|(i, u)| directions[..i].iter().map(move |v| aview1(u).dot(&aview1(v)).abs()));
    let found = directions.len();
    let overlap = pairs.fold(0.0, larger);
    let measured = format!("{found}, with overlaps up to {overlap:.3}");
    findings
        .check(
            "Directions packed into 100 dimensions",
            format!("{size}, with overlaps up to 0.35"),
            measured,
            found == size && overlap <= 0.35,
        )
        .number("directions", found)
        .number("overlap", overlap);
    let explicit = correlation
        .pairwise_bound(beta, Wide::from(size as f64), overlap, 0.01.into())
        .context("no bound")?;
    findings.note(format!(
        "At tolerance 0.01, Lemma A.4 gets only {explicit} queries from that explicit packing, since it divides by \
         β = {beta}. The table uses the far larger packings that a volume argument guarantees. The paper's bound \
         is asymptotic; these are finite, with no hidden constants."
    ));

    let bounds =
        [(20, 1e-2), (100, 1e-2), (100, 1e-3), (200, 1e-3), (1000, 1e-3)].map(|(dim, tau)| {
            let lemma = correlation.packing_bound(beta, dim, tau.into()).map(Wide::log10);
            (dim, tau, lemma, correlation.certificate(dim, tau).map(|found| found.log10_queries()))
        });
    let stronger = bounds.iter().filter(|(.., lemma, cap)| cap > lemma).count();
    findings.check(
        "Cases in which the cap certificate gives a larger bound than Lemma A.4, or the only one",
        bounds.len(),
        stronger,
        stronger == bounds.len(),
    );
    let rows = bounds.map(|(dim, tau, lemma, cap)| {
        [dim.to_string(), tau.to_string(), queries(lemma), queries(cap)]
    });
    findings.table(
        "Queries needed, for δ = 1, ξ = 0.001 and m = 0",
        ["N", "Tolerance", "Lemma A.4", "Cap certificate"],
        rows,
    );
    Ok(())
}
