//! The help of a flag that sets an option of a job, which is that option's own documentation.

use std::fmt::Display;

use clap::{Arg, Command};
use hardcase_jobs::schema::{JsonSchema, Shape, Types};
use serde::Serialize;

/// For `#[command(completed_by(…))]`, since clap's derive keeps the name `defer` for itself.
pub(crate) trait Deferred {
    /// Applies `finish` only if this command is the one that is asked for.
    fn completed_by(self, finish: fn(Self) -> Self) -> Self;
}

impl Deferred for Command {
    fn completed_by(self, finish: fn(Self) -> Self) -> Self {
        self.defer(finish)
    }
}

/// Gives each flag with no help of its own the meaning and the default of the field
/// of `usual` that has its name.
pub(crate) fn of_job(command: Command, usual: &(impl JsonSchema + Serialize)) -> Command {
    let fields = Types::default().add_job(usual);
    command.mut_args(|flag: Arg| {
        let field = fields.iter().find(|field| flag.get_id() == &field.name);
        let Some(field) = field.filter(|_| flag.get_help().is_none()) else { return flag };
        let mut help = field.meaning.trim_end_matches('.').to_owned();
        if let Some(default) = &field.default {
            help = with_default(&help, default);
        }
        if matches!(field.shape, Shape::List(_)) {
            help += " (may be repeated)";
        }
        flag.help(help)
    })
}

pub(crate) fn with_default(help: &str, default: impl Display) -> String {
    format!("{help} [default: {default}]")
}
