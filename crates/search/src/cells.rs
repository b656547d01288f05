//! The cell into which a column, a set of columns or a concept puts each row.

use hardcase_cube::Bits;
use rustc_hash::FxHashMap;

use crate::coded::CodedTable;

/// The cell of a row that a test leaves out.
const LEFT_OUT: u32 = u32::MAX;
/// Up to this many cells, or as many as there are rows, an array with a place for each is cheap.
const FEW_CELLS: usize = 1 << 12;

/// A cell for each row, numbered from 0. A cell may be empty, and a row may be left out.
#[derive(Clone, Debug)]
pub(crate) struct Cells {
    of_rows: Vec<u32>,
    count: usize,
}

impl Cells {
    /// So many cells, with the one of each row.
    pub(crate) fn new(count: usize, of_rows: impl IntoIterator<Item = Option<u32>>) -> Self {
        Self { of_rows: of_rows.into_iter().map(|cell| cell.unwrap_or(LEFT_OUT)).collect(), count }
    }

    /// A cell for each distinct one of the rows' `numbers`, in their order.
    pub(crate) fn of_numbers(numbers: impl Iterator<Item = Option<u64>> + Clone) -> Self {
        let mut cells: FxHashMap<u64, u32> = numbers.clone().flatten().map(|n| (n, 0)).collect();
        let mut in_order = Vec::from_iter(cells.iter_mut());
        in_order.sort_unstable();
        in_order.into_iter().zip(0..).for_each(|((_, cell), place)| *cell = place);
        Self::new(cells.len(), numbers.map(|number| Some(cells[&number?])))
    }

    pub(crate) fn of_strata(table: &CodedTable) -> Self {
        Self { of_rows: table.strata_of_rows().collect(), count: table.strata() }
    }

    /// A cell for each level of `column`. Its skipped gaps are left out.
    pub(crate) fn of_column(table: &CodedTable, column: usize) -> Self {
        let mut of_rows = vec![0; table.rows()];
        table.append_levels(&[column], &mut of_rows);
        Self { of_rows, count: table.levels(column) }.without(table.column(column).skipped.as_ref())
    }

    /// The even and the odd side of a parity. Rows with a skipped gap in its columns are left out.
    pub(crate) fn of_parity(table: &CodedTable, variables: &[usize]) -> Self {
        let columns = Vec::from_iter(variables.iter().map(|&i| table.meaning_of(i).0));
        let of_rows = table.parity(variables).iter().map(u32::from).collect();
        Self { of_rows, count: 2 }.without(table.skipped_in(&columns).as_ref())
    }

    /// The same cells, with these `rows` left out.
    pub(crate) fn without(mut self, rows: Option<&Bits>) -> Self {
        rows.into_iter().flat_map(Bits::ones).for_each(|row| self.of_rows[row] = LEFT_OUT);
        self
    }

    /// The same cells, and one more for the rows that were left out.
    pub(crate) fn with_all_rows(&self) -> Self {
        Self { of_rows: self.places().map(|place| place as u32).collect(), count: self.count + 1 }
    }

    /// The number of cells, the empty ones included.
    pub(crate) fn count(&self) -> usize {
        self.count
    }

    pub(crate) fn of_row(&self, row: usize) -> Option<usize> {
        Some(self.of_rows[row] as usize).filter(|&cell| cell < self.count)
    }

    /// Each row's cell, or [`count`](Self::count) if it is left out. So a loop over the rows needs no
    /// branch, if its array has a spare place at the end.
    pub(crate) fn places(&self) -> impl Iterator<Item = usize> + Clone {
        self.of_rows.iter().map(|&cell| (cell as usize).min(self.count))
    }

    /// The rows in each cell.
    pub(crate) fn sizes(&self) -> Vec<u32> {
        let mut sizes = vec![0; self.count + 1];
        self.places().for_each(|place| sizes[place] += 1);
        sizes.pop();
        sizes
    }

    /// The cells of only these `rows`, in that order.
    pub(crate) fn select(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        Self { of_rows: rows.into_iter().map(|row| self.of_rows[row]).collect(), count: self.count }
    }

    /// A cell for each pair of one of these cells and one of the `other`, in order. It leaves out the
    /// rows that either does.
    pub(crate) fn crossed(&self, other: &Self) -> Self {
        let pairs = self.of_rows.iter().zip(&other.of_rows);
        let cells = pairs.map(|(&a, &b)| {
            (a.max(b) != LEFT_OUT).then(|| u64::from(a) * other.count as u64 + u64::from(b))
        });
        match self.count * other.count {
            count if count > FEW_CELLS.max(self.of_rows.len()) => Self::of_numbers(cells),
            count => Self::new(count, cells.map(|cell| cell.map(|cell| cell as u32))),
        }
    }

    /// The same cells in the same order, without the empty ones.
    pub(crate) fn occupied(self) -> Self {
        let mut count = 0;
        let renumber = |size| {
            count += u32::from(size > 0);
            count.wrapping_sub(1)
        };
        let numbers = Vec::from_iter(self.sizes().into_iter().map(renumber).chain([LEFT_OUT]));
        Self { of_rows: self.places().map(|place| numbers[place]).collect(), count: count as usize }
    }

    /// A row of each cell, which must all have one.
    pub(crate) fn representatives(&self) -> Vec<usize> {
        let mut rows = vec![0; self.count + 1];
        self.places().enumerate().for_each(|(row, place)| rows[place] = row);
        rows.pop();
        rows
    }
}
