//! The `Control` that every job runs under: a progress bar on a terminal, and Ctrl-C.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use hardcase_core::{Control, Forecast, Progress};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use crate::report::remark;
use crate::signals;

/// How long a job may take before it says anything.
const PATIENCE: Duration = Duration::from_secs(1);
const STEPS: u64 = 1000;

/// Runs `job` under a control that shows its progress, and that Ctrl-C cancels.
///
/// After Ctrl-C this does not return: the process dies of the signal once the job has cleaned up.
pub(crate) fn watched<T>(job: impl FnOnce(&Control) -> T) -> T {
    watched_then(job, |result, _| result)
}

/// The same, for a job that still has a result after Ctrl-C. `finish` runs before the process dies.
pub(crate) fn watched_then<T, U>(
    job: impl FnOnce(&Control) -> T,
    finish: impl FnOnce(T, &Control) -> U,
) -> U {
    let (control, clear_bar) = displayed();
    signals::cancelling(&control, || {
        let result = job(&control);
        clear_bar();
        finish(result, &control)
    })
}

/// Shows the progress of a job that reads its own input and has nothing to clean up. Ctrl-C ends
/// the process at once, even while a read is waiting.
pub(crate) fn shown<T>(job: impl FnOnce(&Control) -> T) -> T {
    let (control, clear_bar) = displayed();
    let result = job(&control);
    clear_bar();
    result
}

/// A control that shows a bar, and what takes the bar away.
fn displayed() -> (Control, impl FnOnce()) {
    let start = Instant::now();
    let bar = Arc::new(OnceLock::new());
    let observed = Arc::clone(&bar);
    let control = Control::observed_by(move |progress| match progress {
        Progress::Forecast(forecast) => announce(forecast),
        Progress::Done(fraction) if start.elapsed() > PATIENCE => {
            observed.get_or_init(new_bar).set_position((fraction * STEPS as f64) as u64);
        }
        _ => {}
    });
    (control, move || bar.get().into_iter().for_each(ProgressBar::finish_and_clear))
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {eta} left");
    ProgressBar::new(STEPS).with_style(style.expect("the template is valid"))
}

fn announce(Forecast { task, time, is_upper_bound }: Forecast) {
    if time > PATIENCE {
        let threads = rayon::current_num_threads();
        let time = HumanDuration((time / threads as u32).max(PATIENCE));
        let bound = if is_upper_bound { "at most about" } else { "about" };
        let noun = if threads == 1 { "thread" } else { "threads" };
        remark(format_args!("{task}: {bound} {time} on {threads} {noun}"));
    }
}
