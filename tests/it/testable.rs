//! The reductions and the audit, on the real testable learners.

use hardcase_cube::{Class, Function, Parity, Probability, Seed, Uniform};
use hardcase_learn::Erm;
use hardcase_learn::testable::{MomentTester, QueryFirst, StatisticalParityLearner};
use hardcase_query::classes::Conjunctions;
use hardcase_query::statistical::{Distribution, ExactSq};
use hardcase_query::{
    Cost, ExampleOracle, NoisyExamples, Outcome, Predictor, Promise, QueryAccess, Result, Risk,
    TestableLearner, Tolerance, bounds,
};
use hardcase_reduce::{
    Audit, AuditVerdict, Calibration, LearnByRefuting, LearnJunta, RefuteByFiltering,
    RefuteBySimulating, WeakLearnByRefuting,
};

/// The false-alarm rate of each test.
fn rare() -> Risk {
    Risk::new(1e-6).unwrap()
}

fn tolerance(epsilon: f64) -> Tolerance {
    Tolerance::new(epsilon).unwrap()
}

/// A learner that claims only c = 2.
struct SemiAgnostic(Erm);

impl TestableLearner for SemiAgnostic {
    fn promise(&self) -> Promise {
        Promise::new(2.0, self.0.promise().epsilon().get(), 0.1).unwrap()
    }

    fn cost(&self, dim: usize) -> Cost {
        self.0.cost(dim)
    }

    fn learn(&self, access: &mut dyn QueryAccess, seed: Seed) -> Result<Outcome> {
        self.0.learn(access, seed)
    }
}

#[test]
fn a_semi_agnostic_learner_gives_a_learner_from_examples() {
    let learner = SemiAgnostic(Erm {
        examples: Some(300),
        ..Erm::new(Class::parity(2), tolerance(0.02), rare())
    });
    let chain = LearnByRefuting::from_testable_calibrated(learner, &Uniform(32), 0.2).unwrap();
    let noise = Probability::new(0.05).unwrap();
    let mut examples =
        NoisyExamples::new(Uniform(32), Parity::new([4, 9], true), noise, Seed::new(0));
    let h = chain.learn(&mut examples, Seed::new(1)).unwrap();
    let error = h.error_on(&examples.draw(1000).unwrap()).unwrap();
    // The bound is near 0.39, which guessing would miss.
    assert!(
        error + bounds::hoeffding_radius(1000, rare()) <= 0.05 + chain.excess_error(),
        "{error}"
    );
}

#[test]
fn a_query_learner_gives_a_junta_learner_at_the_theorems_sizes() {
    let class = Class::junta(2);
    let marginal = Uniform(40);
    let learner = QueryFirst::new(class, tolerance(0.06), Risk::new(0.1).unwrap()).unwrap();
    let refuter = RefuteByFiltering::new(learner, &marginal, 0.0).unwrap();
    let Calibration { alpha, .. } = refuter.calibration();
    let target = class.random(40, &mut Seed::new(0).rng()).unwrap();
    let mut examples = NoisyExamples::new(marginal, &target, Probability::ZERO, Seed::new(1));
    let learner = LearnJunta::new(refuter, 2, alpha, rare()).unwrap();
    assert_eq!(
        learner.learn(&mut examples, Seed::new(2)).unwrap().polynomial(),
        target.polynomial()
    );
}

#[test]
fn an_mq_sq_learner_gives_a_weak_learner() {
    let marginal = Distribution::uniform(70);
    let target = Parity::new([8, 66], true);
    let learner = StatisticalParityLearner::new(2, tolerance(0.08), rare());
    let refuter = RefuteBySimulating::new(learner, &marginal, 0.2, 0.0).unwrap();
    let mut oracle = ExactSq::new(marginal.clone(), target.clone(), Probability::ZERO);
    let weak = WeakLearnByRefuting::new(refuter, marginal, rare()).unwrap();
    assert_eq!(weak.learn(&mut oracle, Seed::new(0)).unwrap().polynomial(), target.polynomial());
}

#[test]
fn the_moment_tester_passes_by_rejecting_only_where_it_may() {
    let learner = MomentTester::new(tolerance(0.25), Risk::new(0.01).unwrap()).unwrap();
    let audit = Audit { level: rare(), runs: Some(12), ..Audit::new(Conjunctions(4), 7) };
    let report = audit.run(&learner, Seed::new(0)).unwrap();
    assert_eq!(report.verdict, AuditVerdict::Passed);
    let skewed = report.instances.iter().find(|tried| tried.instance == "skewed");
    assert!(skewed.unwrap().rejected > 6);
}
