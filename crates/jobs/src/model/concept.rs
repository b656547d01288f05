//! A Boolean concept of indicator variables.

use hardcase_core::{Control, Error, Result};
use hardcase_cube::{Batch, Bits, Concept, Function, Tree};
use hardcase_table::{Coding, Encoding, Frame};
use serde::{Deserialize, Serialize};

use super::classify::{Answers, Classify};

/// A concept whose variables each say that a feature is at some level. It knows no frequencies, so
/// its probabilities are 0 and 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ConceptRule {
    concept: Concept,
    /// The concept's variables, in order, feature by feature.
    indicated: Vec<Indicated>,
}

/// The levels of one feature that have a variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Indicated {
    feature: usize,
    coding: Coding,
    levels: Vec<u8>,
}

impl ConceptRule {
    /// Keeps of `encoding` only what `concept` reads.
    pub(super) fn new(concept: &Concept, encoding: &Encoding) -> Result<Self> {
        if let Concept::Tree(tree) = concept
            && tree.depth() > Tree::MAX_STORED_DEPTH
        {
            let most = format_args!("at most {}", Tree::MAX_STORED_DEPTH);
            return Err(Error::out_of_range("the depth of a model's tree", most, tree.depth()));
        }
        let variables = concept.variables();
        if let Some(stray) = variables.iter().find(|&&variable| variable >= encoding.variables()) {
            return Err(Error::data(format!("variable {stray} belongs to no column")));
        }
        let mut renumbered = vec![0; encoding.variables()];
        variables.iter().enumerate().for_each(|(new, &old)| renumbered[old] = new);
        let indicators: Vec<_> = variables.iter().map(|&at| encoding.indicator(at)).collect();
        let indicated = indicators.chunk_by(|a, b| a.0 == b.0).map(|group| Indicated {
            feature: group[0].0,
            coding: encoding.coding(group[0].0).clone(),
            levels: group.iter().map(|&(_, level)| level as u8).collect(),
        });
        Ok(Self { concept: concept.renamed(&renumbered), indicated: indicated.collect() })
    }
}

impl Classify for ConceptRule {
    fn features(&self) -> Vec<usize> {
        self.indicated.iter().map(|one| one.feature).collect()
    }

    fn categorical(&self) -> Vec<usize> {
        self.indicated
            .iter()
            .filter(|one| one.coding.is_of_categories())
            .map(|one| one.feature)
            .collect()
    }

    fn is_sound(&self, classes: usize) -> bool {
        let variables = self.indicated.iter().map(|one| one.levels.len()).sum();
        classes == 2 && self.concept.variables().iter().all(|&variable| variable < variables)
    }

    /// A cell that has no level sets none of its column's variables.
    fn classify(
        &self,
        frame: &mut Frame,
        probabilities: bool,
        control: &Control,
    ) -> Result<Answers> {
        let mut variables: Vec<Bits> = Vec::new();
        let mut unseen = Vec::new();
        for (index, Indicated { coding, levels, .. }) in self.indicated.iter().enumerate() {
            control.check()?;
            let recoded =
                coding.recode(&frame.columns[index]).map_err(|error| frame.locate(index, error))?;
            for &level in levels {
                variables.push(recoded.levels.iter().map(|&found| found == Some(level)).collect());
            }
            unseen.push(recoded.unseen);
            control.advance(1.0 / self.indicated.len() as f64);
        }
        let labels = self.concept.eval(&Batch::from_columns(frame.rows, variables));
        let certain = || labels.iter().flat_map(|label| [!label, label].map(f64::from)).collect();
        let probabilities = probabilities.then(certain);
        Ok(Answers { classes: labels.iter().map(usize::from).collect(), probabilities, unseen })
    }
}
