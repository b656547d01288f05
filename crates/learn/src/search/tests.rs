//! Every search against brute force, at every instruction set.

use std::collections::HashMap;

use hardcase_core::instruction_sets;
use hardcase_cube::{Batch, Bits, Function, Marginal, Probability, Product, Seed};
use rand::RngExt;

use super::subsets::{binomial, unrank};
use super::*;

const ROWS: [usize; 8] = [0, 1, 31, 63, 64, 65, 200, 1100];

/// Columns of every bias, constants included, and labels that a few of them partly explain.
fn skewed_sample(dim: usize, rows: usize, seed: Seed) -> Sample {
    let rng = &mut seed.rng();
    let biases = (0..dim).map(|_| {
        Probability::new([0.0, 0.1, 0.5, 0.5, 0.5, 0.8, 1.0][rng.random_range(0..7)]).unwrap()
    });
    let points = Product(biases.collect()).sample(rows, rng);
    let mut labels = Class::junta(dim.min(3)).random(dim, rng).unwrap().eval(&points);
    labels ^= &Bits::biased(rows, Probability::new(0.2).unwrap(), rng);
    Sample::new(points, labels)
}

/// The best `top` standings among all sets of at most `k`, scored by `errors`.
fn brute_force(
    n: usize,
    k: usize,
    top: usize,
    errors: impl Fn(&[usize]) -> usize,
) -> Vec<Standing> {
    let sets = (0..=k.min(n)).flat_map(|size| (0..binomial(n, size)).map(move |rank| (size, rank)));
    let mut all: Vec<_> = sets
        .map(|(size, rank)| Standing { errors: errors(&unrank(n, size, rank)), size, rank })
        .collect();
    all.sort_unstable();
    all.truncate(top);
    all
}

/// Runs the search at every level, whole and in shards, and checks each concept's own errors.
#[track_caller]
fn assert_finds(class: Class, table: &CategoricalSample, top: usize, expected: &[Standing]) {
    for level in instruction_sets() {
        let search = Search { level, ..Search::new(class).top(top) };
        let found = search.run(table, &|_| ()).unwrap();
        assert!(found.iter().all(|c| table.indicators().errors(&c.concept) == c.standing.errors));
        assert_eq!(
            Vec::from_iter(found.iter().map(|c| c.standing)),
            expected,
            "{class} on {} rows",
            table.rows()
        );
        let shard =
            |i| search.shard(Shard::new(i, 3).unwrap()).run(table, &|_| ()).unwrap().remove(0);
        assert_eq!((0..3).map(shard).min_by_key(|c| c.standing).as_ref(), found.first());
    }
}

#[test]
fn ranks_number_the_sets_in_colexicographic_order() {
    let masks = (0u32..1 << 9).filter(|mask| mask.count_ones() == 4);
    for (mask, rank) in masks.zip(0..) {
        let set: Vec<usize> = (0..9).filter(|i| mask >> i & 1 == 1).collect();
        assert_eq!((subsets::rank(set.clone(), 0), unrank(9, 4, rank)), (rank, set));
    }
}

#[test]
fn parities_match_brute_force() {
    let shapes =
        [(0, 2), (1, 1), (5, 0), (9, 9), (15, 15), (19, 5), (24, 4), (41, 3), (65, 2), (63, 1)];
    for ((dim, k), rows) in shapes.into_iter().flat_map(|shape| ROWS.map(|rows| (shape, rows))) {
        let sample = skewed_sample(dim, rows, Seed::new(dim as u128).child(rows as u64));
        let expected = brute_force(dim, k, 7, |set| {
            let wrong = sample.errors(&hardcase_cube::Parity::new(set.to_vec(), false));
            wrong.min(rows - wrong)
        });
        assert_finds(Class::parity(k), &sample.clone().into(), 7, &expected);

        // The search picks the quicker method, so run each one by name too.
        let context = Context { top: 7, ..Context::quiet(k.min(dim)) };
        let enumerated = dispatch!(Level::new(), simd => parity::search(simd, &sample, &context));
        assert_eq!(enumerated.overall(), expected);
        if dim <= 19 {
            let transformed =
                dispatch!(Level::new(), simd => transform::search(simd, &sample, &context));
            assert_eq!(transformed.overall(), expected);
        }
    }
}

