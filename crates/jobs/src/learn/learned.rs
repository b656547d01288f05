//! The result of `Learn`.

use hardcase_core::{Hint, Result};
use hardcase_cube::{Class, Family};
use hardcase_search::{DecisionTree, Objective};
use hardcase_table::{Encoding, Reading};
use serde::Serialize;

use crate::concept::NamedConcept;
use crate::model::Model;
use crate::rules::NamedNode;
#[cfg(feature = "spectra")]
use crate::source::{RISK, Source};

/// A concept that was learned, and how well it does.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LearnedConcept {
    /// The kind of concept.
    #[serde(rename = "class")]
    pub family: Family,
    /// The size or depth that was searched.
    pub k: usize,
    /// Whether it is proved that no concept of the class does better.
    pub optimal: bool,
    /// The probability that a search which sampled rows missed a better parity: 10⁻⁶, or 0 if none
    /// were sampled.
    pub miss_probability: f64,
    /// The queries asked. A table takes none.
    pub queries: usize,
    /// The concept, and its record.
    #[serde(flatten)]
    pub basis: LearnedFrom,
    /// The concept as a model, to save or to predict with.
    #[serde(skip)]
    pub model: Model,
}

/// What a concept was learned from.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
#[non_exhaustive]
pub enum LearnedFrom {
    /// Labelled rows.
    Table(OnTable),
    /// A function.
    Queries(ByQueries),
}

/// A concept that was found by searching a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct OnTable {
    /// How the table was read.
    pub input: Reading,
    /// The rows of the table, or the points at which a function checked the concept.
    pub rows: usize,
    /// The classes, in the order of every list of counts.
    pub classes: Vec<String>,
    /// What was optimised.
    pub objective: Objective,
    /// The cost of a leaf, as a share of the rows.
    pub penalty: f64,
    /// The fewest rows in a leaf.
    pub min_leaf: usize,
    /// Whether numbers were cut at their quartiles first, as they are for a parity or junta.
    #[serde(skip)]
    pub(super) is_on_quartiles: bool,
    /// The concept, and its errors on those rows.
    #[serde(flatten)]
    pub concept: NamedConcept,
}

/// A concept that was found by querying a function.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ByQueries {
    /// By queries: the error on uniform inputs.
    pub error_estimate: f64,
    /// How far that may be from the truth.
    pub error_radius: f64,
    /// The probability that the radius holds.
    pub confidence: f64,
    /// Whether every point was evaluated, so that nothing is estimated.
    pub exact: bool,
    /// Its errors on the points behind that figure.
    pub errors: usize,
    /// The number of those points: the whole cube, or fresh uniform ones.
    #[serde(rename = "rows")]
    pub points: usize,
    /// The inputs that it reads.
    pub variables: Vec<usize>,
    /// Their names.
    pub names: Vec<String>,
    /// The concept as lines of text.
    pub rules: Vec<String>,
    /// A tree, as a structure.
    #[serde(skip)]
    pub tree: Option<DecisionTree>,
    /// A tree, as a structure.
    #[serde(rename = "tree", skip_serializing_if = "Option::is_none")]
    named_tree: Option<NamedNode>,
}

impl LearnedConcept {
    #[cfg(feature = "spectra")]
    pub(super) fn by_queries(
        class: Class,
        found: hardcase_spectra::Learned,
        source: &Source,
    ) -> Result<Self> {
        let hardcase_spectra::Learned { concept, error, measured, queries, .. } = found;
        let concept = concept.renamed(source.support());
        let encoding =
            Encoding::bits(source.names().len(), source.is_named().then_some(source.names()));
        let names = encoding.names();
        let tree = match &concept {
            hardcase_cube::Concept::Tree(tree) => Some(DecisionTree::from(tree)),
            _ => None,
        };
        let variables = concept.variables();
        let exact = error.radius == 0.0;
        let basis = ByQueries {
            error_estimate: error.value,
            error_radius: error.radius,
            confidence: if exact { 1.0 } else { 1.0 - RISK.get() },
            exact,
            errors: measured.hits,
            points: measured.trials,
            names: variables.iter().map(|&input| names[input].into()).collect(),
            variables,
            rules: encoding.rules(&concept),
            named_tree: tree.as_ref().map(|tree| NamedNode::new(tree, &names, encoding.classes())),
            tree,
        };
        Ok(Self {
            family: class.family,
            k: class.k,
            optimal: exact && measured.hits == 0,
            miss_probability: 0.0,
            queries,
            basis: LearnedFrom::Queries(basis),
            model: Model::of_concept(&concept, &encoding)?,
        })
    }

    /// Its errors on the table, or on the points at which a function checked it.
    pub fn errors(&self) -> usize {
        match &self.basis {
            LearnedFrom::Table(table) => table.concept.errors,
            LearnedFrom::Queries(queries) => queries.errors,
        }
    }

    /// The concept as lines of text.
    pub fn rules(&self) -> &[String] {
        match &self.basis {
            LearnedFrom::Table(table) => &table.concept.rules,
            LearnedFrom::Queries(queries) => &queries.rules,
        }
    }

    /// The concept as a structure, if it is a tree.
    pub fn tree(&self) -> Option<&DecisionTree> {
        match &self.basis {
            LearnedFrom::Table(table) => table.concept.tree.as_ref(),
            LearnedFrom::Queries(queries) => queries.tree.as_ref(),
        }
    }

    /// A picture of the concept, if it is a tree.
    pub fn to_svg(&self) -> Option<String> {
        let (names, classes) = (self.model.schema().names(), self.model.classes());
        self.tree().map(|tree| NamedNode::new(tree, &names, classes).to_svg(classes))
    }

    /// The options that could give a better result.
    pub fn hints(&self) -> Vec<Hint> {
        let was_stopped = !self.optimal
            && self.family == Family::Tree
            && matches!(self.basis, LearnedFrom::Table(_));
        Vec::from_iter(
            was_stopped
                .then(|| Hint { option: "time_limit", effect: "sets how long it may take".into() }),
        )
    }
}
