use anyhow::Result;
use hardcase_cube::Class;
use hardcase_learn::Erm;
use hardcase_learn::testable::{Guess, QueryFirst, UnsoundNaive};
use hardcase_query::{Outcome, Promise, Rate, TestableLearner, Tolerance};
use hardcase_reduce::{AuditInstance, Planting};

use super::setup::extremes;
use crate::experiment::{Claim, Findings, Settings, runs, with_interval};

pub(super) const CLAIM: Claim = Claim {
    id: "tlq-unsound",
    title: "A uniformity test does not make a query learner sound",
    source: "§1.2, §1.3",
    statement: "Fast query learners behind a uniformity tester are exact on uniform data. On the \
        half of the cube where a random function equals a parity, the tester accepts and they are \
        no better than guessing, although opt = 0.",
    text: include_str!("unsound.md"),
    run,
};

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(1e-3);
    let (dim, k, count) = settings.size((40, 4, 40), (64, 5, 100));
    findings.parameter("n", dim).parameter("k", k).parameter("runs", count);
    let class = Class::parity(k);
    let promise = Promise::new(1.0, 0.1, 1e-6)?;
    // How often the learner accepts, and the least and greatest error of what it accepts.
    let errors = |learner: &dyn TestableLearner, instance: AuditInstance| -> Result<_> {
        let errors = runs(count, settings.seed, |seed| {
            let planting = Planting::new(&class, dim, k, 0, seed.child(2))?;
            let mut oracle = instance.build(&planting, seed.child(0))?;
            Ok(match learner.learn(&mut *oracle, seed.child(1))? {
                Outcome::Accept(h) => Some(h.error_on(&oracle.draw(10_000)?)?),
                Outcome::Reject => None,
            })
        })?;
        let accepted: Rate = errors.iter().map(Option::is_some).collect();
        let (low, high) = extremes(errors.into_iter().flatten());
        let text = format!("accepts {}, error {low:.3} to {high:.3}", with_interval(accepted));
        Ok((text, accepted.hits == count, low, high))
    };

    for (name, guess) in [
        ("Influence learner", Guess::influences(k)?),
        ("Kushilevitz–Mansour", Guess::fourier(Tolerance::new(0.4)?)?),
    ] {
        let learner = UnsoundNaive::new(guess, promise);
        let (text, all, _, high) = errors(&learner, AuditInstance::planted())?;
        findings.check(
            format!("{name}, uniform points"),
            "accepts, error 0",
            text,
            all && high == 0.0,
        );
        let (text, all, low, high) = errors(&learner, AuditInstance::filtered())?;
        let guesses = all && low >= 0.45 && high <= 0.55;
        findings.check(
            format!("{name}, filtered points"),
            "accepts, error 0.45 to 0.55",
            text,
            guesses,
        );
    }
    let exhaustive = Erm::new(class, promise.epsilon(), promise.delta());
    let querying = QueryFirst::new(class, promise.epsilon(), promise.delta())?;
    let sound: [(_, &dyn TestableLearner); 2] =
        [("Exhaustive learner", &exhaustive), ("Query-first learner", &querying)];
    for (name, learner) in sound {
        let (text, all, _, high) = errors(learner, AuditInstance::filtered())?;
        let what = format!("{name}, the same filtered points");
        findings.control(what, "error at most ε = 0.1", text, all && high <= 0.1);
    }
    findings.note(format!(
        "{k}-parities on {dim} variables. The tester draws 20,000 points, and looks for a repeat and \
         for a large moment of degree up to 3. Errors are measured on 10,000 fresh examples."
    ));
    Ok(findings)
}
