//! What the jobs that search a table share: its coding, and the default size of a concept.

use std::time::Duration;

use hardcase_core::{Control, Result, Seed};
use hardcase_cube::{Class, Family};
use hardcase_search::{CodedTable, Search};
use hardcase_table::{Coding, Table};

use crate::inapplicable::refuse;

/// The default time limit of a search that can stop early.
pub(crate) const USUAL_TIME_LIMIT: Duration = Duration::from_secs(60);

/// The default time limit. Only a search for trees can stop early.
pub(crate) fn usual_time_limit(family: Family) -> Option<Duration> {
    (family == Family::Tree).then_some(USUAL_TIME_LIMIT)
}

/// The columns of a junta and the depth of a tree, unless they are given.
pub(crate) const DEFAULT_SIZE: usize = 3;

/// The class, with k no larger than the number of things to choose from. A parity may be of any
/// size unless `k` says otherwise.
pub(crate) fn class_of(family: Family, k: Option<usize>, choices: usize) -> Class {
    let default = if family == Family::Parity { choices } else { DEFAULT_SIZE };
    Class { family, k: k.unwrap_or(default).min(choices) }
}

/// The search of `class` with these settings.
///
/// # Errors
/// If it is to be `exhaustive`, and is of a family that is never sampled anyway.
pub(crate) fn search_of(class: Class, seed: Seed, exhaustive: bool) -> Result<Search> {
    let is_misplaced = exhaustive && class.family != Family::Parity;
    refuse("only a search for parities samples rows", [("exhaustive", is_misplaced)])?;
    Ok(Search { seed, exhaustive, ..Search::new(class) })
}

/// A table as levels, and what the levels stand for.
pub(crate) struct Levels<'a> {
    pub(crate) table: &'a Table,
    pub(crate) coded: CodedTable<'a>,
}

impl<'a> Levels<'a> {
    pub(crate) fn of(table: &'a Table, control: &Control) -> Result<Self> {
        Ok(Self { table, coded: CodedTable::of_codings(table, control)? })
    }

    pub(crate) fn coding(&self, column: usize) -> &Coding {
        self.coded.coding(column).expect("the table was made of codings")
    }

    pub(crate) fn codings(&self) -> impl Iterator<Item = &Coding> {
        (0..self.coded.columns()).map(|column| self.coding(column))
    }

    pub(crate) fn class(&self, family: Family, k: Option<usize>) -> Class {
        let choices =
            if family == Family::Junta { self.coded.columns() } else { self.coded.variables() };
        class_of(family, k, choices)
    }

    pub(crate) fn name(&self, column: usize) -> &str {
        self.table.features()[column].name()
    }

    /// Words the condition that `column` is at `level` or, unless it `holds`, that it is not.
    pub(crate) fn condition(&self, column: usize, level: usize, holds: bool) -> String {
        self.coding(column).condition(self.name(column), level, holds)
    }
}
