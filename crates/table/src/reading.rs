//! How an input was understood.

use std::fmt;

use hardcase_core::text::printable;
use serde::Serialize;

/// How an input was read, for the top of a report: every choice that the reader made.
///
/// It prints as `Read FILE: SUMMARY`, then one indented line for each note, safe for a terminal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Reading {
    /// The file's name, or `from memory`.
    file: String,
    /// What it turned out to hold.
    summary: String,
    /// Every choice that was made, such as the rows that were left out.
    notes: Vec<String>,
}

impl Reading {
    /// The reading of `file`, with a `summary` of what it holds and no notes yet.
    pub fn new(file: impl Into<String>, summary: impl Into<String>) -> Self {
        Self { file: file.into(), summary: summary.into(), notes: Vec::new() }
    }

    /// A report of data that came from memory, and so has no file name.
    pub fn in_memory(summary: impl Into<String>) -> Self {
        Self::new("from memory", summary)
    }

    /// What messages call the input.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Adds a choice that the user may want to check.
    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Read {}: {}", printable(&self.file), printable(&self.summary))?;
        self.notes.iter().try_for_each(|note| write!(f, "\n  {}", printable(note)))
    }
}
