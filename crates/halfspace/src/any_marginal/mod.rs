//! Multiclass linear classification under known noise, with no assumption on the marginal.

mod stage;

use hardcase_core::{Control, Error, Result};
use hardcase_noise::NoiseMatrix;
use ndarray::{ArrayView2, Axis};

use self::stage::Stage;

/// The most stages. Each settles half of what is left, so the last has 1/2,048 of the rows.
const MAX_STAGES: usize = 12;
/// A further stage needs this many rows for each column.
const ROWS_PER_COLUMN: usize = 20;
/// One row in this many is held out, to choose the number of stages.
const HELD_OUT: usize = 5;
/// Added to each entry of H, so that a label that H forbids is strong evidence but not infinite.
const LEAST_LIKELIHOOD: f64 = 1e-3;

/// Learns classes argmaxᵢ wᵢ·x from labels with known, invertible noise, on marginals that defeat softmax
/// regression: lengths or margins that span many decades, or parts of very different scales.
///
/// A stage puts the rows in radial isotropic position by a [`Forster`](crate::Forster) transform, which changes no
/// linear class and gives many rows a large margin. It fits corrected softmax there, settles the
/// surer half of the rows, and hands the rest to the next stage. For classes with offsets, add a
/// constant column.
///
/// ```
/// use hardcase_core::Control;
/// use hardcase_halfspace::ForsterLearner;
/// use hardcase_noise::NoiseMatrix;
/// use ndarray::Array2;
///
/// // The class is the sign of the first column, and the lengths of the rows span 12 decades.
/// let angle = |row: usize| row as f64;
/// let length = |row: usize| 10f64.powi((row % 13) as i32 - 6);
/// let x = Array2::from_shape_fn((2000, 2), |(row, i)| length(row) * (angle(row) + i as f64).cos());
/// let classes = Vec::from_iter(x.column(0).iter().map(|&x| usize::from(x > 0.0)));
/// let labels = Vec::from_iter((0..2000).map(|row| classes[row] ^ usize::from(row % 7 < 2)));
///
/// let noise = NoiseMatrix::symmetric(2, 2.0 / 7.0)?;
/// let classifier = ForsterLearner(&noise).fit(x.view(), &labels, &Control::new())?;
/// let wrong = classifier.predict(x.view()).iter().zip(&classes).filter(|(a, b)| a != b).count();
/// assert!(wrong < 20);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Guarantee
/// None is proved. It has the shape of the provable algorithms, with practical constants, and the
/// claim `mlc-any-marginal` measures it.
///
/// # Cost
/// About two fits of [`Softmax`](hardcase_noise::Softmax) on all the rows, and a Forster transform for each stage.
///
/// # Source
/// MLC §1, on methods that invert the noise.
#[derive(Clone, Copy, Debug)]
pub struct ForsterLearner<'a>(pub &'a NoiseMatrix);

/// A list of linear classifiers. The first that is sure of a point gives its class, or else the last.
#[derive(Clone, Debug)]
pub struct ForsterClassifier {
    stages: Vec<Stage>,
}

impl ForsterLearner<'_> {
    /// Learns from one point in each row, and its noisy label.
    ///
    /// # Errors
    /// If the noise is singular, there are no rows, the labels do not match the rows or the noise, a
    /// value is not finite, or it is cancelled.
    pub fn fit(
        &self,
        points: ArrayView2<f64>,
        labels: &[usize],
        control: &Control,
    ) -> Result<ForsterClassifier> {
        self.check(points, labels)?;
        let (held, mut rows): (Vec<_>, Vec<_>) =
            (0..labels.len()).partition(|row| row % HELD_OUT == HELD_OUT - 1);
        let labels_of = |rows: &[usize]| Vec::from_iter(rows.iter().map(|&row| labels[row]));
        // The rows halve at each stage, so the stages see at most twice these in all.
        let work = 2.0 * rows.len() as f64;
        let mut stages = Vec::new();
        while stages.is_empty()
            || stages.len() < MAX_STAGES && rows.len() > ROWS_PER_COLUMN * points.ncols()
        {
            let control = control.stage(rows.len() as f64 / work);
            let unsettled = points.select(Axis(0), &rows);
            let (stage, unsure) =
                Stage::fit(unsettled.view(), &labels_of(&rows), self.0, &control)?;
            rows = unsure.into_iter().map(|at| rows[at]).collect();
            stages.push(stage);
        }
        let mut classifier = ForsterClassifier { stages };
        let guesses = classifier.guesses_by_depth(points.select(Axis(0), &held).view());
        classifier.stages.truncate(1 + self.best_of(&guesses, &labels_of(&held)));
        Ok(classifier)
    }

    /// The guesses under which `labels` are likeliest. Later ones must win by a standard error.
    fn best_of(&self, guesses: &[Vec<usize>], labels: &[usize]) -> usize {
        let ln_noise = self.0.entries().mapv(|entry| libm::log(entry + LEAST_LIKELIHOOD));
        (1..guesses.len()).fold(0, |best, depth| {
            let gain = |(row, &label): (usize, &usize)| {
                ln_noise[[guesses[depth][row], label]] - ln_noise[[guesses[best][row], label]]
            };
            let gains = labels.iter().enumerate().map(gain);
            let standard_error = gains.clone().map(|gain| gain * gain).sum::<f64>().sqrt();
            if gains.sum::<f64>() > standard_error { depth } else { best }
        })
    }

    fn check(&self, points: ArrayView2<f64>, labels: &[usize]) -> Result<()> {
        if self.0.inverse().is_none() {
            return Err(Error::precondition(
                "the noise matrix is singular, and then no marginal can be trusted",
            ));
        }
        let classes = self.0.classes();
        let fault = if points.is_empty() || points.nrows() != labels.len() {
            format!("{:?} points and {} labels make no sample", points.dim(), labels.len())
        } else if let Some(label) = labels.iter().find(|&&label| label >= classes) {
            format!("there is a label {label}, but the classes are 0 to {}", classes - 1)
        } else if let Some(value) = points.iter().find(|value| !value.is_finite()) {
            format!("a coordinate is {value}, and all must be finite")
        } else {
            return Ok(());
        };
        Err(Error::data(fault))
    }
}

