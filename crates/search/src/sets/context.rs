//! What the threads of one search share: its table, its ranking and its progress.

use hardcase_core::{Control, Result, Shard};
use rayon::prelude::*;

use crate::coded::CodedTable;
use crate::sets::screen::Screen;

#[derive(Clone)]
pub(crate) struct Context<'a> {
    pub(crate) table: &'a CodedTable<'a>,
    pub(crate) screen: &'a Screen<'a>,
    pub(crate) k: usize,
    pub(crate) shard: Shard,
    /// Whether the search is long enough to repay waking other threads.
    pub(crate) threaded: bool,

    pub(crate) control: Control,
    /// The progress to report for each set that is done.
    pub(crate) per_set: f64,
}

impl Context<'_> {
    /// The context for a stage that makes up this `share` of the work, and has so many `sets` in
    /// all the shards together.
    pub(crate) fn stage(&self, share: f64, sets: f64) -> Self {
        let control = self.control.stage(share);
        Self { control, per_set: self.shard.count() as f64 / sets, ..self.clone() }
    }

    /// Reports that so many more sets are done.
    ///
    /// # Errors
    /// If the search was cancelled.
    pub(crate) fn advance(&self, sets: u64) -> Result<()> {
        self.control.advance(sets as f64 * self.per_set);
        self.control.check()
    }

    /// Does `work` on each of the `units`, and returns the results in order. Later units are
    /// larger, so threads take those first. That way no thread starts a long unit when the others
    /// are about to finish.
    pub(crate) fn share_out<U: Send, T: Send>(
        &self,
        units: Vec<U>,
        work: impl Fn(U) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        if !self.threaded {
            return units.into_iter().map(work).collect();
        }
        let queue = units.into_iter().enumerate().rev().par_bridge();
        let mut done = queue.map(|(i, unit)| Ok((i, work(unit)?))).collect::<Result<Vec<_>>>()?;
        done.sort_unstable_by_key(|&(i, _)| i);
        Ok(done.into_iter().map(|(_, result)| result).collect())
    }
}
