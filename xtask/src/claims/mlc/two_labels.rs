use anyhow::Result;
use hardcase_gaussian::{DataSet, Instance, LabelledPoints, Preset, Split, Variant};
use hardcase_noise::{HardCondition, Loss, NoiseMatrix, Softmax};
use rand::RngExt;

use super::shared::{FALSE_ALARMS, VARIANTS};
use crate::experiment::{Claim, Findings, Settings};

pub(super) const CLAIM: Claim = Claim {
    id: "mlc-two-labels",
    title: "Two labels are easy, and so are clean ones",
    source: "§1 and §7",
    statement: "On one set of lifted points, softmax regression reaches the optimum with three clean classes, \
                and with two classes under 40% noise. With three classes and the hard noise it does not.",
    text: include_str!("two_labels.md"),
    run,
};

const FLIPS: f64 = 0.4;
const TEST_ROWS: u64 = 50_000;
/// A fit counts as optimal if it closes all but this share of the gap from the best constant to opt.
const SHARE_LEFT: f64 = 0.25;
const LEARNER: Softmax = Softmax { degree: 2, ridge: Some(1e-7), tolerance: 1e-6, max_passes: 600 };

fn run(settings: Settings) -> Result<Findings> {
    let dim = settings.size(12, 20);
    let rows = settings.size(300_000, 1_000_000);
    let bases = Preset::Slabs.instance().family().bases().clone();
    let instance = Instance::with_bases(HardCondition::equation_1(), bases, dim)?;
    let mut findings = Findings::new(FALSE_ALARMS);
    findings
        .parameter("Bases", "those of the preset slabs")
        .parameter("N", dim)
        .parameter("Lifted features", instance.ln_lifted_dim().exp().round() as u64)
        .parameter("Training and test rows", (rows, TEST_ROWS))
        .parameter("Learner", "softmax regression, with the forward correction for the noise");

    for (variant, labels) in VARIANTS {
        let data = DataSet::new(&instance, variant, settings.seed.child(0))?;
        let mut train = data.rows(Split::Train, 0..rows)?;
        let mut test = data.rows(Split::Test, 0..TEST_ROWS)?;
        let left = share_left(&train, &test, data.distribution().noise())?;
        let what = format!("Three classes with {labels}");
        if variant != Variant::Hard {
            expect_optimal(&mut findings, &what, left);
            continue;
        }
        findings
            .control(what, "leaves at least 90% of the gap", in_words(left), left >= 0.9)
            .number("share_left", left);

        // The same points, with the two inner classes joined.
        train.truth.iter_mut().chain(&mut test.truth).for_each(|class| *class /= 2);
        let mut coins = settings.seed.child(1).rng();
        let flipped = |class: &usize| class ^ usize::from(coins.random_bool(FLIPS));
        train.labels = train.truth.iter().map(flipped).collect();
        let left = share_left(&train, &test, &NoiseMatrix::symmetric(2, FLIPS)?)?;
        expect_optimal(&mut findings, "Two classes with 40% of the labels flipped", left);
    }
    findings.note(
        "The learner is generic: it is given the lifted features and the noise matrix, and nothing about the \
         construction. The dimension is small so that it runs in seconds, and a search over directions would solve \
         the hard labels there. So this shows one learner fail, and is no lower bound. The false-alarm rate is an \
         estimate, since the corrected loss is not convex.",
    );
    Ok(findings)
}

/// The fit's excess error, as a share of that of the mixed class, which is the last and the best constant.
fn share_left(train: &LabelledPoints, test: &LabelledPoints, noise: &NoiseMatrix) -> Result<f64> {
    let classes = noise.classes();
    let is_clean = *noise == NoiseMatrix::identity(classes);
    let loss = if is_clean { Loss::Plain { classes } } else { Loss::Forward(noise) };
    let fit = LEARNER.fit(train.points.view(), &train.labels, loss)?;
    let excess = |guesses: &[usize]| noise.decompose_labels(&test.truth, guesses).excess;
    let constant = vec![classes - 1; test.truth.len()];
    Ok(excess(&fit.classifier.predict(test.points.view())) / excess(&constant))
}

fn expect_optimal(findings: &mut Findings, what: &str, left: f64) {
    let predicted = format!("leaves at most {}% of the gap", 100.0 * SHARE_LEFT);
    findings.check(what, predicted, in_words(left), left <= SHARE_LEFT).number("share_left", left);
}

/// A fit's last digits vary with the instruction set and findings must not, so the share is rounded.
fn in_words(left: f64) -> String {
    match (20.0 * left).ceil() {
        21.0.. => "leaves all of it, or more".into(),
        twentieths => format!("leaves at most {}%", 5.0 * twentieths),
    }
}
