//! A junta as the class counts of its cells.

use std::collections::HashMap;

use hardcase_core::{Result, argmax};
use hardcase_table::{Coding, Column};
use serde::{Deserialize, Serialize};

use super::wording::{Names, Tally};

/// A junta on the features of a table: a class for each combination of their levels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cells {
    /// In increasing order.
    features: Vec<(usize, Coding)>,
    /// Each combination of levels that had rows, in order.
    cells: Vec<(Vec<u8>, Tally)>,
    /// All the rows, and the class of any other combination.
    whole: Tally,
    /// Whether classes were weighted equally when each cell chose one.
    balanced: bool,
}

/// A cell of a junta under the table's names. This is its form in JSON.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct NamedCell {
    /// Its level of each of the junta's features.
    pub levels: Vec<String>,
    /// The class that it predicts.
    pub class: String,
    /// Its training rows in each class.
    pub counts: Vec<u32>,
}

impl Cells {
    /// The junta on `features`, in increasing order and each with its coding, that has these
    /// `cells`, in order. `whole` holds all the rows. If `balanced`, classes have equal weight.
    pub fn new(
        features: Vec<(usize, Coding)>,
        cells: Vec<(Vec<u8>, Tally)>,
        whole: Tally,
        balanced: bool,
    ) -> Self {
        Self { features, cells, whole, balanced }
    }

    /// The features that it reads, in increasing order.
    pub fn features(&self) -> Vec<usize> {
        self.features.iter().map(|(feature, _)| *feature).collect()
    }

    /// Every cell that had rows.
    pub fn named(&self, names: Names) -> Vec<NamedCell> {
        let named = |(levels, tally): &(Vec<u8>, Tally)| NamedCell {
            levels: self
                .features
                .iter()
                .zip(levels)
                .map(|((_, coding), &level)| coding.name(level.into()))
                .collect(),
            class: names.classes[tally.class].clone(),
            counts: tally.counts.clone(),
        };
        self.cells.iter().map(named).collect()
    }

    /// A line for each cell that departs from the commonest class, and one for all the rest.
    pub fn rules(&self, names: Names) -> Vec<String> {
        let (usual, exceptions): (Vec<_>, Vec<_>) =
            self.cells.iter().partition(|(_, tally)| tally.class == self.whole.class);
        let rest = Tally { counts: self.pooled(usual), class: self.whole.class };
        let word = if exceptions.is_empty() { "always" } else { "else" };
        let last = format!("{word} {}", rest.verdict(names.classes));
        exceptions.into_iter().map(|cell| self.rule(cell, names)).chain([last]).collect()
    }

    /// A line for every cell, which also shows an effect that changes no prediction.
    pub fn rule_for_each_cell(&self, names: Names) -> Vec<String> {
        if self.features.is_empty() {
            return self.rules(names);
        }
        self.cells.iter().map(|cell| self.rule(cell, names)).collect()
    }

    fn rule(&self, (levels, tally): &(Vec<u8>, Tally), names: Names) -> String {
        let condition = |((feature, coding), &level): (&(usize, Coding), &u8)| {
            coding.condition(names.schema.name(*feature), level.into(), true)
        };
        let conditions: Vec<String> = self.features.iter().zip(levels).map(condition).collect();
        format!("if {} then {}", conditions.join(" and "), tally.verdict(names.classes))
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

    /// Whether it is a junta of a table with this many features and classes.
    pub(crate) fn is_sound(&self, features: usize, classes: usize) -> bool {
        let is_sound = |(levels, tally): &(Vec<u8>, Tally)| {
            let exists = |((_, coding), &level): (&(usize, Coding), &u8)| {
                usize::from(level) < coding.levels()
            };
            levels.len() == self.features.len()
                && self.features.iter().zip(levels).all(exists)
                && tally.is_sound(classes)
        };
        self.features.is_sorted_by(|a, b| a.0 < b.0)
            && self.features.iter().all(|(feature, _)| *feature < features)
            && self.whole.is_sound(classes)
            && self.cells.iter().all(is_sound)
    }

    /// The cells of `rows` rows, given the `columns` of its [`features`](Self::features): the
    /// distinct ones, and each row's place among them.
    pub(crate) fn cells_of(
        &self,
        columns: &[Column],
        rows: usize,
    ) -> Result<(Vec<Tally>, Vec<usize>)> {
        let mut recoded = Vec::new();
        for ((_, coding), column) in self.features.iter().zip(columns) {
            recoded.push(coding.recode(column)?.levels);
        }
        let mut tallies = Vec::new();
        let mut places: HashMap<Vec<Option<u8>>, usize> = HashMap::new();
        let place = |row: usize| {
            *places.entry(recoded.iter().map(|levels| levels[row]).collect()).or_insert_with_key(
                |levels| {
                    tallies.push(self.cell_at(levels));
                    tallies.len() - 1
                },
            )
        };
        let place_of_rows = (0..rows).map(place).collect();
        Ok((tallies, place_of_rows))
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
