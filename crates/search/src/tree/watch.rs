//! When a search must stop, and how far it has come.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use hardcase_core::{Control, Error, Result, check_memory};

/// Progress is counted in whole steps, of which the full search has this many, so that threads can
/// add to it atomically.
const STEPS: f64 = (1u64 << 40) as f64;
/// Asking the system for room takes microseconds, so it is done only for nodes of this many bytes.
const LARGE_NODE: usize = 1 << 20;

pub(super) struct Watch {
    control: Control,
    started: Instant,
    limit: Option<Duration>,
    stopped: AtomicBool,
    /// Whether a node did not fit in memory. Every watch of one search shares it.
    out_of_memory: Arc<AtomicBool>,
    proved: AtomicU64,
    reported: AtomicU64,
}

impl Watch {
    pub(super) fn start(control: &Control, limit: Option<Duration>) -> Self {
        Self {
            control: control.clone(),
            started: Instant::now(),
            limit,
            stopped: AtomicBool::new(false),
            out_of_memory: Arc::default(),
            proved: AtomicU64::new(0),
            reported: AtomicU64::new(0),
        }
    }

    /// A watch that never stops the work.
    pub(super) fn endless() -> Self {
        Self::start(&Control::new(), None)
    }

    /// A watch that ignores the time limit, and stops the work only if it is cancelled.
    pub(super) fn without_limit(&self) -> Self {
        Self {
            out_of_memory: self.out_of_memory.clone(),
            ..Self::start(&self.control.stage(0.0), None)
        }
    }

    /// Whether every thread could allocate a node of so many `bytes`. If not, the search stops.
    pub(super) fn has_room_for(&self, bytes: usize) -> bool {
        let needed = (bytes * rayon::current_num_threads()) as f64;
        if bytes >= LARGE_NODE && check_memory(needed, "nodes").is_err() {
            self.out_of_memory.store(true, Relaxed);
            self.stopped.store(true, Relaxed);
        }
        !self.has_stopped()
    }

    /// Fails if the search stopped for lack of memory.
    pub(super) fn check_memory(&self) -> Result<()> {
        match self.out_of_memory.load(Relaxed) {
            true => Err(Error::limit(
                "a tree this deep needs more copies of the table than fit in memory",
            )),
            false => Ok(()),
        }
    }

    /// Whether time is up or the search is cancelled. Callers then return at once, so the lower
    /// bounds that they return are no longer proved.
    pub(super) fn must_stop(&self) -> bool {
        let spent = self.limit.map(|limit| self.started.elapsed().div_duration_f64(limit));
        if self.control.is_cancelled() || spent.is_some_and(|share| share >= 1.0 || share.is_nan())
        {
            self.stopped.store(true, Relaxed);
        } else if let Some(share) = spent {
            self.reach(share);
        }
        self.has_stopped()
    }

    /// Whether any work has been left undone.
    pub(super) fn has_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    /// Reports that a further `share` of the roots has been tried or ruled out.
    pub(super) fn prove(&self, share: f64) {
        // After a cancellation, roots are skipped and not ruled out, so they are no progress.
        if self.control.is_cancelled() {
            return;
        }
        let steps = (share * STEPS) as u64;
        self.reach((self.proved.fetch_add(steps, Relaxed) + steps) as f64 / STEPS);
    }

    /// Raises the progress shown to `share`. It follows the share of the time limit used, or the
    /// share of the roots done, whichever is larger.
    pub(super) fn reach(&self, share: f64) {
        let steps = (share.min(1.0) * STEPS) as u64;
        // Report only every 1/4096 of the way, or threads would contend for the counter.
        if steps >> 28 > self.reported.load(Relaxed) >> 28 {
            let before = self.reported.fetch_max(steps, Relaxed);
            self.control.advance(steps.saturating_sub(before) as f64 / STEPS);
        }
    }
}
