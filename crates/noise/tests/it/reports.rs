//! Each report makes a short snapshot.

use hardcase_noise::*;
use ndarray::{Array2, array};

#[test]
fn an_audit() {
    let counts = Counts::new(array![[60, 0, 40], [0, 60, 40], [29, 29, 42]]);
    let counted = NoiseAudit::of_counts(&counts, &mut Seed::new(0).rng(), &Control::new()).unwrap();
    let exact = NoiseAudit::new(HardCondition::equation_1().matrix());
    insta::assert_snapshot!(format!("{exact}\n\n{counted}"));
    let invertible = NoiseAudit::new(&NoiseMatrix::identity(2));
    insta::assert_json_snapshot!(invertible);
}

#[test]
fn an_estimate_a_fit_and_its_error() {
    // Class 0 is on the left, and every fourth of its labels has been flipped.
    let truth: Vec<_> = (0..800).map(|row| row / 400).collect();
    let x = Array2::from_shape_fn((800, 1), |(row, _)| truth[row] as f64);
    let y: Vec<_> = (0..800).map(|row| truth[row].max(usize::from(row % 4 == 0))).collect();
    let (settings, control) = (Softmax::default(), &Control::new());
    let folds = Folds::new(&y, 2, None, Seed::new(0)).unwrap();
    let estimate = NoiseEstimate::from_features(&settings, &x.view(), &folds, control).unwrap();
    let noise = NoiseMatrix::new(array![[0.75, 0.25], [0.0, 1.0]]).unwrap();
    let trained = settings.train(&x.view(), &y, Loss::Forward(&noise), control).unwrap();
    let error = noise.decompose_labels(&truth, &trained.classifier.predict(x.view()));
    insta::assert_snapshot!(format!("{estimate}\n\n{trained}\n{error}"));
}
