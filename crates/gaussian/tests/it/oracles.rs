use hardcase_gaussian::noise::NoiseMatrix;
use hardcase_gaussian::query::statistical::{Adversarial, Push};
use hardcase_gaussian::query::{ExampleOracle, Metered, Risk, SqOracle, Tolerance};
use hardcase_gaussian::{
    Denoised, ExampleStream, HiddenDirection, IntervalRule, SampledStat, Seed, Stat, Steps,
    TestFunction,
};
use ndarray::{ArrayView1, array};

use crate::{assert_mean, assert_refused, mixed_class_first, three_classes};

fn planted() -> HiddenDirection {
    HiddenDirection::new(three_classes(1.0, 0.05, 1), &[1.0, 0.0]).unwrap()
}

#[test]
fn exact_errors_agree_with_sampled_ones() {
    let family = mixed_class_first(1.0, 0.05, 1);
    let planted = HiddenDirection::new(family.clone(), &[1.0, 0.0]).unwrap();
    assert!((planted.error(&planted.truth()) - family.opt()).abs() < 1e-13);
    for source in [planted, HiddenDirection::null(family.clone(), 2).unwrap()] {
        assert!(
            (source.error(&IntervalRule::constant(0, 2)) - source.constant_error()).abs() < 1e-13
        );
        let sample = source.sample(Seed::new(1), 0..400_000).unwrap();
        for direction in [[1.0, 0.02], [1.0, 0.2], [-1.0, 0.0], [0.0, 1.0]] {
            let rule = IntervalRule::along(&family, &direction).unwrap();
            let predictions = rule.predict(sample.points.view());
            assert_mean(
                predictions.iter().zip(&sample.labels).map(|(h, y)| h != y),
                source.error(&rule),
            );
        }
    }
}

#[test]
fn the_adversary_stays_within_tolerance() {
    let source = planted();
    let query = source.truth().mistakes(3);
    let answer = |oracle: &mut dyn SqOracle<Steps>, tau| {
        oracle.expect(&query, Tolerance::new(tau).unwrap()).unwrap()
    };
    let exact = answer(&mut Stat::exact(&source), 0.01);
    for (push, expected) in [(Push::Down, exact - 0.01), (Push::Up, exact + 0.01)] {
        assert_eq!(answer(&mut Adversarial::new(Stat::exact(&source), push), 0.01), expected);
    }
    assert_eq!(answer(&mut Stat::nearest_null(&source), 0.01), exact + 0.01);
    let null = HiddenDirection::null(source.family().clone(), 2).unwrap();
    assert_eq!(answer(&mut Stat::nearest_null(&source), 0.9), null.expectation(&query));
}

#[test]
fn the_sampled_oracle_takes_any_bounded_function() {
    let source = planted();
    let tolerance = Tolerance::new(0.02).unwrap();
    let mut examples = Metered::new(ExampleStream::new(&source, Seed::new(2)));
    let mut oracle = SampledStat::new(&mut examples, Risk::new(1e-9).unwrap());
    let closure = |x: ArrayView1<f64>, y: usize| f64::from(x[0] >= -0.1 && y == 0);
    let steps =
        Steps::new(&[1.0, 0.0], vec![-0.1], array![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0]]).unwrap();
    assert!(
        (oracle.expect(&closure, tolerance).unwrap() - source.expectation(&steps)).abs() < 0.02
    );
    assert_eq!(examples.spent().examples, (2.0 * 4e9f64.ln() / 0.02f64.powi(2)).ceil() as usize);

    let mut oracle = SampledStat::new(examples, Risk::new(0.1).unwrap());
    assert!(oracle.expect(&|x: ArrayView1<f64>, _: usize| x[1], tolerance).is_err());
}

#[test]
fn examples_do_not_depend_on_the_batches() {
    let source = planted();
    let mut stream = ExampleStream::new(&source, Seed::new(3));
    let labels = [stream.draw(3).unwrap().labels, stream.draw(4000).unwrap().labels].concat();
    assert_eq!(labels, source.sample(Seed::new(3), 0..4003).unwrap().labels);
}

#[test]
fn malformed_queries_are_refused() {
    assert!(Steps::new(&[1.0], vec![0.0], array![[0.0], [1.5]]).is_err());
    assert!(Steps::new(&[1.0], vec![1.0, 0.0], array![[0.0], [1.0], [0.0]]).is_err());
    assert!(Steps::new(&[1.0], vec![], array![[0.0], [1.0]]).is_err());
    let wrong_dim = IntervalRule::constant(0, 5).mistakes(3);
    assert!(Stat::exact(&planted()).expect(&wrong_dim, Tolerance::new(0.1).unwrap()).is_err());
}

#[test]
fn denoised_answers_are_those_of_the_true_classes() {
    let noise =
        NoiseMatrix::new(array![[0.6, 0.0, 0.4], [0.0, 0.6, 0.4], [0.25, 0.25, 0.5]]).unwrap();
    let noisy = planted().with_noise(noise.clone()).unwrap();
    let clean = planted().with_noise(NoiseMatrix::identity(3)).unwrap();
    let values = array![[-1.0, -1.0, 1.0], [-1.0, 0.5, 1.0], [0.0, -0.3, 0.8]];
    let query = Steps::new(&[1.0, 0.1], vec![-0.5, 0.4], values).unwrap();
    let truth = clean.expectation(&query);
    let tolerance = Tolerance::new(0.1).unwrap();
    assert!((noisy.expectation(&query) - truth).abs() > 0.1);

    // The inner oracle's whole tolerance becomes exactly the outer one.
    let mut worst = Denoised::new(Adversarial::new(Stat::exact(&noisy), Push::Up), &noise).unwrap();
    assert!((worst.expect(&query, tolerance).unwrap() - truth - 0.1).abs() < 1e-12);

    let sampled =
        SampledStat::new(ExampleStream::new(&noisy, Seed::new(1)), Risk::new(1e-9).unwrap());
    let mut oracle = Denoised::new(sampled, &noise).unwrap();
    let answer = oracle.expect(&query as &dyn TestFunction, tolerance).unwrap();
    assert!((answer - truth).abs() <= 0.1);

    assert_refused(Denoised::new((), planted().noise()), "singular");
}
