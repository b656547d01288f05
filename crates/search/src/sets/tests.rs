//! Every method against brute force, at every instruction set.

use std::collections::BTreeMap;

use hardcase_core::counting::subsets as all_subsets;
use hardcase_core::{Risk, Seed, Shard, instruction_sets};
use hardcase_cube::Bits;
use rand::RngExt;

use super::*;
use crate::{CodedColumn, Partition};

const ROWS: [usize; 7] = [0, 1, 31, 64, 65, 200, 1100];
const OBJECTIVES: [Objective; 3] = [Objective::Errors, Objective::Balanced, Objective::Association];

/// A table in plain form.
struct Plain {
    /// Each column's number of levels, and its codes.
    columns: Vec<(usize, Vec<u8>)>,
    classes: usize,
    labels: Vec<u32>,
    strata: Vec<u32>,
}

impl Plain {
    /// Columns of every bias, constants included, and labels that a few of them partly explain.
    fn random(columns: usize, most_levels: u8, classes: u32, strata: u32, rows: usize) -> Self {
        let rng = &mut Seed::new(columns as u128).child(rows as u64).child(classes.into()).rng();
        let mut column = |_| {
            let levels = rng.random_range(1..=most_levels).max(rng.random_range(1..=2));
            let zeros = [0.0, 0.0, 0.5, 0.9][rng.random_range(0..4)];
            let code = |_| if rng.random_bool(zeros) { 0 } else { rng.random_range(0..levels) };
            (usize::from(levels), (0..rows).map(code).collect())
        };
        let columns: Vec<(usize, Vec<u8>)> = (0..columns).map(&mut column).collect();
        let mut label = |row: usize| match rng.random_range(0..4) {
            0 => 0,
            1 => rng.random_range(0..classes),
            _ => {
                columns
                    .iter()
                    .step_by(5)
                    .take(3)
                    .map(|(_, codes)| u32::from(codes[row]))
                    .sum::<u32>()
                    % classes
            }
        };
        let labels = (0..rows).map(&mut label).collect();
        let strata = (0..rows).map(|_| rng.random_range(0..strata)).collect();
        Self { columns, classes: classes as usize, labels, strata }
    }

    fn coded(&self) -> CodedTable<'_> {
        let columns =
            self.columns.iter().map(|(levels, codes)| CodedColumn::categories(*levels, codes));
        let table = CodedTable::new(columns.collect(), self.classes, self.labels.clone()).unwrap();
        table.stratified(&self.strata).unwrap()
    }

    /// The loss of the concept that puts each row in `cell_of(row)`, from its definition.
    fn loss(&self, objective: Objective, cell_of: impl Fn(usize) -> u64) -> f64 {
        let mut strata: BTreeMap<u32, BTreeMap<u64, Vec<f64>>> = BTreeMap::new();
        for (row, &label) in self.labels.iter().enumerate() {
            let cells = strata.entry(self.strata[row]).or_default();
            cells.entry(cell_of(row)).or_insert_with(|| vec![0.0; self.classes])[label as usize] +=
                1.0;
        }
        let of_stratum = |cells: &BTreeMap<u64, Vec<f64>>| {
            let totals = Vec::from_iter(
                (0..self.classes).map(|c| cells.values().map(|n| n[c]).sum::<f64>()),
            );
            let rows: f64 = totals.iter().sum();
            let present = || (0..self.classes).filter(|&c| totals[c] > 0.0);
            let classes = present().count() as f64;
            let right = |weight: &dyn Fn(usize) -> f64| -> f64 {
                cells
                    .values()
                    .map(|n| present().map(|c| n[c] * weight(c)).fold(0.0, f64::max))
                    .sum()
            };
            let chi_square = |n: &Vec<f64>| -> f64 {
                let expected = |c: usize| n.iter().sum::<f64>() * totals[c] / rows;
                present().map(|c| (n[c] - expected(c)).powi(2) / expected(c)).sum()
            };
            match objective {
                Objective::Errors => rows - right(&|_| 1.0),
                Objective::Balanced => rows - right(&|c| rows / classes / totals[c]),
                Objective::Association => {
                    rows * (classes - 1.0) - cells.values().map(chi_square).sum::<f64>()
                }
            }
        };
        strata.values().map(of_stratum).sum()
    }
}

