//! The search against brute force, at every instruction set.

use std::collections::HashMap;

use hardcase_core::{Seed, instruction_sets};
use hardcase_cube::{Batch, Bits, Sample};
use rand::RngExt;

use super::*;
use crate::CodedColumn;
use crate::coded::MISSING;

const OBJECTIVES: [Objective; 3] = [Objective::Errors, Objective::Balanced, Objective::Association];

/// A table with ties, gaps and categories, whose labels partly follow its first and last columns.
fn random_table(rows: usize, columns: usize, most_values: u8, seed: Seed) -> CodedTable<'static> {
    let rng = &mut seed.rng();
    let column = |_| {
        let gaps = [0.0, 0.0, 0.2][rng.random_range(0..3)];
        let is_ordered = rng.random_range(0..3) > 0;
        let values =
            rng.random_range(1..=if is_ordered { most_values } else { most_values.min(9) });
        let level = |_| if rng.random_bool(gaps) { values } else { rng.random_range(0..values) };
        let levels = Vec::from_iter((0..rows).map(level));
        let mut column =
            CodedColumn::categories(usize::from(values) + usize::from(gaps > 0.0), levels);
        (column.is_ordered, column.has_gaps) = (is_ordered, gaps > 0.0);
        column
    };
    let columns: Vec<CodedColumn> = (0..columns).map(column).collect();
    let classes = [2, 2, 3, 5][rng.random_range(0..4)];
    let noise = [0.1, 0.5, 1.0][rng.random_range(0..3)];
    let label = |row| match rng.random_bool(noise) {
        true => rng.random_range(0..classes).min(rng.random_range(0..classes)),
        false => (columns[0].value(row) / 4 + columns[columns.len() - 1].value(row) / 3) % classes,
    };
    let labels = (0..rows).map(label).collect();
    let table = CodedTable::new(columns, classes as usize, labels).unwrap();
    let strata = if rng.random_bool(0.2) { 3 } else { 1 };
    table.stratified(&Vec::from_iter((0..rows).map(|_| rng.random_range(0..strata)))).unwrap()
}

/// The leaf to which the tests of the tree at `node` send a row.
fn leaf_of<'a>(node: &'a LevelTree, table: &CodedTable, row: u32) -> &'a LevelTree {
    let Some(split) = &node.split else { return node };
    leaf_of(&split.sides[usize::from(!split.passes(table, row as usize))], table, row)
}

/// Tries every split at every node, with sets of at most 128 rows as masks.
struct BruteForce<'a> {
    table: &'a CodedTable<'a>,
    search: TreeSearch,
    loss: Loss,
    splits: Vec<u128>,
    known: HashMap<(u128, usize), f64>,
}

impl<'a> BruteForce<'a> {
    fn new(table: &'a CodedTable, search: TreeSearch) -> Self {
        let mut splits = Vec::new();
        for column in (0..table.columns()).map(|column| table.column(column)) {
            let rows_where = |test: &dyn Fn(u32) -> bool| {
                (0..table.rows()).map(|row| u128::from(test(column.value(row))) << row).sum()
            };
            let gaps: u128 = rows_where(&|value| value == MISSING);
            splits.push(gaps);
            for own in (0..table.rows()).map(|row| column.value(row)) {
                let passing: u128 = rows_where(&|value| {
                    value == own || (column.is_ordered || column.levels == 2) && value < own
                });
                splits.extend([passing & !gaps, passing | gaps]);
            }
        }
        splits.sort_unstable();
        splits.dedup();
        let loss = Loss::new(search.objective, table.classes(), table.totals());
        Self { table, search, loss, splits, known: HashMap::new() }
    }

    fn per_leaf(&self) -> f64 {
        self.search.penalty * self.table.rows() as f64
    }

    fn least(&mut self, rows: u128, depth: usize) -> f64 {
        if let Some(&least) = self.known.get(&(rows, depth)) {
            return least;
        }
        let counts = self.table.counts((0..128).filter(|row| rows >> row & 1 == 1));
        let mut least = self.loss.of_cell(&counts) + self.per_leaf();
        for i in 0..if depth == 0 { 0 } else { self.splits.len() } {
            let sides = [rows & self.splits[i], rows & !self.splits[i]];
            if sides.iter().all(|side| side.count_ones() as usize >= self.search.min_leaf) {
                least =
                    least.min(self.least(sides[0], depth - 1) + self.least(sides[1], depth - 1));
            }
        }
        self.known.insert((rows, depth), least);
        least
    }

