//! What can be wrong with a table, and where.

use std::fmt;

use hardcase_core::ErrorKind;
use hardcase_core::text::{counted, listed, printable, quoted};

/// The result of building or coding a table.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Where in some data a fault is. It prints as `FILE, line 3, column "size"`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// The file, unless the data was built in memory.
    pub file: Option<String>,
    /// The line of a text file, counted from 1 as editors do.
    pub line: Option<usize>,
    /// The row, counted from 0 as NumPy does. It is shown only if there is no line.
    pub row: Option<usize>,
    /// The column: its name in quotes, or its index.
    pub column: Option<String>,
}

impl Place {
    /// Writes `cause` after the place, on one line that is safe for a terminal.
    ///
    /// # Errors
    /// If the formatter fails.
    pub fn write(&self, f: &mut fmt::Formatter, cause: &dyn fmt::Display) -> fmt::Result {
        let line = self.line.map(|line| format!("line {line}"));
        let row = line.or_else(|| self.row.map(|row| format!("row {row}")));
        let column = self.column.as_ref().map(|column| format!("column {column}"));
        let parts: Vec<_> = [self.file.clone(), row, column].into_iter().flatten().collect();
        let colon = if parts.is_empty() { "" } else { ": " };
        f.write_str(&printable(&format!("{}{colon}{cause}", parts.join(", "))))
    }
}

/// A problem with a table, and its place. `?` turns it into the error of all hardcase's crates, with
/// a kind and a hint, from which `downcast_ref` gets it back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<(Problem, Place)>);

/// What is wrong with a table.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Problem {
    #[error("it has {}, where the other columns have {expected}", counted(*found, "row"))]
    WrongLength { found: usize, expected: usize },
    #[error("the table has no rows")]
    NoRows,
    #[error("the table has labels, but no feature columns")]
    NoFeatures,
    #[error("there is no column {}; the columns are {}", quoted(wanted), listed(known))]
    NoSuchName { wanted: String, known: Vec<String> },
    #[error(
        "there is no column {}; there is no header, so give 0 to {}, first or last",
        quoted(wanted), width.saturating_sub(1)
    )]
    NoSuchIndex { wanted: String, width: usize },
    #[error("columns {first} and {second} are both called {}; rename one", quoted(name))]
    SameName { name: String, first: usize, second: usize },
    #[error("it has no name")]
    Unnamed,
    #[error("it is given two roles")]
    TwoRoles,
    #[error("it holds the labels or is left out, so it is not a feature")]
    NotAFeature,
    #[error("the table has no header, so say where the labels are")]
    LabelUnknown,
    #[error("both {first} and {second} could be the labels")]
    LabelAmbiguous { first: String, second: String },
    #[error("this last column would be the labels, but {0}")]
    LastIsNoLabel(&'static str),
    #[error("there are {0} columns")]
    SeveralColumns(usize),
    #[error("no row has a label")]
    NoLabels,
    #[error("a label is missing")]
    MissingLabel,
    #[error("every label is {}, so there is nothing to tell apart", quoted(.0))]
    OneClass(String),
    #[error("the labels must take two values, but take {} ({})", .0.len(), listed(.0))]
    NotTwoClasses(Vec<String>),
    #[error("the labels take {values} values in {rows} rows, so they are not classes")]
    NotClasses { values: usize, rows: usize },
    #[error("the labels take over {0} values, which is the limit")]
    TooManyClasses(usize),
    #[error("{} is the label of this row alone, so it looks like a slip", quoted(.0))]
    LoneClass(String),
    #[error("{} looks like a slip for {}", quoted(odd), quoted(usual))]
    Misspelt { odd: String, usual: String },
    #[error(
        "{} and {} are one number; spell them alike, or put a letter before both",
        quoted(odd),
        quoted(usual)
    )]
    OneNumber { odd: String, usual: String },
    #[error("{} is not a number, though the column holds numbers", quoted(.0))]
    NotANumber(String),
    #[error(
        "{} is not a number; write plain digits, with one kind of decimal mark and no units or \
         thousands separators", quoted(.0)
    )]
    DressedNumber(String),
    #[error("{0} is not a finite number")]
    Infinite(String),
    #[error("this is an identifier and not a feature: nearly every row has its own value")]
    Identifier,
    #[error("it has {found} categories, and the limit is {limit}")]
    TooManyCategories { found: usize, limit: usize },
    #[error("the model needs columns that are not here: {}", listed(.0))]
    ColumnsAbsent(Vec<String>),
    #[error(
        "the table has {}, but the model takes {}",
        counted(*columns, "column"), counted(*features, "feature")
    )]
    WrongWidth { columns: usize, features: usize },
    #[error("the model's parts do not agree")]
    Inconsistent,
}

impl Error {
    /// What is wrong.
    pub fn problem(&self) -> &Problem {
        &self.0.0
    }

    /// Where it is.
    pub fn place(&self) -> &Place {
        &self.0.1
    }

    pub(crate) fn place_mut(&mut self) -> &mut Place {
        &mut self.0.1
    }

    pub(crate) fn at_row(mut self, row: usize) -> Self {
        self.place_mut().row = Some(row);
        self
    }

    pub(crate) fn in_column(mut self, title: String) -> Self {
        self.place_mut().column = Some(title);
        self
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self(Box::new((problem, Place::default())))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.place().write(f, self.problem())
    }
}

impl std::error::Error for Error {}

impl From<Error> for hardcase_core::Error {
    fn from(error: Error) -> Self {
        use Problem::*;
        let kind = match error.problem() {
            NoSuchName { .. } | NoSuchIndex { .. } | TwoRoles | NotAFeature => ErrorKind::Parameter,
            TooManyClasses(_) | TooManyCategories { .. } => ErrorKind::Limit,
            _ => ErrorKind::Data,
        };
        let column = error.place().column.as_deref().unwrap_or_default();
        let hint = match error.problem() {
            LabelUnknown => Some(("label", "takes first, last or an index".into())),
            LabelAmbiguous { .. } | LastIsNoLabel(_) | SeveralColumns(_) => {
                Some(("label", "chooses the column".into()))
            }
            OneClass(_) | NotTwoClasses(_) | NotClasses { .. } | TooManyClasses(_) | NoLabels => {
                Some(("label", "chooses another column".into()))
            }
            Unnamed | Identifier | TooManyCategories { .. } => {
                Some(("ignore", format!("{column} leaves it out")))
            }
            LoneClass(_) | Misspelt { .. } | DressedNumber(_) => {
                Some(("categorical", format!("{column} takes each value as it is written")))
            }
            NotANumber(mark) | Infinite(mark) => {
                Some(("missing", format!("{} takes it as a missing value", quoted(mark))))
            }
            _ => None,
        };
        let error = Self::new(kind, error);
        match hint {
            Some((option, effect)) => error.with_hint(option, effect),
            None => error,
        }
    }
}
