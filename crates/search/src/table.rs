//! What a search reads: columns of a few levels each, and a class for each row.

use std::borrow::Cow;
use std::ops::{Add, Mul, Range};

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use hardcase_core::{Error, Result, mix};
use hardcase_cube::{Bits, IndicatorLayout, Sample};

use crate::objective::by_class;
use crate::tree::TreeColumn;

/// A labelled table whose columns take at most 256 levels each, numbered from 0.
///
/// A junta reads whole columns. A parity reads the *variables* of their [`IndicatorLayout`].
#[derive(Clone, Debug)]
pub struct CodedTable<'a> {
    columns: Vec<CodedColumn<'a>>,
    layout: IndicatorLayout,
    classes: usize,
    /// For each row, `stratum * classes + class`.
    groups: Vec<u32>,
    /// The number of rows in each group.
    totals: Vec<u32>,
}

/// One column of a [`CodedTable`].
#[derive(Clone, Debug)]
pub struct CodedColumn<'a> {
    levels: usize,
    is_ordered: bool,
    /// The level that stands for a missing value.
    missing: Option<u8>,
    codes: Codes<'a>,
}

#[derive(Clone, Debug)]
enum Codes<'a> {
    Bytes(Cow<'a, [u8]>),
    Bits(Bits),
}

impl<'a> CodedColumn<'a> {
    /// A column of `levels` categories in no order, with each row's level in `codes`.
    pub fn categories(levels: usize, codes: impl Into<Cow<'a, [u8]>>) -> Self {
        Self { levels, is_ordered: false, missing: None, codes: Codes::Bytes(codes.into()) }
    }

    /// A column whose levels lie in order, so that a tree splits it at a threshold.
    pub fn ordered(levels: usize, codes: impl Into<Cow<'a, [u8]>>) -> Self {
        Self { is_ordered: true, ..Self::categories(levels, codes) }
    }

    /// Says which level, if any, stands for a missing value. A tree sends it to the better side.
    #[must_use]
    pub fn with_missing(self, level: Option<u8>) -> Self {
        Self { missing: level, ..self }
    }

    fn len(&self) -> usize {
        match &self.codes {
            Codes::Bytes(codes) => codes.len(),
            Codes::Bits(bits) => bits.len(),
        }
    }

    fn check(&self, index: usize, rows: usize) -> Result<()> {
        let refuse = |fault: String| Err(Error::data(format!("column {index} has {fault}")));
        if self.len() != rows {
            return refuse(format!("{} rows, and the labels have {rows}", self.len()));
        }
        if self.levels > 256 {
            return refuse(format!("{} levels, and a search takes at most 256", self.levels));
        }
        let Codes::Bytes(codes) = &self.codes else { return Ok(()) };
        let highest = codes.iter().copied().fold(0, u8::max);
        if rows > 0 && usize::from(highest) >= self.levels {
            return refuse(format!("{} levels, but holds level {highest}", self.levels));
        }
        Ok(())
    }
}

