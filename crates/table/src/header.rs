//! The names of a table's columns, and how users refer to them.

use std::sync::OnceLock;

use hardcase_core::text::{listed, quoted};
use hardcase_core::{Error, Result};
use rustc_hash::FxHashMap;

use crate::value::folded;

/// All the columns of a source, before any are chosen.
#[derive(Clone, Debug, Default)]
pub struct Header {
    file: Option<String>,
    names: Option<Vec<String>>,
    width: usize,
    /// What messages call the last column, if it holds labels that the source keeps apart.
    separate_labels: Option<String>,
    /// The label column, if the source's format fixes it.
    pub(crate) label: Option<usize>,
    /// The columns that the source's format says are identifiers.
    pub(crate) identifiers: Vec<usize>,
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

    /// Says that the source keeps its labels apart, under this `title`, and hands them over as the
    /// last column.
    #[must_use]
    pub fn with_separate_labels(self, title: impl Into<String>) -> Self {
        Self { separate_labels: Some(title.into()), label: self.width.checked_sub(1), ..self }
    }

    /// Says which column the source's format keeps its labels in, and which hold identifiers. Those
    /// are left out unless the user gives them a role.
    #[must_use]
    pub fn with_roles(self, label: usize, identifiers: Vec<usize>) -> Self {
        Self { label: Some(label), identifiers, ..self }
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

    pub(crate) fn has_separate_labels(&self) -> bool {
        self.separate_labels.is_some()
    }

    pub(crate) fn is_of_file(&self) -> bool {
        self.file.is_some()
    }

    /// The name of `column`, which is empty if it has none.
    pub fn name(&self, column: usize) -> &str {
        self.names.as_ref().map_or("", |names| &names[column])
    }

    /// What a message calls `column`: its name in quotes, or its index.
    pub fn title(&self, column: usize) -> String {
        match (self.name(column), &self.separate_labels) {
            ("", Some(title)) if column + 1 == self.width => title.clone(),
            ("", _) => column.to_string(),
            (name, _) => quoted(name),
        }
    }

    /// Names the source as the place of `error`.
    pub fn error(&self, error: Error) -> Error {
        self.file.iter().fold(error, Error::in_file)
    }

    /// Names the source and `column` as the place of `error`. If its hint is to ignore a column or to
    /// declare one categorical, this column's name is put into the hint.
    pub fn error_in(&self, column: usize, error: Error) -> Error {
        let title = self.title(column);
        let error = match error.hint().cloned() {
            Some(hint) if ["categorical", "ignore"].contains(&hint.option) => {
                let value = if self.name(column).is_empty() { &column.to_string() } else { &title };
                error.with_hint(hint.option, format!("{value} {}", hint.effect))
            }
            _ => error,
        };
        self.error(error).in_column(title)
    }

    /// The column that a user calls `wanted`: a name, an index from 0, `first` or `last`. If `wanted` could
    /// be either a name or an index, it is the name.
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
            let known = match &self.names {
                Some(names) => format!("the columns are {}", listed(names)),
                None => format!(
                    "there is no header, so give 0 to {}, first or last",
                    self.width.saturating_sub(1)
                ),
            };
            self.error(Error::parameter(format!("there is no column {}; {known}", quoted(wanted))))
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
                let cause =
                    format!("columns {first} and {second} are both called {}", quoted(wanted));
                Err(self.error(Error::data(cause + "; rename one")))
            }
            ref one => Ok(one.first().copied()),
        }
    }
}
