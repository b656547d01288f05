//! The one table reader.
//!
//! Text passes through `blocks` and `records`; `dialect` and `layout` decide from the first rows
//! how it is written; `delimited` fills the cells. `column` then decides what each column holds,
//! and `categorical` and `numeric` turn the result into what a learner takes.

mod blocks;
mod categorical;
mod cells;
mod column;
mod delimited;
mod dialect;
mod editor;
mod header;
mod labels;
mod layout;
mod numeric;
mod records;
mod value;

use ndarray::{Array2, Axis};

pub use categorical::{Categorical, Encoding};
pub(crate) use cells::make_room;
pub use editor::LabelEditor;
pub use header::Columns;
pub use labels::Labels;
pub use numeric::{Numeric, NumericEncoding};
// What the reader of noise matrices shares.
#[cfg(feature = "multiclass")]
pub(crate) use {
    blocks::{Block, Blocks},
    dialect::{Dialect, Row, finite, usual_width},
    layout::uncommented,
    records::Records,
    value::{Value, folded, is_missing, word},
};

use crate::text::{counted, listed};
use crate::{Error, Input, Reading, Result, is_npy, read_npy};
use cells::Words;
use column::Column;
use delimited::{Body, Delimited};
use header::{Header, Roles, Schema};

/// The most cells that a table may have: 16 GiB in memory.
pub(crate) const MAX_CELLS: usize = 1 << 31;
/// The most columns that a table may have.
pub(crate) const MAX_COLUMNS: usize = 1 << 21;

/// A labelled table, from delimited text, a `.npy` array or a data set's split folder.
///
/// ```
/// use hardcase_io::{Columns, Input, Table};
///
/// let text = "Survey\n\nsize;smokes;class\n1,5;yes;ill\n2,5;NO;well\n";
/// let table = Table::read(Input::from_bytes("survey.csv", text)?, &Columns::default())?;
/// assert_eq!(table.labels().classes(), ["ill", "well"]);
///
/// let data = table.categorical()?;
/// assert_eq!(data.encoding.names(), ["size", "smokes"]);
/// assert_eq!(data.encoding.levels(0), ["1.5", "2.5"]);
/// # Ok::<(), hardcase_io::Error>(())
/// ```
#[derive(Debug)]
pub struct Table {
    frame: Frame,
    schema: Schema,
    labels: Labels,
}

impl Table {
    /// Reads the table, and splits the labels from the features.
    pub fn read(input: Input, columns: &Columns) -> Result<Self> {
        let expected: Vec<_> = columns.label.iter().chain(&columns.ignore).map(|s| &**s).collect();
        let mut frame = Frame::read(input, &expected, |header| header.select(columns))?;
        let schema = Schema::new(&frame.header, &frame.selection)?;
        if schema.features.is_empty() {
            return Err(frame.header.error("the table has labels, but no feature columns"));
        }
        let labels = frame.labels(0)?;
        let kept =
            |at: &usize| *at == schema.label || frame.selection.features.binary_search(at).is_ok();
        let ignored = (0..schema.width).filter(|at| !kept(at)).map(|at| frame.header.title(at));
        let ignored: Vec<_> = ignored.collect();
        if !ignored.is_empty() {
            frame.reading.note(format!("ignored {}", ignored.join(", ")));
        }
        Ok(Self { frame, schema, labels })
    }

    /// The label of every row.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// How the file was read.
    pub fn reading(&self) -> &Reading {
        &self.frame.reading
    }
}

/// The selected columns of a file, before anything is made of them.
#[derive(Debug)]
struct Frame {
    header: Header,
    selection: Roles,
    features: Array2<f64>,
    labels: Array2<f64>,
    words: Words,
    /// Whether each feature holds a word. One that does not needs no search down its column.
    has_words: Vec<bool>,
    lines: Vec<u32>,
    reading: Reading,
}

impl Frame {
    fn read(
        input: Input,
        expected: &[&str],
        select: impl FnOnce(&Header) -> Result<Roles>,
    ) -> Result<Self> {
        if is_npy(&input) || input.labels.is_some() {
            return Self::read_array(input, select);
        }
        let (text, blocks) = Delimited::open(input, expected)?;
        let selection = select(&text.layout.header)?;
        let body = text.read(blocks, &selection)?;
        Self::from_text(&text, selection, body)
    }

