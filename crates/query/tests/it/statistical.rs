//! The SQ and MQ-SQ oracles against sums over the cube, one point at a time.

use std::sync::Arc;

use hardcase_query::cube::*;
use hardcase_query::statistical::*;
use hardcase_query::*;

const DIM: usize = 8;

fn tolerance(value: f64) -> Tolerance {
    Tolerance::new(value).unwrap()
}

fn target() -> Concept {
    Class::tree(3).random(DIM, &mut Seed::new(5).rng()).unwrap()
}

fn skewed() -> Product {
    Product((0..DIM).map(|i| Probability::new(0.2 + 0.08 * i as f64).unwrap()).collect())
}

fn tests() -> Vec<Test> {
    vec![
        Test::Constant(0.75),
        Test::accepts(Parity::new([0, 4], true)),
        Test::Rejects(Arc::new(target())),
        Test::Polynomial(Polynomial::character([1, 2, 7]).affine(0.25, 0.5)),
        Test::opaque(|points| points.points().map(|x| x.mean()).collect()),
    ]
}

/// x ↦ x + 1 modulo 2ⁿ.
fn successor(points: &Batch) -> Batch {
    Batch::from_rows(
        DIM,
        points.len(),
        &Vec::from_iter(points.to_rows().iter().map(|x| (x + 1) % 256)),
    )
}

/// Asks all five types for each test and permutation, and returns the largest error.
fn largest_error(oracle: &mut dyn MqSqOracle, marginal: &dyn Marginal, tau: f64) -> f64 {
    let subcube = Conjunction::new([(0, true), (3, false)]);
    let cube = Batch::counting(DIM, 0..256);
    let masses = |marginal: &dyn Marginal| Vec::from_iter(cube.points().map(|x| marginal.mass(&x)));
    let chosen = [
        (
            Distribution::subcube(DIM, subcube.clone()).unwrap(),
            subcube.eval(&cube).iter().map(|inside| f64::from(inside) / 64.0).collect(),
        ),
        (Distribution::any(skewed()), masses(&skewed())),
    ];
    let shift = |delta: u64| Permutation::shift(Bits::from_words(DIM, vec![delta])).unwrap();
    let permutations = [
        (shift(0b0110_0110), (|x| x ^ 0b0110_0110) as fn(usize) -> usize),
        (shift(0b1000_1001), |x| x ^ 0b1000_1001),
        (Permutation::any(successor), |x| (x + 1) % 256),
    ];
    let f = target().eval(&cube);
    let unknown = masses(marginal);
    let mut largest = 0f64;
    for test in &tests() {
        let phi = test.values(&cube);
        let sum = |masses: &[f64], counted: &dyn Fn(usize) -> bool| -> f64 {
            (0..256).filter(|&x| counted(x)).map(|x| masses[x] * phi[x]).sum()
        };
        let mut cases = vec![
            (MqSq::Marginal(test), sum(&unknown, &|_| true)),
            (MqSq::Label(test), sum(&unknown, &|x| f.get(x))),
        ];
        for (pi, image) in &permutations {
            cases.push((MqSq::Pair(test, pi), sum(&unknown, &|x| f.get(x) && f.get(image(x)))));
        }
        for (over, masses) in &chosen {
            assert!((over.mean(test).unwrap() - sum(masses, &|_| true)).abs() < 1e-12);
            cases.push((MqSq::ChosenLabel(over, test), sum(masses, &|x| f.get(x))));
            for (pi, image) in &permutations {
                let truth = sum(masses, &|x| f.get(x) && f.get(image(x)));
                cases.push((MqSq::ChosenPair(over, test, pi), truth));
            }
        }
        let (queries, truths): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
        for (answer, truth) in oracle.answer(&queries, tolerance(tau)).unwrap().iter().zip(truths) {
            largest = largest.max((answer - truth).abs());
        }
    }
    largest
}

