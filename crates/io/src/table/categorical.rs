//! A table as a two-class sample of categorical columns, for the Boolean learners.

use std::hash::Hasher;

use hardcase_cube::{Batch, CategoricalSample};
use ndarray::s;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use serde::{Deserialize, Serialize};

use super::column::Column;
use super::header::Schema;
use super::{Frame, Table};
use crate::text::{counted, listed};
use crate::{Input, Reading, Result};

/// A column of numbers with more distinct values than this is cut at its quantiles.
const FEW_VALUES: usize = 10;
const BINS: usize = 4;

/// A table, ready for `refute` and `learn`.
#[derive(Clone, Debug)]
pub struct Categorical {
    /// The rows. A label's bit is its index in [`Encoding::classes`].
    pub sample: CategoricalSample,
    /// What the columns and their levels stand for. A model keeps it.
    pub encoding: Encoding,
    /// A number for each row, equal exactly where the features were equal before any cut.
    pub row_numbers: Vec<u32>,
    /// How the file was read.
    pub reading: Reading,
}

/// How a table's columns became categories, so that another table can be treated alike.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encoding {
    schema: Schema,
    codings: Vec<Coding>,
    classes: [String; 2],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Coding {
    Categories(Vec<String>),
    /// A number's level is how many of these lie below it.
    Cuts(Vec<f64>),
}

impl Table {
    /// Makes every feature categorical. The labels must take two values.
    ///
    /// Words, and numbers with at most ten values, are categories already. Other numbers are cut at
    /// their quartiles, without a look at the labels, so the cuts cannot create structure.
    /// Identifiers and missing values are refused.
    pub fn categorical(self) -> Result<Categorical> {
        let Self { frame, schema, labels } = self;
        let classes = <[String; 2]>::try_from(labels.classes().to_vec()).map_err(|classes| {
            let found = format!("{} ({})", counted(classes.len(), "value"), listed(&classes));
            let cause = format!(
                "the labels must take two values, but take {found}; --label chooses another column"
            );
            frame.header.error(cause).in_column(frame.header.title(schema.label))
        })?;
        let (codings, columns): (Vec<_>, Vec<_>) = map_features(&frame, |_, column| {
            let (coding, codes) = match column.categories(FEW_VALUES)? {
                Some(levels) => (Coding::Categories(levels.names), narrowed(levels.codes)),
                None => {
                    let cuts = quantiles(column.cells.to_vec());
                    let codes = bins(column, &cuts);
                    (Coding::Cuts(cuts), codes)
                }
            };
            let levels = coding.levels();
            Ok((coding, (levels, codes)))
        })?
        .into_iter()
        .unzip();
        let bits = labels.indices().iter().map(|&class| class == 1).collect();
        let sample =
            CategoricalSample::new(&columns, bits).map_err(|cause| frame.header.error(cause))?;

        let row_numbers = number_rows(&frame);
        let mut reading = frame.reading;
        let cut = schema
            .features
            .iter()
            .zip(&codings)
            .filter(|(_, coding)| matches!(coding, Coding::Cuts(_)));
        let cut: Vec<_> = cut.map(|((name, _), _)| name).collect();
        if !cut.is_empty() {
            let count = counted(cut.len(), "numeric column");
            reading.note(format!("cut {count} at the quartiles: {}", listed(cut)));
        }
        Ok(Categorical {
            sample,
            encoding: Encoding { schema, codings, classes },
            row_numbers,
            reading,
        })
    }
}

impl Categorical {
    /// Rows whose cells are bits already.
    pub(crate) fn of_bits(
        sample: hardcase_cube::Sample,
        encoding: Encoding,
        reading: Reading,
    ) -> Self {
        let row_numbers = hardcase_cube::PointIndex::new(sample.dim()).number(sample.points());
        Self { sample: sample.into(), encoding, row_numbers, reading }
    }
}

