use anyhow::Result;
use hardcase_cube::{Class, Function, Marginal, Probability, Product, Seed, Uniform};
use hardcase_learn::Erm;
use hardcase_learn::testable::{Guess, QueryFirst, UnsoundNaive};
use hardcase_query::{
    ExampleOracle, NoisyExamples, Promise, Rate, Refuter, TestableLearner, Verdict,
};
use hardcase_reduce::{Reason, Refutation, RefuteByFiltering};

use crate::experiment::{Claim, Findings, Settings, runs, with_interval};

pub(super) const CLAIM: Claim = Claim {
    id: "tlq-refutation",
    title: "A testable learner refutes",
    source: "Algorithm 1, Theorem 3.1",
    statement: "On a large enough domain, a testable learner with queries tells concepts with noise η \
        from biased coins using examples alone, if cη + 4ε < 1/2. Its queries are answered by \
        a random function.",
    text: include_str!("refutation.md"),
    run,
};

const CLASS: Class = Class::parity(3);
const ETA: f64 = 0.2;
const EPSILON: f64 = 0.0375;
const DELTA: f64 = 0.01;
/// The truth, and the coins' bias or the concept's rate of noise.
const CASES: [(Verdict, f64); 5] = [
    (Verdict::Noise, 0.5),
    (Verdict::Noise, 0.35),
    (Verdict::Structure, 0.0),
    (Verdict::Structure, 0.1),
    (Verdict::Structure, ETA),
];

fn run(settings: Settings) -> Result<Findings> {
    // A run is wrong with probability at most δ + 0.03, so a row of 200 fails once in 10,000.
    let mut findings = Findings::new(2e-3);
    let promise = Promise::new(1.0, EPSILON, DELTA)?;
    let count = settings.size(200, 1000);
    findings.parameter("n", 40).parameter("k", 3).parameter("η", ETA).parameter("runs", count);
    let exhaustive = Erm::new(CLASS, promise.epsilon(), promise.delta());
    let querying = QueryFirst::new(CLASS, promise.epsilon(), promise.delta())?;
    let biased = Product([Probability::new(0.35)?, Probability::new(0.65)?].repeat(20));
    let seed = |index| settings.seed.child(index);
    let sizes = [
        rows(
            &mut findings,
            "Exhaustive learner",
            (&exhaustive, false),
            &Uniform(40),
            count,
            seed(0),
        )?,
        rows(
            &mut findings,
            "Query-first learner",
            (&querying, true),
            &Uniform(40),
            count,
            seed(1),
        )?,
        rows(
            &mut findings,
            "Exhaustive, biased marginal",
            (&exhaustive, false),
            &biased,
            count,
            seed(2),
        )?,
    ];
    let header = ["Learner", "Examples, m", "Queries, q", "Test points, T", "The refuter's sample"];
    findings.table("The theorem's sizes", header, sizes);

    let unsound =
        RefuteByFiltering::new(UnsoundNaive::new(Guess::FLIPS, promise), &Uniform(40), ETA)?;
    let results = refute(&unsound, &Uniform(40), CASES[2], 40, seed(3))?;
    let right: Rate = results.iter().map(|run| run.verdict == Verdict::Structure).collect();
    let what = "A learner that trusts its queries, on a noiseless parity";
    findings.control(
        what,
        "mostly wrong",
        format!("right in {}", with_interval(right)),
        right.mean() < 0.5,
    );
    findings.note(
        "3-parities on 40 variables, with ε = 0.0375, δ = 0.01 and η = 0.2, so that α = 0.35. In \
         the biased marginal the variables are 1 with probability 0.35 and 0.65 in turn.",
    );
    Ok(findings)
}

/// Checks every case with one learner and marginal, and returns their row of sizes.
fn rows(
    findings: &mut Findings,
    name: &str,
    (learner, asks_queries): (&dyn TestableLearner, bool),
    marginal: &impl Marginal,
    count: usize,
    seed: Seed,
) -> Result<[String; 5]> {
    let refuter = RefuteByFiltering::new(learner, marginal, ETA)?;
    let sizes = refuter.calibration();
    let total = refuter.examples(40);
    let mut tested = Vec::new();
    for (case, index) in CASES.into_iter().zip(0..) {
        let results = refute(&refuter, marginal, case, count, seed.child(index))?;
        let right: Rate = results.iter().map(|run| run.verdict == case.0).collect();
        let labels = if case.0 == Verdict::Noise { "coins of bias" } else { "a parity with noise" };
        let what = format!("{name}: {labels} {}", case.1);
        findings.check(what, "at least 90% right", with_interval(right), right.mean() >= 0.9);
        tested.extend(results.into_iter().filter(|run| matches!(run.reason, Reason::Tested(_))));
    }

    let examples = tested.iter().map(|run| run.spent.examples).max().unwrap_or(0);
    let queries = tested.iter().map(|run| run.spent.queries).max().unwrap_or(0);
    let measured = [examples, queries, sizes.test_points, total];
    let predicted = sizes_by_formula(asks_queries);
    let in_words = |[m, q, t, all]: [usize; 4]| format!("m = {m}, q = {q}, T = {t}, {all} in all");
    findings
        .check(
            format!("{name}: the meters, and the sample C₁/ε² + 3N + q"),
            in_words(predicted),
            in_words(measured),
            measured == predicted,
        )
        .number("predicted", predicted)
        .number("measured", measured);
    let [m, q, t, total] = measured.map(|n| n.to_string());
    Ok([name.into(), m, q, t, total])
}

/// m, q, T and the whole sample, written out without the library's bounds.
fn sizes_by_formula(asks_queries: bool) -> [usize; 4] {
    let concepts = 2.0 * (1.0 + 40.0 + 780.0 + 9880.0);
    // The query-first learner flips each variable once, and keeps half of δ for checking its guess.
    let (q, delta) = if asks_queries { (41.0, DELTA / 2.0) } else { (0.0, DELTA) };
    let m = (2.0 * f64::ln((concepts + 1.0) / delta) / EPSILON.powi(2)).ceil();
    let l = f64::ln(100.0);
    let t = (l / 2.0 / EPSILON.powi(2)).ceil();
    let alpha = ETA + 4.0 * EPSILON;
    let n = ((m + t + l + f64::sqrt(l * l + 2.0 * (m + t) * l)) / (alpha * (1.0 - alpha))).ceil();
    let for_bias = (f64::ln(200.0) / 2.0 / EPSILON.powi(2)).ceil();
    [m, q, t, for_bias + 3.0 * n + q].map(|size| size as usize)
}

fn refute(
    refuter: &RefuteByFiltering<impl TestableLearner>,
    marginal: &impl Marginal,
    (truth, noise): (Verdict, f64),
    count: usize,
    seed: Seed,
) -> Result<Vec<Refutation>> {
    runs(count, seed, |seed| {
        let target: Box<dyn Function> = match truth {
            Verdict::Structure => Box::new(CLASS.random(40, &mut seed.rng())?),
            Verdict::Noise => Box::new(false),
        };
        let mut examples =
            NoisyExamples::new(marginal, target, Probability::new(noise)?, seed.child(0));
        Ok(refuter.run(&examples.draw(refuter.examples(40))?, seed.child(1))?)
    })
}
