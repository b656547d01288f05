//! A column of class labels.

use super::Frame;
use super::column::Column;
use super::header::Roles;
use crate::{Input, Reading, Result};

/// The most classes that a label column may have.
const MAX_CLASSES: usize = 10_000;

/// The class of every row.
///
/// Classes are sorted: numbers by size, then words by code point. `1`, `+1`, `1.0`, `true` and
/// `yes` are one class, and so are `0`, `false` and `no`, in any case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Labels {
    classes: Vec<String>,
    indices: Vec<usize>,
}

impl Labels {
    pub(super) fn new(column: &Column) -> Result<Self> {
        column.check_complete()?;
        let levels = column.levels(MAX_CLASSES).ok_or_else(|| {
            column.error(format!("the labels take over {MAX_CLASSES} values, which is the limit; is this the right column?"))
        })?;
        column.check_typing(&levels)?;
        column.check_codes(&levels)?;
        let indices = levels.codes.into_iter().map(|code| code as usize).collect();
        Ok(Self { classes: levels.names, indices })
    }

    /// Reads the given columns of a table as labels, whatever the other columns hold.
    pub fn read<const N: usize>(input: Input, columns: [&str; N]) -> Result<([Self; N], Reading)> {
        let mut frame = Frame::read(input, &columns, |header| {
            let labels: Vec<_> =
                columns.iter().map(|name| header.find(name)).collect::<Result<_>>()?;
            if let Some(at) = (1..N).find(|&at| labels[..at].contains(&labels[at])) {
                return Err(
                    header.error(format!("column {} is named twice", header.title(labels[at])))
                );
            }
            Ok(Roles { features: Vec::new(), labels })
        })?;
        let labels: Vec<_> = (0..N).map(|index| frame.labels(index)).collect::<Result<_>>()?;
        Ok((labels.try_into().expect("one for each column"), frame.reading))
    }

    /// Reads a file's only column as labels. If it has several, `label` must choose.
    #[cfg(feature = "multiclass")]
    pub(crate) fn read_only_column(input: Input, label: Option<&str>) -> Result<(Self, Reading)> {
        let mut frame = Frame::read(input, label.as_slice(), |header| {
            let column = match (label, header.width) {
                (Some(label), _) => header.find(label)?,
                (None, 1) => 0,
                (None, width) => {
                    let cause = format!("there are {width} columns; choose one with --label");
                    return Err(header.error(cause));
                }
            };
            Ok(Roles { features: Vec::new(), labels: vec![column] })
        })?;
        Ok((frame.labels(0)?, frame.reading))
    }

    /// The names of the classes, each as the table first spells it.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// Each row's index into [`classes`](Self::classes).
    pub fn indices(&self) -> &[usize] {
        &self.indices
    }

    /// The share of rows whose class is their entry in `predicted`.
    pub fn agreement(&self, predicted: &[usize]) -> f64 {
        let same = self.indices.iter().zip(predicted).filter(|(a, b)| a == b);
        same.count() as f64 / self.indices.len() as f64
    }
}
