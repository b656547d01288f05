//! Concepts: the small functions that learners look for.

mod class;
mod conjunction;
mod junta;
mod majority;
mod parity;
mod tree;

use serde::{Deserialize, Serialize};

pub use class::{Class, Family};
pub use conjunction::{Conjunction, Rules};
pub use junta::Junta;
pub use majority::Majority;
pub use parity::Parity;
pub use tree::Tree;

use crate::{Batch, Bits, Function, Polynomial};

/// A concept of any kind.
// Saved models store a variant by its position, so new ones go last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Concept {
    /// An XOR of variables, or its negation.
    Parity(Parity),
    /// A junta given by its whole table.
    Junta(Junta),
    /// A decision tree.
    Tree(Tree),
    /// A junta given by the cells in which it departs from a default.
    Rules(Rules),
}

impl Concept {
    /// The variables that the concept reads, in increasing order.
    pub fn variables(&self) -> Vec<usize> {
        let mut variables = match self {
            Self::Parity(parity) => parity.variables().to_vec(),
            Self::Junta(junta) => junta.variables().to_vec(),
            Self::Tree(tree) => tree.splits(),
            Self::Rules(rules) => {
                rules.exceptions.iter().flat_map(Conjunction::variables).collect()
            }
        };
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    /// The same concept with each variable i renamed to `names[i]`, which must all differ.
    #[must_use]
    #[track_caller]
    pub fn renamed(&self, names: &[usize]) -> Self {
        let all = |variables: &[usize]| variables.iter().map(|&i| names[i]).collect::<Vec<_>>();
        match self {
            Self::Parity(parity) => {
                Self::Parity(Parity::new(all(parity.variables()), parity.is_negated()))
            }
            Self::Junta(junta) => Self::Junta(
                Junta::new(all(junta.variables()), junta.table().clone())
                    .expect("the number of variables is unchanged"),
            ),
            Self::Tree(tree) => Self::Tree(tree.renamed(names)),
            Self::Rules(Rules { default, exceptions }) => {
                let rename = |rule: &Conjunction| {
                    Conjunction::new(rule.literals().iter().map(|&(i, value)| (names[i], value)))
                };
                Self::Rules(Rules {
                    default: *default,
                    exceptions: exceptions.iter().map(rename).collect(),
                })
            }
        }
    }

    /// The concept as lines that a person can read.
    ///
    /// `literal(i, value)` words the condition that variable i has that value, and `labels` names
    /// the outputs 0 and 1.
    pub fn describe(
        &self,
        literal: &dyn Fn(usize, bool) -> String,
        labels: [&str; 2],
    ) -> Vec<String> {
        match self {
            Self::Parity(parity) => parity.describe(literal, labels),
            Self::Junta(junta) => junta.rules().describe(literal, labels),
            Self::Tree(tree) => tree.describe(literal, labels),
            Self::Rules(rules) => rules.describe(literal, labels),
        }
    }
}

impl Function for Concept {
    fn eval(&self, points: &Batch) -> Bits {
        match self {
            Self::Parity(parity) => parity.eval(points),
            Self::Junta(junta) => junta.eval(points),
            Self::Tree(tree) => tree.eval(points),
            Self::Rules(rules) => rules.eval(points),
        }
    }

    fn polynomial(&self) -> Option<Polynomial> {
        match self {
            Self::Parity(parity) => parity.polynomial(),
            Self::Junta(junta) => junta.polynomial(),
            Self::Tree(tree) => tree.polynomial(),
            Self::Rules(rules) => rules.polynomial(),
        }
    }
}

/// The rules, with variables called x0, x1, ….
impl std::fmt::Display for Concept {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let literal = |i, value| format!("x{i} = {}", u8::from(value));
        f.write_str(&self.describe(&literal, ["0", "1"]).join("\n"))
    }
}