impl Encoding {
    /// The encoding of a source whose inputs and output are bits, such as a circuit. Without
    /// `names`, the inputs are `x0`, `x1`, … and a table's columns are taken in order.
    pub fn bits(inputs: usize, names: Option<&[String]>) -> Self {
        let name = |at: usize| {
            names.and_then(|names| names.get(at).cloned()).unwrap_or_else(|| format!("x{at}"))
        };
        // Tables are matched by name, so inputs that share one are told apart by their index.
        let mut taken = FxHashSet::default();
        let unique = |at: usize| {
            let mut name = name(at);
            while !taken.insert(name.clone()) {
                name += &format!("_{at}");
            }
            (name, at)
        };
        let features = (0..inputs).map(unique).collect();
        let schema = Schema { features, named: names.is_some(), label: inputs, width: inputs + 1 };
        let classes = ["0".to_owned(), "1".to_owned()];
        Self { schema, codings: vec![Coding::Categories(classes.to_vec()); inputs], classes }
    }

    /// Where each feature is among `count` inputs that are bits: by name if both sides have names.
    pub(crate) fn bit_columns(&self, count: usize, names: &[String]) -> Result<Vec<usize>, String> {
        let bits = Coding::Categories(vec!["0".into(), "1".into()]);
        let features = &self.schema.features;
        if self.codings.len() != features.len() || self.codings.iter().any(|coding| *coding != bits)
        {
            return Err("the model's columns are not all 0 or 1, so it needs a table".into());
        }
        if !self.schema.named || names.is_empty() || self.names() == names {
            let cause = format!("the model has {}, not {count}", counted(features.len(), "input"));
            return if count == features.len() { Ok((0..count).collect()) } else { Err(cause) };
        }
        let places: rustc_hash::FxHashMap<_, _> = names.iter().zip(0..).collect();
        if places.len() < names.len() {
            return Err("two inputs have the same name".into());
        }
        let place = |name| {
            places
                .get(name)
                .copied()
                .ok_or_else(|| format!("no input is called {}", listed([name])))
        };
        features.iter().map(|(name, _)| place(name)).collect()
    }

    /// The names of the feature columns.
    pub fn names(&self) -> Vec<&str> {
        self.schema.features.iter().map(|(name, _)| &**name).collect()
    }

    /// What each level of a feature stands for: a value, or a range such as `(1.5, 3]`.
    pub fn levels(&self, column: usize) -> Vec<String> {
        match &self.codings[column] {
            Coding::Categories(names) => names.clone(),
            Coding::Cuts(cuts) => {
                let range = |level: usize| match (level.checked_sub(1), cuts.get(level)) {
                    (Some(below), Some(high)) => format!("({}, {high}]", cuts[below]),
                    (Some(below), None) => format!("({}, ∞)", cuts[below]),
                    (None, high) => format!("(-∞, {}]", high.unwrap_or(&f64::INFINITY)),
                };
                (0..=cuts.len()).map(range).collect()
            }
        }
    }

    /// The number of indicator variables.
    pub fn variables(&self) -> usize {
        self.indicators().count()
    }

    /// Words the condition that an indicator variable has `value`, such as `town ≠ Oslo`.
    ///
    /// # Panics
    /// If there is no such variable.
    #[track_caller]
    pub fn literal(&self, variable: usize, value: bool) -> String {
        let (column, level) = self.indicators().nth(variable).expect("the variable exists");
        let (name, levels) = (&self.schema.features[column].0, self.levels(column));
        let (level, holds) = match levels.len() {
            2 => (usize::from(value), true),
            1 => (0, !value),
            _ => (level, value),
        };
        let signs = match self.codings[column] {
            Coding::Categories(_) => ["≠", "="],
            Coding::Cuts(_) => ["∉", "∈"],
        };
        format!("{name} {} {}", signs[usize::from(holds)], levels[level])
    }

    /// The column and the level of each indicator variable.
    fn indicators(&self) -> impl Iterator<Item = (usize, usize)> {
        self.codings.iter().enumerate().flat_map(|(column, coding)| {
            CategoricalSample::indicated_levels(coding.levels()).map(move |level| (column, level))
        })
    }

    /// How the table spells the label bits 0 and 1.
    pub fn classes(&self) -> &[String; 2] {
        &self.classes
    }

