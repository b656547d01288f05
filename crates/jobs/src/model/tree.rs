//! Predictions of a decision tree.

use hardcase_core::{Control, Result};
use hardcase_search::DecisionTree;
use hardcase_table::{Frame, Ordered};

use super::classify::{Answers, Classify};

impl Classify for DecisionTree {
    fn features(&self) -> Vec<usize> {
        self.columns()
    }

    fn categorical(&self) -> Vec<usize> {
        self.columns()
            .into_iter()
            .filter(|&feature| {
                self.categories_of(feature).is_some()
                    || self.bounds_of(feature).any(Ordered::are_categories)
            })
            .collect()
    }

    fn is_sound(&self, classes: usize) -> bool {
        self.is_sound(classes)
    }

    fn classify(
        &self,
        frame: &mut Frame,
        probabilities: bool,
        control: &Control,
    ) -> Result<Answers> {
        let mut columns = Vec::new();
        let mut unseen = Vec::new();
        for (index, (feature, column)) in self.columns().into_iter().zip(&frame.columns).enumerate()
        {
            control.check()?;
            let cells = self.cells(feature, column).map_err(|error| frame.locate(index, error))?;
            let had_gaps = self.splits().any(|split| split.column == feature && split.had_gaps);
            let known_gaps = if had_gaps { column.missing() } else { 0 };
            let is_categorical = self.categories_of(feature).is_some();
            let is_new = |cell: f64| cell.is_nan() || is_categorical && cell == Self::NEW_CATEGORY;
            unseen.push(cells.iter().filter(|&&cell| is_new(cell)).count() - known_gaps);
            columns.push(cells);
        }
        control.advance(1.0);
        Ok(Answers::of_tallies(
            self.leaves_of(&columns, frame.rows).into_iter(),
            probabilities,
            unseen,
        ))
    }
}
