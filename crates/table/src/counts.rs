//! Tables of counts, in which each row stands for several observations.

use hardcase_core::text::quoted;
use hardcase_core::{Error, Result, check_memory};

use crate::{Column, row_ids};

/// The most observations that the counts may add up to. Each becomes a row, and a search takes no more.
const MAX_OBSERVATIONS: f64 = (1 << 28) as f64;
/// The names that R, pandas, dplyr and SAS give to a column of counts.
const USUAL_NAMES: [&str; 6] = ["freq", "frequency", "count", "counts", "n", "size"];

/// How many observations each row stands for, in a table of so many `columns`.
pub(crate) fn of_column(column: &Column, columns: usize) -> Result<Vec<usize>> {
    let numbers = column.numbers()?;
    if let Some(row) = numbers.iter().position(|&x| !is_count(x)) {
        let cause = match numbers[row] {
            x if x.is_nan() => "a count is missing".into(),
            x => format!("{x} is not a count, which is a whole number from 0 up"),
        };
        return Err(Error::data(cause).at_row(row));
    }
    let total: f64 = numbers.iter().sum();
    if total > MAX_OBSERVATIONS {
        return Err(Error::limit(format!("the counts add up to {total}, and the limit is 2²⁸")));
    }
    // Beside its cells, a row has a few words for its origin, its class and the job's own use.
    check_memory(total * (8 * columns + 48) as f64, "the counted rows")?;
    Ok(numbers.iter().map(|&count| count as usize).collect())
}

fn is_count(number: f64) -> bool {
    number >= 0.0 && number.fract() == 0.0
}

/// Refuses the column at `index` if it holds the counts of a table that lists each combination of the
/// other `columns` once. Taken for a feature, it would leave each class equally common everywhere.
pub(crate) fn check_not_counts(columns: &[Column], index: usize) -> Result<()> {
    let (column, rows) = (&columns[index], columns[index].rows());
    if column.is_declared()
        || !USUAL_NAMES.iter().any(|name| name.eq_ignore_ascii_case(column.name()))
        || !column.numbers().is_ok_and(|numbers| numbers.iter().all(|&x| is_count(x)))
    {
        return Ok(());
    }
    let others = || columns[..index].iter().chain(&columns[index + 1..]);
    let values = || others().map(|other| other.distinct().0.count());
    // Rows that were drawn at random from so few combinations would hardly all differ.
    let are_few = values().all(|count| 2 * count <= rows)
        && values().map(|count| count as f64).product::<f64>() <= (rows as f64).powi(2) / 4.0;
    if !are_few || !row_ids(rows, others()).into_iter().eq(0..rows as u32) {
        return Ok(());
    }
    let cause = "this looks like a table of counts, with each combination of the other columns \
                 once; if the column is a feature, rename it";
    let effect = format!("{} takes each row for that many observations", quoted(column.name()));
    Err(Error::data(cause).with_hint("count", effect))
}
