//! Features beside their labels.

mod read;

use hardcase_core::text::{counted, listed};
use hardcase_core::{Error, Result};
use hardcase_cube::Sample;
use rayon::prelude::*;

use crate::roles::{Roles, check_not_groups, check_not_identifier, no_features};
use crate::{
    Coded, Coding, Column, ColumnSource, Header, Labels, Reading, Request, Role, Schema, Wanted,
};

/// Feature columns, and a class for every row. Rows that came with no label are left out.
#[derive(Clone, Debug)]
pub struct Table {
    header: Header,
    schema: Schema,
    features: Vec<Column>,
    labels: Labels,
    unlabelled: Vec<usize>,
    /// In a table of counts, the number of rows that came from the source's rows up to and including
    /// each. Otherwise it is empty.
    counted_rows: Vec<usize>,
    /// The line on which each row of the source starts. Empty unless the source is text.
    lines: Vec<u32>,
    reading: Reading,
}

impl Table {
    /// Puts `features` beside `labels`, and infers the type of each feature that holds text. If no
    /// feature has a name, they are called `x0`, `x1`, ….
    ///
    /// # Errors
    /// - If there is no feature or no labelled row, the lengths differ or two features share a name.
    /// - If the labels take one value, or more than [`Labels::MAX_CLASSES`].
    /// - If a column that is not declared categorical has two readings: a stray word among numbers or
    ///   dates, dates with either the day or the month first, or labels that may be measurements.
    pub fn new(mut features: Vec<Column>, labels: Column) -> Result<Self> {
        let named = features.iter().any(|feature| !feature.name().is_empty());
        features.push(if named { labels } else { labels.named("") });
        let wanted = |position| Wanted { position, role: Role::Feature };
        let all = |header: &Header| Ok((0..header.width()).map(wanted).collect());
        Self::of_frame(features.read(&Request::new(&all))?, &Roles::default(), None)
    }

    /// The table of a Boolean `sample`, whose classes are `0` and `1`. The `names` of its variables
    /// are as in [`Schema::of_inputs`].
    pub fn of_bits(sample: &Sample, names: Option<&[String]>, reading: Reading) -> Self {
        let schema = Schema::of_inputs(sample.dim(), names);
        let feature = |at| Column::of_bits(schema.name(at), &sample.points().column(at));
        let features = (0..sample.dim()).into_par_iter().map(feature).collect();
        let names = schema.names().into_iter().chain([""]).map(String::from).collect();
        let header = Header::named(names).in_file(reading.file());
        let labels = Labels::of_bits(sample.labels());
        let (unlabelled, counted_rows, lines) = Default::default();
        Self { header, schema, features, labels, unlabelled, counted_rows, lines, reading }
    }

    /// The number of rows, all of which have a label. In a table of counts, each observation is a row.
    pub fn rows(&self) -> usize {
        self.labels.indices().len()
    }

    /// The feature columns, in the order of the source.
    pub fn features(&self) -> &[Column] {
        &self.features
    }

    /// The class of every row. There are at least two classes.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The rows of the source that were left out for having no label, counted from 0.
    pub fn unlabelled(&self) -> &[usize] {
        &self.unlabelled
    }

    /// Whether the source was a table of [counts](crate::Columns::count).
    pub fn is_counted(&self) -> bool {
        !self.counted_rows.is_empty()
    }

    /// What a model needs in order to find the features in another table.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// How the table was read.
    pub fn reading(&self) -> &Reading {
        &self.reading
    }

    /// The index of the feature that a user calls `wanted`, as in [`Columns`](crate::Columns). An index counts all
    /// the columns of the source, the labels included.
    ///
    /// # Errors
    /// If there is no such column, or it is not a feature.
    pub fn find(&self, wanted: &str) -> Result<usize> {
        let position = self.header.find(wanted)?;
        let found = (0..self.features.len()).find(|&at| self.schema.position(at) == position);
        let cause = "it holds the labels or is left out, so it is not a feature";
        found.ok_or_else(|| self.header.error_in(position, Error::parameter(cause)))
    }

    /// Removes and returns the feature that a user calls `wanted`, such as a column of strata.
    ///
    /// # Errors
    /// As for [`find`](Self::find), and if it is the only feature.
    pub fn take(&mut self, wanted: &str) -> Result<Column> {
        let feature = self.find(wanted)?;
        if self.features.len() == 1 {
            return Err(no_features(&self.header));
        }
        self.schema.remove(feature);
        Ok(self.features.remove(feature))
    }

    /// Checks that no feature is an identifier. Call it after any have been [taken](Self::take) out.
    ///
    /// # Errors
    /// If one holds words that hardly repeat, or distinct whole numbers under a name such as `id`.
    pub fn check_features(&self) -> Result<()> {
        self.map_features(check_not_identifier).map(drop)
    }

    /// Checks that no feature says which rows belong together, for a job that takes each row as an
    /// independent observation. Call it after [`check_features`](Self::check_features).
    ///
    /// # Errors
    /// If one has a name such as `id`, and over ten words or whole numbers.
    pub fn check_no_groups(&self) -> Result<()> {
        self.map_features(check_not_groups).map(drop)
    }

    /// Each feature under its own [`Coding`]: the few levels that a search for juntas counts.
    ///
    /// # Errors
    /// As for [`check_features`](Self::check_features) and [`Coding::of`].
    pub fn coded(&self) -> Result<Vec<Coded<'_>>> {
        self.map_features(|feature| {
            check_not_identifier(feature).and_then(|()| Coding::of(feature))
        })
    }

    /// The [`reading`](Self::reading), with a note on which features their `codings` cut.
    pub fn reading_with<'a>(&self, codings: impl IntoIterator<Item = &'a Coding>) -> Reading {
        let cut = self.features.iter().zip(codings).filter(|(_, coding)| coding.is_cut());
        let cut: Vec<_> = cut.map(|(feature, _)| feature.name()).collect();
        let mut reading = self.reading.clone();
        if !cut.is_empty() {
            let count = counted(cut.len(), "numeric column");
            reading.note(format!(
                "cut {count} at the quartiles, and before any far tail: {}",
                listed(cut)
            ));
        }
        reading
    }

    /// Places an error about `feature` in the source: its file, line and column.
    pub fn locate(&self, feature: usize, error: Error) -> Error {
        let error = self.header.error_in(self.schema.position(feature), error);
        let Some(row) = error.place().and_then(|place| place.row) else { return error };
        let past = |row: usize, &left_out: &usize| row + usize::from(left_out <= row);
        let row = match self.is_counted() {
            true => self.counted_rows.partition_point(|&rows| rows <= row),
            false => self.unlabelled.iter().fold(row, past),
        };
        self.lines
            .get(row)
            .iter()
            .fold(error.at_row(row), |error, &&line| error.at_line(line as usize))
    }

    /// Maps each feature on all threads.
    ///
    /// # Errors
    /// The error of the leftmost feature for which `map` fails, placed in the source.
    pub fn map_features<'a, T: Send>(
        &'a self,
        map: impl Fn(&'a Column) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let results: Vec<_> = self.features.par_iter().map(&map).collect();
        let place = |(feature, result): (usize, Result<T>)| {
            result.map_err(|error| self.locate(feature, error))
        };
        results.into_iter().enumerate().map(place).collect()
    }
}
