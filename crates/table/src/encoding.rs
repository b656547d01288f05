//! A table's levels as indicator variables, for the Boolean concepts.

use hardcase_core::{Error, Result};
use hardcase_cube::{Concept, IndicatorLayout};

use crate::{Coding, Schema};

/// How a table's columns became the variables of an [`IndicatorLayout`].
#[derive(Clone, Debug, PartialEq)]
pub struct Encoding {
    schema: Schema,
    codings: Vec<Coding>,
    classes: [String; 2],
    layout: IndicatorLayout,
}

impl Encoding {
    /// The encoding of the features of `schema` under `codings`, with these names for the labels.
    ///
    /// # Errors
    /// Unless there is one coding for each feature.
    pub fn new(schema: Schema, codings: Vec<Coding>, classes: [String; 2]) -> Result<Self> {
        if codings.len() != schema.features() {
            return Err(Error::data("an encoding needs one coding for each feature"));
        }
        let layout = IndicatorLayout::new(codings.iter().map(Coding::levels));
        Ok(Self { schema, codings, classes, layout })
    }

    /// The encoding of a source whose inputs and output are bits, such as a circuit. The names are
    /// as in [`Schema::of_inputs`].
    pub fn bits(inputs: usize, names: Option<&[String]>) -> Self {
        let bit = Coding::of_numbers(vec![0.0, 1.0]).expect("0 is below 1");
        let classes = ["0".into(), "1".into()];
        Self::new(Schema::of_inputs(inputs, names), vec![bit; inputs], classes)
            .expect("each input has a coding")
    }

    /// The feature columns.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The names of the feature columns.
    pub fn names(&self) -> Vec<&str> {
        self.schema.names()
    }

    /// How one feature became levels.
    pub fn coding(&self, column: usize) -> &Coding {
        &self.codings[column]
    }

    /// How the table spells the label bits 0 and 1.
    pub fn classes(&self) -> &[String; 2] {
        &self.classes
    }

    /// The number of indicator variables.
    pub fn variables(&self) -> usize {
        self.layout.variables()
    }

    /// The column of an indicator variable, and the level at which the variable is 1.
    ///
    /// # Panics
    /// If there is no such variable.
    #[track_caller]
    pub fn indicator(&self, variable: usize) -> (usize, usize) {
        self.layout.meaning_of(variable)
    }

    /// The condition that an indicator variable has `value`, in words such as `town ≠ Oslo`.
    fn literal(&self, variable: usize, value: bool) -> String {
        let (column, level) = self.indicator(variable);
        self.codings[column].condition(self.schema.name(column), level, value)
    }

    /// `concept`, which reads these variables, as lines that a person can read.
    ///
    /// # Panics
    /// If it reads a variable that is not here.
    pub fn rules(&self, concept: &Concept) -> Vec<String> {
        let labels = self.classes.each_ref().map(String::as_str);
        concept.describe(&|variable, value| self.literal(variable, value), labels)
    }
}
