//! The input of a tree search.

use hardcase_core::{Error, Result};
use hardcase_cube::{Bits, Sample};

/// One column of a [`TreeTable`]. Values are numbered from 0, or are [`MISSING`](Self::MISSING).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TreeColumn {
    /// Each row's rank among the column's values. A split is `rank ≤ t`.
    Ordered(Vec<u32>),
    /// Each row's category. A split sets one category against the others.
    Unordered(Vec<u32>),
    /// The ranks 0 and 1, packed, with none missing.
    Binary(Bits),
}

impl TreeColumn {
    /// The value of a row that has none.
    pub const MISSING: u32 = u32::MAX;

    pub(super) fn value(&self, row: usize) -> u32 {
        match self {
            Self::Ordered(values) | Self::Unordered(values) => values[row],
            Self::Binary(bits) => u32::from(bits.get(row)),
        }
    }

    fn len(&self) -> usize {
        match self {
            Self::Ordered(values) | Self::Unordered(values) => values.len(),
            Self::Binary(bits) => bits.len(),
        }
    }
}

/// Labelled rows for a [`TreeSearch`](super::TreeSearch).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TreeTable {
    pub(super) columns: Vec<TreeColumn>,
    pub(super) classes: usize,
    pub(super) strata: usize,
    /// Each row's `stratum * classes + class`, which is how counts are indexed.
    pub(super) groups: Vec<u32>,
}

impl TreeTable {
    /// The most rows, which keeps every count within 32 bits.
    pub const MAX_ROWS: usize = 1 << 28;

    /// The table with these columns, and with each row's class in `labels`.
    ///
    /// # Errors
    /// If a column has not one value per label, a label is not below `classes`, or there are more
    /// than [`MAX_ROWS`](Self::MAX_ROWS) rows.
    pub fn new(columns: Vec<TreeColumn>, classes: usize, labels: Vec<u32>) -> Result<Self> {
        let rows = labels.len();
        if rows > Self::MAX_ROWS {
            let most = Self::MAX_ROWS;
            return Err(Error::limit(format!("a search takes at most {most} rows, not {rows}")));
        }
        if let Some(column) = columns.iter().position(|column| column.len() != rows) {
            return Err(Error::data(format!("column {column} does not have {rows} rows")));
        }
        if classes == 0 || labels.iter().any(|&label| label as usize >= classes) {
            return Err(Error::data(format!("a label is not one of the {classes} classes")));
        }
        Ok(Self { columns, classes, strata: 1, groups: labels })
    }

    /// Gives each row a stratum, numbered from 0. A leaf's loss is then the sum of its losses
    /// within the strata.
    ///
    /// # Errors
    /// If there is not one stratum per row, or strata times classes do not fit 32 bits.
    pub fn with_strata(mut self, strata: &[u32]) -> Result<Self> {
        if strata.len() != self.rows() {
            return Err(Error::data(format!("the strata do not have {} rows", self.rows())));
        }
        self.strata = strata.iter().max().map_or(1, |&last| last as usize + 1);
        if u32::try_from(self.strata.saturating_mul(self.classes)).is_err() {
            return Err(Error::limit("there are too many strata and classes"));
        }
        let classes = self.classes as u32;
        for (group, stratum) in self.groups.iter_mut().zip(strata) {
            *group = stratum * classes + *group % classes;
        }
        Ok(self)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.groups.len()
    }

    /// How many of `rows` are in each stratum and class.
    pub(super) fn counts(&self, rows: impl IntoIterator<Item = u32>) -> Vec<u32> {
        let mut counts = vec![0; self.strata * self.classes];
        for row in rows {
            counts[self.groups[row as usize] as usize] += 1;
        }
        counts
    }
}

/// Each variable becomes a binary column.
impl TryFrom<&Sample> for TreeTable {
    type Error = Error;

    fn try_from(sample: &Sample) -> Result<Self> {
        let columns = (0..sample.dim()).map(|i| TreeColumn::Binary(sample.points().column(i)));
        Self::new(columns.collect(), 2, sample.labels().iter().map(u32::from).collect())
    }
}
