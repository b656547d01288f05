//! Empirical-Bayes shrinkage: how far to move each noisy estimate towards 0, learned from all of them.
//!
//! An estimate in units of its standard error is a score u = θ + N(0, 1). Within a group, θ is taken
//! to come from a mixture of centred normals, whose weights are fitted by expectation-maximisation.
//! So a group of many small terms is shrunk evenly, and one of a few large terms is thresholded.

use std::array;

use rustc_hash::FxHashMap;

/// The variances of θ in the mixture's components: a point mass at 0, and then steps of a factor of 4.
const VARIANCES: [f64; 7] = [0.0, 0.5, 2.0, 8.0, 32.0, 128.0, 512.0];
/// Pseudo-counts for each component's weight. The two on θ = 0 keep a group of few scores from taking
/// chance for signal, and the others keep every weight positive.
const PRIOR_COUNTS: Mixture = [2.0, 1e-3, 1e-3, 1e-3, 1e-3, 1e-3, 1e-3];
/// The steps of expectation-maximisation. Tuned.
const STEPS: usize = 60;
/// The width, in standard errors, of a cell of the histogram of |u| on which the mixture is fitted.
const CELL: f64 = 0.125;
/// The cells of that histogram. The last holds every |u| from 16 up. Such a score is certainly not
/// noise, so it is shrunk by 1 − 1/u² whatever its group.
const CELLS: usize = 129;

type Mixture = [f64; VARIANCES.len()];

/// The posterior mean of θ for one score u, as a factor on u, and its degrees of freedom.
#[derive(Clone, Copy, Default)]
pub(super) struct Shrinkage {
    /// E\[θ | u\] / u.
    pub(super) factor: f64,
    /// The derivative of E\[θ | u\], which by Stein's lemma is its degrees of freedom.
    pub(super) freedom: f64,
}

/// The shrinkage of each score, given with its group.
pub(super) fn shrinkages(scores: &[(i32, f64)]) -> Vec<Shrinkage> {
    let cell = |score: f64| ((score.abs() / CELL + 0.5) as usize).min(CELLS - 1);
    let mut counts = FxHashMap::default();
    for &(group, score) in scores {
        counts.entry(group).or_insert([0.0; CELLS])[cell(score)] += 1.0;
    }
    let likelihoods: [Mixture; CELLS] = array::from_fn(|cell| {
        VARIANCES.map(|v| libm::exp(-0.5 * square(cell) / (1.0 + v)) / (1.0 + v).sqrt())
    });
    let tables: FxHashMap<i32, [Shrinkage; CELLS]> =
        counts.iter().map(|(&group, counts)| (group, table(counts, &likelihoods))).collect();
    let shrinkage = |&(group, score): &(i32, f64)| match cell(score) {
        cell if cell < CELLS - 1 => tables[&group][cell],
        _ => Shrinkage { factor: 1.0 - 1.0 / (score * score), freedom: 1.0 },
    };
    scores.iter().map(shrinkage).collect()
}

/// u² in a cell.
fn square(cell: usize) -> f64 {
    (cell as f64 * CELL).powi(2)
}

/// The shrinkage in each cell, for a group with these counts.
fn table(counts: &[f64; CELLS], likelihoods: &[Mixture; CELLS]) -> [Shrinkage; CELLS] {
    let posterior = |weights: &Mixture, cell: usize| {
        let joint: Mixture = array::from_fn(|k| weights[k] * likelihoods[cell][k]);
        let scale = joint.iter().sum::<f64>().recip();
        joint.map(|share| share * scale)
    };
    let mut weights: Mixture = array::from_fn(|k| 1.0 / f64::from(1 << k));
    for _ in 0..STEPS {
        let mut next = PRIOR_COUNTS;
        for (cell, count) in counts.iter().enumerate().filter(|(_, count)| **count > 0.0) {
            let shares = posterior(&weights, cell);
            next.iter_mut().zip(shares).for_each(|(next, share)| *next += count * share);
        }
        weights = next;
    }
    array::from_fn(|cell| {
        let shares = posterior(&weights, cell);
        let moment = |power| -> f64 {
            shares.iter().zip(VARIANCES).map(|(share, v)| share * (v / (1.0 + v)).powi(power)).sum()
        };
        let factor = moment(1);
        Shrinkage { factor, freedom: factor + square(cell) * (moment(2) - factor * factor) }
    })
}
