//! Predictions of a decision tree.

use hardcase_core::{Control, Result};
use hardcase_search::DecisionTree;
use hardcase_table::Frame;

use super::classify::{Answers, Classify};

impl Classify for DecisionTree {
    fn features(&self) -> Vec<usize> {
        self.columns()
    }

    fn categorical(&self) -> Vec<usize> {
        self.columns()
            .into_iter()
            .filter(|&feature| self.categories_of(feature).is_some())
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
            let new_gaps = if had_gaps { 0 } else { column.missing() };
            unseen
                .push(new_gaps + cells.iter().filter(|&&cell| cell == Self::NEW_CATEGORY).count());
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
