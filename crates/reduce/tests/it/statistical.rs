use std::sync::Arc;

use hardcase_core::counting::subsets;
use hardcase_query::classes::{ConceptClass, Conjunctions, Majorities, Member};
use hardcase_query::cube::{
    Batch, Bits, Class, Concept, Conjunction, Function, KeyedFunction, Marginal, Parity,
    Polynomial, Probability, Product, Seed, Sign, Uniform,
};
use hardcase_query::statistical::{
    Adversarial, Distribution, ExactMqSq, ExactSq, MqSq, MqSqLearner, MqSqOracle, Permutation,
    Push, Sq, Test,
};
use hardcase_query::{Metered, Outcome, Promise, Result, SqOracle, Tolerance, Verdict};
use hardcase_reduce::{
    LabelledLaw, ParityAdversary, RefuteBySimulating, Rounded, SimulatedMqSq, SqAdversary, SqBound,
    SqRefuter, SqWitness, WeakLearnByRefuting, mq_sq_lower_bound, simulation_radius,
    sq_lower_bound,
};

use crate::support::{accept, assert_refused, rare};

const PUSHES: [Push; 4] = [Push::Up, Push::Down, Push::Alternating, Push::Toward(0.5)];

fn tolerance(tau: f64) -> Tolerance {
    Tolerance::new(tau).unwrap()
}

fn exact(dim: usize, target: impl Function + 'static, noise: f64) -> ExactSq {
    ExactSq::new(Distribution::uniform(dim), target, Probability::new(noise).unwrap())
}

/// Returns the one concept of its class, after asking about this subcube.
struct Knows(Conjunction, Conjunction);

impl MqSqLearner for Knows {
    fn promise(&self) -> Promise {
        Promise::new(1.0, 0.01, 0.01).unwrap()
    }

    fn tolerance(&self) -> Tolerance {
        tolerance(0.01)
    }

    fn queries(&self, _: usize) -> usize {
        2
    }

    fn learn(&self, oracle: &mut dyn MqSqOracle, _: Seed) -> Result<Outcome> {
        let subcube = Distribution::subcube(oracle.dim(), self.1.clone())?;
        let one = Test::Constant(1.0);
        oracle.answer(&[MqSq::ChosenLabel(&subcube, &one), MqSq::Label(&one)], self.tolerance())?;
        accept(self.0.clone())
    }
}

fn and(width: usize) -> Conjunction {
    Conjunction::new((0..width).map(|i| (i, true)))
}

#[test]
fn simulated_answers_are_near_those_of_a_drawn_function() {
    let dim = 21;
    let g = and(2);
    let noise = Probability::new(0.1).unwrap();
    let law = LabelledLaw::new(&Uniform(dim), &g, noise).unwrap();
    let f = KeyedFunction::new(Probability::new(law.bias()).unwrap(), Seed::new(0));
    let mut real = ExactMqSq::new(Distribution::any(law.filter(&f).unwrap()), f);
    let mut simulated = SimulatedMqSq::new(exact(dim, g.clone(), 0.1), tolerance(0.01)).unwrap();

    let (chosen, test) = (Distribution::subcube(dim, and(1)).unwrap(), Test::accepts(g));
    let shift = Permutation::shift(Bits::from_ones(dim, [9])).unwrap();
    for query in [
        MqSq::ChosenLabel(&chosen, &test),
        MqSq::ChosenPair(&chosen, &test, &shift),
        MqSq::Marginal(&test),
        MqSq::Label(&test),
        MqSq::Pair(&test, &shift),
    ] {
        let ask =
            |oracle: &mut dyn MqSqOracle| oracle.answer(&[query], tolerance(0.01)).unwrap()[0];
        let radius =
            simulation_radius(query, Uniform(dim).collision_probability(), law.bias(), rare());
        let truth = ask(&mut real);
        assert!((truth - ask(&mut simulated)).abs() <= radius);
        assert!(truth > 1.1 * radius, "to answer 0 must fail");
    }
}

