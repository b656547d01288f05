mod marginals;
mod statistical;

use anyhow::{Context, Result};
use hardcase_core::{Control, Seed};
use hardcase_gaussian::Denoised;
use hardcase_halfspace::ForsterLearner;
use hardcase_jobs::Chart;
use hardcase_noise::{Loss, NoiseMatrix, Softmax};
use ndarray::{Array2, ArrayView2, array, s};

use self::marginals::{
    CONE, GAUSSIAN, LENGTHS, MARGINS, NESTED, PRESSED, SPARSE, Shape, WILD_LENGTHS, gaussian,
};
use self::statistical::{Means, perceptron, predict};
use super::shared::{disagreement, mean};
use crate::experiment::{Claim, Findings, Settings, refused_because, runs};

pub(super) const CLAIM: Claim = Claim {
    id: "mlc-any-marginal",
    title: "Invertible noise is easy on unkind marginals too",
    source: "§1",
    statement: "With an invertible noise matrix, one learner comes near the optimum on marginals where corrected \
                softmax fails. So does an SQ learner of clean labels, through Kearns's simulation. The rows that it \
                needs grow as the smallest singular value falls towards the hard matrix.",
    text: include_str!("text.md"),
    run,
};

const CLASSES: usize = 3;
const DIM: usize = 10;
const TEST_ROWS: usize = 10_000;
/// The share of wrong true classes that counts as near the optimum, and one that counts as failure.
const NEAR: f64 = 0.015;
const FAR: f64 = 0.05;
/// The error at which the rows needed are counted. A lower one would take longer.
const GOAL: f64 = 0.1;

fn run(settings: Settings) -> Result<Findings> {
    let mut findings = Findings::new(1e-2);
    forster(&mut findings, settings)?;
    simulation(&mut findings, settings.seed.child(1))?;
    rows_needed(&mut findings, settings)?;
    findings.note(
        "Errors are against the true classes, so the optimum is 0. Both learners have practical constants and no \
         proof, and the false-alarm rate is an estimate. The last three marginals were written after the Forster learner was fixed. The SQ \
         learner copes with the lengths of points, not with nested scales, and its oracle answers from one fixed sample.",
    );
    Ok(findings)
}

/// Noisy training rows and clean test rows of one distribution.
struct Rows {
    points: Array2<f64>,
    labels: Vec<usize>,
    test_classes: Vec<usize>,
}

impl Rows {
    fn new(
        shape: Shape,
        weights: &Array2<f64>,
        noise: &NoiseMatrix,
        rows: usize,
        seed: Seed,
    ) -> Self {
        let (points, mut classes) = shape.draw(rows + TEST_ROWS, weights, seed.child(0));
        let test_classes = classes.split_off(rows);
        Self { points, labels: noise.corrupt(&classes, &mut seed.child(1).rng()), test_classes }
    }

    fn train(&self) -> ArrayView2<'_, f64> {
        self.points.slice(s![..self.labels.len(), ..])
    }

    fn error_of(&self, predict: impl FnOnce(ArrayView2<f64>) -> Vec<usize>) -> f64 {
        disagreement(&predict(self.points.slice(s![self.labels.len().., ..])), &self.test_classes)
    }

    fn softmax_error(&self, noise: &NoiseMatrix) -> Result<f64> {
        let softmax = Softmax { max_passes: 300, ..Softmax::default() };
        let fit = softmax.fit(self.train(), &self.labels, Loss::Forward(noise))?;
        Ok(self.error_of(|test| fit.classifier.predict(test)))
    }

    /// The perceptron's error, through the simulation of `noise`.
    fn perceptron_error(&self, noise: &NoiseMatrix) -> Result<f64> {
        let weights = perceptron(&mut Denoised::new(Means(self.train(), &self.labels), noise)?)?;
        Ok(self.error_of(|test| test.rows().into_iter().map(|x| predict(&weights, x)).collect()))
    }
}

fn forster(findings: &mut Findings, settings: Settings) -> Result<()> {
    let (rows, count) = (20_000, settings.size(3, 20));
    let noise = NoiseMatrix::symmetric(CLASSES, 0.4)?;
    findings
        .parameter("Forster learner: rows, dimension, noise", (rows, DIM, 0.4))
        .parameter("Runs", count);
    let mut table = Vec::new();
    let mut softmax_errors = Vec::new();
    for (shape, index) in
        [GAUSSIAN, LENGTHS, NESTED, MARGINS, CONE, SPARSE, PRESSED].into_iter().zip(0..)
    {
        let errors = runs(count, settings.seed.child(0).child(index), |seed| {
            let weights = gaussian(DIM, CLASSES, &mut seed.child(2).rng());
            let data = Rows::new(shape, &weights, &noise, rows, seed);
            let fit = ForsterLearner(&noise).fit(data.train(), &data.labels, &Control::new())?;
            Ok([data.error_of(|test| fit.predict(test)), data.softmax_error(&noise)?])
        })?;
        let [ours, softmax] = [0, 1].map(|learner| mean(errors.iter().map(|run| run[learner])));
        findings
            .check(
                format!("Forster learner. {}", shape.name),
                verdict(0.0),
                verdict(ours),
                ours <= NEAR,
            )
            .number("error", ours);
        table.push([shape.name.into(), percent(ours), percent(softmax)]);
        softmax_errors.push(softmax);
    }
    let worst = softmax_errors.into_iter().fold(0.0, f64::max);
    let what = "Corrected softmax, on the marginal that suits it least";
    findings.control(what, verdict(1.0), verdict(worst), worst >= FAR).number("error", worst);
    findings.table("Mean error, in %", ["Marginal", "Forster learner", "Corrected softmax"], table);
    Ok(())
}

