//! What every search reads: a level for each cell, and a class for each row.
//!
//! A *stratum* is a set of rows that are compared only with each other. A *subclass* is the rows of
//! one class in one stratum, and has the number `stratum * classes + class`. Without strata, the
//! subclasses are the classes.

mod column;

use std::ops::Range;

use hardcase_core::{Control, Error, Result, mix};
use hardcase_cube::{Bits, IndicatorLayout, Sample};
use hardcase_table::{Coding, Column, Table};
use rayon::prelude::*;

use crate::objective::by_class;
pub use column::CodedColumn;
use column::{CellNumber, places_within};
pub(crate) use column::{MISSING, Meaning};

/// A labelled table in which each column's values are replaced by *levels*, numbered from 0.
///
/// Trees and juntas read whole columns. A parity reads the *variables* of their [`IndicatorLayout`]:
/// one for a column of two levels, and otherwise one for each level.
#[derive(Clone, Debug)]
pub struct CodedTable<'a> {
    columns: Vec<CodedColumn<'a>>,
    layout: IndicatorLayout,
    classes: usize,
    /// Each row's subclass.
    subclasses: Vec<u32>,
    /// The number of rows in each subclass.
    totals: Vec<u32>,
}

impl<'a> CodedTable<'a> {
    /// The most rows, which keeps every count and every sum of correlations within 32 bits.
    pub const MAX_ROWS: usize = 1 << 28;
    /// The most strata times classes. Each cell of a concept has a count for each.
    pub const MAX_SUBCLASSES: usize = 1 << 24;

    /// Gives each distinct value of `table` a level, so that a tree can split at any threshold.
    ///
    /// # Errors
    /// `Data` for a column of identifiers, `Limit` past [`MAX_ROWS`](Self::MAX_ROWS), and `Cancelled`.
    pub fn of_values(table: &'a Table, control: &Control) -> Result<Self> {
        Self::of_table(table, control, |column| Ok(CodedColumn::of_values(column)))
    }

    /// Gives each column of `table` the few levels of its [`Coding`], as parities, juntas and
    /// significance tests need. Numbers with many values are cut without a look at the labels.
    ///
    /// # Errors
    /// As [`of_values`](Self::of_values), and if a column has more than 256 categories.
    pub fn of_codings(table: &'a Table, control: &Control) -> Result<Self> {
        Self::of_table(table, control, |column| Coding::of(column).map(CodedColumn::of_coding))
    }

    fn of_table(
        table: &'a Table,
        control: &Control,
        code: impl Fn(&'a Column) -> Result<CodedColumn<'a>> + Sync,
    ) -> Result<Self> {
        table.check_features()?;
        let unless_cancelled = |column| (!control.is_cancelled()).then(|| code(column)).transpose();
        let columns = table.map_features(unless_cancelled)?.into_iter().flatten().collect();
        control.check()?;
        let labels = table.labels().indices().iter().map(|&class| class as u32).collect();
        Self::new(columns, table.labels().classes().len(), labels)
    }

    /// The table of these `columns`, where row i is in class `labels[i]`, out of `classes`.
    ///
    /// # Errors
    /// `Data` if the lengths differ, or a level or a label is out of its range. `Limit` past
    /// [`MAX_ROWS`](Self::MAX_ROWS).
    pub fn new(columns: Vec<CodedColumn<'a>>, classes: usize, labels: Vec<u32>) -> Result<Self> {
        if labels.len() > Self::MAX_ROWS {
            let (most, rows) = (Self::MAX_ROWS, labels.len());
            return Err(Error::limit(format!("a search takes at most {most} rows, not {rows}")));
        }
        if let Some(label) = labels.iter().find(|&&label| label as usize >= classes) {
            return Err(Error::data(format!("there are {classes} classes, and a label {label}")));
        }
        for (index, column) in columns.iter().enumerate() {
            column.check(index, labels.len())?;
        }
        Ok(Self::of_subclasses(columns, classes.max(2), 1, labels))
    }

    fn of_subclasses(
        columns: Vec<CodedColumn<'a>>,
        classes: usize,
        strata: usize,
        subclasses: Vec<u32>,
    ) -> Self {
        let layout = IndicatorLayout::new(columns.iter().map(|column| column.levels));
        let mut totals = vec![0; strata * classes];
        subclasses.iter().for_each(|&subclass| totals[subclass as usize] += 1);
        Self { columns, layout, classes, subclasses, totals }
    }

    /// Puts each row in a stratum, numbered from 0. Rows are then compared only within strata.
    ///
    /// # Errors
    /// `Data` unless there is one number for each row. `Limit` past
    /// [`MAX_SUBCLASSES`](Self::MAX_SUBCLASSES).
    pub fn stratified(self, strata: &[u32]) -> Result<Self> {
        if strata.len() != self.rows() {
            return Err(Error::data("each row needs one stratum"));
        }
        let count = strata.iter().max().map_or(1, |&last| last as usize + 1);
        if count * self.classes > Self::MAX_SUBCLASSES {
            return Err(Error::limit(format!("{count} strata are too many for a search")));
        }
        let classes = self.classes as u32;
        let subclass = |(stratum, old): (&u32, &u32)| stratum * classes + old % classes;
        let subclasses = strata.iter().zip(&self.subclasses).map(subclass).collect();
        Ok(Self::of_subclasses(self.columns, self.classes, count, subclasses))
    }

    /// Takes a gap for no evidence. A concept is then counted and tested only on the rows that have all
    /// its columns. For the search itself each gap is filled with the value of another row, picked
    /// without a look at the labels.
    #[must_use]
    pub fn skipping_gaps(mut self) -> Self {
        let columns = self.columns.par_iter_mut().enumerate();
        columns.for_each(|(index, column)| column.skip_gaps(index as u64));
        Self {
            layout: IndicatorLayout::new(self.columns.iter().map(|column| column.levels)),
            ..self
        }
    }

    /// The rows with a [skipped](Self::skipping_gaps) gap in any of these `columns`, if there are any.
    pub(crate) fn skipped_in(&self, columns: &[usize]) -> Option<Bits> {
        let skipped = columns.iter().filter_map(|&column| self.columns[column].skipped.clone());
        skipped.reduce(|mut all, rows| {
            all |= &rows;
            all
        })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.subclasses.len()
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns.len()
    }

    /// The number of variables that a parity chooses from.
    pub fn variables(&self) -> usize {
        self.layout.variables()
    }

    /// The column of a variable, and the level at which the variable is 1.
    pub fn meaning_of(&self, variable: usize) -> (usize, usize) {
        self.layout.meaning_of(variable)
    }

    /// What the levels of `column` stand for, in a table [`of_codings`](Self::of_codings).
    pub fn coding(&self, column: usize) -> Option<&Coding> {
        match &self.columns[column].meaning {
            Meaning::Coding(coding) => Some(coding),
            Meaning::Numerals | Meaning::Values(_) => None,
        }
    }

    /// A hash of every level, class and stratum, which is the same on any machine.
    pub fn fingerprint(&self) -> u64 {
        let mut hash = self.subclasses.iter().fold(0, |hash, &row| mix(hash ^ u64::from(row)));
        for variable in 0..self.variables() {
            hash = self.variable(variable).words().iter().fold(hash, |hash, word| mix(hash ^ word));
        }
        hash
    }

    pub(crate) fn column(&self, column: usize) -> &CodedColumn<'a> {
        &self.columns[column]
    }

