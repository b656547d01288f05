//! The names of a table's columns, and how users and models refer to them.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::value::folded;
use crate::text::{counted, listed, quoted};
use crate::{Error, Result};

/// The names that mark the label column, the strongest first.
pub(super) const USUAL_LABELS: [&str; 4] = ["label", "target", "class", "y"];

/// Which column holds the labels, and which to leave out.
///
/// A column is given by its name, its index from 0, `first` or `last`. Row names do not count.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    /// Without it, a column called label, target, class or y, else the last. A table with no
    /// header needs it.
    pub label: Option<String>,
    /// Columns that are neither features nor labels.
    pub ignore: Vec<String>,
}

/// All the columns of a file, bar row names.
#[derive(Clone, Debug)]
pub(super) struct Header {
    pub(super) file: String,
    pub(super) names: Option<Vec<String>>,
    pub(super) width: usize,
    /// A split folder keeps its labels apart, so there is no doubt which they are.
    pub(super) label_is_last: bool,
}

/// The columns to keep, in the order in which they are wanted.
#[derive(Debug)]
pub(super) struct Roles {
    pub(super) features: Vec<usize>,
    pub(super) labels: Vec<usize>,
}

impl Roles {
    pub(super) fn all(&self) -> impl Iterator<Item = usize> {
        self.features.iter().chain(&self.labels).copied()
    }
}

impl Header {
    pub(super) fn named(file: &str, names: Vec<String>) -> Self {
        let width = names.len();
        Self { names: Some(names), ..Self::unnamed(file, width) }
    }

    pub(super) fn unnamed(file: &str, width: usize) -> Self {
        Self { file: file.into(), names: None, width, label_is_last: false }
    }

    /// What a message calls the column.
    pub(super) fn title(&self, column: usize) -> String {
        match self.names.as_ref().map(|names| &names[column]) {
            Some(name) if !name.is_empty() => quoted(name),
            _ if self.label_is_last && column + 1 == self.width => "y.npy".into(),
            _ => column.to_string(),
        }
    }

    pub(super) fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(&self.file, cause)
    }

    /// The column that a user calls `wanted`. A name comes before an index.
    pub(super) fn find(&self, wanted: &str) -> Result<usize> {
        let position = match wanted {
            "first" => Some(0),
            "last" => Some(self.width - 1),
            _ => wanted.parse().ok().filter(|&index| index < self.width),
        };
        let named = Index::new(self).find(wanted)?;
        named.or(position).ok_or_else(|| {
            let known = match &self.names {
                Some(names) => format!("the columns are {}", listed(names)),
                None => {
                    format!("there is no header, so give 0 to {}, first or last", self.width - 1)
                }
            };
            self.error(format!("there is no column {}; {known}", quoted(wanted)))
        })
    }

    pub(super) fn select(&self, columns: &Columns) -> Result<Roles> {
        let ignored: Vec<_> =
            columns.ignore.iter().map(|name| self.find(name)).collect::<Result<_>>()?;
        let kept = || (0..self.width).filter(|column| !ignored.contains(column));
        let label = match &columns.label {
            Some(label) => self.find(label)?,
            None if self.label_is_last || self.width == 1 => self.width - 1,
            None if self.names.is_none() => {
                return Err(self.error(
                    "the table has no header, so say where the labels are: --label first, \
                     --label last or --label INDEX",
                ));
            }
            None => self.usual_label(&ignored)?.or(kept().next_back()).unwrap_or(0),
        };
        Ok(Roles { features: kept().filter(|&at| at != label).collect(), labels: vec![label] })
    }

    /// "y" is as often a coordinate, so it yields to the other names, and is ambiguous right after "x".
    fn usual_label(&self, ignored: &[usize]) -> Result<Option<usize>> {
        let index = Index::new(self);
        let mut found = Vec::new();
        for name in USUAL_LABELS {
            if name != "y" || found.is_empty() {
                found.extend(index.find(name)?.filter(|column| !ignored.contains(column)));
            }
        }
        if let (&[y], Some(last)) = (&found[..], (0..self.width).rfind(|at| !ignored.contains(at)))
            && y != last
            && index.find("y")? == Some(y)
            && index.find("x")?.is_some_and(|x| x + 1 == y)
        {
            found.push(last);
        }
        if let [first, second, ..] = found[..] {
            let (first, second) = (self.title(first), self.title(second));
            return Err(self.error(format!(
                "both {first} and {second} could be the labels; choose with --label"
            )));
        }
        Ok(found.pop())
    }
}

