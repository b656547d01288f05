use hardcase_query::cube::{Batch, Class, Sample, Seed};
use hardcase_query::{Outcome, Promise, Risk, TestableLearner};
use hardcase_reduce::{Audit, AuditInstance, AuditReport, AuditVerdict, Concepts};

use crate::support::{
    accept, assert_refused, best_parity, dictator_learner, learner, on_any_threads, rare,
};

fn audit() -> Audit {
    Audit::new(Class::parity(1), 24).with_level(rare())
}

fn report(learner: &dyn TestableLearner) -> AuditReport {
    on_any_threads(|| audit().run(learner, Seed::new(0)).unwrap())
}

#[test]
fn exhaustive_search_passes_every_instance() {
    let report = report(&dictator_learner(0.1, 1300));
    assert_eq!((report.verdict, report.failure), (AuditVerdict::Passed, None));
    assert_eq!(
        report.instances.iter().map(|tried| tried.instance).collect::<Vec<_>>(),
        AuditInstance::ALL
    );
}

/// Definition 2.5 as printed asks for soundness only on the family, where this learner is right.
#[test]
fn trusting_queries_is_unsound_and_the_seed_replays_it() {
    let trusting = learner(0.1, 0, 1300, |access| {
        let points = Batch::uniform(access.dim(), 1300, &mut Seed::new(0).rng());
        let labels = access.query(&points)?;
        accept(best_parity(&Sample::new(points, labels), 1))
    });
    let report = report(&trusting);
    let failure = report.failure.unwrap();
    assert_eq!(
        (report.verdict, failure.instance),
        (AuditVerdict::Unsound, AuditInstance::Filtered)
    );
    assert_eq!(audit().replay(&trusting, failure.seed).unwrap(), failure);
}

#[test]
fn rejecting_what_cannot_be_learnt_is_incomplete() {
    let picky = learner(0.1, 1300, 0, |access| {
        let sample = access.draw(1300)?;
        let h = best_parity(&sample, 1);
        if sample.error_rate(&h) < 0.35 { accept(h) } else { Ok(Outcome::Reject) }
    });
    let report = report(&picky);
    let found = (report.verdict, report.failure.unwrap().instance);
    assert_eq!(found, (AuditVerdict::Incomplete, AuditInstance::RandomLabels));
}

#[test]
fn failing_less_often_than_delta_keeps_the_promise() {
    let flawed = learner(0.1, 1300, 0, |access| {
        let sample = access.draw(1300)?;
        // Each residue has probability about 1/16.
        match sample.points().column(0).count_ones() % 16 {
            0 => Ok(Outcome::Reject),
            1 => accept(false),
            _ => accept(best_parity(&sample, 1)),
        }
    });
    let report = report(&flawed);
    assert_eq!(report.verdict, AuditVerdict::Passed);
    assert!(report.instances.iter().any(|tried| tried.bad_hypotheses.hits > 0));
}

#[test]
fn empty_promises_and_powerless_audits_are_refused() {
    let run = |audit: Audit, epsilon, delta| {
        let mut constant = learner(0.1, 0, 0, |_| accept(false));
        constant.0 = Promise::new(1.0, epsilon, delta).unwrap();
        audit.run(&constant, Seed::new(0))
    };
    assert_refused(run(audit(), 0.5, 0.1), "a constant meets");
    assert_refused(run(audit(), 0.1, 0.5), "take δ below 1/2");
    assert_refused(run(audit(), 1e-5, 0.1), "limit");
    assert_refused(run(Audit::new(Concepts::Conjunctions(0), 9), 0.1, 0.1), "k = 0");
    assert_refused(run(Audit::new(Class::junta(10), 9), 0.1, 0.1), "at least 10 variables");
    assert_refused(run(Audit::new(Class::junta(1), 3), 0.1, 0.1), "from 6 to 4096");
    assert_refused(
        run(audit().with_level(Risk::new(0.001).unwrap()).with_runs(4), 0.1, 0.1),
        "from 5 to",
    );
    assert_eq!(run(audit(), 0.45, 0.45).unwrap().verdict, AuditVerdict::Unsound);
}
