//! The text of an estimate of the noise. It calls nothing a fact that a review did not measure.

use std::fmt;

use hardcase_core::Hint;
use hardcase_core::text::{counted, listed, printable};

use super::inferred::ENOUGH_CONFIDENT_ROWS;
use super::report::{CORNER, SHOWN_CLASSES};
use super::{Inferred, Reviewed, Scorer, Signal, Suspect, Verdict};
use crate::grid::grid;

const SHOWN_SUSPECTS: usize = 5;

impl fmt::Display for Inferred {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let reviews = self.review.iter().flat_map(|review| &review.inputs);
        let mut readings =
            [&self.input].into_iter().chain(&self.probabilities_input).chain(reviews);
        readings.try_for_each(|reading| writeln!(f, "{reading}"))?;
        write!(f, "\n{}", self.findings())?;
        if self.review.is_none() && self.signal != Signal::Present {
            return Ok(());
        }
        let condition = if self.review.is_some() { "" } else { ", if flips are random" };
        writeln!(
            f,
            "\nMore likely wrong than right{condition}: {}.",
            counted(self.suspected, "label")
        )?;
        // The user knows of those that the review found.
        let known = self.review.as_ref().map_or(0, |review| review.wrong);
        let worst = self.suspects[..self.suspected].iter().skip(known).take(SHOWN_SUSPECTS);
        let rows: Vec<_> = worst.clone().map(|suspect| suspect.row.to_string()).collect();
        if rows.is_empty() {
            return Ok(());
        }
        let cells = worst.map(|&Suspect { label, likely, probability_wrong, .. }| {
            let [label, likely] =
                [label, likely].map(|class| printable(&self.classes[class]).into_owned());
            [label, likely, format!("{probability_wrong:.3}")].into_iter()
        });
        let headings = ["label", "likely", "probability wrong"].map(String::from);
        let corner = if known > 0 { "unreviewed row (from 0)" } else { "row (from 0)" };
        writeln!(f, "{}", grid(corner, &headings, rows.iter().map(|row| &**row).zip(cells)))
    }
}

impl Inferred {
    /// The option that would measure the share of wrong labels, if no review has.
    pub fn hints(&self) -> Vec<Hint> {
        let rows = counted(self.to_review.len(), "row");
        let effect = format!(
            "picks {rows} to check, and your answers then measure the share of wrong labels"
        );
        Vec::from_iter(self.review.is_none().then_some(Hint { option: "to_review", effect }))
    }

    /// The share of wrong labels, what it rests on, and the matrix.
    pub(crate) fn findings(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            let scorer = match self.scorer {
                Scorer::Linear => "A linear classifier that did not see the row disagrees",
                Scorer::Bent => {
                    "A classifier with bent features that did not see the row disagrees"
                }
                Scorer::Polynomial => "A polynomial classifier that did not see the row disagrees",
                Scorer::Given => "Your probabilities disagree",
            };
            writeln!(f, "{scorer} with {} of the labels.", percent(self.disagreement))?;
            self.write_signal(f)?;
            match (&self.review, self.flip_rate_interval.as_deref()) {
                (Some(review), Some(&[low, high])) => {
                    self.write_measured(f, review, [low, high])?
                }
                _ if self.signal == Signal::Present => self.write_assumed(f)?,
                _ => {
                    return writeln!(
                        f,
                        "So no noise is estimated. Any share of the labels may be wrong."
                    );
                }
            }
            if self.classes.len() <= SHOWN_CLASSES {
                let rows = self.matrix.entries().into_outer_iter();
                let rows = rows.map(|row| row.into_iter().map(|p| format!("{p:.3}")));
                let names = self.classes.iter().map(|name| &**name);
                let title = if self.review.is_some() { "Estimated noise" } else { "Those flips" };
                writeln!(f, "\n{title}:\n{}", grid(CORNER, &self.classes, names.zip(rows)))?;
            }
            // Nearly every estimate can be inverted, which asks nothing of the reader.
            let check = self.check.iter().filter(|check| check.verdict != Verdict::Invertible);
            check.into_iter().try_for_each(|check| {
                writeln!(f, "\nVerdict on the estimate: {}", check.explained())
            })
        })
    }

    fn write_signal(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (nothing, advice) = match (self.signal, self.scorer) {
            (Signal::Present, _) => return Ok(()),
            (Signal::Reversed, Scorer::Given) => {
                (false, " Put each class's name above its column.")
            }
            (_, Scorer::Given) => (true, " Are their rows in the table's order?"),
            _ => (true, ""),
        };
        match nothing {
            true => writeln!(
                f,
                "THE SCORES TELL NOTHING: their first choice is the label no more often than by chance.{advice}"
            ),
            false => writeln!(
                f,
                "THE PROBABILITIES SEEM SWAPPED: their first choice is the label less often than by chance.{advice}"
            ),
        }
    }

    fn write_measured(
        &self,
        f: &mut fmt::Formatter,
        review: &Reviewed,
        [low, high]: [f64; 2],
    ) -> fmt::Result {
        let &Reviewed { answered, wrong, picks, skipped, .. } = review;
        writeln!(
            f,
            "The review found {} among {}.",
            counted(wrong, "wrong label"),
            counted(answered, "row")
        )?;
        let [low, high, rate] = [low, high, self.flip_rate].map(percent);
        writeln!(
            f,
            "From {low} to {high} of all the labels are wrong, with 95% confidence. The estimate is {rate}."
        )?;
        if skipped > 0 {
            writeln!(
                f,
                "That allows for any answer in {skipped} of the first {picks} picks, which have none. To narrow it, fill\n  \
                 in `true` in the order of the tickets, and also where the label is right."
            )?;
        }
        match answered - (picks - skipped) {
            0 => Ok(()),
            aside => writeln!(
                f,
                "The interval leaves out {}, as only the first picks are a fair sample.",
                counted(aside, "answer")
            ),
        }
    }

    fn write_assumed(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            f,
            "Random flips of {} of the labels would explain them. That is no measurement: the truth may be\n  \
             higher, as errors on hard rows look like overlap, or lower, as a weak classifier looks like noise.",
            percent(self.flip_rate)
        )?;
        if self.may_be_overlap {
            writeln!(
                f,
                "Overlap between the classes, with no wrong label, explains them about as well."
            )?;
        }
        if !self.unrecognised.is_empty() {
            let classes = listed(&self.unrecognised);
            writeln!(
                f,
                "The scores tell nothing about the labels {classes}, as they hardly ever pick those classes."
            )?;
        }
        if !self.unreliable.is_empty() {
            writeln!(
                f,
                "Too few confident rows (under {ENOUGH_CONFIDENT_ROWS}) to trust the estimate for {} of the {} classes: {}.",
                self.unreliable.len(),
                self.classes.len(),
                listed(&self.unreliable),
            )?;
        }
        Ok(())
    }
}

/// One decimal, unless that would show a few rows as none.
fn percent(share: f64) -> String {
    match 100.0 * share {
        percent if percent > 0.0 && percent < 0.005 => "under 0.01%".into(),
        percent if percent > 0.0 && percent < 0.95 => format!("{percent:.2}%"),
        percent => format!("{percent:.1}%"),
    }
}
