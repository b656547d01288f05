//! What the commands that search a concept class share: its arguments.

use hardcase_jobs::cube::Family;

use crate::options::word;

/// A concept class.
#[derive(clap::Args)]
pub(crate) struct ClassArgs {
    /// The kind of concept
    #[arg(long, value_parser = word::<Family>())]
    pub(crate) class: Family,
    #[arg(short)]
    pub(crate) k: Option<usize>,
    #[arg(long)]
    pub(crate) exhaustive: bool,
}
