//! A noise matrix estimated from noisy labels alone, and the rows most likely to be wrong.

use std::collections::HashMap;
use std::io::Write;

use hardcase_core::text::{counted, quoted};
use hardcase_core::{Control, Error, Result, Seed, detached, mix};
use hardcase_io::{LabelledMatrix, Output, Probabilities, csv_cell};
use hardcase_noise::{Doubt, Folds, NoiseEstimate, NoiseMatrix, Softmax};
use hardcase_table::{Column, Labels, Reading, Table};
use serde::{Deserialize, Serialize};

use super::check::{Check, Checked};
use super::pairing::Paired;
use crate::model::linear::{Rows, Term, reading_of};

/// With this many rows, a rate is known to about ±0.2 at 95%.
pub(super) const ENOUGH_CONFIDENT_ROWS: usize = 25;
/// The share of the work that is the audit of the estimate.
const AUDIT_SHARE: f64 = 0.1;

/// Estimates the noise in labels of which none is known to be true.
///
/// It assumes that a label depends on the features only through the true class, and that each class
/// has rows that the features leave in little doubt. [`NoiseEstimate`] has the method.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Infer {
    /// The seed of the folds.
    pub seed: Seed,
    /// Tell the classes apart by polynomials of this degree in the features.
    pub degree: usize,
    /// The penalty on their weights, as in `fit`.
    pub ridge: Option<f64>,
}

/// The estimated noise, how far to trust it, and the rows that it casts doubt on.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Inferred {
    /// How the table was read.
    pub input: Reading,
    /// How the probabilities were read and matched with the classes, if there were any.
    pub probabilities_input: Option<Reading>,
    /// The classes, sorted.
    pub classes: Vec<String>,
    /// The estimate, with the true class in its rows.
    pub matrix: NoiseMatrix,
    /// The rows that have a label.
    pub rows: usize,
    /// Whether overlapping classes, with no wrong labels, explain the labels about as well.
    pub may_be_overlap: bool,
    /// The share of the labels that the matrix changes, if each row is of its likeliest class.
    pub flip_rate: f64,
    /// For each class, the rows that a classifier which never saw them puts in it at 9 to 1 or more.
    pub confident_rows: Vec<usize>,
    /// The classes with under 25 of those, too few to trust their row of the matrix.
    pub unreliable: Vec<String>,
    /// What `noise check` gives for the matrix, with the confident rows as its counts.
    pub check: Checked,
    /// How many labels are more likely wrong than right.
    pub suspected: usize,
    /// Every row that has a label, worst first.
    #[serde(skip)]
    pub suspects: Vec<Suspect>,
}

/// How much one row's label is in doubt.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Suspect {
    /// The row of the source, from 0. Rows without a label count too.
    pub row: usize,
    /// Its label, as an index into the classes.
    pub label: usize,
    /// Its most probable true class, given the features and the label.
    pub likely: usize,
    /// The probability that the label is not the true class.
    pub probability_wrong: f64,
}

impl Default for Infer {
    fn default() -> Self {
        let Softmax { degree, ridge, .. } = Softmax::default();
        Self { seed: Seed::default(), degree, ridge }
    }
}

impl Infer {
    /// Estimates the noise from the features of `table`, which become those of a [`Fit`](crate::Fit).
    ///
    /// # Errors
    /// If an option is out of range, a feature is an identifier, the classes, the weights or the
    /// lift pass their limits, or the job is cancelled.
    pub fn run(&self, table: &Table, control: &Control) -> Result<Inferred> {
        table.check_features()?;
        let labels = table.labels();
        let copies = copies(table, control)?;
        let folds = Folds::new(labels.indices(), labels.classes().len(), Some(&copies), self.seed)?;
        let terms = Term::of_all(table, self.degree > 1, control)?;
        let rows =
            Rows::new(&terms, table.features(), control, |at, error| table.locate(at, error))?;
        let settings = Softmax { degree: self.degree, ridge: self.ridge, ..Softmax::default() };
        let stage = control.stage(1.0 - AUDIT_SHARE);
        let estimate = NoiseEstimate::from_features(&settings, &rows, &folds, &stage)?;

        let labelled = (0..).filter(|row| table.unlabelled().binary_search(row).is_err());
        self.conclude(estimate, labels, labelled, reading_of(table), control)
    }

