use hardcase_query::cube::{Batch, Bits, Function, Junta, Parity, Seed, TruthTable, Uniform};
use hardcase_query::{
    Control, ErrorKind, ExampleOracle, Metered, Predictor, Promise, Risk, Tolerance, Watched,
    bounds,
};
use hardcase_reduce::LearnByRefuting;

use crate::support::{assert_refused, dictator_learner, noisy, on_any_threads, rare, refuter};

#[test]
fn the_proved_sizes_learn_from_a_tiny_refuter() {
    // Two labels both equal x₀ with probability 0.72 at noise 0.15, and 0.25 for coins.
    let x0 = Parity::new([0], false);
    let tiny = refuter(2, |sample, _| sample.errors(&x0) == 0);
    let epsilon = Tolerance::new(0.2).unwrap();
    let delta = Risk::new(0.01).unwrap();
    let learner = LearnByRefuting::new(&tiny, 2, 0.15, epsilon, delta).unwrap();
    let mut examples = Metered::new(noisy(2, &x0, 0.05, 0));
    let h = learner.learn(&mut examples, Seed::new(0)).unwrap();

    assert_eq!((h.spent().examples, h.spent().calls), (examples.spent().examples, tiny.calls()));
    assert!(h.spent().examples <= learner.cost(2).examples);
    assert!(h.spent().calls <= learner.cost(2).calls);
    // The constants and the sign cannot find x₀, and no other function has so few errors.
    let cube = Batch::counting(2, 0..4);
    assert_eq!(h.predict(&cube).unwrap(), x0.eval(&cube));
}

#[test]
fn boosting_beats_the_best_concept_on_any_number_of_threads() {
    let majority = TruthTable::from_fn(3, |x| x.count_ones() >= 2).unwrap();
    let target = Junta::new(vec![3, 11, 30], majority).unwrap();
    let learner = dictator_learner(0.05, 450);
    let chain = LearnByRefuting::from_testable_calibrated(learner, &Uniform(32), 0.4).unwrap();
    let error = on_any_threads(|| {
        let mut examples = noisy(32, &target, 0.1, 0);
        let h = chain.learn(&mut examples, Seed::new(0)).unwrap();
        assert!(h.spent().calls <= chain.cost(32).calls);
        h.error_on(&examples.draw(2000).unwrap()).unwrap()
    });
    // Each single variable has error 0.3.
    assert!(error <= 0.1 + bounds::hoeffding_radius(2000, rare()), "{error}");
}

#[test]
fn a_refuter_that_knows_nothing_leaves_the_better_constant() {
    let learner = LearnByRefuting::calibrated(refuter(50, |_, _| false), 0.4).unwrap();
    let mut examples = noisy(8, true, 0.2, 0);
    let h = learner.learn(&mut examples, Seed::new(0)).unwrap();
    assert_eq!(h.voters(), 0);
    assert_eq!(h.predict(&Batch::counting(8, 0..256)).unwrap(), Bits::repeat(true, 256));
}

#[test]
fn a_watched_refuter_reports_its_calls_and_its_error_reaches_the_hypothesis() {
    let x0 = Parity::new([0], false);
    let inner = refuter(20, |sample, _| sample.errors(&x0) == 0);
    let control = Control::new();
    let watched = Watched { uses: Some(1 << 30), ..Watched::new(&inner, &control) };
    let learner = LearnByRefuting::calibrated(watched, 0.1).unwrap();
    let mut examples = noisy(4, &x0, 0.0, 0);
    let h = learner.learn(&mut examples, Seed::new(0)).unwrap();
    assert_eq!(control.done() * f64::from(1 << 30), inner.calls() as f64);

    control.cancel();
    assert_eq!(h.predict(&Batch::zeros(4, 1)).unwrap_err().kind(), ErrorKind::Cancelled);
    let again = learner.learn(&mut examples, Seed::new(0));
    assert_eq!(again.err().unwrap().kind(), ErrorKind::Cancelled);
}

/// The paper's 1 − 1/c would say nothing at c = 2, and its M²/ε² calls would not even validate.
#[test]
fn the_corollary_has_half_the_papers_excess_error_and_a_higher_cost() {
    for (c, excess) in [(1.0, 0.06), (2.0, 0.25 + 0.035)] {
        let mut learner = dictator_learner(0.01, 1000);
        learner.0 = Promise::new(c, 0.01, 0.1).unwrap();
        let chain = LearnByRefuting::from_testable(learner, &Uniform(64), rare()).unwrap();
        assert!((chain.excess_error() - excess).abs() < 1e-12);
        assert_eq!(chain.cost(64).calls, usize::MAX);
        assert_refused(chain.learn(&mut noisy(64, true, 0.0, 0), Seed::new(0)), "pass the limit");
    }
}

#[test]
fn the_noise_rate_must_suit_the_learners_factor() {
    let mut learner = dictator_learner(0.01, 1000);
    learner.0 = Promise::new(2.0, 0.01, 0.1).unwrap();
    assert_refused(
        LearnByRefuting::from_testable_calibrated(learner, &Uniform(64), 0.3),
        "cη must",
    );
}
