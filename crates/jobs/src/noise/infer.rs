//! Wrong labels and their noise matrix, from noisy labels alone or with a review of a few rows.

use std::borrow::Cow;
use std::collections::HashMap;

use hardcase_core::text::{counted, quoted};
use hardcase_core::{Control, Error, Result, Seed, mix};
use hardcase_io::Probabilities;
use hardcase_noise::{Features, Folds, NoiseEstimate, Softmax};
use hardcase_table::{Column, Columns, Labels, Reading, Table};
use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use super::inferred::{Inferred, Scorer};
use super::pairing::{Given, Paired};
use super::review::{Labelled, ReviewSheet};
use crate::model::linear::{Rows, Term, reading_of};

/// The share of the work that comes after the estimate: the review, the ranking and the audit.
const LAST_SHARE: f64 = 0.1;

/// Ranks labels by how likely they are to be wrong, and estimates their noise.
///
/// Without a review it assumes that a label depends on the features only through the true class.
/// With one it measures the share of wrong labels. [`NoiseEstimate`] has the method.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Infer {
    /// The seed of the folds, and of the rows to review.
    pub seed: Seed,
    /// Tell the classes apart by polynomials of this degree in the features.
    pub degree: usize,
    /// The penalty on their weights, as in `fit`.
    pub ridge: Option<f64>,
    /// A column that is equal in rows that are near copies, such as those of one patient. No row is
    /// then scored by a classifier that saw another of its group.
    pub group: Option<String>,
    /// How many rows to pick for review.
    pub review_rows: usize,
    /// The rows that were picked before, with their answers.
    #[serde(skip)]
    pub reviewed: Vec<ReviewSheet>,
}

impl Default for Infer {
    fn default() -> Self {
        let Softmax { degree, ridge, .. } = Softmax::default();
        Self {
            seed: Seed::default(),
            degree,
            ridge,
            group: None,
            review_rows: 200,
            reviewed: Vec::new(),
        }
    }
}

impl Infer {
    /// How to read a table for this job: as `columns` says, and with the [`group`](Self::group)
    /// column taken as it is written, as identifiers must be.
    pub fn columns(&self, mut columns: Columns) -> Columns {
        columns.ignore.retain(|name| Some(name) != self.group.as_ref());
        columns.categorical.extend(self.group.clone());
        columns
    }

    /// Estimates the noise from the features of `table`, which become those of a [`Fit`](crate::Fit).
    ///
    /// # Errors
    /// If an option is out of range, a feature is an identifier, the classes, the weights or the
    /// lift pass their limits, a review does not fit the table, or the job is cancelled.
    pub fn run(&self, table: &Table, control: &Control) -> Result<Inferred> {
        let mut table = Cow::Borrowed(table);
        let group = self.group.as_ref().map(|name| table.to_mut().take(name)).transpose()?;
        table.check_features()?;
        let (labels, classes) = (table.labels().indices(), table.labels().classes().len());
        let mut input = reading_of(&table);
        let folds = match &group {
            Some(group) => {
                input.note(format!("kept rows that share {} in one fold", quoted(group.name())));
                Folds::grouped(labels, classes, &groups(group), self.seed)?
            }
            None => Folds::new(
                labels,
                classes,
                Some(&originals(hashes(&table, control)?, control)?),
                self.seed,
            )?,
        };
        let terms = Term::of_all(&table, self.degree > 1, control)?;
        let features =
            Rows::new(&terms, table.features(), control, |at, error| table.locate(at, error))?;
        self.run_on_features(&table, &features, &folds, input, control)
    }

    /// The `table` gives the labels, and tells whether a review belongs to them.
    pub(super) fn run_on_features(
        &self,
        table: &Table,
        features: &dyn Features,
        folds: &Folds,
        input: Reading,
        control: &Control,
    ) -> Result<Inferred> {
        let (labels, classes) = (table.labels().indices(), table.labels().classes());
        let rows = (0..).filter(|row| table.unlabelled().binary_search(row).is_err());
        let rows = Vec::from_iter(rows.take(labels.len()));
        let labelled = Labelled::new(classes, labels, &rows, table.features());
        let review = labelled.review(&self.reviewed)?;

        let settings = Softmax { degree: self.degree, ridge: self.ridge, ..Softmax::default() };
        let stage = control.stage(1.0 - LAST_SHARE);
        let estimate = NoiseEstimate::from_features(&settings, features, folds, &stage)?;
        let scorer = match self.degree {
            1 if estimate.is_bent => Scorer::Bent,
            1 => Scorer::Linear,
            _ => Scorer::Polynomial,
        };
        self.conclude(estimate, scorer, &labelled, review, input, &control.stage(LAST_SHARE))
    }

