//! Any program as a black box.

use std::ffi::OsString;
use std::time::{Duration, Instant};

use hardcase_core::text::{counted, quoted};
use hardcase_core::{Control, Error, Result};
use hardcase_cube::{Batch, Bits};
use hardcase_query::{MembershipOracle, Oracle};
use hardcase_table::Reading;

use crate::Process;

/// The most text that is queued for the program at once.
const CHUNK: usize = 1 << 22;
/// How long a first answer may take before we suspect that it is being held back.
const PATIENCE: Duration = Duration::from_millis(500);

/// A program that reads one line of `0` and `1` per query, in which character i is variable i, and
/// answers each with a line holding `0` or `1`, or any number if it is asked for
/// [`numbers`](Self::numbers).
///
/// A program that holds its answers back until its input ends works too: it is started anew for
/// each batch, which is slower.
pub struct Program {
    command: Vec<OsString>,
    inputs: usize,
    timeout: Duration,
    control: Control,
    buffering: Buffering,
}

/// What is known of when the program answers.
enum Buffering {
    Unknown,
    /// It answered only after its input was closed, and took this long. It may just be slow to start.
    Late(Duration),
    AtEndOfInput,
    AtOnce(Box<Process>),
}

impl Program {
    /// A time for one answer that suits most programs.
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

    /// The oracle of `command`, which starts at the first query and has `timeout` for each answer.
    /// Any wait for it ends when `control` is cancelled.
    pub fn new(
        command: Vec<OsString>,
        inputs: usize,
        timeout: Duration,
        control: &Control,
    ) -> Self {
        Self { command, inputs, timeout, control: control.clone(), buffering: Buffering::Unknown }
    }

    /// Ends the program, and says how it was used. Call it before trusting the answers.
    ///
    /// # Errors
    /// If it gave surplus answers, which would have shifted the others.
    pub fn finish(self) -> Result<Reading> {
        let name =
            self.command.first().map(|program| program.to_string_lossy()).unwrap_or_default();
        let mut reading =
            Reading::new(name, format!("a program with {}", counted(self.inputs, "input")));
        match self.buffering {
            Buffering::AtOnce(process) => process.finish()?,
            Buffering::AtEndOfInput => reading.note("it answers only once its input ends, so it ran once per batch; flushing each line is faster"),
            Buffering::Unknown | Buffering::Late(_) => {}
        }
        Ok(reading)
    }

    /// The answer at each point, for a program that answers with any number.
    ///
    /// # Errors
    /// If it fails, or an answer is not a finite number.
    pub fn numbers(&mut self, points: &Batch) -> Result<Vec<f64>> {
        self.answers(points, number)
    }

    /// The answers at each point in turn, for a program that writes equally many numbers on each
    /// line, with spaces between them.
    ///
    /// # Errors
    /// If it fails, an answer is not a finite number, or two lines differ in length.
    pub fn rows_of_numbers(&mut self, points: &Batch) -> Result<Vec<f64>> {
        let rows = self.answers(points, row_of_numbers)?;
        if let Some(other) = rows.iter().find(|row| row.len() != rows[0].len()) {
            let (first, other) = (counted(rows[0].len(), "number"), other.len());
            return Err(Error::data(format!(
                "the program gave {first} on one line, and {other} on another"
            )));
        }
        Ok(rows.concat())
    }

    fn answers<T>(&mut self, points: &Batch, read: Reader<T>) -> Result<Vec<T>> {
        let _span = tracing::trace_span!("program", queries = points.len()).entered();
        let mut answers = Vec::with_capacity(points.len());
        while answers.len() < points.len() {
            // A long batch would fill the program's buffer, and hide that it has one.
            let is_known = matches!(self.buffering, Buffering::AtOnce(_) | Buffering::AtEndOfInput);
            let len = if is_known { CHUNK.div_ceil(self.inputs + 1) } else { 1 };
            let chunk = points.slice(answers.len()..points.len().min(answers.len() + len));
            answers.extend(self.ask(&chunk, read)?);
        }
        Ok(answers)
    }