/// Every set of a search, as (size, rank).
fn all_sets(search: &SetSearch) -> Vec<(usize, u64)> {
    let of_size =
        |size| (0..subsets::binomial(search.choices(), size)).map(move |rank| (size, rank));
    (0..=search.k()).flat_map(of_size).collect()
}

/// Checks that each method keeps what counting every set row by row would, at every instruction
/// set, and that three shards merge into the same.
#[track_caller]
fn assert_methods_agree(settings: Search, table: &CodedTable, goal: Goal) {
    let control = &Control::new();
    let search = |settings| SetSearch::new(settings, table, goal).unwrap();
    let whole = search(settings);
    let expected = whole.among(&all_sets(&whole), control).unwrap();
    let rule = Scoring::of(settings.objective, matches!(goal, Goal::Evidence(_)), table);
    let schedule = |levels, by_kernel| {
        Method::Junta(Schedule::new(table, rule, whole.k(), levels).using_kernel(by_kernel))
    };
    let methods = || match settings.class.family {
        Family::Parity if table.variables() <= 19 => vec![Method::Enumeration, Method::Transform],
        Family::Parity => vec![Method::Enumeration],
        _ => vec![schedule(256, true), schedule(3, true), schedule(3, false)],
    };
    let run = |settings, method, instruction_set| {
        SetSearch { method, instruction_set, ..search(settings) }.run(control).unwrap().0
    };
    let case = format!("{settings:?} for {goal:?} on {} rows", table.rows());
    for instruction_set in instruction_sets() {
        for method in methods().into_iter().take(2) {
            assert_eq!(run(settings, method, instruction_set), expected, "{case}");
        }
    }
    let mut kept = vec![Vec::new(); methods().len()];
    for shard in (0..3).map(|index| Shard::new(index, 3).unwrap()) {
        for (method, kept) in methods().into_iter().zip(&mut kept) {
            kept.extend(
                run(Search { shard, ..settings }, method, Level::new())
                    .iter()
                    .map(|set| (set.size, set.rank)),
            );
        }
    }
    for mut kept in kept {
        kept.sort_unstable();
        kept.dedup();
        assert_eq!(whole.among(&kept, control).unwrap(), expected, "{case}");
    }
}

/// Checks the best seven concepts against `loss_of` each set, and then every method.
#[track_caller]
fn assert_finds(class: Class, plain: &Plain, loss_of: impl Fn(Objective, &[usize]) -> f64) {
    let table = &plain.coded();
    for objective in OBJECTIVES {
        let search = Search { objective, top: 7, ..Search::new(class) };
        let choices = search.choices(table);
        let sets = (0..=class.k.min(choices)).flat_map(|size| all_subsets(choices, size));
        let mut losses: Vec<f64> = sets.map(|set| loss_of(objective, &set)).collect();
        losses.sort_by(f64::total_cmp);
        let found = search.run(table, &Control::new()).unwrap();
        assert_eq!(found.len(), losses.len().min(7));
        for (candidate, least) in found.iter().zip(losses) {
            let set = match &candidate.partition {
                Partition::Parity { variables, .. } => variables,
                _ => &candidate.columns,
            };
            for loss in [candidate.loss, loss_of(objective, set)] {
                assert!((loss - least).abs() < 1e-7, "{class}, {objective}: {loss} is not {least}");
            }
            if objective == Objective::Errors && table.strata() == 1 {
                assert_eq!(candidate.errors as f64, least);
            }
        }
        assert_methods_agree(search, table, Goal::Fit);
    }
    assert_methods_agree(Search::new(class), table, Goal::Evidence(Risk::constant(0.05)));
}

#[test]
fn ranks_number_the_sets_in_colexicographic_order() {
    let masks = (0u32..1 << 9).filter(|mask| mask.count_ones() == 4);
    for (mask, rank) in masks.zip(0..) {
        let set: Vec<usize> = (0..9).filter(|i| mask >> i & 1 == 1).collect();
        assert_eq!(subsets::rank(set.clone(), 0), rank);
        assert_eq!(subsets::unrank(9, 4, rank), set);
    }
}