/// The paper's rule calls the AND of seven variables, and a constant, noise.
#[test]
fn the_sq_refuter_is_right_on_biased_concepts_too() {
    for (width, push) in [0, 1, 2, 7].into_iter().flat_map(|w| PUSHES.map(|push| (w, push))) {
        let learner = Knows(and(width), and(3));
        let refuter =
            RefuteBySimulating::new(learner, &Distribution::uniform(40), 0.2, 0.05).unwrap();
        let verdict = |oracle| {
            let mut oracle = Metered::new(Adversarial::new(oracle, push));
            let verdict = refuter.refute(&mut oracle, Seed::new(0)).unwrap();
            assert!(oracle.spent().queries <= refuter.queries(40));
            assert_eq!(oracle.finest_tolerance(), Some(tolerance(0.0025)));
            verdict
        };
        for noise in [0.0, 0.05] {
            assert_eq!(verdict(exact(40, and(width), noise)), Verdict::Structure);
        }
        for p in [0.2, 0.35, 0.5, 0.8] {
            assert_eq!(verdict(exact(40, false, p)), Verdict::Noise);
        }
    }
}

#[test]
fn the_sq_refuter_names_a_failed_condition() {
    let new = |dim, fixed, alpha| {
        RefuteBySimulating::new(Knows(and(1), and(fixed)), &Distribution::uniform(dim), alpha, 0.05)
    };
    assert_refused(new(40, 0, 0.12), "which is 0.1250");
    assert_refused(new(20, 0, 0.2), "at least 25 variables");
    assert!(new(25, 0, 0.2).is_ok());
    let membership = new(40, 40, 0.2).unwrap().refute(&mut exact(40, false, 0.5), Seed::new(0));
    assert_refused(membership, "at least 20 free variables");
}

#[test]
fn rounding_has_the_tests_mean_as_its_expectation() {
    let phi = Test::Polynomial(Polynomial::from_iter([
        (vec![], 0.5),
        (vec![1], 0.25),
        (vec![1, 3], 0.125),
    ]));
    let cube = Batch::counting(4, 0..16);
    let mut ones = [0.0; 16];
    for threshold in (0..8).map(|i| (f64::from(i) + 0.5) / 8.0) {
        let h = Rounded { test: phi.clone(), threshold, negated: false };
        assert_eq!(Sign(h.polynomial().unwrap()).eval(&cube), h.eval(&cube));
        h.eval(&cube).ones().for_each(|x| ones[x] += 0.125);
    }
    assert_eq!(ones.to_vec(), phi.values(&cube));
}

/// Asks its query on a fraction of the runs, after one that shows which coins it is being told of.
struct Asks(Sq, f64);

impl SqRefuter for Asks {
    fn alpha(&self) -> f64 {
        0.3
    }

    fn tolerance(&self) -> Tolerance {
        tolerance(0.1)
    }

    fn queries(&self, _: usize) -> usize {
        3
    }

    fn refute(&self, oracle: &mut dyn SqOracle<Sq>, seed: Seed) -> Result<Verdict> {
        let p = oracle.expect(&Sq::label(Test::Constant(1.0)), self.tolerance())?;
        let on_half = oracle.expect(&Sq::label(Test::accepts(and(1))), self.tolerance())?;
        assert!((on_half - p / 2.0).abs() < 1e-12, "the answers are those of one coin");
        if Bits::biased(1, Probability::new(self.1)?, &mut seed.rng()).get(0) {
            oracle.expect(&self.0, self.tolerance())?;
        }
        Ok(Verdict::Noise)
    }
}

