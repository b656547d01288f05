//! What the parts of one search share: its settings, its progress and its threads.

use hardcase_query::Shard;
use rayon::prelude::*;

use super::Progress;
use super::leaders::Leaders;

pub(super) struct Context<'a> {
    pub(super) k: usize,
    pub(super) top: usize,
    pub(super) shard: Shard,
    /// Whether the search is long enough to repay waking other threads.
    pub(super) threaded: bool,
    pub(super) progress: Progress<'a>,
    /// The fraction of the work that one set is.
    pub(super) per_set: f64,
}

impl Context<'_> {
    #[cfg(test)]
    pub(super) fn quiet(k: usize) -> Self {
        Self { k, top: 1, shard: Shard::WHOLE, threaded: true, progress: &|_| (), per_set: 0.0 }
    }

    pub(super) fn leaders(&self) -> Leaders {
        Leaders::new(self.top, self.k)
    }

    pub(super) fn advance(&self, sets: u64) {
        self.advance_by(sets as f64 * self.per_set);
    }

    pub(super) fn advance_by(&self, fraction: f64) {
        (self.progress)(fraction);
    }

    /// The results of `work` on `units`, in order. Units grow towards the end of the list, so
    /// threads take them from there, and none is left with a long one while the others wait.
    pub(super) fn share_out<U: Send, T: Send>(
        &self,
        units: Vec<U>,
        work: impl Fn(U) -> T + Sync,
    ) -> Vec<T> {
        if !self.threaded {
            return units.into_iter().map(work).collect();
        }
        let queue = units.into_iter().enumerate().rev().par_bridge();
        let mut done: Vec<_> = queue.map(|(i, unit)| (i, work(unit))).collect();
        done.sort_unstable_by_key(|&(i, _)| i);
        done.into_iter().map(|(_, result)| result).collect()
    }
}
