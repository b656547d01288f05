//! How a model finds the features of its training table in another.

use hardcase_core::text::{counted, listed};
use hardcase_core::{Error, Result};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::text::measurements;
use crate::{ColumnSource, Frame, Header, Request, Role, Wanted};

/// The feature columns of a training table. A model keeps it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Schema {
    /// Each feature's name and its index in the source.
    features: Vec<(String, usize)>,
    /// Whether the source had a header. If not, the names are `x0`, `x1`, …, and are never matched.
    named: bool,
    /// The index of the label column in the source.
    label: usize,
    /// The number of columns in the source.
    width: usize,
    /// The marks of a missing value that the user gave in training.
    missing: Vec<String>,
}

impl Schema {
    /// Fails if a feature has no name or shares one, since a model could not find it in another table.
    pub(crate) fn new(header: &Header, features: &[usize], label: usize) -> Result<Self> {
        let feature = |(index, &position): (usize, &usize)| match header.name(position) {
            _ if header.names().is_none() => Ok((format!("x{index}"), position)),
            "" => Err(header.error_in(
                position,
                Error::data("it has no name").with_hint("ignore", "leaves it out"),
            )),
            name => header.find_name(name).map(|_| (name.to_owned(), position)),
        };
        let features = features.iter().enumerate().map(feature).collect::<Result<_>>()?;
        let schema = Self::of_parts(features, header.names().is_some(), label, header.width());
        Ok(Self { missing: header.missing().to_vec(), ..schema })
    }

    /// The schema of a table of `width` columns, with the name and index of each of its `features`
    /// and the index of its `label`. Unless it was `named`, the names mean nothing.
    pub fn of_parts(
        features: Vec<(String, usize)>,
        named: bool,
        label: usize,
        width: usize,
    ) -> Self {
        Self { features, named, label, width, missing: Vec::new() }
    }

    /// The schema of a function of `inputs` inputs, such as a circuit. Without `names` they are
    /// `x0`, `x1`, …, and a table's columns are taken in order.
    pub fn of_inputs(inputs: usize, names: Option<&[String]>) -> Self {
        // Tables are matched by name, so inputs that share one are told apart by their index.
        let mut taken = FxHashSet::default();
        let feature = |at: usize| {
            let given = names.and_then(|names| names.get(at).cloned());
            let mut name = given.unwrap_or_else(|| format!("x{at}"));
            while !taken.insert(name.clone()) {
                name += &format!("_{at}");
            }
            (name, at)
        };
        let features = (0..inputs).map(feature).collect();
        Self::of_parts(features, names.is_some(), inputs, inputs + 1)
    }

    /// The number of features.
    pub fn features(&self) -> usize {
        self.features.len()
    }

    /// The name of one feature.
    pub fn name(&self, feature: usize) -> &str {
        &self.features[feature].0
    }

    /// The names of the features.
    pub fn names(&self) -> Vec<&str> {
        self.features.iter().map(|(name, _)| &**name).collect()
    }

    /// Whether the training table had a header.
    pub fn is_named(&self) -> bool {
        self.named
    }

    /// The number of other columns in the training table, if its labels came after them all.
    pub fn width_before_labels(&self) -> Option<usize> {
        (self.width.checked_sub(1) == Some(self.label)).then_some(self.label)
    }

    pub(crate) fn position(&self, feature: usize) -> usize {
        self.features[feature].1
    }

    pub(crate) fn remove(&mut self, feature: usize) {
        self.features.remove(feature);
    }

