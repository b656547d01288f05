//! The checker on forgeries, and its parts against direct sums.

use faer::Col;
use hardcase_core::{Control, Seed};
use ndarray::{Array2, array};
use rand::RngExt;
use rand_distr::StandardNormal;
use serde_json::{Value, json};

use super::strips::Strips;
use crate::algebra::{dot, normalise};
use crate::certificate::{ErrorCertificate, Quartic};
use crate::{HalfspaceSearch, PointSet};

fn verify(certificate: &Value, set: &PointSet) -> Result<u64, String> {
    let certificate: ErrorCertificate =
        serde_json::from_value(certificate.clone()).map_err(|cause| cause.to_string())?;
    certificate.verify(set, &Control::new()).map_err(|cause| cause.to_string())
}

/// Gaussian points, with a tenth of the labels of the first coordinate's sign flipped.
fn noisy(rows: usize, columns: usize) -> (Array2<f64>, Vec<bool>) {
    let mut rng = Seed::default().rng();
    let points = Array2::<f64>::from_shape_fn((rows, columns), |_| rng.sample(StandardNormal));
    let labels = points.column(0).iter().map(|&x| (x > 0.0) != rng.random_bool(0.1)).collect();
    (points, labels)
}

#[test]
fn each_forged_packing_is_refused_for_its_own_fault() {
    // The best threshold makes one error.
    let points = array![[0.0], [1.0], [2.0], [3.0]];
    let set = PointSet::new(points.view(), &[false, true, false, true]).unwrap();
    let cores = json!([{"right": [0, 1, 2]}, {"right": [1, 2, 3]}, {"right": [1], "wrong": [1]}]);
    let forged = |claim: u64, cores: &Value, cases: Value| {
        verify(
            &json!({"least_errors": claim, "proof": {"cores": {"cores": cores, "cases": cases}}}),
            &set,
        )
    };
    assert_eq!(forged(1, &cores, json!([{"packing": [[0, 1]]}])), Ok(1));
    let (both, none) = (json!({"packing": [[0, 1], [1, 1]]}), json!({"packing": []}));
    for (cases, fault) in [
        (json!([{"packing": [[0, 1]]}]), "claims 2 errors and proves 1"),
        (json!([both]), "row 1 is used more often"),
        (json!([{"packing": [[0, 2]]}]), "row 0 is used more often"),
        (json!([{"packing": [[2, 2]]}]), "does not belong"),
        (json!([{"split": 1}, {"packing": [[0, 1]]}, {"packing": [[0, 1]]}]), "does not belong"),
        (json!([{"split": 1}, {"split": 2}, both]), "a case is missing"),
        (json!([{"split": 1}, none, {"split": 1}, none, none]), "undecided"),
        (json!([none, both]), "a case too many"),
        (json!([{"packing": [[3, 2]]}]), "a core is missing"),
    ] {
        let refusal = forged(2, &cores, cases).unwrap_err();
        assert!(refusal.contains(fault), "{refusal}");
    }
    for rows in [json!([0, 1, 3]), json!([0, 3]), json!([0]), json!([]), json!([0, 1, 4])] {
        assert!(forged(1, &json!([{"right": rows}]), json!([{"packing": [[0, 1]]}])).is_err());
    }
}

#[test]
fn a_core_that_fails_by_the_last_bit_is_refused() {
    let is_accepted = |middle: [f64; 2], rows: &[u32]| {
        let points = array![[0.0, 0.0], [0.75, 0.75], middle, [0.0, 1.0]];
        let set = PointSet::new(points.view(), &[true, true, false, true]).unwrap();
        super::hull::is_core(
            &set,
            &crate::certificate::Core { right: rows.to_vec(), wrong: vec![] },
        )
    };
    let [below, above] = [0.3_f64.next_down(), 0.3_f64.next_up()];
    assert!(is_accepted([0.3, 0.3], &[0, 1, 2]) && !is_accepted([0.3, above], &[0, 1, 2]));
    assert!(is_accepted([0.3, above], &[0, 1, 2, 3]) && !is_accepted([0.3, below], &[0, 1, 2, 3]));
}

/// The numbers of a certificate.
fn numbers(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Number(_) => vec![value],
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(numbers).collect(),
        _ => vec![],
    }
}