    fn from_text(text: &Delimited, selection: Roles, body: Body) -> Result<Self> {
        let header = text.layout.header.clone();
        let titled = if header.names.is_some() { "a header" } else { "no header" };
        let format = format!("{}, {titled}", text.dialect);
        let mut frame = Self::new(header, selection, body.lines.len(), body, &format)?;
        text.layout.notes.iter().for_each(|note| frame.reading.note(note));
        Ok(frame)
    }

    fn read_array(mut input: Input, select: impl FnOnce(&Header) -> Result<Roles>) -> Result<Self> {
        let (file, beside) = (input.name().to_owned(), input.labels.take());
        let array = read_npy(input)?;
        let (rows, width) = array.dim();
        let mut header = Header::unnamed(&file, width + usize::from(beside.is_some()));
        header.label_is_last = beside.is_some();
        let selection = select(&header)?;

        let mut last = Array2::zeros((rows, 0));
        if let Some(path) = beside.filter(|_| selection.all().any(|column| column == width)) {
            last = read_npy(Input::open(&path)?)?;
            if last.dim() != (rows, 1) {
                let cause = format!("its shape is {:?}, but x.npy needs {rows} labels", last.dim());
                return Err(Error::new(path.display(), cause));
            }
        }
        let gather = |columns: &[usize]| {
            let mut cells = Vec::new();
            make_room(&mut cells, rows * columns.len()).map_err(|cause| header.error(cause))?;
            for (row, last) in array.rows().into_iter().zip(last.rows()) {
                cells.extend(columns.iter().map(|&at| *row.get(at).unwrap_or_else(|| &last[0])));
            }
            Ok(cells)
        };
        let mut body = Body { labels: gather(&selection.labels)?, ..Body::default() };
        body.features = match selection.features.iter().copied().eq(0..width) {
            true => array.into_raw_vec_and_offset().0,
            false => gather(&selection.features)?,
        };
        for cell in body.features.iter_mut().chain(&mut body.labels).filter(|x| !x.is_finite()) {
            *cell = body.words.cell(&cell.to_string());
        }
        Self::new(header, selection, rows, body, "NumPy")
    }

    fn new(
        header: Header,
        selection: Roles,
        rows: usize,
        body: Body,
        format: &str,
    ) -> Result<Self> {
        if rows == 0 {
            return Err(header.error("the table has a header, but no rows"));
        }
        let mut has_words = vec![false; selection.features.len()];
        for row in body.features.chunks_exact(has_words.len().max(1)) {
            has_words.iter_mut().zip(row).for_each(|(found, cell)| *found |= cell.is_nan());
        }
        let shaped = |cells: Vec<f64>| {
            Array2::from_shape_vec((rows, cells.len() / rows), cells).expect("rows are complete")
        };
        let (rows, columns) = (counted(rows, "row"), counted(header.width, "column"));
        Ok(Self {
            reading: Reading::new(&header.file, format!("{rows}, {columns} ({format})")),
            has_words,
            features: shaped(body.features),
            labels: shaped(body.labels),
            words: body.words,
            lines: body.lines,
            header,
            selection,
        })
    }

    /// Reads the features of a saved model from another table.
    fn read_again(input: Input, schema: &Schema) -> Result<Self> {
        let names = schema.features.iter().filter(|_| schema.named).take(8);
        let expected: Vec<_> = names.map(|(name, _)| &**name).collect();
        let mut frame = Self::read(input, &expected, |header| {
            Ok(Roles { features: schema.locate(header)?, labels: Vec::new() })
        })?;
        if schema.named != frame.header.names.is_some() {
            let lacking = if schema.named { "this table" } else { "the training table" };
            frame.reading.note(format!("columns are taken in order, since {lacking} has no names"));
        }
        Ok(frame)
    }

    fn feature(&self, index: usize) -> Column<'_> {
        let cells = self.features.index_axis(Axis(1), index);
        Column {
            frame: self,
            position: self.selection.features[index],
            cells,
            has_words: self.has_words[index],
        }
    }

    /// The label column `index`, which is also noted in the reading.
    fn labels(&mut self, index: usize) -> Result<Labels> {
        let position = self.selection.labels[index];
        let cells = self.labels.index_axis(Axis(1), index);
        let labels = Labels::new(&Column { frame: self, position, cells, has_words: true })?;
        let (title, classes) = (self.header.title(position), labels.classes());
        let count = counted(classes.len(), "class");
        self.reading.note(format!("labels from column {title}, with {count}: {}", listed(classes)));
        Ok(labels)
    }
}
