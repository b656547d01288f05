use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use hardcase_query::cube::{
    Batch, Bits, Conjunction, Function, KeyedFunction, Marginal, Parity, Probability, Product,
    Sample, Seed, TruthTable, Uniform,
};
use hardcase_query::{
    Cost, ErrorKind, ExampleOracle, NoisyExamples, Outcome, Promise, Rate, Refuter, Verdict,
};
use hardcase_reduce::{
    Calibration, Filtered, LabelledLaw, Reason, Refutation, RefuteByFiltering, concentration_radius,
};

use crate::support::{accept, assert_refused, dictator_learner, learner, noisy, rare};

fn probability(p: f64) -> Probability {
    Probability::new(p).unwrap()
}

fn run<L: hardcase_query::TestableLearner>(
    refuter: &RefuteByFiltering<L>,
    target: impl Function,
    noise: f64,
    seed: u128,
) -> Refutation {
    let sample = noisy(40, target, noise, seed).draw(refuter.examples(40)).unwrap();
    refuter.run(&sample, Seed::new(seed)).unwrap()
}

#[test]
fn the_law_is_definition_3_1_on_one_variable() {
    // Dₓ = (3/4, 1/4), y = (0.1, 0.9), so p = 0.3. With f(x) = x the weights are p·0.9 and 0.7·0.9.
    let x = Parity::new([0], false);
    let law = LabelledLaw::new(&Product(vec![probability(0.25)]), &x, probability(0.1)).unwrap();
    let filtered = law.filter(&x).unwrap();
    assert!((law.bias() - 0.3).abs() < 1e-15 && (law.error_of(&x) - 0.1).abs() < 1e-15);
    assert!((filtered.normaliser() - 0.36).abs() < 1e-15);
    assert!((filtered.masses()[0] - 0.5625).abs() < 1e-15);
    assert!((filtered.distance(&x, &false) - 0.4375).abs() < 1e-15);
}

#[test]
fn both_samplers_follow_the_law() {
    let marginal = Product([0.3, 0.5, 0.8].map(probability).to_vec());
    let g = Conjunction::new([(0, true), (2, true)]);
    let noise = probability(0.1);
    let f = TruthTable::from_fn(3, |x| x % 3 == 1).unwrap();
    let law = LabelledLaw::new(&marginal, &g, noise).unwrap();
    let source = NoisyExamples::new(&marginal, &g, noise, Seed::new(0));
    let sample =
        Filtered::new(source, &f, probability(law.bias()), Seed::new(1)).draw(50_000).unwrap();
    assert_eq!(sample.errors(&f), 0);
    let filtered = law.filter(&f).unwrap();
    for points in [sample.points(), &filtered.sample(50_000, &mut Seed::new(2).rng())] {
        for (x, mass) in (0..).zip(filtered.masses()) {
            let rate: Rate = points.to_rows().into_iter().map(|row| row == x).collect();
            assert!(rate.interval(rare()).contains(mass), "{rate:?} is not {mass}");
        }
    }
}

#[test]
fn a_filter_that_keeps_nothing_is_an_error() {
    let mut filtered =
        Filtered::new(noisy(2, true, 0.0, 0), false, Probability::HALF, Seed::new(0));
    assert_refused(filtered.draw(1), "kept none");
}

/// The proof of Theorem 3.1 writes the error on D where it needs the error on the labelled source.
#[test]
fn a_concepts_error_carries_over_from_the_source() {
    let g = Conjunction::new([(0, true), (5, false)]);
    let law = LabelledLaw::new(&Uniform(16), &g, probability(0.2)).unwrap();
    let p = law.bias();
    let f = KeyedFunction::new(probability(law.bias()), Seed::new(0));
    let radius = concentration_radius(Uniform(16).collision_probability(), rare());
    let filtered = law.filter(&f).unwrap();
    assert!((filtered.normaliser() - p * (1.0 - p)).abs() <= radius);
    assert!((filtered.distance(&f, &g) - 0.2).abs() <= radius / (p * (1.0 - p)));
}