/// The matrix of Equation (1), with this much of its last row moved to the diagonal.
fn off_hard(gap: f64) -> Result<NoiseMatrix> {
    let other = 0.3 - gap / 2.0;
    Ok(NoiseMatrix::new(array![[0.6, 0.0, 0.4], [0.0, 0.6, 0.4], [other, other, 0.4 + gap]])?)
}

/// Three classes of unequal size, in three dimensions.
fn small_rows(noise: &NoiseMatrix, rows: usize, seed: Seed) -> Rows {
    let weights = array![[2.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 0.5]];
    Rows::new(WILD_LENGTHS, &weights, noise, rows, seed)
}

fn simulation(findings: &mut Findings, seed: Seed) -> Result<()> {
    let (noise, rows) = (off_hard(0.4)?, 40_000);
    findings.parameter("SQ learner: rows, dimension", (rows, 3));
    let data = small_rows(&noise, rows, seed);
    let through = data.perceptron_error(&noise)?;
    let what = format!("SQ perceptron through the simulation. {}", WILD_LENGTHS.name);
    findings.check(what, verdict(0.0), verdict(through), through <= NEAR).number("error", through);
    let without = data.perceptron_error(&NoiseMatrix::identity(CLASSES))?;
    let what = "The same, with the noisy labels taken as true";
    findings.control(what, verdict(1.0), verdict(without), without >= FAR).number("error", without);
    let softmax = data.softmax_error(&noise)?;
    let what = "Corrected softmax, on the same rows";
    findings.control(what, verdict(1.0), verdict(softmax), softmax >= FAR).number("error", softmax);
    let errors = [through, without, softmax].map(percent);
    findings.table(
        "Error on the SQ learner's rows, in %",
        ["Through the simulation", "Without it", "Corrected softmax"],
        [errors],
    );

    let is_refused = refused_because(&Denoised::new((), &off_hard(0.0)?), "singular");
    let measured = if is_refused { "is refused" } else { "exists" };
    findings.control("The simulation of the hard matrix", "is refused", measured, is_refused);
    Ok(())
}

fn rows_needed(findings: &mut Findings, settings: Settings) -> Result<()> {
    let count = settings.size(12, 100);
    let mut needed = Vec::new();
    for (gap, index) in [0.4, 0.2, 0.1].into_iter().zip(0..) {
        let noise = off_hard(gap)?;
        let mut rows = 100;
        loop {
            let seed = settings.seed.child(2).child(index).child(rows as u64);
            let errors =
                runs(count, seed, |seed| small_rows(&noise, rows, seed).perceptron_error(&noise))?;
            if mean(errors) <= GOAL || rows > 100_000 {
                break;
            }
            rows *= 2;
        }
        needed.push((*noise.singular_values().last().context("no singular value")?, rows as f64));
    }
    let [(widest, fewest), (narrowest, most)] = [needed[0], needed[needed.len() - 1]];
    let predicted = (widest / narrowest).powi(2);
    let growth = most / fewest;
    findings
        .check(
            format!("Rows for 10% error, as the smallest singular value falls from {widest:.3} to {narrowest:.3}"),
            format!("grow {predicted:.0} times, as 1/s², to within a factor of 4"),
            format!("grow {growth:.0} times"),
            (predicted / 4.0..=predicted * 4.0).contains(&growth),
        )
        .number("singular_values_and_rows", &needed);
    let law = needed.iter().map(|&(s, _)| (s, fewest * (widest / s).powi(2)));
    let chart = Chart::new("Smallest singular value of H", "Rows").log_x().log_y();
    findings.figure(
        "The rows at which the SQ learner's mean error falls to 10%, found by doubling",
        chart.dashes("1/s²", law).dots("measured", needed.clone()),
    );
    Ok(())
}

/// A fit's last digits vary with the instruction set, and checks must not. The tables have the figures.
fn verdict(error: f64) -> &'static str {
    match error {
        ..=NEAR => "errs on at most 1.5%",
        FAR.. => "errs on at least 5%",
        _ => "errs on 1.5% to 5%",
    }
}

fn percent(error: f64) -> String {
    format!("{:.1}", 100.0 * error)
}
