//! The best few sets of each size, shared by the threads of a search.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// A set's place in the order of all sets: least loss, then smallest, then by rank.
///
/// The order is total, so the leaders do not depend on how a search is shared out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Entry {
    pub(crate) loss: f64,
    pub(crate) size: usize,
    /// The colexicographic rank of the set among those of its size.
    pub(crate) rank: u64,
}

impl Eq for Entry {}

impl Ord for Entry {
    fn cmp(&self, other: &Self) -> Ordering {
        self.loss.total_cmp(&other.loss).then((self.size, self.rank).cmp(&(other.size, other.rank)))
    }
}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

pub(crate) struct Leaders {
    by_size: Vec<OfOneSize>,
}

struct OfOneSize {
    capacity: usize,
    /// The worst entry is on top.
    kept: Mutex<BinaryHeap<Entry>>,
    /// The bits of the worst loss, once there is no more room. Kernels read it without the lock.
    bar: AtomicU64,
}

impl Leaders {
    /// Keeps `capacity(size)` sets of each size up to `k`.
    pub(crate) fn new(k: usize, capacity: impl Fn(usize) -> usize) -> Self {
        let of_size = |size| OfOneSize {
            capacity: capacity(size),
            kept: Mutex::default(),
            bar: f64::INFINITY.to_bits().into(),
        };
        Self { by_size: (0..=k).map(of_size).collect() }
    }

    /// The greatest loss with which a set of this size could still be kept.
    #[inline]
    pub(crate) fn bar(&self, size: usize) -> f64 {
        f64::from_bits(self.by_size[size].bar.load(Relaxed))
    }

    /// Offers a set, and returns the bar for sets of the same size and a higher rank.
    ///
    /// Those lose a tie with a leader of lower rank, which spares a kernel from offering each of
    /// the millions of sets that may tie.
    pub(crate) fn offer(&self, entry: Entry) -> f64 {
        let OfOneSize { capacity, kept, bar } = &self.by_size[entry.size];
        let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
        if kept.len() < *capacity {
            kept.push(entry);
        } else if let Some(mut worst) = kept.peek_mut().filter(|worst| entry < **worst) {
            *worst = entry;
        }
        let Some(worst) = kept.peek().filter(|_| kept.len() == *capacity) else {
            return f64::INFINITY;
        };
        bar.store(worst.loss.to_bits(), Relaxed);
        if worst.rank <= entry.rank { worst.loss.next_down() } else { worst.loss }
    }

    /// The sets of all sizes, best first.
    pub(crate) fn into_sorted(self) -> Vec<Entry> {
        let kept =
            |of_size: OfOneSize| of_size.kept.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut all: Vec<Entry> = self.by_size.into_iter().flat_map(kept).collect();
        all.sort_unstable();
        all
    }
}
