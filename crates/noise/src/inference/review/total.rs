//! The number of wrong labels among N rows, from M that were drawn one at a time.
//!
//! Draw j has weight wⱼ: one over its chance, and over the N − j + 1 rows that were left. Given the draws
//! before it, it gives an unbiased estimate of the total (Des Raj's). Those are averaged so that equal
//! chances give the plain mean, and drawing every row gives the truth. Then draw j stands for itself and
//!
//! aⱼ = (N/M)·(1 + (wⱼ − 1)(N − M)/(N − j)) − 1
//!
//! rows that were not drawn. Those hold R = Σ p + Σⱼ aⱼ(yⱼ − pⱼ) wrong labels, where yⱼ is 1 for a wrong
//! label, p is its predicted value, and the first sum is over the rows that were not drawn.
//!
//! The interval takes R to be gamma distributed, as a weighted sum of rare events nearly is. A sample may
//! miss a kind of row altogether, and its variance then does not show that. So, as in a mid-p interval, it is given
//! one more surprise of the largest weight with probability 1/2: upwards and, independently, downwards.

use hardcase_core::bisect;
use statrs::function::gamma::gamma_lr;

/// The probability in each tail of the interval.
const TAIL: f64 = 0.025;

#[derive(Clone, Copy)]
pub(super) struct Drawn {
    pub(super) weight: f64,
    /// The probability that the label is wrong, from a fit that did not see this row.
    pub(super) predicted: f64,
    pub(super) is_wrong: Option<bool>,
    /// The answer as 0 or 1, or a probability in its place.
    pub(super) guess: f64,
}

/// Numbers of wrong labels.
pub(super) struct Total {
    pub(super) estimate: f64,
    pub(super) interval: [f64; 2],
}

impl Total {
    /// `undrawn` is the sum of the predictions for the other rows. A draw that is lost is `None`.
    pub(super) fn new(draws: &[Option<Drawn>], undrawn: f64, rows: usize) -> Self {
        let (n, m) = (rows as f64, draws.len() as f64);
        if draws.is_empty() {
            return Self { estimate: undrawn, interval: [0.0, n] };
        }
        let heaviest = draws.iter().flatten().map(|draw| draw.weight).fold(1.0, f64::max);
        let others =
            |weight: f64, j: f64| n / m * (1.0 + (weight - 1.0) * (n - m) / (n - j).max(1.0)) - 1.0;

        // The wrong labels among the draws, then R and its variance, if `outcome` gives each y and p.
        let sums = |outcome: &dyn Fn(Option<Drawn>) -> [f64; 2]| {
            let (mut seen, mut sum, mut squares) = (0.0, 0.0, 0.0);
            for (&draw, j) in draws.iter().zip(1..) {
                let [y, p] = outcome(draw);
                let term =
                    others(draw.map_or(heaviest, |draw| draw.weight), f64::from(j)) * (y - p);
                (seen, sum, squares) = (seen + y, sum + term, squares + term * term);
            }
            (seen, undrawn + sum, (squares - sum * sum / m) * n / (n - m).max(1.0))
        };
        // Each end takes every missing answer to be the one that moves it outwards.
        let end = |is_upper: bool| {
            let worst = f64::from(is_upper);
            let (seen, mean, variance) = sums(&|draw| match draw {
                Some(draw) => [draw.is_wrong.map_or(worst, f64::from), draw.predicted],
                None => [worst, 1.0 - worst],
            });
            let (mean, unmet) = (mean.max(0.0), others(heaviest, 1.0));
            let below = |x| {
                let with = |[up, down]: [f64; 2]| {
                    gamma(x, mean + (up - down) * unmet, variance + (up + down) * unmet * unmet)
                };
                [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]].map(with).iter().sum::<f64>() / 4.0
            };
            let level = if is_upper { 1.0 - TAIL } else { TAIL };
            let quantile = bisect(0.0..n - m, |x| below(x) < level);
            // Counts are whole, and rounding must not put one just outside.
            seen + if is_upper { quantile.ceil() } else { quantile.floor() }
        };
        let (seen, mean, _) =
            sums(&|draw| draw.map_or([0.0; 2], |draw| [draw.guess, draw.predicted]));
        Self { estimate: seen + mean.max(0.0), interval: [false, true].map(end) }
    }
}

/// The distribution function at `x` of the gamma distribution with this mean and variance.
fn gamma(x: f64, mean: f64, variance: f64) -> f64 {
    let (shape, scaled) = (mean * mean / variance, x * mean / variance);
    // Beyond this shape its standard deviation is under a thousandth of its mean.
    if mean > 0.0 && (0.0..1e6).contains(&shape) && shape > 0.0 && scaled > 0.0 {
        gamma_lr(shape, scaled)
    } else {
        f64::from(x >= mean)
    }
}
