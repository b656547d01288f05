//! What `learn` saves.

use hardcase_cube::{Bits, Concept, Function};
use serde::{Deserialize, Serialize};

use crate::{Encoding, Format, Input, Model, Pla, Reading, Result};

/// A Boolean concept, with the columns and labels that its variables and values stand for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "(Concept, Encoding)", into = "(Concept, Encoding)")]
pub struct ConceptModel {
    concept: Concept,
    encoding: Encoding,
}

impl Model for ConceptModel {
    const KIND: &'static str = "concept";
}

impl ConceptModel {
    /// The concept.
    pub fn concept(&self) -> &Concept {
        &self.concept
    }

    /// What its variables and values stand for.
    pub fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    /// The concept as lines that a person can read.
    pub fn rules(&self) -> Vec<String> {
        let variables = self.concept.variables();
        let worded: Vec<_> = variables
            .iter()
            .map(|&i| [false, true].map(|value| self.encoding.literal(i, value)))
            .collect();
        let literal =
            |i, value| worded[variables.partition_point(|&v| v < i)][usize::from(value)].clone();
        self.concept.describe(&literal, self.encoding.classes().each_ref().map(String::as_str))
    }

    /// For each row of a table or a PLA, the index of its label in [`Encoding::classes`].
    pub fn predict(&self, input: Input) -> Result<(Bits, Reading)> {
        let (points, reading) = match Format::of(&input) {
            Format::Pla => Pla::read(input)?.points(&self.encoding)?,
            _ => self.encoding.read(input)?,
        };
        Ok((self.concept.eval(&points), reading))
    }
}

/// Checks that the concept reads only variables that the encoding has.
impl TryFrom<(Concept, Encoding)> for ConceptModel {
    type Error = hardcase_cube::Error;

    fn try_from((concept, encoding): (Concept, Encoding)) -> hardcase_cube::Result<Self> {
        match concept.variables().last() {
            Some(&last) if last >= encoding.variables() => {
                Err(hardcase_cube::Error::data(format!("variable {last} belongs to no column")))
            }
            _ => Ok(Self { concept, encoding }),
        }
    }
}

impl From<ConceptModel> for (Concept, Encoding) {
    fn from(model: ConceptModel) -> Self {
        (model.concept, model.encoding)
    }
}
