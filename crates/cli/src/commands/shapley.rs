//! `hardcase shapley`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use hardcase_io::{Output, Program};
use hardcase_jobs::Shapley;
use hardcase_jobs::shapley::Game;
use hardcase_spectra::ShapleySearch;

use crate::help::{Deferred, of_job, with_default};
use crate::options::{Options, seconds};
use crate::progress::watched;
use crate::report::Report;

/// Shapley values of a program's inputs, and the interactions of pairs of them
#[derive(clap::Args)]
#[command(completed_by(|command| of_job(command, &Shapley::default())))]
#[command(after_help = "Examples:
  hardcase shapley --inputs 40 -- python3 data/model.py
  hardcase shapley --inputs 40 --order 2 --svg values.svg -- python3 data/model.py

In a mask, character i is 1 if input i is present. The answers must repeat.")]
pub(crate) struct Args {
    /// The number of characters in a mask
    #[arg(long, value_name = "N",
          value_parser = clap::value_parser!(u32).range(1..=ShapleySearch::MAX_INPUTS as i64))]
    inputs: u32,
    #[arg(long, value_name = "Q")]
    budget: Option<usize>,
    #[arg(long, value_name = "1|2")]
    order: Option<usize>,
    #[arg(long, value_name = "N")]
    batch_size: Option<usize>,
    #[arg(long, value_name = "A,B,…", value_delimiter = ',')]
    names: Option<Vec<String>>,
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help = with_default(
        "How long the program may take over one answer",
        Program::DEFAULT_TIMEOUT.as_secs(),
    ))]
    timeout: Option<Duration>,
    /// Draw the largest values into this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, requires = "svg")]
    force: bool,
    /// A program that answers each mask with a line: one number for each output, with spaces between
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Args {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        let usual = Shapley::default();
        let job = Shapley {
            budget: self.budget.unwrap_or(usual.budget),
            order: self.order.unwrap_or(usual.order),
            batch_size: self.batch_size,
            names: self.names,
            seed: options.seed.unwrap_or_default(),
        };
        let read = Vec::from_iter(self.command.iter().map(Path::new));
        let svg = self.svg.map(|path| Output::new(path, self.force, &read)).transpose()?;
        let (inputs, timeout) =
            (self.inputs as usize, self.timeout.unwrap_or(Program::DEFAULT_TIMEOUT));
        let (found, reading) = watched(|control| {
            let mut program = Program::new(self.command.clone(), inputs, timeout, control);
            let found =
                job.run(Game::new(inputs, |masks| program.rows_of_numbers(masks)), control)?;
            Ok::<_, hardcase_core::Error>((found, program.finish()?))
        })?;

        let mut report = Report::in_one_form(&found, options)?;
        if let Some(svg) = &svg {
            svg.write(|file| file.write_all(found.to_svg().as_bytes()))?;
            report = report.beside(svg);
        }
        Ok(report.with_input("input", &reading))
    }
}