impl<'a> CodedTable<'a> {
    /// The most rows, which keeps sums of correlations within 32 bits.
    pub const MAX_ROWS: usize = 1 << 28;
    /// The most strata times classes.
    pub const MAX_GROUPS: usize = 1 << 24;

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
        Ok(Self::of_groups(columns, classes.max(2), 1, labels))
    }

    fn of_groups(
        columns: Vec<CodedColumn<'a>>,
        classes: usize,
        strata: usize,
        groups: Vec<u32>,
    ) -> Self {
        let layout = IndicatorLayout::new(columns.iter().map(|column| column.levels));
        let mut totals = vec![0; strata * classes];
        groups.iter().for_each(|&group| totals[group as usize] += 1);
        Self { columns, layout, classes, groups, totals }
    }

    /// Puts each row in a stratum, numbered from 0. Rows are then compared only within strata.
    ///
    /// # Errors
    /// `Data` unless there is one number for each row. `Limit` past [`MAX_GROUPS`](Self::MAX_GROUPS).
    pub fn with_strata(self, strata: &[u32]) -> Result<Self> {
        if strata.len() != self.rows() {
            return Err(Error::data("each row needs one stratum"));
        }
        let count = strata.iter().max().map_or(1, |&last| last as usize + 1);
        if count * self.classes > Self::MAX_GROUPS {
            return Err(Error::limit(format!("{count} strata are too many for a search")));
        }
        let classes = self.classes as u32;
        let groups =
            strata.iter().zip(self.labels()).map(|(s, class)| s * classes + class).collect();
        Ok(Self::of_groups(self.columns, self.classes, count, groups))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.groups.len()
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

    /// A hash of every level, class and stratum, which is the same on any machine.
    pub fn fingerprint(&self) -> u64 {
        let mut hash = self.groups.iter().fold(0, |hash, &group| mix(hash ^ u64::from(group)));
        for variable in 0..self.variables() {
            hash = self.variable(variable).words().iter().fold(hash, |hash, word| mix(hash ^ word));
        }
        hash
    }

    /// The number of levels of `column`, at least 2.
    pub(crate) fn levels(&self, column: usize) -> usize {
        self.columns[column].levels.max(2)
    }

    pub(crate) fn tree_column(&self, column: usize) -> TreeColumn {
        let CodedColumn { levels, is_ordered, missing, .. } = self.columns[column];
        if levels <= 2 && missing.is_none() {
            return TreeColumn::Binary(self.rows_at(column, 1));
        }
        let values = (0..self.rows()).map(|row| self.tree_value(column, row)).collect();
        if is_ordered { TreeColumn::Ordered(values) } else { TreeColumn::Unordered(values) }
    }

    /// A row's level as a tree sees it.
    pub(crate) fn tree_value(&self, column: usize, row: usize) -> u32 {
        let level = self.level(column, row);
        if self.columns[column].missing == Some(level) { TreeColumn::MISSING } else { level.into() }
    }

    pub(crate) fn classes(&self) -> usize {
        self.classes
    }

    pub(crate) fn strata(&self) -> usize {
        self.totals.len() / self.classes
    }

    /// For each row, `stratum * classes + class`.
    pub(crate) fn groups(&self) -> &[u32] {
        &self.groups
    }

    /// The number of rows in each group.
    pub(crate) fn totals(&self) -> &[u32] {
        &self.totals
    }

    /// The number of rows in each class, over all strata.
    pub fn class_totals(&self) -> Vec<u32> {
        by_class(&self.totals, self.classes)
    }

    pub(crate) fn groups_of(&self, stratum: usize) -> Range<usize> {
        stratum * self.classes..(stratum + 1) * self.classes
    }

    pub(crate) fn labels(&self) -> impl Iterator<Item = u32> {
        self.groups.iter().map(|group| group % self.classes as u32)
    }

    pub(crate) fn rows_in(&self, group: usize) -> Bits {
        dispatch!(Level::new(), simd => places_of(simd, &self.groups, group as u32))
    }

    pub(crate) fn level(&self, column: usize, row: usize) -> u8 {
        match &self.columns[column].codes {
            Codes::Bytes(codes) => codes[row],
            Codes::Bits(bits) => bits.get(row).into(),
        }
    }

    /// The rows in which `column` is at `level`.
    pub(crate) fn rows_at(&self, column: usize, level: usize) -> Bits {
        match &self.columns[column].codes {
            Codes::Bytes(codes) => {
                dispatch!(Level::new(), simd => places_of(simd, codes, level as u8))
            }
            Codes::Bits(bits) if level == 1 => bits.clone(),
            Codes::Bits(bits) => !bits.clone(),
        }
    }

    /// The rows in which a variable is 1.
    pub(crate) fn variable(&self, variable: usize) -> Bits {
        let (column, level) = self.meaning_of(variable);
        self.rows_at(column, level)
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
    pub(crate) fn append_levels<T: Number>(&self, columns: &[usize], numbers: &mut [T]) {
        for &column in columns {
            let radix = T::from(self.levels(column) as u16);
            let codes = &self.columns[column].codes;
            dispatch!(Level::new(), simd => append_digits(simd, numbers, radix, codes));
        }
    }

    /// The table of the rows at which `keep` is 1.
    pub(crate) fn select(&self, keep: &Bits) -> Self {
        let select = |column: &CodedColumn| CodedColumn {
            levels: column.levels,
            is_ordered: column.is_ordered,
            missing: column.missing,
            codes: match &column.codes {
                Codes::Bytes(codes) => Codes::Bytes(keep.ones().map(|row| codes[row]).collect()),
                Codes::Bits(bits) => Codes::Bits(bits.select(keep)),
            },
        };
        let groups = keep.ones().map(|row| self.groups[row]).collect();
        let columns = self.columns.iter().map(select).collect();
        CodedTable::of_groups(columns, self.classes, self.strata(), groups)
    }
}

/// Each variable becomes a column of two levels.
impl From<&Sample> for CodedTable<'_> {
    fn from(sample: &Sample) -> Self {
        let column = |i| CodedColumn {
            levels: 2,
            is_ordered: false,
            missing: None,
            codes: Codes::Bits(sample.points().column(i)),
        };
        let labels = sample.labels().iter().map(u32::from).collect();
        Self::of_groups((0..sample.dim()).map(column).collect(), 2, 1, labels)
    }
}

impl From<Sample> for CodedTable<'_> {
    fn from(sample: Sample) -> Self {
        Self::from(&sample)
    }
}

/// An unsigned integer that can number cells.
pub(crate) trait Number: Copy + From<u16> + Add<Output = Self> + Mul<Output = Self> {}

impl Number for u32 {}
impl Number for u64 {}

#[simd]
fn append_digits<S: Simd, T: Number>(_: S, numbers: &mut [T], radix: T, codes: &Codes) {
    match codes {
        Codes::Bytes(codes) => {
            for (number, &code) in numbers.iter_mut().zip(codes.iter()) {
                *number = *number * radix + T::from(code.into());
            }
        }
        Codes::Bits(bits) => {
            for (numbers, word) in numbers.chunks_mut(64).zip(bits.words()) {
                for (place, number) in numbers.iter_mut().enumerate() {
                    *number = *number * radix + T::from((word >> place & 1) as u16);
                }
            }
        }
    }
}

/// The places at which `values` holds `wanted`.
#[simd]
fn places_of<S: Simd, T: Copy + PartialEq>(simd: S, values: &[T], wanted: T) -> Bits {
    let mut words = Vec::with_capacity(values.len().div_ceil(64));
    for values in values.chunks(64) {
        let mut is_wanted = [0u8; 64];
        for (is_wanted, &value) in is_wanted.iter_mut().zip(values) {
            *is_wanted = u8::from(value == wanted);
        }
        words.push(fearless_simd::u8x64::load_array(simd, is_wanted).simd_eq(1).to_bitmask());
    }
    Bits::from_words(values.len(), words)
}
