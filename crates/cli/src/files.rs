//! The arguments that every command with a table or an output shares.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hardcase_io::{Categorical, Columns, Format, Input, Output, Pla, Table};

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
    /// Reads a table, or one `output` of a PLA, for the Boolean learners.
    pub(crate) fn categorical(self, input: Input, output: Option<&str>) -> Result<Categorical> {
        match Format::of(&input) {
            Format::Pla => self.forbid().and_then(|()| Ok(Pla::read(input)?.sample(output)?)),
            Format::Aiger | Format::TruthTable => Err(input
                .error("this is a whole function, not examples; `spectrum` and `learn` take those")
                .into()),
            Format::OtherNetlist => Err(hardcase_io::Logic::read(input, &Default::default())
                .err()
                .context("not a table")?
                .into()),
            Format::Table => {
                ensure!(
                    output.is_none(),
                    "a table has no --output: --label names its labels, and -o a file to write"
                );
                Ok(self.read(input)?.categorical()?)
            }
        }
    }

    /// Refuses these options for a source that has no columns.
    pub(crate) fn forbid(&self) -> Result<()> {
        ensure!(
            self.label.is_none() && self.ignore.is_empty(),
            "--label and --ignore are for tables; --output chooses among a file's outputs"
        );
        Ok(())
    }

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
