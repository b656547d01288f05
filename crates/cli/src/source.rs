//! A SOURCE: a file that defines a Boolean function, or a program that computes one.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use hardcase_cube::TruthTable;
use hardcase_io::{Encoding, Form, Input, Logic, Program, Reading, Selection};
use hardcase_learn::Budget;
use hardcase_query::{BlackBox, MembershipOracle, Risk};

/// The probability that some stated error of a report is exceeded.
pub(crate) const RISK: f64 = 0.01;

#[derive(clap::Args)]
pub(crate) struct SourceArgs {
    /// The file to read (gzip too); `-` for standard input
    #[arg(value_name = "SOURCE", required_unless_present = "command", conflicts_with = "command")]
    file: Option<PathBuf>,
    /// The output of a circuit, PLA or truth table: an index from 0, or a name [default: 0]
    #[arg(long, value_name = "I", conflicts_with = "command")]
    output: Option<String>,
    /// The value to take where a PLA leaves its output open
    #[arg(long, value_name = "0|1", value_parser = clap::value_parser!(u8).range(0..=1))]
    dont_cares: Option<u8>,
    /// The most queries [default: 2^20 for a program; a few seconds' work for a file]
    #[arg(long, value_name = "Q")]
    budget: Option<usize>,
    /// The number of variables that the program reads
    #[arg(long, value_name = "N", requires = "command", conflicts_with = "file",
          value_parser = clap::value_parser!(u32).range(1..=Budget::MAX_VARIABLES as i64))]
    inputs: Option<u32>,
    /// How long the program may take over one answer
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,
    /// A program that answers each line of N characters 0 and 1 with a line holding 0 or 1
    #[arg(last = true, requires = "inputs")]
    command: Vec<OsString>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a positive number of seconds")
}

/// A function that is ready to be queried.
pub(crate) enum Source {
    File(Box<Logic>),
    Program(Program, usize),
}

/// What a report needs to know of a source.
pub(crate) struct Described {
    /// The input that each variable of the oracle stands for.
    pub(crate) support: Vec<usize>,
    pub(crate) encoding: Encoding,
    pub(crate) reading: Reading,
}

impl SourceArgs {
    /// The files that an output must not replace: the source, or whatever the command names.
    pub(crate) fn paths(&self) -> Vec<&Path> {
        self.file.as_deref().into_iter().chain(self.command.iter().map(Path::new)).collect()
    }

    /// The file, unless the source is a program.
    pub(crate) fn input(&self) -> Result<Option<Input>> {
        Ok(self.file.as_ref().map(Input::open).transpose()?)
    }

    pub(crate) fn selection(&self) -> Selection {
        Selection { output: self.output.clone(), dont_cares: self.dont_cares.map(|bit| bit == 1) }
    }

    /// The function in `input`, or else the program.
    pub(crate) fn open(&self, input: Option<Input>) -> Result<Source> {
        if let Some(input) = input {
            return Ok(Source::File(Logic::read(input, &self.selection())?.into()));
        }
        let inputs = self.inputs.unwrap_or_default() as usize;
        Ok(Source::Program(Program::new(self.command.clone(), inputs, self.timeout), inputs))
    }

    pub(crate) fn budget(&self, source: &Source) -> Budget {
        let Source::File(logic) = source else { return Budget::frugal(self.budget) };
        let gates = if let Form::Circuit(circuit) = &logic.form { circuit.gates() } else { 0 };
        Budget::ample(gates + logic.support.len(), self.budget)
    }
}

impl Source {
    /// The function's values, if the file gives them all.
    pub(crate) fn table(&self) -> Option<&TruthTable> {
        let Self::File(logic) = self else { return None };
        if let Form::Table(table) = &logic.form { Some(table) } else { None }
    }

    /// Hands `work` the oracle and the risk, and then ends the program if there is one.
    pub(crate) fn query<T>(
        self,
        work: impl FnOnce(&mut dyn MembershipOracle, Risk) -> hardcase_query::Result<T>,
    ) -> Result<(T, Described)> {
        let risk = Risk::new(RISK)?;
        Ok(match self {
            Self::File(logic) => {
                let result = work(&mut BlackBox::new(logic.support.len(), &logic), risk)?;
                let Logic { support, encoding, reading, .. } = *logic;
                (result, Described { support, encoding, reading })
            }
            Self::Program(mut program, inputs) => {
                let result = work(&mut program, risk)?;
                let (support, encoding) = ((0..inputs).collect(), Encoding::bits(inputs, None));
                (result, Described { support, encoding, reading: program.finish()? })
            }
        })
    }
}
