//! Learners of halfspaces, on the audit's instances.

use hardcase_core::Seed;
use hardcase_gaussian::halfspaces::{Cloud, Flips, HalfspaceInstance, Halfspaces, Teeth};
use hardcase_halfspace::testable::{FlawedLearner, HalfspaceTester, Mistake};
use hardcase_query::{Metered, Promise, TestableLearner};
use hardcase_reduce::{Audit, AuditVerdict};

/// Under random flips below 1/2, opt is their rate. A false alarm has probability 2·10⁻⁵.
#[test]
fn in_the_plane_it_accepts_at_c_1_with_bounds_that_hold() {
    let (tester, opt) = (HalfspaceTester(Promise::new(1.0, 0.05, 1e-6).unwrap()), 0.1);
    let instance = HalfspaceInstance { flips: Flips::random(opt), ..Default::default() };
    for seed in (0..20).map(Seed::new) {
        let mut trial = instance.build(2, seed.child(0)).unwrap();
        let found = tester.run(&mut *trial.oracle, seed.child(1)).unwrap();
        assert!(found.accepted && (opt..opt + 0.05).contains(&found.error_at_most), "{found:?}");
        assert!((opt - 0.05..opt).contains(&found.opt_at_least), "{found:?}");
    }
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
    let learner = FlawedLearner {
        mistake: Mistake::TrustsMoments,
        promise: Promise::new(6.0, 0.1, 0.1).unwrap(),
    };
    let audit = Audit { instances: vec![hidden], runs: Some(1), ..Audit::of(Halfspaces, 3) };
    let report = audit.run(&learner, Seed::new(0)).unwrap();
    assert_eq!(report.verdict, AuditVerdict::Unsound);
    assert!(report.failed_on.as_ref().unwrap().contains("teeth"));
    let failure = report.failure.unwrap();
    assert_eq!(audit.replay(&learner, failure.seed).unwrap(), failure);
}
