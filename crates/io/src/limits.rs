//! The largest table or array that is read.

use crate::{Error, Result};

const MAX_CELLS: usize = 1 << 31;
const MAX_COLUMNS: usize = 1 << 21;

/// Refuses a table of this size if it is past the limits.
pub(crate) fn check_size(file: &str, rows: usize, columns: usize) -> Result<()> {
    if rows.saturating_mul(columns) <= MAX_CELLS && columns <= MAX_COLUMNS {
        return Ok(());
    }
    let limits = format!("the limits are {MAX_CELLS} cells and {MAX_COLUMNS} columns");
    Err(Error::limit(format!("the table reaches {rows} × {columns} cells; {limits}")).in_file(file))
}

/// The error for memory that could not be reserved.
pub(crate) fn out_of_memory(file: &str) -> Error {
    Error::limit("the table does not fit in this machine's memory").in_file(file)
}