    /// Estimates the noise from another classifier's `probabilities` of the `labels`. Each must come
    /// from a fit that did not see its row. There is a row of them for every row, or for every row
    /// that has a label.
    ///
    /// # Errors
    /// If the probabilities cannot be paired with the rows and the classes or do not sum to 1, the
    /// classes are too few or too many, a review does not fit the labels, or the job is cancelled.
    pub fn run_on_probabilities(
        &self,
        labels: &Column,
        probabilities: &Probabilities,
        control: &Control,
    ) -> Result<Inferred> {
        let Probabilities { values, names, reading } = probabilities;
        let given =
            Given { values: values.view(), names: names.as_deref(), reading: reading.clone() };
        self.run_on(labels, given, control)
    }

    /// The same for an array in single or double precision, which is not copied. Without `names`, its
    /// columns are the classes in sorted order.
    ///
    /// # Errors
    /// As for [`run_on_probabilities`](Self::run_on_probabilities).
    pub fn run_on_probability_array<'a, T: Copy + Into<f64> + Sync>(
        &self,
        labels: &Column,
        values: ArrayView2<'a, T>,
        names: Option<&'a [String]>,
        control: &Control,
    ) -> Result<Inferred> {
        let reading = Reading::in_memory(Probabilities::described(values.dim()));
        self.run_on(labels, Given { values, names, reading }, control)
    }

    fn run_on<T: Copy + Into<f64> + Sync>(
        &self,
        labels: &Column,
        given: Given<T>,
        control: &Control,
    ) -> Result<Inferred> {
        if self.degree != 1 || self.ridge.is_some() || self.group.is_some() {
            return Err(Error::parameter(
                "probabilities are taken as they are, with no degree, ridge or group",
            ));
        }
        let rows: Vec<_> = (0..labels.rows()).filter(|&row| !labels.is_missing(row)).collect();
        let mut input = Reading::in_memory(counted(rows.len(), "label"));
        if !labels.name().is_empty() {
            input.note(format!("labels from column {}", quoted(labels.name())));
        }
        let present = match labels.missing() {
            0 => Labels::new(labels)?,
            _ => Labels::new(&labels.select(&rows))?,
        };
        let stage = control.stage((1.0 - LAST_SHARE) / 2.0);
        let Paired { shortlists, classes, labels, reading } =
            given.paired(&present, &rows, labels.rows(), &stage)?;
        let labelled = Labelled::new(&classes, &labels, &rows, &[]);
        let review = labelled.review(&self.reviewed)?;
        let estimate = NoiseEstimate::from_probabilities(shortlists, &stage)?;
        let last = control.stage(LAST_SHARE);
        let found = self.conclude(estimate, Scorer::Given, &labelled, review, input, &last)?;
        Ok(Inferred { probabilities_input: Some(reading), ..found })
    }
}

/// A number for each row's group. A row with a gap is a group of its own.
fn groups(column: &Column) -> Vec<usize> {
    let (values, codes) = column.distinct();
    let group = |(row, code)| if code < values.count() { code } else { code + row };
    codes.iter().enumerate().map(group).collect()
}

/// A 64-bit hash of each row's features.
///
/// `row_ids` is exact, but sorts whole columns between two looks at the control.
fn hashes(table: &Table, control: &Control) -> Result<Vec<u64>> {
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
    Ok(hashes)
}

/// For each row, the first row with the same hash.
pub(super) fn originals(hashes: Vec<u64>, control: &Control) -> Result<Vec<u32>> {
    let mut firsts = HashMap::with_capacity(hashes.len());
    let first = |(hash, row)| control.check().map(|()| *firsts.entry(hash).or_insert(row));
    hashes.into_iter().zip(0..).map(first).collect()
}
