//! The rows of a leaf or a cell.

use serde::{Deserialize, Serialize};

/// The training rows in a leaf or a cell, and the class that it gives them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Tally {
    /// The rows of each class. It is empty for a concept that was learned by queries.
    pub(crate) counts: Vec<u32>,
    /// The class that is predicted.
    pub(crate) class: usize,
}

impl Tally {
    /// The number of rows.
    pub(crate) fn rows(&self) -> u64 {
        self.counts.iter().copied().map(u64::from).sum()
    }

    /// Each class's share of the rows.
    pub(crate) fn shares(&self) -> impl Iterator<Item = f64> {
        let rows = self.rows() as f64;
        self.counts.iter().map(move |&count| f64::from(count) / rows)
    }

    pub(crate) fn is_sound(&self, classes: usize) -> bool {
        self.counts.len() == classes && self.class < classes && self.rows() > 0
    }

    /// `45 of 60 rows, 75%`: those of the predicted class.
    fn support(&self) -> Option<String> {
        let rows = self.rows();
        let own = u64::from(*self.counts.get(self.class).filter(|_| rows > 0)?);
        let noun = if rows == 1 { "row" } else { "rows" };
        // A share is shown as 100% only if it is.
        let percent = ((200 * own + rows) / (2 * rows)).min(100 - u64::from(own < rows));
        Some(format!("{own} of {rows} {noun}, {percent}%"))
    }

    /// `case (45 of 60 rows, 75%)`.
    pub(super) fn verdict(&self, classes: &[String]) -> String {
        let class = &classes[self.class];
        self.support().map_or_else(|| class.clone(), |support| format!("{class} ({support})"))
    }
}
