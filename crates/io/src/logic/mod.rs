//! Files that define Boolean functions: AIGER circuits, PLAs and truth tables.

mod aiger;
mod columns;
mod cover;
mod pins;
mod pla;
mod truth;

use hardcase_cube::{Batch, Bits, Circuit, Function, TruthTable};
use hardcase_table::Reading;

pub use cover::PlaExamples;
pub use pins::InputNames;
pub use pla::Pla;
pub use truth::Lines;

use crate::{Input, Result};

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
    /// A netlist that has no reader here, such as BLIF. [`Logic::read`] refuses it by name.
    OtherNetlist,
    /// Anything else, which is left to the reader of tables.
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
        } else if other_netlist(input).is_some() {
            Self::OtherNetlist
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
    /// The output, by name or else by index. The default is the first.
    pub output: Option<String>,
    /// The value where a PLA leaves the output open. Without one, such a PLA is refused.
    pub dont_cares: Option<bool>,
    /// The base of a truth table's digits: 2, 16 or, for [`Lines::Values`], 10.
    pub radix: Option<u32>,
    /// What each line of a truth table holds. Without this, a file that could be either is refused.
    pub lines: Option<Lines>,
}

impl Selection {
    /// Refuses the options that mean nothing for this file.
    ///
    /// # Errors
    /// If `dont_cares` is set for anything but a PLA, or `radix` or `lines` for anything but a truth table.
    pub fn check_applies(&self, input: &Input) -> Result<()> {
        let format = Format::of(input);
        let options = [
            ("dont_cares", self.dont_cares.is_some(), Format::Pla, "PLA"),
            ("radix", self.radix.is_some(), Format::TruthTable, "truth table"),
            ("lines", self.lines.is_some(), Format::TruthTable, "truth table"),
        ];
        match options.into_iter().find(|&(_, given, needs, _)| given && format != needs) {
            Some((option, .., kind)) => Err(input
                .error(format!("this is not a {kind}"))
                .with_hint(option, "does not apply")),
            None => Ok(()),
        }
    }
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
    pub inputs: InputNames,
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
    ///
    /// # Errors
    /// If the file is malformed or past a limit, or `selection` does not pick one function from it.
    pub fn read(input: Input, selection: &Selection) -> Result<Self> {
        selection.check_applies(&input)?;
        match Format::of(&input) {
            Format::Aiger => aiger::read(input, selection),
            Format::Pla => Pla::read(input)?.logic(selection),
            Format::TruthTable => truth::read(input, selection),
            Format::OtherNetlist => Err(input.error(format!(
                "this is a {} netlist, which is not read; convert it to AIGER, as with \
                 `abc -c \"read FILE; strash; write_aiger -s circuit.aig\"`",
                other_netlist(&input).unwrap_or_default()
            ))),
            Format::Table if input.peek().is_empty() => Err(input.error("the file is empty")),
            Format::Table => Err(input.error(
                "this is not an AIGER circuit, a PLA or a truth table (one line of binary or \
                 hexadecimal digits per output); for a table of examples, use `refute` or `learn`",
            )),
        }
    }

    fn from_circuit(circuit: &Circuit, inputs: InputNames, reading: Reading) -> Self {
        let form = Form::Circuit(circuit.on_support());
        let support = circuit.support().to_vec();
        Self { form, support, inputs, reading }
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

/// The name of the netlist format that `input` is in, if it is one that has no reader here.
fn other_netlist(input: &Input) -> Option<&'static str> {
    let text = input.peek_text();
    let (_, first) = content_lines(&text).find(|(_, line)| !line.starts_with("//"))?;
    match first.split([' ', '\t', '(']).next()? {
        ".model" | ".inputs" => Some("BLIF"),
        "module" if first.contains(['(', ';']) => Some("Verilog"),
        "INPUT" if first.ends_with(')') => Some("BENCH"),
        _ => None,
    }
}
