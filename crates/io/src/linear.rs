//! The model that `fit` saves.

use hardcase_noise::Classifier;
use serde::{Deserialize, Serialize};

use crate::{Input, Model, NumericEncoding, Reading, Result};

/// A multiclass classifier, with the names that tie it to a table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinearModel {
    /// How a table becomes the classifier's features.
    pub encoding: NumericEncoding,
    /// The name of each of the classifier's classes.
    pub classes: Vec<String>,
    /// The trained weights.
    pub classifier: Classifier,
}

impl Model for LinearModel {
    const KIND: &'static str = "linear";
}

impl LinearModel {
    /// Each row's index into [`classes`](Self::classes). The table may have its labels or not.
    pub fn predict(&self, table: Input) -> Result<(Vec<usize>, Reading)> {
        let sizes = (self.classifier.inputs(), self.classifier.classes());
        if sizes != (self.encoding.width(), self.classes.len()) {
            return Err(table.error("the model is damaged: its sizes do not agree"));
        }
        let (features, reading) = self.encoding.read(table)?;
        Ok((self.classifier.predict(features.view()), reading))
    }
}
