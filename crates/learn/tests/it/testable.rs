//! The testable learners on their own. The workspace's tests put them through the audit.

use hardcase_core::counting::subsets;
use hardcase_cube::{
    Batch, Bits, Class, Conjunction, Function, KeyedFunction, Marginal, Parity, Probability,
    Product, Sample, Seed, TruthTable, Uniform,
};
use hardcase_learn::testable::{
    Guess, MomentTester, QueryFirst, SampledParityLearner, StatisticalParityLearner, UnsoundNaive,
};
use hardcase_query::statistical::{
    Adversarial, Distribution, ExactMqSq, MqSqLearner, MqSqMeter, Push,
};
use hardcase_query::{Cost, Metered, Outcome, Promise, Risk, Target, TestableLearner, Tolerance};

fn tolerance(epsilon: f64) -> Tolerance {
    Tolerance::new(epsilon).unwrap()
}

/// The false-alarm rate of each run.
fn rare() -> Risk {
    Risk::new(1e-6).unwrap()
}

fn biased(dim: usize, p: f64) -> Product {
    Product(vec![Probability::new(p).unwrap(); dim])
}

/// `concept`, with a random `noise` fraction of its table flipped.
fn corrupted(dim: usize, concept: &impl Function, noise: f64) -> TruthTable {
    let mut values = TruthTable::of(dim, concept).unwrap().values().clone();
    values ^= &Bits::biased(1 << dim, Probability::new(noise).unwrap(), &mut Seed::new(0).rng());
    TruthTable::new(values).unwrap()
}

/// The exact error on the uniform cube.
fn error(h: &impl Function, target: &TruthTable) -> f64 {
    Sample::labelled_by(Batch::counting(target.dim(), 0..1 << target.dim()), target).error_rate(h)
}

/// A run within the learner's stated cost.
fn run(
    learner: &impl TestableLearner,
    marginal: impl Marginal,
    target: impl Function,
) -> (Option<Box<dyn Function>>, Cost) {
    let budget = learner.cost(marginal.dim());
    let mut access = Metered::with_budget(Target::new(marginal, target, Seed::new(1)), budget);
    match learner.learn(&mut access, Seed::new(2)).unwrap() {
        Outcome::Accept(h) => (h.into_function(), access.spent()),
        Outcome::Reject => (None, access.spent()),
    }
}

#[test]
fn query_first_skips_the_search_only_when_its_guess_is_right() {
    for class in [Class::parity(3), Class::junta(3), Class::tree(2)] {
        let learner = QueryFirst::new(class, tolerance(0.1), rare()).unwrap();
        let concept = class.random(12, &mut Seed::new(0).rng()).unwrap();
        let certifying = (200.0 * 2e6f64.ln()).ceil() as usize;
        for (noise, examples) in [(0.0, certifying), (0.2, learner.cost(12).examples)] {
            let target = corrupted(12, &concept, noise);
            let (h, spent) = run(&learner, Uniform(12), &target);
            assert!(error(&h.unwrap(), &target) <= error(&concept, &target) + 0.1, "{class}");
            assert_eq!(spent.examples, examples, "{class}");
        }
    }
}

#[test]
fn flips_find_a_parity_across_word_boundaries() {
    let learner = QueryFirst::new(Class::parity(3), tolerance(0.1), rare()).unwrap();
    for dim in [63, 64, 65] {
        let target = Parity::new([0, 61, dim - 1], true);
        let (h, spent) = run(&learner, Uniform(dim), &target);
        assert_eq!((h.unwrap().polynomial(), spent.queries), (target.polynomial(), dim + 1));
    }
}

#[test]
fn the_naive_tester_does_reject_a_plain_bias() {
    let learner = UnsoundNaive::new(Guess::FLIPS, Promise::agnostic(tolerance(0.1), rare()));
    assert!(run(&learner, Uniform(20), false).0.is_some());
    assert!(run(&learner, biased(20, 0.55), false).0.is_none());
}

