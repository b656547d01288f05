use std::sync::Arc;

use anyhow::Result;
use hardcase_core::counting::binomial_sum;
use hardcase_cube::{Class, Concept, Parity, Polynomial};
use hardcase_query::statistical::{Adversarial, Distribution, Sq, Test};
use hardcase_query::{Metered, Risk, SqOracle, Tolerance};
use hardcase_reduce::{Rounded, WeakLearnByRefuting};
use rayon::prelude::*;

use super::setup::{exact, extremes, pushes, sq_refuter};
use crate::experiment::{Claim, Findings, Settings, refused_because};

pub(super) const CLAIM: Claim = Claim {
    id: "tlq-weak-learning",
    title: "An SQ refuter learns weakly",
    source: "Lemma 4.5, Proposition 4.4",
    statement: "To refute, an SQ algorithm must ask some query that correlates with the target. \
        Rounding that query gives a hypothesis that beats guessing.",
    text: include_str!("weak_learning.md"),
    run,
};

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(1e-4);
    rounding(&mut findings)?;
    let dim = settings.size(32, 64);
    findings.parameter("n", dim).parameter("k", [2, 3]);
    let chain = |k| -> Result<_> {
        Ok(WeakLearnByRefuting::new(
            sq_refuter(dim, k)?,
            Distribution::uniform(dim),
            Risk::new(1e-6)?,
        )?)
    };
    for k in [2, 3] {
        let learner = chain(k)?;
        let run = |(index, push)| {
            let parity =
                Class::parity(k).random(dim, &mut settings.seed.child(index as u64).rng())?;
            let mut truth = exact(dim, parity, 0.0)?;
            let mut oracle = Metered::new(Adversarial::new(truth.clone(), push));
            let h = learner.learn(&mut oracle, settings.seed.child(index as u64).child(0))?;
            let error = truth.expect(&Sq::error_of(Arc::new(h)), learner.tolerance())?;
            Ok((error, oracle.spent().queries as f64))
        };
        let (errors, queries): (Vec<f64>, Vec<f64>) =
            pushes(settings.seed).into_par_iter().enumerate().map(run).collect::<Result<_>>()?;
        let error = extremes(errors).1;
        // The learner's τ = 0.01 becomes τ/4 in Proposition 4.3, and a 26th of that here.
        let advantage = 0.01 / 4.0 / 26.0;
        let allowed = 0.5 - advantage;
        let what = format!("{k}-parities: the largest exact error, under five adversarial oracles");
        findings.check(
            what,
            format!("at most {allowed:.5}"),
            format!("{error:.5}"),
            error <= allowed,
        );
        let most = extremes(queries).1;
        // On a noiseless parity the refuter's first run meets a telling query, and every rounding of
        // it is good. So the refuter's q + 2 queries and two more must do.
        let allowed = 2 * binomial_sum(dim, k) as usize + 3 * dim + 8;
        let what = format!("{k}-parities: the most queries");
        findings.check(what, format!("at most {allowed}"), most, most <= allowed as f64);
    }

    let outside: Concept = Class::parity(3).random(dim, &mut settings.seed.rng())?;
    let h = chain(2)?.learn(&mut exact(dim, outside, 0.0)?, settings.seed);
    let measured = if h.is_ok() { "a hypothesis" } else { "no hypothesis" };
    findings.control(
        "A 3-parity, given the refuter for 2-parities",
        "no hypothesis",
        measured,
        refused_because(&h, "no query of the refuter"),
    );
    findings.note(format!(
        "The refuter is that of Proposition 4.3, on {dim} variables. Its telling query is the parity \
         itself, so the weak learner happens to be exact."
    ));
    Ok(findings)
}

/// Lemma 4.5 on a test function that is mostly about other parities than the target.
fn rounding(findings: &mut Findings) -> Result<()> {
    let terms = [(vec![], 0.5), (vec![0, 1], -0.125), (vec![2], 0.25), (vec![1, 3], 0.125)];
    let test = Test::Polynomial(Polynomial::from_iter(terms));
    let tau = Tolerance::new(0.01)?;
    let mut truth = exact(4, Parity::new([0, 1], false), 0.0)?;
    // E[φ·f] − 1/4, with f = (1 − χ)/2, is minus half of the test's coefficient on the target.
    let correlation = 0.0625;
    // The test's values are multiples of 1/4, so these thresholds stand for a uniform one exactly.
    let errors = [0.125, 0.375, 0.625, 0.875].map(|threshold| {
        let h = Rounded { test: test.clone(), threshold, negated: false };
        truth.expect(&Sq::error_of(Arc::new(h)), tau)
    });
    let error = errors.into_iter().sum::<Result<f64, _>>()? / 4.0;
    let bound = 0.5 - 2.0 * correlation;
    findings.check(
        format!("Expected error of a rounded test whose correlation δ is {correlation}"),
        format!("at most 1/2 − 2δ = {bound}"),
        error,
        error <= bound,
    );
    Ok(())
}
