//! Pairs a matrix's rows with its columns, by name where it has names.

use hardcase_core::text::{listed, quoted};
use hardcase_table::value::{Lookup, Value, counts_up, number};
use ndarray::{Array2, Axis};

use super::grid::Grid;
use super::names::{is_generated, strip_role};
use super::options::TrueClass;
use crate::Result;

/// Makes the matrix square, with row i and column i the class `row_names[i]`. Returns the axis of
/// the true class if the headings give it.
pub(super) fn pair(grid: &mut Grid) -> Result<Option<TrueClass>> {
    let row_role = grid.row_names.as_deref_mut().and_then(strip_role);
    let column_role = grid.column_names.as_deref_mut().and_then(strip_role);
    let rows_are_true = row_role.or(column_role.map(|is_true| !is_true)).or(grid.rows_are_true);

    let down = grid.row_names.take();
    let across = grid.column_names.take();
    let is_square = grid.entries.is_square();
    // A side that only counts 0, 1, … names nothing, unless the other side has one of its numbers.
    let yields = |side: &[String], other: &[String]| {
        let other = Lookup::new(other);
        is_square && counts_up(side) && side.iter().all(|name| other.find(name).is_none())
    };
    grid.row_names = match (down, across) {
        (down, Some(across)) if is_square && is_generated(&across) => {
            down.filter(|names| !counts_up(names))
        }
        (down, Some(across)) => match (down, without_r_prefix(across)) {
            (Some(down), across) if yields(&across, &down) => Some(down),
            (Some(down), across) if !yields(&down, &across) => Some(align(grid, down, across)?),
            (_, across) => Some(across),
        },
        (down, None) => down,
    };
    let (rows, columns) = grid.entries.dim();
    if rows != columns {
        let shape = format!("{rows} rows and {columns} columns of numbers");
        return Err(grid.error(format!("a noise matrix is square, but this has {shape}")));
    }
    grid.row_names.as_deref().map(|names| check_distinct(grid, names)).transpose()?;
    drop_absent_classes(grid);
    Ok(rows_are_true.map(|rows| if rows { TrueClass::Rows } else { TrueClass::Columns }))
}

/// R puts an X before each column name that is a number.
fn without_r_prefix(names: Vec<String>) -> Vec<String> {
    let bare = |name: &String| {
        name.strip_prefix('X').filter(|rest| number(rest).is_some()).map(String::from)
    };
    names.iter().map(bare).collect::<Option<_>>().unwrap_or(names)
}

/// Puts the columns in the order of the rows. A cross-tabulation leaves out what never occurs, so
/// one side may lack some of the other's classes.
fn align(grid: &mut Grid, down: Vec<String>, across: Vec<String>) -> Result<Vec<String>> {
    check_distinct(grid, &down)?;
    check_distinct(grid, &across)?;
    let classes = if across.len() > down.len() { &across } else { &down };
    let places = |names: &[String]| {
        let by_number = || Lookup::new(&numbers_in(classes)).find_all(&numbers_in(names));
        let found =
            Lookup::new(classes).find_all(names).or_else(|strays| by_number().map_err(|_| strays));
        found.map_err(|strays| {
            let strays = listed(strays);
            grid.error(format!(
                "the rows and the columns name different classes: {strays} on one side only"
            ))
        })
    };
    let rows = places(&down)?;
    let columns = places(&across)?;
    let mut entries = Array2::zeros((classes.len(), classes.len()));
    grid.entries.indexed_iter().for_each(|((i, j), &entry)| entries[[rows[i], columns[j]]] = entry);
    grid.entries = entries;
    Ok(classes.clone())
}

/// `Class 3` and `label_3` are both 3.
fn numbers_in(names: &[String]) -> Vec<&str> {
    let digits = names.iter().map(|name| name.trim_start_matches(|c: char| !c.is_ascii_digit()));
    let numbered = digits.clone().all(|digits| digits.parse::<u32>().is_ok());
    if numbered { digits.collect() } else { names.iter().map(|name| &**name).collect() }
}

fn check_distinct(grid: &Grid, names: &[String]) -> Result<()> {
    if names.iter().any(String::is_empty) {
        return Err(grid.error("a class has no name, though the others have"));
    }
    let mut sorted: Vec<_> = names.iter().map(|name| (Value::of(name), name)).collect();
    sorted.sort();
    match sorted.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(pair) => Err(grid.error(format!("two classes are called {}", quoted(pair[0].1)))),
        None => Ok(()),
    }
}

/// Drops the classes that are neither true nor observed. The others keep their names.
fn drop_absent_classes(grid: &mut Grid) {
    let weights = grid.entries.sum_axis(Axis(0)) + grid.entries.sum_axis(Axis(1));
    let (kept, absent): (Vec<_>, Vec<_>) =
        (0..weights.len()).partition(|&class| weights[class] > 0.0);
    if !absent.is_empty() {
        let names = listed(absent.iter().map(|&class| grid.class_name(class)));
        grid.notes.push(format!("skipped the classes that never occur: {names}"));
        grid.row_names = Some(kept.iter().map(|&class| grid.class_name(class)).collect());
        grid.entries = grid.entries.select(Axis(0), &kept).select(Axis(1), &kept);
    }
}