#[test]
fn the_moment_tester_learns_narrow_and_wide_conjunctions_and_rejects_a_bias() {
    let learner = MomentTester::new(tolerance(0.125), rare()).unwrap();
    for width in [1, 3, 5] {
        let concept = Conjunction::new((0..width).map(|i| (i, i != 1)));
        let target = corrupted(7, &concept, 0.1);
        let h = run(&learner, Uniform(7), &target).0.unwrap();
        assert!(error(&h, &target) <= error(&concept, &target) + 0.125, "width {width}");
    }
    let exact = TruthTable::of(7, &Conjunction::new([(2, true), (4, false), (6, true)])).unwrap();
    assert_eq!(error(&run(&learner, Uniform(7), &exact).0.unwrap(), &exact), 0.0);
    assert!(run(&learner, biased(7, 0.87), false).0.is_none());

    let wide = learner.learn(&mut Target::new(Uniform(40), false, Seed::new(0)), Seed::new(0));
    assert!(wide.err().unwrap().to_string().contains("at most 11 variables"));
}

#[test]
fn the_statistical_learner_keeps_its_promise_against_any_push() {
    let dim = 8;
    let parity = Parity::new([1, 6], true);
    let learner = StatisticalParityLearner::new(2, tolerance(0.08), rare());
    let random = TruthTable::of(dim, &KeyedFunction::new(Probability::HALF, Seed::new(0))).unwrap();
    for push in [Push::Up, Push::Down, Push::Alternating, Push::Random(Seed::new(0))] {
        let run = |marginal, target: &TruthTable| {
            let exact = Adversarial::new(ExactMqSq::new(marginal, target.clone()), push);
            let mut oracle = MqSqMeter::with_budget(exact, learner.queries(dim));
            (learner.learn(&mut oracle, Seed::new(0)).unwrap(), oracle.spent())
        };
        let targets = [corrupted(dim, &parity, 0.0), corrupted(dim, &parity, 0.2), random.clone()];
        for (target, queries) in targets.iter().zip([28, 102, 102]) {
            let (Outcome::Accept(h), spent) = run(Distribution::uniform(dim), target) else {
                panic!("the uniform marginal was rejected");
            };
            let sets = (0..=2).flat_map(|size| subsets(dim, size));
            let errors = sets.map(|set| error(&Parity::new(set, false), target));
            let opt = errors.map(|error| error.min(1.0 - error)).fold(1.0, f64::min);
            assert!(error(&h.into_function().unwrap(), target) <= opt + 0.08);
            assert!(spent.queries() == queries && !spent.by_type.contains(&0), "{spent:?}");
        }
        assert!(matches!(run(Distribution::any(biased(dim, 0.6)), &random).0, Outcome::Reject));
    }
}

/// Half of k is not whole, so the exponent is not k times that of an even k, which would be 0.71k.
#[test]
fn the_sampled_learner_s_exponent_at_an_odd_k_is_the_stated_one() {
    for (k, dims) in [(1, [1024, 4096]), (3, [128, 512]), (5, [50, 100])] {
        let learner = SampledParityLearner::new(k, Promise::new(2.0, 0.1, 0.1).unwrap());
        let [small, large] = dims.map(|dim| {
            let coins = KeyedFunction::new(Probability::HALF, Seed::new(0));
            let mut access = Target::new(Uniform(dim), coins, Seed::new(1));
            learner.learn_counting(&mut access, Seed::new(2)).unwrap().1
        });
        let slope = (large / small).ln() / (dims[1] as f64 / dims[0] as f64).ln();
        // The learner rules out errors below (1/2 − ε/4)/c.
        let stated = k.div_ceil(2) as f64 - (k / 2) as f64 * (1.0 - 0.475f64 / 2.0).log2();
        assert!((slope - stated).abs() < 0.15, "k = {k}: {slope}, not {stated}");
    }
}
