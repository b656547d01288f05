//! Child processes that speak in lines, and never outlive their owner.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod group;

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use hardcase_core::text::{printable, quoted};
use hardcase_core::{Control, Error, Result};

use group::Group;
pub use group::kill_all_programs;

/// The longest line, in bytes, that a program may write. It bounds the memory for its output.
const MAX_LINE: usize = 1 << 24;
/// How often a wait for output checks that the program is still there, and still wanted.
const PULSE: Duration = Duration::from_millis(20);
/// How long a program may take to exit once it has nothing more to do.
const GRACE: Duration = Duration::from_secs(1);

/// A program started without a shell. Dropping it kills the program and all that it has started.
///
/// One thread feeds its input and another drains its output, so no amount of either can deadlock.
/// Its standard error is ours.
pub struct Process {
    name: String,
    child: Group,
    timeout: Duration,
    control: Control,
    /// `None` closes the input. The thread behind it lives as long as this sender does.
    input: Sender<Option<Vec<u8>>>,
    output: Receiver<Vec<u8>>,
    received: Vec<u8>,
    consumed: usize,
    ended: bool,
}

impl Process {
    /// Starts `command[0]` with the rest as its arguments. It has `timeout` for each line, and
    /// any wait for it ends when `control` is cancelled.
    ///
    /// # Errors
    /// If the command is empty, or cannot be started.
    pub fn start(command: &[OsString], timeout: Duration, control: &Control) -> Result<Self> {
        let Some((program, arguments)) = command.split_first() else {
            return Err(Error::parameter("the program: the command is empty"));
        };
        let name = format!("program {}", quoted(&program.to_string_lossy()));
        let _span = tracing::debug_span!("starting", ?command).entered();
        let mut command = Command::new(program);
        // Python would hold its answers back until a buffer fills.
        command
            .args(arguments)
            .env("PYTHONUNBUFFERED", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());

        let (input, to_write) = mpsc::channel::<Option<Vec<u8>>>();
        let (report, started) = mpsc::channel();
        // The writer starts the child, because Linux ties a child's life to the thread that did.
        thread::spawn(move || {
            let mut child = Group::spawn(command);
            let mut pipe = child.as_mut().ok().and_then(Group::take_input);
            let _ = report.send(child);
            for bytes in to_write {
                pipe = pipe
                    .zip(bytes)
                    .and_then(|(mut pipe, bytes)| pipe.write_all(&bytes).is_ok().then_some(pipe));
            }
        });
        let child = started.recv().map_err(io::Error::other).flatten();
        let mut child = child.map_err(|cause| {
            let hint = if program.to_string_lossy().contains(' ') {
                "; no shell is used, so give each word separately"
            } else {
                ""
            };
            fault(&name, format_args!("cannot start it: {cause}{hint}"))
        })?;

        let (chunks, output) = mpsc::sync_channel(16);
        let mut pipe = child.take_output();
        thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Some(Ok(len @ 1..)) = pipe.as_mut().map(|pipe| pipe.read(&mut buffer))
                && chunks.send(buffer[..len].to_vec()).is_ok()
            {}
        });
        Ok(Self {
            name,
            child,
            timeout,
            control: control.clone(),
            input,
            output,
            received: Vec::new(),
            consumed: 0,
            ended: false,
        })
    }

    /// Queues bytes for the program, without waiting. If it has died, reading will say so.
    pub fn send(&mut self, bytes: impl Into<Vec<u8>>) {
        let _ = self.input.send(Some(bytes.into()));
    }

    /// Ends the program's input after what is queued.
    pub fn close_input(&mut self) {
        let _ = self.input.send(None);
    }

    /// The program's next line, trimmed.
    ///
    /// # Errors
    /// If it ends or falls silent first, or the line is not text.
    pub fn line(&mut self) -> Result<&str> {
        let Some(len) = self.wait_for_line(self.timeout)? else {
            let cause =
                format!("no answer came within {:?}; it must flush each line", self.timeout);
            return Err(self.error(cause).with_hint("timeout", "allows longer"));
        };
        if len == 0 {
            return Err(match self.status_within(GRACE)? {
                Some(status) => self.error(format!("it ended without answering ({status})")),
                None => self.error("it closed its output without answering"),
            });
        }
        self.consumed += len;
        let line = str::from_utf8(&self.received[self.consumed - len..self.consumed]);
        Ok(line.map_err(|_| self.error("its answer is not UTF-8 text"))?.trim())
    }

    /// Whether a line, or the end of the output, comes within `patience`.
    ///
    /// # Errors
    /// If the line is too long, or the wait is cancelled.
    pub fn speaks_within(&mut self, patience: Duration) -> Result<bool> {
        Ok(self.wait_for_line(patience)?.is_some())
    }

    /// Closes the input and gives the program a second to end.
    ///
    /// # Errors
    /// If it writes anything more.
    pub fn finish(mut self) -> Result<()> {
        self.close_input();
        let deadline = Instant::now() + GRACE;
        while let Some(1..) =
            self.wait_for_line(deadline.saturating_duration_since(Instant::now()))?
        {
            let line = quoted(self.line()?);
            if line != "\"\"" || Instant::now() > deadline {
                return Err(self
                    .error(format!("it wrote more lines than it was asked for, such as {line}")));
            }
        }
        self.status_within(deadline.saturating_duration_since(Instant::now()))?;
        Ok(())
    }

    /// An error about this program.
    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        fault(&self.name, cause)
    }

    /// The length of the next line with its ending: 0 after the last, or `None` if time runs out.
    fn wait_for_line(&mut self, patience: Duration) -> Result<Option<usize>> {
        let mut searched = 0;
        let mut started = None;
        loop {
            let pending = &self.received[self.consumed..];
            match memchr::memchr(b'\n', &pending[searched..]) {
                Some(at) => return Ok(Some(searched + at + 1)),
                None if self.ended => return Ok(Some(pending.len())),
                None if pending.len() > MAX_LINE => {
                    return Err(self.error("it wrote a line of over 16 MiB"));
                }
                None => searched = pending.len(),
            }
            self.received.drain(..std::mem::take(&mut self.consumed));
            let Some(left) =
                patience.checked_sub(started.get_or_insert_with(Instant::now).elapsed())
            else {
                return Ok(None);
            };
            self.control.check()?;
            match self.output.recv_timeout(left.min(PULSE)) {
                Ok(chunk) => self.received.extend(chunk),
                Err(RecvTimeoutError::Disconnected) => self.ended = true,
                // Whatever a dead program started could keep its output open.
                Err(RecvTimeoutError::Timeout) if self.status_within(Duration::ZERO)?.is_some() => {
                    self.child.kill();
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    fn status_within(&mut self, patience: Duration) -> Result<Option<ExitStatus>> {
        let started = Instant::now();
        loop {
            self.control.check()?;
            match self.child.status() {
                Ok(None) if started.elapsed() < patience => {
                    thread::sleep(started.elapsed().clamp(Duration::from_micros(50), PULSE))
                }
                status => return Ok(status.ok().flatten()),
            }
        }
    }
}

fn fault(program: &str, cause: impl std::fmt::Display) -> Error {
    Error::external(printable(&format!("{program}: {cause}")).into_owned())
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill();
    }
}
