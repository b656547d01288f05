//! Features beside their labels.

use hardcase_core::text::{counted, listed};
use hardcase_core::{Error, Result};
use hardcase_cube::Sample;
use rayon::prelude::*;

use crate::labels::{self, another_column};
use crate::notes::{note_alike, note_features};
use crate::roles::{check_not_identifier, no_features, two_roles};
use crate::{
    Coded, Coding, Column, ColumnSource, Columns, Frame, Header, Labels, Reading, Request, Role,
    Schema, Wanted, text,
};

/// Feature columns, and a class for every row. Rows that came with no label are left out.
#[derive(Clone, Debug)]
pub struct Table {
    header: Header,
    schema: Schema,
    features: Vec<Column>,
    labels: Labels,
    unlabelled: Vec<usize>,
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
        Self::of_frame(features.read(&Request::new(&all))?, &[], false, &[])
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
        let unlabelled = Vec::new();
        Self { header, schema, features, labels, unlabelled, lines: Vec::new(), reading }
    }

    /// Chooses the labels and the features among the columns of `source`, such as a file or a vector
    /// of columns, and infers the type of each feature that holds text.
    ///
    /// # Errors
    /// As for [`new`](Self::new). Also if the source cannot be read, `columns` names one that is not
    /// there, or it is unclear which holds the labels.
    pub fn read(source: impl ColumnSource, columns: &Columns) -> Result<Self> {
        let choose = |header: &Header| {
            let roles = columns.roles(header)?;
            let feature = |&position: &usize| Wanted {
                position,
                role: if roles.is_categorical[position] { Role::Categories } else { Role::Feature },
            };
            let label = Wanted { position: roles.label, role: Role::Labels };
            Ok(roles.features.iter().map(feature).chain([label]).collect())
        };
        let expected = &columns.mentioned();
        let frame = source.read(&Request { expected, ..Request::new(&choose) })?;
        let roles = columns.roles(&frame.header)?;
        Self::of_frame(frame, &roles.is_categorical, roles.label_is_a_guess, &roles.ignored)
    }

    /// Reads only the label column that `columns` chooses and, after it, some `others` that also
    /// hold labels. Any of them may have gaps. The frame's reading says which columns they are.
    ///
    /// # Errors
    /// If the source cannot be read, a column is not found or is named twice, one has a stray word
    /// among numbers, or the last column would be the labels but may hold measurements.
    pub fn read_labels(
        source: impl ColumnSource,
        columns: &Columns,
        others: &[&str],
    ) -> Result<Frame> {
        let choose = |header: &Header| {
            let mut positions = vec![columns.roles(header)?.label];
            for name in others {
                let position = header.find(name)?;
                if positions.contains(&position) {
                    return Err(two_roles(header, position));
                }
                positions.push(position);
            }
            Ok(positions
                .into_iter()
                .map(|position| Wanted { position, role: Role::Labels })
                .collect())
        };
        let expected = &[&columns.mentioned(), others].concat();
        let mut frame = source.read(&Request { expected, ..Request::new(&choose) })?;
        let roles = columns.roles(&frame.header)?;
        declare(&mut frame, &roles.is_categorical)?;
        let file = frame.header.is_of_file();
        frame.settle(|index, column| {
            let column = labels::of_text(column, file)?;
            // Only a guess is checked. A column that the user names is paired with a matrix, with
            // probabilities or with other labels, and fails there if it holds no classes.
            if index == 0 && roles.label_is_a_guess {
                labels::check_are_classes(&column, true)?;
            }
            Ok(column)
        })?;
        (1..frame.columns.len()).chain([0]).for_each(|index| frame.note_labels(index));
        Ok(frame)
    }

    /// The table whose labels are the last column of `frame`. `is_categorical` and `ignored` refer to
    /// positions in the header, and `label_is_a_guess` says that nothing but being last chose the labels.
    fn of_frame(
        mut frame: Frame,
        is_categorical: &[bool],
        label_is_a_guess: bool,
        ignored: &[usize],
    ) -> Result<Self> {
        declare(&mut frame, is_categorical)?;
        let (last, file) = (frame.columns.len() - 1, frame.header.is_of_file());
        frame.settle(|index, column| {
            if index < last {
                return text::inferred(column, file);
            }
            let column = labels::of_text(column, file)?;
            labels::check_are_classes(&column, label_is_a_guess).map(|()| column)
        })?;
        frame.note_labels(last);
        note_alike(&frame.columns, &mut frame.reading);

        let Frame { header, columns: mut features, mut positions, rows, lines, mut reading } =
            frame;
        let (Some(mut labels), Some(label), false) =
            (features.pop(), positions.pop(), features.is_empty())
        else {
            return Err(no_features(&header));
        };
        let schema = Schema::new(&header, &positions, label)?;

        let (unlabelled, kept): (Vec<_>, Vec<_>) =
            (0..rows).partition(|&row| labels.is_missing(row));
        if !unlabelled.is_empty() {
            labels = labels.select(&kept);
            features.par_iter_mut().for_each(|feature| *feature = feature.select(&kept));
        }
        let labels = Labels::new(&labels).map_err(|error| header.error_in(label, error))?;
        if let classes @ ([] | [_]) = labels.classes() {
            let cause = match classes {
                [] => "no row has a label".into(),
                _ => {
                    format!("every label is {}, so there is nothing to tell apart", listed(classes))
                }
            };
            return Err(header.error_in(label, another_column(Error::data(cause))));
        }
        let features: Vec<_> = features
            .into_iter()
            .zip(schema.names())
            .map(|(column, name)| column.named(name))
            .collect();

        if !unlabelled.is_empty() {
            reading.note(format!("left out {} with no label", counted(unlabelled.len(), "row")));
        }
        if !ignored.is_empty() {
            let titles: Vec<_> = ignored.iter().map(|&column| header.title(column)).collect();
            reading.note(format!("ignored {}", titles.join(", ")));
        }
        note_features(&features, &mut reading);
        Ok(Self { header, schema, features, labels, unlabelled, lines, reading })
    }

    /// The number of rows, all of which have a label.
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

    /// What a model needs in order to find the features in another table.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// How the table was read.
    pub fn reading(&self) -> &Reading {
        &self.reading
    }

    /// The index of the feature that a user calls `wanted`, as in [`Columns`]. An index counts all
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
            reading.note(format!("cut {count} at the quartiles: {}", listed(cut)));
        }
        reading
    }

    /// Places an error about `feature` in the source: its file, line and column.
    pub fn locate(&self, feature: usize, error: Error) -> Error {
        let error = self.header.error_in(self.schema.position(feature), error);
        let Some(row) = error.place().and_then(|place| place.row) else { return error };
        let row =
            self.unlabelled.iter().fold(row, |row, &left_out| row + usize::from(left_out <= row));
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

/// Turns into categories each column of `frame` that the user declared so. `is_categorical` has an
/// entry for each position in the header.
fn declare(frame: &mut Frame, is_categorical: &[bool]) -> Result<()> {
    let declared =
        Vec::from_iter(frame.positions.iter().map(|&at| is_categorical.get(at) == Some(&true)));
    frame.settle(|index, column| {
        Ok(if declared[index] { column.into_categorical() } else { column })
    })
}
