//! `hardcase certify`.

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use hardcase_gaussian::{Preset, Summary};
use serde_json::json;

use crate::instance::{InstanceArgs, bound, preset_named};
use crate::options::Options;
use crate::report::Report;

/// Exact properties and the statistical-query lower bound of an instance
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hardcase certify hard3
  hardcase certify hard4 --dim 1000 --tolerance 1e-3
  hardcase certify --matrix data/hard3.csv --delta 0.5 --xi 1e-8 -m 2 --dim 100 --tolerance 1e-6")]
pub(crate) struct Args {
    /// A ready-made instance; `linear` is a demonstration, and not hard
    #[arg(value_parser = PossibleValuesParser::new(Preset::ALL.map(Preset::name)))]
    preset: Option<String>,
    #[command(flatten)]
    instance: InstanceArgs,
}

impl Args {
    pub(crate) fn run(self, _: &Options) -> Result<Report> {
        let chosen = self.instance.choose(self.preset.as_deref().and_then(preset_named), None)?;
        let summary = chosen.instance.certify(chosen.tolerance);
        let mut json = json!(summary);
        json["input"] = json!(chosen.reading);
        json["class_names"] = json!(chosen.class_names);

        let mut report = Report::new(json);
        chosen.introduce(&summary, &mut report);
        let Summary { mixed_class, separation, pr_in, opt, constant_error, alpha, degree, .. } =
            summary;
        let size = |samples: Option<f64>| {
            samples.map_or("over 1e308".into(), |samples| format!("about {samples:.1e}"))
        };
        report
            .line("")
            .line(format!("Mixed class       {mixed_class} = {}", mixture(&summary.weights)))
            .line(format!("Separation        {separation:.4}"))
            .line(format!("Pr(I_in)          {pr_in:.6}, the mass of the other classes"))
            .line(format!("Optimal error     {opt:.6}"))
            .line(format!("Constant's error  {constant_error:.6}"))
            .line(format!("α                 {alpha:.6}, half of the gap between them"))
            .line(format!("Lift              degree {degree}, 10^{:.1} features", summary.log10_lifted_dim))
            .line("")
            .line(bound(&summary))
            .line(format!(
                "The shift of the class means can be detected from {} samples, and reveals the hidden \
                 direction from {}.",
                size(summary.detection_samples),
                size(summary.recovery_samples)
            ))
            .line(format!(
                "Lattice reduction, which no SQ bound covers, is estimated to reach N ≈ {:.0}.",
                summary.lattice_reach
            ));
        Ok(report)
    }
}

/// The first few terms of a mixture of rows.
fn mixture(weights: &[f64]) -> String {
    const SHOWN: usize = 6;
    let terms = weights.iter().enumerate().filter(|&(_, &weight)| weight > 0.0);
    let mut terms: Vec<_> =
        terms.map(|(class, weight)| format!("{weight:.3} × row {class}")).collect();
    if terms.len() > SHOWN {
        terms.splice(SHOWN - 1.., ["…".into()]);
    }
    terms.join(" + ")
}
