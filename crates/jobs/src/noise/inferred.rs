//! The result of estimating the noise in labels.

use std::io::Write;

use hardcase_core::Result;
use hardcase_io::{LabelledMatrix, Output, csv_cell};
use hardcase_noise::{NoiseMatrix, Signal};
use hardcase_table::Reading;
use serde::Serialize;

use super::check::Checked;
use super::review::ReviewLine;

/// With this many rows, a rate is known to about ±0.2 at 95%.
pub(super) const ENOUGH_CONFIDENT_ROWS: usize = 25;

/// The estimated noise, how far to trust it, and the rows that it casts doubt on.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Inferred {
    /// How the table was read.
    pub input: Reading,
    /// How the probabilities were read and matched with the classes, if there were any.
    pub probabilities_input: Option<Reading>,
    /// The classes, sorted. If the probabilities have a class that no label has, they are in its order.
    pub classes: Vec<String>,
    /// The estimate, with the true class in its rows.
    pub matrix: NoiseMatrix,
    /// The rows that have a label.
    pub rows: usize,
    /// What scored the rows.
    pub scorer: Scorer,
    /// The share of the labels that are not the first choice of the held-out scores. It bounds the
    /// share of wrong labels on neither side.
    pub disagreement: f64,
    /// Whether the scores agree with the labels more often than by chance, as often, or less often.
    pub signal: Signal,
    /// The classes that the scores hardly ever pick out. Without a review, no flip to their labels is
    /// inferred.
    pub unrecognised: Vec<String>,
    /// Whether overlapping classes, with no wrong labels, explain the labels about as well.
    pub may_be_overlap: bool,
    /// The mean probability that a label is wrong. Without a review it is only what random flips would
    /// explain, and the truth may be far higher or lower.
    pub flip_rate: f64,
    /// A 95% interval for the share of wrong labels, if there was a review. It holds for any kind of noise.
    pub flip_rate_interval: Option<Vec<f64>>,
    /// What the review held, if there was one.
    pub review: Option<Reviewed>,
    /// For each class, the rows that a classifier which never saw them puts in it at 9 to 1 or more.
    pub confident_rows: Vec<usize>,
    /// The classes with under 25 of those, too few to trust their row of the matrix.
    pub unreliable: Vec<String>,
    /// What `noise check` gives for the matrix, if there are at most 100 classes. With at most 20, the
    /// confident rows are its counts.
    pub check: Option<Checked>,
    /// How many labels are more likely wrong than right.
    pub suspected: usize,
    /// Every row that has a label, worst first.
    #[serde(skip)]
    pub suspects: Vec<Suspect>,
    /// The review so far, and then the rows to check next.
    #[serde(skip)]
    pub to_review: Vec<ReviewLine>,
}

/// What gave each row a probability of each label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Scorer {
    /// Softmax regression on the features.
    Linear,
    /// The same, with a piecewise linear function of each number.
    Bent,
    /// The same, on polynomials in the features.
    Polynomial,
    /// The user's own classifier.
    Given,
}

/// The answers of a review.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Reviewed {
    /// How each of its files was read.
    pub inputs: Vec<Reading>,
    /// The rows that have an answer.
    pub answered: usize,
    /// Those of them whose label is wrong.
    pub wrong: usize,
    /// The interval rests on this many picks, from the first on.
    pub picks: usize,
    /// Those of them that have no answer. The interval allows for any.
    pub skipped: usize,
}

/// How much one row's label is in doubt.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Suspect {
    /// The row of the source, from 0. Rows without a label count too.
    pub row: usize,
    /// Its label, as an index into the classes.
    pub label: usize,
    /// The label, unless that is more likely wrong than right. Then it is the likeliest other class.
    pub likely: usize,
    /// The probability that the label is not the true class.
    pub probability_wrong: f64,
}

impl Inferred {
    /// The matrix with the names of its classes, as the other jobs take it.
    pub fn labelled_matrix(&self) -> LabelledMatrix {
        LabelledMatrix { names: Some(self.classes.clone()), ..self.matrix.clone().into() }
    }

    /// Writes the [`suspects`](Self::suspects) as CSV.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn write_suspects(&self, output: &Output) -> Result<()> {
        let names: Vec<_> = self.classes.iter().map(|name| csv_cell(name)).collect();
        let write = |file: &mut dyn Write| {
            writeln!(file, "row,label,likely,probability_wrong")?;
            self.suspects.iter().try_for_each(
                |&Suspect { row, label, likely, probability_wrong }| {
                    let probability = probability_wrong as f32;
                    writeln!(file, "{row},{},{},{probability:?}", names[label], names[likely])
                },
            )
        };
        output.write(write)
    }

    /// Writes the rows [`to_review`](Self::to_review) as CSV. [`ReviewSheet::output`](super::ReviewSheet::output)
    /// gives a place that holds no one's answers.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn write_review(&self, output: &Output) -> Result<()> {
        let cell = |name: &Option<String>| name.as_deref().map(csv_cell).unwrap_or_default();
        output.write(|file| {
            writeln!(file, "row,label,ticket,true")?;
            self.to_review.iter().try_for_each(|ReviewLine { row, label, ticket, answer }| {
                writeln!(file, "{row},{},{},{}", cell(label), cell(ticket), cell(answer))
            })
        })
    }
}
