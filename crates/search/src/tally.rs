//! The rows of a leaf or a cell.

use serde::{Deserialize, Serialize};

/// The training rows in a leaf or a cell, and the class that it gives them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// The rows of each class. It is empty for a concept that was learned by queries.
    pub counts: Vec<u32>,
    /// The class that is predicted.
    pub class: usize,
}

impl Tally {
    /// The number of rows.
    pub fn rows(&self) -> u64 {
        self.counts.iter().copied().map(u64::from).sum()
    }

    /// Each class's share of the rows.
    pub fn shares(&self) -> impl Iterator<Item = f64> {
        let rows = self.rows() as f64;
        self.counts.iter().map(move |&count| f64::from(count) / rows)
    }

    /// The rows that are given the wrong class.
    pub fn errors(&self) -> usize {
        self.counts.get(self.class).map_or(0, |&own| (self.rows() - u64::from(own)) as usize)
    }

    /// Whether it has some rows, and a count for each of so many `classes`.
    pub fn is_sound(&self, classes: usize) -> bool {
        self.counts.len() == classes && self.class < classes && self.rows() > 0
    }

    /// The rows of the predicted class, as `45 of 60 rows, 75%`.
    fn support(&self) -> Option<String> {
        let rows = self.rows();
        let own = u64::from(*self.counts.get(self.class).filter(|_| rows > 0)?);
        let noun = if rows == 1 { "row" } else { "rows" };
        // A share is rounded to 100% only if every row is of the class.
        let percent = ((200 * own + rows) / (2 * rows)).min(100 - u64::from(own < rows));
        Some(format!("{own} of {rows} {noun}, {percent}%"))
    }

    /// Its class and its rows in words, as `case (45 of 60 rows, 75%)`.
    pub fn describe(&self, classes: &[String]) -> String {
        let class = &classes[self.class];
        self.support().map_or_else(|| class.clone(), |support| format!("{class} ({support})"))
    }
}
