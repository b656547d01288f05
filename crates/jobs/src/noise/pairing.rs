//! Pairs a user's probabilities with a table's rows and classes.

use hardcase_core::text::{counted, listed, quoted};
use hardcase_core::{Control, Error, Result};
use hardcase_io::Probabilities;
use hardcase_table::value::{Lookup, counts_up};
use hardcase_table::{Labels, Reading};
use ndarray::{Array2, ArrayViewMut1, Axis};

/// How far a column must favour another label than its own to be taken as misplaced.
const MISPLACED: f64 = 1.5;

/// A row for each label, which sums to 1, and a column for each class, in the classes' order.
pub(super) struct Paired {
    pub(super) values: Array2<f64>,
    pub(super) reading: Reading,
}

impl Paired {
    /// The `labels` are those of the rows `labelled`, among all the `rows` of a table.
    pub(super) fn new(
        given: &Probabilities,
        labels: &Labels,
        labelled: &[usize],
        rows: usize,
        control: &Control,
    ) -> Result<Self> {
        let mut reading = given.reading.clone();
        let refusal = |cause| Error::of_file(given.reading.file(), cause);
        let classes = labels.classes();
        let length = given.values.nrows();
        if ![rows, labelled.len()].contains(&length) {
            let mut cause = format!("it has {}, but the table has {rows}", counted(length, "row"));
            if labelled.len() < rows {
                cause += &format!(", of which {} have a label", labelled.len());
            }
            return Err(refusal(cause));
        }
        if let Some(column) = empty_column(given) {
            return Err(refusal(format!("its column {column} is empty")));
        }
        let places = places(given, classes, &mut reading).map_err(refusal)?;

        let mut values = Array2::zeros((labelled.len(), classes.len()));
        for (at, mut row) in values.rows_mut().into_iter().enumerate() {
            control.check()?;
            let source = if length == rows { labelled[at] } else { at };
            places.iter().zip(given.values.row(source)).for_each(|(&class, &p)| row[class] = p);
            if let [class] = places[..] {
                row[1 - class] = 1.0 - row[class];
            }
            normalise(row).map_err(|cause| refusal(format!("row {source} (from 0) {cause}")))?;
        }
        if let Some([column, label]) = misplaced(&values, labels, control)? {
            let [column, label] = [column, label].map(|class| quoted(&classes[class]));
            return Err(refusal(format!(
                "the column taken for {column} is far higher in the rows labelled {label}; put \
                 each class's name above its column, and keep the rows in the table's order"
            )));
        }
        Ok(Self { values, reading })
    }
}

/// What a message calls the first column that holds nothing but gaps.
fn empty_column(given: &Probabilities) -> Option<String> {
    let mut columns = given.values.columns().into_iter();
    let at = columns.position(|column| column.iter().all(|p| p.is_nan()))?;
    let name = given.names.as_ref().and_then(|names| names.get(at)).filter(|name| !name.is_empty());
    Some(name.map_or_else(|| format!("{at} (from 0)"), |name| quoted(name)))
}

/// The class of each column. One column will do for two classes.
fn places(
    given: &Probabilities,
    classes: &[String],
    reading: &mut Reading,
) -> Result<Vec<usize>, String> {
    let width = given.values.ncols();
    let is_single = width == 1 && classes.len() == 2;
    let names = given.names.as_deref().unwrap_or_default();
    if given.names.is_some() && names.len() != width {
        return Err(format!("it has {} for {width} columns", counted(names.len(), "name")));
    }
    if width != classes.len() && !is_single {
        let named = if names.is_empty() { String::new() } else { format!(" ({})", listed(names)) };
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
        reading.note("its columns are matched with the classes by name");
        return Ok(places);
    }
    if is_single {
        reading.note(format!("its one column is taken for the class {}", quoted(&classes[1])));
        return Ok(vec![1]);
    }
    if is_named && !spellings(names).any(|names| counts_up(&names)) {
        let strays = listed(lookup.find_all(names).err().unwrap_or_default());
        return Err(format!("no label is {strays}; the classes are {}", listed(classes)));
    }
    reading.note(format!("its columns are taken in sorted order: {}", listed(classes)));
    Ok((0..width).collect())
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

/// Scales a row to sum to 1, if rounding to two decimals can explain why it does not.
fn normalise(mut row: ArrayViewMut1<f64>) -> Result<(), String> {
    if row.iter().any(|p| p.is_nan()) {
        return Err("has a gap, though its row of the table has a label".into());
    }
    if !row.iter().all(|p| (-1e-6..=1.0 + 1e-6).contains(p)) {
        return Err("has a number outside 0 to 1; are these scores or percentages?".into());
    }
    let sum = row.sum();
    if (sum - 1.0).abs() > (0.0051 * row.len() as f64).min(0.25) {
        return Err(format!("sums to {}, not to 1", sum as f32));
    }
    row.mapv_inplace(|p| p.max(0.0) / sum);
    Ok(())
}

/// A column, and a label that it fits far better than its own.
///
/// The lift L\[y\]\[j\] is the mean of column j in the rows labelled y, over its mean in all rows. For
/// calibrated probabilities L is a Gram matrix, so no entry exceeds both its diagonal entries.
fn misplaced(
    values: &Array2<f64>,
    labels: &Labels,
    control: &Control,
) -> Result<Option<[usize; 2]>> {
    let sizes = labels.counts();
    let mut sums = Array2::<f64>::zeros((sizes.len(), sizes.len()));
    for (row, &label) in values.rows().into_iter().zip(labels.indices()) {
        control.check()?;
        sums.row_mut(label).scaled_add(1.0, &row);
    }
    let totals = sums.sum_axis(Axis(0));
    let lift =
        |label: usize, column: usize| sums[[label, column]] / sizes[label] as f64 / totals[column];
    // Each row adds at most 1 to a difference of two sums, so this is two standard deviations or more.
    let is_beyond_chance = |label: usize, column: usize| {
        sums[[label, column]] - sums[[label, label]] > 2.0 * (sizes[label] as f64).sqrt()
    };
    let found = sums.indexed_iter().map(|(at, _)| at).find(|&(label, column)| {
        is_beyond_chance(label, column)
            && lift(label, column) > MISPLACED * lift(column, column).max(lift(label, label))
    });
    Ok(found.map(|(label, column)| [column, label]))
}
