//! Black boxes that answer with numbers, and the record of what they have answered.

use hardcase_core::text::{counted, quoted};
use hardcase_core::{Control, Error, Result};
use hardcase_cube::{Batch, Seed, sign};
use hardcase_query::MembershipOracle;

/// The most points in one call to a real-valued box. Cancellation is checked between calls.
pub(crate) const CALL_POINTS: usize = 1 << 14;
/// The most input bits in one call, which limits the memory of a box that unpacks them.
pub(crate) const CALL_BITS: usize = 1 << 26;
/// The largest size of an answer, and one over the least size of the largest. Between the two, sums of
/// squares and their rounding errors stay within the range of `f64`.
const LARGEST: f64 = 1e100;
/// The share of the answers' standard deviation below which a difference counts as rounding error. It
/// is about eight times the epsilon of `f32`, in which many models compute.
const PRECISION: f64 = 1e-6;

type Function<'a> = dyn FnMut(&Batch) -> Result<Vec<f64>> + 'a;

/// A black box that answers each point of a batch with any number, or fails.
pub struct RealBox<'a> {
    dim: usize,
    function: Box<Function<'a>>,
}

impl<'a> RealBox<'a> {
    /// A `function` of `dim` variables. It is called on the caller's thread, with up to 16,384 points.
    pub fn new(dim: usize, function: impl FnMut(&Batch) -> Result<Vec<f64>> + 'a) -> Self {
        Self { dim, function: Box::new(function) }
    }

    /// The number of variables.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// The answers at `points`, or an error if they are too few, too many, too large or NaN. Each answer
    /// advances `control` by `step`.
    fn ask(&mut self, points: &Batch, control: &Control, step: f64) -> Result<Vec<f64>> {
        let most = CALL_POINTS.min(CALL_BITS / self.dim.max(1));
        let mut values = Vec::with_capacity(points.len());
        for start in (0..points.len()).step_by(most) {
            control.check()?;
            let points = points.slice(start..points.len().min(start + most));
            let answers = (self.function)(&points)?;
            if answers.len() != points.len() {
                let answers = counted(answers.len(), "answer");
                let points = counted(points.len(), "point");
                return Err(Error::data(format!("the function gave {answers} for {points}")));
            }
            check_sizes(&answers, &points)?;
            control.advance(step * points.len() as f64);
            values.extend(answers);
        }
        Ok(values)
    }
}

/// Refuses NaN, and answers that are too large. Each of the `points` has equally many `answers`.
pub(crate) fn check_sizes(answers: &[f64], points: &Batch) -> Result<()> {
    if let Some(j) = answers.iter().position(|y| y.is_nan() || y.abs() > LARGEST) {
        return Err(Error::data(format!(
            "the function answered {:e} at {}, but each answer must be a finite number of size at most {LARGEST:e}",
            answers[j],
            quoted(&points.point(j / (answers.len() / points.len())).to_string()),
        )));
    }
    Ok(())
}

enum Asked<'a, 'b> {
    Bits(&'a mut dyn MembershipOracle),
    /// The box, and the share of the control's work that one answer completes.
    Reals(&'a mut RealBox<'b>, f64),
}

/// Either kind of box as a real function: a Boolean f is (−1)^f.
///
/// Its values are the answers less the first one, so that a large offset costs no precision.
pub(crate) struct Answers<'a, 'b> {
    asked: Asked<'a, 'b>,
    pub(crate) dim: usize,
    pub(crate) control: Control,
    /// The queries asked.
    pub(crate) spent: usize,
    /// The first answer.
    pub(crate) offset: f64,
    /// The least and the greatest value.
    range: [f64; 2],
    sum: f64,
    sum_of_squares: f64,
    /// Whether every answer is an `f32`.
    fit_f32: bool,
    /// Whether one of them is a fraction that needs all the digits of an `f32`, as rounded ones do.
    fill_f32: bool,
}

impl<'a, 'b> Answers<'a, 'b> {
    pub(crate) fn of_bits(oracle: &'a mut dyn MembershipOracle) -> Self {
        Self::new(oracle.dim(), oracle.control(), Asked::Bits(oracle))
    }