/// The query moves by 0.12, past its tolerance of 0.1. Its Δ′ correlates by only 0.06, which the
/// paper's second threshold, τ − 4τ′, would let through. It comes with either sign, in a third of
/// the runs, and every estimate of p is off.
#[test]
fn a_query_just_past_its_tolerance_becomes_a_weak_learner() {
    let target = Parity::new([5, 90], false);
    for (sign, push) in [1.0, -1.0].into_iter().flat_map(|s| PUSHES.map(|push| (s, push))) {
        let side = |scale| Test::Polynomial(Polynomial::character([5, 90]).affine(scale, 0.5));
        let refuter = Asks(Sq { zero: side(0.12 * sign), one: side(-0.12 * sign) }, 1.0 / 3.0);
        let learner =
            WeakLearnByRefuting::new(refuter, Distribution::uniform(100), rare()).unwrap();
        let mut oracle = Metered::new(Adversarial::new(exact(100, target.clone(), 0.0), push));
        let h = learner.learn(&mut oracle, Seed::new(0)).unwrap();
        assert_eq!(h.polynomial(), target.polynomial());
        assert!(oracle.spent().queries <= learner.queries());
        assert_eq!(oracle.finest_tolerance(), Some(learner.tolerance()));
    }
}

#[test]
fn the_weak_learner_returns_a_constant_or_nothing_when_the_refuter_is_idle() {
    let idle = Asks(Sq::label(Test::Constant(0.0)), 0.0);
    let learner = WeakLearnByRefuting::new(idle, Distribution::uniform(9), rare()).unwrap();
    let h = learner.learn(&mut exact(9, and(2), 0.0), Seed::new(0)).unwrap();
    assert_eq!(h.polynomial(), false.polynomial());
    let balanced = learner.learn(&mut exact(9, Parity::new([4], false), 0.0), Seed::new(0));
    assert_refused(balanced, "no query of the refuter correlates");
}

#[test]
fn witnesses_are_checked_for_every_class_and_marginal() {
    for class in [Class::parity(3), Class::junta(3), Class::tree(3)] {
        assert_eq!(SqWitness::of_class(class, 9).unwrap().concepts().len(), 84);
    }
    let parities = || subsets(5, 2).map(|set| Concept::Parity(Parity::new(set, false))).collect();
    let product = |p| Distribution::any(Product(vec![Probability::new(p).unwrap(); 5]));
    assert!(SqWitness::new(parities(), &product(0.51)).is_ok());
    assert_refused(SqWitness::new(parities(), &product(0.6)), "concepts 0 and 1 disagree");
    assert_refused(SqWitness::new(parities(), &Distribution::uniform(4)), "variable 4 of 4");
    assert_refused(SqWitness::of_class(Class::parity(10), 100), "at most 65,536");
}

#[test]
fn the_adversary_keeps_exactly_the_parities_that_fit_its_answers() {
    let dim = 8;
    let tau = tolerance(0.1);
    let sum: Polynomial = subsets(dim, 3).take(5).map(|set| (set, 1.0)).collect();
    let queries = [
        Sq::error_of(Arc::new(Sign(sum))),
        Sq::label(Test::accepts(Parity::new([5, 6, 7], true))),
        Sq::label(Test::accepts(and(3))),
    ];
    let mut adversary = ParityAdversary::new(dim, 3);
    let answers = queries.each_ref().map(|query| adversary.expect(query, tau).unwrap());
    let fits = |parity: &Parity| {
        let mut truth = exact(dim, parity.clone(), 0.0);
        queries.iter().zip(answers).all(|(q, a)| (truth.expect(q, tau).unwrap() - a).abs() <= 0.1)
    };
    let fitting: Vec<_> = subsets(dim, 3).map(|set| Parity::new(set, false)).filter(fits).collect();
    assert_eq!(adversary.survivors().collect::<Vec<_>>(), fitting);
    assert_eq!((adversary.remaining(), adversary.queries_forced()), (50.0, 3));
}

#[test]
fn the_bounds_have_their_constants() {
    assert!((sq_lower_bound(4368.0, tolerance(0.05)) - 43.68).abs() < 1e-4);
    let promise = Promise::new(1.0, 0.08, 0.1).unwrap();
    let bound =
        |dim| mq_sq_lower_bound(1.2e9, &Distribution::uniform(dim), promise, tolerance(0.01));
    assert!((bound(64).unwrap() - 9998.0).abs() < 1e-6);
    assert_refused(bound(16), "domain is too small");
}

/// A function of one's own, which may or may not say what it reads.
struct Multiplexer([usize; 3], bool);

