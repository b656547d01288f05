//! The Fourier coefficients that an analysis found, and their summaries.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hardcase_cube::{Polynomial, Spectrum};

/// A set of variables, and its coefficient.
pub(super) type Term = (Vec<usize>, f64);

#[derive(Debug)]
pub(super) enum Terms {
    Dense(Spectrum),
    Sparse(Polynomial),
}

impl Terms {
    /// How many have size at least `threshold`.
    pub(super) fn count(&self, threshold: f64) -> usize {
        match self {
            Self::Dense(spectrum) => {
                let least = least_sum(spectrum, threshold);
                spectrum.sums().iter().filter(|sum| sum.unsigned_abs() >= least).count()
            }
            Self::Sparse(h) => h.terms().filter(|(_, value)| value.abs() >= threshold).count(),
        }
    }

    /// The largest `count` of those that have at most `degree` variables.
    pub(super) fn largest(&self, degree: usize, count: usize, threshold: f64) -> Vec<Term> {
        match self {
            Self::Dense(spectrum) => largest_of_dense(spectrum, degree, count, threshold),
            Self::Sparse(h) => {
                let mut terms = largest_first(h);
                terms.retain(|(set, value)| set.len() <= degree && value.abs() >= threshold);
                terms.truncate(count);
                terms
            }
        }
    }

    /// The sum of squares of each degree, up to the largest that occurs among `dim` variables.
    pub(super) fn weight_by_degree(&self, dim: usize) -> Vec<f64> {
        let mut weights = vec![0.0; dim + 1];
        match self {
            Self::Dense(spectrum) => add_dense_weights(spectrum, &mut weights),
            Self::Sparse(h) => {
                h.terms().for_each(|(set, value)| weights[set.len()] += value * value)
            }
        }
        let degrees = weights.iter().rposition(|&weight| weight > 0.0).map_or(0, |last| last + 1);
        weights.truncate(degrees);
        weights
    }
}

/// The terms by size and, among equals, the smaller sets first.
pub(super) fn largest_first(polynomial: &Polynomial) -> Vec<Term> {
    let mut terms: Vec<_> = polynomial.terms().map(|(set, value)| (set.to_vec(), value)).collect();
    terms.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()).then(a.0.len().cmp(&b.0.len())));
    terms
}

/// The place of a term of a dense spectrum, in the order of [`largest_first`].
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    size: Reverse<u32>,
    degree: u32,
    /// With its bits reversed, a larger set comes earlier in lexicographic order.
    reversed_set: Reverse<u32>,
}

fn largest_of_dense(spectrum: &Spectrum, degree: usize, count: usize, threshold: f64) -> Vec<Term> {
    let mut least = least_sum(spectrum, threshold);
    let mut kept = BinaryHeap::new();
    for (set, sum) in (0u32..).zip(spectrum.sums()) {
        if sum.unsigned_abs() < least || set.count_ones() as usize > degree {
            continue;
        }
        let rank = Rank {
            size: Reverse(sum.unsigned_abs()),
            degree: set.count_ones(),
            reversed_set: Reverse(set.reverse_bits()),
        };
        if kept.len() < count {
            kept.push(rank);
        } else if let Some(mut worst) = kept.peek_mut() {
            least = worst.size.0;
            if rank < *worst {
                *worst = rank;
            }
        }
    }
    let term = |rank: Rank| {
        let set = rank.reversed_set.0.reverse_bits() as usize;
        ((0..32).filter(|i| set >> i & 1 == 1).collect(), spectrum.coefficient(set))
    };
    kept.into_sorted_vec().into_iter().map(term).collect()
}

fn add_dense_weights(spectrum: &Spectrum, weights: &mut [f64]) {
    // A set is split into its low eight bits and the rest. The 256 sets that share the rest are
    // added side by side, in vector instructions, to the row for the degree of the rest.
    let mut rows = vec![[0.0; 256]; weights.len()];
    for (high, sums) in (0u32..).zip(spectrum.sums().chunks(256)) {
        for (total, &sum) in rows[high.count_ones() as usize].iter_mut().zip(sums) {
            *total += f64::from(sum) * f64::from(sum);
        }
    }
    let scale = (spectrum.sums().len() as f64).powi(-2);
    for (degree, row) in rows.iter().enumerate() {
        for (low, total) in (0u32..).zip(row).filter(|(_, total)| **total != 0.0) {
            weights[degree + low.count_ones() as usize] += total * scale;
        }
    }
}

/// The least non-zero entry of [`Spectrum::sums`] that stands for a coefficient of this size.
fn least_sum(spectrum: &Spectrum, threshold: f64) -> u32 {
    ((threshold * spectrum.sums().len() as f64).ceil() as u32).max(1)
}
