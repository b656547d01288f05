//! A concept in the words of its table, with the counts that show its effect.

mod cell_table;

use hardcase_core::text::printable;
use hardcase_search::{Candidate, DecisionTree, Partition, Tally};
use hardcase_table::Table;
use serde::Serialize;

use crate::rules::NamedNode;
use crate::searching::Levels;
pub(crate) use cell_table::{CellLine, write_cells};

/// A parity, junta or tree that was found on a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct NamedConcept {
    /// The rows that the concept gets wrong.
    pub errors: usize,
    /// The columns that it reads, counting from 0 without the labels and the ignored columns.
    pub variables: Vec<usize>,
    /// Their names.
    pub names: Vec<String>,
    /// The concept as lines of text.
    pub rules: Vec<String>,
    /// The sides of a parity, the combinations of a junta's values, or the leaves of a tree.
    pub cells: Vec<NamedCell>,
    /// A tree, as a structure.
    #[serde(skip)]
    pub tree: Option<DecisionTree>,
    /// A tree, as a structure.
    #[serde(rename = "tree", skip_serializing_if = "Option::is_none")]
    named_tree: Option<NamedNode>,
}

/// The rows in one side of a parity, one combination of a junta's values, or one leaf of a tree.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct NamedCell {
    /// What they all meet.
    pub conditions: Vec<String>,
    /// How many are in each class.
    pub counts: Vec<u32>,
    /// How many their strata alone would put in each class. Only the best concept of a test within
    /// strata has this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<Vec<f64>>,
    /// The class that the concept gives them.
    pub prediction: String,
}

impl NamedCell {
    fn new(conditions: Vec<String>, tally: &Tally, classes: &[String]) -> Self {
        Self {
            conditions,
            counts: tally.counts.clone(),
            expected: None,
            prediction: classes[tally.class].clone(),
        }
    }

    fn size(&self) -> u32 {
        self.counts.iter().sum()
    }
}

impl NamedConcept {
    pub(crate) fn new(candidate: &Candidate, levels: &Levels) -> Self {
        let classes = levels.table.labels().classes();
        let rows = |conditions, tally| NamedCell::new(conditions, tally, classes);
        let (cells, default) = match &candidate.partition {
            Partition::Parity { variables, sides: [even, odd] } => {
                let literal = |variable: usize, holds| {
                    let (column, level) = levels.coded.meaning_of(variable);
                    levels.condition(column, level, holds)
                };
                let terms =
                    Vec::from_iter(variables.iter().map(|&i| format!("({})", literal(i, true))));
                let cells = match variables[..] {
                    [] => vec![rows(Vec::new(), even)],
                    [only] => vec![
                        rows(vec![literal(only, true)], odd),
                        rows(vec![literal(only, false)], even),
                    ],
                    _ => vec![
                        rows(vec![terms.join(" xor ")], odd),
                        rows(vec!["otherwise".into()], even),
                    ],
                };
                (cells, &classes[even.class])
            }
            Partition::Junta { cells, default } => {
                let conditions = |cell: &[u8]| {
                    let pairs = candidate.columns.iter().zip(cell);
                    pairs
                        .map(|(&column, &level)| levels.condition(column, level.into(), true))
                        .collect()
                };
                let cells = cells.iter().map(|(levels, cell)| rows(conditions(levels), cell));
                (cells.collect(), &classes[default.class])
            }
            Partition::Tree(tree) => return Self::of_tree(tree, levels.table),
        };
        Self {
            errors: candidate.errors,
            variables: candidate.columns.clone(),
            names: candidate.columns.iter().map(|&column| levels.name(column).to_owned()).collect(),
            rules: rules(&cells, default),
            cells,
            tree: None,
            named_tree: None,
        }
    }

    pub(crate) fn of_tree(tree: &DecisionTree, table: &Table) -> Self {
        let (names, classes) = (table.schema().names(), table.labels().classes());
        let cell = |(conditions, leaf)| NamedCell::new(conditions, leaf, classes);
        Self {
            errors: tree.errors(),
            variables: tree.columns(),
            names: tree.columns().into_iter().map(|column| names[column].into()).collect(),
            rules: tree.rules(&names, |leaf| classes[leaf.class].clone()),
            cells: tree.leaves(&names).into_iter().map(cell).collect(),
            tree: Some(tree.clone()),
            named_tree: Some(NamedNode::new(tree, &names, classes)),
        }
    }

    /// Adds the `expected` counts of the cells of its `partition` that hold any row.
    pub(crate) fn expect(&mut self, partition: &Partition, expected: &[Vec<f64>]) {
        let mut cells: Vec<_> = self.cells.iter_mut().filter(|cell| cell.size() > 0).collect();
        // A parity is worded with its odd side first.
        if let Partition::Parity { .. } = partition {
            cells.reverse();
        }
        cells
            .into_iter()
            .zip(expected)
            .for_each(|(cell, counts)| cell.expected = Some(counts.clone()));
    }

    /// The same concept, where feature i of its table is feature `places[i]` of another.
    pub(crate) fn renumbered(mut self, places: &[usize]) -> Self {
        self.variables.iter_mut().for_each(|variable| *variable = places[*variable]);
        self.tree = self.tree.map(|tree| tree.renumbered(places));
        let mut nodes = Vec::from_iter(&mut self.named_tree);
        while let Some(node) = nodes.pop() {
            if let Some(split) = node.split.as_deref_mut() {
                split.variable = places[split.variable];
                nodes.extend([&mut split.yes, &mut split.no]);
            }
        }
        self
    }

    /// The names of its columns, for a sentence.
    pub(crate) fn columns_in_words(&self) -> String {
        if self.names.is_empty() {
            "no column".into()
        } else {
            printable(&self.names.join(", ")).into()
        }
    }
}

/// A line for each cell that departs from the `default`, and then one for that.
fn rules(cells: &[NamedCell], default: &String) -> Vec<String> {
    let rule = |NamedCell { conditions, prediction, .. }: &NamedCell| match conditions[..] {
        [] => format!("always {prediction}"),
        _ => format!("if {} then {prediction}", conditions.join(" and ")),
    };
    let mut rules: Vec<_> =
        cells.iter().filter(|cell| cell.prediction != *default).map(rule).collect();
    let otherwise = if rules.is_empty() { "always" } else { "else" };
    rules.push(format!("{otherwise} {default}"));
    rules
}
