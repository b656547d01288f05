use std::sync::Arc;

use anyhow::Result;
use hardcase_cube::{
    Batch, Bits, Conjunction, Function, Majority, Parity, Sample, Seed, Uniform, Xor,
};
use hardcase_learn::Erm;
use hardcase_learn::testable::MomentTester;
use hardcase_query::classes::{ConceptClass, Conjunctions, Majorities, Member, Members};
use hardcase_query::statistical::Sq;
use hardcase_query::{
    Cost, ExampleOracle, MembershipOracle, Oracle, Outcome, Predictor, Promise, QueryAccess,
    Refuter, Risk, SqOracle, TestableLearner, Tolerance, Verdict, bounds,
};
use hardcase_reduce::{
    Calibration, LearnByRefuting, Reason, RefuteByFiltering, SqAdversary, SqBound,
};
use rand::RngExt;
use rand::seq::index;

use super::setup::{check_refuter, noisy};
use crate::experiment::{Claim, Findings, Settings};

pub(super) const CLAIM: Claim = Claim {
    id: "tlq-classes",
    title: "The reductions are not about parities",
    source: "Theorem 3.1, Corollary 3.4, Theorem 4.6",
    statement: "The refuter, the boosted learner and the SQ bound work for majorities and \
        conjunctions too, with labels that an adversary has corrupted.",
    text: include_str!("classes.md"),
    run,
};

const DIM: usize = 40;

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(1e-2);
    findings.parameter("n", DIM);
    let count = settings.size(20, 100);
    refutation(&Majorities(3), count, settings.seed.child(0), &mut findings)?;
    refutation(&Conjunctions(2), count, settings.seed.child(1), &mut findings)?;
    boosting(settings.seed.child(2), &mut findings)?;
    moment_tester(count, settings.seed.child(3), &mut findings)?;
    // By their Fourier expansions, d/λ is 4n/3 for majorities of 3 and 2n for conjunctions of 2.
    sq_bound(&Majorities(3), 48, 64.0, &mut findings)?;
    sq_bound(&Conjunctions(2), 200, 400.0, &mut findings)?;
    findings.note(
        "The adversary negates every label on a subcube. The first refuters have the theorem's sizes, \
         and the rest are calibrated. Boosting calls its learner thousands of times, so its class is \
         small: majorities of three neighbouring variables. The moment tester cannot take the \
         variables that Algorithm 1 needs, so it learns conjunctions of the first 8 of them. The SQ \
         bounds are only linear in n, and rightly so: single variables give these classes away.",
    );
    Ok(findings)
}

/// A largest member on the first `dim` variables, negated on a subcube of `width` of them.
fn corrupted(
    class: &dyn ConceptClass,
    dim: usize,
    width: usize,
    seed: Seed,
) -> Result<impl Function + use<>> {
    let member = class.random_members(dim, class.k(), seed.child(0))?.next();
    let rng = &mut seed.child(1).rng();
    let variables = index::sample(rng, dim, width);
    let subcube = Conjunction::new(variables.into_iter().map(|i| (i, rng.random())));
    Ok(Xor(member.ok_or_else(|| anyhow::anyhow!("the class is empty"))?, subcube))
}

fn refutation(
    class: &dyn ConceptClass,
    count: usize,
    seed: Seed,
    findings: &mut Findings,
) -> Result<()> {
    let learner = Erm::new(class, Tolerance::new(0.09)?, Risk::new(0.01)?);
    let refuter = RefuteByFiltering::new(learner, &Uniform(DIM), 0.125)?;
    let what = format!("Algorithm 1 on a {}, an eighth of it negated", class.describe());
    check_refuter(findings, &what, &refuter, Verdict::Structure, count, seed.child(0), |seed| {
        noisy(DIM, corrupted(class, DIM, 3, seed)?, 0.0, seed.child(2))
    })?;
    check_refuter(
        findings,
        "The same refuter on fair coins",
        &refuter,
        Verdict::Noise,
        count,
        seed.child(1),
        |seed| noisy(DIM, false, 0.5, seed),
    )
}

/// Majorities of literals on three neighbouring variables.
struct Neighbours;

impl ConceptClass for Neighbours {
    fn k(&self) -> usize {
        3
    }

    fn members(&self, dim: usize, size: usize) -> Members<'_> {
        let majority = |index: usize| {
            let literals = (0..3).map(|place| (index / 8 + place, index >> place & 1 == 1));
            Arc::new(Majority(Conjunction::new(literals))) as Member
        };
        Box::new((0..if size == 3 { 8 * (dim - 2) } else { 0 }).map(majority))
    }
}

