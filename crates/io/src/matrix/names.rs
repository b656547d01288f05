//! Pairs a matrix's rows with its columns, by name where it has names.

use std::collections::BTreeMap;

use ndarray::Array2;

use super::TrueClass;
use super::grid::Grid;
use crate::Result;
use crate::table::{Value, finite, folded};
use crate::text::{listed, quoted};

const TRUE_WORDS: [&str; 8] =
    ["true", "truth", "actual", "real", "clean", "gold", "reference", "ref"];
const OBSERVED_WORDS: [&str; 8] =
    ["pred", "predicted", "prediction", "observed", "obs", "noisy", "given", "output"];

impl Grid {
    /// Makes the matrix square, with row i and column i the class `row_names[i]`. Returns the axis
    /// of the true class if the headings give it.
    pub(super) fn pair_classes(&mut self) -> Result<Option<TrueClass>> {
        let row_role = self.row_names.as_mut().and_then(|names| strip_role(names));
        let column_role = self.column_names.as_mut().and_then(|names| strip_role(names));
        let corner_role =
            self.corner.split_once(['\\', '/']).and_then(|(rows, _)| role(rows.trim()));
        let rows_are_true = row_role.or(column_role.map(|is_true| !is_true)).or(corner_role);

        // R puts an X before each column name that is a number.
        if let Some(names) = self.column_names.as_mut().filter(|names| !is_generated(names))
            && names.iter().all(|name| name.strip_prefix('X').and_then(finite).is_some())
        {
            names.iter_mut().for_each(|name| _ = name.remove(0));
        }

        let (rows, columns) = self.entries.dim();
        self.row_names = match (self.row_names.take(), self.column_names.take()) {
            (Some(down), Some(across))
                if is_placeholder(&across)
                    && !is_placeholder(&down)
                    && rows == columns
                    && !same_classes(&down, &across) =>
            {
                Some(down)
            }
            (Some(down), Some(across))
                if counts_up(&down) && rows == columns && !same_classes(&down, &across) =>
            {
                Some(across).filter(|names| !is_generated(names))
            }
            (Some(down), Some(across)) => Some(self.align(down, across)?),
            (down, across) => down.or(across.filter(|names| !is_generated(names))),
        };
        let (rows, columns) = self.entries.dim();
        if rows != columns {
            return Err(self.error(format!(
                "a noise matrix is square, but this has {rows} rows and {columns} columns of numbers"
            )));
        }
        self.row_names.as_deref().map(|names| self.check_distinct(names)).transpose()?;
        Ok(rows_are_true.map(|rows| if rows { TrueClass::Rows } else { TrueClass::Columns }))
    }

    /// Puts the columns in the order of the rows. A cross-tabulation leaves out what never
    /// occurs, so one side may lack some of the other's classes.
    fn align(&mut self, down: Vec<String>, across: Vec<String>) -> Result<Vec<String>> {
        self.check_distinct(&down).and_then(|()| self.check_distinct(&across))?;
        let classes = if across.len() > down.len() { &across } else { &down };
        let places = |names| {
            let attempt = locate(names, classes);
            attempt.or_else(|strays| {
                locate(&numbers_in(names), &numbers_in(classes)).map_err(|_| strays)
            })
        };
        let (rows, columns) =
            places(&down).and_then(|rows| Ok((rows, places(&across)?))).map_err(|strays| {
                self.error(format!(
                    "the rows and the columns name different classes: {} on one side only",
                    listed(strays)
                ))
            })?;
        let mut entries = Array2::zeros((classes.len(), classes.len()));
        self.entries
            .indexed_iter()
            .for_each(|((i, j), &entry)| entries[[rows[i], columns[j]]] = entry);
        self.entries = entries;
        Ok(classes.clone())
    }

