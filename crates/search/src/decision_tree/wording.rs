//! A tree as lines that a person can read.

use super::{DecisionTree, SplitTest, TreeSplit};
use crate::tally::Tally;

impl TreeSplit {
    /// In words, the conditions for passing and for failing, given the `name` of its column.
    pub fn conditions(&self, name: &str) -> [String; 2] {
        let mut conditions = self.test.conditions(name);
        if self.had_gaps && self.test != SplitTest::Present {
            conditions[usize::from(!self.missing_passes)] += " or missing";
        }
        conditions
    }
}

impl DecisionTree {
    /// The tree as indented lines, given the `names` of the table's columns and the words for a `leaf`.
    pub fn rules(&self, names: &[&str], leaf: impl Fn(&Tally) -> String) -> Vec<String> {
        let mut lines = Vec::new();
        self.walk(0, names, &mut Vec::new(), &mut |path, tally| {
            let indent = "  ".repeat(path.len().saturating_sub(1));
            match (path.last(), tally.map(&leaf)) {
                (None, None) => {}
                (None, Some(class)) => lines.push(format!("always {class}")),
                (Some(last), None) => lines.push(format!("{indent}if {last}")),
                (Some(last), Some(class)) => lines.push(format!("{indent}if {last} then {class}")),
            }
        });
        lines
    }

    /// Each leaf in the order of the [`rules`](Self::rules), with the conditions that lead to it.
    pub fn leaves(&self, names: &[&str]) -> Vec<(Vec<String>, &Tally)> {
        let mut leaves = Vec::new();
        self.walk(0, names, &mut Vec::new(), &mut |path, tally| {
            leaves.extend(tally.map(|tally| (path.to_vec(), tally)));
        });
        leaves
    }

    /// Visits each node from `index` down, with the conditions above it and, at a leaf, its tally.
    fn walk<'a>(
        &'a self,
        index: usize,
        names: &[&str],
        path: &mut Vec<String>,
        visit: &mut impl FnMut(&[String], Option<&'a Tally>),
    ) {
        let node = &self.nodes[index];
        let Some(split) = &node.split else { return visit(path, Some(&node.tally)) };
        visit(path, None);
        for (condition, side) in split.conditions(names[split.column]).into_iter().zip(split.sides)
        {
            path.push(condition);
            self.walk(side, names, path, visit);
            path.pop();
        }
    }
}
