//! The cells of a table in memory: one `f64` each, whether number or word.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::MAX_CELLS;
use super::value::truth;

const WORD_TAG: u64 = 0x7ff8 << 48;

/// The distinct words of a table. A cell that holds a word is a NaN whose payload is the word's
/// index, so a table of numbers is already the array that a learner wants.
#[derive(Clone, Debug, Default)]
pub(super) struct Words {
    list: Vec<String>,
    index: FxHashMap<String, u32>,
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
        f64::from_bits(WORD_TAG | u64::from(index))
    }

    /// How a cell is spelled: its word, or its number in the shortest form.
    pub(super) fn spelling(&self, cell: f64) -> Cow<'_, str> {
        match word_index(cell) {
            Some(index) => self.list[index].as_str().into(),
            None => cell.to_string().into(),
        }
    }

    /// The number that a cell stands for, as `yes` stands for 1. Any other word stays as it is.
    #[inline]
    pub(super) fn resolve(&self, cell: f64) -> f64 {
        match word_index(cell) {
            Some(index) => truth(&self.list[index]).map_or(cell, f64::from),
            None => cell + 0.0,
        }
    }

    pub(super) fn all(&self) -> &[String] {
        &self.list
    }
}

pub(super) fn word_index(cell: f64) -> Option<usize> {
    cell.is_nan().then(|| cell.to_bits() as u32 as usize)
}

/// Reserves room for `more` cells, or says that the table is too large.
pub(crate) fn make_room<T>(cells: &mut Vec<T>, more: usize) -> Result<(), String> {
    if cells.len() + more > MAX_CELLS {
        return Err(format!("the table has more cells than the limit of {MAX_CELLS}"));
    }
    if cells.len() + more > cells.capacity() {
        // Growing by an eighth keeps the address space close to the memory in use.
        let full = |_| "the table does not fit in memory, at 8 bytes a cell";
        cells.try_reserve_exact(more.max(cells.len() / 8)).map_err(full)?;
    }
    Ok(())
}
