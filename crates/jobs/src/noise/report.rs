//! The text of the noise jobs.

use std::fmt;

use comfy_table::{Table, presets};
use hardcase_core::text::{counted, printable};
use hardcase_noise::{HullDistance, NoiseAudit, NoiseVerdict, SamplingFloor};

use super::{Applied, Checked, Estimated};
use crate::grid::grid;

/// A larger matrix does not fit a terminal. The result has it whole.
pub(super) const SHOWN_CLASSES: usize = 12;
/// The most rows, and the most parts of a mixture, in the report of an audit.
const SHOWN_ROWS: usize = 10;
const SHOWN_PARTS: usize = 3;
pub(super) const CORNER: &str = r"true \ observed";

impl fmt::Display for Estimated {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}\n", self.input)?;
        if self.classes.len() <= SHOWN_CLASSES {
            let entries = self.counts.entries();
            let rows = entries.rows().into_iter().map(|row| row.into_iter().map(u64::to_string));
            let names = self.classes.iter().map(|name| &**name);
            writeln!(f, "{}\n", grid(CORNER, &self.classes, names.zip(rows)))?;
        }
        writeln!(f, "{:.1}% of the labels differ from the true class.", 100.0 * self.flip_rate)
    }
}

impl fmt::Display for Applied {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}\n", self.matrix_input)?;
        if self.classes.len() <= SHOWN_CLASSES {
            let rows =
                self.delivered.iter().map(|row| row.iter().map(|share| format!("{share:.3}")));
            let names = self.classes.iter().map(|name| &**name);
            writeln!(f, "Delivered:\n{}\n", grid(CORNER, &self.classes, names.zip(rows)))?;
        }
        let [changed, expected] =
            [self.flip_rate, self.expected_flip_rate].map(|rate| 100.0 * rate);
        writeln!(
            f,
            "Changed {changed:.1}% of the labels; the matrix changes {expected:.1}% on average."
        )?;
        if self.unlabelled > 0 {
            writeln!(f, "Passed over {} with no label.", counted(self.unlabelled, "row"))?;
        }
        Ok(())
    }
}

impl fmt::Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let audit = &self.audit;
        let names = self.names();
        writeln!(f, "Verdict: {}\n", self.explained())?;
        let (class, label) = audit.least_separated;
        let [kept, flipped] = self.closest_entries.map(figure);
        writeln!(
            f,
            "Separation: {} (class {} keeps its label with probability {kept}, and gets label {} with {flipped})",
            figure(audit.separation),
            names[class],
            names[label],
        )?;
        writeln!(f, "Smallest singular value: {}", figure(audit.smallest_singular_value()))?;
        writeln!(f, "\n{}", distances(audit, &names))?;
        let Some(floor) = audit.floor else { return Ok(()) };
        writeln!(f, "\n{}", about_floor(floor, audit, self.holds_counts, &names))
    }
}

impl Checked {
    fn names(&self) -> Vec<String> {
        self.classes.iter().map(|name| printable(name).into_owned()).collect()
    }

    pub(super) fn explained(&self) -> String {
        format!("{}. {}", self.verdict.name(), explanation(&self.audit, &self.names()))
    }
}

fn explanation(audit: &NoiseAudit, names: &[String]) -> String {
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
            "The noise can be undone, as `fit` does with this matrix. A query on clean labels becomes one on".into(),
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
    lines.join("\n  ")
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
        let more = ranking.len() - SHOWN_ROWS;
        let least = figure(audit.hull[next].distance);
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
    let SamplingFloor { class, median, high, trials, .. } = floor;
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
