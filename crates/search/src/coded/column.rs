//! One column of a coded table: each row's level, and what the levels stand for.

use std::borrow::Cow;
use std::ops::{Add, Mul};

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use hardcase_core::{Error, Result, mix};
use hardcase_cube::Bits;
use hardcase_table::{Coded, Codes, Coding, Column, Values};

/// What a tree sees in a row that has no value. It sorts after every level.
pub(crate) const MISSING: u32 = u32::MAX;

/// One column of a [`CodedTable`](super::CodedTable).
#[derive(Clone, Debug)]
pub struct CodedColumn<'a> {
    pub(crate) levels: usize,
    /// Whether a tree splits it at a threshold, and not by setting one level against the others.
    pub(crate) is_ordered: bool,
    /// Whether the last level stands for a missing value.
    pub(crate) has_gaps: bool,
    /// The rows whose gaps are [skipped](super::CodedTable::skipping_gaps). Their levels are made up.
    pub(crate) skipped: Option<Bits>,
    pub(crate) meaning: Meaning<'a>,
    cells: Cells<'a>,
}

/// What a column's levels stand for.
#[derive(Clone, Debug)]
pub(crate) enum Meaning<'a> {
    /// The numbers 0, 1, 2 and so on.
    Numerals,
    /// The distinct values of a table's column.
    Values(Cow<'a, Values>),
    /// Its categories, its few numbers, or ranges of its numbers.
    Coding(Coding),
}

