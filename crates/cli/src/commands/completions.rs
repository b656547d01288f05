//! `hardcase completions`.

use anyhow::Result;
use clap::CommandFactory;
use serde_json::json;

use crate::Cli;
use crate::options::Options;
use crate::report::Report;

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(hardcase completions bash)
  hardcase completions fish > ~/.config/fish/completions/hardcase.fish")]
pub(crate) struct Args {
    /// The shell to complete in
    shell: clap_complete::Shell,
}

impl Args {
    pub(crate) fn run(self, _: &Options) -> Result<Report> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "hardcase", &mut script);
        let script = String::from_utf8(script)?;
        Ok(Report::new(json!({ "script": script })).with_line(script.trim_end()))
    }
}