    /// Reads the `used` features, which must be distinct, from another table, with or without its
    /// labels. The frame has them in that order and under their names here, and has every row.
    ///
    /// Columns are found by name, and the others need not be there. If either table has no header
    /// they are taken in order. The `categorical` features keep their spelling. Text in the others
    /// becomes numbers or ordered values, if all of it spells them.
    ///
    /// # Errors
    /// If the source cannot be read, or lacks a column.
    ///
    /// # Panics
    /// If one of `used` is not the index of a feature.
    pub fn read(
        &self,
        source: impl ColumnSource,
        used: &[usize],
        categorical: &[usize],
    ) -> Result<Frame> {
        let names = self.features.iter().filter(|_| self.named).map(|(name, _)| &**name);
        let expected: Vec<_> =
            used.iter().filter(|_| self.named).map(|&at| self.name(at)).collect();
        let expected: Vec<_> = expected.into_iter().take(8).chain(names.take(8)).collect();
        let categorical: FxHashSet<_> = categorical.iter().collect();
        let choose = |header: &Header| {
            let role = |feature| {
                if categorical.contains(feature) { Role::Categories } else { Role::Feature }
            };
            let wanted = |(position, feature)| Wanted { position, role: role(feature) };
            Ok(self.locate(header, used)?.into_iter().zip(used).map(wanted).collect())
        };
        let mut frame = source.read(&Request {
            expected: &expected,
            empty_rows: true,
            missing: &self.missing,
            ..Request::new(&choose)
        })?;
        if self.named != frame.header.names().is_some() {
            let lacking = if self.named { "this table" } else { "the training table" };
            frame.reading.note(format!("columns are taken in order, since {lacking} has no names"));
        }
        frame.settle(|index, column| {
            let words = column.text().filter(|_| !categorical.contains(&used[index]));
            // Other text is kept. The model refuses it later, and can then say which type it needs.
            let column = match words.and_then(|words| measurements(words).ok()?) {
                Some(values) => column.with_values(values),
                None => column,
            };
            Ok(column.named(self.name(used[index])))
        })?;
        Ok(frame)
    }

    /// The position of each of the `used` features in `header`. Without names on both sides, the table
    /// must have the features alone, or the training table's columns with or without its labels.
    fn locate(&self, header: &Header, used: &[usize]) -> Result<Vec<usize>> {
        if self.named && header.names().is_some() {
            return self.locate_by_name(header, used);
        }
        let columns = header.width() - usize::from(header.has_separate_labels());
        let place = |&feature: &usize| {
            let trained_at = self.position(feature);
            let place = match columns {
                _ if columns == self.features() => feature,
                _ if header.width() == self.width => trained_at,
                _ if header.has_separate_labels() => return None,
                _ if columns + 1 == self.width => trained_at - usize::from(trained_at > self.label),
                _ => return None,
            };
            (place < header.width()).then_some(place)
        };
        let wrong = || {
            let (has, takes) = (counted(columns, "column"), counted(self.features(), "feature"));
            header.error(Error::data(format!("the table has {has}, but the model takes {takes}")))
        };
        let places: Vec<_> = used.iter().map(place).collect::<Option<_>>().ok_or_else(wrong)?;
        let distinct = places.iter().collect::<FxHashSet<_>>().len() == places.len();
        if distinct { Ok(places) } else { Err(Error::data("the model's parts do not agree")) }
    }

    fn locate_by_name(&self, header: &Header, used: &[usize]) -> Result<Vec<usize>> {
        let own_names: FxHashSet<_> = self.names().into_iter().collect();
        let mut taken = FxHashSet::default();
        let mut places = Vec::new();
        let mut absent = Vec::new();
        for name in used.iter().map(|&feature| self.name(feature)) {
            // Names match without regard to case, but if `a` and `A` were both features, neither may
            // take the other's column.
            let fits =
                |&at: &usize| header.name(at) == name || !own_names.contains(header.name(at));
            match header.find_name(name)?.filter(fits).filter(|&at| taken.insert(at)) {
                Some(place) => places.push(place),
                None => absent.push(name.to_owned()),
            }
        }
        if absent.is_empty() {
            Ok(places)
        } else {
            let cause = format!("the model needs columns that are not here: {}", listed(absent));
            Err(header.error(Error::data(cause)))
        }
    }
}
