//! The lines of a review, from a file or from columns in memory.

use std::path::Path;

use hardcase_core::text::{counted, quoted};
use hardcase_core::{Error, Result};
use hardcase_io::{Input, Output, TableFile, TableOptions};
use hardcase_table::value::whole;
use hardcase_table::{Column, ColumnSource, Header, Reading, Request, Role, Wanted};

use super::ticket::Ticket;

/// The columns that are read. The first two are needed.
const COLUMNS: [&str; 4] = ["row", "true", "label", "ticket"];

/// One row to review.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReviewLine {
    /// The row of the source, from 0. Rows without a label count too.
    pub row: usize,
    /// Its label.
    pub label: Option<String>,
    /// When and with what chance it was picked, and from which table. A row that the user adds has none.
    pub ticket: Option<String>,
    /// Its true class, or `other` if it is of none. That is the column `true`.
    pub answer: Option<String>,
}

/// A review that has been filled in, wholly or in part. Its lines may come in any order.
#[derive(Clone, Debug)]
pub struct ReviewSheet {
    pub(super) lines: Vec<ReviewLine>,
    pub(crate) reading: Reading,
}

impl From<Vec<ReviewLine>> for ReviewSheet {
    fn from(lines: Vec<ReviewLine>) -> Self {
        Self {
            reading: Reading::in_memory(format!("a review of {}", counted(lines.len(), "row"))),
            lines,
        }
    }
}

impl ReviewSheet {
    /// Reads a file that [`Inferred::write_review`](crate::noise::Inferred::write_review) wrote, however
    /// a spreadsheet has saved it as text since.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn open(path: &Path) -> Result<Self> {
        // A class may be called NA.
        let options = TableOptions {
            header: Some(true),
            missing: vec![String::new()],
            ..TableOptions::default()
        };
        Self::read(TableFile { input: Input::open(path)?, options })
    }

    /// Reads the columns `row` and `true` of `source`, and `label` and `ticket` if it has them.
    ///
    /// # Errors
    /// If the source cannot be read, lacks one of the first two, or has a row that is no whole number.
    pub fn read(source: impl ColumnSource) -> Result<Self> {
        let choose = |header: &Header| {
            COLUMNS[..2].iter().try_for_each(|name| header.find(name).map(drop))?;
            let positions = COLUMNS.iter().filter_map(|name| header.find(name).ok());
            Ok(positions.map(|position| Wanted { position, role: Role::Labels }).collect())
        };
        let frame = source.read(&Request { expected: &COLUMNS, ..Request::new(&choose) })?;
        let mut columns = frame.columns.iter();
        let [rows, answers, labels, tickets] = COLUMNS.map(|name| {
            let column = frame.header.find(name).ok().and_then(|_| columns.next());
            column.map_or_else(|| vec![None; frame.rows], cells)
        });
        let mut lines = Vec::new();
        for (at, (((row, answer), label), ticket)) in
            rows.into_iter().zip(answers).zip(labels).zip(tickets).enumerate()
        {
            if row.is_some() || answer.is_some() || ticket.is_some() {
                let text = row.unwrap_or_default();
                let row = whole(&text).and_then(|row| usize::try_from(row).ok());
                let cause = || {
                    Error::data(format!("{} is not the number of a row", quoted(&text))).at_row(at)
                };
                lines.push(ReviewLine {
                    row: row.ok_or_else(|| frame.locate(0, cause()))?,
                    label,
                    ticket,
                    answer,
                });
            }
        }
        let summary = format!("a review of {}", counted(lines.len(), "row"));
        Ok(Self { lines, reading: Reading::new(frame.reading.file(), summary) })
    }

    /// As [`Output::new`], but not even `force` replaces a review whose column `true` holds answers.
    ///
    /// # Errors
    /// Those of `Output::new`, or if there is such a file.
    pub fn output(path: &Path, force: bool, inputs: &[&Path]) -> Result<Output> {
        let has_answers = |sheet: Self| sheet.lines.iter().any(|line| line.answer.is_some());
        // A file that has tickets, but cannot be read, may hold answers too.
        let has_tickets = |input: Input| {
            String::from_utf8_lossy(input.peek())
                .split([',', ';', '\t', '"'])
                .any(|cell| Ticket::parse(cell).is_some())
        };
        let is_filled = || {
            Self::open(path).map_or_else(|_| Input::open(path).is_ok_and(has_tickets), has_answers)
        };
        if path.is_file() && is_filled() {
            let cause =
                "this holds the answers of a review, so it is never replaced; choose another name";
            return Err(Error::io(
                path.display(),
                std::io::Error::new(std::io::ErrorKind::AlreadyExists, cause),
            ));
        }
        Output::new(path, force, inputs)
    }

    pub(super) fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::of_file(self.reading.file(), cause)
    }
}

fn cells(column: &Column) -> Vec<Option<String>> {
    let (names, codes) = column.classes();
    codes.iter().map(|code| names.get(code).filter(|name| !name.is_empty()).cloned()).collect()
}
