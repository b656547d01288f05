//! Shapley values as a report.

use std::fmt::{self, Display, Formatter};

use hardcase_core::text::{counted, printable};

use super::{ShapleyReport, Shares, largest};
use crate::spectrum::significant;

/// The most outputs in the report, and the most inputs and pairs of each.
const SHOWN_OUTPUTS: usize = 10;
const SHOWN_INPUTS: usize = 20;
const SHOWN_PAIRS: usize = 10;

impl Display for ShapleyReport {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let masks = counted(self.queries, "mask");
        if self.exact {
            writeln!(f, "Exact Shapley values, from all {masks}.")?;
        } else {
            writeln!(
                f,
                "Shapley values estimated from {masks}. Each ± is meant to hold {}% of the time.\n\
                 That assumes that the masks which were not asked behave like those that were.",
                100.0 * self.confidence
            )?;
        }
        for (at, shares) in self.outputs.iter().enumerate().take(SHOWN_OUTPUTS) {
            let output =
                if self.outputs.len() > 1 { &format!("Output {at}") } else { "The output" };
            let [empty, full] = [shares.empty, shares.full].map(|end| significant(end, 6));
            writeln!(f, "\n{output} is {empty} with no input present, and {full} with all.")?;
            self.write_values(f, shares)?;
            self.write_pairs(f, shares)?;
        }
        if self.outputs.len() > SHOWN_OUTPUTS {
            let others = counted(self.outputs.len() - SHOWN_OUTPUTS, "more output");
            writeln!(f, "\n… and {others}, which the JSON lists")?;
        }
        Ok(())
    }
}

impl ShapleyReport {
    fn write_values(&self, f: &mut Formatter, shares: &Shares) -> fmt::Result {
        let (inputs, others) = largest(shares, SHOWN_INPUTS);
        let shown = numbers_of(shares);
        let cell = |&input: &usize| {
            let value = shown(shares.values[input]);
            if self.exact {
                value
            } else {
                format!("{value} ± {}", significant(shares.radius[input], 2))
            }
        };
        let cells = Vec::from_iter(inputs.iter().map(cell));
        let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or_default();
        writeln!(f, "\n{:width$}  input  name", "value")?;
        for (cell, &input) in cells.iter().zip(&inputs) {
            writeln!(f, "{cell:width$}  {input:>5}  {}", printable(&self.names[input]))?;
        }
        let Some(sum) = others else { return Ok(()) };
        let others = counted(self.names.len() - inputs.len(), "other input");
        writeln!(f, "{:width$}         {others}", shown(sum))
    }

    fn write_pairs(&self, f: &mut Formatter, shares: &Shares) -> fmt::Result {
        let Some(matrix) = &shares.interactions else { return Ok(()) };
        let mut pairs = Vec::from_iter((0..matrix.len()).flat_map(|j| (0..j).map(move |i| (i, j))));
        pairs.retain(|&(i, j)| matrix[i][j] != 0.0);
        pairs.sort_by(|&(a, b), &(i, j)| matrix[i][j].abs().total_cmp(&matrix[a][b].abs()));
        writeln!(f, "\ninteraction  pair")?;
        for &(i, j) in pairs.iter().take(SHOWN_PAIRS) {
            let [first, second] = [i, j].map(|input| printable(&self.names[input]));
            writeln!(f, "{:11}  {first} × {second}", numbers_of(shares)(matrix[i][j]))?;
        }
        Ok(())
    }
}

/// Writes numbers with their signs, and with the places that give the largest value four digits.
pub(super) fn numbers_of(shares: &Shares) -> impl Fn(f64) -> String {
    let largest = shares.values.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
    move |number| {
        if (1e-4..1e9).contains(&largest) {
            format!("{number:+.*}", (3.0 - largest.log10().floor()) as usize)
        } else {
            format!("{number:+.3e}")
        }
    }
}
