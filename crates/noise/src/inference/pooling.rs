//! A noise matrix from counts that may be small, shrunk towards a symmetric one by two priors.

use hardcase_core::{Control, Result, try_partition_point};
use ndarray::{Array2, ArrayView2};

use crate::NoiseMatrix;

/// A pseudo-count of rightly labelled rows that is added to each class. If several amounts of noise
/// fit the labels equally well, it breaks the tie towards the least. Tuned.
const CLEAN_ROWS: f64 = 2.0;
/// A pseudo-count of wrong labels in the whole table. It keeps every entry of the matrix positive.
const LEAST_FLIPS: f64 = 0.01;
/// How many strengths of a prior are tried: ½, 1, 2, 4 and so on, up to 4,096 rows.
const STRENGTHS: usize = 14;

/// The strengths of two priors, each as a number of rows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pooling {
    /// Draws each class's rate of wrong labels towards the rate of all classes.
    rate: f64,
    /// Draws each class's wrong labels towards an even spread over the other classes.
    spread: f64,
}

/// How many rows of one class have its own label, and how many have another.
#[derive(Clone, Copy)]
struct Split {
    kept: f64,
    flipped: f64,
}

impl Pooling {
    /// Priors so strong that the matrix is symmetric, whatever the counts.
    pub(super) const SYMMETRIC: Self = Self { rate: 1e12, spread: 1e12 };

    /// The strengths under which the `total` of the other folds best predicts each fold's `counts`.
    pub(super) fn best(
        counts: &[ArrayView2<f64>],
        total: &Array2<f64>,
        control: &Control,
    ) -> Result<Self> {
        let strength = |step: usize| (1 << step) as f64 / 2.0;
        // The likelihood is assumed to be unimodal in the strength, so its maximum is found by
        // bisection on the sign of its derivative.
        let peak = |slope: fn(ArrayView2<f64>, ArrayView2<f64>, f64) -> f64| {
            let rises = |step: usize| {
                let slope = |&held_out| {
                    control.check()?;
                    Ok(slope(held_out, without(total, held_out).view(), strength(step)))
                };
                counts.iter().map(slope).sum::<Result<f64>>().map(|slope| slope > 0.0)
            };
            try_partition_point(0..STRENGTHS - 1, rises).map(strength)
        };
        Ok(Self { rate: peak(rate_slope)?, spread: peak(spread_slope)? })
    }

    /// The posterior mean, given the rows of each class (row) with each label (column).
    pub(super) fn matrix(self, mut counts: Array2<f64>) -> NoiseMatrix {
        let splits = splits(counts.view());
        let common = common_rate(&splits);
        let even = self.spread / (splits.len() - 1) as f64;
        for (class, (mut row, split)) in counts.rows_mut().into_iter().zip(splits).enumerate() {
            let flipped = split.flipped + self.spread;
            row[class] = 0.0;
            // No wrong label may be commoner than the right one, or two classes would swap names.
            let commonest = (row.fold(0.0, |most, &count| count.max(most)) + even) / flipped;
            let rate = split.rate(common, self.rate).min((1.0 + commonest).recip());
            let scale = rate / flipped;
            row.mapv_inplace(|count| (count + even) * scale);
            row[class] = 1.0 - rate;
        }
        NoiseMatrix::from_weights(counts).expect("every entry is positive")
    }
}

impl Split {
    fn rate(self, common: f64, strength: f64) -> f64 {
        (self.flipped + strength * common) / (self.kept + self.flipped + CLEAN_ROWS + strength)
    }
}

/// The counts of all folds but one.
pub(super) fn without(total: &Array2<f64>, held_out: ArrayView2<f64>) -> Array2<f64> {
    (total - &held_out).mapv_into(|count| count.max(0.0))
}

fn splits(counts: ArrayView2<f64>) -> Vec<Split> {
    let split = |(row, &kept): (ndarray::ArrayView1<f64>, _)| Split {
        kept,
        flipped: f64::max(row.sum() - kept, 0.0),
    };
    counts.rows().into_iter().zip(counts.diag()).map(split).collect()
}

fn common_rate(splits: &[Split]) -> f64 {
    let kept: f64 = splits.iter().map(|split| split.kept).sum();
    let flipped: f64 = splits.iter().map(|split| split.flipped).sum();
    (flipped + LEAST_FLIPS) / (kept + flipped + 2.0 * LEAST_FLIPS)
}

/// The derivative, in the strength, of the log-likelihood of which `held_out` labels are wrong.
fn rate_slope(held_out: ArrayView2<f64>, others: ArrayView2<f64>, strength: f64) -> f64 {
    let others = splits(others);
    let common = common_rate(&others);
    let slope = |(seen, other): (Split, Split)| {
        let rate = other.rate(common, strength);
        let rate_slope = (common - rate) / (other.kept + other.flipped + CLEAN_ROWS + strength);
        rate_slope * (seen.flipped / rate - seen.kept / (1.0 - rate))
    };
    splits(held_out).into_iter().zip(others).map(slope).sum()
}

/// The derivative, in the strength, of the log-likelihood of which wrong label each wrong row has.
fn spread_slope(held_out: ArrayView2<f64>, others: ArrayView2<f64>, strength: f64) -> f64 {
    let wrong_labels = (others.nrows() - 1) as f64;
    let slope = |(class, split): (usize, Split)| {
        let labels = held_out.row(class).into_iter().zip(others.row(class)).enumerate();
        let whole = (split.flipped + strength).recip();
        let slope = |(_, (seen, other)): (_, (&f64, &f64))| {
            seen * ((other * wrong_labels + strength).recip() - whole)
        };
        labels.filter(|&(label, _)| label != class).map(slope).sum::<f64>()
    };
    splits(others).into_iter().enumerate().map(slope).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_that_recurs_is_kept_and_chance_is_smoothed_away() {
        let estimate = |wrong_label: fn(usize, usize) -> usize| {
            let fold = |fold| {
                let count = |(i, j)| {
                    if i == j { 8.0 } else { 2.0 * f64::from(j == wrong_label(i, fold) % 6) }
                };
                Array2::from_shape_fn((6, 6), count)
            };
            let counts = [0, 1, 2, 3, 4].map(fold);
            let total = counts.iter().fold(Array2::zeros((6, 6)), |total, fold| total + fold);
            let views = counts.each_ref().map(|counts| counts.view());
            let pooling = Pooling::best(&views, &total, &Control::new()).unwrap();
            pooling.matrix(counts[0].clone()).row(0)[1]
        };
        assert!(estimate(|class, _| class + 1) > 0.16);
        assert!(estimate(|class, fold| class + 1 + fold) < 0.041);
    }
}
