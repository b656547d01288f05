use hardcase_noise::{HardCondition, NoiseMatrix, Violation};
use ndarray::{Array2, array};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

fn find(entries: Array2<f64>) -> Result<HardCondition, Violation> {
    HardCondition::find(&NoiseMatrix::new(entries).unwrap())
}

#[track_caller]
fn assert_weights(found: &HardCondition, expected: &[f64]) {
    let close = found.weights().iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12);
    assert!(close, "{:?} is not {expected:?}", found.weights());
}

#[test]
fn the_mixed_row_may_be_anywhere() {
    let found = find(array![[0.4, 0.3, 0.3], [0.4, 0.6, 0.0], [0.4, 0.0, 0.6]]).unwrap();
    assert_eq!(found.mixed_class(), 0);
    assert_weights(&found, &[0.0, 0.5, 0.5]);
    assert!((found.gain() - 0.2).abs() < 1e-12);
}

#[test]
fn planted_mixtures_are_recovered_in_dense_matrices() {
    let mut rng = Pcg64::seed_from_u64(0);
    for k in [4, 5, 10, 40, 100] {
        let mut h = Array2::from_shape_fn((k, k), |(i, j)| {
            rng.random::<f64>() / k as f64 + if j == k - 1 { 2.0 } else { 3.0 * f64::from(i == j) }
        });
        h = NoiseMatrix::from_weights(h).unwrap().entries().to_owned();
        let mut a = ndarray::Array1::from_shape_fn(k, |j| {
            f64::from(j < k - 1) * rng.random_range(1.0..1.5)
        });
        a /= a.sum();
        let mixture = a.dot(&h);
        h.row_mut(k - 1).assign(&mixture);
        assert_weights(&find(h).unwrap(), &a.to_vec());
    }
}

#[test]
fn each_violation_is_named() {
    assert_eq!(find(Array2::eye(3)), Err(Violation::NoMixture));
    let flipped = array![[0.4, 0.6], [0.0, 1.0]];
    assert_eq!(find(flipped), Err(Violation::NegativeSeparation { class: 0, label: 1 }));
    let equal_rows = array![[0.5, 0.5], [0.5, 0.5]];
    assert_eq!(find(equal_rows), Err(Violation::NothingToLearn { class: 1 }));
    let singular = Array2::from_shape_fn((4, 4), |(i, j)| [0.4, 0.25, 0.1, 0.25][(4 + j - i) % 4]);
    assert_eq!(find(singular), Err(Violation::NoMixture));
}

#[test]
fn nearly_a_mixture_is_not_a_mixture() {
    // Within the solver's own tolerance, and between the other rows in every column.
    let (low, high) = (0.25 - 1e-10, 0.4 + 1e-10);
    let nearly = array![[0.6, 0.05, 0.35], [0.1, 0.45, 0.45], [0.35, low, high]];
    assert_eq!(find(nearly), Err(Violation::NoMixture));
    assert!(find(array![[0.6, 0.05, 0.35], [0.1, 0.45, 0.45], [0.35, 0.25, 0.4]]).is_ok());
}

#[test]
fn theorem_6_2_has_stochastic_rows_and_the_corrected_separation() {
    for (classes, zeta) in [(3, 0.05), (3, 0.16), (10, 0.001), (300, 1e-5)] {
        let (k, built) = (classes as f64, HardCondition::theorem_6_2(classes, zeta).unwrap());
        let separation = (zeta * k / (k - 1.0)).min((k - 2.0) / k - 2.0 * zeta);
        assert!((built.matrix().separation() - separation).abs() < 1e-15);
        assert_weights(&HardCondition::find(built.matrix()).unwrap(), built.weights());
    }
    for (classes, zeta) in [(2, 0.1), (3, 0.0), (4, 0.25), (3, f64::NAN), (usize::MAX, 0.1)] {
        assert!(HardCondition::theorem_6_2(classes, zeta).is_err());
    }
}
