//! False alarms and power of the significance test. Each check of a rate fails for a correct test
//! with probability at most 10⁻⁶.

use hardcase_cube::{
    Batch, Bits, Class, Function, Marginal, Parity, Probability, Product, Sample, Seed, TruthTable,
};
use hardcase_learn::{Copies, Method, Search, Significance, SignificanceTest};
use hardcase_query::{Rate, Risk};
use rand::{Rng, RngExt};
use rayon::prelude::*;

const CLASSES: [Class; 3] = [Class::parity(3), Class::junta(2), Class::tree(2)];

fn test(class: Class, sample: Sample, level: f64, seed: Seed) -> Significance {
    SignificanceTest::new(Search::new(class), Risk::new(level).unwrap(), seed)
        .run(&sample.into(), &|_| ())
        .unwrap()
}

/// The interval for how often `class` finds structure in the tables that `make` draws.
fn structure_rate(
    class: Class,
    level: f64,
    trials: u64,
    make: impl Fn(&mut dyn Rng) -> Sample + Sync,
) -> (f64, f64) {
    let run = |i| {
        test(class, make(&mut Seed::new(0).child(i).rng()), level, Seed::new(1).child(i)).structure
    };
    let rate: Rate = (0..trials).into_par_iter().map(run).collect::<Vec<_>>().into_iter().collect();
    println!("{class}: {rate:?}");
    rate.interval(Risk::new(1e-6).unwrap()).into_inner()
}

fn coins(len: usize, p: f64, rng: &mut dyn Rng) -> Bits {
    Bits::biased(len, Probability::new(p).unwrap(), rng)
}

fn noisy(points: Batch, target: &dyn Function, noise: f64, rng: &mut dyn Rng) -> Sample {
    let mut labels = target.eval(&points);
    labels ^= &coins(points.len(), noise, rng);
    Sample::new(points, labels)
}

/// Rare ones, with each column a noisy copy of the one before.
fn skewed_and_correlated(dim: usize, rows: usize, rng: &mut dyn Rng) -> Batch {
    let mut column = coins(rows, 0.03, rng);
    let next = |_| {
        column ^= &coins(rows, 0.02, rng);
        column.clone()
    };
    Batch::from_columns(rows, (0..dim).map(next))
}

#[test]
fn false_alarms_stay_within_the_level() {
    for class in CLASSES {
        for positives in [0.5, 0.05] {
            let uniform =
                |rng: &mut dyn Rng| noisy(Batch::uniform(16, 200, rng), &false, positives, rng);
            let skewed = |rng: &mut dyn Rng| {
                noisy(skewed_and_correlated(16, 200, rng), &false, positives, rng)
            };
            assert!(structure_rate(class, 0.05, 1500, uniform).0 <= 0.05);
            assert!(structure_rate(class, 0.05, 1500, skewed).0 <= 0.05);
        }
    }
}

#[test]
fn pasted_noise_is_not_structure() {
    for class in CLASSES {
        for (dim, rows, positives) in [(20, 150, 0.5), (20, 150, 0.1), (8, 200, 0.5), (6, 200, 0.5)]
        {
            let evenly: fn(usize, &mut dyn Rng) -> usize = |_, _| 4;
            let unevenly: fn(usize, &mut dyn Rng) -> usize = |_, rng| rng.random_range(1..12);
            let a_few: fn(usize, &mut dyn Rng) -> usize = |row, _| if row < 4 { 25 } else { 1 };
            for times in [evenly, unevenly, a_few] {
                let pasted = |rng: &mut dyn Rng| {
                    let base = noisy(Batch::uniform(dim, rows, rng), &false, positives, rng);
                    base.gather(&Vec::from_iter(
                        (0..rows).flat_map(|row| vec![row; times(row, rng)]),
                    ))
                };
                assert!(
                    structure_rate(class, 0.01, 800, pasted).0 <= 0.01,
                    "{dim} columns, {rows} rows"
                );
            }
        }
    }
}

#[test]
fn pasted_noise_on_a_handful_of_distinct_rows_is_not_structure() {
    for dim in [2, 3, 4] {
        let table_and_a_row: fn(&Sample) -> Vec<Sample> =
            |base| vec![base.clone(), base.clone(), base.slice(7..8)];
        let first_half: fn(&Sample) -> Vec<Sample> = |base| vec![base.slice(0..100)];
        let positives: fn(&Sample) -> Vec<Sample> = |base| vec![base.select(base.labels()); 3];
        for again in [table_and_a_row, first_half, positives] {
            let pasted = |rng: &mut dyn Rng| {
                let base = noisy(Batch::uniform(dim, 200, rng), &false, 0.3, rng);
                Sample::concat(dim, &[vec![base.clone()], again(&base)].concat())
            };
            assert!(structure_rate(Class::junta(2), 0.01, 1000, pasted).0 <= 0.01, "{dim} columns");
        }
    }
}

#[test]
fn few_distinct_rows_with_independent_labels_keep_their_power() {
    let pair = Parity::new([0, 1], false);
    // No concept of these classes explains all of a majority of five.
    let majority = TruthTable::from_fn(5, |x| x.count_ones() >= 3).unwrap();
    for class in CLASSES {
        for (dim, target) in [(2, &pair as &dyn Function), (3, &pair), (6, &pair), (5, &majority)] {
            let marginal = Product(vec![Probability::new(0.4).unwrap(); dim]);
            let drawn = |rng: &mut dyn Rng| noisy(marginal.sample(2000, rng), target, 0.25, rng);
            assert!(structure_rate(class, 0.01, 300, drawn).0 >= 0.85, "{dim} columns");
        }
    }
}

#[test]
fn pasted_structure_is_found_on_the_distinct_rows() {
    let rng = &mut Seed::new(0).rng();
    let base = noisy(Batch::uniform(40, 300, rng), &Parity::new([3, 9, 30], false), 0.1, rng);
    let found = test(
        Class::parity(3),
        Sample::concat(40, &[base.clone(), base.clone()]),
        0.01,
        Seed::new(0),
    );
    assert!(found.structure);
    assert_eq!(found.copies, Some((Copies::Distinct, 300)));
    assert_eq!(found.top[0].standing.errors, 2 * base.errors(&Parity::new([3, 9, 30], false)));
}

#[test]
fn permutations_find_what_the_union_bound_cannot() {
    // The 2⁶⁴ functions of six columns often swamp the exact tail here, and power would then be lost.
    let planted = |rng: &mut dyn Rng| {
        noisy(Batch::uniform(7, 400, rng), &Parity::new(0..6, false), 0.26, rng)
    };
    let by_permutations = |i| {
        let found = test(Class::junta(6), planted(&mut Seed::new(i).rng()), 0.01, Seed::new(i));
        found.structure && matches!(found.evidence.method, Method::Permutations { .. })
    };
    let rate: Rate = (0..60).map(by_permutations).collect();
    println!("{rate:?}");
    assert!(
        rate.lower_bound(Risk::new(1e-6).unwrap()) > 0.01,
        "{rate:?} is no better than the level"
    );
}

#[test]
fn a_perfect_parity_has_its_closed_form_p_value() {
    let sample = Sample::labelled_by(Batch::counting(5, 0..32), &Parity::new(0..5, false));
    // Half the level, 5 sizes, 2 parities of this size, and 1 in C(32, 16) labellings.
    let expected = 2.0 * 5.0 * 2.0 / 601_080_390.0;
    let found = test(Class::parity(5), sample, 0.01, Seed::new(0));
    assert!((found.evidence.p_value() / expected - 1.0).abs() < 1e-9);
}