/// Each row's level, in the narrowest type that holds it.
#[derive(Clone, Debug)]
enum Cells<'a> {
    Bits(Bits),
    Bytes(Cow<'a, [u8]>),
    Wide(Cow<'a, [u32]>),
}

impl<'a> CodedColumn<'a> {
    /// A column of `levels` categories in no order, with each row's level in `codes`.
    pub fn categories(levels: usize, codes: impl Into<Cow<'a, [u8]>>) -> Self {
        Self::of_numerals(levels, Cells::Bytes(codes.into()))
    }

    pub(super) fn of_bits(bits: Bits) -> Self {
        Self::of_numerals(2, Cells::Bits(bits))
    }

    fn of_numerals(levels: usize, cells: Cells<'a>) -> Self {
        Self {
            levels,
            is_ordered: false,
            has_gaps: false,
            skipped: None,
            meaning: Meaning::Numerals,
            cells,
        }
    }

    /// A level for each distinct value of `column`.
    pub(super) fn of_values(column: &'a Column) -> Self {
        let (values, codes) = column.distinct();
        let has_gaps = column.missing() > 0;
        Self {
            levels: values.count() + usize::from(has_gaps),
            is_ordered: !column.is_categorical(),
            has_gaps,
            skipped: None,
            meaning: Meaning::Values(values),
            cells: match codes {
                Cow::Borrowed(Codes::Narrow(codes)) => Cells::Bytes(codes.into()),
                Cow::Borrowed(Codes::Wide(codes)) => Cells::Wide(codes.into()),
                Cow::Owned(Codes::Narrow(codes)) => Cells::Bytes(codes.into()),
                Cow::Owned(Codes::Wide(codes)) => Cells::Wide(codes.into()),
            },
        }
    }

    pub(super) fn of_coding(Coded { coding, codes }: Coded<'a>) -> Self {
        let (levels, has_gaps) = (coding.levels(), coding.missing_level().is_some());
        // Take three numbers, such as genotypes. Setting each against the other two covers both
        // thresholds, and also finds an effect of the middle one.
        let is_three_numbers = !coding.is_cut() && levels - usize::from(has_gaps) == 3;
        let is_ordered = coding.is_ordered() && !is_three_numbers;
        let meaning = Meaning::Coding(coding);
        Self { levels, is_ordered, has_gaps, skipped: None, meaning, cells: Cells::Bytes(codes) }
    }

    /// Refuses the column at this `index` unless it has so many `rows`, each at one of its levels.
    pub(super) fn check(&self, index: usize, rows: usize) -> Result<()> {
        let refuse = |fault: String| Err(Error::data(format!("column {index} has {fault}")));
        let (len, highest) = match &self.cells {
            Cells::Bits(bits) => (bits.len(), 0),
            Cells::Bytes(codes) => (codes.len(), codes.iter().copied().fold(0, u8::max).into()),
            Cells::Wide(codes) => (codes.len(), codes.iter().copied().fold(0, u32::max)),
        };
        if len != rows {
            return refuse(format!("{len} rows, and the labels have {rows}"));
        }
        if rows > 0 && highest as usize >= self.levels {
            return refuse(format!("{} levels, but holds level {highest}", self.levels));
        }
        Ok(())
    }

    /// The number of levels that stand for a value, and not for a missing one.
    pub(crate) fn values(&self) -> u32 {
        (self.levels - usize::from(self.has_gaps)) as u32
    }

    #[inline]
    pub(crate) fn level(&self, row: usize) -> u32 {
        match &self.cells {
            Cells::Bits(bits) => bits.get(row).into(),
            Cells::Bytes(codes) => codes[row].into(),
            Cells::Wide(codes) => codes[row],
        }
    }

    /// A row's level, or [`MISSING`].
    #[inline]
    pub(crate) fn value(&self, row: usize) -> u32 {
        Some(self.level(row)).filter(|&level| level < self.values()).unwrap_or(MISSING)
    }

    /// The rows that are at `level`.
    pub(crate) fn rows_at(&self, level: usize) -> Bits {
        self.rows_within(level as u32, level as u32)
    }

    /// The rows whose level is from `least` to `most`.
    pub(crate) fn rows_within(&self, least: u32, most: u32) -> Bits {
        match &self.cells {
            Cells::Bits(bits) => match [0, 1].map(|level| (least..=most).contains(&level)) {
                [false, true] => bits.clone(),
                [true, false] => !bits.clone(),
                [both, _] => Bits::repeat(both, bits.len()),
            },
            Cells::Bytes(codes) => places_within(codes, least as u8, most as u8),
            Cells::Wide(codes) => places_within(codes, least, most),
        }
    }

    /// Appends each row's level to its entry of `numbers`, as a further digit in this `radix`.
    pub(super) fn append_digit<T: CellNumber>(&self, radix: T, numbers: &mut [T]) {
        #[simd]
        fn append<S: Simd, T: CellNumber>(_: S, numbers: &mut [T], radix: T, cells: &Cells) {
            match cells {
                Cells::Bits(bits) => {
                    for (numbers, word) in numbers.chunks_mut(64).zip(bits.words()) {
                        for (place, number) in numbers.iter_mut().enumerate() {
                            *number = *number * radix + T::from((word >> place & 1) as u32);
                        }
                    }
                }
                Cells::Bytes(codes) => {
                    for (number, &code) in numbers.iter_mut().zip(codes.iter()) {
                        *number = *number * radix + T::from(code.into());
                    }
                }
                Cells::Wide(codes) => {
                    for (number, &code) in numbers.iter_mut().zip(codes.iter()) {
                        *number = *number * radix + T::from(code);
                    }
                }
            }
        }
        dispatch!(Level::new(), simd => append(simd, numbers, radix, &self.cells));
    }

    /// The column of the rows at which `keep` is 1.
    pub(super) fn select(&self, keep: &Bits) -> Self {
        let cells = match &self.cells {
            Cells::Bits(bits) => Cells::Bits(bits.select(keep)),
            Cells::Bytes(codes) => Cells::Bytes(keep.ones().map(|row| codes[row]).collect()),
            Cells::Wide(codes) => Cells::Wide(keep.ones().map(|row| codes[row]).collect()),
        };
        let skipped = self.skipped.as_ref().map(|rows| rows.select(keep));
        Self { cells, skipped, meaning: self.meaning.clone(), ..*self }
    }

    /// Marks the rows with a gap as skipped, and gives each the level of another row, which `salt`
    /// and its own number pick.
    pub(super) fn skip_gaps(&mut self, salt: u64) {
        if !self.has_gaps {
            return;
        }
        let gaps = self.rows_at(self.levels - 1);
        let donors = Vec::from_iter((!gaps.clone()).ones());
        for row in gaps.ones() {
            let donor = donors.get(mix(mix(salt) ^ row as u64) as usize % donors.len().max(1));
            let level = donor.map_or(0, |&donor| self.level(donor));
            match &mut self.cells {
                Cells::Bits(bits) => bits.set(row, level == 1),
                Cells::Bytes(codes) => codes.to_mut()[row] = level as u8,
                Cells::Wide(codes) => codes.to_mut()[row] = level,
            }
        }
        (self.levels, self.has_gaps, self.skipped) = ((self.levels - 1).max(1), false, Some(gaps));
    }
}

/// An unsigned integer that can number the cells of a junta.
pub(crate) trait CellNumber:
    Copy + From<u32> + Add<Output = Self> + Mul<Output = Self>
{
}

impl CellNumber for u32 {}
impl CellNumber for u64 {}

/// The places at which `values` holds a value from `least` to `most`.
pub(super) fn places_within<T: Copy + Ord>(values: &[T], least: T, most: T) -> Bits {
    #[simd]
    fn places<S: Simd, T: Copy + Ord>(simd: S, values: &[T], least: T, most: T) -> Bits {
        let mut words = Vec::with_capacity(values.len().div_ceil(64));
        for values in values.chunks(64) {
            let mut is_within = [0u8; 64];
            for (is_within, &value) in is_within.iter_mut().zip(values) {
                *is_within = u8::from((least <= value) & (value <= most));
            }
            words.push(fearless_simd::u8x64::load_array(simd, is_within).simd_eq(1).to_bitmask());
        }
        Bits::from_words(values.len(), words)
    }
    dispatch!(Level::new(), simd => places(simd, values, least, most))
}
