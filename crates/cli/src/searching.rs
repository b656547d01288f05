//! What the commands that search a concept class share: its arguments, and a view of the progress.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use hardcase_core::text::printable;
use hardcase_cube::{Class, Family};

use crate::report::Report;

/// A concept class.
#[derive(clap::Args)]
pub(crate) struct ClassArgs {
    /// The kind of concept
    #[arg(long, value_parser = family_parser())]
    pub(crate) class: Family,
    /// The most columns of a parity or junta, or the depth of a tree [default: any for a parity, else 3]
    #[arg(short)]
    pub(crate) k: Option<usize>,
}

pub(crate) fn family_parser() -> impl TypedValueParser<Value = Family> {
    PossibleValuesParser::new(["parity", "junta", "tree"]).try_map(|name| name.parse::<Family>())
}

impl ClassArgs {
    /// The class, with k no larger than the number of `variables`.
    pub(crate) fn class(&self, variables: usize) -> Class {
        let default = if self.class == Family::Parity { variables } else { 3 };
        Class { family: self.class, k: self.k.unwrap_or(default).min(variables) }
    }
}

/// Adds the first lines of a concept to a report. `--json` has them all.
pub(crate) fn list_rules(report: &mut Report, rules: &[String]) {
    const SHOWN: usize = 32;
    for rule in rules.iter().take(SHOWN) {
        report.line(format_args!("  {}", printable(rule)));
    }
    if rules.len() > SHOWN {
        report.line(format_args!("  … and {} more lines, which --json lists", rules.len() - SHOWN));
    }
}
