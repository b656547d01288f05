//! The error that every crate returns: a kind for programs, and a message for people.

use std::fmt;
use std::sync::Arc;

use crate::text::printable;

/// A result whose error is hardcase's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What a caller can do about an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An option is out of its range, or does not apply.
    Parameter,
    /// The data is malformed, or its parts do not fit together.
    Data,
    /// The request is sound, but passes a stated limit on size, time or memory.
    Limit,
    /// A hypothesis of the theorem behind an algorithm does not hold.
    Precondition,
    /// An oracle cannot answer this form of query.
    Unsupported,
    /// A meter refused a batch of examples or queries.
    OverBudget,
    /// Whatever stands behind an oracle or a learner failed, such as a child process or a solver.
    External,
    /// A file could not be opened, read or written.
    Io,
    /// The caller cancelled the work.
    Cancelled,
}

/// An option that would get past an error. Each front end spells the option in its own way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    /// The option, named as the field of the job or reader that holds it, such as `time_limit`.
    pub option: &'static str,
    /// What it does, as the rest of a sentence that starts with the option: `allows longer`.
    pub effect: String,
}

/// Where in some data a fault is. An [`Error`] prints it as `FILE, line 3, column "size"`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The file, unless the data is in memory.
    pub file: Option<String>,
    /// The line of a text file, counted from 1 as editors do.
    pub line: Option<usize>,
    /// The row, counted from 0 as NumPy does. It is shown only if there is no line.
    pub row: Option<usize>,
    /// The column: its name in quotes, or its index.
    pub column: Option<String>,
}

type Cause = dyn std::error::Error + Send + Sync;

/// Why there is no answer.
///
/// ```
/// use hardcase_core::{Error, ErrorKind};
///
/// let error = Error::limit("the search would take a year").with_hint("k", "makes it smaller");
/// assert_eq!(error.kind(), ErrorKind::Limit);
/// assert_eq!(error.to_string(), "the search would take a year");
/// assert_eq!(error.hint().map(|hint| hint.option), Some("k"));
/// ```
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    /// The message, or the more detailed error that this one stands for.
    cause: Arc<Cause>,
    hint: Option<Hint>,
    place: Option<Box<Place>>,
}

impl Error {
    /// An error of any kind. `cause` is a message, or another error, whose text and source it keeps.
    pub fn new(kind: ErrorKind, cause: impl Into<Box<Cause>>) -> Self {
        Self { kind, cause: cause.into().into(), hint: None, place: None }
    }

    /// An error of kind [`Parameter`](ErrorKind::Parameter).
    pub fn parameter(cause: impl Into<Box<Cause>>) -> Self {
        Self::new(ErrorKind::Parameter, cause)
    }

    /// An error of kind [`Parameter`](ErrorKind::Parameter): "`name` must be `range`, not `value`".
    pub fn out_of_range(name: &str, range: impl fmt::Display, value: impl fmt::Display) -> Self {
        Self::parameter(format!("{name} must be {range}, not {value}"))
    }

    /// An error of kind [`Data`](ErrorKind::Data).
    pub fn data(cause: impl Into<Box<Cause>>) -> Self {
        Self::new(ErrorKind::Data, cause)
    }

    /// An error of kind [`Data`](ErrorKind::Data): something is malformed in `file`.
    pub fn of_file(file: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self::data(cause.to_string()).in_file(file)
    }

    /// An error of kind [`Io`](ErrorKind::Io). [`downcast_ref`](Self::downcast_ref) gives `cause` back.
    pub fn io(file: impl fmt::Display, cause: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, cause).in_file(file)
    }

    /// An error of kind [`Limit`](ErrorKind::Limit).
    pub fn limit(cause: impl Into<Box<Cause>>) -> Self {
        Self::new(ErrorKind::Limit, cause)
    }

    /// An error of kind [`Precondition`](ErrorKind::Precondition).
    pub fn precondition(cause: impl Into<Box<Cause>>) -> Self {
        Self::new(ErrorKind::Precondition, cause)
    }

    /// An error of kind [`Unsupported`](ErrorKind::Unsupported).
    pub fn unsupported(cause: impl Into<Box<Cause>>) -> Self {
        Self::new(ErrorKind::Unsupported, cause)
    }

    /// An error of kind [`OverBudget`](ErrorKind::OverBudget), for `limit` units of `resource`.
    pub fn over_budget(resource: &str, limit: usize) -> Self {
        Self::new(ErrorKind::OverBudget, format!("the budget of {limit} {resource} is spent"))
    }

    /// An error of kind [`External`](ErrorKind::External).
    pub fn external(cause: impl Into<Box<Cause>>) -> Self {
        Self::new(ErrorKind::External, cause)
    }

    /// An error of kind [`Cancelled`](ErrorKind::Cancelled).
    pub fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "the work was cancelled")
    }

    /// Adds the option that would get past this error. See [`Hint`].
    #[must_use]
    pub fn with_hint(self, option: &'static str, effect: impl Into<String>) -> Self {
        Self { hint: Some(Hint { option, effect: effect.into() }), ..self }
    }

    /// Names the file that the fault is in.
    #[must_use]
    pub fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.place.get_or_insert_default().file = Some(file.to_string());
        self
    }

    /// Names the line, counted from 1.
    #[must_use]
    pub fn at_line(mut self, line: usize) -> Self {
        self.place.get_or_insert_default().line = Some(line);
        self
    }

    /// Names the row, counted from 0.
    #[must_use]
    pub fn at_row(mut self, row: usize) -> Self {
        self.place.get_or_insert_default().row = Some(row);
        self
    }

    /// Names the column.
    #[must_use]
    pub fn in_column(mut self, column: impl fmt::Display) -> Self {
        self.place.get_or_insert_default().column = Some(column.to_string());
        self
    }

    /// Where the fault is, if it is in a file or a table.
    pub fn place(&self) -> Option<&Place> {
        self.place.as_deref()
    }

    /// What went wrong, for a program to match on.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The option that would get past this error. The message does not mention it.
    pub fn hint(&self) -> Option<&Hint> {
        self.hint.as_ref()
    }

    /// The more detailed error that this one was made from, if that has type `E`.
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        self.cause.downcast_ref()
    }
}

/// An error with a place may quote its data, so it prints on one line that is safe for a terminal.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(place) = &self.place else { return self.cause.fmt(f) };
        let line = place.line.map(|line| format!("line {line}"));
        let row = line.or_else(|| place.row.map(|row| format!("row {row}")));
        let column = place.column.as_ref().map(|column| format!("column {column}"));
        let parts: Vec<_> = [place.file.clone(), row, column].into_iter().flatten().collect();
        f.write_str(&printable(&format!("{}: {}", parts.join(", "), self.cause)))
    }
}

/// Errors are equal if they have the same kind and message.
impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.to_string() == other.to_string()
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause.source()
    }
}