    /// Reads another table, with or without its labels, as the same indicator variables.
    ///
    /// Columns are found by name, or in order if either table has no header. A category that the
    /// training table did not have is an error.
    pub fn read(&self, input: Input) -> Result<(Batch, Reading)> {
        if self.codings.len() != self.schema.features.len() {
            return Err(input.error("the model is damaged: its columns do not add up"));
        }
        let frame = Frame::read_again(input, &self.schema)?;
        let columns = map_features(&frame, |index, column| {
            let codes = match &self.codings[index] {
                Coding::Categories(known) => narrowed(column.recode(known)?),
                Coding::Cuts(cuts) => column.check_numeric().map(|()| bins(column, cuts))?,
            };
            Ok((self.codings[index].levels(), codes))
        })?;
        let points = CategoricalSample::encode(frame.features.nrows(), &columns);
        Ok((points.map_err(|cause| frame.header.error(cause))?, frame.reading))
    }
}

impl Coding {
    fn levels(&self) -> usize {
        match self {
            Self::Categories(names) => names.len(),
            Self::Cuts(cuts) => cuts.len() + 1,
        }
    }
}

/// Maps each feature on all threads, and reports the leftmost error. Columns are copied out a cache
/// line at a time, since the cells are stored by row.
fn map_features<T: Send>(
    frame: &Frame,
    map: impl Fn(usize, &Column) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let (rows, width) = frame.features.dim();
    let strips = (0..width).into_par_iter().step_by(8).flat_map_iter(|first| {
        let strip = frame.features.slice(s![.., first..width.min(first + 8)]);
        let mut columns: Vec<_> = (0..strip.ncols()).map(|_| Vec::with_capacity(rows)).collect();
        for row in strip.rows() {
            columns.iter_mut().zip(row).for_each(|(column, &cell)| column.push(cell));
        }
        let map = &map;
        (first..).zip(columns).map(move |(index, cells)| {
            map(index, &Column { cells: cells.as_slice().into(), ..frame.feature(index) })
        })
    });
    strips.collect::<Vec<_>>().into_iter().collect()
}

/// Gives each row the index of the first row that is equal to it.
fn number_rows(frame: &Frame) -> Vec<u32> {
    let values = |row: usize| {
        let cells = frame.features.row(row).to_slice().expect("cells are stored by row");
        cells.iter().map(|&cell| frame.words.resolve(cell).to_bits())
    };
    let hash = |row| {
        let mut hasher = FxHasher::default();
        // Small numbers differ only in their top bits, which a product would lose.
        values(row).for_each(|bits| hasher.write_u64(bits ^ bits >> 32));
        hasher.finish()
    };
    let hashes: Vec<_> = (0..frame.features.nrows()).into_par_iter().map(hash).collect();
    let mut first_with = FxHashMap::default();
    let number = |(row, mut hash): (usize, u64)| loop {
        let first = *first_with.entry(hash).or_insert(row);
        if first == row || values(first).eq(values(row)) {
            return first as u32;
        }
        hash = hash.wrapping_add(1);
    };
    hashes.into_iter().enumerate().map(number).collect()
}

/// Distinct cuts that each leave some value on either side.
fn quantiles(mut values: Vec<f64>) -> Vec<f64> {
    let largest = values.iter().copied().fold(f64::MIN, f64::max);
    let next = values.iter().copied().filter(|&x| x < largest).fold(f64::MIN, f64::max);
    let rows = values.len();
    let mut at_rank = |rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1;
    let mut cuts: Vec<_> =
        (1..BINS).map(|bin| at_rank((bin * rows - 1) / BINS).min(next)).collect();
    cuts.dedup();
    cuts
}

fn bins(column: &Column, cuts: &[f64]) -> Vec<u8> {
    let bin = |x: f64| cuts.iter().filter(|&&cut| cut < x).count() as u8;
    column.cells.iter().map(|&cell| bin(column.frame.words.resolve(cell))).collect()
}

fn narrowed(codes: Vec<u32>) -> Vec<u8> {
    codes.into_iter().map(|code| code as u8).collect()
}