#[test]
fn the_sizes_are_those_of_the_theorem() {
    let learner = learner(0.0375, 17_457, 123, |_| Ok(Outcome::Reject));
    let refuter = RefuteByFiltering::new(learner, &Uniform(40), 0.2).unwrap();
    let sizes = refuter.calibration();
    assert_eq!((sizes.bias_labels, sizes.test_points), (1884, 1638));
    assert!((sizes.cut - 0.3125).abs() < 1e-12 && (sizes.alpha - 0.35).abs() < 1e-12);
    let k = 17_457.0 + 1638.0;
    let l = 100f64.ln();
    let raw = ((k + l + (l * l + 2.0 * k * l).sqrt()) / (0.35 * 0.65)).ceil() as usize;
    assert_eq!(refuter.examples(40), 1884 + 3 * raw + 123);
}

#[test]
fn it_tells_structure_from_noise() {
    let refuter = RefuteByFiltering::new(dictator_learner(0.05, 5400), &Uniform(40), 0.2).unwrap();
    let x7 = Parity::new([7], true);
    for (noise, structure) in [(0.0, true), (0.2, true), (0.4, false), (0.5, false)] {
        let right = (0..40).map(|seed| match structure {
            true => run(&refuter, &x7, noise, seed).verdict == Verdict::Structure,
            false => run(&refuter, false, noise, seed).verdict == Verdict::Noise,
        });
        assert!(right.collect::<Rate>().upper_bound(rare()) >= 0.86, "at noise {noise}");
    }
    assert_eq!(run(&refuter, x7, 0.1, 0).spent, Cost { examples: 5400, queries: 0 });
}

#[test]
fn queries_return_coins_of_the_labels_bias_and_agree_with_the_examples() {
    let curious = learner(0.05, 1000, 21_000, |access| {
        let sample = access.draw(1000)?;
        assert_eq!(&access.query(sample.points())?, sample.labels());
        let fresh = Batch::counting(40, 0..10_000);
        let answers = access.query(&fresh)?;
        assert_eq!(access.query(&fresh)?, answers);
        assert!(answers.iter().collect::<Rate>().interval(rare()).contains(&0.25));
        Ok(Outcome::Reject)
    });
    let refuter = RefuteByFiltering::new(curious, &Uniform(40), 0.0).unwrap();
    let refutation = run(&refuter, Conjunction::new([(1, true), (2, true)]), 0.0, 0);
    assert_eq!((refutation.verdict, refutation.reason), (Verdict::Structure, Reason::Rejected));
    assert_eq!(refutation.spent, Cost { examples: 1000, queries: 21_000 });
}

/// Line 8 as printed draws f(x) anew for each example, which changes labels already handed out.
#[test]
fn a_repeated_point_keeps_its_label() {
    let checks = learner(0.05, 1000, 1000, |access| {
        let sample = access.draw(1000)?;
        assert_eq!(&access.query(sample.points())?, sample.labels());
        accept(false)
    });
    let refuter = RefuteByFiltering::new(checks, &Uniform(40), 0.0).unwrap();
    let (mut points, labels) =
        noisy(40, false, 0.5, 0).draw(refuter.examples(40)).unwrap().into_parts();
    (8..40).for_each(|i| points.fix(i, false));
    let refutation = refuter.run(&Sample::new(points, labels), Seed::new(0)).unwrap();
    assert_eq!((refutation.verdict, refutation.reason), (Verdict::Structure, Reason::Collision));
}

#[test]
fn a_queried_test_point_is_a_collision() {
    let size = 40_000;
    let sample = noisy(40, false, 0.5, 0).draw(size).unwrap();
    let sizes = Calibration::against_fair_coins(0.0).unwrap();
    let reason = |peeked: Batch| {
        let peeks =
            learner(0.05, 0, size / 2, move |access| access.query(&peeked).and(accept(false)));
        let refuter = RefuteByFiltering::calibrated(peeks, &Uniform(40), sizes).unwrap();
        refuter.run(&sample, Seed::new(0)).unwrap().reason
    };
    assert_eq!(reason(sample.points().slice(size / 2..size)), Reason::Collision);
    assert!(matches!(reason(sample.points().slice(0..size / 2)), Reason::Tested(_)));
}

/// The constant 0, outside any class of concepts, which counts the points that it is asked about.
struct Counting(Arc<AtomicUsize>);

