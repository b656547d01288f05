//! `hardcase noise check`.

use std::path::PathBuf;

use anyhow::Result;
use comfy_table::{Table, presets};
use hardcase_io::{MatrixFile, printable};
use hardcase_noise::{HullDistance, NoiseAudit, NoiseVerdict, SamplingFloor};
use serde_json::{Value, json};

use crate::matrices::AxisArgs;
use crate::options::Options;
use crate::report::Report;

/// The most rows, and the most parts of a mixture, in the report. `--json` has them all.
const SHOWN_ROWS: usize = 10;
const SHOWN_PARTS: usize = 3;

/// Can this noise hide a class from statistical queries?
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hardcase noise check data/hard3.csv
  hardcase noise check pair:10:0.45
  hardcase noise check confusion.csv --true-class columns --json")]
pub(crate) struct Args {
    /// A file of counts, percentages or probabilities, `-` for standard input, or one of
    /// symmetric:CLASSES:RATE, pair:CLASSES:RATE, mnist:RATE, cifar10:RATE and cifar100:RATE
    matrix: PathBuf,
    #[command(flatten)]
    axis: AxisArgs,
}

impl Args {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        let file = self.axis.open(&self.matrix)?;
        let audit = file.audit(&mut options.seed.unwrap_or_default().rng());
        let names: Vec<_> =
            file.classes().iter().map(|name| printable(name).into_owned()).collect();

        let mut report = Report::new(to_json(&file, &audit));
        report.line(file.reading()).line("").line(verdict(&audit, &names)).line("");
        let (class, label) = audit.least_separated;
        let h = file.matrix().entries();
        report.line(format_args!(
            "Separation: {} (class {} keeps its label with probability {}, and gets label {} with {})",
            figure(audit.separation),
            names[class],
            figure(h[[class, class]]),
            names[label],
            figure(h[[class, label]]),
        ));
        report.line(format_args!(
            "Smallest singular value: {}",
            figure(audit.smallest_singular_value())
        ));
        report.line("").line(distances(&audit, &names));
        if let Some(floor) = audit.floor {
            report.line("").line(about_floor(floor, &audit, file.holds_counts(), &names));
        }
        Ok(report)
    }
}

fn to_json(file: &MatrixFile, audit: &NoiseAudit) -> Value {
    let mixture = |row: &HullDistance| -> Value {
        row.mixture
            .iter()
            .map(|(class, weight)| json!({ "class": class, "weight": weight }))
            .collect()
    };
    let floor = |SamplingFloor { class, median, high, trials }| json!({ "class": class, "median": median, "percentile_95": high, "trials": trials });
    json!({
        "input": file.reading(),
        "classes": file.classes(),
        "verdict": verdict_name(&audit.verdict),
        "separation": audit.separation,
        "smallest_singular_value": audit.smallest_singular_value(),
        "singular_values": audit.singular_values,
        "hull_distance": audit.hull.iter().map(|row| row.distance).collect::<Value>(),
        "hull_exact": audit.hull.iter().map(|row| row.exact).collect::<Value>(),
        "mixtures": audit.hull.iter().map(mixture).collect::<Value>(),
        "nearest_class": audit.nearest(),
        "sampling_floor": audit.floor.map(floor),
    })
}

fn verdict_name(verdict: &NoiseVerdict) -> &'static str {
    match verdict {
        NoiseVerdict::Hard(_) => "hard",
        NoiseVerdict::NearHard { .. } => "near-hard",
        NoiseVerdict::Invertible => "invertible",
        NoiseVerdict::Undecided => "undecided",
    }
}

