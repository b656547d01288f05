use anyhow::Result;
use hardcase_core::{Control, Seed};
use hardcase_gaussian::halfspaces::{
    Cloud, FlipOrder, Flips, HalfspaceInstance, StandardGaussian, Teeth,
};
use hardcase_halfspace::testable::{FlawedLearner, HalfspaceTester, Mistake};
use hardcase_halfspace::{HalfspaceSearch, PointSet};
use hardcase_jobs::Chart;
use hardcase_query::{Outcome, Promise, Rate, Refuter, TestableLearner, Vectors, Verdict};
use hardcase_reduce::RefuteByFiltering;
use ndarray::ArrayView2;

use super::setup::extremes;
use crate::experiment::{Claim, Findings, Settings, runs, with_interval};

pub(super) const CLAIM: Claim = Claim {
    id: "tlq-halfspaces",
    title: "A testable learner of halfspaces",
    source: "§1, Definition 2.5, Theorem 3.1",
    statement: "A learner that proves a lower bound on opt accepts Gaussian points under random, boundary and \
        adversarial noise, and keeps its promise on hidden directions and heavy tails. Algorithm 1 makes a refuter \
        of it. One that tests four moments and then trusts logistic regression is unsound.",
    text: include_str!("halfspaces.md"),
    run,
};

const DIM: usize = 5;
const C: f64 = 4.0;
const EPSILON: f64 = 0.1;
/// The fresh examples on which an error is measured. Its standard error is then at most 0.005.
const SCORED: usize = 10_000;
/// How far a measured error may be from the true one: six standard errors.
const RADIUS: f64 = 0.03;

/// A way to flip labels at a given rate.
type Noise = fn(f64) -> Flips;

const NOISES: [(&str, Noise); 4] = [
    ("random flips", Flips::random),
    ("coins in a band at the boundary", |rate| Flips::band(2.0 * rate, 0.5)),
    ("the farthest points flipped", farthest),
    ("a wedge flipped", |rate| Flips {
        order: FlipOrder::ByAngle,
        depth: 0.2,
        ..Flips::band(rate, 1.0)
    }),
];

fn farthest(rate: f64) -> Flips {
    Flips { depth: 1.0, ..Flips::band(rate, 1.0) }
}

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(1e-2);
    let count = settings.size(5, 50);
    let promise = Promise::new(C, EPSILON, 0.01)?;
    findings
        .parameter("d", DIM)
        .parameter("c, ε, δ", promise)
        .parameter("Runs for each rate of noise", count);
    let tester = HalfspaceTester(promise);
    let naive = FlawedLearner { mistake: Mistake::TrustsMoments, promise };
    let on = |cloud, flips| HalfspaceInstance { cloud, flips, ..Default::default() };
    let trials = |learner, instances: &[_]| Trials::of(learner, instances, count, settings.seed);
    let accepts = |found: &Trials| format!("accepts {}", with_interval(found.accepted));
    let keeps = |found: &Trials| format!("keeps its promise in {}", with_interval(found.kept));

    for (name, flips) in NOISES {
        let found =
            trials(&tester, &[0.02, 0.2, 0.5].map(|rate| on(Cloud::default(), flips(rate))))?;
        let holds = found.accepted.mean() == 1.0 && found.worst_excess <= EPSILON;
        let what = format!("Gaussian points with {name}, at rates of 2%, 20% and 50%");
        findings
            .check(what, "accepts, with an error within ε of the target's", accepts(&found), holds)
            .number("worst_excess", found.worst_excess);
    }
    let teeth = Cloud { teeth: Some(Teeth { count: 3, fill: 1e-4 }), ..Cloud::default() };
    let hidden = [on(teeth, Flips::random(0.01))];
    let tails = [on(Cloud { degrees: Some(1.5), ..Cloud::default() }, farthest(0.01))];
    for (name, instance) in
        [("A hidden direction that matches five moments", hidden), ("Heavy tails", tails)]
    {
        let found = trials(&tester, &instance)?;
        let what = format!("{name}, with 1% flips");
        findings
            .check(what, "rejects, or is within c·opt + ε", keeps(&found), found.kept.mean() == 1.0)
            .number("accepted", found.accepted);
    }

    let found = trials(&naive, &[on(Cloud::default(), Flips::random(0.01))])?;
    let holds = found.accepted.mean() == 1.0 && found.kept.mean() == 1.0;
    let what = "Four moments and then logistic regression, on Gaussian points with 1% flips";
    findings.check(what, "accepts, within c·opt + ε", accepts(&found), holds);
    let found = trials(&naive, &tails)?;
    findings.check(
        "The same, on heavy tails",
        "rejects",
        accepts(&found),
        found.accepted.hits == 0,
    );
    let found = trials(&naive, &hidden)?;
    findings
        .control(
            "The same, on the hidden direction",
            "accepts a bad hypothesis",
            keeps(&found),
            found.kept.hits == 0,
        )
        .number("worst_excess", found.worst_excess);

    refutation(&mut findings, settings)?;
    proved_against_found(&mut findings, settings)?;
    findings.note(
        "Soundness is proved for every marginal. That the learner accepts Gaussian points is only measured, so the \
         false-alarm rate is an estimate. The planted target's error stands in for opt, which it bounds from above.",
    );
    Ok(findings)
}

