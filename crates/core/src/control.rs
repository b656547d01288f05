//! Progress out of long work, and cancellation into it.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use crate::{Error, Result};

/// Progress is counted in whole units, so that threads can add to it without a lock.
const UNITS: u64 = 1 << 48;
/// The observer hears of each 1/1024 of the work, however finely it is reported.
const UNITS_PER_REPORT: u64 = UNITS >> 10;

/// What the observer of a [`Control`] is told.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// This fraction of the whole is done. Reports from different threads may arrive out of order.
    Done(f64),
    /// A stage is about to start.
    Forecast(Forecast<'a>),
}

/// How long a stage is expected to take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forecast<'a> {
    /// What the stage does, as the start of a sentence: `Searching every 3-junta`.
    pub task: &'a str,
    /// Its estimated time on one core.
    pub time: Duration,
    /// Whether it may well end much sooner, as a search that prunes does.
    pub is_upper_bound: bool,
}

/// The caller's handle on long work. Clones share one progress count and one cancellation flag.
///
/// A function that takes a `Control` reports fractions of its own work that add up to 1, and calls
/// [`check`](Self::check) every few milliseconds. It hands each of its parts a [`stage`](Self::stage).
/// Use a new `Control` for each job.
///
/// ```
/// use hardcase_core::Control;
///
/// let control = Control::new();
/// let search = control.stage(0.5);
/// search.advance(0.5);
/// assert_eq!(control.done(), 0.25);
///
/// control.cancel();
/// assert!(search.check().is_err());
/// ```
#[derive(Clone)]
pub struct Control {
    shared: Arc<Shared>,
    /// The fraction of the whole that this handle's work makes up.
    share: f64,
}

type Observer = dyn Fn(Progress) + Send + Sync;

#[derive(Default)]
struct Shared {
    cancelled: AtomicBool,
    units_done: AtomicU64,
    observer: Option<Box<Observer>>,
}

impl Control {
    /// A control that tells nobody of the progress.
    pub fn new() -> Self {
        Self { shared: Arc::default(), share: 1.0 }
    }

    /// A control that calls `observer` about a thousand times at most, from any thread.
    pub fn observed_by(observer: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        let shared = Shared { observer: Some(Box::new(observer)), ..Shared::default() };
        Self { shared: Arc::new(shared), share: 1.0 }
    }

    /// The control for a part that makes up `share` of this one's work.
    ///
    /// A stage with no share can still be cancelled, but reports and announces nothing.
    #[must_use]
    pub fn stage(&self, share: f64) -> Self {
        Self { shared: Arc::clone(&self.shared), share: self.share * share }
    }

    /// Reports that a further `fraction` of this control's work is done.
    pub fn advance(&self, fraction: f64) {
        let units = ((self.share * fraction).min(1.0) * UNITS as f64) as u64;
        if units == 0 {
            return;
        }
        let before = self.shared.units_done.fetch_add(units, Relaxed);
        if before < UNITS && before / UNITS_PER_REPORT != (before + units) / UNITS_PER_REPORT {
            self.tell(Progress::Done(self.done()));
        }
    }

    /// Says how long the work that is about to start should take.
    pub fn announce(&self, forecast: Forecast) {
        if self.share > 0.0 {
            self.tell(Progress::Forecast(forecast));
        }
    }

    /// The fraction of the whole job that is done, over all stages.
    pub fn done(&self) -> f64 {
        self.shared.units_done.load(Relaxed).min(UNITS) as f64 / UNITS as f64
    }

    /// Asks the work to stop. It then returns an error of kind [`Cancelled`](crate::ErrorKind::Cancelled).
    pub fn cancel(&self) {
        self.shared.cancelled.store(true, Relaxed);
    }

    /// Whether this control, a clone or a stage of it has been cancelled.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.shared.cancelled.load(Relaxed)
    }

    /// Lets work stop with `control.check()?`.
    ///
    /// # Errors
    /// [`Cancelled`](crate::ErrorKind::Cancelled), once [`cancel`](Self::cancel) has been called.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    }

    fn tell(&self, progress: Progress) {
        if let Some(observer) = &self.shared.observer {
            observer(progress);
        }
    }
}

impl Default for Control {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Control {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Control")
            .field("done", &self.done())
            .field("cancelled", &self.is_cancelled())
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    #[test]
    fn a_million_small_steps_reach_the_observer_as_about_a_thousand() {
        let heard = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&heard);
        let control = Control::observed_by(move |progress| {
            if let Progress::Done(fraction) = progress {
                log.lock().unwrap().push(fraction);
            }
        });
        for stage in [control.stage(0.25), control.stage(0.0), control.stage(0.75)] {
            (0..1 << 20).for_each(|_| stage.advance(0.5f64.powi(20)));
        }
        let heard = heard.lock().unwrap();
        assert!(heard.is_sorted());
        assert_eq!((heard.len(), heard.last()), (1024, Some(&1.0)));
    }
}