    /// The number of levels of `column`. A constant column counts as having two.
    pub(crate) fn levels(&self, column: usize) -> usize {
        self.columns[column].levels.max(2)
    }

    pub(crate) fn classes(&self) -> usize {
        self.classes
    }

    pub(crate) fn strata(&self) -> usize {
        self.totals.len() / self.classes
    }

    /// Each row's subclass.
    pub(crate) fn subclasses(&self) -> &[u32] {
        &self.subclasses
    }

    /// Each row's stratum.
    pub(crate) fn strata_of_rows(&self) -> impl Iterator<Item = u32> {
        self.subclasses.iter().map(|subclass| subclass / self.classes as u32)
    }

    /// The number of rows in each subclass.
    pub(crate) fn totals(&self) -> &[u32] {
        &self.totals
    }

    /// The number of rows in each class, over all strata.
    pub(crate) fn class_totals(&self) -> Vec<u32> {
        by_class(&self.totals, self.classes)
    }

    /// How many of `rows` are in each subclass.
    pub(crate) fn counts(&self, rows: impl IntoIterator<Item = u32>) -> Vec<u32> {
        let mut counts = vec![0; self.totals.len()];
        rows.into_iter().for_each(|row| counts[self.subclasses[row as usize] as usize] += 1);
        counts
    }

    pub(crate) fn subclasses_of(&self, stratum: usize) -> Range<usize> {
        stratum * self.classes..(stratum + 1) * self.classes
    }

    pub(crate) fn rows_in(&self, subclass: usize) -> Bits {
        places_within(&self.subclasses, subclass as u32, subclass as u32)
    }

    /// The rows in which a variable is 1.
    pub(crate) fn variable(&self, variable: usize) -> Bits {
        let (column, level) = self.meaning_of(variable);
        self.columns[column].rows_at(level)
    }

    /// The rows in which an odd number of these variables are 1.
    pub(crate) fn parity(&self, variables: &[usize]) -> Bits {
        let mut odd = Bits::zeros(self.rows());
        variables.iter().for_each(|&variable| odd ^= &self.variable(variable));
        odd
    }

    /// The number of levels of each of `columns`.
    pub(crate) fn radices(&self, columns: &[usize]) -> Vec<u64> {
        columns.iter().map(|&column| self.levels(column) as u64).collect()
    }

    /// The number of ways to give each of `columns` a level, if that fits 64 bits.
    pub(crate) fn cell_count(&self, columns: &[usize]) -> Option<u64> {
        columns.iter().try_fold(1u64, |count, &c| count.checked_mul(self.levels(c) as u64))
    }

    /// Appends each row's levels in `columns` to its entry of `numbers`, as further digits.
    pub(crate) fn append_levels<T: CellNumber>(&self, columns: &[usize], numbers: &mut [T]) {
        for &column in columns {
            self.columns[column].append_digit(T::from(self.levels(column) as u32), numbers);
        }
    }

    /// The table of the rows at which `keep` is 1.
    ///
    /// # Panics
    /// Unless there is one bit for each row.
    #[must_use]
    pub fn select(&self, keep: &Bits) -> Self {
        let subclasses = keep.ones().map(|row| self.subclasses[row]).collect();
        let columns = self.columns.iter().map(|column| column.select(keep)).collect();
        Self::of_subclasses(columns, self.classes, self.strata(), subclasses)
    }
}

/// Each variable becomes a column of two levels.
impl From<&Sample> for CodedTable<'_> {
    fn from(sample: &Sample) -> Self {
        let columns = (0..sample.dim()).map(|i| CodedColumn::of_bits(sample.points().column(i)));
        let labels = sample.labels().iter().map(u32::from).collect();
        Self::of_subclasses(columns.collect(), 2, 1, labels)
    }
}

impl From<Sample> for CodedTable<'_> {
    fn from(sample: Sample) -> Self {
        Self::from(&sample)
    }
}
