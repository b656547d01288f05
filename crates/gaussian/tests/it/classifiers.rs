use hardcase_gaussian::noise::NoiseMatrix;
use hardcase_gaussian::{HiddenDirection, Polynomials, Scored, Seed};
use ndarray::ArrayView1;

use crate::{assert_refused, mixed_class_first, three_classes};

#[test]
fn rule_polynomials_and_linear_classifier_give_the_sampled_classes() {
    // With ξ this small, weights of the polynomials as the paper writes them lose the classes.
    let cases = [
        (three_classes(1.0, 1e-12, 0), 20),
        (three_classes(1.0, 1e-10, 1), 6),
        (mixed_class_first(0.5, 1e-8, 2), 3),
    ];
    for (family, dim) in cases {
        let source = HiddenDirection::random(family.clone(), dim, Seed::new(1)).unwrap();
        let v = source.direction().unwrap();
        let sample = source.sample(Seed::new(2), 0..3000).unwrap();
        assert_eq!(source.truth().predict(sample.points.view()), sample.truth);

        let polynomials = Polynomials::new(&family);
        assert_eq!(polynomials.degree(), 4 * family.bases().combs().unwrap().m() + 2);
        let along = sample.points.dot(&ArrayView1::from(v));
        assert_eq!(along.mapv(|z| polynomials.class_at(z)).to_vec(), sample.truth);

        let linear = polynomials.lift(v).unwrap();
        assert_eq!(
            linear.predict(linear.map().lift(sample.points.view()).unwrap().view()),
            sample.truth
        );
    }
}

#[test]
fn a_lift_too_large_for_memory_is_refused() {
    let polynomials = Polynomials::new(&three_classes(1.0, 1e-3, 1));
    assert_refused(polynomials.lift(&[1.0; 200]), "too large");
}

#[test]
fn a_score_is_the_expected_error_over_the_noise() {
    let noise = three_classes(1.0, 0.01, 0).matrix().clone();
    let score = Scored::new(&noise, 0.5, &[0, 1, 2, 2], &[0, 2, 0, 2]).unwrap();
    assert!((score.error - (0.4 + 0.6 + 0.7 + 0.6) / 4.0).abs() < 1e-15);
    assert!((score.excess - (0.2 + 0.1) / 4.0).abs() < 1e-15);
    assert_eq!(score.clean_error, 0.5);

    let identity = NoiseMatrix::identity(2);
    let score = |truth, predictions| Scored::new(&identity, 0.0, truth, predictions);
    assert_refused(score(&[0, 1], &[0]), "1 predictions for 2 test rows");
    assert_refused(score(&[0, 1], &[0, 2]), "row 1 is given class 2");
    assert_refused(score(&[], &[]), "at least 1");
}
