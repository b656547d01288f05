//! Cancellation of work that has long steps inside a library, such as a singular value decomposition.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::{Control, Error, Result};

/// The time between checks for a cancellation: too short for a person to notice.
const POLL: Duration = Duration::from_millis(20);

/// Runs `work` on a thread of its own, so that a cancellation returns at once. The thread then goes
/// on only until `work` next looks at its control.
///
/// # Errors
/// Those of `work`, or if it is cancelled.
pub fn detached<T: Send + 'static>(
    control: &Control,
    work: impl FnOnce(&Control) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    let own_control = control.clone();
    // A new thread would use rayon's global pool, which ignores the size of the caller's own and
    // does not survive a fork.
    let threads = rayon::current_thread_index().map(|_| rayon::current_num_threads());
    let pool = threads.map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build());
    let pool = pool.transpose().map_err(Error::external)?;
    let thread = std::thread::spawn(move || {
        _ = sender.send(match pool {
            Some(pool) => pool.install(|| work(&own_control)),
            None => work(&own_control),
        });
    });
    loop {
        match receiver.recv_timeout(POLL) {
            Ok(result) => return result,
            Err(RecvTimeoutError::Timeout) => control.check()?,
            Err(RecvTimeoutError::Disconnected) => {
                std::panic::resume_unwind(thread.join().expect_err("it sends unless it panics"))
            }
        }
    }
}
