use std::sync::Arc;

use anyhow::Result;
use hardcase_core::counting::{binomial, subsets};
use hardcase_cube::{Class, Conjunction, Majority, Probability, Product, Seed, Sign};
use hardcase_jobs::Chart;
use hardcase_query::classes::Member;
use hardcase_query::statistical::{Distribution, MqSqLearner, Sq};
use hardcase_query::{SqOracle, Tolerance};
use hardcase_reduce::{
    ParityAdversary, SqBound, SqRefuter, SqWitness, mq_sq_lower_bound, sq_lower_bound,
};
use rand::seq::IteratorRandom;
use rayon::prelude::*;

use super::setup::{log_log_slope, sq_refuter, statistical_learner};
use crate::experiment::{Claim, Findings, Settings, refused_because};

pub(super) const CLAIM: Claim = Claim {
    id: "tlq-sq-dimension",
    title: "SQ dimension bounds MQ-SQ testable learning",
    source: "Definition 4.4, Theorem 4.6",
    statement: "Parities, juntas and trees of size k have SQ dimension at least C(n, k), and an \
        oracle that answers as if the labels were coins forces a number of queries in proportion.",
    text: include_str!("sq_dimension.md"),
    run,
};

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(1e-3);
    let dim = settings.size(20, 32);
    findings.parameter("dim", dim);
    for class in [Class::parity(3), Class::junta(3), Class::tree(3)] {
        let found = SqWitness::of_class(class, dim)?.concepts().len();
        let d = binomial(dim, 3);
        let what =
            format!("A witness on {dim} variables, each member a {class}, with every pair checked");
        findings
            .check(what, format!("d = C(n, k) = {d}"), format!("d = {found}"), found as f64 == d)
            .number("dimension", found);
    }
    let parities = SqWitness::of_class(Class::parity(2), 8)?.concepts().to_vec();
    let witness =
        SqWitness::new(parities, &Distribution::any(Product(vec![Probability::new(0.7)?; 8])));
    let measured = if witness.is_ok() { "accepted" } else { "refused" };
    findings.control(
        "Parities as a witness on variables of bias 0.7",
        "refused",
        measured,
        refused_because(&witness, "disagree with probability"),
    );
    adversary(settings, &mut findings)?;
    correlated_class(&mut findings)?;

    let learner = statistical_learner(3)?;
    let row = |(dim, k)| {
        let d = binomial(dim, k);
        let marginal = Distribution::uniform(dim);
        let bound = mq_sq_lower_bound(d, &marginal, learner.promise(), learner.tolerance())?;
        Ok([dim.to_string(), k.to_string(), format!("{d:.2e}"), format!("{bound:.2e}")])
    };
    let rows = [(64, 6), (128, 10), (256, 16)].map(row).into_iter().collect::<Result<Vec<_>>>()?;
    let caption = "Theorem 4.6 with its constants, at τ = 0.01, for the MQ-SQ testable learners \
        whose q queries all have ‖D*‖₂² ≤ τ²/(8·ln(200(q + 4)))";
    findings.table(caption, ["n", "k", "SQ dimension, at least", "Queries, at least"], rows);
    findings.note(
        "The adversary keeps the parities that fit all of its answers, and no verdict is safe until \
         none is left. The theorem is asymptotic; these runs illustrate it at finite size.",
    );
    Ok(findings)
}

/// Majority is (x + y + z − xyz)/2. So two majorities that share j variables have correlation j/4, and
/// every row of the Gram matrix has the same sum, which is its largest eigenvalue.
fn correlated_class(findings: &mut Findings) -> Result<()> {
    const DIM: usize = 24;
    let majority = |set: Vec<usize>| Majority(Conjunction::new(set.into_iter().map(|i| (i, true))));
    let members = subsets(DIM, 3).map(|set| Arc::new(majority(set)) as Member).collect();
    let found = SqBound::new(members, &Distribution::uniform(DIM))?.eigenvalue();
    let predicted = (3.0 * binomial(DIM - 1, 2) + 1.0) / 4.0;
    findings
        .check(
            format!("Majorities of 3 of {DIM} variables, which are no witness: the largest eigenvalue of their Gram matrix"),
            format!("(3·C(n − 1, 2) + 1)/4 = {predicted}"),
            format!("{found:.3}"),
            (found - predicted).abs() < 1e-6,
        )
        .number("eigenvalue", found);
    Ok(())
}

fn adversary(settings: Settings, findings: &mut Findings) -> Result<()> {
    let against_learner = |&dim: &usize| {
        let mut adversary = ParityAdversary::new(dim, 3);
        sq_refuter(dim, 3)?.refute(&mut adversary, settings.seed)?;
        let forced =
            if adversary.remaining() == 0.0 { adversary.queries_forced() as f64 } else { f64::NAN };
        Ok((binomial(dim, 3), forced))
    };
    let dims = settings.size([32, 40, 48, 64], [32, 64, 96, 128]);
    let forced: Vec<_> = dims.par_iter().map(against_learner).collect::<Result<_>>()?;
    let slope = log_log_slope(&forced);
    let what = "Queries forced from the MQ-SQ learner's refuter: slope against C(n, 3)";
    findings
        .check(what, "1 ± 0.05", format!("{slope:.3}"), (slope - 1.0).abs() <= 0.05)
        .number("slope", slope);

    let tau = Tolerance::new(0.05)?;
    let against_sums =
        |&dim: &usize| Ok((binomial(dim, 5), sums_of_parities(dim, tau, settings.seed)?));
    let clever: Vec<_> = [14, 15, 16, 17].par_iter().map(against_sums).collect::<Result<_>>()?;
    let bound: Vec<_> = clever.iter().map(|&(d, _)| (d, sq_lower_bound(d, tau))).collect();
    for (&(d, queries), &(_, bound)) in clever.iter().zip(&bound) {
        let what = format!("Queries about many of the {d} 5-parities at once, at τ = 0.05");
        let predicted = format!("at least 4τ²d = {bound:.0}, and within 4 times that");
        findings
            .check(what, predicted, queries, (bound..=4.0 * bound).contains(&queries))
            .number("queries", queries)
            .number("bound", bound);
    }
    let chart = Chart::new("parities, C(n, k)", "queries forced")
        .log_x()
        .log_y()
        .dots("the MQ-SQ learner, k = 3", forced)
        .dots("sums of parities, k = 5", clever)
        .dashes("the bound at τ = 0.05", bound);
    findings.figure(
        "Two strategies, whose queries grow in proportion to the class, and the bound for all.",
        chart,
    );
    Ok(())
}

/// The queries that it takes to rule out every 5-parity by asking about the sign of a sum of 1/8τ².
fn sums_of_parities(dim: usize, tau: Tolerance, seed: Seed) -> Result<f64> {
    let mut adversary = ParityAdversary::new(dim, 5);
    let rng = &mut seed.child(dim as u64).rng();
    let batch = (0.125 / tau.get().powi(2)) as usize;
    while adversary.remaining() > 0.0 && adversary.queries_forced() < 10_000 {
        let chosen = adversary.survivors().sample(rng, batch);
        let sum = chosen.iter().map(|parity| (parity.variables().to_vec(), 1.0)).collect();
        adversary.expect(&Sq::error_of(Arc::new(Sign(sum))), tau)?;
    }
    Ok(adversary.queries_forced() as f64)
}
