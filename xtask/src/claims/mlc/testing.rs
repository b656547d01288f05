use anyhow::Result;
use hardcase_gaussian::{FirstMoment, HiddenDirection, IntervalRule, Stat, Steps};
use hardcase_query::statistical::{Adversarial, Push};
use hardcase_query::{Metered, Rate, SqOracle, Tolerance, Verdict};
use hardcase_reduce::TestByLearning;

use super::shared::{FALSE_ALARMS, three_classes};
use crate::experiment::{Claim, Findings, Settings, larger, runs, with_interval};

pub(super) const CLAIM: Claim = Claim {
    id: "mlc-testing",
    title: "Learning implies testing",
    source: "Definition 4.2, Lemma 4.4",
    statement: "A statistical-query learner that comes within α of the optimum tells the hard distribution \
                from pure noise with one more query, however the oracle uses its tolerance.",
    text: include_str!("testing.md"),
    run,
};

const DIM: usize = 30;
/// Where the oracle moves its answers. `None` is towards the null.
const ADVERSARIES: [Option<Push>; 3] = [Some(Push::Down), Some(Push::Up), None];

/// One run of the tester.
struct Trial {
    structure: bool,
    /// The exact error of the learner's hypothesis.
    error: f64,
    queries: usize,
}

fn run(settings: Settings) -> Result<Findings> {
    let family = three_classes(1.0, 0.01, 1)?;
    let tester = TestByLearning::new(family.constant_error(), Tolerance::new(family.alpha())?)?;
    let attack = FirstMoment::new(&family);
    let fine = attack.tolerance(DIM, 0.002)?;
    let coarse = attack.tolerance(DIM, 2.0 * (DIM as f64).sqrt())?;

    // With no tolerance, the learner asks nothing and answers with a constant.
    let trial = |source: &HiddenDirection,
                 push: Option<Push>,
                 tolerance: Option<Tolerance>|
     -> Result<Trial> {
        let adversary: &mut dyn SqOracle<Steps> = match push {
            Some(push) => &mut Adversarial::new(Stat::exact(source), push),
            None => &mut Stat::nearest_null(source),
        };
        let mut oracle = Metered::new(adversary);
        let mut rule = IntervalRule::constant(2, DIM);
        let verdict = tester.test(&mut oracle, |oracle| {
            if let Some(tolerance) = tolerance {
                rule = attack.learn(oracle, tolerance)?;
            }
            Ok(rule.mistakes(3))
        })?;
        let error = source.error(&rule);
        let queries = oracle.spent().queries;
        Ok(Trial { structure: verdict == Verdict::Structure, error, queries })
    };
    let planted = |adversaries: &[Option<Push>], tolerance| -> Result<Vec<Trial>> {
        let trials = runs(settings.size(10, 100), settings.seed, |seed| {
            let source = HiddenDirection::random(family.clone(), DIM, seed)?;
            adversaries
                .iter()
                .map(|&push| trial(&source, push, tolerance))
                .collect::<Result<Vec<_>>>()
        })?;
        Ok(trials.into_iter().flatten().collect())
    };
    let found = |trials: &[Trial]| -> Rate { trials.iter().map(|trial| trial.structure).collect() };

    let mut findings = Findings::new(FALSE_ALARMS);
    findings
        .parameter("N", DIM)
        .parameter("δ, ξ and m", (1, 0.01, 1))
        .parameter("The learner's tolerance", format!("{:.1e}", fine.get()));
    let trials = planted(&ADVERSARIES, Some(fine))?;
    let worst = trials.iter().map(|trial| trial.error).fold(0.0, larger);
    let goal = family.opt() + family.alpha();
    findings
        .check(
            "The learner's worst error",
            format!("at most opt + α = {goal:.4}"),
            format!("{worst:.4}"),
            worst <= goal,
        )
        .number("goal", goal)
        .number("error", worst);
    let rate = found(&trials);
    findings
        .check(
            "Hard distributions that the tester recognises",
            "all",
            with_interval(rate),
            rate.hits == rate.trials,
        )
        .number("hits", rate.hits)
        .number("trials", rate.trials);
    let most = trials.iter().map(|trial| trial.queries).max().unwrap_or(0);
    findings
        .check("Its queries", format!("N + 1 = {}", DIM + 1), most, most == DIM + 1)
        .number("queries", most);

    let null = HiddenDirection::null(family.clone(), DIM)?;
    let trials: Vec<_> = ADVERSARIES
        .into_iter()
        .map(|push| trial(&null, push, Some(fine)))
        .collect::<Result<_>>()?;
    let alarms = found(&trials).hits;
    findings
        .check("Adversaries that make it mistake the null for one", 0, alarms, alarms == 0)
        .number("alarms", alarms);

    let rate = found(&planted(&ADVERSARIES, None)?);
    findings
        .control(
            "Hard distributions recognised with a constant learner",
            "none",
            with_interval(rate),
            rate.hits == 0,
        )
        .number("hits", rate.hits)
        .number("trials", rate.trials);
    let rate = found(&planted(&[None], Some(coarse))?);
    let what = format!(
        "Hard distributions recognised with the same attack at tolerance {:.3}",
        coarse.get()
    );
    findings
        .control(what, "none", with_interval(rate), rate.hits == 0)
        .number("hits", rate.hits)
        .number("trials", rate.trials);

    findings.note(
        "The learner reads the class means through the oracle, at a tolerance far finer than any certificate \
         covers, and never sees the direction. The oracle answers as low as it may, as high as it may, or as near \
         to the null as it may.",
    );
    Ok(findings)
}