    fn optimum(&mut self, depth: usize) -> f64 {
        self.least((1 << self.table.rows()) - 1, depth)
    }

    /// The loss and penalty of `tree`, from the rows that its tests send to each leaf.
    #[track_caller]
    fn recount(&self, tree: &LevelTree) -> f64 {
        let mut loss = 0.0;
        for leaf in tree.leaves() {
            let reaches = |&row: &u32| std::ptr::eq(leaf_of(tree, self.table, row), leaf);
            let rows = (0..self.table.rows() as u32).filter(reaches);
            assert_eq!(self.table.counts(rows), leaf.counts);
            assert!(leaf.counts.iter().sum::<u32>() as usize >= self.search.min_leaf);
            loss += self.loss.of_cell(&leaf.counts);
        }
        assert!((loss - tree.loss(&self.loss)).abs() < 1e-9 && tree.depth() <= self.search.depth);
        loss + self.per_leaf() * tree.leaves().len() as f64
    }
}

#[track_caller]
fn assert_matches_brute_force(table: &CodedTable, search: TreeSearch) {
    let mut brute = BruteForce::new(table, search);
    let optimum = brute.optimum(search.depth);
    let control = Control::new();
    let found = search.run_on_levels(table, &control).unwrap();
    let cost = brute.recount(&found.roots[0]);
    assert!(
        found.optimal && (cost - optimum).abs() < 1e-7,
        "{cost} is not {optimum}: {search:?} {table:?}"
    );
    if let (Objective::Errors, Some(less)) =
        (search.objective, found.roots[0].depth().checked_sub(1))
    {
        assert!(brute.optimum(less) > optimum + 1e-7, "a shallower tree does as well");
    }
    for level in instruction_sets() {
        assert_eq!(search.run_at(level, table, &control).unwrap(), found);
    }
    let anytime = TreeSearch { anytime: true, ..search }.run_on_levels(table, &control).unwrap();
    assert!(anytime.optimal && (brute.recount(&anytime.roots[0]) - optimum).abs() < 1e-7);
    if search.objective == Objective::Errors && search.depth <= 4 {
        assert_eq!(anytime.roots[0].depth(), found.roots[0].depth());
    }
}

#[test]
fn every_objective_penalty_and_leaf_size_matches_brute_force() {
    // Rows, columns, the most values in a column, and the depth.
    let shapes = [
        (1, 2, 3, 2),
        (100, 4, 60, 1),
        (100, 4, 40, 2),
        (70, 3, 14, 3),
        (33, 3, 9, 4),
        (90, 7, 2, 4),
        (20, 2, 12, 6),
    ];
    for (shape, (rows, columns, values, depth)) in shapes.into_iter().enumerate() {
        for trial in 0..96 {
            let table =
                random_table(rows, columns, values, Seed::new(shape as u128).child(trial as u64));
            let search = TreeSearch {
                objective: OBJECTIVES[trial % 3],
                penalty: [0.0, 0.0, 0.0078125, 0.046875][trial / 3 % 4],
                min_leaf: [1, 4, 1, 11][trial / 12 % 4].min(rows),
                ..TreeSearch::new(depth)
            };
            assert_matches_brute_force(&table, search);
        }
    }
}

#[test]
fn binary_columns_match_brute_force() {
    for (dim, depth) in [(0, 2), (5, 0), (65, 1), (65, 2), (19, 3), (9, 4), (7, 5)] {
        for rows in [1, 31, 63, 64, 65, 127] {
            let rng = &mut Seed::new(dim as u128).child(rows as u64).rng();
            let sample = Sample::new(Batch::uniform(dim, rows, rng), Bits::uniform(rows, rng));
            let table = CodedTable::from(&sample);
            for penalty in [0.0, 0.0078125, 0.015625] {
                assert_matches_brute_force(
                    &table,
                    TreeSearch { penalty, ..TreeSearch::new(depth) },
                );
            }
            let best = Search::new(hardcase_cube::Class::tree(depth))
                .best(&sample, &Control::new())
                .unwrap();
            assert_eq!(sample.errors(&best.concept), best.errors);
        }
    }
}