impl Function for Multiplexer {
    fn eval(&self, points: &Batch) -> Bits {
        let [switch, zero, one] = self.0;
        (0..points.len())
            .map(|j| points.get(j, if points.get(j, switch) { one } else { zero }))
            .collect()
    }

    fn support(&self) -> Option<Vec<usize>> {
        self.1.then(|| self.0.to_vec())
    }
}

#[test]
fn a_function_of_ones_own_goes_through_proposition_4_3_with_an_exact_oracle() {
    let target = Multiplexer([3, 20, 39], true);
    let refuter =
        RefuteBySimulating::new(Knows(and(1), and(3)), &Distribution::uniform(40), 0.2, 0.05);
    let mut oracle = exact(40, target, 0.0);
    let on_one = Sq::label(Test::accepts(Conjunction::new([(39, true)])));
    assert_eq!(oracle.expect(&on_one, tolerance(0.01)).unwrap(), 0.375);
    // The learner's one concept, x₀, is independent of the target.
    assert_eq!(refuter.unwrap().refute(&mut oracle, Seed::new(0)).unwrap(), Verdict::Noise);
}

#[test]
fn gram_eigenvalues_have_their_closed_forms() {
    let eigenvalue = |class: &dyn ConceptClass| SqBound::of_class(class, 10).unwrap().eigenvalue();
    // A parity and its negation; a variable has weight 1/4 in each of its 8·C(9, 2) majorities, and
    // in each of its 4·9 conjunctions.
    assert_eq!(eigenvalue(&Class::parity(3)), 2.0);
    assert_eq!(eigenvalue(&Majorities(3)), 72.0);
    assert_eq!(eigenvalue(&Conjunctions(2)), 9.0);
    assert_eq!(SqBound::of_class(Conjunctions(2), 10).unwrap().bias(), 0.25);

    let bound = |says_support| {
        let member = |set: Vec<usize>| {
            Arc::new(Multiplexer([set[0], set[1], set[2]], says_support)) as Member
        };
        SqBound::new(subsets(6, 3).map(member).collect(), &Distribution::uniform(6)).unwrap()
    };
    // Power iteration on the members' own truth tables approaches λ from below.
    let tables =
        Vec::from_iter(bound(true).members().iter().map(|f| f.eval(&Batch::counting(6, 0..64))));
    let mut vector = vec![1.0; tables.len()];
    let mut least = 0.0;
    for _ in 0..200 {
        let row = |a: &Bits| {
            tables.iter().zip(&vector).map(|(b, v)| v * (1.0 - a.distance(b) as f64 / 32.0)).sum()
        };
        let image: Vec<f64> = tables.iter().map(row).collect();
        least = image.iter().map(|x| x * x).sum::<f64>().sqrt();
        vector = image.iter().map(|x| x / least).collect();
    }
    for found in [bound(true).eigenvalue(), bound(false).eigenvalue()] {
        assert!((least - 1e-9..1.5 * least).contains(&found), "{found} against {least}");
    }
}

#[test]
fn the_generic_adversary_keeps_exactly_the_members_that_fit_its_answers() {
    let tau = tolerance(0.07);
    let queries = [
        Sq::label(Test::accepts(and(1))),
        Sq::error_of(Arc::new(Multiplexer([1, 2, 3], false))),
        Sq::error_of(Arc::new(Parity::new([4, 5], false))),
    ];
    let bound = SqBound::of_class(Conjunctions(2), 7).unwrap();
    let mut adversary = SqAdversary::new(&bound);
    let answers = queries.each_ref().map(|query| adversary.expect(query, tau).unwrap());
    assert_eq!(answers[0], 0.125);
    let fits = |member: &&Member| {
        let mut truth = exact(7, Member::clone(member), 0.0);
        queries.iter().zip(answers).all(|(q, a)| (truth.expect(q, tau).unwrap() - a).abs() <= 0.07)
    };
    let fitting = Vec::from_iter(bound.members().iter().filter(fits).map(Function::polynomial));
    assert_eq!(Vec::from_iter(adversary.survivors().map(Function::polynomial)), fitting);
    assert_eq!(adversary.remaining(), fitting.len());
    assert!((1..60).contains(&fitting.len()));
}
