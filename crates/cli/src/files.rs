//! The arguments that every command with a table or an output shares.

use std::path::{Path, PathBuf};

use anyhow::Result;
use hardcase_io::{Columns, Input, Output, Table};

/// Which columns of a table are labels and features.
#[derive(clap::Args)]
pub(crate) struct ColumnArgs {
    /// The label column: a name, an index from 0, `first` or `last`
    /// [default: the one called label, target, class or y, else the last]
    #[arg(long, value_name = "COL")]
    label: Option<String>,
    /// A column to leave out, such as an identifier (may be repeated)
    #[arg(long, value_name = "COL")]
    ignore: Vec<String>,
}

impl ColumnArgs {
    pub(crate) fn read(self, input: Input) -> Result<Table> {
        Ok(Table::read(input, &Columns { label: self.label, ignore: self.ignore })?)
    }
}

/// Where a command writes its file.
#[derive(clap::Args)]
pub(crate) struct OutputArgs {
    /// The file to write
    #[arg(id = "out", short = 'o', long = "out", value_name = "FILE")]
    path: PathBuf,
    /// Replace that file if it exists
    #[arg(long)]
    force: bool,
}

impl OutputArgs {
    /// Call this before the work, with every file that the command reads.
    pub(crate) fn check(self, inputs: &[&Path]) -> Result<Output> {
        Ok(Output::new(self.path, self.force, inputs)?)
    }
}
