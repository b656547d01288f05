//! A junta as the class counts of its cells.

use std::collections::HashMap;

use hardcase_core::{Control, Result, argmax};
use hardcase_search::Tally;
use hardcase_table::{Coding, Frame};
use serde::{Deserialize, Serialize};

use super::classify::{Answers, Classify};

/// A junta on the features of a table: a class for each combination of their levels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cells {
    /// In increasing order.
    features: Vec<(usize, Coding)>,
    /// Each combination of levels that had rows, in order.
    cells: Vec<(Vec<u8>, Tally)>,
    /// All the rows, and the class of any other combination.
    whole: Tally,
    /// Whether classes were weighted equally when each cell chose one.
    balanced: bool,
}

impl Cells {
    /// The junta on `features`, in increasing order and each with its coding, that has these
    /// `cells`, in order. `whole` holds all the rows. If `balanced`, classes have equal weight.
    pub(crate) fn new(
        features: Vec<(usize, Coding)>,
        cells: Vec<(Vec<u8>, Tally)>,
        whole: Tally,
        balanced: bool,
    ) -> Self {
        Self { features, cells, whole, balanced }
    }

    fn pooled<'a>(&self, cells: impl IntoIterator<Item = &'a (Vec<u8>, Tally)>) -> Vec<u32> {
        let mut counts = vec![0u32; self.whole.counts.len()];
        for (_, tally) in cells {
            counts
                .iter_mut()
                .zip(&tally.counts)
                .for_each(|(sum, &count)| *sum = sum.saturating_add(count));
        }
        counts
    }

    /// A value with no level is left out, by pooling the cells that agree with the row's other
    /// values. If no cell does, the row gets the whole table's class.
    fn cell_at(&self, levels: &[Option<u8>]) -> Tally {
        if let Some(levels) = levels.iter().copied().collect::<Option<Vec<u8>>>() {
            let found = self.cells.binary_search_by(|cell| cell.0.cmp(&levels));
            return found.map_or(&self.whole, |place| &self.cells[place].1).clone();
        }
        let agrees = |cell: &&(Vec<u8>, Tally)| {
            cell.0.iter().zip(levels).all(|(own, level)| level.is_none_or(|level| level == *own))
        };
        let counts = self.pooled(self.cells.iter().filter(agrees));
        if counts.iter().all(|&count| count == 0) {
            return self.whole.clone();
        }
        let votes = |(&count, &total): (&u32, &u32)| {
            (f64::from(count) / if self.balanced { f64::from(total.max(1)) } else { 1.0 }, total)
        };
        Tally { class: argmax(counts.iter().zip(&self.whole.counts).map(votes)), counts }
    }
}

impl Classify for Cells {
    fn features(&self) -> Vec<usize> {
        self.features.iter().map(|(feature, _)| *feature).collect()
    }

    fn categorical(&self) -> Vec<usize> {
        self.features
            .iter()
            .filter(|(_, coding)| coding.is_of_categories())
            .map(|(feature, _)| *feature)
            .collect()
    }

    fn is_sound(&self, classes: usize) -> bool {
        let is_sound = |(levels, tally): &(Vec<u8>, Tally)| {
            levels.len() == self.features.len() && tally.is_sound(classes)
        };
        self.whole.is_sound(classes) && self.cells.iter().all(is_sound)
    }

    fn classify(
        &self,
        frame: &mut Frame,
        probabilities: bool,
        control: &Control,
    ) -> Result<Answers> {
        let mut recoded = Vec::new();
        for (index, (_, coding)) in self.features.iter().enumerate() {
            control.check()?;
            recoded.push(
                coding.recode(&frame.columns[index]).map_err(|error| frame.locate(index, error))?,
            );
        }
        let unseen = recoded.iter().map(|column| column.unseen).collect();

        let mut tallies = Vec::new();
        let mut places: HashMap<Vec<Option<u8>>, usize> = HashMap::new();
        let place = |row: usize| {
            let levels = recoded.iter().map(|column| column.levels[row]).collect();
            *places.entry(levels).or_insert_with_key(|levels| {
                tallies.push(self.cell_at(levels));
                tallies.len() - 1
            })
        };
        let place_of_rows: Vec<usize> = (0..frame.rows).map(place).collect();
        control.advance(1.0);
        let tallies = place_of_rows.iter().map(|&place| &tallies[place]);
        Ok(Answers::of_tallies(tallies, probabilities, unseen))
    }
}
