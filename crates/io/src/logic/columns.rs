//! A PLA as a table.

use hardcase_table::{Column, ColumnSource, Frame, Header, Request, Schema, Table};

use super::{Pla, PlaExamples};

impl PlaExamples {
    /// The examples as a table with the classes `0` and `1`.
    pub fn table(&self) -> Table {
        let names = self.inputs.named.then_some(&self.inputs.names[..]);
        Table::of_bits(&self.sample, names, self.reading.clone())
    }
}

/// The inputs of each row, for a model to label. There must be no dashes.
impl ColumnSource for &Pla {
    fn read(self, request: &Request) -> hardcase_core::Result<Frame> {
        let (points, reading) = self.rows()?;
        let inputs = self.input_names();
        let header = if inputs.named {
            let distinct = Schema::of_inputs(points.dim(), Some(&inputs.names));
            Header::named(distinct.names().into_iter().chain([""]).map(String::from).collect())
        } else {
            Header::unnamed(points.dim() + 1)
        };
        // The outputs count as a last column, so that an input is never taken for a label.
        let header = header.with_separate_labels("of the outputs").in_file(reading.file());
        let positions: Vec<_> = (request.choose)(&header)?.iter().map(|one| one.position).collect();
        if positions.contains(&points.dim()) {
            return Err(hardcase_core::Error::data("only the inputs of a PLA are columns"));
        }
        let column = |&input: &usize| Column::of_bits(header.name(input), &points.column(input));
        let columns = positions.iter().map(column).collect();
        Ok(Frame { header, columns, positions, rows: points.len(), lines: Vec::new(), reading })
    }
}
