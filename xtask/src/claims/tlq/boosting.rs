use anyhow::Result;
use hardcase_cube::{Batch, Bits, Class, Function, Parity, Seed};
use hardcase_query::{ExampleOracle, Predictor, Refuter, Risk, bounds};
use hardcase_reduce::{Calibration, LearnByRefuting};
use rand::seq::index;

use super::setup::{broken_refuter, calibrated_refuter, noisy};
use crate::experiment::{Claim, Findings, Settings};

pub(super) const CLAIM: Claim = Claim {
    id: "tlq-boosting",
    title: "From queries to examples alone",
    source: "Definition 2.4, Lemma 2.1, Corollary 3.4",
    statement: "A testable learner with queries that reaches opt + ε gives a refuter, and boosting \
        that refuter gives an ordinary learner that comes within O(ε) of opt from examples \
        alone. That learner is not testable.",
    text: include_str!("boosting.md"),
    run,
};

const ETA: f64 = 0.4;
const TEST_POINTS: usize = 2000;

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(1e-2);
    let sizes = Calibration::against_fair_coins(ETA)?;
    let radius = bounds::hoeffding_radius(TEST_POINTS, Risk::new(1e-4)?);
    let parity_chain =
        LearnByRefuting::calibrated(calibrated_refuter(Class::parity(3), 64, sizes)?, ETA)?;
    let majority_chain =
        LearnByRefuting::calibrated(calibrated_refuter(Class::parity(2), 32, sizes)?, ETA)?;
    // Lemma 2.1 allows 1/2 − η, and the sampling of the test is counted against the learner.
    let allowed = 0.2 + (0.5 - ETA);
    findings.parameter("η", ETA).parameter("test points", TEST_POINTS);
    let mut costs = Vec::new();
    for index in 0..settings.size(1, 5) {
        let seed = settings.seed.child(index);
        let parity = Class::parity(3).random(64, &mut seed.rng())?;
        let name = "A 3-parity of 64 variables with 20% noise";
        let error = learn(&parity_chain, name, 64, parity, 0.2, seed.child(0), &mut costs)?;
        let predicted = format!("error at most opt + (1/2 − η) = {allowed:.3}");
        findings.check(
            name,
            predicted,
            format!("{error:.3} ± {radius:.3}"),
            error + radius <= allowed,
        );

        let variables = index::sample(&mut seed.child(1).rng(), 32, 6).into_vec();
        let majority =
            Majority([0, 2, 4].map(|i| Parity::new(variables[i..i + 2].to_vec(), false)));
        let name = "The majority of three 2-parities of 32 variables, with 10% noise";
        let error = learn(&majority_chain, name, 32, majority, 0.1, seed.child(2), &mut costs)?;
        let predicted = "below opt = 0.3, which no single round can reach";
        findings.check(name, predicted, format!("{error:.3} ± {radius:.3}"), error + radius < 0.3);
    }

    let broken = LearnByRefuting::calibrated(broken_refuter(64, sizes)?, ETA)?;
    let parity = Class::parity(3).random(64, &mut settings.seed.rng())?;
    let name = "The noisy parity, from a learner that rejects whatever it cannot learn";
    let error = learn(&broken, name, 64, parity, 0.2, settings.seed, &mut costs)?;
    let predicted = format!("error above {allowed:.3}");
    findings.control(
        name,
        predicted,
        format!("{error:.3} ± {radius:.3}"),
        error - radius > allowed,
    );

    findings.table(
        "What each run took",
        ["Target", "Voters", "Examples", "Calls of the refuter"],
        costs,
    );
    findings.note(
        "The theorems' own sizes are out of reach, so these are calibrated, and the false-alarm rate \
         is an estimate. The refuter is Algorithm 1 around the query-first learner, for η = 0.4. \
         Each voter is that refuter with all of its examples frozen but one.",
    );
    Ok(findings)
}

/// The error of the chain's hypothesis on fresh examples.
fn learn(
    chain: &LearnByRefuting<impl Refuter>,
    name: &str,
    dim: usize,
    target: impl Function,
    noise: f64,
    seed: Seed,
    costs: &mut Vec<[String; 4]>,
) -> Result<f64> {
    let mut examples = noisy(dim, target, noise, seed.child(0))?;
    let h = chain.learn(&mut examples, seed.child(1))?;
    let [voters, drawn, calls] =
        [h.voters(), h.spent().examples, h.spent().calls].map(|n| n.to_string());
    costs.push([name.into(), voters, drawn, calls]);
    Ok(h.error_on(&examples.draw(TEST_POINTS)?)?)
}

struct Majority([Parity; 3]);

impl Function for Majority {
    fn eval(&self, points: &Batch) -> Bits {
        let votes = self.0.each_ref().map(|parity| parity.eval(points));
        (0..points.len()).map(|j| votes.iter().filter(|vote| vote.get(j)).count() >= 2).collect()
    }
}
