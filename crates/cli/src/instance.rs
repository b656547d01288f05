//! The arguments that name an instance, which `certify` and `generate` share.

use std::path::{Path, PathBuf};

use anyhow::Result;
use hardcase_io::Input;
use hardcase_io::data_set::read_construction;
use hardcase_jobs::Certify;
use hardcase_jobs::table::Reading;

use crate::matrices::MatrixArgs;
use crate::report::Report;

/// The parameters of the hidden-direction construction. Each replaces that of the preset.
#[derive(clap::Args)]
#[command(next_help_heading = "Parameters, each of which replaces the preset's")]
pub(crate) struct InstanceArgs {
    /// A noise matrix with a row that is a mixture of the others
    #[arg(long)]
    matrix: Option<PathBuf>,
    #[command(flatten)]
    axis: MatrixArgs,
    /// Your own base distributions, as JSON, in place of combs
    #[arg(long, value_name = "FILE")]
    bases: Option<PathBuf>,
    #[arg(long, value_name = "D", allow_negative_numbers = true)]
    delta: Option<f64>,
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    xi: Option<f64>,
    #[arg(short)]
    m: Option<usize>,
    #[arg(long, value_name = "N")]
    dim: Option<usize>,
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    tolerance: Option<f64>,
}

impl InstanceArgs {
    /// The files that it reads.
    pub(crate) fn paths(&self) -> Vec<&Path> {
        self.matrix.iter().chain(&self.bases).map(PathBuf::as_path).collect()
    }

    /// The parameters, and how their files were read.
    pub(crate) fn load(&self) -> Result<(Certify, Readings)> {
        let file = self.matrix.as_ref().map(|path| self.axis.open(path)).transpose()?;
        let bases = self.bases.as_ref().map(|path| read_construction(Input::open(path)?));
        let (bases, bases_reading) = bases.transpose()?.unzip();
        let instance = Certify {
            bases,
            delta: self.delta,
            xi: self.xi,
            m: self.m,
            dim: self.dim,
            tolerance: self.tolerance,
            ..Certify::default().with_matrix(file.as_ref())
        };
        Ok((instance, Readings { matrix: file.map(|file| file.reading), bases: bases_reading }))
    }
}

/// How the files of an instance were read.
pub(crate) struct Readings {
    matrix: Option<Reading>,
    bases: Option<Reading>,
}

impl Readings {
    pub(crate) fn add_to(&self, report: Report) -> Report {
        report
            .with_optional_input("input", self.matrix.as_ref())
            .with_optional_input("bases_input", self.bases.as_ref())
    }
}
