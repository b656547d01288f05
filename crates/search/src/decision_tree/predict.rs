//! Sends new rows down a tree.

use hardcase_core::{Error, Result};
use hardcase_table::Column;

use super::{DecisionTree, SplitTest};
use crate::tally::Tally;

impl DecisionTree {
    /// The cell of a category that training did not see. It fails every test for a category.
    pub const NEW_CATEGORY: f64 = f64::INFINITY;

    /// The class of each row of `features`, which are in the order of the training table.
    ///
    /// # Errors
    /// If a column is absent or of another length, or holds a word where training had numbers.
    pub fn predict(&self, features: &[Column]) -> Result<Vec<usize>> {
        let rows = features.first().map_or(0, Column::rows);
        let cells = |column: usize| match features.get(column) {
            Some(values) if values.rows() == rows => self.cells(column, values),
            _ => Err(Error::data(format!("the tree needs {rows} rows of column {column}"))),
        };
        let cells = self.columns().into_iter().map(cells).collect::<Result<Vec<_>>>()?;
        Ok(self.leaves_of(&cells, rows).iter().map(|leaf| leaf.class).collect())
    }

    /// New `values` of one of its [`columns`](Self::columns), as [`leaves_of`](Self::leaves_of) reads
    /// them. A cell is a number, a place among the [categories](Self::categories_of), or the count of
    /// the [bounds](Self::bounds_of) below an ordered value. It is NaN if missing, or of unknown order.
    ///
    /// # Errors
    /// If `values` holds another type than training had, such as a word in place of a number.
    pub fn cells(&self, column: usize, values: &Column) -> Result<Vec<f64>> {
        let bounds = Vec::from_iter(self.bounds_of(column));
        if let Some(any) = bounds.first() {
            let below = |tick| bounds.iter().filter(|bound| bound.ticks()[0] < tick).count() as f64;
            return Ok(any
                .ticks_of(values)?
                .iter()
                .map(|tick| tick.map_or(f64::NAN, below))
                .collect());
        }
        let Some(known) = self.categories_of(column) else {
            return Ok(values.numbers()?.into_owned());
        };
        let cell = |(row, place): (usize, Option<u32>)| match place {
            Some(place) => f64::from(place),
            None if values.is_missing(row) => f64::NAN,
            None => Self::NEW_CATEGORY,
        };
        Ok(values.places_among(known).into_iter().enumerate().map(cell).collect())
    }

    /// The leaf of each of so many `rows`, given the [`cells`](Self::cells) of each of its
    /// [`columns`](Self::columns).
    pub fn leaves_of(&self, cells: &[Vec<f64>], rows: usize) -> Vec<&Tally> {
        let columns = self.columns();
        let mut leaves = vec![&self.nodes[0].tally; rows];
        let mut pending = vec![(&self.nodes[0], Vec::from_iter(0..rows))];
        while let Some((node, rows)) = pending.pop() {
            let Some(split) = node.split.as_ref().filter(|_| !rows.is_empty()) else {
                rows.into_iter().for_each(|row| leaves[row] = &node.tally);
                continue;
            };
            let cells = &cells[columns.partition_point(|&column| column < split.column)];
            let passing = match &split.test {
                SplitTest::Is(category) => {
                    let known = self.categories_of(split.column).unwrap_or_default();
                    let place = known.iter().take_while(|&other| other != category).count() as f64;
                    place..=place
                }
                SplitTest::UpTo(own) => {
                    let bounds = self.bounds_of(split.column);
                    0.0..=bounds.filter(|other| other.ticks() < own.ticks()).count() as f64
                }
                test => f64::NEG_INFINITY..=test.threshold().unwrap_or(f64::INFINITY),
            };
            let (pass, fail) = rows.into_iter().partition(|&row| match cells[row] {
                cell if cell.is_nan() => split.missing_passes,
                cell => passing.contains(&cell),
            });
            pending.extend(split.sides.map(|side| &self.nodes[side]).into_iter().zip([pass, fail]));
        }
        leaves
    }
}