fn verdict(audit: &NoiseAudit, names: &[String]) -> String {
    let mixed = audit.nearest().filter(|&class| audit.hull[class].distance == 0.0);
    let lines = match (&audit.verdict, mixed) {
        (NoiseVerdict::Hard(condition), _) => [
            format!("The labels of class {} are exactly a mixture of other classes'.", names[condition.mixed_class()]),
            "On some data, statistical queries then cannot learn a linear classifier efficiently.".into(),
            "That is the worst case for this noise, not a finding about your data; `certify` quantifies it.".into(),
        ],
        (&NoiseVerdict::NearHard { class }, _) => [
            format!("The labels of class {} are within {} of a mixture of other classes'.", names[class], figure(audit.hull[class].distance)),
            "On some data, statistical queries of a coarser tolerance cannot tell the difference.".into(),
            "That is the worst case for this noise, not a finding about your data.".into(),
        ],
        (NoiseVerdict::Invertible, _) => [
            "The lower bound for statistical queries does not apply.".into(),
            "The noise can be undone, as `fit --matrix` does. A query on clean labels becomes one on".into(),
            format!(
                "noisy labels whose tolerance is at most {:.1} times finer.",
                audit.tolerance_loss()
            ),
        ],
        (NoiseVerdict::Undecided, None) => [
            "The matrix is singular, so the noise cannot be undone by inverting it.".into(),
            "But no class's labels are a mixture of other classes', so the lower bound for".into(),
            "statistical queries does not apply either.".into(),
        ],
        (NoiseVerdict::Undecided, Some(class)) => [
            format!("The labels of class {} are a mixture of other classes', so the noise cannot be undone.", names[class]),
            "But the lower bound for statistical queries does not apply either:".into(),
            match audit.separation < 0.0 {
                true => "it needs each class to keep its own label more often than it gets any other.".into(),
                false => "on such a mixture, always answering that class is already optimal.".into(),
            },
        ],
    };
    format!("Verdict: {}. {}", verdict_name(&audit.verdict), lines.join("\n  "))
}

/// The rows that are nearest to the hull of the others, with the mixtures that attain it.
fn distances(audit: &NoiseAudit, names: &[String]) -> String {
    let ranking = audit.ranking();
    let mut table = Table::new();
    table.load_style(presets::NOTHING).add_row(["class", "distance", "nearest mixture"]);
    for &class in ranking.iter().take(SHOWN_ROWS) {
        let HullDistance { distance, mixture, .. } = &audit.hull[class];
        let part =
            |&(other, weight): &(usize, f64)| format!("{} ({:.1}%)", names[other], 100.0 * weight);
        let mut parts: Vec<_> = mixture.iter().take(SHOWN_PARTS).map(part).collect();
        if mixture.len() > SHOWN_PARTS {
            parts.push(format!("{} more", mixture.len() - SHOWN_PARTS));
        }
        table.add_row([names[class].clone(), figure(*distance), parts.join(", ")]);
    }
    let mut text = format!(
        "Total variation from each class's labels to a mixture of the others':\n{}",
        table.trim_fmt()
    );
    if let Some(&next) = ranking.get(SHOWN_ROWS) {
        let (more, least) = (ranking.len() - SHOWN_ROWS, figure(audit.hull[next].distance));
        text += &format!("\n and {more} more, at {least} or further");
    }
    let bounds = audit.hull.iter().filter(|row| !row.exact).map(|row| row.distance);
    if let Some(least) = bounds.reduce(f64::min) {
        let count = names.len() - ranking.len();
        text += &format!(
            "\n and {count} with a lower bound only, the least of which is {}",
            figure(least)
        );
    }
    text
}

fn about_floor(
    floor: SamplingFloor,
    audit: &NoiseAudit,
    counted: bool,
    names: &[String],
) -> String {
    let SamplingFloor { class, median, high, trials } = floor;
    format!(
        "Sampling floor{}: were class {} exactly a mixture, this many labels would\n  \
         put it at about {}, and below {} in 95% of {trials} simulated counts.\n  \
         So sampling error {} its distance of {}.",
        if counted { "" } else { ", if these are counts" },
        names[class],
        figure(median),
        figure(high),
        if audit.hull[class].distance <= high { "could explain" } else { "does not explain" },
        figure(audit.hull[class].distance),
    )
}

/// Four decimals, unless that would show a small number as 0.
fn figure(value: f64) -> String {
    if value != 0.0 && value.abs() < 1e-3 { format!("{value:.1e}") } else { format!("{value:.4}") }
}
