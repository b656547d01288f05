//! Where there are no process groups, only the program itself is killed.

use std::process::{Child, Command};

pub(super) fn spawn(command: &mut Command) -> std::io::Result<Child> {
    command.spawn()
}

pub(super) fn kill(_: &Child) {}

/// Does nothing here, where the console passes Ctrl-C to every program itself.
pub fn kill_all_programs() {}
