//! Rows grouped by their values in some columns.

use hardcase_cube::{Batch, Bits, CategoricalSample, PointIndex};

/// The cell of each row. Cells are numbered in order of first appearance.
pub(crate) struct Cells(pub(crate) Vec<u32>);

/// What one cell holds.
#[derive(Clone, Copy)]
pub(crate) struct Tally {
    pub(crate) first_row: usize,
    /// How many of its rows have label 0, and label 1.
    pub(crate) labels: [usize; 2],
}

impl Tally {
    pub(crate) fn rows(&self) -> usize {
        self.labels[0] + self.labels[1]
    }
}

impl Cells {
    pub(crate) fn of_points(points: &Batch) -> Self {
        Self(PointIndex::new(points.dim()).number(points))
    }

    /// Rows with equal keys share a cell. Panics unless there is one key per row.
    pub(crate) fn of_keys(keys: &[u32], rows: usize) -> Self {
        Self::of_points(&Batch::from_rows(
            32,
            rows,
            &Vec::from_iter(keys.iter().copied().map(u64::from)),
        ))
    }

    pub(crate) fn of_columns(table: &CategoricalSample, columns: &[usize]) -> Self {
        let variables = columns.iter().flat_map(|&column| table.variables(column));
        Self::of_points(&Batch::from_columns(
            table.rows(),
            variables.map(|i| table.indicators().points().column(i)),
        ))
    }

    pub(crate) fn count(&self) -> usize {
        self.0.iter().max().map_or(0, |&last| last as usize + 1)
    }

    pub(crate) fn tally(&self, labels: &Bits) -> Vec<Tally> {
        let mut tallies = Vec::new();
        for (row, (&cell, label)) in self.0.iter().zip(labels.iter()).enumerate() {
            if cell as usize == tallies.len() {
                tallies.push(Tally { first_row: row, labels: [0; 2] });
            }
            tallies[cell as usize].labels[usize::from(label)] += 1;
        }
        tallies
    }
}
