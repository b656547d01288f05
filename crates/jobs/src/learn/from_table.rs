//! The searches of a table, and the models of what they find.

use hardcase_core::{Control, Result};
use hardcase_cube::{Bits, Class, Parity};
use hardcase_search::{Candidate, Cell, Form, Objective, TreeColumn, TreeSearch, TreeTable};
use hardcase_table::{Codes, Coding, Column, Encoding, Reading, Table, Values};
use rayon::prelude::*;

use super::learned::{LearnedConcept, LearnedFrom, OnTable};
use crate::concept::NamedConcept;
use crate::model::{Cells, Model, Rule};
use crate::rules::{DecisionTree, Tally, Test};
use crate::searching::Levels;

/// Searches the trees over all thresholds.
pub(super) fn tree(table: &Table, search: TreeSearch, control: &Control) -> Result<LearnedConcept> {
    table.check_features()?;
    let ranked = table.features().par_iter().map(|column| {
        control.check()?;
        let (values, codes) = column.distinct();
        let ranks = ranks(column, &values, &codes);
        Ok((values, ranks))
    });
    let (values, columns): (Vec<_>, Vec<_>) = ranked.collect::<Result<_>>()?;
    let classes = table.labels().classes();
    let labels = table.labels().indices().iter().map(|&class| class as u32).collect();
    let found = search.run(&TreeTable::new(columns, classes.len(), labels)?, control)?;

    let best = found.best();
    let tree = DecisionTree::new(&best.root, table.features(), classes.len(), &|split| {
        Test::on(&values[split.column], split.test)
    });
    let concept = NamedConcept::of_tree(&tree, best.errors, table);
    let fit = on_table(table, table.reading().clone(), search.objective, concept);
    let fit = OnTable { penalty: search.penalty, min_leaf: search.min_leaf, ..fit };
    let class = Class::tree(search.depth.min(found.splits));
    Ok(learned(class, found.optimal, fit, model(table, Rule::Tree(tree))?))
}

fn ranks(column: &Column, values: &Values, codes: &Codes) -> TreeColumn {
    if values.count() <= 2 && column.missing() == 0 {
        return TreeColumn::Binary(Bits::from_iter(codes.iter().map(|code| code == 1)));
    }
    let ranks = Vec::from_iter((0..values.count() as u32).chain([TreeColumn::MISSING]));
    match values {
        Values::Numbers(_) => TreeColumn::Ordered(codes.map(&ranks)),
        Values::Words(_) => TreeColumn::Unordered(codes.map(&ranks)),
    }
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
        table.reading_with(&levels.codings),
        objective,
        NamedConcept::new(&best, &levels),
    );
    let fit = OnTable { is_on_quartiles: levels.codings.iter().any(Coding::is_cut), ..fit };
    let tally = |Cell { counts, class }| Tally { counts, class };
    let model = match best.form {
        Form::Junta { cells, default } => {
            let features =
                best.columns.iter().map(|&column| (column, levels.codings[column].clone()));
            let cells = cells.into_iter().map(|(levels, cell)| (levels, tally(cell)));
            let is_balanced = objective != Objective::Errors;
            let cells =
                Cells::new(features.collect(), cells.collect(), tally(default), is_balanced);
            model(table, Rule::Junta(cells))?
        }
        Form::Parity { variables, sides: [even, _] } => {
            let classes = [0, 1].map(|class| table.labels().classes()[class].clone());
            let encoding = Encoding::new(table.schema().clone(), levels.codings, classes)?;
            let parity = hardcase_cube::Concept::Parity(Parity::new(variables, even.class == 1));
            Model::of_concept(&parity, &encoding)?
        }
        Form::Tree(_) => unreachable!("trees have a search of their own"),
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
