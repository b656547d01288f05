//! A halfspace in the features of a table's columns.

use hardcase_core::{Control, Result};
use hardcase_halfspace::Halfspace;
use hardcase_noise::Features;
use hardcase_table::Frame;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::classify::{Answers, Classify};
use super::linear::{Rows, Term, categorical};

/// The rows whose features are written out at once.
pub(crate) const BLOCK: usize = 512;

/// It gives class 1 to the rows inside the halfspace.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct HalfspaceRule {
    pub(crate) terms: Vec<Term>,
    /// The features of the terms that have a weight.
    pub(crate) used: Vec<usize>,
    pub(crate) halfspace: Halfspace,
    /// The training rows of each class outside the halfspace, and then inside it.
    pub(crate) counts: [[u64; 2]; 2],
}

impl Classify for HalfspaceRule {
    fn features(&self) -> Vec<usize> {
        (0..self.terms.len()).collect()
    }

    fn categorical(&self) -> Vec<usize> {
        categorical(&self.terms)
    }

    fn is_sound(&self, classes: usize) -> bool {
        let width: usize = self.terms.iter().map(Term::width).sum();
        classes == 2
            && !self.terms.is_empty()
            && !self.terms.iter().any(Term::is_sparse)
            && self.used.len() == self.halfspace.weights().len()
            && self.used.iter().all(|&feature| feature < width)
    }

    fn classify(
        &self,
        frame: &mut Frame,
        probabilities: bool,
        control: &Control,
    ) -> Result<Answers> {
        let rows =
            Rows::new(&self.terms, &frame.columns, control, |at, error| frame.locate(at, error))?;
        let mut classes = vec![0; frame.rows];
        classes.par_chunks_mut(BLOCK).enumerate().try_for_each(|(at, classes)| {
            let (block, mut point) =
                (rows.block(at * BLOCK..at * BLOCK + classes.len()), Vec::new());
            for (class, row) in classes.iter_mut().zip(block.rows()) {
                point.clear();
                point.extend(self.used.iter().map(|&feature| row[feature]));
                *class = usize::from(self.halfspace.contains(&point));
            }
            control.advance(classes.len() as f64 / frame.rows as f64);
            control.check()
        })?;
        let shares = |&side: &usize| match self.counts[side].map(|count| count as f64) {
            [0.0, 0.0] => [0, 1].map(|class| f64::from(class == side)),
            counts => counts.map(|count| count / (counts[0] + counts[1])),
        };
        let probabilities = probabilities.then(|| classes.iter().flat_map(shares).collect());
        Ok(Answers { classes, probabilities, unseen: rows.unseen })
    }
}
