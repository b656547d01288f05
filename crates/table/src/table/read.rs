//! Makes a table from the columns of a source.

use hardcase_core::text::{counted, listed};
use hardcase_core::{Error, Result};
use rayon::prelude::*;

use super::Table;
use crate::labels::{self, another_column};
use crate::notes::{note_alike, note_features};
use crate::roles::{Roles, no_features, two_roles};
use crate::{
    ColumnSource, Columns, Frame, Header, Labels, Request, Role, Schema, Wanted, counts, text,
};

impl Table {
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
            Ok(roles.features.iter().chain(&roles.count).map(feature).chain([label]).collect())
        };
        let expected = &columns.mentioned();
        let frame = source.read(&Request { expected, ..Request::new(&choose) })?;
        let roles = columns.roles(&frame.header)?;
        Self::of_frame(frame, &roles, columns.label_ranges)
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

    /// The table whose labels are the last column of `frame`. Any counts are the column before it.
    pub(super) fn of_frame(
        mut frame: Frame,
        roles: &Roles,
        label_ranges: Option<usize>,
    ) -> Result<Self> {
        declare(&mut frame, &roles.is_categorical)?;
        let (last, file) = (frame.columns.len() - 1, frame.header.is_of_file());
        frame.settle(|index, column| match index < last {
            true => text::inferred(column, file),
            false => labels::of_text(column, file),
        })?;
        let counts = take_counts(&mut frame, roles)?;
        let last = frame.columns.len() - 1;
        let label_ranges = label_ranges.filter(|_| !roles.label_is_a_guess);
        let measured = label_ranges.and_then(|_| labels::as_measurements(&frame.columns[last]));
        let label_ranges = label_ranges.filter(|_| measured.is_some());
        match measured {
            Some(measured) => frame.columns[last] = measured,
            None => {
                labels::check_are_classes(&frame.columns[last], roles.label_is_a_guess)
                    .map_err(|error| frame.locate(last, error))?;
                frame.note_labels(last);
            }
        }
        note_alike(&frame.columns, &mut frame.reading);

        let Frame { header, columns: mut features, mut positions, rows, lines, mut reading } =
            frame;
        let (Some(mut labels), Some(label), false) =
            (features.pop(), positions.pop(), features.is_empty())
        else {
            return Err(no_features(&header));
        };
        let schema = Schema::new(&header, &positions, label)?;

        let unlabelled = Vec::from_iter((0..rows).filter(|&row| labels.is_missing(row)));
        let mut counted_rows = Vec::new();
        if !unlabelled.is_empty() || counts.is_some() {
            let mut kept = Vec::new();
            for row in 0..rows {
                let count = counts.as_ref().map_or(1, |counts| counts[row]);
                kept.extend(std::iter::repeat_n(
                    row,
                    if labels.is_missing(row) { 0 } else { count },
                ));
                counted_rows.extend(counts.is_some().then_some(kept.len()));
            }
            labels = labels.select(&kept);
            features.par_iter_mut().for_each(|feature| *feature = feature.select(&kept));
        }
        if let Some(ranges) = label_ranges {
            labels = labels::cut(&labels, ranges)?;
            let (title, ranges) = (header.title(label), labels.classes().0);
            reading.note(format!(
                "labels from column {title}, whose measurements were cut into {} without a look at \
                 the features: {}",
                counted(ranges.len(), "range"),
                ranges.join(", ")
            ));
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
        if let Some(count) = roles.count {
            let observations = counted(labels.indices().len(), "observation");
            reading.note(format!("{observations}, by the counts in {}", header.title(count)));
        }
        if !roles.ignored.is_empty() {
            let titles: Vec<_> = roles.ignored.iter().map(|&column| header.title(column)).collect();
            reading.note(format!("ignored {}", titles.join(", ")));
        }
        note_features(&features, &mut reading);
        Ok(Self { header, schema, features, labels, unlabelled, counted_rows, lines, reading })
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

/// Takes the column of counts out of `frame`. If `roles` names none, it checks that there is none.
fn take_counts(frame: &mut Frame, roles: &Roles) -> Result<Option<Vec<usize>>> {
    let features = frame.columns.len() - 1;
    if roles.count.is_none() {
        for index in 0..features + usize::from(roles.label_is_a_guess) {
            counts::check_not_counts(&frame.columns, index)
                .map_err(|error| frame.locate(index, error))?;
        }
        return Ok(None);
    }
    let index = features - 1;
    let counts = counts::of_column(&frame.columns[index], features);
    let counts = counts.map_err(|error| frame.locate(index, error))?;
    frame.columns.remove(index);
    frame.positions.remove(index);
    Ok(Some(counts))
}
