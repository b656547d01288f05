//! The searches of a table, and the models of what they find.

use hardcase_core::{Control, Result};
use hardcase_cube::{Class, Parity};
use hardcase_search::{Candidate, CodedTable, Objective, Partition, TreeSearch};
use hardcase_table::{Coding, Encoding, Reading, Table};

use super::learned::{LearnedConcept, LearnedFrom, OnTable};
use crate::concept::NamedConcept;
use crate::model::{Cells, Model, Rule};
use crate::searching::Levels;

/// Searches the trees over all thresholds.
pub(super) fn tree(table: &Table, search: TreeSearch, control: &Control) -> Result<LearnedConcept> {
    let mut found = search.run(&CodedTable::of_values(table, control)?, control)?;
    let tree = found.trees.swap_remove(0).tree;
    let fit = on_table(
        table,
        table.reading().clone(),
        search.objective,
        NamedConcept::of_tree(&tree, table),
    );
    let fit = OnTable { penalty: search.penalty, min_leaf: search.min_leaf, ..fit };
    let class = Class::tree(search.depth.min(found.splits));
    Ok(learned(class, found.optimal, fit, model(table, Rule::Tree(tree))?))
}

/// The result for the `best` parity or junta of `class` on a table's `levels`.
pub(super) fn parity_or_junta(
    best: Candidate,
    levels: Levels,
    class: Class,
    objective: Objective,
) -> Result<LearnedConcept> {
    let table = levels.table;
    let fit = on_table(
        table,
        table.reading_with(levels.codings()),
        objective,
        NamedConcept::new(&best, &levels),
    );
    let fit = OnTable { is_on_quartiles: levels.codings().any(Coding::is_cut), ..fit };
    let model = match best.partition {
        Partition::Junta { cells, default } => {
            let features =
                best.columns.iter().map(|&column| (column, levels.coding(column).clone()));
            let is_balanced = objective != Objective::Errors;
            let cells = Cells::new(features.collect(), cells, default, is_balanced);
            model(table, Rule::Junta(cells))?
        }
        Partition::Parity { variables, sides: [even, _] } => {
            let classes = [0, 1].map(|class| table.labels().classes()[class].clone());
            let encoding = Encoding::new(
                table.schema().clone(),
                levels.codings().cloned().collect(),
                classes,
            )?;
            let parity = hardcase_cube::Concept::Parity(Parity::new(variables, even.class == 1));
            Model::of_concept(&parity, &encoding)?
        }
        Partition::Tree(_) => unreachable!("trees have a search of their own"),
    };
    let miss_probability = best.miss_probability;
    Ok(LearnedConcept { miss_probability, ..learned(class, miss_probability == 0.0, fit, model) })
}

fn model(table: &Table, rule: Rule) -> Result<Model> {
    Model::new(table.schema().clone(), table.labels().classes().to_vec(), rule)
}

fn on_table(table: &Table, input: Reading, objective: Objective, concept: NamedConcept) -> OnTable {
    let classes = table.labels().classes().to_vec();
    OnTable {
        input,
        rows: table.rows(),
        classes,
        objective,
        penalty: 0.0,
        min_leaf: 1,
        is_on_quartiles: false,
        concept,
    }
}

fn learned(class: Class, optimal: bool, fit: OnTable, model: Model) -> LearnedConcept {
    LearnedConcept {
        family: class.family,
        k: class.k,
        optimal,
        miss_probability: 0.0,
        queries: 0,
        basis: LearnedFrom::Table(fit),
        model,
    }
}
