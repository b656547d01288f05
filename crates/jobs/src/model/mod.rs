//! What `learn` and `fit` produce, and `predict` applies.

mod classify;
mod concept;
#[cfg(feature = "files")]
mod format1;
#[cfg_attr(not(feature = "halfspaces"), path = "no_halfspace.rs")]
pub(crate) mod halfspace;
mod junta;
#[cfg_attr(not(feature = "noise"), path = "no_linear.rs")]
pub(crate) mod linear;
mod tree;

use hardcase_core::{Error, Result};
use hardcase_cube::Concept;
#[cfg(feature = "files")]
use hardcase_io::{Input, ModelFile, Output};
use hardcase_search::DecisionTree;
use hardcase_table::{Encoding, Schema};
use serde::{Deserialize, Serialize};

pub(crate) use classify::{Answers, Classify};
use concept::ConceptRule;
pub(crate) use junta::Cells;
use linear::LinearRule;

/// A trained rule, with the names that tie it to a table's columns and classes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "(Schema, Vec<String>, Rule)", into = "(Schema, Vec<String>, Rule)")]
pub struct Model {
    schema: Schema,
    classes: Vec<String>,
    rule: Rule,
}

// Saved models store a variant by its position, so new ones go last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Rule {
    Concept(ConceptRule),
    Linear(LinearRule),
    Tree(DecisionTree),
    Junta(Cells),
    Halfspace(halfspace::HalfspaceRule),
}

impl Model {
    /// Fails unless `rule` reads only features of `schema`, and answers only with `classes`.
    pub(crate) fn new(schema: Schema, classes: Vec<String>, rule: Rule) -> Result<Self> {
        let model = Self { schema, classes, rule };
        let used = model.rule().features();
        let is_sound = used.is_sorted_by(|a, b| a < b)
            && used.last().is_none_or(|&last| last < model.schema.features())
            && model.rule().is_sound(model.classes.len());
        if is_sound { Ok(model) } else { Err(Error::data("the model's parts do not agree")) }
    }

    /// The model of a Boolean `concept` of the variables of `encoding`.
    ///
    /// # Errors
    /// If the concept reads a variable that the encoding does not have, or is a tree too deep to load.
    pub fn of_concept(concept: &Concept, encoding: &Encoding) -> Result<Self> {
        let rule = Rule::Concept(ConceptRule::new(concept, encoding)?);
        Self::new(encoding.schema().clone(), encoding.classes().to_vec(), rule)
    }

    /// Reads a saved model, of this format or an earlier one.
    ///
    /// # Errors
    /// If the input is not a model, is damaged, or has a newer format.
    #[cfg(feature = "files")]
    pub fn read(input: Input) -> Result<Self> {
        let file = ModelFile::read(input)?;
        match file.version() {
            1 => format1::migrate(&file),
            _ => Ok(file.decode()?),
        }
    }

    /// Saves the model.
    ///
    /// # Errors
    /// If the output cannot be written.
    #[cfg(feature = "files")]
    pub fn save(&self, output: &Output) -> Result<()> {
        ModelFile::write(self, output)
    }

    /// The names of the classes, as the training table spells them.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The names of the columns that the model reads.
    pub fn columns(&self) -> Vec<&str> {
        self.rule().features().into_iter().map(|feature| self.schema.name(feature)).collect()
    }

    /// The columns of the training table.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    pub(crate) fn rule(&self) -> &dyn Classify {
        match &self.rule {
            Rule::Concept(rule) => rule,
            #[cfg(feature = "noise")]
            Rule::Linear(rule) => rule,
            #[cfg(not(feature = "noise"))]
            Rule::Linear(never) => match *never {},
            Rule::Tree(rule) => rule,
            Rule::Junta(rule) => rule,
            #[cfg(feature = "halfspaces")]
            Rule::Halfspace(rule) => rule,
            #[cfg(not(feature = "halfspaces"))]
            Rule::Halfspace(never) => match *never {},
        }
    }
}

impl TryFrom<(Schema, Vec<String>, Rule)> for Model {
    type Error = Error;

    fn try_from((schema, classes, rule): (Schema, Vec<String>, Rule)) -> Result<Self> {
        Self::new(schema, classes, rule)
    }
}

impl From<Model> for (Schema, Vec<String>, Rule) {
    fn from(model: Model) -> Self {
        (model.schema, model.classes, model.rule)
    }
}
