//! What the columns of PLINK's `.raw` files mean.

use hardcase_table::{Column, Header};

/// The columns that open the file. The first four identify a person and their parents.
const FIXED: [&str; 6] = ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"];
const PHENOTYPE: usize = 5;

fn is_plink(header: &Header) -> bool {
    header.names().and_then(<[String]>::first_chunk::<6>).is_some_and(|names| *names == FIXED)
}

/// `header`, with the label and the identifiers marked if it is PLINK's.
pub(super) fn with_roles(header: Header) -> Header {
    if is_plink(&header) { header.with_roles(PHENOTYPE, vec![0, 1, 2, 3]) } else { header }
}

/// The `column` at `position`, without the marks of an unknown phenotype if it is that column.
///
/// The mark is −9. Where controls are 1 and cases 2 it is also 0, unless the user `stated` the marks.
pub(super) fn known(header: &Header, position: usize, column: Column, stated: bool) -> Column {
    if position != PHENOTYPE || !is_plink(header) {
        return column;
    }
    let column = column.without_numbers(&[-9.0]);
    let is_case_control = !stated && *column.distinct().0.spellings() == ["0", "1", "2"];
    if is_case_control { column.without_numbers(&[0.0]) } else { column }
}
