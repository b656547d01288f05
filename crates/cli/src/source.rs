//! A SOURCE: a file that defines a Boolean function, or a program that computes a function.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use hardcase_io::{Input, Lines, Logic, Program, Selection};
use hardcase_jobs::table::Reading;
use hardcase_jobs::{Control, Source};
use hardcase_spectra::Budget;

use crate::help::with_default;
use crate::options::seconds;
use crate::progress::watched;

#[derive(clap::Args)]
pub(crate) struct SourceArgs {
    /// The file to read (gzip too); `-` for standard input
    #[arg(value_name = "SOURCE", required_unless_present = "command", conflicts_with = "command")]
    file: Option<PathBuf>,
    /// The output of a circuit, PLA or truth table: a name, or an index from 0 [default: the first]
    #[arg(long, value_name = "I", conflicts_with = "command")]
    output: Option<String>,
    /// The value to take where a PLA leaves its output open
    #[arg(long, value_name = "0|1", conflicts_with = "command",
          value_parser = clap::value_parser!(u8).range(0..=1))]
    dont_cares: Option<u8>,
    /// The base of a truth table's digits [default: 2 if all are 0 or 1, else 16]
    #[arg(long, conflicts_with = "command",
          value_parser = PossibleValuesParser::new(["2", "10", "16"]).try_map(|radix| radix.parse::<u32>()))]
    radix: Option<u32>,
    /// What a line of a truth table holds: one output, or the value at one point, as in an S-box
    #[arg(long, conflicts_with = "command", value_parser = lines())]
    lines: Option<Lines>,
    #[arg(long, value_name = "Q")]
    pub(crate) budget: Option<usize>,
    /// The number of variables that the program reads
    #[arg(long, value_name = "N", requires = "command", conflicts_with = "file",
          value_parser = clap::value_parser!(u32).range(1..=Budget::MAX_VARIABLES as i64))]
    inputs: Option<u32>,
    #[arg(long, value_name = "SECONDS", conflicts_with = "file", value_parser = seconds, help = with_default(
        "How long the program may take over one answer",
        Program::DEFAULT_TIMEOUT.as_secs(),
    ))]
    timeout: Option<Duration>,
    /// A program that answers each line of N characters 0 and 1 with a line holding 0 or 1
    #[arg(last = true, requires = "inputs")]
    command: Vec<OsString>,
}

fn lines() -> impl TypedValueParser<Value = Lines> {
    PossibleValuesParser::new(["outputs", "values"])
        .map(|word| if word == "values" { Lines::Values } else { Lines::Outputs })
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
        Selection {
            output: self.output.clone(),
            dont_cares: self.dont_cares.map(|bit| bit == 1),
            radix: self.radix,
            lines: self.lines,
        }
    }

    /// The function in `input`, unless the source is a program.
    pub(crate) fn logic(&self, input: Option<Input>) -> Result<Option<Logic>> {
        Ok(input.map(|input| Logic::read(input, &self.selection())).transpose()?)
    }

    /// Runs `job` on the function from the file, or else on the program, and says how that was read.
    /// A `real` program answers with any number.
    pub(crate) fn run<T>(
        &self,
        logic: Option<Logic>,
        real: bool,
        job: impl FnOnce(Source, &Control) -> hardcase_jobs::Result<T>,
    ) -> Result<(T, Reading)> {
        watched(|control| {
            if let Some(logic) = logic {
                let reading = logic.reading.clone();
                return Ok((job(logic.into(), control)?, reading));
            }
            let inputs = self.inputs.unwrap_or_default() as usize;
            let timeout = self.timeout.unwrap_or(Program::DEFAULT_TIMEOUT);
            let mut program = Program::new(self.command.clone(), inputs, timeout, control);
            let source = if real {
                Source::real(inputs, |points| program.numbers(points))
            } else {
                Source::oracle(&mut program)
            };
            let result = job(source, control)?;
            Ok((result, program.finish()?))
        })
    }
}
