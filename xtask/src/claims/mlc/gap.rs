use anyhow::Result;
use hardcase_gaussian::{CombLearner, DataSet, Preset, Split, Variant, sampling_tolerance};
use hardcase_jobs::Chart;

use super::shared::{FALSE_ALARMS, VARIANTS, mean, queries};
use crate::experiment::{Claim, Findings, Settings};

pub(super) const CLAIM: Claim = Claim {
    id: "mlc-gap",
    title: "The noise makes the difference",
    source: "§7",
    statement: "On the same points, one learner is optimal with clean labels and with invertible noise, and no \
                better than a constant with the hard noise.",
    text: include_str!("gap.md"),
    run,
};

const SLACK: f64 = 0.001;

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(FALSE_ALARMS);
    let repeats = settings.size(1, 3);
    let presets = settings.size(&[Preset::Hard3][..], &[Preset::Hard3, Preset::Hard4]);
    findings.parameter("Runs of each case", repeats);
    for &preset in presets {
        let instance = preset.instance();
        let name = preset.name();
        let rows = preset.rows();
        findings.parameter(&format!("N and rows of {name}"), (instance.dim(), rows));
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
            let check = if variant == Variant::Hard {
                let predicted = format!("the constant's {constant:.3}, though opt = {opt:.3}");
                findings.control(
                    what,
                    predicted,
                    format!("{error:.3}"),
                    errors.iter().all(|&error| error >= constant - SLACK),
                )
            } else {
                let predicted = format!("opt = {opt:.3}, against the constant's {constant:.3}");
                findings.check(
                    what,
                    predicted,
                    format!("{:.3}", error.abs()),
                    errors.iter().all(|&error| error <= opt + SLACK),
                )
            };
            check.number("error", error).number("opt", opt).number("constant_error", constant);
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
            "On {name} with the hard noise, to come within α of opt takes {} statistical queries, or one finer than {:.4}.",
            queries(summary.log10_queries),
            summary.tolerance
        ));
    }
    findings.note(
        "The learner knows the combs, but neither the direction nor the noise. Its errors are exact, not sampled. \
         The false-alarm rate is an estimate from the margin of its first step, not a proof.",
    );
    Ok(findings)
}
