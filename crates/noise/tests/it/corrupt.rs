//! Named families, and the noise that they deliver.

use hardcase_noise::{Counts, FamilyError, NoiseMatrix};
use ndarray::array;
use rand::SeedableRng;
use rand_pcg::Pcg64;

fn corrupt(matrix: &NoiseMatrix, labels: &[usize], threads: usize) -> Vec<usize> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| matrix.corrupt(labels, &mut Pcg64::seed_from_u64(0)))
}

/// By Hoeffding's bound, one of these checks fails on at most one seed in 10⁹.
#[track_caller]
fn assert_rate(hits: u64, trials: u64, p: f64) {
    let slack = if p == 0.0 { 0.0 } else { ((2e9f64).ln() / (2.0 * trials as f64)).sqrt() };
    assert!((hits as f64 / trials as f64 - p).abs() <= slack, "{hits}/{trials} is not {p}");
}

#[test]
fn every_entry_is_delivered_and_neighbours_are_independent() {
    let entries = array![
        [0.6, 0.0, 0.39, 0.01],
        [0.0, 1.0, 0.0, 0.0],
        [0.25, 0.25, 0.25, 0.25],
        [0.7, 0.1, 0.2, 0.0]
    ];
    let matrix = NoiseMatrix::new(entries.clone()).unwrap();
    let truth: Vec<_> = (0..2_000_000).map(|row| row % 4).collect();
    let noisy = corrupt(&matrix, &truth, 2);
    for (&count, &p) in Counts::from_pairs(4, &truth, &noisy).entries().iter().zip(&entries) {
        assert_rate(count, 500_000, p);
    }
    let both = noisy.chunks(4).filter(|four| four[2] == 0 && four[3] == 0).count();
    assert_rate(both as u64, 500_000, 0.25 * 0.7);
}

#[test]
fn the_rate_holds_with_many_classes_and_few_labels_of_each() {
    let truth: Vec<_> = (0..20_000).map(|row| row % 120).collect();
    let noisy = corrupt(&NoiseMatrix::symmetric(120, 0.2).unwrap(), &truth, 1);
    assert_rate(truth.iter().zip(&noisy).filter(|(a, b)| a != b).count() as u64, 20_000, 0.2);
}

#[test]
fn a_seed_fixes_the_labels_at_any_thread_count_and_length() {
    let (matrix, truth) = (NoiseMatrix::symmetric(5, 0.5).unwrap(), vec![2; 200_000]);
    let noisy = corrupt(&matrix, &truth, 1);
    assert_eq!(noisy, corrupt(&matrix, &truth, 3));
    assert_eq!(noisy[..70_000], corrupt(&matrix, &truth[..70_000], 2));
}

#[test]
fn families_parse_or_say_why_not() {
    let parse = |text: &str| text.parse::<NoiseMatrix>();
    assert_eq!(parse("symmetric:3:0.5").unwrap().row(1), array![0.25, 0.5, 0.25]);
    assert_eq!(parse("mnist:25%").unwrap().entries()[[7, 1]], 0.25);
    assert_eq!(parse("cifar100:0.25").unwrap().entries()[[9, 5]], 0.25);
    assert_eq!(parse("pair:10:40"), Err(FamilyError::Rate(40.0)));
    assert_eq!(parse("pair:1000000:0.1"), Err(FamilyError::Classes(1_000_000)));
    for text in ["pair:10", "pair:x:0.1", "mnist:10:0.1", "other:3:0.1", "symmetric"] {
        assert_eq!(parse(text), Err(FamilyError::Unknown));
    }
}
