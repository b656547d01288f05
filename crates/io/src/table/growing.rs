//! Columns that grow a few rows at a time, and hold numbers or text when the last row is in.

use std::collections::TryReserveError;

use hardcase_table::value::FIRST_INEXACT;
use hardcase_table::{Codes, Column, NumberCoder, Values};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// The top half of a cell that stands for a word: a NaN that no arithmetic produces.
const WORD_TAG: u64 = 0x7ffc_0000;
/// The same for a whole number that `f64` would round.
const LARGE_TAG: u64 = 0x7ffd_0000;

/// The distinct words of a table, and its large whole numbers. A cell is an `f64`, which for one of
/// these is a NaN that holds its index, so that one vector can hold a column before its type is known.
#[derive(Debug, Default)]
pub(super) struct Words {
    list: Vec<String>,
    index: FxHashMap<String, u32>,
    large: Vec<i128>,
}

impl Words {
    /// The cell that stands for `word`.
    pub(super) fn cell(&mut self, word: &str) -> f64 {
        let index = self.index.get(word).copied().unwrap_or_else(|| {
            let index = self.list.len() as u32;
            self.list.push(word.into());
            self.index.insert(word.into(), index);
            index
        });
        f64::from_bits(WORD_TAG << 32 | u64::from(index))
    }

    /// The cell that stands for a whole `number` that `f64` would round.
    pub(super) fn large(&mut self, number: i128) -> f64 {
        self.large.push(number);
        f64::from_bits(LARGE_TAG << 32 | (self.large.len() - 1) as u64)
    }

    /// Takes in the words of `other`, each `respelled`, and makes its `cells` refer to them here.
    pub(super) fn absorb(&mut self, other: Self, cells: &mut [f64], respelled: fn(&str) -> String) {
        let own: Vec<_> = other.list.iter().map(|word| self.cell(&respelled(word))).collect();
        if own.is_empty() && other.large.is_empty() {
            return;
        }
        for cell in cells {
            let moved = other.get_large(*cell).map(|number| self.large(number));
            *cell = moved.or_else(|| Some(own[index(WORD_TAG, *cell)?])).unwrap_or(*cell);
        }
    }

    fn get(&self, cell: f64) -> Option<&str> {
        self.list.get(index(WORD_TAG, cell)?).map(|word| &**word)
    }

    fn get_large(&self, cell: f64) -> Option<i128> {
        self.large.get(index(LARGE_TAG, cell)?).copied()
    }

    /// A column of `cells`, in which every word is a gap. Large whole numbers stay exact, unless
    /// there are fractions beside them.
    fn numbers(&self, mut cells: Vec<f64>) -> Column {
        if !self.large.is_empty() && cells.iter().any(|&cell| self.get_large(cell).is_some()) {
            if cells.iter().all(|x| x.is_nan() || x.fract() == 0.0 && x.abs() < FIRST_INEXACT) {
                let exact = |&x: &f64| self.get_large(x).or((!x.is_nan()).then_some(x as i128));
                return Column::new("", Vec::from_iter(cells.iter().map(exact)));
            }
            cells.iter_mut().for_each(|x| *x = self.get_large(*x).map_or(*x, |large| large as f64));
        }
        cells.shrink_to_fit();
        Column::new("", cells)
    }
}

fn index(tag: u64, cell: f64) -> Option<usize> {
    (cell.to_bits() >> 32 == tag).then(|| cell.to_bits() as u32 as usize)
}

/// A column that takes one byte a cell for as long as its values are few.
#[derive(Clone, Default)]
pub(super) struct Growing {
    distinct: NumberCoder,
    codes: Vec<u8>,
    /// Every cell, once the values are too many. The other fields are then empty.
    many: Vec<f64>,
}

impl Growing {
    /// Appends row-major `parts` to `columns`, on all threads. The table should end up with about
    /// `expected_rows`.
    pub(super) fn extend_all(
        columns: &mut [Self],
        parts: &[Vec<f64>],
        expected_rows: usize,
    ) -> Result<(), TryReserveError> {
        let width = columns.len();
        // Neighbouring columns share cache lines, so one thread takes several.
        columns.par_chunks_mut(8).enumerate().try_for_each(|(strip, columns)| {
            for part in parts.iter().filter(|part| !part.is_empty()) {
                for (at, column) in (8 * strip..).zip(&mut *columns) {
                    column.extend(part[at..].iter().step_by(width).copied(), expected_rows)?;
                }
            }
            Ok(())
        })
    }

    pub(super) fn extend(
        &mut self,
        mut cells: impl ExactSizeIterator<Item = f64>,
        expected_rows: usize,
    ) -> Result<(), TryReserveError> {
        if self.many.is_empty() {
            reserve(&mut self.codes, cells.len(), expected_rows)?;
            let overflow = cells.find(|&cell| {
                let code = self.distinct.code(cell) as usize;
                // Where values hardly repeat, their index would outgrow the cells themselves.
                let fits = code < 256 && code < 16 + self.codes.len() / 4;
                fits.then(|| self.codes.push(code as u8)).is_none()
            });
            let Some(cell) = overflow else { return Ok(()) };
            let Self { distinct, codes, .. } = std::mem::take(self);
            self.many = Codes::Narrow(codes).map(&distinct.into_numbers());
            self.many.push(cell);
        }
        reserve(&mut self.many, cells.len(), expected_rows)?;
        self.many.extend(cells);
        Ok(())
    }

    /// A column of numbers if each of its words `is_gap`, and otherwise one of text. There, `spell`
    /// gives the text of each word, or `None` if it stands for a missing value.
    pub(super) fn finish(
        self,
        words: &Words,
        is_gap: impl Fn(&str) -> bool,
        mut spell: impl FnMut(&str) -> Option<String>,
    ) -> Column {
        let Self { mut distinct, codes, many } = self;
        let holds_numbers =
            |cells: &[f64]| cells.iter().all(|&cell| words.get(cell).is_none_or(&is_gap));
        let codes = if many.is_empty() {
            Codes::Narrow(codes)
        } else if holds_numbers(&many) {
            return words.numbers(many);
        } else {
            Codes::Wide(many.into_iter().map(|cell| distinct.code(cell)).collect())
        };
        let cells = distinct.into_numbers();
        if holds_numbers(&cells) {
            return match cells.iter().any(|&cell| words.get_large(cell).is_some()) {
                true => words.numbers(codes.map(&cells)),
                false => Column::from_codes("", Values::Numbers(cells), codes),
            };
        }
        let mut spellings = Vec::new();
        let renumber = |&cell: &f64| {
            let digits = || {
                Some(
                    words
                        .get_large(cell)
                        .map_or_else(|| cell.to_string(), |large| large.to_string()),
                )
            };
            let spelling = words.get(cell).map_or_else(digits, &mut spell);
            spelling.map_or(u32::MAX, |spelling| {
                spellings.push(spelling);
                spellings.len() as u32 - 1
            })
        };
        let renumbered: Vec<_> = cells.iter().map(renumber).collect();
        Column::from_codes("", Values::Words(spellings), codes.map(&renumbered))
    }
}

/// Makes room for `more` cells, and at once for all that are expected.
fn reserve<T>(cells: &mut Vec<T>, more: usize, expected: usize) -> Result<(), TryReserveError> {
    if cells.len() + more > cells.capacity() {
        // The estimate may be far too high, so failing to meet it is no error.
        _ = cells.try_reserve_exact(expected.saturating_sub(cells.len()));
    }
    cells.try_reserve(more)
}
