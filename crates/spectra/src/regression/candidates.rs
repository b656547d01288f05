//! The sets that a round considers: those of the polynomial, and those one variable away.

use std::collections::hash_map::Entry;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use hardcase_core::{Control, Result};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cosets::Cosets;
use super::ridge::{Residual, Term};
use crate::signs::dot;

/// The set of a term, perhaps with one variable added or taken out.
pub(super) struct Candidate {
    term: usize,
    flipped: Option<usize>,
    pub(super) key: u64,
    /// Σ weight(T)·influence(i) over the terms T and variables i that lead to it, each as a share
    /// of its total. It is a prior guess at the squared coefficient, since in most models a large term has
    /// large neighbours.
    pub(super) promise: f64,
}

impl Candidate {
    /// The candidate as a term. One that is new has a coefficient of 0.
    pub(super) fn term(&self, terms: &[Term], cosets: &Cosets) -> Term {
        let mut term = terms[self.term].clone();
        if let Some(i) = self.flipped {
            match term.set.binary_search(&i) {
                Ok(at) => _ = term.set.remove(at),
                Err(at) => term.set.insert(at, i),
            }
            term.signs.iter_mut().zip(cosets.offsets.plane(i)).for_each(|(word, x)| *word ^= x);
            term.key = self.key;
            term.value = 0.0;
        }
        term
    }
}

/// The `terms`, then each single variable that is not among them, and about `count` of the most promising
/// *flips*. A flip is a term with one variable added or removed.
///
/// A term's weight is its square plus `noise`, its sampling variance, so that one estimated at 0 still
/// has neighbours. Each variable's influence gets an equal part of the `unexplained` variance, so that
/// one which is in no term can still be tried.
pub(super) fn candidates(
    terms: &[Term],
    keys: &[u64],
    noise: f64,
    unexplained: f64,
    count: usize,
    control: &Control,
) -> Result<Vec<Candidate>> {
    let weight =
        |term: &Term| if term.set.is_empty() { 0.0 } else { term.value * term.value + noise };
    let mut influences = vec![unexplained / keys.len() as f64; keys.len()];
    for term in terms {
        term.set.iter().for_each(|&i| influences[i] += weight(term));
    }
    let mut variables = Vec::from_iter(shares(influences).into_iter().enumerate());
    variables.sort_by(|a, b| b.1.total_cmp(&a.1));
    let weights = shares(terms.iter().map(weight).collect());

    // Finds the cut-off on promise that lets about `count` flips through, by bisecting its logarithm.
    let reach = |weight: f64, least: f64| variables.partition_point(|v| weight * v.1 >= least);
    let [mut low, mut high] = [1e-30_f64, 1.0];
    for _ in 0..10 {
        let middle = (low * high).sqrt();
        if weights.iter().map(|&weight| reach(weight, middle)).sum::<usize>() > count {
            low = middle;
        } else {
            high = middle;
        }
    }

    let held = |(term, held): (usize, &Term)| Candidate {
        term,
        flipped: None,
        key: held.key,
        promise: 0.0,
    };
    let mut candidates = Vec::from_iter(terms.iter().enumerate().map(held));
    let mut places: FxHashMap<u64, usize> = terms.iter().map(|term| term.key).zip(0..).collect();
    for (term, (parent, weight)) in terms.iter().zip(weights).enumerate() {
        control.check()?;
        let (weight, reach) =
            if parent.set.is_empty() { (1.0, keys.len()) } else { (weight, reach(weight, high)) };
        for &(i, influence) in &variables[..reach] {
            let key = parent.key ^ keys[i];
            let promise = weight * influence;
            match places.entry(key) {
                Entry::Occupied(place) => candidates[*place.get()].promise += promise,
                Entry::Vacant(place) => {
                    place.insert(candidates.len());
                    candidates.push(Candidate { term, flipped: Some(i), key, promise });
                }
            }
        }
    }
    Ok(candidates)
}

fn shares(values: Vec<f64>) -> Vec<f64> {
    let total = values.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    values.into_iter().map(|value| value / total).collect()
}

/// For each candidate, an estimate of its coefficient from what the other terms leave unexplained.
pub(super) fn estimates(
    candidates: &[Candidate],
    terms: &[Term],
    cosets: &Cosets,
    residuals: &[Residual],
    control: &Control,
) -> Result<Vec<f64>> {
    const CHUNK: usize = 1 << 12;
    let mut estimates = vec![0.0; candidates.len()];
    estimates.par_chunks_mut(CHUNK).zip(candidates.par_chunks(CHUNK)).try_for_each(
        |(estimates, candidates)| {
            dispatch!(Level::new(), simd => {
                estimate(simd, estimates, candidates, terms, cosets, residuals)
            });
            control.check()
        },
    )?;
    Ok(estimates)
}

#[simd]
fn estimate<S: Simd>(
    simd: S,
    estimates: &mut [f64],
    candidates: &[Candidate],
    terms: &[Term],
    cosets: &Cosets,
    residuals: &[Residual],
) {
    for (estimate, candidate) in estimates.iter_mut().zip(candidates) {
        let term = &terms[candidate.term];
        let Residual { values, free, .. } = &residuals[cosets.bin(candidate.key)];
        let signs = term.signs.iter().copied();
        *estimate = match candidate.flipped {
            None => term.value + dot(simd, signs, values) / free,
            Some(i) => {
                dot(simd, signs.zip(cosets.offsets.plane(i)).map(|(a, b)| a ^ b), values) / free
            }
        };
    }
}