impl ForsterClassifier {
    /// The number of linear classifiers.
    pub fn depth(&self) -> usize {
        self.stages.len()
    }

    /// The true class of each row.
    ///
    /// # Panics
    /// If the rows have another length than those that it was fitted on.
    pub fn predict(&self, points: ArrayView2<f64>) -> Vec<usize> {
        self.guesses_by_depth(points).pop().expect("there is a stage")
    }

    /// The predictions of the first stage alone, of the first two, and so on.
    fn guesses_by_depth(&self, points: ArrayView2<f64>) -> Vec<Vec<usize>> {
        let mut guesses = vec![0; points.nrows()];
        let mut unsettled = Vec::from_iter(0..points.nrows());
        let after = |stage: &Stage| {
            let mut answers = stage.answers(points.select(Axis(0), &unsettled).view()).into_iter();
            unsettled.retain(|&row| {
                let (class, is_sure) = answers.next().expect("one answer for each row");
                guesses[row] = class;
                !is_sure
            });
            guesses.clone()
        };
        self.stages.iter().map(after).collect()
    }
}

#[cfg(test)]
mod tests {
    use hardcase_core::Seed;
    use ndarray::{Array2, array};
    use rand::RngExt;

    use super::*;

    fn fit(
        noise: &NoiseMatrix,
        points: &Array2<f64>,
        labels: &[usize],
    ) -> Result<ForsterClassifier> {
        ForsterLearner(noise).fit(points.view(), labels, &Control::new())
    }

    #[test]
    fn zero_rows_repeated_columns_and_tiny_samples_are_learned() {
        let noise = NoiseMatrix::symmetric(2, 0.2).unwrap();
        let rng = &mut Seed::new(0).rng();
        for zeros in [0.3, 0.6, 1.0] {
            let mut points = Array2::zeros((4000, 3));
            for mut row in points.rows_mut() {
                let [a, b] = [(); 2].map(|()| rng.random_range(-1.0..1.0));
                row.assign(&(array![a, b, a] * f64::from(!rng.random_bool(zeros))));
            }
            let classes = Vec::from_iter(points.column(1).iter().map(|&b| usize::from(b >= 0.0)));
            let guesses =
                fit(&noise, &points, &noise.corrupt(&classes, rng)).unwrap().predict(points.view());
            let wrong =
                guesses.iter().zip(&classes).filter(|(guess, class)| guess != class).count();
            assert!(wrong < 120, "{wrong} with {zeros} of the rows 0");
        }
        let one = array![[1.0, 2.0]];
        assert_eq!(fit(&noise, &one, &[1]).unwrap().predict(one.view()), [1]);
    }

    #[test]
    fn bad_input_is_refused() {
        let noise = NoiseMatrix::symmetric(2, 0.2).unwrap();
        let refusal = |noise, points, labels| fit(noise, &points, labels).unwrap_err().to_string();
        let coins = NoiseMatrix::symmetric(2, 0.5).unwrap();
        assert!(refusal(&coins, array![[1.0]], &[0]).contains("singular"));
        assert!(refusal(&noise, array![[1.0]], &[0, 1]).contains("no sample"));
        assert!(refusal(&noise, array![[1.0]], &[2]).contains("label 2"));
        assert!(refusal(&noise, array![[f64::NAN]], &[0]).contains("NaN"));
    }
}
