//! The one reader of tables, matrices and probabilities.
//!
//! Text passes through `blocks` and `records`. From the first rows, `dialect` and `layout` infer
//! whatever `options` leaves open, and `delimited` then reads strictly. `array` reads NumPy's
//! arrays. Both hand their cells to `growing`, which collects them by column. `sheet` turns
//! the columns of a matrix, or of probabilities, into an array.

mod array;
mod blocks;
mod delimited;
mod dialect;
mod editor;
mod growing;
mod layout;
mod options;
mod plink;
mod records;
#[cfg(feature = "multiclass")]
mod sheet;
mod transpose;

use hardcase_table::{ColumnSource, Frame, Request};

pub use editor::LabelEditor;
pub use options::TableOptions;
#[cfg(feature = "multiclass")]
pub(crate) use sheet::{CORNER, Sheet};

use crate::{Input, is_npy};
use delimited::Delimited;

/// A table in delimited text, a `.npy` array or a data set's split folder, with what the user says
/// of how it is written. An [`Input`] alone is read with every part inferred.
///
/// ```
/// use hardcase_io::{Columns, Input, Table, TableFile, TableOptions};
///
/// let input = Input::from_bytes("survey.txt", "1,5:yes:ill\n-9:NO:well\n")?;
/// let options = TableOptions { delimiter: Some(':'), missing: vec!["-9".into()], ..Default::default() };
/// let columns = Columns { label: Some("last".into()), ..Columns::default() };
///
/// let table = Table::read(TableFile { input, options }, &columns)?;
/// assert_eq!(table.labels().classes(), ["ill", "well"]);
/// assert_eq!(table.features()[0].few_numbers(), Some(&[1.5][..]));
/// # Ok::<(), hardcase_io::Error>(())
/// ```
pub struct TableFile {
    /// The bytes.
    pub input: Input,
    /// How they are written.
    pub options: TableOptions,
}

impl From<Input> for TableFile {
    fn from(input: Input) -> Self {
        Self { input, options: TableOptions::default() }
    }
}

impl ColumnSource for TableFile {
    fn read(self, request: &Request) -> hardcase_core::Result<Frame> {
        let Self { input, mut options } = self;
        let is_array = is_npy(&input) || input.labels.is_some();
        if options.missing.is_empty() {
            let applies = |mark: &&String| !is_array || mark.parse::<f64>().is_ok();
            options.missing = request.missing.iter().filter(applies).cloned().collect();
        }
        let frame = if is_array {
            array::read(input, &options, request)?
        } else {
            let (text, blocks) = Delimited::open(input, &options, request, false)?;
            text.read(blocks)?
        };
        Ok(Frame { header: frame.header.with_missing(&options.missing), ..frame })
    }
}

impl ColumnSource for Input {
    fn read(self, request: &Request) -> hardcase_core::Result<Frame> {
        TableFile::from(self).read(request)
    }
}
