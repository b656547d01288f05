//! A concept in the words of its table, with the counts that show its effect.

use std::fmt::{self, Formatter};

use comfy_table::{CellAlignment, presets};
use hardcase_core::text::printable;
use hardcase_learn::search::{Candidate, Cell, Form, TreeSplit};
use hardcase_table::Table;
use serde::Serialize;

use crate::rules::{DecisionTree, NamedNode, Names, Tally, Test};
use crate::searching::Levels;

/// The most cells that a report shows.
const CELLS_SHOWN: usize = 32;
/// The most classes that get a column each.
const CLASSES_SHOWN: usize = 8;

/// A parity, junta or tree that was found on a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Concept {
    /// The rows that it gets wrong.
    pub errors: usize,
    /// The columns that it reads, counting features from 0.
    pub variables: Vec<usize>,
    /// Their names.
    pub names: Vec<String>,
    /// The concept as lines of text.
    pub rules: Vec<String>,
    /// The sides of a parity, the combinations of a junta's values, or the leaves of a tree.
    pub cells: Vec<Rows>,
    /// A tree, as a structure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tree: Option<NamedNode>,
}

/// The rows in one cell of a [`Concept`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rows {
    /// What they all meet.
    pub conditions: Vec<String>,
    /// How many are in each class.
    pub counts: Vec<u32>,
    /// The class that the concept gives them.
    pub prediction: String,
}

impl Concept {
    pub(crate) fn new(candidate: &Candidate, levels: &Levels) -> Self {
        let classes = levels.table.labels().classes();
        let rows = |conditions, cell: &Cell| Rows {
            conditions,
            counts: cell.counts.clone(),
            prediction: classes[cell.class].clone(),
        };
        let (cells, default) = match &candidate.form {
            Form::Parity { variables, sides: [even, odd] } => {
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
            Form::Junta { cells, default } => {
                let conditions = |cell: &[u8]| {
                    let pairs = candidate.columns.iter().zip(cell);
                    pairs
                        .map(|(&column, &level)| levels.condition(column, level.into(), true))
                        .collect()
                };
                let cells = cells.iter().map(|(levels, cell)| rows(conditions(levels), cell));
                (cells.collect(), &classes[default.class])
            }
            Form::Tree(root) => {
                let test_of =
                    |split: &TreeSplit| Test::on_levels(&levels.codings[split.column], split.test);
                let tree =
                    DecisionTree::new(root, levels.table.features(), classes.len(), &test_of);
                return Self::of_tree(&tree, candidate.standing.errors, levels.table);
            }
        };
        Self {
            errors: candidate.standing.errors,
            variables: candidate.columns.clone(),
            names: candidate.columns.iter().map(|&column| levels.name(column).to_owned()).collect(),
            rules: rules(&cells, default),
            cells,
            tree: None,
        }
    }

    pub(crate) fn of_tree(tree: &DecisionTree, errors: usize, table: &Table) -> Self {
        let classes = table.labels().classes();
        let named = tree.named(Names { schema: table.schema(), classes });
        let rows = |(conditions, leaf): (_, &Tally)| Rows {
            conditions,
            counts: leaf.counts.clone(),
            prediction: classes[leaf.class].clone(),
        };
        let variables = tree.features();
        Self {
            errors,
            names: variables.iter().map(|&feature| table.schema().name(feature).into()).collect(),
            variables,
            rules: named.rules(classes),
            cells: named.leaves().into_iter().map(rows).collect(),
            tree: Some(named),
        }
    }

    /// The names of its columns, for a sentence.
    pub(crate) fn columns_in_words(&self) -> String {
        if self.names.is_empty() {
            "no column".into()
        } else {
            printable(&self.names.join(", ")).into()
        }
    }

    /// Writes each cell's rows, and the count and rate of each of the `classes`.
    pub(crate) fn write_cells(&self, f: &mut Formatter, classes: &[String]) -> fmt::Result {
        let size = |cell: &Rows| cell.counts.iter().sum::<u32>();
        let totals = Vec::from_iter(
            (0..classes.len()).map(|c| self.cells.iter().map(|cell| cell.counts[c]).sum::<u32>()),
        );
        let rows = f64::from(totals.iter().sum::<u32>());
        let chi_square = |cell: &Rows| {
            let expected =
                totals.iter().map(|&total| f64::from(total) * f64::from(size(cell)) / rows);
            let terms = cell.counts.iter().zip(expected).filter(|&(_, expected)| expected > 0.0);
            terms
                .map(|(&observed, expected)| (f64::from(observed) - expected).powi(2) / expected)
                .sum()
        };
        let shown_cells = largest(&Vec::from_iter(self.cells.iter().map(chi_square)), CELLS_SHOWN);
        let shown_classes =
            largest(&Vec::from_iter(totals.iter().copied().map(f64::from)), CLASSES_SHOWN);

        let mut table = comfy_table::Table::new();
        let class_names =
            shown_classes.iter().map(|&class| printable(&classes[class]).into_owned());
        table.load_style(presets::NOTHING);
        table.set_header(
            ["cell".into(), "says".into(), "rows".into()].into_iter().chain(class_names),
        );
        for cell in shown_cells.iter().map(|&index| &self.cells[index]) {
            let conditions =
                if cell.conditions.is_empty() { "all".into() } else { cell.conditions.join(", ") };
            let words = [&conditions, &cell.prediction].map(|text| printable(text).into_owned());
            let share = |&class: &usize| {
                let count = cell.counts[class];
                format!(
                    "{count} {:>8}",
                    format!("({:.1}%)", 100.0 * f64::from(count) / f64::from(size(cell).max(1)))
                )
            };
            table.add_row(
                words
                    .into_iter()
                    .chain([size(cell).to_string()])
                    .chain(shown_classes.iter().map(share)),
            );
        }
        table
            .column_iter_mut()
            .skip(2)
            .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
        table.trim_fmt().lines().try_for_each(|line| writeln!(f, " {line}"))?;
        if self.cells.len() > CELLS_SHOWN {
            writeln!(
                f,
                "  These are the {CELLS_SHOWN} of its {} cells that stand out most.",
                self.cells.len()
            )?;
        }
        if classes.len() > CLASSES_SHOWN {
            writeln!(
                f,
                "  These are the {CLASSES_SHOWN} commonest of the {} classes.",
                classes.len()
            )?;
        }
        Ok(())
    }
}

/// The places of the `count` largest `values`, in increasing order.
fn largest(values: &[f64], count: usize) -> Vec<usize> {
    let mut places = Vec::from_iter(0..values.len());
    places.sort_by(|&a, &b| values[b].total_cmp(&values[a]));
    places.truncate(count);
    places.sort_unstable();
    places
}

/// A line for each cell that departs from the `default`, and then one for that.
fn rules(cells: &[Rows], default: &String) -> Vec<String> {
    let rule = |Rows { conditions, prediction, .. }: &Rows| match conditions[..] {
        [] => format!("always {prediction}"),
        _ => format!("if {} then {prediction}", conditions.join(" and ")),
    };
    let mut rules: Vec<_> =
        cells.iter().filter(|cell| cell.prediction != *default).map(rule).collect();
    let otherwise = if rules.is_empty() { "always" } else { "else" };
    rules.push(format!("{otherwise} {default}"));
    rules
}
