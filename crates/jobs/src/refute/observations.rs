//! Which rows count as observations, and which may be compared.

use std::borrow::Cow;

use hardcase_core::text::{counted, listed};
use hardcase_core::{Error, Result};
use hardcase_table::{Column, Table, row_ids};
use serde::{Deserialize, Serialize};

/// What rows with equal features are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Repeats {
    /// Separate observations that happen to agree.
    Observations,
    /// Copies, which count once.
    Copies,
}

/// Rows that count as one observation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Group {
    /// Those that share a value of this column, such as a patient's number. It is not searched. A
    /// row with no value stands alone.
    Column(String),
    /// Those that come from one cube of a PLA. There is a cube's number for each row.
    Cubes(Vec<u32>),
}

/// The part that each row plays in a test.
pub(super) struct Observations {
    /// The names of the columns that make the strata.
    pub(super) given: Vec<String>,
    /// Each row's stratum, numbered from 0.
    pub(super) strata: Option<Vec<u32>>,
    /// A number that rows share if they count once, and what such rows are called.
    pub(super) groups: Option<(Vec<u32>, String)>,
    /// A number that equal rows share, unless the user has said what they are.
    pub(super) equal_rows: Option<Vec<u32>>,
    /// For each feature that is left, its place among those that the table came with.
    pub(super) features: Vec<usize>,
}

impl Observations {
    /// Takes the columns that are `given` or make the `group` out of the table.
    pub(super) fn new(
        table: &mut Cow<Table>,
        given: &[String],
        repeats: Option<Repeats>,
        group: Option<&Group>,
    ) -> Result<Self> {
        let rows = table.rows();
        let mut features = Vec::from_iter(0..table.features().len());
        let mut take = |name: &String| -> Result<Column> {
            features.remove(table.find(name)?);
            table.to_mut().take(name)
        };
        let given: Vec<Column> = given.iter().map(&mut take).collect::<Result<_>>()?;
        let mut groups = match group {
            None => None,
            Some(Group::Cubes(cubes)) => Some((cubes.clone(), "The points of one cube".into())),
            Some(Group::Column(name)) => {
                let column = take(name)?;
                let alone_or_first =
                    |(first, row)| if column.is_missing(row as usize) { row } else { first };
                let numbers =
                    row_ids(rows, [&column]).into_iter().zip(0..).map(alone_or_first).collect();
                Some((numbers, format!("Rows that share {}", listed([column.name()]))))
            }
        };
        groups.take_if(|(numbers, _)| {
            numbers.len() == rows && sizes(numbers).iter().all(|&size| size == 1)
        });

        let equal = || row_ids(rows, table.features().iter().chain(&given));
        if repeats == Some(Repeats::Copies)
            && groups.replace((equal(), "Equal rows".into())).is_some()
        {
            return Err(Error::parameter(
                "rows count once either by their group or as copies, not both",
            ));
        }
        let equal_rows = repeats.is_none().then(equal);
        let strata = (!given.is_empty()).then(|| strata(rows, &given)).transpose()?;
        let given = given.iter().map(|column| column.name().to_owned()).collect();
        Ok(Self { given, strata, groups, equal_rows, features })
    }
}

/// Each combination of values is a stratum. Numbers are not cut into ranges, since a range would
/// leave part of a confounder in.
fn strata(rows: usize, given: &[Column]) -> Result<Vec<u32>> {
    let mut strata = row_ids(rows, given);
    let alone = sizes(&strata).iter().filter(|&&size| size == 1).count();
    if 2 * alone > rows {
        let names = listed(given.iter().map(Column::name));
        return Err(Error::data(format!(
            "{} of {rows} share their {names} with no other, and so cannot be compared with any; \
             round the values, or group them, first",
            counted(alone, "row")
        )));
    }
    // A row's number is that of the first row like it, which has been renumbered by then.
    let mut count = 0;
    for row in 0..rows {
        let first = strata[row] as usize;
        strata[row] = if first == row { count } else { strata[first] };
        count += u32::from(first == row);
    }
    Ok(strata)
}

/// How many rows share each number.
fn sizes(numbers: &[u32]) -> Vec<usize> {
    let mut sorted = numbers.to_vec();
    sorted.sort_unstable();
    sorted.chunk_by(|a, b| a == b).map(<[u32]>::len).collect()
}