    /// Estimates the noise from another classifier's `probabilities` of the `labels`. Each must come
    /// from a fit that did not see its row. There is a row of them for every row, or for every row
    /// that has a label.
    ///
    /// # Errors
    /// If the probabilities cannot be paired with the rows and the classes or do not sum to 1, the
    /// classes are too few or too many, or the job is cancelled.
    pub fn run_on_probabilities(
        &self,
        labels: &Column,
        probabilities: &Probabilities,
        control: &Control,
    ) -> Result<Inferred> {
        if self.degree != 1 || self.ridge.is_some() {
            return Err(Error::parameter(
                "probabilities are taken as they are, with no degree or ridge",
            ));
        }
        let rows = labels.rows();
        let labelled: Vec<_> = (0..rows).filter(|&row| !labels.is_missing(row)).collect();
        let mut input = Reading::in_memory(counted(labelled.len(), "label"));
        if !labels.name().is_empty() {
            input.note(format!("labels from column {}", quoted(labels.name())));
        }
        let labels = Labels::new(&labels.select(&labelled))?;
        let folds = Folds::new(labels.indices(), labels.classes().len(), None, self.seed)?;
        let paired = Paired::new(probabilities, &labels, &labelled, rows, control)?;
        let stage = control.stage(1.0 - AUDIT_SHARE);
        let estimate = NoiseEstimate::from_probabilities(paired.values.view(), &folds, &stage)?;

        let found = self.conclude(estimate, &labels, labelled.into_iter(), input, control)?;
        Ok(Inferred { probabilities_input: Some(paired.reading), ..found })
    }

    /// `labelled` gives the row of the source that each label is in.
    fn conclude(
        &self,
        estimate: NoiseEstimate,
        labels: &Labels,
        labelled: impl Iterator<Item = usize>,
        input: Reading,
        control: &Control,
    ) -> Result<Inferred> {
        let NoiseEstimate { matrix, may_be_overlap, confident_rows, doubts, .. } = estimate;
        let classes = labels.classes().to_vec();
        let rows = doubts.len();
        let suspect = |((doubt, &label), row): ((Doubt, _), _)| Suspect {
            row,
            label,
            likely: doubt.likely,
            probability_wrong: doubt.probability_wrong,
        };
        let mut suspects: Vec<_> =
            doubts.into_iter().zip(labels.indices()).zip(labelled).map(suspect).collect();
        let flips = suspects.iter().map(|row| 1.0 - matrix.row(row.likely)[row.likely]);
        let flip_rate = flips.sum::<f64>() / rows as f64;
        let suspects = detached(control, move |_| {
            suspects.sort_by(|a, b| b.probability_wrong.total_cmp(&a.probability_wrong));
            Ok(suspects)
        })?;

        // Only the confident rows show the noise apart from the overlap.
        let sizes = confident_rows.iter().map(|&rows| rows.max(1) as u64).collect();
        let stage = control.stage(AUDIT_SHARE);
        let check = Check { seed: self.seed }.audit(
            matrix.clone(),
            classes.clone(),
            Some(sizes),
            true,
            &stage,
        )?;
        let doubtful = classes.iter().zip(&confident_rows);
        let unreliable = doubtful.filter(|&(_, &rows)| rows < ENOUGH_CONFIDENT_ROWS);
        Ok(Inferred {
            input,
            probabilities_input: None,
            unreliable: unreliable.map(|(class, _)| class.clone()).collect(),
            classes,
            matrix,
            rows,
            may_be_overlap,
            flip_rate,
            confident_rows,
            check,
            suspected: suspects.partition_point(|row| row.probability_wrong > 0.5),
            suspects,
        })
    }
}

/// For each row, the first row whose features have the same 64-bit hash.
///
/// `row_ids` is exact, but sorts whole columns between two looks at the control.
fn copies(table: &Table, control: &Control) -> Result<Vec<u32>> {
    let mut hashes = vec![0; table.rows()];
    for column in table.features() {
        control.check()?;
        let mut rows = hashes.iter_mut();
        let mut absorb =
            |cell: u64| rows.next().into_iter().for_each(|hash| *hash = mix(*hash ^ cell));
        if column.is_categorical() {
            column.distinct().1.iter().for_each(|code| absorb(code as u64));
        } else {
            column.for_each_number(0..table.rows(), |x| absorb(x.to_bits()));
        }
    }
    let mut firsts = HashMap::with_capacity(hashes.len());
    let first = |(hash, row)| control.check().map(|()| *firsts.entry(hash).or_insert(row));
    hashes.into_iter().zip(0..).map(first).collect()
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
}
