use hardcase_noise::{HardCondition, MatrixError, NoiseMatrix};
use ndarray::{Array2, array};

#[test]
fn bad_arrays_are_refused_by_cause() {
    let refusal = |entries| NoiseMatrix::new(entries).unwrap_err();
    assert_eq!(refusal(Array2::zeros((2, 3))), MatrixError::NotSquare { rows: 2, columns: 3 });
    assert_eq!(refusal(array![[1.0]]), MatrixError::TooFewClasses { classes: 1 });
    assert_eq!(refusal(array![[1.0, 0.0], [0.5, 0.25]]), MatrixError::RowSum { row: 1, sum: 0.75 });
    for bad in [-0.5, f64::NAN, f64::INFINITY] {
        let error = refusal(array![[1.0, 0.0], [bad, 1.5]]);
        assert!(matches!(error, MatrixError::BadEntry { row: 1, column: 0, .. }));
    }
    let empty = NoiseMatrix::from_weights(array![[3.0, 1.0], [0.0, 0.0]]);
    assert_eq!(empty, Err(MatrixError::EmptyRow { row: 1 }));
    assert!(NoiseMatrix::try_from(vec![vec![1.0, 0.0], vec![1.0]]).is_err());
}

#[test]
fn negative_separation_is_reported() {
    let matrix = NoiseMatrix::new(array![[0.25, 0.75], [0.0, 1.0]]).unwrap();
    assert_eq!(matrix.separation(), -0.5);
}

#[test]
fn the_decomposition_equals_the_direct_error_of_every_hypothesis() {
    let condition = HardCondition::equation_1();
    let (matrix, truth) = (condition.matrix(), [0, 0, 1, 2, 2]);
    for code in 0..3usize.pow(5) {
        let predicted: Vec<_> = (0..5).map(|place| code / 3usize.pow(place) % 3).collect();
        let missed = truth.iter().zip(&predicted).map(|(&j, &i)| 1.0 - matrix.entries()[[j, i]]);
        let split = matrix.decompose_labels(&truth, &predicted);
        assert!((split.error() - missed.sum::<f64>() / 5.0).abs() < 1e-15);
        assert!((split.unavoidable - 0.48).abs() < 1e-15);
        assert_eq!(split.excess == 0.0, predicted == truth);
    }
}
