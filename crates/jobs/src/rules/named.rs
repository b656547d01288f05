//! A tree under the names of its table.

use serde::Serialize;

use super::tally::Tally;

/// A node of a tree under the table's names. This is the tree's form in JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct NamedNode {
    /// The class that it predicts, or would as a leaf. Without counts, only leaves have one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    /// Its training rows in each class. A tree that was learned by queries has none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub counts: Vec<u32>,
    /// `None` for a leaf.
    #[serde(flatten)]
    pub split: Option<Box<NamedSplit>>,
    #[serde(skip)]
    pub(super) tally: Tally,
}

/// The question at a [`NamedNode`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct NamedSplit {
    /// The feature's index.
    pub variable: usize,
    /// The feature's name.
    pub name: String,
    /// A number passes if it is at most this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
    /// A category passes if it is this. With neither this nor a threshold, every value passes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub category: Option<String>,
    /// Whether a missing value passes.
    pub missing_passes: bool,
    /// The conditions for `yes` and for `no`, in words.
    pub conditions: [String; 2],
    /// The subtree for the rows that pass.
    pub yes: NamedNode,
    /// The subtree for the others.
    pub no: NamedNode,
}

impl NamedNode {
    /// The tree as lines that a person can read.
    pub(crate) fn rules(&self, classes: &[String]) -> Vec<String> {
        self.lines(&|tally| classes[tally.class].clone())
    }

    /// The same, with the rows of each leaf.
    pub(crate) fn rules_with_counts(&self, classes: &[String]) -> Vec<String> {
        self.lines(&|tally| tally.verdict(classes))
    }

    fn lines(&self, verdict: &dyn Fn(&Tally) -> String) -> Vec<String> {
        let Some(split) = &self.split else {
            return vec![format!("always {}", verdict(&self.tally))];
        };
        let mut lines = Vec::new();
        for (condition, side) in split.branches() {
            if side.split.is_none() {
                lines.push(format!("if {condition} then {}", verdict(&side.tally)));
            } else {
                lines.push(format!("if {condition}"));
                lines.extend(side.lines(verdict).iter().map(|line| format!("  {line}")));
            }
        }
        lines
    }

    /// Each leaf, with the conditions that lead to it from here.
    pub(crate) fn leaves(&self) -> Vec<(Vec<String>, &Tally)> {
        let Some(split) = &self.split else { return vec![(Vec::new(), &self.tally)] };
        let mut leaves = Vec::new();
        for (condition, side) in split.branches() {
            for (mut conditions, tally) in side.leaves() {
                conditions.insert(0, condition.clone());
                leaves.push((conditions, tally));
            }
        }
        leaves
    }
}

impl NamedSplit {
    /// Each condition, with its subtree.
    pub(super) fn branches(&self) -> impl Iterator<Item = (&String, &NamedNode)> {
        self.conditions.iter().zip([&self.yes, &self.no])
    }
}
