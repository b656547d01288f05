//! Models of format 1, which release 0.1.0 wrote: the name of a kind, and then one of two payloads.

use hardcase_core::Result;
use hardcase_cube::Concept;
use hardcase_io::ModelFile;
#[cfg(feature = "noise")]
use hardcase_noise::Classifier;
use hardcase_table::value::number;
use hardcase_table::{Coding, Encoding, Schema};
use serde::Deserialize;

#[cfg(feature = "noise")]
use super::linear::{LinearRule, Term};
use super::{Model, Rule};

#[derive(Deserialize)]
struct Columns {
    features: Vec<(String, usize)>,
    named: bool,
    label: usize,
    width: usize,
}

impl From<Columns> for Schema {
    fn from(Columns { features, named, label, width }: Columns) -> Self {
        Self::of_parts(features, named, label, width)
    }
}

#[derive(Deserialize)]
struct ConceptPayload {
    concept: Concept,
    schema: Columns,
    codings: Vec<Levels>,
    classes: [String; 2],
}

#[derive(Deserialize)]
enum Levels {
    Categories(Vec<String>),
    Cuts(Vec<f64>),
}

#[cfg(feature = "noise")]
#[derive(Deserialize)]
struct LinearPayload {
    schema: Columns,
    /// For each feature, its categories if it holds words.
    categories: Vec<Option<Vec<String>>>,
    classes: Vec<String>,
    classifier: Classifier,
}

/// The model of today's format that makes the same predictions.
pub(super) fn migrate(file: &ModelFile) -> Result<Model> {
    let model = match &*file.decode_start::<String>()? {
        "concept" => concept(file.decode::<(String, _)>()?.1),
        #[cfg(feature = "noise")]
        "linear" => linear(file.decode::<(String, _)>()?.1),
        #[cfg(not(feature = "noise"))]
        "linear" => return Err(hardcase_core::Error::unsupported(super::linear::NEEDS_FEATURE)),
        _ => return Err(file.damaged("its kind is unknown")),
    };
    model.map_err(|cause| file.damaged(cause))
}

fn concept(ConceptPayload { concept, schema, codings, classes }: ConceptPayload) -> Result<Model> {
    let coding = |levels| match levels {
        Levels::Cuts(cuts) => Coding::of_cuts(cuts),
        // Numbers that take few values were kept as their spellings.
        Levels::Categories(names) => {
            let numbers: Option<Vec<_>> = names.iter().map(|name| number(name)).collect();
            numbers.map_or_else(|| Coding::of_categories(names), Coding::of_numbers)
        }
    };
    let codings = codings.into_iter().map(coding).collect::<Result<_, _>>()?;
    Model::of_concept(&concept, &Encoding::new(schema.into(), codings, classes)?)
}

#[cfg(feature = "noise")]
fn linear(
    LinearPayload { schema, categories, classes, classifier }: LinearPayload,
) -> Result<Model> {
    let term = |categories| match categories {
        Some(categories) => Term::Categories { categories, has_gaps: false, is_sparse: false },
        None => Term::Number { mean: None, has_gaps: false },
    };
    let terms = categories.into_iter().map(term).collect();
    Model::new(schema.into(), classes, Rule::Linear(LinearRule { terms, classifier }))
}