    /// The answers of a real box. `control` shows the work as complete after `expected` of them.
    pub(crate) fn of_reals(
        function: &'a mut RealBox<'b>,
        control: &Control,
        expected: usize,
    ) -> Self {
        Self::new(function.dim, control.clone(), Asked::Reals(function, 1.0 / expected as f64))
    }

    fn new(dim: usize, control: Control, asked: Asked<'a, 'b>) -> Self {
        Self {
            asked,
            dim,
            control,
            spent: 0,
            offset: 0.0,
            range: [0.0; 2],
            sum: 0.0,
            sum_of_squares: 0.0,
            fit_f32: true,
            fill_f32: false,
        }
    }

    pub(crate) fn is_boolean(&self) -> bool {
        matches!(self.asked, Asked::Bits(_))
    }

    /// The answer at each point, less the [`offset`](Self::offset).
    pub(crate) fn values(&mut self, points: &Batch) -> Result<Vec<f64>> {
        let mut values = match &mut self.asked {
            Asked::Bits(oracle) => oracle.query(points)?.iter().map(sign).collect(),
            Asked::Reals(function, step) => function.ask(points, &self.control, *step)?,
        };
        if self.spent == 0 {
            self.offset = values.first().copied().unwrap_or_default();
        }
        self.spent += values.len();
        for value in &mut values {
            if self.fit_f32 {
                let single = *value as f32;
                self.fit_f32 = f64::from(single) == *value;
                self.fill_f32 |= single.to_bits() & 1 == 1 && single as i64 as f32 != single;
            }
            *value -= self.offset;
            self.range = [self.range[0].min(*value), self.range[1].max(*value)];
            self.sum += *value;
            self.sum_of_squares += *value * *value;
        }
        Ok(values)
    }

    /// Whether `count` random points get the same answers twice.
    pub(crate) fn repeat_at(&mut self, count: usize, seed: Seed) -> Result<bool> {
        if count == 0 {
            return Ok(true);
        }
        let points = Batch::uniform(self.dim, count, &mut seed.rng());
        let values = self.values(&Batch::concat(self.dim, [&points, &points]))?;
        let (first, second) = values.split_at(count);
        Ok(first.iter().zip(second).all(|(a, b)| (a - b).abs() <= self.tolerance()))
    }

    /// The variance of the answers so far.
    pub(crate) fn variance(&self) -> f64 {
        let count = self.spent.max(1) as f64;
        (self.sum_of_squares / count - (self.sum / count).powi(2)).max(0.0)
    }

    /// The largest distance of an answer so far from their mean.
    pub(crate) fn spread(&self) -> f64 {
        let mean = self.sum / self.spent.max(1) as f64;
        (mean - self.range[0]).max(self.range[1] - mean)
    }

    /// The size of the largest answer.
    fn largest(&self) -> f64 {
        let [least, greatest] = self.range.map(|value| (value + self.offset).abs());
        least.max(greatest)
    }

    /// The largest error that rounding an answer can have made, to `f64` or to `f32`.
    pub(crate) fn resolution(&self) -> f64 {
        let is_single = self.fit_f32 && self.fill_f32;
        self.largest() * if is_single { f32::EPSILON.into() } else { f64::EPSILON } / 2.0
    }

    /// How far two answers may differ and still count as equal.
    pub(crate) fn tolerance(&self) -> f64 {
        PRECISION * self.variance().sqrt() + 2.0 * self.resolution()
    }

    /// Refuses answers that are all so small that their squared errors could underflow.
    pub(crate) fn check_scale(&self) -> Result<()> {
        if 0.0 < self.largest() && self.largest() < LARGEST.recip() {
            return Err(Error::data(format!(
                "no answer is larger than {:.1e}, which is too small to square: scale them, or take their logarithms",
                self.largest()
            )));
        }
        Ok(())
    }
}
