//! Hull distances against a general solver, and the verdicts.

use hardcase_noise::{Control, Counts, HardCondition, NoiseAudit, NoiseMatrix, NoiseVerdict};
use microlp::{ComparisonOp, OptimizationDirection, Problem};
use ndarray::{Array1, Array2, array};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

fn by_general_solver(matrix: &NoiseMatrix, row: usize) -> f64 {
    let (h, k) = (matrix.entries(), matrix.classes());
    let mut program = Problem::new(OptimizationDirection::Minimize);
    let weights: Vec<_> =
        (0..k).map(|j| program.add_var(0.0, (0.0, f64::from(j != row)))).collect();
    program.add_constraint(weights.iter().map(|&a| (a, 1.0)), ComparisonOp::Eq, 1.0);
    for label in 0..k {
        let uncovered = program.add_var(1.0, (0.0, 1.0));
        let terms = (0..k).map(|j| (weights[j], h[[j, label]])).chain([(uncovered, 1.0)]);
        program.add_constraint(terms, ComparisonOp::Ge, h[[row, label]]);
    }
    program.solve().unwrap().into_solution().unwrap().objective()
}

/// Small whole weights make ties, zeros and equal rows common.
fn random_matrix(k: usize, levels: u32, diagonal: f64, rng: &mut Pcg64) -> NoiseMatrix {
    let mut weights =
        Array2::from_shape_simple_fn((k, k), || f64::from(rng.random_range(0..levels)));
    weights.diag_mut().mapv_inplace(|weight| weight + diagonal);
    NoiseMatrix::from_weights(weights).unwrap()
}

fn verdict(weights: Array2<f64>) -> NoiseVerdict {
    NoiseAudit::new(&NoiseMatrix::from_weights(weights).unwrap()).verdict
}

#[test]
fn distances_agree_with_a_general_solver_and_mixtures_attain_them() {
    let mut rng = Pcg64::seed_from_u64(0);
    for case in 0..240 {
        let k = 2 + case % 23;
        let matrix = random_matrix(k, [2, 3, 1000][case % 3], [1.0, 5.0][case % 2], &mut rng);
        for (row, found) in matrix.hull_distances(&Control::new()).unwrap().into_iter().enumerate()
        {
            assert!(found.exact, "{matrix:?}");
            assert!((found.distance - by_general_solver(&matrix, row)).abs() < 1e-8, "{matrix:?}");
            let mut gap: Array1<f64> = matrix.row(row).to_owned();
            for &(j, weight) in &found.mixture {
                assert!(j != row && weight > 0.0);
                gap.scaled_add(-weight, &matrix.row(j));
            }
            assert!((gap.abs().sum() / 2.0 - found.distance).abs() < 1e-12);
        }
    }
}

#[test]
fn symmetric_noise_has_its_closed_forms() {
    for (k, rate) in [(2, 0.3), (10, 0.8), (60, 0.4), (300, 0.4)] {
        let audit = NoiseAudit::new(&NoiseMatrix::symmetric(k, rate).unwrap());
        let gap = 1.0 - rate * k as f64 / (k - 1) as f64;
        let distances = audit.hull.iter().map(|row| row.distance);
        for measure in distances.chain([audit.separation, audit.smallest_singular_value()]) {
            assert!((measure - gap).abs() < 1e-9, "{measure} is not {gap}");
        }
        assert_eq!(audit.hull.iter().all(|row| row.exact), k <= 200);
        assert_eq!(audit.verdict, NoiseVerdict::Invertible);
    }
}

#[test]
fn a_mixture_is_found_among_many_dense_classes() {
    let mut rng = Pcg64::seed_from_u64(0);
    let mut entries = random_matrix(270, 1000, 1e5, &mut rng).entries().to_owned();
    let mixed = (&entries.row(3) + &entries.row(8)) / 2.0;
    entries.row_mut(269).assign(&mixed);
    let audit = NoiseAudit::new(&NoiseMatrix::new(entries).unwrap());
    assert_eq!((audit.nearest(), audit.hull[269].distance), (Some(269), 0.0));
    assert!(audit.hull.iter().any(|row| !row.exact && row.distance > 0.0));
}

#[test]
fn each_verdict_has_its_matrices() {
    let with_last_row = |a, b, c| verdict(array![[0.6, 0.0, 0.4], [0.0, 0.6, 0.4], [a, b, c]]);
    assert_eq!(with_last_row(0.3, 0.3, 0.4), NoiseVerdict::Hard(HardCondition::equation_1()));
    assert_eq!(with_last_row(0.3, 0.3, 0.400_000_001), NoiseVerdict::NearHard { class: 2 });
    assert_eq!(with_last_row(0.29, 0.29, 0.42), NoiseVerdict::NearHard { class: 2 });
    assert_eq!(with_last_row(0.1, 0.1, 0.8), NoiseVerdict::Invertible);
    // A mixture, but class 2 is mostly labelled 0.
    assert_eq!(with_last_row(0.6, 0.0, 0.4), NoiseVerdict::Undecided);
    // Equal or nearly equal rows leave nothing to learn.
    assert_eq!(verdict(Array2::ones((4, 4))), NoiseVerdict::Undecided);
    assert_eq!(verdict(array![[0.51, 0.49], [0.49, 0.51]]), NoiseVerdict::Invertible);
    // Singular, with every row far from the hull.
    let circulant = Array2::from_shape_fn((4, 4), |(i, j)| [0.4, 0.25, 0.1, 0.25][(4 + j - i) % 4]);
    assert_eq!(verdict(circulant), NoiseVerdict::Undecided);
    for k in [4, 250] {
        let audit = NoiseAudit::new(HardCondition::theorem_6_2(k, 0.02).unwrap().matrix());
        assert!(matches!(audit.verdict, NoiseVerdict::Hard(found) if found.mixed_class() == k - 1));
    }
}

/// A floor that covers 95% fails the first check with probability below 10⁻⁵.
#[test]
fn the_floor_covers_sampling_error_and_no_more() {
    let mut rng = Pcg64::seed_from_u64(0);
    let truth: Vec<_> = (0..1500).map(|row| row % 3).collect();
    let mut within_floor = |matrix: &NoiseMatrix| {
        let within = |_: &usize| {
            let counts = Counts::from_pairs(3, &truth, &matrix.corrupt(&truth, &mut rng));
            let audit = NoiseAudit::of_counts(&counts, &mut rng, &Control::new()).unwrap();
            let floor = audit.floor.unwrap();
            audit.hull[floor.class].distance <= floor.high
        };
        (0..200).filter(within).count()
    };
    assert!((174..200).contains(&within_floor(HardCondition::equation_1().matrix())));
    assert_eq!(within_floor(&NoiseMatrix::symmetric(3, 0.4).unwrap()), 0);
}