#[test]
fn parities_match_brute_force() {
    // Columns, k, most levels and strata.
    let shapes = [
        (0, 2, 2, 1),
        (1, 1, 2, 1),
        (5, 0, 2, 1),
        (9, 9, 2, 3),
        (15, 5, 2, 1),
        (19, 4, 2, 1),
        (8, 3, 4, 2),
        (65, 2, 2, 1),
    ];
    for ((columns, k, levels, strata), rows) in
        shapes.into_iter().flat_map(|shape| ROWS.map(|rows| (shape, rows)))
    {
        let plain = &Plain::random(columns, levels, 2, strata, rows);
        let table = plain.coded();
        assert_finds(Class::parity(k), plain, |objective, variables| {
            let meanings = Vec::from_iter(variables.iter().map(|&i| table.meaning_of(i)));
            let is_one = |row: usize, (column, level): (usize, usize)| {
                usize::from(plain.columns[column].1[row]) == level
            };
            let parity =
                |row| meanings.iter().filter(|&&meaning| is_one(row, meaning)).count() as u64 % 2;
            if objective != Objective::Errors || table.strata() > 1 {
                return plain.loss(objective, parity);
            }
            let wrong =
                (0..rows).filter(|&row| parity(row) != u64::from(plain.labels[row])).count();
            wrong.min(rows - wrong) as f64
        });
    }
}

#[test]
fn juntas_match_brute_force() {
    // Columns, k, most levels, classes and strata.
    let shapes = [
        (0, 1, 2, 2, 1),
        (4, 0, 3, 2, 1),
        (20, 1, 4, 3, 2),
        (7, 7, 3, 2, 1),
        (10, 5, 2, 2, 1),
        (18, 3, 3, 2, 1),
        (8, 4, 5, 4, 3),
        (6, 3, 40, 2, 1),
        (35, 2, 3, 2, 2),
    ];
    for ((columns, k, levels, classes, strata), rows) in
        shapes.into_iter().flat_map(|shape| ROWS.map(|rows| (shape, rows)))
    {
        let plain = &Plain::random(columns, levels, classes, strata, rows);
        assert_finds(Class::junta(k), plain, |objective, columns| {
            let cell = |row: usize| {
                columns.iter().fold(0, |cell, &c| 64 * cell + u64::from(plain.columns[c].1[row]))
            };
            plain.loss(objective, cell)
        });
    }
}

#[test]
fn the_best_boolean_concept_makes_the_errors_that_it_claims() {
    let rng = &mut Seed::new(0).rng();
    let sample = Sample::new(Batch::uniform(20, 300, rng), Bits::uniform(300, rng));
    for class in [Class::parity(3), Class::junta(3), Class::tree(3)] {
        let best = Search::new(class).best(&sample, &Control::new()).unwrap();
        assert_eq!(sample.errors(&best.concept), best.errors);
        assert_eq!(best.concept.variables(), best.columns);
    }
}

#[test]
fn progress_adds_up_and_threads_change_nothing() {
    for (class, levels) in
        [(Class::parity(4), 2), (Class::junta(3), 3), (Class::junta(3), 60), (Class::tree(3), 2)]
    {
        let plain = Plain::random(if levels > 3 { 12 } else { 45 }, levels, 2, 1, 700);
        let on_threads = |threads| {
            let control = Control::new();
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let found = pool.install(|| Search::new(class).run(&plain.coded(), &control));
            assert!((control.done() - 1.0).abs() < 1e-6, "{class}: {}", control.done());
            found.unwrap()
        };
        assert_eq!(on_threads(1), on_threads(5));
    }
}

#[test]
fn hopeless_searches_are_refused_with_what_would_fit() {
    let rng = &mut Seed::new(0).rng();
    let sample = Sample::new(Batch::uniform(1000, 1600, rng), Bits::uniform(1600, rng));
    for class in [Class::parity(12), Class::parity(usize::MAX), Class::junta(12)] {
        let message = Search::new(class).best(&sample, &Control::new()).unwrap_err().to_string();
        assert!(message.contains("is the most that fits"), "{message}");
    }
}
