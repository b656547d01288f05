//! Sources of columns, such as a file or a vector of columns in memory.

use hardcase_core::text::{counted, listed};
use hardcase_core::{Control, Error, Result};
use rayon::prelude::*;

use crate::{Column, Header, Reading};

/// Something that has columns, and produces only those that are asked for. It hands text over as
/// text: the caller infers its type.
pub trait ColumnSource {
    /// Finds the header, lets `request` choose among its columns, and produces those.
    ///
    /// # Errors
    /// If the choice fails, or the source cannot be read.
    fn read(self, request: &Request) -> Result<Frame>;

    /// The same source, whose reading ends when `control` is cancelled.
    fn under(self, control: &Control) -> impl ColumnSource
    where
        Self: Sized,
    {
        Under(self, control.clone())
    }
}

struct Under<S>(S, Control);

impl<S: ColumnSource> ColumnSource for Under<S> {
    fn read(self, request: &Request) -> Result<Frame> {
        self.0.read(&Request { control: self.1, ..*request })
    }
}

/// What is wanted of a [`ColumnSource`].
pub struct Request<'a> {
    /// Names that some columns should have, which help to tell a header from a row of data.
    pub expected: &'a [&'a str],
    /// Whether to keep a row in which every cell is empty, as prediction must to answer every row.
    pub empty_rows: bool,
    /// The marks of a missing value that a model remembers. A file's own options replace them.
    pub missing: &'a [String],
    /// Picks distinct columns, in the order in which they are wanted.
    pub choose: &'a dyn Fn(&Header) -> Result<Vec<Wanted>>,
    /// Ends a long read when it is cancelled.
    pub control: Control,
}

impl<'a> Request<'a> {
    /// Asks for the columns that `choose` picks, with every other field empty or false.
    pub fn new(choose: &'a dyn Fn(&Header) -> Result<Vec<Wanted>>) -> Self {
        Self { expected: &[], empty_rows: false, missing: &[], choose, control: Control::new() }
    }
}

/// One column that is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wanted {
    /// The column's index in the [`Header`].
    pub position: usize,
    /// What the column is wanted for.
    pub role: Role,
}

/// What a column is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A feature of any type. A source may turn text into numbers early, to save time.
    Feature,
    /// A feature whose cells must keep their spelling, as categories do.
    Categories,
    /// Labels, which keep their spelling too.
    Labels,
}

impl Wanted {
    /// Whether numbers are to keep their spelling.
    pub fn as_text(&self) -> bool {
        self.role != Role::Feature
    }
}

/// The columns that a [`ColumnSource`] produced, and where they came from.
#[derive(Clone, Debug)]
pub struct Frame {
    /// All the columns of the source.
    pub header: Header,
    /// The columns that were asked for, in the order of the request.
    pub columns: Vec<Column>,
    /// The index in the header of each of `columns`.
    pub positions: Vec<usize>,
    /// The number of rows, even if no column was asked for.
    pub rows: usize,
    /// The line on which each row starts. Empty unless the source is text.
    pub lines: Vec<u32>,
    /// How the source was read.
    pub reading: Reading,
}

impl Frame {
    /// Places an error about `columns[index]` in the source: its file, line and column.
    pub fn locate(&self, index: usize, error: Error) -> Error {
        let error = self.header.error_in(self.positions[index], error);
        let line = error.place().and_then(|place| self.lines.get(place.row?)).copied();
        line.into_iter().fold(error, |error, line| error.at_line(line as usize))
    }

    /// Replaces each column by what `settle` makes of it and its index, on all threads. An error is
    /// that of the leftmost column that fails, placed in the source.
    pub(crate) fn settle(
        &mut self,
        settle: impl Fn(usize, Column) -> Result<Column> + Sync,
    ) -> Result<()> {
        let columns = std::mem::take(&mut self.columns).into_par_iter().enumerate();
        let settled: Vec<_> = columns.map(|(index, column)| settle(index, column)).collect();
        let locate =
            |(index, column): (_, Result<_>)| column.map_err(|error| self.locate(index, error));
        self.columns = settled.into_iter().enumerate().map(locate).collect::<Result<_>>()?;
        Ok(())
    }

    /// Notes in the reading that `columns[index]` holds labels, and lists its classes.
    pub fn note_labels(&mut self, index: usize) {
        let title = self.header.title(self.positions[index]);
        let classes = self.columns[index].classes().0;
        let count = counted(classes.len(), "class");
        let classes = listed(classes);
        self.reading.note(format!("labels from column {title}, with {count}: {classes}"));
    }
}

/// Columns in memory. They have a header unless every name is empty.
impl ColumnSource for &[Column] {
    fn read(self, request: &Request) -> Result<Frame> {
        let (header, rows) = describe(self)?;
        let positions: Vec<_> = (request.choose)(&header)?.iter().map(|w| w.position).collect();
        let columns = positions.iter().map(|&position| self[position].clone()).collect();
        let reading = in_memory(rows, header.width());
        Ok(Frame { header, columns, positions, rows, lines: Vec::new(), reading })
    }
}

/// As for a slice, but no column is copied.
impl ColumnSource for Vec<Column> {
    fn read(self, request: &Request) -> Result<Frame> {
        let (header, rows) = describe(&self)?;
        let positions: Vec<_> = (request.choose)(&header)?.iter().map(|w| w.position).collect();
        let mut all: Vec<_> = self.into_iter().map(Some).collect();
        let take = |&position: &usize| all[position].take().expect("the columns are distinct");
        let columns = positions.iter().map(take).collect();
        let reading = in_memory(rows, header.width());
        Ok(Frame { header, columns, positions, rows, lines: Vec::new(), reading })
    }
}

/// A source that keeps its rows of empty cells, so that a row has the same index as in the file.
#[derive(Clone, Debug)]
pub struct EveryRow<S>(pub S);

impl<S: ColumnSource> ColumnSource for EveryRow<S> {
    fn read(self, request: &Request) -> Result<Frame> {
        self.0.read(&Request { empty_rows: true, control: request.control.clone(), ..*request })
    }
}

/// The header of columns in memory, and their common length.
fn describe(columns: &[Column]) -> Result<(Header, usize)> {
    let header = if columns.iter().all(|column| column.name().is_empty()) {
        Header::unnamed(columns.len())
    } else {
        Header::named(columns.iter().map(|column| column.name().into()).collect())
    };
    let expected = columns.first().map_or(0, Column::rows);
    match columns.iter().position(|column| column.rows() != expected) {
        Some(odd) => {
            let found = counted(columns[odd].rows(), "row");
            let cause = format!("it has {found}, where the other columns have {expected}");
            Err(header.error_in(odd, Error::data(cause)))
        }
        None if expected == 0 => Err(Error::data("the table has no rows")),
        None => Ok((header, expected)),
    }
}

fn in_memory(rows: usize, width: usize) -> Reading {
    Reading::in_memory(format!("{}, {}", counted(rows, "row"), counted(width, "column")))
}
