use hardcase_noise::{LiftError, Veronese};
use ndarray::array;

#[test]
fn columns_are_in_scikit_learns_order() {
    // PolynomialFeatures(3).fit_transform([[2, 3, 5]])
    let expected = [1, 2, 3, 5, 4, 6, 10, 9, 15, 25, 8, 12, 20, 18, 30, 50, 27, 45, 75, 125];
    let lifted = Veronese::new(3, 3).unwrap().lift(array![[2.0, 3.0, 5.0]].view()).unwrap();
    assert_eq!(lifted.as_slice().unwrap(), expected.map(f64::from));
}

#[test]
fn a_column_major_table_gives_the_same_lift() {
    let (map, x) = (Veronese::new(2, 3).unwrap(), array![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    assert_eq!(map.lift(x.t()), map.lift(x.t().as_standard_layout().view()));
}

#[test]
fn a_lift_too_large_for_memory_is_refused() {
    for (inputs, degree) in [(200, 6), (usize::MAX, 2), (1, usize::MAX)] {
        assert!(matches!(Veronese::new(inputs, degree), Err(LiftError::TooManyColumns { .. })));
    }
    let map = Veronese::new(20, 6).unwrap();
    assert_eq!(map.columns(), 230_230);
    assert!(map.check_rows(1000).is_ok());
    assert!(map.check_rows(50_000).unwrap_err().to_string().contains("92.1 GB"));
}
