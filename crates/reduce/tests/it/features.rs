use hardcase_core::counting::subsets;
use hardcase_query::cube::{
    Bits, Conjunction, Function, Junta, Parity, Probability, Sample, Seed, TruthTable,
};
use hardcase_query::{ExampleOracle, Metered, Rate, Risk};
use hardcase_reduce::{LearnJunta, LearnNoisyParity, SelectFeature, rerandomise};

use crate::support::{
    assert_refused, best_parity, noisy, on_any_threads, on_threads, rare, refuter,
};

fn toss(p: f64, seed: Seed) -> bool {
    Bits::biased(1, Probability::new(p).unwrap(), &mut seed.rng()).get(0)
}

/// Whether three variables determine the labels.
fn is_3_junta(sample: &Sample) -> bool {
    subsets(sample.dim(), 3).any(|set| {
        (0..8).all(|cell| {
            let literals = set.iter().zip(0..).map(|(&i, bit)| (i, cell >> bit & 1 == 1));
            let labels = sample.labels().select(&Conjunction::new(literals).eval(sample.points()));
            labels.count_ones().is_multiple_of(labels.len().max(1))
        })
    })
}

#[test]
fn rerandomising_hides_only_the_variables_given() {
    let sample = noisy(70, Parity::new([2, 66], false), 0.0, 0).draw(10_000).unwrap();
    let errors = |prefix| {
        let masked = rerandomise(sample.clone(), 0..prefix, Seed::new(1));
        assert_eq!(masked.points().plane(69), sample.points().plane(69));
        Rate { hits: masked.errors(&Parity::new([2, 66], false)), trials: 10_000 }
    };
    assert_eq!(errors(2).hits, 0);
    assert!(errors(3).interval(rare()).contains(&0.5));
}

/// The claim as printed looks for a rise where a falls, with a quarter of the runs that it needs.
#[test]
fn estimates_find_the_fall_of_a_refuter_that_barely_meets_its_definition() {
    let x4 = Parity::new([4], false);
    let marginal = refuter(40, |sample, seed| {
        toss(if sample.errors(&x4) == 0 { 2.0 / 3.0 } else { 1.0 / 3.0 }, seed)
    });
    let selector = SelectFeature::new(&marginal);
    let mut examples = noisy(8, &x4, 0.0, 0);
    assert_eq!(selector.find_by_estimates(&mut examples, 1, rare(), Seed::new(0)).unwrap(), 4);
    assert_eq!(marginal.calls(), 9 * (72.0 * 18e6f64.ln()).ceil() as usize);
    assert_eq!(selector.find(&mut examples, rare(), Seed::new(1)).unwrap(), 4);
}

#[test]
fn an_erratic_refuter_rarely_gets_a_variable_named() {
    let erratic = refuter(1, |_, seed| toss(0.5, seed));
    let selector = SelectFeature::new(&erratic);
    let delta = Risk::new(0.05).unwrap();
    let mut examples = Metered::new(noisy(4, false, 0.5, 0));
    // Inside a pool, since handing each tiny call over to one takes far longer than the call.
    let named: Rate = on_threads(1, || {
        (0..40)
            .map(|seed| {
                let before = erratic.calls();
                let found = selector.find(&mut examples, delta, Seed::new(seed));
                assert!(erratic.calls() - before <= selector.most_calls(4));
                found.is_ok()
            })
            .collect()
    });
    assert!(named.lower_bound(rare()) <= 0.05, "{named:?}");
    assert!(examples.spent().examples <= erratic.calls());
}

/// The lemma's proof hands over examples whose path variables are constant, which this refuter,
/// like any made from a real tester, calls structure whatever the labels.
#[test]
fn a_junta_is_learnt_from_a_refuter_that_checks_its_marginal() {
    let tester = refuter(256, |sample, _| {
        let constant = |i| sample.points().column(i).count_ones() % sample.len() == 0;
        (0..sample.dim()).any(constant) || is_3_junta(sample)
    });
    let learner = LearnJunta::new(&tester, 3, 0.1, rare()).unwrap();
    for table in [0b1001_0110, 0b1000_0000, 0b1101_1000, 0b1111_1111] {
        let table = TruthTable::from_fn(3, |x| table >> x & 1 == 1).unwrap();
        let target = Junta::new(vec![1, 4, 6], table).unwrap();
        let tree =
            on_any_threads(|| learner.learn(&mut noisy(7, &target, 0.0, 0), Seed::new(0)).unwrap());
        assert_eq!(TruthTable::of(7, &tree).unwrap(), TruthTable::of(7, &target).unwrap());
    }
    assert!(tester.calls() <= learner.most_calls(7));
}

/// The lemma says "agnostically", and stops only at nodes that are nearly constant.
#[test]
fn the_junta_learner_is_not_agnostic_and_its_leaves_have_slack() {
    let exact = refuter(256, |sample, _| is_3_junta(sample));
    let learner = LearnJunta::new(&exact, 1, 0.1, rare()).unwrap();
    let mut wider = noisy(7, Parity::new([1, 2], false), 0.0, 0);
    assert_refused(learner.learn(&mut wider, Seed::new(0)), "noiseless 1-junta");

    let coarse = LearnJunta::new(&exact, 3, 0.2, rare()).unwrap();
    let mut rarely_one = noisy(7, Conjunction::new([(0, true), (1, true), (2, true)]), 0.0, 0);
    assert_eq!(coarse.learn(&mut rarely_one, Seed::new(0)).unwrap().leaves(), 1);
}

/// An exact refuter, which is all that Lemma 3.5 uses, sees nothing in a noisy parity.
#[test]
fn a_noisy_parity_takes_a_refuter_for_its_noise_rate() {
    let target = Parity::new([2, 7], true);
    let tolerant = refuter(256, |sample, _| sample.error_rate(&best_parity(sample, 2)) < 0.33);
    let learner = LearnNoisyParity::new(&tolerant, 3, 0.2, rare()).unwrap();
    assert_eq!(learner.learn(&mut noisy(9, &target, 0.2, 0), Seed::new(0)).unwrap(), target);
    assert!(tolerant.calls() <= learner.most_calls(9));

    let exact = refuter(256, |sample, _| sample.errors(&target) == 0);
    let learner = LearnNoisyParity::new(exact, 2, 0.2, rare()).unwrap();
    assert_refused(learner.learn(&mut noisy(9, &target, 0.2, 0), Seed::new(0)), "no variable");
}