#[test]
fn exact_answers_are_the_sums_and_the_meter_counts_them() {
    let mut oracle = MqSqMeter::new(ExactMqSq::new(Distribution::uniform(DIM), target()));
    assert!(largest_error(&mut oracle, &Uniform(DIM), 0.1) < 1e-12);
    let spent = oracle.spent();
    assert_eq!(spent.by_type, [10, 30, 5, 5, 15]);
    assert_eq!(spent.finest_tolerance, Some(tolerance(0.1)));
    assert_eq!(spent.largest_collision_probability, 1.0 / 64.0);

    let mut oracle = ExactMqSq::new(Distribution::any(skewed()), target());
    assert!(largest_error(&mut oracle, &skewed(), 0.1) < 1e-12);
}

#[test]
fn adversaries_use_their_whole_tolerance_and_no_more() {
    for push in
        [Push::Up, Push::Down, Push::Alternating, Push::Random(Seed::new(0)), Push::Toward(0.5)]
    {
        let exact = ExactMqSq::new(Distribution::uniform(DIM), target());
        let error = largest_error(&mut Adversarial::new(exact, push), &Uniform(DIM), 0.03);
        assert!((error - 0.03).abs() < 1e-12, "{push:?}");
    }
}

/// A correct oracle fails this on at most one seed in 10⁶.
#[test]
fn sampled_answers_keep_their_tolerance() {
    let access = || Target::new(skewed(), target(), Seed::new(1));
    let mut oracle = SampledMqSq::new(access(), Risk::new(1e-7).unwrap(), Seed::new(2));
    assert!(largest_error(&mut oracle, &skewed(), 0.02) <= 0.02);
    let mut oracle = SampledMqSq::calibrated(access(), 1 << 16, 1 << 15, Seed::new(2));
    assert!(largest_error(&mut oracle, &skewed(), 0.5) <= 0.035);
}

/// A correct oracle fails this on at most one seed in 10⁹.
#[test]
fn noisy_labels_give_the_closed_form_in_high_dimension() {
    let noise = Probability::new(0.125).unwrap();
    let f = Parity::new([3, 299], false);
    let other = Parity::new([3], false);
    let mut exact = ExactSq::new(Distribution::uniform(300), f.clone(), noise);
    let examples = NoisyExamples::new(Uniform(300), f.clone(), noise, Seed::new(0));
    let mut sampled = SampledSq::new(examples, Risk::new(1e-9).unwrap());
    for (query, truth) in [
        (Sq::error_of(Arc::new(f.clone())), 0.125),
        (Sq::error_of(Arc::new(other)), 0.5),
        (Sq::label(Test::accepts(f)), 0.4375),
        (Sq::marginal(Test::accepts(Conjunction::new([(0, true), (1, false)]))), 0.25),
    ] {
        assert_eq!(exact.expect(&query, tolerance(0.02)).unwrap(), truth);
        assert!((sampled.expect(&query, tolerance(0.02)).unwrap() - truth).abs() <= 0.02);
    }
    let opaque = Sq::label(Test::opaque(|points| vec![0.0; points.len()]));
    assert!(exact.expect(&opaque, tolerance(0.02)).is_err());
}

#[test]
fn illegal_queries_and_spent_budgets_are_errors() {
    assert!(Permutation::shift(Bits::zeros(DIM)).is_err());
    assert!(Permutation::any(Batch::clone).apply(&Batch::zeros(DIM, 1)).is_err());
    assert!(Distribution::subcube(DIM, Conjunction::new([(1, true), (1, false)])).is_err());
    assert!(Distribution::subcube(DIM, Conjunction::new([(DIM, true)])).is_err());

    let mut oracle = MqSqMeter::with_budget(ExactMqSq::new(Distribution::uniform(DIM), true), 1);
    assert!(oracle.answer(&[MqSq::Label(&Test::Constant(1.0)); 2], tolerance(0.1)).is_err());
    assert_eq!(oracle.spent(), MqSqCost::default());
}
