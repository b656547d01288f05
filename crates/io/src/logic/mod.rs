//! Files that define Boolean functions: AIGER circuits, PLAs and truth tables.

mod aiger;
mod cover;
mod pla;
mod truth;

use hardcase_cube::{Batch, Bits, Circuit, Function, TruthTable};

pub use pla::Pla;

use crate::text::{counted, listed, quoted};
use crate::{Encoding, Input, Reading, Result};

/// The most inputs, and the most outputs, that a file may declare.
const MAX_PINS: usize = 1 << 20;
const MAX_GATES: usize = 1 << 24;

/// The kinds of file that hold Boolean data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// An and-inverter circuit, in ASCII or binary.
    Aiger,
    /// Espresso's list of cubes.
    Pla,
    /// One line of binary or hexadecimal digits per output.
    TruthTable,
    /// Anything else, which is left to [`Table`](crate::Table).
    Table,
}

impl Format {
    /// Tells the format from the start of the content.
    pub fn of(input: &Input) -> Self {
        let text = input.peek_text();
        let lines = || content_lines(&text).map(|(_, line)| line);
        let starts = |line: &str, keywords: &[&str]| {
            let mut words = line.split_whitespace();
            words.next().is_some_and(|word| keywords.contains(&word))
                && words.next().is_some_and(|word| word.bytes().all(|b| b.is_ascii_digit()))
        };
        if lines().next().is_some_and(|line| starts(line, &["aag", "aig"])) {
            Self::Aiger
        } else if lines().take(20).any(|line| starts(line, &[".i", ".o", ".mv"])) {
            Self::Pla
        } else if truth::is_named_as_one(input.name()) || truth::starts_one(lines()) {
            Self::TruthTable
        } else {
            Self::Table
        }
    }
}

/// Which function to take from a file.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The output, by index or name. The default is output 0.
    pub output: Option<String>,
    /// The value where a PLA leaves the output open. Without one, such a PLA is refused.
    pub dont_cares: Option<bool>,
}

/// One output of a circuit, a PLA or a truth table.
///
/// As a [`Function`] it reads only its support: its variable j is input `support[j]` of the file.
#[derive(Clone, Debug)]
pub struct Logic {
    /// The function on the support.
    pub form: Form,
    /// The inputs that may matter, in increasing order.
    pub support: Vec<usize>,
    /// The names of all the inputs.
    pub encoding: Encoding,
    /// How the file was read.
    pub reading: Reading,
}

/// How a [`Logic`] holds its function.
#[derive(Clone, Debug)]
pub enum Form {
    /// Every value.
    Table(TruthTable),
    /// Gates.
    Circuit(Circuit),
}

impl Logic {
    /// Reads a file of any [`Format`] but a table.
    pub fn read(input: Input, selection: &Selection) -> Result<Self> {
        match Format::of(&input) {
            Format::Aiger => aiger::read(input, selection),
            Format::Pla => Pla::read(input)?.logic(selection),
            Format::TruthTable => truth::read(input, selection),
            Format::Table if input.peek().is_empty() => Err(input.error("the file is empty")),
            Format::Table => Err(input.error(
                "this is not an AIGER circuit, a PLA or a truth table (one line of binary or \
                 hexadecimal digits per output); for a table of examples, use `refute` or `learn`",
            )),
        }
    }

    fn from_circuit(circuit: &Circuit, encoding: Encoding, reading: Reading) -> Self {
        let (form, support) = (Form::Circuit(circuit.on_support()), circuit.support().to_vec());
        Self { form, support, encoding, reading }
    }
}

impl Function for Logic {
    fn eval(&self, points: &Batch) -> Bits {
        match &self.form {
            Form::Table(table) => table.eval(points),
            Form::Circuit(circuit) => circuit.eval(points),
        }
    }
}

/// The trimmed lines that are neither blank nor comments, with their numbers from 1.
fn content_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(lines(text)).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

/// The trimmed lines, under any line ending.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.trim_end().split('\r')).map(str::trim)
}

/// The outputs of a file. `names` is empty, or has one entry per output.
struct Pins<'a> {
    count: usize,
    names: &'a [String],
}

impl Pins<'_> {
    /// The index of the output asked for, which is noted in `reading`, or the cause of failure.
    fn choose(&self, asked: Option<&str>, reading: &mut Reading) -> Result<usize, String> {
        let Self { count, names } = *self;
        if count == 0 {
            return Err("the file has no outputs".into());
        }
        let name = asked.unwrap_or("0");
        let named: Vec<usize> = (0..names.len()).filter(|&at| names[at] == name).collect();
        let index = match (name.parse::<usize>(), &named[..]) {
            (Ok(index), _) if index < count => index,
            (_, &[index]) => index,
            (Err(_), [_, ..]) => {
                return Err(format!("several outputs are called {}; give an index", quoted(name)));
            }
            _ => {
                let known =
                    if names.is_empty() { String::new() } else { format!(": {}", listed(names)) };
                let have = counted(count, "output");
                return Err(format!(
                    "there is no output {}; the file has {have}, counted from 0{known}",
                    quoted(name)
                ));
            }
        };
        if count > 1 {
            let name = names.get(index).map_or(String::new(), |name| format!(", {}", quoted(name)));
            let hint = if asked.is_none() { " (--output chooses another)" } else { "" };
            reading.note(format!("took output {index}{name}{hint}"));
        }
        Ok(index)
    }
}
