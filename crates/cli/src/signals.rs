//! Ctrl-C and the other requests to end.
//!
//! A signal cancels the running job, so that it removes what it has half written. The process then
//! dies of that signal, as a shell expects. With no job running it dies at once.

#[cfg(unix)]
pub(crate) use unix::{cancelling, listen};

#[cfg(unix)]
mod unix {
    use std::ffi::c_int;
    use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

    use hardcase_core::Control;
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    use signal_hook::iterator::Signals;

    /// The signal that cancelled the job.
    static RECEIVED: OnceLock<c_int> = OnceLock::new();

    fn running_job() -> MutexGuard<'static, Option<Control>> {
        static JOB: Mutex<Option<Control>> = Mutex::new(None);
        JOB.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes over the signals, except those that the caller set to be ignored, as `nohup` does.
    pub(crate) fn listen() -> std::io::Result<()> {
        let heeded = [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(|&s| !is_ignored(s));
        let mut signals = Signals::new(heeded)?;
        std::thread::spawn(move || {
            for signal in &mut signals {
                // A second signal does not wait for the job.
                match &*running_job() {
                    Some(job) if RECEIVED.set(signal).is_ok() => job.cancel(),
                    _ => die_of(signal),
                }
            }
        });
        Ok(())
    }

    /// Runs `job`, and cancels `control` if a signal arrives meanwhile.
    pub(crate) fn cancelling<T>(control: &Control, job: impl FnOnce() -> T) -> T {
        *running_job() = Some(control.clone());
        let result = job();
        *running_job() = None;
        if let Some(&signal) = RECEIVED.get() {
            drop(result);
            die_of(signal);
        }
        result
    }

    fn die_of(signal: c_int) -> ! {
        hardcase_io::kill_all_programs();
        let _ = signal_hook::low_level::emulate_default_handler(signal);
        std::process::exit(128 + signal)
    }

    #[allow(unsafe_code, reason = "no safe call reads a signal's disposition")]
    fn is_ignored(signal: c_int) -> bool {
        // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut current) == 0
                && current.sa_sigaction == libc::SIG_IGN
        }
    }
}

/// Elsewhere the console ends this process and its programs itself.
#[cfg(not(unix))]
pub(crate) fn listen() -> std::io::Result<()> {
    Ok(())
}

#[cfg(not(unix))]
pub(crate) fn cancelling<T>(_: &hardcase_core::Control, job: impl FnOnce() -> T) -> T {
    job()
}