#[test]
fn a_ranking_holds_the_best_tree_of_each_root_and_depth() {
    for trial in 0..30 {
        let rng = &mut Seed::new(trial).rng();
        let sample = Sample::new(Batch::uniform(8, 100, rng), Bits::uniform(100, rng));
        let table = CodedTable::from(&sample);
        let search =
            TreeSearch { objective: OBJECTIVES[trial as usize % 3], top: 12, ..TreeSearch::new(3) };
        let mut brute = BruteForce::new(&table, search);
        let all = (1 << 100) - 1;
        let mut expected = vec![brute.optimum(0)];
        for split in brute.splits.clone().into_iter().filter(|&split| split != 0 && split != all) {
            let mut best = expected[0];
            for depth in 0..3 {
                let cost = brute.least(split, depth) + brute.least(all & !split, depth);
                expected.extend((cost < best - 1e-7).then_some(cost));
                best = cost;
            }
        }
        expected.sort_by(f64::total_cmp);
        let found = search.run_on_levels(&table, &Control::new()).unwrap();
        assert_eq!(found.roots.len(), expected.len().min(12));
        for (tree, cost) in found.roots.iter().zip(expected) {
            assert!((brute.recount(tree) - cost).abs() < 1e-7);
        }
        let single =
            TreeSearch { top: 1, ..search }.run_on_levels(&table, &Control::new()).unwrap();
        assert_eq!(single.roots[0], found.roots[0]);
    }
}

#[test]
fn threads_change_nothing() {
    let on_threads = |threads, table: &CodedTable, search: TreeSearch| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let control = Control::new();
        let found = pool.install(|| search.run(table, &control)).unwrap();
        assert!((control.done() - 1.0).abs() < 1e-6);
        found
    };
    for (trial, (rows, depth)) in
        [(400, 2), (300, 3), (80, 4), (24, 7)].repeat(6).into_iter().enumerate()
    {
        let table = random_table(rows, 5, 50, Seed::new(9).child(trial as u64));
        let search = TreeSearch {
            objective: OBJECTIVES[trial % 3],
            anytime: true,
            ..TreeSearch::new(depth)
        };
        assert_eq!(on_threads(1, &table, search), on_threads(5, &table, search));
    }
}

#[test]
fn a_search_that_is_stopped_keeps_the_greedy_tree() {
    let table = random_table(120, 6, 60, Seed::new(4));
    let hurried =
        TreeSearch { time_limit: Some(Duration::ZERO), anytime: true, ..TreeSearch::new(3) };
    let found = hurried.run_on_levels(&table, &Control::new()).unwrap();
    let mut brute = BruteForce::new(&table, hurried);
    assert!(!found.optimal && brute.recount(&found.roots[0]) < brute.optimum(1));

    // Until there is a greedy tree, a cancellation leaves nothing to show.
    let cancelled = Control::new();
    cancelled.cancel();
    for search in [hurried, TreeSearch::new(3)] {
        let error = search.run(&table, &cancelled).unwrap_err();
        assert_eq!(error.kind(), hardcase_core::ErrorKind::Cancelled);
    }
}

#[test]
fn a_perfect_greedy_tree_gives_way_to_a_shallower_one() {
    let points = Batch::uniform(12, 100, &mut Seed::new(0).rng());
    let sample = Sample::labelled_by(points, &hardcase_cube::Parity::new([3, 7], false));
    let search = TreeSearch { anytime: true, ..TreeSearch::new(12) };
    let found = search.run(&sample.into(), &Control::new()).unwrap();
    assert_eq!((found.optimal, found.best().tree.columns()), (true, vec![3, 7]));
}

#[test]
fn bad_options_and_tables_are_refused() {
    let table = random_table(10, 2, 5, Seed::new(0));
    let good = TreeSearch::new(2);
    for bad in [
        TreeSearch { penalty: -0.1, ..good },
        TreeSearch { penalty: f64::NAN, ..good },
        TreeSearch { min_leaf: 0, ..good },
        TreeSearch { min_leaf: 11, ..good },
        TreeSearch { top: 0, ..good },
    ] {
        assert!(bad.run(&table, &Control::new()).is_err(), "{bad:?}");
    }
    assert!(CodedTable::new(vec![CodedColumn::categories(1, vec![0])], 2, vec![0, 1]).is_err());
    assert!(CodedTable::new(Vec::new(), 2, vec![2]).is_err());
    assert!(table.stratified(&[0]).is_err());
    let empty =
        CodedTable::new(vec![CodedColumn::categories(3, Vec::new())], 2, Vec::new()).unwrap();
    assert_eq!(good.run(&empty, &Control::new()).unwrap().best().errors, 0);
}