#[test]
fn juntas_match_brute_force() {
    let shapes = [
        (0, 1, 2),
        (4, 0, 3),
        (20, 1, 4),
        (7, 7, 3),
        (12, 5, 2),
        (18, 3, 5),
        (33, 2, 2),
        (65, 2, 3),
    ];
    for ((n, k, most_levels), rows) in
        shapes.into_iter().flat_map(|shape| ROWS.map(|rows| (shape, rows)))
    {
        let rng = &mut Seed::new(n as u128).child(rows as u64).rng();
        let columns: Vec<(usize, Vec<u8>)> = (0..n)
            .map(|_| {
                let levels = rng.random_range(1..=most_levels);
                (usize::from(levels), (0..rows).map(|_| rng.random_range(0..levels)).collect())
            })
            .collect();
        let labels = Bits::biased(rows, Probability::new(0.4).unwrap(), rng);
        let expected = brute_force(n, k, 7, |set| {
            let mut cells: HashMap<u64, [usize; 2]> = HashMap::new();
            for row in 0..rows {
                let cell = set.iter().fold(0, |cell, &c| 8 * cell + u64::from(columns[c].1[row]));
                cells.entry(cell).or_default()[usize::from(labels.get(row))] += 1;
            }
            cells.values().map(|counts| counts[0].min(counts[1])).sum()
        });
        assert_finds(
            Class::junta(k),
            &CategoricalSample::new(&columns, labels).unwrap(),
            7,
            &expected,
        );
    }
}

fn least_tree_errors(sample: &Sample, rows: &Bits, depth: usize) -> usize {
    let within = |mut column: Bits| {
        column &= rows;
        column
    };
    let ones = within(sample.labels().clone()).count_ones();
    let split = |i| {
        let column = sample.points().column(i);
        [!column.clone(), column]
            .map(|side| least_tree_errors(sample, &within(side), depth - 1))
            .iter()
            .sum()
    };
    (0..if depth > 0 { sample.dim() } else { 0 })
        .map(split)
        .fold(ones.min(rows.count_ones() - ones), usize::min)
}

#[test]
fn trees_match_brute_force() {
    let shapes = [(0, 2), (5, 0), (65, 1), (65, 2), (19, 3), (9, 4), (7, 5)];
    for ((dim, depth), rows) in shapes.into_iter().flat_map(|shape| ROWS.map(|rows| (shape, rows)))
    {
        let seed = Seed::new(dim as u128).child(rows as u64);
        let noise = Sample::new(
            Batch::uniform(dim, rows, &mut seed.rng()),
            Bits::uniform(rows, &mut seed.child(0).rng()),
        );
        for sample in [skewed_sample(dim, rows, seed), noise] {
            let expected = least_tree_errors(&sample, &Bits::repeat(true, rows), depth);
            for level in instruction_sets() {
                let search = Search { level, ..Search::new(Class::tree(depth)) };
                let ranked = search.top(4).run(&sample.clone().into(), &|_| ()).unwrap();
                assert_eq!(ranked[0], search.best(&sample).unwrap());
                assert_eq!(ranked[0].standing.errors, expected, "depth {depth} on {rows} rows");
                for Candidate { concept, standing, .. } in ranked {
                    assert_eq!(sample.errors(&concept), standing.errors);
                    assert!(matches!(concept, Concept::Tree(tree) if tree.depth() <= depth));
                }
            }
        }
    }
}

#[test]
fn progress_adds_up_and_threads_change_nothing() {
    let table = skewed_sample(45, 700, Seed::new(0)).into();
    for class in [Class::parity(4), Class::junta(3), Class::tree(4)] {
        let on_threads = |threads| {
            let done = std::sync::Mutex::new(0.0);
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let found = pool
                .install(|| Search::new(class).run(&table, &|step| *done.lock().unwrap() += step));
            assert!((done.into_inner().unwrap() - 1.0).abs() < 1e-6, "{class}");
            found.unwrap()
        };
        assert_eq!(on_threads(1), on_threads(5));
    }
}

#[test]
fn hopeless_searches_are_refused_with_what_would_fit() {
    let rng = &mut Seed::new(0).rng();
    let sample = Sample::new(Batch::uniform(1000, 1600, rng), Bits::uniform(1600, rng));
    for class in [Class::parity(12), Class::parity(usize::MAX), Class::junta(12), Class::tree(12)] {
        let message = Search::new(class).best(&sample).unwrap_err().to_string();
        assert!(message.contains("is the most that fits"), "{message}");
    }
    let narrow = Sample::new(Batch::uniform(16, 6400, rng), Bits::uniform(6400, rng));
    assert!(Search::new(Class::tree(16)).estimate(&narrow.into()).is_err());
}
