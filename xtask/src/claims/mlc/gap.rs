use anyhow::Result;
use hardcase_gaussian::{CombLearner, DataSet, Preset, Score, Split, Variant, sampling_tolerance};
use hardcase_jobs::Chart;
use hardcase_noise::{Loss, Softmax};

use super::shared::{FALSE_ALARMS, mean, queries};
use crate::experiment::{Claim, Findings, Settings};

pub(super) const CLAIM: Claim = Claim {
    id: "mlc-gap",
    title: "The noise makes the difference",
    source: "§7",
    statement: "On the same points, one learner is optimal with clean labels and with invertible noise, and no \
                better than a constant with the hard noise.",
    run,
};

const VARIANTS: [(Variant, &str); 3] = [
    (Variant::Clean, "clean labels"),
    (Variant::Invertible, "invertible noise"),
    (Variant::Hard, "the hard noise"),
];
const SLACK: f64 = 0.001;

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(FALSE_ALARMS);
    let repeats = settings.size(1, 3);
    for &preset in settings.size(&[Preset::Hard3][..], &[Preset::Hard3, Preset::Hard4]) {
        let instance = preset.instance();
        let name = preset.name();
        let rows = preset.rows();
        let mut levels = Vec::new();
        for (variant, labels) in VARIANTS {
            let mut errors = Vec::new();
            let mut opt = 0.0;
            let mut constant = 0.0;
            for repeat in 0..repeats {
                let data = DataSet::new(&instance, variant, settings.seed.child(repeat))?;
                let train = data.rows(Split::Train, 0..rows)?;
                let truth = data.distribution();
                errors.push(truth.error(
                    &CombLearner::new(instance.family()).fit(train.points.view(), &train.labels),
                ));
                (opt, constant) = (truth.opt(), truth.constant_error());
            }
            let what = format!("{name} with {labels}: the learner's error");
            let error = mean(errors.iter().copied());
            if variant == Variant::Hard {
                let predicted = format!("the constant's {constant:.3}, though opt = {opt:.3}");
                findings.control(
                    what,
                    predicted,
                    format!("{error:.3}"),
                    errors.iter().all(|&error| error >= constant - SLACK),
                );
            } else {
                let predicted = format!("opt = {opt:.3}, against the constant's {constant:.3}");
                findings.check(
                    what,
                    predicted,
                    format!("{:.3}", error.abs()),
                    errors.iter().all(|&error| error <= opt + SLACK),
                );
            }
            levels.push([opt, error, constant]);
        }
        let mut chart = Chart::new("", "Error").x_names(VARIANTS.map(|(_, labels)| labels));
        for (series, title) in ["Optimum", "Learner", "Best constant"].into_iter().enumerate() {
            chart = chart.bars(
                title,
                levels
                    .iter()
                    .zip(0u8..)
                    .map(|(level, x)| (f64::from(x) + 0.25 * (series as f64 - 1.0), level[series])),
            );
        }
        findings.figure(
            format!("{name}: {rows} points in {} dimensions, labelled three ways.", instance.dim()),
            chart,
        );
        let summary = instance.certify(sampling_tolerance(rows));
        findings.note(format!(
            "On {name} with the hard noise, any statistical-query learner needs {} queries at tolerance {:.4}.",
            queries(summary.log10_queries),
            summary.tolerance
        ));
    }
    findings.note(format!(
        "The learner knows the combs, but neither the direction nor the noise. Its errors are exact, not sampled. \
         Runs of each case: {repeats}. The false-alarm rate is an estimate from the margin of its first step, not a proof."
    ));
    softmax(settings, &mut findings)?;
    Ok(findings)
}

/// A generic learner, on the one preset whose lift is small enough. It decides nothing: the corrected
/// loss is not convex, and does not always reach its minimum.
fn softmax(settings: Settings, findings: &mut Findings) -> Result<()> {
    let instance = Preset::Linear.instance();
    let rows = Preset::Linear.rows();
    let learner =
        Softmax { degree: instance.degree(), ridge: Some(1e-5), tolerance: 1e-7, max_passes: 1000 };
    let row = |(variant, labels): (Variant, &str)| {
        let data = DataSet::new(&instance, variant, settings.seed)?;
        let train = data.rows(Split::Train, 0..rows)?;
        let test = data.rows(Split::Test, 0..rows)?;
        let truth = data.distribution();
        let error = |loss| -> Result<f64> {
            let fit = learner.fit(train.points.view(), &train.labels, loss)?;
            Ok(Score::new(truth.noise(), &test.truth, &fit.classifier.predict(test.points.view()))?
                .error)
        };
        let plain = error(Loss::Plain { classes: 3 })?;
        let forward = error(Loss::Forward(truth.noise()))?;
        let opt = truth.opt();
        let constant = truth.constant_error();
        // A fit's last digits vary with the instruction set, and findings must not.
        let verdict = |error: f64| match error {
            _ if error <= opt + 0.02 => "optimal".to_owned(),
            _ if error >= constant - 0.02 => "no better than the constant".to_owned(),
            _ => "in between".to_owned(),
        };
        Ok([
            labels.to_owned(),
            format!("{opt:.3}"),
            format!("{constant:.3}"),
            verdict(plain),
            verdict(forward),
        ])
    };
    findings.table(
        "Softmax regression on the lifted features of the preset linear (a demonstration, not hard), to within 0.02",
        ["Labels", "Optimum", "Best constant", "Plain", "Corrected for the noise"],
        VARIANTS.into_iter().map(row).collect::<Result<Vec<_>>>()?,
    );
    Ok(())
}