impl Function for Counting {
    fn eval(&self, points: &Batch) -> Bits {
        self.0.fetch_add(points.len(), Ordering::Relaxed);
        false.eval(points)
    }
}

/// Line 12 as printed tests on every spare survivor, and Definition 2.5 allows only concepts.
#[test]
fn any_function_is_tested_on_exactly_t_points() {
    let asked = Arc::new(AtomicUsize::new(0));
    let improper = learner(0.05, 100, 0, |_| accept(Counting(asked.clone())));
    let refuter = RefuteByFiltering::new(improper, &Uniform(40), 0.0).unwrap();
    assert_eq!(run(&refuter, false, 0.5, 0).verdict, Verdict::Noise);
    assert_eq!(asked.load(Ordering::Relaxed), refuter.calibration().test_points);
}

/// Line 12 as printed returns an error on a concept that passes line 4 but is too biased for N.
#[test]
fn biased_concepts_are_structure() {
    let refuter = RefuteByFiltering::new(dictator_learner(0.025, 5000), &Uniform(40), 0.2).unwrap();
    for (width, reason) in [(3, Reason::TooFewSurvivors), (8, Reason::LopsidedLabels)] {
        let refutation = run(&refuter, Conjunction::new((0..width).map(|i| (i, true))), 0.0, 0);
        assert_eq!((refutation.verdict, refutation.reason), (Verdict::Structure, reason));
    }
}

#[test]
fn a_learner_is_held_to_its_stated_cost() {
    let greedy = learner(0.05, 100, 0, |access| access.draw(101).and(accept(false)));
    let refuter = RefuteByFiltering::new(greedy, &Uniform(40), 0.0).unwrap();
    let sample = noisy(40, false, 0.5, 0).draw(refuter.examples(40)).unwrap();
    assert!(matches!(
        refuter.run(&sample, Seed::new(0)),
        Err(error) if error.kind() == ErrorKind::OverBudget
    ));
    assert_refused(refuter.run(&sample.slice(0..10), Seed::new(0)), "not 10 of 40");
}

#[test]
fn a_failed_precondition_says_what_would_satisfy_it() {
    let new =
        |dim, eta| RefuteByFiltering::new(dictator_learner(0.0375, 17_457), &Uniform(dim), eta);
    assert_refused(new(40, 0.4), "take η < 0.3500, or ε < 0.0250");
    assert_refused(new(40, f64::NAN), "η must be");
    assert_refused(new(31, 0.2), "at least 32 variables");
    assert!(new(32, 0.2).is_ok());

    let concentrated = Product(vec![probability(0.1); 40]);
    let plain = || dictator_learner(0.05, 100);
    assert_refused(RefuteByFiltering::new(plain(), &concentrated, 0.1), "domain is too small");
    let with = |c, delta, dim| {
        let mut learner = plain();
        learner.0 = Promise::new(c, 0.05, delta).unwrap();
        RefuteByFiltering::new(learner, &Uniform(dim), 0.0)
    };
    assert_refused(with(1.0, 0.2, 40), "δ ≤ 0.1");
    assert_refused(with(100.0, 0.1, 28), "Claim 3.3");
    let huge = dictator_learner(0.05, usize::MAX);
    assert_refused(RefuteByFiltering::new(huge, &Uniform(400), 0.1), "over 2³²");
    assert_refused(Calibration::noiseless(0.0), "α must be");
}

#[test]
fn a_marginal_that_only_samples_is_refused_where_more_is_needed() {
    use hardcase_reduce::cube::{Batch, rand::Rng};
    use hardcase_reduce::query::statistical::{Distribution, Test};

    struct Sampled(usize);
    impl Marginal for Sampled {
        fn dim(&self) -> usize {
            self.0
        }
        fn sample(&self, count: usize, rng: &mut dyn Rng) -> Batch {
            Batch::uniform(self.0, count, rng)
        }
    }
    let refuter = RefuteByFiltering::new(dictator_learner(0.05, 1000), &Sampled(60), 0.1);
    assert_refused(refuter, "`collision_probability`");
    assert_refused(LabelledLaw::new(&Sampled(4), &true, Probability::ZERO), "`mass`");
    assert_refused(Distribution::any(Sampled(4)).mean(&Test::accepts(true)), "`mass`");
}
