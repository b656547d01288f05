//! Learners of halfspaces, through the audit and Algorithm 1.

use hardcase_core::{Rate, Risk, Seed};
use hardcase_gaussian::halfspaces::{Cloud, Flips, HalfspaceInstance, Halfspaces, Teeth};
use hardcase_halfspace::testable::{FlawedLearner, HalfspaceTester, Mistake};
use hardcase_query::{Metered, Promise, TestableLearner};
use hardcase_reduce::{Audit, AuditVerdict};

fn promise(c: f64, delta: f64) -> Promise {
    Promise::new(c, 0.1, delta).unwrap()
}

/// Under random flips below 1/2, opt is their rate, on any marginal.
#[test]
fn the_lower_bound_on_opt_keeps_its_level() {
    // At c = 1 in the plane the proof is tight, so only the confidence bound stands between it and a false claim.
    let (tester, opt) = (HalfspaceTester(Promise::new(1.0, 0.04, 0.2).unwrap()), 0.06);
    let instance = HalfspaceInstance { flips: Flips::random(opt), ..Default::default() };
    let is_false = |run| {
        let seed = Seed::new(run);
        let mut trial = instance.build(2, seed.child(0)).unwrap();
        let found = tester.run(&mut *trial.oracle, seed.child(1)).unwrap();
        assert!(found.accepted && found.opt_at_least > 0.0);
        found.opt_at_least > opt || found.error_at_most < opt
    };
    let false_claims: Rate = (0..30).map(is_false).collect();
    assert!(false_claims.lower_bound(Risk::constant(1e-6)) <= 0.2);
}

#[test]
fn the_tester_rejects_what_it_cannot_prove_and_keeps_to_its_cost() {
    // No bound that it has comes near 1/2 on coins.
    let tester = HalfspaceTester(Promise::new(1.0, 0.2, 0.1).unwrap());
    let coins = HalfspaceInstance { flips: Flips::random(0.5), ..Default::default() };
    let mut trial = coins.build(4, Seed::new(0)).unwrap();
    let mut access = Metered::new(&mut *trial.oracle);
    let found = tester.run(&mut access, Seed::new(1)).unwrap();
    assert!(!found.accepted && found.opt_at_least > 0.05);
    assert_eq!(access.spent(), tester.cost(4));
}

#[test]
fn an_added_instance_convicts_the_test_of_moments_and_is_put_in_words() {
    let cloud = Cloud { teeth: Some(Teeth { count: 3, fill: 1e-4 }), ..Cloud::default() };
    let hidden = HalfspaceInstance { cloud, flips: Flips::random(0.005), ..Default::default() };
    let learner = FlawedLearner { mistake: Mistake::TrustsMoments, promise: promise(6.0, 0.1) };
    let audit = Audit { instances: vec![hidden], runs: Some(1), ..Audit::of(Halfspaces, 3) };
    let report = audit.run(&learner, Seed::new(0)).unwrap();
    assert_eq!(report.verdict, AuditVerdict::Unsound);
    assert!(report.failed_on.as_ref().unwrap().contains("teeth"));
    let failure = report.failure.unwrap();
    assert_eq!(audit.replay(&learner, failure.seed).unwrap(), failure);
}
