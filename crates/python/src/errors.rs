//! The errors of jobs as Python's exceptions, and their hints as keywords.

use hardcase_core::text::printable;
use hardcase_jobs::{Error, ErrorKind, Hint};
use pyo3::PyErr;
use pyo3::exceptions::{PyRuntimeError, PyValueError};

pub(crate) fn exception(error: impl Into<Error>) -> PyErr {
    let error: Error = error.into();
    let message = match error.hint().and_then(worded) {
        Some(hint) => format!("{error}; {hint}"),
        None => error.to_string(),
    };
    match error.kind() {
        ErrorKind::Io => {
            let kind = error.downcast_ref().map(std::io::Error::kind);
            std::io::Error::new(kind.unwrap_or(std::io::ErrorKind::Other), message).into()
        }
        ErrorKind::OverBudget | ErrorKind::External | ErrorKind::Cancelled => {
            PyRuntimeError::new_err(message)
        }
        _ => PyValueError::new_err(message),
    }
}

/// A hint with its option spelled as a keyword, unless the option is about the text of a file.
pub(crate) fn worded(Hint { option, effect }: &Hint) -> Option<String> {
    let keyword = match *option {
        "label" => "y",
        "missing" | "delimiter" | "encoding" | "header" | "skip" => return None,
        option => option,
    };
    let opens_with_value = effect.starts_with(|c: char| c == '"' || c.is_ascii_digit());
    Some(format!("{keyword}={}{}", if opens_with_value { "" } else { " " }, printable(effect)))
}
