//! The names of a table's columns, and how users refer to them.

use std::sync::OnceLock;

use hardcase_core::text::quoted;
use rustc_hash::FxHashMap;

use crate::value::folded;
use crate::{Error, Problem, Result};

/// All the columns of a source, before any are chosen.
#[derive(Clone, Debug, Default)]
pub struct Header {
    file: Option<String>,
    names: Option<Vec<String>>,
    width: usize,
    label_is_last: bool,
    missing: Vec<String>,
    by_folded_name: OnceLock<FxHashMap<String, Vec<usize>>>,
}

impl Header {
    /// Columns with these names.
    pub fn named(names: Vec<String>) -> Self {
        Self { width: names.len(), names: Some(names), ..Self::default() }
    }

    /// This many columns with no names.
    pub fn unnamed(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    /// Names the file, for messages.
    #[must_use]
    pub fn in_file(self, file: impl Into<String>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    /// Says that the source keeps its labels apart, and hands them over as the last column.
    #[must_use]
    pub fn with_label_last(self) -> Self {
        Self { label_is_last: true, ..self }
    }

    /// Records what the user said stands for a missing value, so that a model can remember it.
    #[must_use]
    pub fn with_missing(self, missing: &[String]) -> Self {
        Self { missing: missing.to_vec(), ..self }
    }

    pub(crate) fn missing(&self) -> &[String] {
        &self.missing
    }

    /// The names, if the columns have any.
    pub fn names(&self) -> Option<&[String]> {
        self.names.as_deref()
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    pub(crate) fn label_is_last(&self) -> bool {
        self.label_is_last
    }

    /// The name of `column`, which is empty if it has none.
    pub fn name(&self, column: usize) -> &str {
        self.names.as_ref().map_or("", |names| &names[column])
    }

    /// What a message calls `column`: its name in quotes, or its index.
    pub fn title(&self, column: usize) -> String {
        match self.name(column) {
            "" => column.to_string(),
            name => quoted(name),
        }
    }

    /// An error about the source as a whole.
    pub fn error(&self, error: impl Into<Error>) -> Error {
        let mut error = error.into();
        error.place_mut().file.clone_from(&self.file);
        error
    }

    /// An error about one of its columns.
    pub fn error_in(&self, column: usize, error: impl Into<Error>) -> Error {
        self.error(error).in_column(self.title(column))
    }

    /// The column that a user calls `wanted`: a name, an index from 0, `first` or `last`. A name
    /// comes before an index.
    ///
    /// # Errors
    /// If there is no such column, or two have that name.
    pub fn find(&self, wanted: &str) -> Result<usize> {
        let index = match wanted {
            "first" => Some(0),
            "last" => self.width.checked_sub(1),
            _ => wanted.parse().ok(),
        };
        let found = self.find_name(wanted)?.or(index.filter(|&index| index < self.width));
        found.ok_or_else(|| {
            let wanted = wanted.into();
            self.error(match &self.names {
                Some(names) => Problem::NoSuchName { wanted, known: names.clone() },
                None => Problem::NoSuchIndex { wanted, width: self.width },
            })
        })
    }

    /// The column with exactly this name or, failing that, without regard to case and spacing.
    pub(crate) fn find_name(&self, wanted: &str) -> Result<Option<usize>> {
        let index = self.by_folded_name.get_or_init(|| {
            let mut index = FxHashMap::<_, Vec<_>>::default();
            for (column, name) in self.names.iter().flatten().enumerate() {
                index.entry(folded(name)).or_default().push(column);
            }
            index
        });
        let Some(alike) = index.get(&folded(wanted)) else { return Ok(None) };
        let exact: Vec<_> = alike.iter().copied().filter(|&at| self.name(at) == wanted).collect();
        match if exact.is_empty() { alike } else { &exact }[..] {
            [first, second, ..] => {
                Err(self.error(Problem::SameName { name: wanted.into(), first, second }))
            }
            ref one => Ok(one.first().copied()),
        }
    }
}
