//! Each program leads a process group, so that what it starts can be killed with it.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::process::{Pid, Signal, kill_process_group};

fn running() -> MutexGuard<'static, Vec<Pid>> {
    static RUNNING: Mutex<Vec<Pid>> = Mutex::new(Vec::new());
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn spawn(command: &mut Command) -> std::io::Result<Child> {
    // No handler of ours runs if we are killed outright, so the kernel has to do it.
    #[cfg(target_os = "linux")]
    #[allow(unsafe_code)]
    // SAFETY: between fork and exec the closure makes one system call, and allocates nothing.
    unsafe {
        command
            .pre_exec(|| Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?));
    }
    let mut running = running();
    command.process_group(0).spawn().inspect(|child| running.push(Pid::from_child(child)))
}

pub(super) fn kill(child: &Child) {
    for leader in running().extract_if(.., |leader| *leader == Pid::from_child(child)) {
        let _ = kill_process_group(leader, Signal::KILL);
    }
}

/// Kills every running [`Process`](super::Process) and all that they have started, for a
/// caller that is about to die of a signal, when no destructor runs.
pub fn kill_all_programs() {
    for &leader in running().iter() {
        let _ = kill_process_group(leader, Signal::KILL);
    }
}
