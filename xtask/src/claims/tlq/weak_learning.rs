use std::sync::Arc;

use anyhow::Result;
use hardcase_core::counting::{binomial, binomial_sum};
use hardcase_cube::{Class, Concept, Conjunction, Majority, Parity, Polynomial, Seed};
use hardcase_query::statistical::{Adversarial, Distribution, Sq, Test};
use hardcase_query::{Metered, Risk, SqOracle, Tolerance, Verdict};
use hardcase_reduce::{Rounded, SqRefuter, WeakLearnByRefuting};
use rand::seq::IteratorRandom;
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
    majorities(settings, &mut findings)?;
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
        let what = format!("{k}-parities: the largest exact error, under five adversarial oracles");
        findings.check(what, "0, since the telling query is the parity", error, error == 0.0);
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
    Ok(findings)
}

/// Refutes majorities of up to 15 variables, each of which has a correlation above 0.2 with them.
struct AnyVariable;

impl SqRefuter for AnyVariable {
    fn alpha(&self) -> f64 {
        0.25
    }

    fn tolerance(&self) -> Tolerance {
        Tolerance::constant(0.04)
    }

    fn queries(&self, dim: usize) -> usize {
        dim
    }

    fn refute(&self, oracle: &mut dyn SqOracle<Sq>, _: Seed) -> hardcase_query::Result<Verdict> {
        for variable in 0..oracle.dim() {
            let query = Sq::error_of(Arc::new(Parity::new([variable], false)));
            if oracle.expect(&query, self.tolerance())? < 0.45 {
                return Ok(Verdict::Structure);
            }
        }
        Ok(Verdict::Noise)
    }
}

/// Here the weak learner really is weak: the refuter asks only about single variables.
fn majorities(settings: Settings, findings: &mut Findings) -> Result<()> {
    const DIM: usize = 24;
    let learner =
        WeakLearnByRefuting::new(AnyVariable, Distribution::uniform(DIM), Risk::new(1e-6)?)?;
    for k in [3, 7, 13] {
        let variables = (0..DIM).sample(&mut settings.seed.child(k as u64).rng(), k);
        let target = Majority(Conjunction::new(variables.into_iter().map(|i| (i, true))));
        let mut truth = exact(DIM, target, 0.0)?;
        let error = |push| {
            let h = learner.learn(&mut Adversarial::new(truth.clone(), push), settings.seed)?;
            truth.expect(&Sq::error_of(Arc::new(h)), learner.tolerance())
        };
        let errors: Result<Vec<_>, _> = pushes(settings.seed).map(error).into_iter().collect();
        let (least, most) = extremes(errors?);
        // A variable decides the majority if the others tie, and is otherwise right half of the time.
        let predicted = 0.5 - binomial(k - 1, k / 2) / 2f64.powi(k as i32);
        findings.check(
            format!("A majority of {k}: the exact error, under five adversarial oracles"),
            format!("that of one of its variables, {predicted:.4}"),
            format!("{least:.4} to {most:.4}"),
            [least, most].iter().all(|error| (error - predicted).abs() < 1e-12),
        );
    }
    Ok(())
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
