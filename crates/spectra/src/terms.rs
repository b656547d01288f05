//! The Fourier coefficients that an analysis found, and their summaries.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hardcase_core::{Control, Result};
use hardcase_cube::{Polynomial, WalshSpectrum};

/// A set of variables, and its coefficient.
pub(crate) type Term = (Vec<usize>, f64);

#[derive(Debug)]
pub(crate) enum Terms {
    /// Every coefficient of a Boolean function.
    Dense(WalshSpectrum),
    /// Every coefficient of a real one. Bit i of an index says whether the set holds variable i.
    DenseReal(Vec<f64>),
    Sparse(Polynomial),
}

impl Terms {
    /// How many have size at least `threshold`.
    pub(crate) fn count(&self, threshold: f64) -> usize {
        match self {
            Self::Dense(spectrum) => {
                let least = ((threshold / unit(spectrum)).ceil() as u32).max(1);
                spectrum.sums().iter().filter(|sum| sum.unsigned_abs() >= least).count()
            }
            Self::DenseReal(values) => {
                values.iter().filter(|&&value| value != 0.0 && value.abs() >= threshold).count()
            }
            Self::Sparse(h) => h.terms().filter(|(_, value)| value.abs() >= threshold).count(),
        }
    }

    /// The largest `count` terms that have size at least `threshold` and at most `degree` variables.
    pub(crate) fn largest(
        &self,
        degree: usize,
        count: usize,
        threshold: f64,
        control: &Control,
    ) -> Result<Vec<Term>> {
        match self {
            Self::Dense(spectrum) => {
                largest_of_dense(spectrum.sums(), unit(spectrum), degree, count, threshold, control)
            }
            Self::DenseReal(values) => {
                largest_of_dense(values, 1.0, degree, count, threshold, control)
            }
            Self::Sparse(h) => {
                let mut terms = largest_first(h);
                terms.retain(|(set, value)| set.len() <= degree && value.abs() >= threshold);
                terms.truncate(count);
                Ok(terms)
            }
        }
    }

    /// The sum of squares of each degree, up to the largest that occurs among `dim` variables.
    pub(crate) fn weight_by_degree(&self, dim: usize) -> Vec<f64> {
        let mut weights = vec![0.0; dim + 1];
        match self {
            Self::Dense(spectrum) => {
                add_dense_weights(spectrum.sums(), unit(spectrum), &mut weights)
            }
            Self::DenseReal(values) => add_dense_weights(values, 1.0, &mut weights),
            Self::Sparse(h) => {
                h.terms().for_each(|(set, value)| weights[set.len()] += value * value)
            }
        }
        let degrees = weights.iter().rposition(|&weight| weight > 0.0).map_or(0, |last| last + 1);
        weights.truncate(degrees);
        weights
    }
}

/// For each of `dim` variables, the sum of the squares of the terms that hold it.
pub(crate) fn influences_of(polynomial: &Polynomial, dim: usize) -> Vec<f64> {
    let mut influences = vec![0.0; dim];
    for (set, value) in polynomial.terms() {
        set.iter().for_each(|&i| influences[i] += value * value);
    }
    influences
}

/// The terms by size and, among equals, the smaller sets first.
pub(crate) fn largest_first(polynomial: &Polynomial) -> Vec<Term> {
    let mut terms: Vec<_> = polynomial.terms().map(|(set, value)| (set.to_vec(), value)).collect();
    terms.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()).then(a.0.len().cmp(&b.0.len())));
    terms
}

/// The place of a term of a dense spectrum, in the order of [`largest_first`].
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// The bits of the coefficient's size. Positive floats are in the same order as their bits.
    size: Reverse<u64>,
    degree: u32,
    /// The set's mask with its bits reversed. Among sets of one degree, a larger such number means that
    /// the list of variables comes earlier in lexicographic order.
    reversed_set: Reverse<u32>,
}

/// The largest terms of a dense spectrum, whose coefficients are `entries` times `unit`.
fn largest_of_dense<T: Copy + Into<f64>>(
    entries: &[T],
    unit: f64,
    degree: usize,
    count: usize,
    threshold: f64,
    control: &Control,
) -> Result<Vec<Term>> {
    const BLOCK: usize = 1 << 16;
    let mut least = (threshold / unit).max(f64::MIN_POSITIVE);
    let mut kept = BinaryHeap::new();
    for (start, block) in (0u32..).step_by(BLOCK).zip(entries.chunks(BLOCK)) {
        control.check()?;
        for (set, &entry) in (start..).zip(block) {
            let size = entry.into().abs();
            if size < least || set.count_ones() as usize > degree {
                continue;
            }
            let rank = Rank {
                size: Reverse(size.to_bits()),
                degree: set.count_ones(),
                reversed_set: Reverse(set.reverse_bits()),
            };
            if kept.len() < count {
                kept.push(rank);
            } else if let Some(mut worst) = kept.peek_mut() {
                least = f64::from_bits(worst.size.0);
                if rank < *worst {
                    *worst = rank;
                }
            }
        }
    }
    let term = |rank: Rank| {
        control.check()?;
        let set = rank.reversed_set.0.reverse_bits() as usize;
        Ok(((0..32).filter(|i| set >> i & 1 == 1).collect(), entries[set].into() * unit))
    };
    let mut ranks = kept.into_vec();
    ranks.sort_unstable();
    ranks.into_iter().map(term).collect()
}

fn add_dense_weights<T: Copy + Into<f64>>(entries: &[T], unit: f64, weights: &mut [f64]) {
    // A set is split into its low eight bits and the rest. The 256 sets that share the rest are
    // added side by side, in vector instructions, to the row for the degree of the rest.
    let mut rows = vec![[0.0; 256]; weights.len()];
    for (high, entries) in (0u32..).zip(entries.chunks(256)) {
        for (total, &entry) in rows[high.count_ones() as usize].iter_mut().zip(entries) {
            *total += entry.into() * entry.into();
        }
    }
    for (degree, row) in rows.iter().enumerate() {
        for (low, total) in (0u32..).zip(row).filter(|(_, total)| **total != 0.0) {
            weights[degree + low.count_ones() as usize] += total * unit * unit;
        }
    }
}

/// The coefficient that a 1 in [`WalshSpectrum::sums`] stands for.
fn unit(spectrum: &WalshSpectrum) -> f64 {
    1.0 / spectrum.sums().len() as f64
}
