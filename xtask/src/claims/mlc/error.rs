use anyhow::Result;
use hardcase_gaussian::{HiddenDirection, IntervalRule};
use hardcase_noise::NoiseMatrix;
use ndarray::array;

use super::shared::{FALSE_ALARMS, disagreement, mean, radius, three_classes};
use crate::experiment::{Claim, Findings, Settings};

pub(super) const CLAIM: Claim = Claim {
    id: "mlc-error",
    title: "Error under label noise",
    source: "Definitions 1.1 and 4.1, Lemma 4.3",
    statement: "The error of any hypothesis is that of the true classifier, plus a cost for each class \
        that it confuses. So the true classifier is optimal, as long as no class is given \
        another label more often than its own.",
    text: include_str!("error.md"),
    run,
};

fn run(settings: Settings) -> Result<Findings> {
    let rows = settings.size(400_000, 4_000_000);
    let family = three_classes(1.0, 0.05, 1)?;
    let source = HiddenDirection::new(family.clone(), &[1.0, 1.0, 1.0, 1.0])?;
    let sample = source.sample(settings.seed, 0..rows as u64)?;
    let points = sample.points.view();
    let slack = radius(rows);
    let mut findings = Findings::new(FALSE_ALARMS);
    findings
        .parameter("Matrix", "Equation (1), with classes from 0")
        .parameter("δ, ξ and m", (1, 0.05, 1))
        .parameter("Rows", rows);

    let tilted = IntervalRule::along(&family, &[1.2, 1.0, 1.0, 0.9])?;
    let arbitrary = points.rows().into_iter().map(|x| (7.0 * x[0] * x[1]).abs() as usize % 3);
    let hypotheses = [
        ("the true classifier", source.truth().predict(points)),
        ("its intervals along a tilted axis", tilted.predict(points)),
        ("always class 2", vec![2; rows]),
        ("always class 0", vec![0; rows]),
        ("an arbitrary function of two coordinates", arbitrary.collect()),
    ];
    let errors =
        hypotheses.each_ref().map(|(_, predicted)| disagreement(predicted, &sample.labels));
    for ((name, predicted), error) in hypotheses.iter().zip(errors) {
        let parts = family.matrix().decompose_labels(&sample.truth, predicted);
        findings
            .check(
                format!("Error of {name}"),
                format!("{:.4} + {:.4} = {:.4}", parts.unavoidable, parts.excess, parts.error()),
                format!("{error:.4} ± {slack:.4}"),
                (error - parts.error()).abs() <= slack,
            )
            .number("predicted", parts.error())
            .number("measured", error)
            .number("slack", slack);
    }
    findings
        .check(
            "The true classifier attains opt, and the others err more",
            format!("opt = {:.4}", family.opt()),
            format!("{:.4} ± {slack:.4}", errors[0]),
            (errors[0] - family.opt()).abs() <= slack
                && errors[1..].iter().all(|&other| other > errors[0]),
        )
        .number("opt", family.opt())
        .number("errors", errors);

    let outside: Vec<bool> =
        sample.truth.iter().filter(|&&class| class != 2).map(|&class| class == 0).collect();
    let share = mean(outside.iter().copied());
    let share_slack = radius(outside.len());
    findings
        .check(
            "Share of class 0 outside the mixed class (Definition 4.1)",
            format!("a₀ = {}", family.weight(0)),
            format!("{share:.4} ± {share_slack:.4}"),
            (share - family.weight(0)).abs() <= share_slack,
        )
        .number("predicted", family.weight(0))
        .number("measured", share);

    let reversed = NoiseMatrix::new(array![[0.3, 0.0, 0.7], [0.0, 0.3, 0.7], [0.3, 0.3, 0.4]])?;
    let control = source.with_noise(reversed)?.sample(settings.seed, 0..rows as u64)?;
    let [truth, constant] =
        [&control.truth, &hypotheses[2].1].map(|h| disagreement(h, &control.labels));
    findings
        .control(
            "With negative separation, a constant beats the true classifier",
            "constant < true classifier",
            format!("{constant:.3} < {truth:.3}"),
            constant + 2.0 * slack < truth,
        )
        .number("constant", constant)
        .number("true_classifier", truth);
    Ok(findings)
}
