//! Predictions of a decision tree.

use hardcase_core::{Control, Result};
use hardcase_table::Frame;

use super::classify::{Answers, Classify};
use crate::rules::DecisionTree;

impl Classify for DecisionTree {
    fn features(&self) -> Vec<usize> {
        self.features()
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
        let leaves = self.leaves_of(frame, control)?;
        let new_gaps = |(&feature, column): (&usize, &hardcase_table::Column)| {
            if self.saw_gaps_in(feature) { 0 } else { column.missing() }
        };
        let unseen: Vec<usize> = self.features().iter().zip(&frame.columns).map(new_gaps).collect();
        frame.note_unseen(&unseen);
        control.advance(1.0);
        Ok(Answers::of_tallies(leaves.into_iter(), probabilities))
    }
}