#[test]
fn no_change_of_a_proof_or_its_rows_proves_more_errors_than_a_halfspace_makes() {
    for (rows, columns, branches, is_exact) in [(100, 5, 1000, true), (40_000, 2, 0, false)] {
        let (points, labels) = noisy(rows, columns);
        let set = PointSet::new(points.view(), &labels).unwrap();
        let search = HalfspaceSearch {
            branches,
            goal: Some(rows as u64 / 12),
            ..HalfspaceSearch::default()
        };
        let found = search.run(&set, &Control::new()).unwrap();
        assert_eq!(found.certificate.is_exact(), is_exact);
        let honest = json!(found.certificate);
        assert_eq!(verify(&honest, &set), Ok(found.least_errors));

        let separable = Vec::from_iter(points.column(1).iter().map(|&x| x > 0.0));
        assert!(verify(&honest, &PointSet::new(points.view(), &separable).unwrap()).is_err());
        let mut rng = Seed::default().rng();
        for _ in 0..if is_exact { 2000 } else { 40 } {
            let mut forged = honest.clone();
            forged["least_errors"] = json!(found.errors + 1);
            let share = rng.random::<f64>().powi(4);
            for number in numbers(&mut forged["proof"])
                .into_iter()
                .filter(|_| rng.random_bool(share))
                .collect::<Vec<_>>()
            {
                *number = match number.as_u64() {
                    Some(whole) => json!(whole ^ rng.random_range(1..4)),
                    None => json!(
                        number.as_f64().unwrap() * [0.0, -1.0, 2.0, 1e200][rng.random_range(0..4)]
                    ),
                };
            }
            assert!(verify(&forged, &set).is_err());
        }
    }
}

#[test]
fn shifts_that_are_too_small_and_axes_that_are_dependent_are_refused() {
    let (points, labels) = noisy(40_000, 3);
    let set = PointSet::new(points.view(), &labels).unwrap();
    let search = HalfspaceSearch { goal: Some(2000), ..HalfspaceSearch::default() };
    let honest = json!(search.run(&set, &Control::new()).unwrap().certificate);
    for (place, value, fault) in [
        ("ranges/0/shifts/0", json!(-40_000.0), "not positive definite"),
        ("axes/1", honest["proof"]["strips"]["axes"][2].clone(), "dependent"),
        ("slopes/0", json!(1e9), "miss some slopes"),
    ] {
        let mut forged = honest.clone();
        *forged.pointer_mut(&format!("/proof/strips/{place}")).unwrap() = value;
        assert!(verify(&forged, &set).unwrap_err().contains(fault), "{place}");
    }
}

#[test]
fn the_quadratic_form_is_the_sum_of_quartics_that_lie_below_the_errors() {
    let (d, mut rng) = (5, Seed::new(1).rng());
    let (points, labels) = noisy(300, d);
    let counts = Vec::from_iter((0..300).map(|row| row % 3));
    let set = PointSet::new(points.view(), &labels).unwrap().with_counts(&counts).unwrap();
    // With these axes a is y·x₀, and u is y·(x₁, …, 1).
    let axes = Vec::from_iter((0..=d).map(|i| Vec::from_iter((0..=d).map(|j| f64::from(i == j)))));
    let strips = Strips::new(&set, &axes, &[], &Control::new(), &|| Ok(())).unwrap();
    for _ in 0..50 {
        let (depth, coefficients) =
            (rng.random_range(0.001..1.0), [(); 4].map(|()| rng.random_range(-3.0..3.0)));
        let ladder = strips.minorants(&[Quartic { depth, coefficients }]);
        let mut v = Vec::from_iter((0..d).map(|_| rng.random_range(-1.0..1.0)));
        normalise(&mut v);
        let mut sum = 0.0;
        for row in 0..set.rows() {
            let mut u =
                Vec::from_iter(set.point(row)[1..].iter().chain(&[1.0]).map(|x| x * set.sign(row)));
            normalise(&mut u);
            let t = dot(&u, &v);
            let h = t * t - 1.0 / d as f64;
            let value = dot(&ladder[0].coefficients, &[1.0, t, t * t, t * h, h * h]);
            assert!(value <= f64::from(t < -depth));
            sum += value * set.count(row) as f64;
        }
        let pair = |(i, j): (usize, usize)| {
            if i == j { v[i] * v[i] - 1.0 / d as f64 } else { 2_f64.sqrt() * v[i] * v[j] }
        };
        let pairs = (0..d).flat_map(|i| (i..d).map(move |j| (i, j))).map(pair);
        let x = Col::from_iter([1.0].into_iter().chain(v.clone()).chain(pairs));
        assert!((x.transpose() * strips.form([0.0; 2], &ladder).matrix * &x - sum).abs() < 1e-9);
    }
}
