//! The `hardcase` command line: arguments in, one library call, result out.

mod commands;
mod files;
mod help;
mod instance;
mod matrices;
mod options;
mod progress;
mod report;
mod searching;
mod signals;
mod source;
mod tables;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use tracing_subscriber::fmt::format::FmtSpan;

use crate::commands::Command;
use crate::options::Options;

/// Executable lower bounds in learning theory, for your own tables, circuits, learners and noise matrices
#[derive(Parser)]
#[command(name = "hardcase", version, after_help = "Each command's --help has examples.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            report::remark(format_args!("error: {}", report::explain(&error)));
            ExitCode::from(2)
        }
    }
}

fn run(Cli { command, options }: Cli) -> Result<()> {
    signals::listen()?;
    if let Some(threads) = options.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    }
    if options.verbose {
        tracing_subscriber::fmt()
            .with_max_level(tracing::Level::DEBUG)
            .with_span_events(FmtSpan::CLOSE)
            .with_writer(std::io::stderr)
            .log_internal_errors(false)
            .without_time()
            .init();
    }
    command.run(&options)?.print(options.json)
}
