//! Independent label noise, by alias tables.

use ndarray::ArrayView1;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;

use crate::NoiseMatrix;

/// The labels that one random generator serves, and so one thread. Changing it changes every result.
const LABELS_PER_STREAM: usize = 1 << 16;
/// A slot of an alias table is a `u64`. This mask is its alias, a class. The high 48 bits are the
/// probability of giving the slot's own class instead.
const ALIAS: u64 = 0xffff;

impl NoiseMatrix {
    /// Replaces each label i by an independent draw from row i, on all threads.
    ///
    /// # Guarantee
    /// Each probability is met to 2⁻⁴⁰, and one of 0 exactly. The result depends on `rng` alone,
    /// and a longer list extends a shorter one.
    ///
    /// # Cost
    /// k² steps for the tables, then one 64-bit draw a label.
    ///
    /// # Source
    /// MLC Definition 1.1, by Walker's alias method.
    ///
    /// # Panics
    /// If a label is not a class, or there are more than 65,536 classes.
    #[track_caller]
    pub fn corrupt(&self, labels: &[usize], rng: &mut (impl Rng + ?Sized)) -> Vec<usize> {
        let classes = self.classes();
        assert!(classes as u64 <= ALIAS + 1, "at most 65,536 classes");
        let slots: Vec<_> = self.entries().rows().into_iter().flat_map(alias_table).collect();
        let streams: Vec<_> =
            labels.chunks(LABELS_PER_STREAM).map(|_| Pcg64::from_rng(rng)).collect();
        let mut noisy = vec![0; labels.len()];
        let chunks =
            noisy.par_chunks_mut(LABELS_PER_STREAM).zip(labels.par_chunks(LABELS_PER_STREAM));
        chunks.zip(streams).for_each(|((noisy, labels), mut stream)| {
            for (noisy, &label) in noisy.iter_mut().zip(labels) {
                // With u uniform in [0, 1), the whole part of k·u picks a slot. The fractional part
                // chooses between the slot's own class and its alias.
                let scaled = u128::from(stream.next_u64()) * classes as u128;
                let own = (scaled >> 64) as usize;
                let coin = scaled as u64;
                let slot = slots[label * classes + own];
                *noisy = std::hint::select_unpredictable(
                    coin < slot & !ALIAS,
                    own,
                    (slot & ALIAS) as usize,
                );
            }
        });
        noisy
    }
}

/// Splits a distribution into k equal slots of at most two outcomes: the slot's own and an alias.
fn alias_table(row: ArrayView1<f64>) -> Vec<u64> {
    let mut mass: Vec<_> = row.iter().map(|p| p * row.len() as f64).collect();
    let (mut light, mut heavy): (Vec<_>, Vec<_>) = (0..row.len()).partition(|&j| mass[j] < 1.0);
    let mut slots: Vec<_> = (0..row.len() as u64).collect();
    while let (Some(own), Some(&alias)) = (light.pop(), heavy.last()) {
        slots[own] = (mass[own] * 2f64.powi(64)) as u64 & !ALIAS | alias as u64;
        mass[alias] -= 1.0 - mass[own];
        if mass[alias] < 1.0 {
            light.extend(heavy.pop());
        }
    }
    slots
}
