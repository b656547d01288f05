//! Which rows count as observations, and which may be compared.

use std::borrow::Cow;

use hardcase_core::text::{counted, listed};
use hardcase_core::{Error, Result};
use hardcase_cube::Bits;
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

/// What a missing value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Gaps {
    /// No evidence: a test leaves out the rows that lack one of its columns.
    Skip,
    /// A value of its own.
    Value,
}

/// Rows that may depend on each other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Group {
    /// Those that share a value of this column, such as a patient's number. It is not searched. A
    /// row with no value is left out.
    Column(String),
    /// Those that come from one cube of a PLA. There is a cube's number for each row.
    Cubes(Vec<u32>),
}

/// The part that each row plays in a test. Every list of numbers has one for each row that is kept.
pub(super) struct Observations {
    /// The rows that are tested, unless all are.
    pub(super) kept: Option<Bits>,
    /// The names of the columns that make the strata.
    pub(super) given: Vec<String>,
    /// Each row's stratum, numbered from 0.
    pub(super) strata: Option<Vec<u32>>,
    /// A number that rows share if they may depend on each other.
    pub(super) groups: Option<Vec<u32>>,
    /// A number that equal rows share, unless the user has said what they are.
    pub(super) equal_rows: Option<Vec<u32>>,
    /// For each feature that is left, its place among those that the table came with.
    pub(super) features: Vec<usize>,
    /// Sentences on the rows that were left out, and on the groups.
    pub(super) notes: Vec<String>,
}

impl Observations {
    /// Takes the columns that are `given` or make the `group` out of the table.
    pub(super) fn new(
        table: &mut Cow<Table>,
        given: &[String],
        repeats: Option<Repeats>,
        group: Option<&Group>,
        gaps: Gaps,
    ) -> Result<Self> {
        if group.is_some() && repeats == Some(Repeats::Copies) {
            return Err(Error::parameter(
                "rows belong together by their group or as copies, not both",
            ));
        }
        let mut rows = Rows { kept: Bits::repeat(true, table.rows()), notes: Vec::new() };
        let mut features = Vec::from_iter(0..table.features().len());
        let mut take = |name: &String| -> Result<Column> {
            features.remove(table.find(name)?);
            table.to_mut().take(name)
        };
        let given: Vec<Column> = given.iter().map(&mut take).collect::<Result<_>>()?;
        given.iter().filter(|_| gaps == Gaps::Skip).for_each(|column| rows.require(column));
        let mut groups = match group {
            None => None,
            Some(Group::Cubes(cubes)) => Some((cubes.clone(), "The points of one cube".into())),
            Some(Group::Column(name)) => {
                let column = take(name)?;
                rows.require(&column);
                let what = format!("Rows that share {}", listed([column.name()]));
                Some((row_ids(column.rows(), [&column]), what))
            }
        };

        let equal = || row_ids(table.rows(), table.features().iter().chain(&given));
        if repeats == Some(Repeats::Copies) {
            let (equal, labels) = (equal(), table.labels().indices());
            if equal.iter().zip(labels).all(|(&first, &label)| labels[first as usize] == label) {
                rows.keep_the_first_of(&equal);
            } else {
                groups = Some((
                    equal,
                    "Rows with equal features, some of which differ in class,".into(),
                ));
            }
        }
        if rows.kept.count_ones() == 0 {
            return Err(Error::data("every row lacks its group or one of the given columns"));
        }
        let groups = match groups {
            Some((numbers, what)) => rows.groups(&numbers, &what)?,
            None => None,
        };
        let may_be_copies = repeats.is_none() && groups.is_none() && !table.is_counted();
        let strata = (!given.is_empty()).then(|| row_ids(table.rows(), &given));
        Ok(Self {
            strata: strata.map(|numbers| strata_of(&rows.select(&numbers), &given)).transpose()?,
            given: given.iter().map(|column| column.name().to_owned()).collect(),
            groups,
            equal_rows: may_be_copies.then(|| rows.select(&equal())),
            features,
            kept: Some(rows.kept).filter(|kept| kept.count_ones() < kept.len()),
            notes: rows.notes,
        })
    }
}

/// The rows that are still to be tested, and why the others are not.
struct Rows {
    kept: Bits,
    notes: Vec<String>,
}

impl Rows {
    /// Leaves out the rows that have a gap in `column`.
    fn require(&mut self, column: &Column) {
        if column.missing() > 0 {
            self.kept &= &(0..column.rows()).map(|row| !column.is_missing(row)).collect();
            let (rows, name) = (counted(column.missing(), "row"), listed([column.name()]));
            self.notes.push(format!("Left out {rows} with no {name}."));
        }
    }

    /// Of rows that are equal, keeps the one that the others name as their first.
    fn keep_the_first_of(&mut self, firsts: &[u32]) {
        self.kept &= &firsts.iter().zip(0..).map(|(&first, row)| first == row).collect();
        let (kept, rows) = (self.kept.count_ones(), firsts.len());
        self.notes
            .push(format!("Equal rows count once, so {kept} of the {rows} rows were tested."));
    }

    fn select(&self, numbers: &[u32]) -> Vec<u32> {
        self.kept.ones().map(|row| numbers[row]).collect()
    }

    /// The `numbers` of the rows that are kept, unless each is alone in its group.
    fn groups(&mut self, numbers: &[u32], what: &str) -> Result<Option<Vec<u32>>> {
        if numbers.len() != self.kept.len() {
            return Err(Error::data("each row needs one cube"));
        }
        let numbers = self.select(numbers);
        let groups = sizes(&numbers).len();
        if groups == numbers.len() {
            return Ok(None);
        }
        self.notes.push(format!(
            "{what} may depend on each other, so every p-value is a large-sample one, from {}.",
            counted(groups, "group")
        ));
        Ok(Some(numbers))
    }
}

/// A stratum for each of the distinct `numbers`, which stand for combinations of the `given` values.
/// Numbers are not cut into ranges, since a range would leave part of a confounder in.
fn strata_of(numbers: &[u32], given: &[Column]) -> Result<Vec<u32>> {
    let alone = sizes(numbers).iter().filter(|&&size| size == 1).count();
    if 2 * alone > numbers.len() {
        let names = listed(given.iter().map(Column::name));
        return Err(Error::data(format!(
            "{} of {} share their {names} with no other, and so cannot be compared with any; \
             round the values, or group them, first",
            counted(alone, "row"),
            numbers.len()
        )));
    }
    let mut distinct = numbers.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    Ok(numbers
        .iter()
        .map(|number| distinct.partition_point(|other| other < number) as u32)
        .collect())
}

/// How many rows share each number.
fn sizes(numbers: &[u32]) -> Vec<usize> {
    let mut sorted = numbers.to_vec();
    sorted.sort_unstable();
    sorted.chunk_by(|a, b| a == b).map(<[u32]>::len).collect()
}
