//! Fisher's exact test of a small table of any shape, as Freeman and Halton extended it.

use std::sync::LazyLock;

use libm::{exp, lgamma, log};

use crate::contingency::Stratum;

/// The most rows of a table that is enumerated, which bounds the table of factorials.
const MAX_ROWS: usize = 1 << 12;

static LN_FACTORIAL: LazyLock<Vec<f64>> =
    LazyLock::new(|| (0..=MAX_ROWS).map(|n| lgamma(n as f64 + 1.0)).collect());

/// The margins of a table, without the empty ones. The largest cell and class come last.
pub(super) struct SmallTable {
    cells: Vec<usize>,
    classes: Vec<usize>,
    /// −Σ ln O! over its counts O. Given the margins, a table's probability is proportional to the
    /// exponential of this.
    ln_weight: f64,
}

impl SmallTable {
    /// The table of `stratum`, if its margins allow at most about so many `tables`.
    pub(super) fn new(stratum: Stratum, tables: f64) -> Option<Self> {
        let sorted = |sizes: Vec<u32>| {
            let mut sizes = Vec::from_iter(sizes.iter().map(|&n| n as usize).filter(|&n| n > 0));
            sizes.sort_unstable();
            sizes
        };
        let cells = sorted(stratum.cells().map(|(_, counts)| counts.iter().sum()).collect());
        let classes = sorted(stratum.totals());
        // The margins determine the counts of the last cell and of the last class.
        let choices = cells[..cells.len() - 1].iter().flat_map(|cell| {
            classes[..classes.len() - 1].iter().map(move |class| (cell.min(class) + 1) as f64)
        });
        if classes.iter().sum::<usize>() > MAX_ROWS || choices.product::<f64>() > tables {
            return None;
        }
        let counts = stratum.cells().flat_map(|(_, counts)| counts);
        let ln_weight = -counts.map(|&count| LN_FACTORIAL[count as usize]).sum::<f64>();
        Some(Self { cells, classes, ln_weight })
    }

    /// ln of the probability of a table that is no likelier than this one.
    pub(super) fn ln_p_value(&self) -> f64 {
        let margins: f64 = self.cells.iter().chain(&self.classes).map(|&n| LN_FACTORIAL[n]).sum();
        let ln_own = margins - LN_FACTORIAL[self.cells.iter().sum::<usize>()] + self.ln_weight;
        let no_likelier =
            self.fill(&mut self.classes.clone(), 0, 0, self.cells[0], -self.ln_weight);
        (ln_own + log(no_likelier)).min(0.0)
    }

    /// Goes through every way to fill in the table from this `cell` and `class` on, and adds up the
    /// probabilities of those no likelier than the observed one, as multiples of its probability.
    /// The cell has `room` for so many more rows, and each class has so many `unplaced`.
    fn fill(
        &self,
        unplaced: &mut [usize],
        cell: usize,
        class: usize,
        room: usize,
        ln_ratio: f64,
    ) -> f64 {
        if cell + 1 == self.cells.len() {
            let ln_ratio = ln_ratio - unplaced.iter().map(|&n| LN_FACTORIAL[n]).sum::<f64>();
            // The 10⁻⁷ keeps the tables that tie with the observed one but for rounding.
            return if ln_ratio <= 1e-7 { exp(ln_ratio) } else { 0.0 };
        }
        let least = room.saturating_sub(unplaced[class + 1..].iter().sum());
        let mut sum = 0.0;
        for count in least..=room.min(unplaced[class]) {
            unplaced[class] -= count;
            let ln_ratio = ln_ratio - LN_FACTORIAL[count];
            sum += if class + 1 == unplaced.len() {
                self.fill(unplaced, cell + 1, 0, self.cells[cell + 1], ln_ratio)
            } else {
                self.fill(unplaced, cell, class + 1, room - count, ln_ratio)
            };
            unplaced[class] += count;
        }
        sum
    }
}
