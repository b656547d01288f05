use anyhow::{Context, Result};
use hardcase_gaussian::{HiddenDirection, Periodogram};
use hardcase_jobs::Chart;
use hardcase_query::Rate;

use super::shared::{draw, grid, mean, mean_attack, three_classes};
use crate::experiment::{Claim, Findings, Settings, larger, runs, with_interval};

pub(super) const CLAIM: Claim = Claim {
    id: "mlc-wall",
    title: "Two attacks and their cost",
    source: "§2",
    statement: "A periodogram search for the hidden direction takes a number of guesses that grows \
        exponentially with the dimension. Reading it from the class means starts to work at \
        the predicted sample size.",
    text: include_str!("wall.md"),
    run,
};

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(1e-4);
    search(settings, &mut findings)?;
    class_means(settings, &mut findings)?;
    findings.note("These are two attacks at small sizes, not a lower bound. The false-alarm rate rests on a normal approximation.");
    Ok(findings)
}

fn search(settings: Settings, findings: &mut Findings) -> Result<()> {
    const ROWS: u64 = 4000;
    let family = three_classes(1.0, 0.01, 1)?;
    let count = settings.size(64, 128);
    findings.parameter("Search: ξ, rows and runs", (0.01, ROWS, count));
    let mut typical = Vec::new();
    for dim in settings.size(4..=8, 4..=10) {
        let logs = runs(count, settings.seed.child(dim as u64), |seed| {
            let (_, sample) = draw(&family, dim, ROWS, seed)?;
            let peak =
                Periodogram::new(sample.points.view()).search(1.0, 10_000_000, seed.child(2));
            Ok((peak.context("the search found nothing")?.tries as f64).ln())
        })?;
        typical.push((dim as f64, mean(logs).exp()));
    }
    // The logarithm of a geometric waiting time has a standard deviation of 1.28. Over 64 runs and two
    // dimensions, that of the factor is 0.11, and 1.5 lies over four of them below the usual 2.5.
    let middle = typical.len() / 2;
    for stretch in [&typical[..=middle], &typical[middle..]] {
        let (low, first) = stretch[0];
        let (high, last) = stretch[stretch.len() - 1];
        let factor = (last / first).powf(1.0 / (high - low));
        let what = format!("Growth in guesses for each added dimension, from N = {low} to {high}");
        findings
            .check(
                what,
                "a factor of at least 1.5",
                format!("{factor:.2} ({first:.0} to {last:.0} guesses)"),
                factor >= 1.5,
            )
            .number("factor", factor);
    }
    let null = HiddenDirection::null(family, 4)?.sample(settings.seed.child(0), 0..ROWS)?;
    let peak = Periodogram::new(null.points.view()).search(1.0, 5000, settings.seed.child(1));
    findings.control(
        "Peaks in 5000 guesses on null data, N = 4",
        0,
        usize::from(peak.is_some()),
        peak.is_none(),
    );

    let chart =
        Chart::new("Dimension N", "Guesses").log_y().line("", typical.clone()).dots("", typical);
    findings.figure(format!("Guesses until the periodogram search finds the comb: the geometric mean of {count} runs."), chart);
    Ok(())
}

fn class_means(settings: Settings, findings: &mut Findings) -> Result<()> {
    const DIM: usize = 30;
    // One run's squared cosine has a standard deviation under 0.12, so this is over five of the mean's.
    const SLACK: f64 = 0.12;
    let family = three_classes(1.0, 0.03, 1)?;
    let count = settings.size(32, 128);
    findings.parameter("Class means: N, ξ and runs", (DIM, 0.03, count));
    let threshold =
        family.correlation().recovery_samples(DIM).context("the means do not move")?.to_f64();
    let predicted = |rows: f64| rows / (rows + threshold);
    let (mut cosines, mut rates) = (Vec::new(), Vec::new());
    for (multiple, case) in [0.1, 0.3, 1.0, 3.0, 20.0].into_iter().zip(100..) {
        let rows = (multiple * threshold).round();
        let outcomes = runs(count, settings.seed.child(case), |seed| {
            let (source, sample) = draw(&family, DIM, rows as u64, seed)?;
            let (start, cosine) = mean_attack(&source, &sample)?;
            Ok((cosine, Periodogram::new(sample.points.view()).climb(1.0, &start).is_some()))
        })?;
        cosines.push((rows, mean(outcomes.iter().map(|outcome| outcome.0))));
        rates.push(outcomes.iter().map(|outcome| outcome.1).collect::<Rate>());
    }
    let gap =
        cosines.iter().map(|&(rows, cosine)| (cosine - predicted(rows)).abs()).fold(0.0, larger);
    let what = format!(
        "Squared cosine of the class means with v, against n/(n + N/b₁), where N/b₁ = {threshold:.0}"
    );
    findings
        .check(what, format!("within {SLACK}"), format!("within {gap:.3}"), gap <= SLACK)
        .number("gap", gap);
    let few = rates[0];
    let many = rates[rates.len() - 1];
    findings
        .check(
            "Climbs from there that reach the comb, with 20 times N/b₁ samples",
            "at least 90%",
            with_interval(many),
            many.mean() >= 0.9,
        )
        .number("rate", many.mean());
    findings
        .control(
            "The same with a tenth of N/b₁",
            "at most 10%",
            with_interval(few),
            few.mean() <= 0.1,
        )
        .number("rate", few.mean());

    let curve = grid(-1.2, 1.5, 54)
        .map(|power| threshold * 10f64.powf(power))
        .map(|rows| (rows, predicted(rows)));
    let reached: Vec<_> =
        cosines.iter().zip(rates).map(|(&(rows, _), rate)| (rows, rate.mean())).collect();
    let chart = Chart::new("Samples", "")
        .log_x()
        .dashes("Squared cosine", curve)
        .dots("Squared cosine", cosines)
        .dots("Share of runs that reach the comb", reached);
    findings.figure(format!("The first-moment attack at N = {DIM} and ξ = 0.03, over {count} runs. The dashes are the prediction."), chart);
    Ok(())
}
