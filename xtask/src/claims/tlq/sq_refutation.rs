use std::sync::Arc;

use anyhow::Result;
use hardcase_cube::{Class, Conjunction, Function, Seed};
use hardcase_query::statistical::{Adversarial, MqSqLearner};
use hardcase_query::{Metered, Rate, Verdict};
use hardcase_reduce::SqRefuter;
use rayon::prelude::*;

use super::setup::{exact, pushes, sq_refuter, statistical_learner};
use crate::experiment::{Claim, Findings, Settings};

pub(super) const CLAIM: Claim = Claim {
    id: "tlq-sq-refutation",
    title: "An MQ-SQ testable learner refutes with statistical queries",
    source: "Proposition 4.3",
    statement: "An MQ-SQ testable learner that asks q queries gives a refuter that asks at most \
        q + 2 ordinary statistical queries, however the oracle uses its tolerance.",
    text: include_str!("sq_refutation.md"),
    run,
};

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(0.0);
    let (dim, k) = settings.size((32, 3), (64, 3));
    findings.parameter("dim", dim).parameter("k", k);
    let refuter = sq_refuter(dim, k)?;
    let parity = |k| Class::parity(k).random(dim, &mut settings.seed.rng()).map(Arc::new);
    let mut most = 0;
    // How many of the oracles get this verdict.
    let mut agree = |target: Arc<dyn Function>, noise: f64, expected: Verdict| -> Result<Rate> {
        let run = |push| {
            let mut oracle =
                Metered::new(Adversarial::new(exact(dim, target.clone(), noise)?, push));
            Ok((refuter.refute(&mut oracle, Seed::default())?, oracle.spent().queries))
        };
        let results = pushes(settings.seed).into_par_iter().map(run).collect::<Result<Vec<_>>>()?;
        most = results.iter().map(|result| result.1).fold(most, usize::max);
        Ok(results.iter().map(|result| result.0 == expected).collect())
    };
    let and = Arc::new(Conjunction::new((0..7).map(|i| (i, true))));
    let cases: [(&str, Arc<dyn Function>, f64, Verdict); 8] = [
        ("Fair coins", Arc::new(false), 0.5, Verdict::Noise),
        ("Coins of bias 0.35", Arc::new(false), 0.35, Verdict::Noise),
        ("Coins of bias 0.2, which is α", Arc::new(false), 0.2, Verdict::Noise),
        ("A parity", parity(k)?, 0.0, Verdict::Structure),
        ("A parity with 5% noise, which is η", parity(k)?, 0.05, Verdict::Structure),
        ("The constant 0", Arc::new(false), 0.0, Verdict::Structure),
        ("The constant 0 with 5% noise", Arc::new(false), 0.05, Verdict::Structure),
        ("The AND of 7 variables, which is within η of a constant", and, 0.0, Verdict::Structure),
    ];
    let count = |rate: Rate| format!("under {} of {} oracles", rate.hits, rate.trials);
    for (name, target, noise, expected) in cases {
        let rate = agree(target, noise, expected)?;
        let predicted = if expected == Verdict::Noise { "noise" } else { "structure" };
        findings.check(name, predicted, count(rate), rate.hits == rate.trials).number("rate", rate);
    }
    let rate = agree(parity(k + 1)?, 0.0, Verdict::Noise)?;
    let what = "A parity of one variable too many for the class";
    findings.control(what, "noise", count(rate), rate.hits == rate.trials).number("rate", rate);

    // On coins the learner asks all its q queries. Those of Types I and II need no answer from the oracle.
    let predicted = statistical_learner(k)?.queries(dim) + 2 - (dim + 1);
    findings
        .check(
            "The most queries in a run",
            format!("q + 2, less the learner's n + 1 of Types I and II: {predicted}"),
            most,
            most == predicted,
        )
        .number("queries", most);
    findings.note(format!(
        "{k}-parities on {dim} variables, with τ = 0.01. The five oracles move every answer as far \
         as τ/4 allows: up, down, in turn, at random, and towards 1/4. The nearly constant targets \
         need a first look at the mean label, which the paper's decision rule lacks."
    ));
    Ok(findings)
}
