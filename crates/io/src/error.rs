//! The one error type: a cause, and where it was found.

use std::fmt;

use hardcase_core::{ErrorKind, Hint};

use crate::printable;

/// The result of reading or writing a file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What is wrong with a file, and where. It prints on one line, safe for a terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    file: String,
    place: Option<(&'static str, usize)>,
    column: Option<String>,
    cause: String,
    hint: Option<Box<Hint>>,
}

impl Error {
    /// An error about `file` as a whole.
    pub fn new(file: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self {
            file: file.to_string(),
            place: None,
            column: None,
            cause: cause.to_string(),
            hint: None,
        }
    }

    /// Adds the option that would get past this error.
    #[must_use]
    pub(crate) fn with_hint(self, option: &'static str, effect: impl Into<String>) -> Self {
        Self { hint: Some(Hint { option, effect: effect.into() }.into()), ..self }
    }

    /// The option that would get past this error. The message does not mention it.
    pub fn hint(&self) -> Option<&Hint> {
        self.hint.as_deref()
    }

    /// Names the line, counted from 1 as editors do.
    #[must_use]
    pub(crate) fn at_line(self, line: usize) -> Self {
        Self { place: Some(("line", line)), ..self }
    }

    /// Names the row of a binary array, counted from 0 as NumPy does.
    #[must_use]
    pub(crate) fn at_row(self, row: usize) -> Self {
        Self { place: Some(("row", row)), ..self }
    }

    /// Names the column.
    #[must_use]
    pub(crate) fn in_column(self, column: impl fmt::Display) -> Self {
        Self { column: Some(column.to_string()), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", printable(&self.file))?;
        if let Some((unit, number)) = self.place {
            write!(f, ", {unit} {number}")?;
        }
        if let Some(column) = &self.column {
            write!(f, ", column {}", printable(column))?;
        }
        write!(f, ": {}", printable(&self.cause))
    }
}

impl std::error::Error for Error {}

impl From<Error> for hardcase_core::Error {
    fn from(error: Error) -> Self {
        match error.hint().cloned() {
            Some(hint) => Self::new(ErrorKind::Data, error).with_hint(hint.option, hint.effect),
            None => Self::new(ErrorKind::Data, error),
        }
    }
}
