//! Pairs a user's probabilities with a table's rows and classes.

use hardcase_core::text::{counted, listed, quoted};
use hardcase_core::{Control, Error, Result};
use hardcase_noise::Shortlists;
use hardcase_table::value::{Lookup, counts_up};
use hardcase_table::{Labels, Reading};
use ndarray::{ArrayView2, Axis, aview1};

/// How far a column must favour another label than its own to be taken as misplaced.
const MISPLACED: f64 = 1.5;

/// A user's probabilities, which nothing has checked.
pub(super) struct Given<'a, T> {
    pub(super) values: ArrayView2<'a, T>,
    pub(super) names: Option<&'a [String]>,
    pub(super) reading: Reading,
}

/// The probabilities of each labelled row.
pub(super) struct Paired {
    pub(super) shortlists: Shortlists,
    /// Those of the labels. If some column is of a class that no label has, they are the columns'.
    pub(super) classes: Vec<String>,
    /// Each label's index among those.
    pub(super) labels: Vec<usize>,
    pub(super) reading: Reading,
}

impl<T: Copy + Into<f64> + Sync> Given<'_, T> {
    /// The `labels` are those of the rows `labelled`, among all the `rows` of a table.
    pub(super) fn paired(
        mut self,
        labels: &Labels,
        labelled: &[usize],
        rows: usize,
        control: &Control,
    ) -> Result<Paired> {
        let file = self.reading.file().to_owned();
        let refusal = |cause| Error::of_file(&file, cause);
        let length = self.values.nrows();
        if ![rows, labelled.len()].contains(&length) {
            let mut cause = format!("it has {}, but the table has {rows}", counted(length, "row"));
            if labelled.len() < rows {
                cause += &format!(", of which {} have a label", labelled.len());
            }
            return Err(refusal(cause));
        }
        if let Some(column) = self.empty_column() {
            return Err(refusal(format!("its column {column} is empty")));
        }
        let (classes, indices) = self.with_unused_classes(labels);
        let places = self.places(&classes).map_err(refusal)?;
        let is_in_order = places.iter().copied().eq(0..classes.len());

        let fill = |at: usize, row: &mut [f32]| {
            let source = if length == rows { labelled[at] } else { at };
            let given = self.values.row(source);
            match given.as_slice().filter(|_| is_in_order) {
                Some(given) => row.iter_mut().zip(given).for_each(|(p, &x)| *p = x.into() as f32),
                None => places.iter().zip(given).for_each(|(&at, &x)| row[at] = x.into() as f32),
            }
            if let [class] = places[..] {
                row[1 - class] = (1.0 - given[0].into()) as f32;
            }
            checked_sum(row).map_err(|cause| refusal(format!("row {source} (from 0) {cause}")))
        };
        let shortlists = Shortlists::read(&indices, classes.len(), fill, control)?;
        if let Some([column, label]) = misplaced(&shortlists, &indices) {
            let [column, label] = [column, label].map(|class| quoted(&classes[class]));
            return Err(refusal(format!(
                "the column taken for {column} is far higher in the rows labelled {label}; put \
                 each class's name above its column, and keep the rows in the table's order"
            )));
        }
        Ok(Paired { shortlists, classes, labels: indices, reading: self.reading })
    }

    /// What a message calls the first column that holds nothing but gaps.
    fn empty_column(&self) -> Option<String> {
        let mut columns = self.values.columns().into_iter();
        let at = columns.position(|column| column.iter().all(|&p| p.into().is_nan()))?;
        let name = self.names.and_then(|names| names.get(at)).filter(|name| !name.is_empty());
        Some(name.map_or_else(|| format!("{at} (from 0)"), |name| quoted(name)))
    }

    /// The classes, and each label's index among them. A part of a table may lack some of the classes
    /// that its classifier knows. Columns with no names are then the classes 0, 1, 2 and so on.
    fn with_unused_classes(&mut self, labels: &Labels) -> (Vec<String>, Vec<usize>) {
        let (own, width) = (labels.classes(), self.values.ncols());
        let numbers = Vec::from_iter((0..width).map(|column| column.to_string()));
        let names = self.names.unwrap_or(&numbers);
        let holding = |names: Vec<_>| Some((Lookup::new(&names).find_all(own).ok()?, names));
        // Labels from 1 up would fit columns from 0 as well as columns from 1.
        let is_clear = self.names.is_some() || Lookup::new(own).find("0").is_some();
        let found = (width > own.len() && is_clear).then(|| spellings(names).find_map(holding));
        let Some((places, names)) = found.flatten() else {
            return (own.to_vec(), labels.indices().to_vec());
        };
        let mut classes = Vec::from_iter(names.into_iter().map(String::from));
        places.iter().zip(own).for_each(|(&at, class)| classes[at].clone_from(class));
        let unused = (0..classes.len()).filter(|at| !places.contains(at)).map(|at| &classes[at]);
        self.reading.note(format!("no row is labelled {}", listed(unused)));
        (classes, labels.indices().iter().map(|&label| places[label]).collect())
    }

    /// The class of each column. One column will do for two classes.
    fn places(&mut self, classes: &[String]) -> Result<Vec<usize>, String> {
        let width = self.values.ncols();
        let is_single = width == 1 && classes.len() == 2;
        let names = self.names.unwrap_or_default();
        if self.names.is_some() && names.len() != width {
            return Err(format!("it has {} for {width} columns", counted(names.len(), "name")));
        }
        if width != classes.len() && !is_single {
            let named =
                if names.is_empty() { String::new() } else { format!(" ({})", listed(names)) };
            let classes = format!("{} classes: {}", classes.len(), listed(classes));
            return Err(format!(
                "it has {}{named}, but the labels have {classes}",
                counted(width, "column")
            ));
        }
        let lookup = Lookup::new(classes);
        // pandas heads a lone column 0, whichever class it is.
        let is_named = !names.is_empty() && names != ["0"];
        let by_name = spellings(names).find_map(|names| lookup.find_all(&names).ok());
        if let Some(places) = by_name.filter(|_| is_named) {
            self.reading.note("its columns are matched with the classes by name");
            return Ok(places);
        }
        if is_single {
            self.reading
                .note(format!("its one column is taken for the class {}", quoted(&classes[1])));
            return Ok(vec![1]);
        }
        if is_named && !spellings(names).any(|names| counts_up(&names)) {
            let strays = listed(lookup.find_all(names).err().unwrap_or_default());
            return Err(format!("no label is {strays}; the classes are {}", listed(classes)));
        }
        self.reading.note(format!("its columns are taken in sorted order: {}", listed(classes)));
        Ok((0..width).collect())
    }
}

