//! What `certify` and `generate` share: the arguments that name an instance, and its description.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use hardcase_gaussian::{Instance, Preset, Summary, sampling_tolerance};
use hardcase_io::{Reading, printable};
use hardcase_noise::HardCondition;
use hardcase_query::Tolerance;

use crate::matrices::AxisArgs;
use crate::report::Report;

/// Training rows, where no preset says otherwise.
const USUAL_ROWS: u64 = 50_000;

/// The parameters of the hidden-direction construction. Each replaces that of the preset.
#[derive(clap::Args)]
#[command(next_help_heading = "Parameters, each of which replaces the preset's")]
pub(crate) struct InstanceArgs {
    /// A noise matrix with a row that is a mixture of the others
    #[arg(long)]
    matrix: Option<PathBuf>,
    #[command(flatten)]
    axis: AxisArgs,
    /// δ, the distance between the teeth of the combs
    #[arg(long, value_name = "D", allow_negative_numbers = true)]
    delta: Option<f64>,
    /// ξ, half the width of a tooth
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    xi: Option<f64>,
    /// The teeth −m to m carry the classes, so the classifier has degree 4m + 2
    #[arg(short)]
    m: Option<usize>,
    /// The number of coordinates, before any lift
    #[arg(long, value_name = "N")]
    dim: Option<usize>,
    /// The tolerance of a statistical query [default: 1/√rows]
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    tolerance: Option<f64>,
}

/// An instance as the user named it.
pub(crate) struct Chosen {
    pub(crate) instance: Instance,
    pub(crate) tolerance: Tolerance,
    /// Training rows.
    pub(crate) rows: u64,
    /// The matrix's own names for its classes, unless they are 0, 1, ….
    pub(crate) class_names: Option<Vec<String>>,
    pub(crate) reading: Option<Reading>,
    title: Option<String>,
}

pub(crate) fn preset_named(name: &str) -> Option<Preset> {
    Preset::ALL.into_iter().find(|preset| preset.name() == name)
}

impl InstanceArgs {
    /// Whether any was given that only this construction has.
    pub(crate) fn any_but_dim(&self) -> bool {
        self.matrix.is_some()
            || self.m.is_some()
            || self.delta.or(self.xi).or(self.tolerance).is_some()
    }

    pub(crate) fn dim(&self) -> Option<usize> {
        self.dim
    }

    pub(crate) fn choose(&self, preset: Option<Preset>, rows: Option<u64>) -> Result<Chosen> {
        let base = preset.map(Preset::instance);
        let combs = base.as_ref().map(|base| base.family().bases());
        let missing = |flag| format!("name a preset (linear, hard3 or hard4), or give {flag}");
        let (condition, class_names, reading) = match (&self.matrix, &base) {
            (Some(path), _) => {
                let file = self.axis.open(path)?;
                let condition = HardCondition::find(file.matrix()).with_context(|| {
                    format!(
                        "{} cannot be made hard (`noise check` explains it)",
                        printable(&path.to_string_lossy())
                    )
                })?;
                let named = |names: &Vec<String>| {
                    names.iter().zip(0..).any(|(name, i)| name.parse() != Ok(i))
                };
                (condition, Some(file.classes()).filter(named), Some(file.reading().clone()))
            }
            (None, Some(base)) => (base.family().condition().clone(), None, None),
            (None, None) => bail!(missing("--matrix, --delta, --xi, -m and --dim")),
        };
        let instance = Instance::new(
            condition,
            self.delta.or(combs.map(|combs| combs.delta())).with_context(|| missing("--delta"))?,
            self.xi.or(combs.map(|combs| combs.xi().to_f64())).with_context(|| missing("--xi"))?,
            self.m.or(combs.map(|combs| combs.m())).with_context(|| missing("-m"))?,
            self.dim.or(base.as_ref().map(Instance::dim)).with_context(|| missing("--dim"))?,
        )?;
        let rows = rows.unwrap_or(preset.map_or(USUAL_ROWS, Preset::rows));
        let tolerance =
            self.tolerance.map(Tolerance::new).transpose().context("bad --tolerance")?;
        let changed = self.matrix.is_some()
            || self.m.or(self.dim).is_some()
            || self.delta.or(self.xi).is_some();
        let title = preset.map(|preset| match preset {
            _ if changed => format!("Preset {}, with changes", preset.name()),
            Preset::Linear => "Preset linear, a demonstration that is not hard".into(),
            _ => format!("Preset {}", preset.name()),
        });
        let tolerance = tolerance.unwrap_or(sampling_tolerance(rows));
        Ok(Chosen { instance, tolerance, rows, class_names, reading, title })
    }
}

impl Chosen {
    /// The opening of a report: how the input was read, and the parameters that it gave.
    pub(crate) fn introduce(&self, summary: &Summary, report: &mut Report) {
        if let Some(reading) = &self.reading {
            report.line(reading);
        }
        let Summary { matrix, dim, delta, xi, m, .. } = summary;
        let title = self.title.as_deref().unwrap_or("Instance");
        report.line(format!(
            "{title}: {} classes, N = {dim}, δ = {delta}, ξ = {xi:e}, m = {m}",
            matrix.classes()
        ));
        if let Some(names) = &self.class_names {
            let numbered: Vec<_> = names
                .iter()
                .enumerate()
                .map(|(i, name)| format!("{i} = {}", printable(name)))
                .collect();
            report.line(format!("  classes are numbered {}", numbered.join(", ")));
        }
    }
}

/// The lower bound, in a sentence.
pub(crate) fn bound(summary: &Summary) -> String {
    let Summary { tolerance, alpha, covers_learning, .. } = summary;
    let Some(log10) = summary.log10_queries else {
        return format!("No SQ lower bound is certified at tolerance {tolerance:.2e}.");
    };
    // A lower bound is rounded down.
    let queries = format!("at least 10^{:.1} statistical queries", (10.0 * log10).floor() / 10.0);
    match covers_learning {
        true => format!(
            "SQ-hard at tolerance {tolerance:.2e}: learning to within opt + {alpha:.4} takes {queries}."
        ),
        false => {
            format!("At tolerance {tolerance:.2e}, telling the data from noise takes {queries}.")
        }
    }
}
