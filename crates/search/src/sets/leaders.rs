//! Lists of the best few sets, shared by the threads of a search.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// A set and its loss. Sets are ordered by least loss, then by size, then by rank.
///
/// No two sets tie in that order, so the best sets do not depend on how a search is shared out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RankedSet {
    pub(crate) loss: f64,
    pub(crate) size: usize,
    /// The colexicographic rank of the set among those of its size.
    pub(crate) rank: u64,
}

impl Eq for RankedSet {}

impl Ord for RankedSet {
    fn cmp(&self, other: &Self) -> Ordering {
        self.loss.total_cmp(&other.loss).then((self.size, self.rank).cmp(&(other.size, other.rank)))
    }
}

impl PartialOrd for RankedSet {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Several lists, each of which holds sets of one size.
pub(crate) struct Leaders {
    lists: Vec<List>,
}

struct List {
    capacity: usize,
    /// The best sets so far. The heap has the worst of them on top.
    kept: Mutex<BinaryHeap<RankedSet>>,
    /// The *bar*: the loss of the worst set kept, or infinity while there is room for more. It is
    /// an `f64` stored as bits, so that kernels can read it without the lock.
    bar: AtomicU64,
}

impl Leaders {
    /// Makes a list for each of the `capacities`.
    pub(crate) fn new(capacities: impl Iterator<Item = usize>) -> Self {
        let list = |capacity| List {
            capacity,
            kept: Mutex::default(),
            bar: f64::INFINITY.to_bits().into(),
        };
        Self { lists: capacities.map(list).collect() }
    }

    /// The greatest loss with which a set could still enter this `list`.
    #[inline]
    pub(crate) fn bar(&self, list: usize) -> f64 {
        f64::from_bits(self.lists[list].bar.load(Relaxed))
    }

    /// Offers a set to a `list`, and returns the bar for sets of a higher rank.
    ///
    /// A set of higher rank loses a tie, so its bar can be just below the worst loss kept. That
    /// spares a kernel from offering each of the millions of sets that may tie with it.
    pub(crate) fn offer(&self, list: usize, entry: RankedSet) -> f64 {
        let List { capacity, kept, bar } = &self.lists[list];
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

    /// The sets of all lists, best first.
    pub(crate) fn into_sorted(self) -> Vec<RankedSet> {
        let kept = |list: List| list.kept.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut all: Vec<RankedSet> = self.lists.into_iter().flat_map(kept).collect();
        all.sort_unstable();
        all.dedup();
        all
    }
}
