//! Softmax regression on a table's columns.

mod rows;
mod term;

use hardcase_core::text::{counted, listed};
use hardcase_core::{Control, Result};
use hardcase_noise::Classifier;
use hardcase_table::{Column, Frame, Reading, Table};
use serde::{Deserialize, Serialize};

pub(crate) use rows::Rows;
pub(crate) use term::Term;

use super::classify::{Answers, Classify};

/// A classifier, and how each column becomes its features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct LinearRule {
    pub(crate) terms: Vec<Term>,
    pub(crate) classifier: Classifier,
}

impl Classify for LinearRule {
    fn features(&self) -> Vec<usize> {
        (0..self.terms.len()).collect()
    }

    fn categorical(&self) -> Vec<usize> {
        categorical(&self.terms)
    }

    fn is_sound(&self, classes: usize) -> bool {
        let is_dense = !self.terms.iter().any(Term::is_sparse);
        self.classifier.classes() == classes
            && self.classifier.inputs() == self.terms.iter().map(Term::width).sum::<usize>()
            && (is_dense || self.classifier.degree() == 1)
    }

    fn classify(
        &self,
        frame: &mut Frame,
        probabilities: bool,
        control: &Control,
    ) -> Result<Answers> {
        let rows =
            Rows::new(&self.terms, &frame.columns, control, |at, error| frame.locate(at, error))?;
        let each = control.stage(if probabilities { 0.5 } else { 1.0 });
        let classes = self.classifier.classify(&rows, &each)?;
        let probabilities =
            probabilities.then(|| self.classifier.probabilities(&rows, &each)).transpose()?;

        let unseen = rows.unseen.clone();
        let columns = self.terms.iter().zip(&frame.columns);
        let unfilled = columns.filter(|(term, column)| term.lacks_mean() && column.missing() > 0);
        let unfilled = listed(unfilled.map(|(_, column)| column.name()));
        if !unfilled.is_empty() {
            let note = "are taken as 0, since a model of format 1 has no means; fit it again";
            frame.reading.note(format!("gaps in {unfilled} {note}"));
        }
        Ok(Answers { classes, probabilities, unseen })
    }
}

/// The places of the `terms` that take their columns as categories.
pub(super) fn categorical(terms: &[Term]) -> Vec<usize> {
    let is_categorical = |&at: &usize| match &terms[at] {
        Term::Number { .. } => false,
        Term::Categories { .. } => true,
        Term::Ordered { origin, .. } => origin.are_categories(),
    };
    (0..terms.len()).filter(is_categorical).collect()
}

/// How the table was read, and what its terms make of words and gaps.
pub(crate) fn reading_of(table: &Table) -> Reading {
    let mut reading = table.reading().clone();
    let names = |wanted: fn(&&Column) -> bool| -> Vec<_> {
        table.features().iter().filter(wanted).map(Column::name).collect()
    };
    let worded = names(|column| column.is_categorical());
    if !worded.is_empty() {
        let count = counted(worded.len(), "column");
        reading.note(format!("made indicators from {count} of words: {}", listed(worded)));
    }
    let ordered = names(|column| column.ordered().is_some());
    if !ordered.is_empty() {
        let units = "dates in days, times in seconds, ordered categories in places";
        reading.note(format!("measured from the median value ({units}): {}", listed(ordered)));
    }
    let filled = names(|column| !column.is_categorical() && column.missing() > 0);
    if !filled.is_empty() {
        reading.note(format!(
            "filled gaps with the mean, and added an indicator of them, in {}",
            listed(filled)
        ));
    }
    reading
}
