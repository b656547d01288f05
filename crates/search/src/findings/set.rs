//! A junta's columns or a parity's variables, with the cells that they make.

use hardcase_cube::Family;

use crate::cells::Cells;
use crate::coded::CodedTable;
use crate::contingency::total_entropy;
use crate::deviance::Deviance;

/// How alike two sets are is judged on at most this many evenly spaced rows.
const SAMPLED_ROWS: usize = 1 << 12;
/// Two sets are related if their association has this [strength](Deviance::strength), which
/// independent ones reach at most three times in a hundred.
pub(super) const RELATED: f64 = 1.0;

pub(super) struct Set {
    /// The columns of a junta, or the variables of a parity.
    pub(super) members: Vec<usize>,
    pub(super) cells: Cells,
    /// The cells of the sampled rows.
    sample: Cells,
}

/// The cells of the junta or parity that has these `members`.
pub(crate) fn cells_of(table: &CodedTable, family: Family, members: &[usize]) -> Cells {
    if family == Family::Parity {
        return Cells::of_parity(table, members);
    }
    let columns = members.iter().map(|&column| Cells::of_column(table, column));
    let cells = columns.reduce(|cells, column| cells.crossed(&column));
    cells.unwrap_or_else(|| Cells::new(1, vec![Some(0); table.rows()]))
}

impl Set {
    pub(super) fn new(table: &CodedTable, family: Family, members: &[usize]) -> Self {
        let cells = cells_of(table, family, members).occupied();
        let rows = (0..table.rows()).step_by(table.rows().div_ceil(SAMPLED_ROWS).max(1));
        Self { members: members.to_vec(), sample: cells.select(rows), cells }
    }

    /// The [strength](Deviance::strength) of the association between the cells of the two sets.
    pub(super) fn likeness(&self, other: &Self) -> f64 {
        let pairs = self.sample.crossed(&other.sample);
        let mut sizes = [self, other].map(|set| vec![0; set.sample.count() + 1]);
        let cells = self.sample.places().zip(other.sample.places());
        for ((first, second), pair) in cells.zip(pairs.places()) {
            sizes[0][first] += u32::from(pair < pairs.count());
            sizes[1][second] += u32::from(pair < pairs.count());
        }
        let apart: f64 = sizes.iter().map(|sizes| total_entropy(sizes)).sum();
        let g = 2.0 * (apart - total_entropy(&pairs.sizes()));
        let free = |sizes: &Vec<u32>| sizes.iter().filter(|&&n| n > 0).count().saturating_sub(1);
        Deviance { g: g.max(0.0), freedom: (free(&sizes[0]) * free(&sizes[1])) as f64 }.strength()
    }
}