/// Finds columns by their exact name or, failing that, without regard to case and spacing.
struct Index<'a> {
    header: &'a Header,
    by_folded_name: FxHashMap<String, Vec<usize>>,
}

impl<'a> Index<'a> {
    fn new(header: &'a Header) -> Self {
        let mut by_folded_name = FxHashMap::<_, Vec<_>>::default();
        for (column, name) in header.names.iter().flatten().enumerate() {
            by_folded_name.entry(folded(name)).or_default().push(column);
        }
        Self { header, by_folded_name }
    }

    fn find(&self, wanted: &str) -> Result<Option<usize>> {
        let (Some(names), Some(alike)) =
            (&self.header.names, self.by_folded_name.get(&folded(wanted)))
        else {
            return Ok(None);
        };
        let exact: Vec<_> = alike.iter().copied().filter(|&at| names[at] == wanted).collect();
        match if exact.is_empty() { alike } else { &exact }[..] {
            [first, second, ..] => Err(self.header.error(format!(
                "columns {first} and {second} are both called {}; rename one",
                quoted(wanted)
            ))),
            ref one => Ok(one.first().copied()),
        }
    }
}

/// The feature columns of a training table, by which a model finds them in another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Schema {
    /// Each feature's name and its place in the file. Without a header the names are `x0`, `x1`, …
    pub(super) features: Vec<(String, usize)>,
    pub(super) named: bool,
    pub(super) label: usize,
    pub(super) width: usize,
}

impl Schema {
    pub(super) fn new(header: &Header, selection: &Roles) -> Result<Self> {
        let name = |(feature, &column): (usize, &usize)| match &header.names {
            Some(names) => (names[column].clone(), column),
            None => (format!("x{feature}"), column),
        };
        let features: Vec<_> = selection.features.iter().enumerate().map(name).collect();
        let (label, width) = (selection.labels[0], header.width);
        let schema = Self { features, named: header.names.is_some(), label, width };
        if let Some((_, column)) = schema.features.iter().find(|(name, _)| name.is_empty()) {
            let cause = format!("it has no name; name it, or pass --ignore {column}");
            return Err(header.error(cause).in_column(column));
        }
        // Names that do not find their own columns again would be of no use to a model.
        schema.locate(header)?;
        Ok(schema)
    }

    /// Where the features are in `header`: by name if both sides have names, else by position.
    pub(super) fn locate(&self, header: &Header) -> Result<Vec<usize>> {
        if self.named && header.names.is_some() {
            return self.locate_by_name(header);
        }
        let (count, places) = (self.features.len(), self.features.iter().map(|&(_, at)| at));
        let width = header.width - usize::from(header.label_is_last);
        let found: Option<Vec<_>> = match width {
            _ if width == count => Some((0..count).collect()),
            _ if header.label_is_last && header.width != self.width => None,
            _ if header.width == self.width => Some(places.collect()),
            _ if width + 1 == self.width => {
                Some(places.map(|at| at - usize::from(at > self.label)).collect())
            }
            _ => None,
        };
        found.filter(|found| found.iter().all(|&at| at < header.width)).ok_or_else(|| {
            let (width, count) = (counted(width, "column"), counted(count, "feature"));
            header.error(format!("the table has {width}, but the model takes {count}"))
        })
    }

    fn locate_by_name(&self, header: &Header) -> Result<Vec<usize>> {
        let index = Index::new(header);
        let (mut found, mut missing) = (Vec::new(), Vec::new());
        let mut taken = vec![false; header.width];
        for (name, _) in &self.features {
            match index.find(name)? {
                Some(at) if !std::mem::replace(&mut taken[at], true) => found.push(at),
                _ => missing.push(name),
            }
        }
        if !missing.is_empty() {
            let cause = format!("the model needs columns that are not here: {}", listed(missing));
            return Err(header.error(cause));
        }
        Ok(found)
    }
}