/// Runs of one learner.
struct Trials {
    accepted: Rate,
    /// The runs that did not accept an error clearly above c·opt + ε.
    kept: Rate,
    /// The most by which an accepted error passed the target's, on the same examples.
    worst_excess: f64,
}

impl Trials {
    fn of(
        learner: &dyn TestableLearner<Vectors>,
        instances: &[HalfspaceInstance],
        count: usize,
        seed: Seed,
    ) -> Result<Self> {
        let mut errors = Vec::new();
        for instance in instances {
            errors.extend(runs(count, seed, |seed| {
                let mut trial = HalfspaceInstance { key: seed.child(0), ..*instance }
                    .build(DIM, seed.child(1))?;
                let Outcome::Accept(h) = learner.learn(&mut *trial.oracle, seed.child(2))? else {
                    return Ok(None);
                };
                let fresh = trial.oracle.draw(SCORED)?;
                let opt = trial.concept.map_or(Ok(0.0), |target| target.error_on(&fresh))?;
                Ok(Some((h.error_on(&fresh)?, opt)))
            })?);
        }
        let is_kept = |(error, opt)| error <= learner.promise().allowed_error(opt) + RADIUS;
        Ok(Self {
            accepted: errors.iter().map(Option::is_some).collect(),
            kept: errors.iter().map(|run| run.is_none_or(is_kept)).collect(),
            worst_excess: extremes(errors.iter().flatten().map(|(error, opt)| error - opt)).1,
        })
    }
}

/// Algorithm 1 at the sizes of Theorem 3.1, which at this c and ε allows η up to 1/40.
fn refutation(findings: &mut Findings, settings: Settings) -> Result<()> {
    let (eta, count) = (0.02, settings.size(8, 40));
    let learner = HalfspaceTester(Promise::new(C, EPSILON, 0.1)?);
    let refuter = RefuteByFiltering::new(learner, &StandardGaussian(DIM), eta)?;
    findings.parameter("Algorithm 1: η, examples", (eta, refuter.examples(DIM)));
    for (rate, truth) in [(eta, Verdict::Structure), (0.5, Verdict::Noise)] {
        let right = runs(count, settings.seed.child(1), |seed| {
            let instance = HalfspaceInstance {
                flips: Flips::random(rate),
                key: seed.child(0),
                ..Default::default()
            };
            let sample = instance.build(DIM, seed.child(1))?.oracle.draw(refuter.examples(DIM))?;
            Ok(refuter.refute(&sample, seed.child(2))? == truth)
        })?;
        let right: Rate = right.into_iter().collect();
        let (predicted, holds) = (format!("{truth}, 3 times in 4"), right.mean() >= 0.75);
        match truth {
            Verdict::Structure => {
                findings.check("Algorithm 1, on 2% flips", predicted, with_interval(right), holds)
            }
            Verdict::Noise => {
                findings.control("Algorithm 1, on coins", predicted, with_interval(right), holds)
            }
        }
        .number("right", right);
    }
    Ok(())
}

fn proved_against_found(findings: &mut Findings, settings: Settings) -> Result<()> {
    let rows = settings.size(5000, 100_000);
    let rates = [0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5];
    let mut chart = Chart::new("Error of the halfspace found", "Proved for every halfspace")
        .dashes("optimal", [(0.0, 0.0), (0.2, 0.2)])
        .dashes("enough to accept at c = 4", [(EPSILON, 0.0), (0.5, (0.5 - EPSILON) / C)]);
    let mut table = Vec::new();
    for (name, flips) in NOISES {
        let mut points = Vec::new();
        for rate in rates {
            let instance = HalfspaceInstance {
                flips: flips(rate),
                key: settings.seed.child(2),
                ..Default::default()
            };
            let sample = instance.build(DIM, settings.seed.child(3))?.oracle.draw(rows)?;
            let labels = Vec::from_iter(sample.labels().iter());
            let set = PointSet::new(
                ArrayView2::from_shape((rows, DIM), sample.points().values())?,
                &labels,
            )?;
            let bound = HalfspaceSearch::default().run(&set, &Control::new())?;
            points
                .push((bound.errors as f64 / rows as f64, bound.least_errors as f64 / rows as f64));
        }
        let least_c = extremes(points.iter().map(|(found, proved)| (found - EPSILON) / proved)).1;
        table.push([name.into(), format!("{:.1}", least_c.max(1.0))]);
        chart = chart.dots(name, points);
    }
    findings.parameter("Rows of the figure", rows);
    findings.figure("The proved against the found error, on Gaussian points with 2% to 50% of the labels flipped", chart);
    findings.table(
        "The least c at which every such sample has found ≤ c·proved + ε",
        ["Labels", "c"],
        table,
    );
    Ok(())
}
