//! What the jobs that search a table share: its coding, and the default size of a concept.

use std::time::Duration;

use hardcase_core::{Control, Error, Result, Seed};
use hardcase_cube::{Class, Family};
use hardcase_search::{CodedColumn, CodedTable, Search};
use hardcase_table::{Coded, Coding, Table};

/// The default time limit. Only a search for trees can stop early.
pub(crate) fn usual_time_limit(family: Family) -> Option<Duration> {
    (family == Family::Tree).then_some(Duration::from_secs(60))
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
    let search = Search::new(class).seed(seed);
    match class.family {
        _ if !exhaustive => Ok(search),
        Family::Parity => Ok(search.exhaustive()),
        _ => Err(Error::parameter("only a search for parities samples rows")
            .with_hint("exhaustive", "does not apply")),
    }
}

/// A table as levels, and what the levels stand for.
pub(crate) struct Levels<'a> {
    pub(crate) table: &'a Table,
    pub(crate) coded: CodedTable<'a>,
    pub(crate) codings: Vec<Coding>,
}

impl<'a> Levels<'a> {
    pub(crate) fn of(table: &'a Table, control: &Control) -> Result<Self> {
        let split = |Coded { coding, codes }| {
            let (count, missing) = (coding.levels(), coding.missing_level());
            // Of three numbers, such as genotypes, setting each against the others covers both
            // thresholds, and also an effect of the middle one.
            let is_ordered = coding.is_ordered() && count - usize::from(missing.is_some()) != 3;
            let column = if is_ordered {
                CodedColumn::ordered(count, codes)
            } else {
                CodedColumn::categories(count, codes)
            };
            (column.with_missing(missing), coding)
        };
        table.check_features()?;
        let code = |column| (!control.is_cancelled()).then(|| Coding::of(column)).transpose();
        let coded = table.map_features(code)?;
        control.check()?;
        let (columns, codings) = coded.into_iter().flatten().map(split).unzip();
        let labels = table.labels().indices().iter().map(|&class| class as u32).collect();
        let coded = CodedTable::new(columns, table.labels().classes().len(), labels)?;
        Ok(Self { table, coded, codings })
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
        self.codings[column].condition(self.name(column), level, holds)
    }
}
