//! Base distributions in a file.

use hardcase_core::text::{counted, printable};
use hardcase_gaussian::Construction;
use hardcase_table::Reading;

use crate::{Input, Result};

/// Reads a [`Construction`] from JSON. Its mathematics is checked where it is used.
///
/// # Errors
/// If the file is not JSON of that shape. A key that is not known is refused.
pub fn read_construction(input: Input) -> Result<(Construction, Reading)> {
    let file = input.name().to_owned();
    let construction: Construction =
        serde_json::from_str(&input.into_text()?).map_err(|cause| {
            let cause =
                format!("these are not base distributions: {}", printable(&cause.to_string()));
            crate::Error::of_file(&file, cause)
        })?;
    let Construction { shared, classes } = &construction;
    let pieces = counted(shared.len() + classes.concat().len(), "piece");
    let summary = match classes.len() {
        0 => format!("one unlabelled distribution of {pieces}"),
        count => format!("{} of {pieces} in all", counted(count, "base distribution")),
    };
    Ok((construction, Reading::new(file, summary)))
}
