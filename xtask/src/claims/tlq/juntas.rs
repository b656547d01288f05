use anyhow::Result;
use hardcase_cube::{Class, Concept, Conjunction, Function, Rules, Seed};
use hardcase_query::{Metered, Rate, Risk};
use hardcase_reduce::{Calibration, LearnJunta};

use super::setup::{broken_refuter, calibrated_refuter, noisy};
use crate::experiment::{Claim, Findings, Settings, refused_because, runs, with_interval};

pub(super) const CLAIM: Claim = Claim {
    id: "tlq-juntas",
    title: "A refuter learns juntas",
    source: "Lemma 3.5",
    statement: "Selecting a relevant variable at each node grows the exact decision tree of a junta, \
        from noiseless uniform examples and a refuter alone.",
    text: include_str!("juntas.md"),
    run,
};

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(1e-3);
    let risk = Risk::new(1e-5)?;
    findings.parameter("risk", risk.get());
    let mut costs = Vec::new();
    for (dim, k, count) in [(64, 3, settings.size(2, 20)), (32, 4, settings.size(1, 10))] {
        let alpha = 0.8 / f64::from(1 << k);
        let refuter = calibrated_refuter(Class::junta(k), dim, Calibration::noiseless(alpha)?)?;
        let learner = LearnJunta::new(refuter, k, alpha, risk)?;
        let mut exact = Vec::new();
        for (kind, index) in ["parities", "conjunctions", "random juntas"].into_iter().zip(0..) {
            let results = runs(count, settings.seed.child(dim as u64).child(index), |seed| {
                let target = target(index, dim, k, seed)?;
                let mut examples = Metered::new(noisy(dim, &target, 0.0, seed.child(0))?);
                let tree = learner.learn(&mut examples, seed.child(1))?;
                Ok((
                    tree.polynomial() == target.polynomial(),
                    tree.leaves(),
                    examples.spent().examples,
                ))
            })?;
            exact.extend(results.iter().map(|result| result.0));
            let leaves = results.iter().map(|result| result.1).sum::<usize>() as f64 / count as f64;
            let examples = results.iter().map(|result| result.2).sum::<usize>() / count;
            costs.push([
                format!("n = {dim}, k = {k}, {kind}"),
                format!("{leaves:.1}"),
                examples.to_string(),
            ]);
        }
        let exact: Rate = exact.into_iter().collect();
        let what = format!("Trees with exactly the target's Fourier expansion, n = {dim}, k = {k}");
        findings
            .check(what, "all", with_interval(exact), exact.hits == exact.trials)
            .number("dim", dim)
            .number("k", k)
            .number("rate", exact);
    }

    let broken =
        LearnJunta::new(broken_refuter(32, Calibration::noiseless(0.25)?)?, 2, 0.25, risk)?;
    let mut examples = noisy(32, target(0, 32, 2, settings.seed)?, 0.0, settings.seed.child(0))?;
    let tree = broken.learn(&mut examples, settings.seed.child(1));
    let what = "A refuter made from a learner that rejects whatever it cannot learn";
    let measured = if tree.is_ok() { "a tree" } else { "no tree" };
    findings.control(what, "no tree", measured, refused_because(&tree, "no variable changes"));
    findings.table("Means over the runs", ["Target", "Leaves", "Examples"], costs);
    findings.note("The refuter is Algorithm 1 at calibrated sizes, for α = 0.8·2⁻ᵏ and no noise.");
    Ok(findings)
}

/// A random parity, conjunction or junta of k variables.
fn target(kind: u64, dim: usize, k: usize, seed: Seed) -> Result<Concept> {
    let class = if kind == 0 { Class::parity(k) } else { Class::junta(k) };
    let concept = class.random(dim, &mut seed.rng())?;
    let all_ones = Conjunction::new(concept.variables().into_iter().map(|i| (i, true)));
    let conjunction = Concept::Rules(Rules { default: false, exceptions: vec![all_ones] });
    Ok(if kind == 1 { conjunction } else { concept })
}
