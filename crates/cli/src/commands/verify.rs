//! `hardcase verify`.

use std::path::PathBuf;

use anyhow::Result;
use hardcase_io::{Columns, Input};
use hardcase_jobs::Verify;
use hardcase_jobs::halfspace::TableCertificate;

use crate::progress::watched;
use crate::report::Report;
use crate::tables::TableArgs;

/// Check a proof that no halfspace makes fewer than so many errors on a table
///
/// Columns have the roles that they had for `learn`, unless an option gives others. A certificate
/// that does not hold is an error.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hardcase learn data/loans.csv --class halfspace --certificate loans.proof -o loans.model
  hardcase verify data/loans.csv loans.proof")]
pub(crate) struct Args {
    /// The table; `-` for standard input
    table: PathBuf,
    /// The file that `learn --class halfspace --certificate` wrote
    certificate: PathBuf,
    #[command(flatten)]
    columns: TableArgs,
}

impl Args {
    pub(crate) fn run(self) -> Result<Report> {
        let certificate = TableCertificate::read(Input::open(&self.certificate)?)?;
        let roles =
            |given| if given == Columns::default() { certificate.columns.clone() } else { given };
        let table = self.columns.load_with(Input::open(&self.table)?, roles)?;
        Report::of(&watched(|control| Verify.run(&table, &certificate, control))?)
    }
}
