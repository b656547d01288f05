use hardcase_query::classes::{Conjunctions, Majorities};
use hardcase_query::cube::{
    Batch, Bits, Class, Function, Parity, Probability, Product, Sample, Seed,
};
use hardcase_query::{Outcome, Promise, TestableLearner};
use hardcase_reduce::{Audit, AuditInstance, AuditReport, AuditVerdict};

use crate::support::{
    accept, assert_refused, best_parity, dictator_learner, learner, on_any_threads, rare,
};

fn audit() -> Audit {
    Audit { level: rare(), ..Audit::new(Class::parity(1), 24) }
}

fn report(learner: &dyn TestableLearner) -> AuditReport {
    on_any_threads(|| audit().run(learner, Seed::new(0)).unwrap())
}

#[test]
fn exhaustive_search_passes_every_instance() {
    let report = report(&dictator_learner(0.1, 1300));
    assert_eq!((report.verdict, report.failure), (AuditVerdict::Passed, None));
    assert!(report.instances.iter().all(|tried| tried.runs == 12));
    assert_eq!(report.detectable_rate, 0.2);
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
    assert_eq!(report.verdict, AuditVerdict::Unsound);
    assert!(!failure.must_accept);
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
    assert_eq!(report.verdict, AuditVerdict::Incomplete);
    assert!(report.failure.unwrap().rejected_wrongly());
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
    assert!(report.instances.iter().any(|tried| tried.bad_hypotheses > 0));
}

#[test]
fn failing_twice_as_often_as_delta_is_caught() {
    for verdict in [AuditVerdict::Unsound, AuditVerdict::Incomplete] {
        let flawed = learner(0.1, 1300, 0, |access| {
            let sample = access.draw(1300)?;
            let h = best_parity(&sample, 1);
            match sample.points().column(0).count_ones() % 5 {
                0 if verdict == AuditVerdict::Incomplete => Ok(Outcome::Reject),
                0 => accept(Parity::new(h.variables().to_vec(), !h.is_negated())),
                _ => accept(h),
            }
        });
        // A correct audit misses this twice in a thousand.
        assert_eq!(audit().run(&flawed, Seed::new(0)).unwrap().verdict, verdict);
    }
}

#[test]
fn the_tested_excess_is_caught_where_an_error_just_above_epsilon_passes() {
    /// Is wrong on this share of every batch, so that its excess is the same on any marginal.
    struct Spoilt(Parity, f64);
    impl Function for Spoilt {
        fn eval(&self, points: &Batch) -> Bits {
            let mut labels = self.0.eval(points);
            (0..(self.1 * points.len() as f64) as usize).for_each(|j| labels.flip(j));
            labels
        }
    }
    let spoilt = |rate: f64| {
        report(&learner(0.1, 1300, 0, move |access| {
            accept(Spoilt(best_parity(&access.draw(1300)?, 1), rate))
        }))
    };
    let passed = spoilt(0.105);
    assert_eq!(passed.verdict, AuditVerdict::Passed);
    assert!((passed.tested_excess - 0.16).abs() < 1e-12);
    assert_eq!(spoilt(passed.tested_excess).verdict, AuditVerdict::Unsound);
}

#[test]
fn overlooking_any_one_variable_is_caught() {
    for overlooked in [0, 17, 43, 44, 69] {
        let blind = learner(0.1, 1300, 0, |access| {
            let (mut points, labels) = access.draw(1300)?.into_parts();
            points.fix(overlooked, false);
            accept(best_parity(&Sample::new(points, labels), 1))
        });
        let report = Audit::new(Class::parity(1), 70).run(&blind, Seed::new(0)).unwrap();
        assert_eq!(report.verdict, AuditVerdict::Unsound, "{overlooked}");
    }
}

#[test]
fn a_loose_check_of_a_guess_falls_to_the_near_decoy() {
    let loose = learner(0.1, 1300, 1300, |access| {
        let points = Batch::uniform(access.dim(), 1300, &mut Seed::new(0).rng());
        let labels = access.query(&points)?;
        let guess = best_parity(&Sample::new(points, labels), 1);
        let sample = access.draw(1300)?;
        accept(if sample.error_rate(&guess) < 0.2 { guess } else { best_parity(&sample, 1) })
    });
    assert_eq!(report(&loose).failure.unwrap().instance, "decoy-near");
}

#[test]
fn dropping_repeated_examples_falls_to_the_heavy_point() {
    let tidy = learner(0.1, 1300, 0, |access| {
        let sample = access.draw(1300)?;
        let mut seen = std::collections::HashSet::new();
        let is_new = sample.points().to_rows().into_iter().map(|row| seen.insert(row)).collect();
        accept(best_parity(&sample.select(&is_new), 1))
    });
    assert_eq!(report(&tidy).failure.unwrap().instance, "heavy-point");
}

#[test]
fn a_learner_is_held_to_the_class_and_the_marginals_that_it_is_given() {
    let dictators = dictator_learner(0.1, 1300);
    let verdict = |audit: Audit, learner: &dyn TestableLearner| {
        Audit { level: rare(), ..audit }.run(learner, Seed::new(0)).map(|report| report.verdict)
    };
    assert_eq!(verdict(Audit::new(Majorities(2), 12), &dictators).unwrap(), AuditVerdict::Passed);
    assert_eq!(verdict(Audit::new(Majorities(3), 12), &dictators).unwrap(), AuditVerdict::Unsound);

    let wary = learner(0.1, 1300, 0, |access| match access.draw(1300)? {
        sample if sample.points().column(0).mean() > 0.7 => Ok(Outcome::Reject),
        sample => accept(best_parity(&sample, 1)),
    });
    let heavy = |dim| {
        AuditInstance::on_marginal("heavy", Product(vec![Probability::new(0.8).unwrap(); dim]))
    };
    let with = |kind| Audit { instances: vec![kind], ..audit() };
    assert_eq!(verdict(with(heavy(24)), &wary).unwrap(), AuditVerdict::Passed);
    let strict = with(AuditInstance { must_accept: true, ..heavy(24) });
    assert_eq!(verdict(strict, &wary).unwrap(), AuditVerdict::Incomplete);
    assert_refused(verdict(with(heavy(9)), &wary), "has 9 variables, not 24");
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
    assert_refused(run(Audit::new(Conjunctions(0), 9), 0.1, 0.1), "k = 0");
    assert_refused(run(Audit::new(Class::junta(10), 9), 0.1, 0.1), "at least 10 variables");
    assert_refused(run(Audit::new(Class::junta(1), 3), 0.1, 0.1), "from 6 to 4096");
    assert_refused(run(Audit { runs: Some(0), ..audit() }, 0.1, 0.1), "from 1 to");
    assert_eq!(run(audit(), 0.45, 0.45).unwrap().verdict, AuditVerdict::Unsound);
}