    fn check_distinct(&self, names: &[String]) -> Result<()> {
        if names.iter().any(String::is_empty) {
            return Err(self.error("a class has no name, though the others have"));
        }
        let mut sorted: Vec<_> = names.iter().map(|name| (Value::of(name), name)).collect();
        sorted.sort();
        match sorted.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(self.error(format!("two classes are called {}", quoted(pair[0].1)))),
            None => Ok(()),
        }
    }
}

/// The place of each of `names` among `known`, or the names that have none of their own.
/// Case and spacing count only where they must.
pub(super) fn locate<T: AsRef<str>>(names: &[T], known: &[T]) -> Result<Vec<usize>, Vec<String>> {
    let exact: BTreeMap<_, _> =
        known.iter().map(|name| Value::of(name.as_ref())).zip(0..).collect();
    let loose: BTreeMap<_, _> = known.iter().map(|name| folded(name.as_ref())).zip(0..).collect();
    let (mut places, mut strays, mut taken) = (Vec::new(), Vec::new(), vec![false; known.len()]);
    for name in names.iter().map(AsRef::as_ref) {
        match exact.get(&Value::of(name)).or_else(|| loose.get(&folded(name))) {
            Some(&place) if !std::mem::replace(&mut taken[place], true) => places.push(place),
            _ => strays.push(name.to_owned()),
        }
    }
    if strays.is_empty() { Ok(places) } else { Err(strays) }
}

/// Whether one list names only classes of the other, and most of them, totals aside.
pub(super) fn same_classes<T: AsRef<str>>(a: &[T], b: &[T]) -> bool {
    let (few, many) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    few.len() > 1 && 2 * few.len() > many.len() && locate(few, many).is_ok()
}

/// Whether the names are 0, 1, 2, … or 1, 2, 3, …
pub(super) fn counts_up<T: AsRef<str>>(names: &[T]) -> bool {
    let from =
        |first| names.iter().zip(first..).all(|(name, number)| name.as_ref().parse() == Ok(number));
    from(0_usize) || from(1)
}

/// What R calls the columns of a bare matrix: V1, V2, … or X1, X2, …
fn is_generated(names: &[String]) -> bool {
    names.iter().zip(1..).all(|(name, number)| {
        name.strip_prefix(['V', 'X']).is_some_and(|rest| rest.parse() == Ok(number))
    })
}

fn is_placeholder(names: &[String]) -> bool {
    counts_up(names) || is_generated(names)
}

/// `Class 3` and `label_3` are both 3.
fn numbers_in(names: &[String]) -> Vec<String> {
    let number = |name: &String| name.trim_start_matches(|c: char| !c.is_ascii_digit()).to_owned();
    let numbers: Vec<_> = names.iter().map(number).collect();
    if numbers.iter().all(|number| number.parse::<u32>().is_ok()) {
        numbers
    } else {
        names.to_vec()
    }
}

/// Whether a word stands for the true class, for the observed label, or for neither.
fn role(word: &str) -> Option<bool> {
    let among = |words: &[&str]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    (among(&TRUE_WORDS) || among(&OBSERVED_WORDS)).then(|| among(&TRUE_WORDS))
}

/// Removes a word such as `True` or `pred` that all the names open or end with, and returns its role.
fn strip_role(names: &mut [String]) -> Option<bool> {
    const JOINTS: [char; 6] = [' ', '_', ':', '.', '=', '-'];
    type Split = fn(&str) -> Option<(&str, &str)>;
    let splits: [Split; 2] =
        [|name| name.split_once(JOINTS), |name| name.rsplit_once(JOINTS).map(|(a, b)| (b, a))];
    let (role, rests) = splits.into_iter().find_map(|split| {
        let shared = role(split(names.first()?)?.0)?;
        let rest = |name: &String| {
            split(name)
                .filter(|(word, _)| role(word) == Some(shared))
                .map(|(_, rest)| rest.trim().to_owned())
        };
        Some((shared, names.iter().map(rest).collect::<Option<Vec<_>>>()?))
    })?;
    names.clone_from_slice(&rests);
    Some(role)
}
