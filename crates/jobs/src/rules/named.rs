//! A tree's form in JSON, with the names of its table.

use hardcase_search::{DecisionTree, SplitTest, Tally, TreeNode, TreeSplit};
use serde::Serialize;

/// A node of a tree under the table's names. This is the tree's form in JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct NamedNode {
    /// The class that it predicts, or would as a leaf. Without counts, only leaves have one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) class: Option<String>,
    /// Its training rows in each class. A tree that was learned by queries has none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) counts: Vec<u32>,
    /// `None` for a leaf.
    #[serde(flatten)]
    pub(crate) split: Option<Box<NamedSplit>>,
    #[serde(skip)]
    pub(super) tally: Tally,
}

/// The question at a [`NamedNode`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct NamedSplit {
    /// The feature's index.
    pub(crate) variable: usize,
    /// The feature's name.
    pub(crate) name: String,
    /// A number passes if it is at most this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) threshold: Option<f64>,
    /// A date, a large whole number or another ordered value passes if it is at most this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) at_most: Option<String>,
    /// A category passes if it is this. With none of these three, every value passes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) category: Option<String>,
    /// Whether a missing value passes.
    pub(crate) missing_passes: bool,
    /// The conditions for `yes` and for `no`, in words.
    pub(crate) conditions: [String; 2],
    /// The subtree for the rows that pass.
    pub(crate) yes: NamedNode,
    /// The subtree for the others.
    pub(crate) no: NamedNode,
}

impl NamedNode {
    /// `tree` under the `names` of its table's features and `classes`.
    pub(crate) fn new(tree: &DecisionTree, names: &[&str], classes: &[String]) -> Self {
        Self::below(0, tree, names, classes)
    }

    fn below(index: usize, tree: &DecisionTree, names: &[&str], classes: &[String]) -> Self {
        let TreeNode { tally, split, .. } = &tree.nodes()[index];
        let named = |split: &TreeSplit| NamedSplit {
            variable: split.column,
            name: names[split.column].into(),
            // JSON has no −∞, so the least finite number stands for it.
            threshold: split.test.threshold().map(|threshold| threshold.max(f64::MIN)),
            at_most: if let SplitTest::UpTo(bound) = &split.test {
                Some(bound.name(0))
            } else {
                None
            },
            category: if let SplitTest::Is(category) = &split.test {
                Some(category.clone())
            } else {
                None
            },
            missing_passes: split.missing_passes,
            conditions: split.conditions(names[split.column]),
            yes: Self::below(split.sides[0], tree, names, classes),
            no: Self::below(split.sides[1], tree, names, classes),
        };
        Self {
            class: (split.is_none() || !tally.counts.is_empty())
                .then(|| classes[tally.class].clone()),
            counts: tally.counts.clone(),
            split: split.as_ref().map(named).map(Box::new),
            tally: tally.clone(),
        }
    }
}

impl NamedSplit {
    /// Each condition, with its subtree.
    pub(super) fn branches(&self) -> impl Iterator<Item = (&String, &NamedNode)> {
        self.conditions.iter().zip([&self.yes, &self.no])
    }
}