/// The names as they are, and then without more and more of a start that they share, as in
/// `prob_cat`, `.pred_cat` and `X1`.
fn spellings(names: &[String]) -> impl Iterator<Item = Vec<&str>> {
    let first = names.first().map_or("", |name| name);
    let starts = first.char_indices().map(|(at, _)| &first[..at]);
    // A lone name shares every start with itself, so only a whole word may go.
    let starts = starts.filter(|start| names.len() > 1 || !start.ends_with(char::is_alphanumeric));
    starts.map_while(|start| names.iter().map(|name| name.strip_prefix(start)).collect())
}

/// The sum of a row, if rounding to two decimals can explain why it is not 1.
fn checked_sum(row: &[f32]) -> Result<f32, String> {
    let sum = aview1(row).sum();
    let slack = (0.0051 * row.len() as f32).min(0.25);
    let is_negative = row.iter().fold(false, |any, &p| any | (p < -1e-4));
    if (sum - 1.0).abs() <= slack && !is_negative {
        Ok(sum)
    } else if row.iter().any(|p| p.is_nan()) {
        Err("has a gap, though its row of the table has a label".into())
    } else if is_negative || row.iter().any(|&p| p > 1.0 + slack) {
        Err("has a number outside 0 to 1; are these scores or percentages?".into())
    } else {
        Err(format!("sums to {}, not to 1", (sum * 1e5).round() / 1e5))
    }
}

/// A column, and a label that it fits far better than its own.
///
/// The lift L\[y\]\[j\] is the mean of column j in the rows labelled y, over its mean in all rows. For
/// calibrated probabilities L is a Gram matrix, so no entry exceeds both its diagonal entries.
fn misplaced(shortlists: &Shortlists, labels: &[usize]) -> Option<[usize; 2]> {
    let sums = shortlists.sums_by_label();
    let mut sizes = vec![0_usize; sums.nrows()];
    labels.iter().for_each(|&label| sizes[label] += 1);
    let totals = sums.sum_axis(Axis(0));
    let lift = |label: usize, column: usize| {
        sums[[label, column]] / sizes[label].max(1) as f64 / totals[column]
    };
    // Each row adds at most 1 to a difference of two sums, so this is two standard deviations or more.
    let is_beyond_chance = |label: usize, column: usize| {
        sums[[label, column]] - sums[[label, label]] > 2.0 * (sizes[label] as f64).sqrt()
    };
    let found = sums.indexed_iter().map(|(at, _)| at).find(|&(label, column)| {
        is_beyond_chance(label, column)
            && sizes[column] > 0
            && lift(label, column) > MISPLACED * lift(column, column).max(lift(label, label))
    });
    found.map(|(label, column)| [column, label])
}