    fn ask<T>(&mut self, points: &Batch, read: Reader<T>) -> Result<Vec<T>> {
        let started = Instant::now();
        let start = || Process::start(&self.command, self.timeout, &self.control).map(Box::new);
        let (mut process, patience, otherwise) =
            match std::mem::replace(&mut self.buffering, Buffering::Unknown) {
                Buffering::AtOnce(process) => (process, None, None),
                Buffering::Unknown => (start()?, Some(PATIENCE), None),
                Buffering::Late(took) => (start()?, Some(2 * took), Some(Buffering::AtEndOfInput)),
                Buffering::AtEndOfInput => {
                    (start()?, Some(Duration::ZERO), Some(Buffering::AtEndOfInput))
                }
            };
        process.send(as_lines(points));
        let at_once = match patience {
            None => true,
            Some(Duration::ZERO) => false,
            Some(patience) => process.speaks_within(patience)?,
        };
        if !at_once {
            process.close_input();
        }
        let answers = (0..points.len()).map(|_| read(&mut process)).collect::<Result<_>>()?;
        self.buffering = if at_once {
            Buffering::AtOnce(process)
        } else {
            process.finish()?;
            otherwise.unwrap_or(Buffering::Late(started.elapsed()))
        };
        Ok(answers)
    }
}

/// Reads one answer.
type Reader<T> = fn(&mut Process) -> Result<T>;

pub(crate) fn answer(process: &mut Process) -> Result<bool> {
    bit(process, false)
}

/// If `may_be_real`, the error for any other number hints at the option that would take it.
fn bit(process: &mut Process, may_be_real: bool) -> Result<bool> {
    let (other, is_number) = match process.line()? {
        "0" => return Ok(false),
        "1" => return Ok(true),
        other => (quoted(other), other.parse().is_ok_and(f64::is_finite)),
    };
    let error = process
        .error(format!("it answered {other}, but each answer must be a line holding 0 or 1"));
    Err(if may_be_real && is_number {
        error.with_hint("real", "lets `spectrum` take any number")
    } else {
        error
    })
}

fn number(process: &mut Process) -> Result<f64> {
    let line = process.line()?;
    if let Some(number) = line.parse().ok().filter(|number: &f64| number.is_finite()) {
        return Ok(number);
    }
    let line = quoted(line);
    Err(process.error(format!(
        "it answered {line}, but each answer must be a line holding one finite number"
    )))
}

fn row_of_numbers(process: &mut Process) -> Result<Vec<f64>> {
    let line = process.line()?;
    let finite = |word: &str| word.parse().ok().filter(|number: &f64| number.is_finite());
    let row: Option<Vec<f64>> = line.split_whitespace().map(finite).collect();
    if let Some(row) = row.filter(|row| !row.is_empty()) {
        return Ok(row);
    }
    let line = quoted(line);
    Err(process.error(format!(
        "it answered {line}, but each answer must be a line of finite numbers, with spaces between them"
    )))
}

pub(crate) fn as_lines(points: &Batch) -> Vec<u8> {
    let dim = points.dim();
    let rows = points.to_rows();
    let mut text = vec![b'\n'; points.len() * (dim + 1)];
    for (line, row) in text.chunks_mut(dim + 1).zip(rows.chunks(dim.div_ceil(64).max(1))) {
        for (digits, word) in line[..dim].chunks_mut(64).zip(row) {
            digits
                .iter_mut()
                .zip(0..)
                .for_each(|(digit, bit)| *digit = b'0' + (word >> bit & 1) as u8);
        }
    }
    text
}

impl Oracle for Program {
    fn dim(&self) -> usize {
        self.inputs
    }
}

impl MembershipOracle for Program {
    fn query(&mut self, points: &Batch) -> Result<Bits> {
        Ok(self.answers(points, |process| bit(process, true))?.into_iter().collect())
    }
}
