//! Ties a matrix's classes to a table's.

use hardcase_noise::NoiseMatrix;
use ndarray::Axis;

use super::MatrixFile;
use super::names::{counts_up, locate};
use crate::table::finite;
use crate::text::{listed, quoted};
use crate::{Error, Labels, Reading, Result};

impl MatrixFile {
    /// The matrix in the order of [`Labels::classes`], and a reading that says how they were matched.
    ///
    /// Named classes are matched by name. A matrix without names, or one that only numbers its
    /// classes when the table has words, is taken to list them in sorted order. The two must have
    /// the same classes.
    pub fn for_labels(&self, labels: &Labels) -> Result<(NoiseMatrix, Reading)> {
        let (wanted, mut reading) = (labels.classes(), self.reading.clone());
        let refuse = |cause: String| Err(Error::new(&self.file, cause));
        if let Some(&class) = self.unseen.first() {
            let class = quoted(&self.classes()[class]);
            return refuse(format!(
                "no example has the true class {class}, so its noise is unknown"
            ));
        }
        let worded = wanted.iter().all(|class| finite(class).is_none());
        let Some(names) = self.names.as_deref().filter(|names| !(worded && counts_up(names)))
        else {
            if wanted.len() != self.matrix.classes() {
                let (ours, theirs) = (self.matrix.classes(), wanted.len());
                return refuse(format!(
                    "the matrix has {ours} classes, but the table has {theirs}: {}",
                    listed(wanted)
                ));
            }
            reading.note(format!(
                "its classes have no names, so they are taken in sorted order: {}",
                listed(wanted)
            ));
            return Ok((self.matrix.clone(), reading));
        };
        let order = match (locate(wanted, names), locate(names, wanted)) {
            (Ok(order), Ok(_)) => order,
            (in_table, in_matrix) => {
                let sides = [(in_table, "the table"), (in_matrix, "the matrix")];
                let only = sides.into_iter().filter_map(|(found, side)| {
                    Some(format!("only {side} has {}", listed(found.err()?)))
                });
                return refuse(format!(
                    "the classes differ: {}",
                    only.collect::<Vec<_>>().join("; ")
                ));
            }
        };
        reading.note("its classes are matched with the table's by name");
        let entries = self.matrix.entries().select(Axis(0), &order).select(Axis(1), &order);
        Ok((NoiseMatrix::new(entries).expect("reordering keeps the sums"), reading))
    }
}