fn boosting(seed: Seed, findings: &mut Findings) -> Result<()> {
    const ETA: f64 = 0.4;
    const TEST_POINTS: usize = 2000;
    let sizes = Calibration::against_fair_coins(ETA)?;
    let examples = Some(sizes.training_examples(Neighbours.ln_size(DIM)));
    let learner = Erm { examples, ..Erm::new(Neighbours, Tolerance::new(0.1)?, Risk::new(0.1)?) };
    let refuter = RefuteByFiltering::calibrated(learner, &Uniform(DIM), sizes)?;
    let chain = LearnByRefuting::calibrated(refuter, ETA)?;
    let mut examples = noisy(DIM, corrupted(&Neighbours, DIM, 4, seed)?, 0.0, seed.child(2))?;
    let error =
        chain.learn(&mut examples, seed.child(3))?.error_on(&examples.draw(TEST_POINTS)?)?;
    let radius = bounds::hoeffding_radius(TEST_POINTS, Risk::new(1e-4)?);
    findings
        .check(
            "Boosting on a majority, a sixteenth of it negated",
            "error at most opt + (1/2 − η) = 0.1625, where the best variable has about 0.28",
            format!("{error:.3} ± {radius:.3}"),
            error + radius <= 0.1625,
        )
        .number("error", error);
    Ok(())
}

/// The variables that the moment tester sees.
const SEEN: usize = 8;

/// A learner that is shown only the first variables. It makes no queries.
struct OnFirst(MomentTester);

struct FirstVariables<'a>(&'a mut dyn QueryAccess);

impl TestableLearner for OnFirst {
    fn promise(&self) -> Promise {
        self.0.promise()
    }

    fn cost(&self, _: usize) -> Cost {
        self.0.cost(SEEN)
    }

    fn learn(&self, access: &mut dyn QueryAccess, seed: Seed) -> hardcase_query::Result<Outcome> {
        self.0.learn(&mut FirstVariables(access), seed)
    }
}

impl Oracle for FirstVariables<'_> {
    fn dim(&self) -> usize {
        SEEN
    }
}

impl ExampleOracle for FirstVariables<'_> {
    type Sample = Sample;

    fn draw(&mut self, count: usize) -> hardcase_query::Result<Sample> {
        let (points, labels) = self.0.draw(count)?.into_parts();
        Ok(Sample::new(Batch::from_columns(count, (0..SEEN).map(|i| points.column(i))), labels))
    }
}

impl MembershipOracle for FirstVariables<'_> {
    fn query(&mut self, _: &Batch) -> hardcase_query::Result<Bits> {
        Err(hardcase_query::Error::unsupported("a few variables do not settle a label"))
    }
}

impl QueryAccess for FirstVariables<'_> {}

fn moment_tester(count: usize, seed: Seed, findings: &mut Findings) -> Result<()> {
    let learner = OnFirst(MomentTester::new(Tolerance::new(0.25)?, Risk::new(0.01)?)?);
    let sizes = Calibration { test_points: 1000, cut: 0.15, ..Calibration::noiseless(0.2)? };
    let refuter = RefuteByFiltering::calibrated(learner, &Uniform(DIM), sizes)?;
    let conjunction =
        |seed: Seed| noisy(DIM, corrupted(&Conjunctions(2), SEEN, 5, seed)?, 0.0, seed.child(2));
    let what = "The moment tester in Algorithm 1, on a conjunction with 1/32 of it negated";
    check_refuter(findings, what, &refuter, Verdict::Structure, count, seed.child(0), conjunction)?;
    let what = "The same refuter on coins of the conjunction's bias, 1/4";
    check_refuter(findings, what, &refuter, Verdict::Noise, count, seed.child(1), |seed| {
        noisy(DIM, false, 0.25, seed)
    })?;
    let sample = conjunction(seed.child(2))?.draw(refuter.examples(DIM))?;
    let reason = refuter.run(&sample, seed.child(3))?.reason;
    let what = "Why it says structure there";
    findings.check(
        what,
        "its hypothesis was tested",
        format!("{reason:.3?}"),
        matches!(reason, Reason::Tested(_)),
    );
    Ok(())
}

fn sq_bound(
    class: &dyn ConceptClass,
    dim: usize,
    ratio: f64,
    findings: &mut Findings,
) -> Result<()> {
    let tau = Tolerance::new(0.1)?;
    let bound = SqBound::of_class(class, dim)?;
    let predicted = 4.0 * tau.get().powi(2) * ratio;
    let mut adversary = SqAdversary::new(&bound);
    for i in 0..dim {
        adversary.expect(&Sq::error_of(Arc::new(Parity::new([i], false))), tau)?;
    }
    let forced = adversary.queries_forced();
    // A member is out as soon as one of its variables is asked about.
    let needed = dim + 1 - class.k();
    findings.check(
        format!(
            "Every {} of {dim} variables, at τ = 0.1: the bound, and asking about each variable",
            class.describe()
        ),
        format!("a bound of {predicted:.2}, and {needed} queries"),
        format!("a bound of {:.2}, and {forced} queries", bound.queries(tau)),
        (bound.queries(tau) - predicted).abs() < 1e-9
            && forced == needed
            && adversary.remaining() == 0,
    );
    Ok(())
}
