//! What is kept of a classifier's probabilities: for each row, its label and a few likely classes.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use hardcase_core::{Control, Result};
use ndarray::Array2;
use rayon::prelude::*;

use super::folds::check_labels;
use crate::softmax::exponentials;

/// The most classes that a row lists beside its label. On tables of 10 to 100 classes, more gave
/// the same ranking and matrix.
const RIVALS: usize = 3;
/// The slot of the label, and the slot that stands for every class that is not listed.
pub(super) const LABEL: usize = 0;
pub(super) const REST: usize = RIVALS + 1;
pub(super) const SLOTS: usize = RIVALS + 2;
/// The probability, shared evenly among the classes, that is added to each row. Random forests give
/// exact zeros, whose logarithm would be infinite.
const FLOOR: f32 = 1e-4;
/// The probabilities that one thread reads between two checks for cancellation.
pub(super) const BLOCK_VALUES: usize = 1 << 16;
/// The probabilities that are compared at once: one AVX-512 register.
const LANES: usize = 16;

/// One row's label, then the likeliest other classes in falling order, and then the rest as one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Shortlist {
    /// With k classes, the index k stands for the rest. It also fills any slot that is left over.
    pub(super) classes: [u16; SLOTS],
    /// The logarithm of each probability. For the rest it is that of their mean.
    pub(super) scores: [f32; SLOTS],
}

/// A classifier's probabilities of each label, from fits that did not see the row, in 32 bytes a row.
#[derive(Clone, Debug)]
pub struct Shortlists {
    pub(super) classes: usize,
    pub(super) rows: Vec<Shortlist>,
}

impl Shortlists {
    /// Reads a row of probabilities for each of the `labels`, on all threads. `fill(row, place)` writes
    /// that row's probability of each class, and returns their sum.
    ///
    /// # Errors
    /// The first error of `fill`. Also if a label is not a class, the classes are under 2 or over
    /// [`MAX_CLASSES`](crate::NoiseMatrix::MAX_CLASSES), or it is cancelled.
    pub fn read(
        labels: &[usize],
        classes: usize,
        fill: impl Fn(usize, &mut [f32]) -> Result<f32> + Sync,
        control: &Control,
    ) -> Result<Self> {
        check_labels(labels, classes)?;
        let size = BLOCK_VALUES.div_ceil(classes);
        let mut rows = vec![Shortlist::default(); labels.len()];
        let read = |(block, lists): (usize, &mut [Shortlist])| {
            let mut weights = vec![0.0; classes];
            for (row, list) in (block * size..).zip(lists.iter_mut()) {
                let sum = fill(row, &mut weights)?;
                *list = Shortlist::new(&mut weights, sum, labels[row]);
            }
            control.advance(lists.len() as f64 / labels.len() as f64);
            control.check()
        };
        let blocks = rows.par_chunks_mut(size).enumerate().map(read);
        blocks.find_first(Result::is_err).transpose()?;
        Ok(Self { classes, rows })
    }

    /// Entry (y, j) is the sum of the probability of class j over the rows labelled y that list it.
    pub fn sums_by_label(&self) -> Array2<f64> {
        let mut sums = Array2::zeros((self.classes, self.classes));
        for lists in self.rows.chunks(1024) {
            let mut powers = Vec::from_iter(lists.iter().map(|list| list.scores));
            exponentials(powers.as_flattened_mut());
            for (list, powers) in lists.iter().zip(powers) {
                for slot in 0..self.classes.min(REST) {
                    sums[[list.label(), list.classes[slot].into()]] += f64::from(powers[slot]);
                }
            }
        }
        sums
    }
}

impl Shortlist {
    /// The `weights` are the probability of each class times their `sum`. That of the label is overwritten.
    pub(super) fn new(weights: &mut [f32], sum: f32, label: usize) -> Self {
        let count = weights.len();
        let mut classes = [count as u16; SLOTS];
        let mut listed = [-1.0; SLOTS];
        (classes[LABEL], listed[LABEL]) =
            (label as u16, std::mem::replace(&mut weights[label], -1.0));
        dispatch!(Level::new(), simd => list_rivals(simd, weights, &mut classes, &mut listed));
        let mut listed = listed.map(|weight| weight.max(0.0));
        if count > REST {
            listed[REST] = (sum - listed.iter().sum::<f32>()).max(0.0) / (count - REST) as f32;
            // Rounding in the sum must not lift the mean of the rest above a listed class.
            listed[REST] = listed[REST].min(listed[RIVALS]);
        }
        let (scale, floor) = (sum.recip(), FLOOR / count as f32);
        Self { classes, scores: listed.map(|weight| libm::logf((weight * scale + floor).min(1.0))) }
    }

    pub(super) fn label(&self) -> usize {
        self.classes[LABEL].into()
    }

    /// The slot of the class with the highest score. A tie goes to the first class and not to the
    /// label, or equal scores would seem to know the label.
    #[inline(always)]
    pub(super) fn leader(&self) -> usize {
        let better = |a: usize, b: usize| {
            let [first, second] = [self.scores[a], self.scores[b]];
            let is_ahead =
                (second > first) | ((second == first) & (self.classes[b] < self.classes[a]));
            std::hint::select_unpredictable(is_ahead, b, a)
        };
        (LABEL + 1..REST).fold(LABEL, better)
    }

    /// How many of the `classes` each slot stands for.
    pub(super) fn sizes(classes: usize) -> [f32; SLOTS] {
        std::array::from_fn(|slot| match slot {
            REST => classes.saturating_sub(REST) as f32,
            _ => f32::from(slot < classes),
        })
    }
}

/// Puts the largest `weights` in the rivals' slots. Among many classes, few chunks have a new rival.
#[simd]
fn list_rivals<S: Simd>(
    _: S,
    weights: &[f32],
    classes: &mut [u16; SLOTS],
    listed: &mut [f32; SLOTS],
) {
    let (chunks, last) = weights.as_chunks::<LANES>();
    let mut offer = |first: usize, weights: &[f32], listed: &mut [f32; SLOTS]| {
        for (class, &weight) in (first as u16..).zip(weights) {
            let mut held = (class, weight);
            for slot in 1..=RIVALS {
                let old = (classes[slot], listed[slot]);
                let pair =
                    std::hint::select_unpredictable(held.1 > old.1, (held, old), (old, held));
                ((classes[slot], listed[slot]), held) = pair;
            }
        }
    };
    for (at, chunk) in chunks.iter().enumerate() {
        if chunk.iter().fold(false, |any, &weight| any | (weight > listed[RIVALS])) {
            offer(at * LANES, chunk, listed);
        }
    }
    offer(chunks.len() * LANES, last, listed);
}
