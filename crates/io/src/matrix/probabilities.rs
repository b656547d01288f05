//! A classifier's probability of each class in each row, as people save them.

use hardcase_core::text::{counted, quoted};
use hardcase_table::Reading;
use ndarray::{Array2, s};

use crate::csv::name_in_cell;
use crate::limits::check_size;
use crate::table::blocks::Blocks;
use crate::table::dialect::{Dialect, Row};
use crate::table::layout::uncommented;
use crate::table::options::is_usual_gap;
use crate::table::records::{Records, content, word};
use crate::{Error, Input, Result, foreign, is_npy, read_npy};

/// What pandas, R, readr and polars call a column of row names.
const INDEX_HEADINGS: [&str; 4] = ["", "Unnamed: 0", "...1", "index"];

/// A row of probabilities for each row of a table, and a column for each class.
///
/// ```
/// use hardcase_io::{Input, Probabilities};
///
/// let input = Input::from_bytes("folds.csv", ",dog,cat\n0,0.9,0.1\n1,0.25,0.75\n")?;
/// let read = Probabilities::read(input, &[2])?;
/// assert_eq!(read.names.unwrap(), ["dog", "cat"]);
/// assert_eq!(read.values, ndarray::array![[0.9, 0.1], [0.25, 0.75]]);
/// # Ok::<(), hardcase_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Probabilities {
    /// The numbers, which nothing has checked. A gap is NaN.
    pub values: Array2<f64>,
    /// The heading of each column, if they have any.
    pub names: Option<Vec<String>>,
    /// How they were read.
    pub reading: Reading,
}

impl Probabilities {
    /// Probabilities in memory. Without `names`, the columns are the classes in sorted order.
    pub fn new(values: Array2<f64>, names: Option<Vec<String>>) -> Self {
        let reading = Reading::in_memory(size(&values));
        Self { values, names, reading }
    }

    /// Reads a `.npy` array, or delimited text with or without a header and row names.
    ///
    /// The header `0,1` is also a row of probabilities. The numbers of rows that the caller would
    /// accept, its `lengths`, tell the two apart.
    ///
    /// # Errors
    /// If the file is malformed, a cell is a word, or `lengths` leaves the first row in doubt.
    pub fn read(input: Input, lengths: &[usize]) -> Result<Self> {
        let file = input.name().to_owned();
        if is_npy(&input) {
            let values = read_npy(input)?;
            let reading = Reading::new(file, format!("{} (NumPy)", size(&values)));
            return Ok(Self { values, names: None, reading });
        }
        let text = Text::read(input)?;
        let Text { dialect, top, cells, .. } = &text;
        let width = cells.ncols();
        let has_header = text.has_header(lengths).ok_or_else(|| {
            Error::new(&file, "the first row may be the classes' names, or their probabilities")
        })?;
        let body = cells.slice(s![usize::from(has_header).., ..]);
        let is_headed_as_index =
            top.len() < width || has_header && INDEX_HEADINGS.contains(&&*top[0]);
        let first = usize::from(width > 1 && (is_headed_as_index || text.has_spare_column()));
        if let Some((line, cell)) = text.words[first..].iter().flatten().min() {
            let cause = format!("{} is not a probability", quoted(cell));
            return Err(Error::new(&file, cause).at_line(*line));
        }

        let values = body.slice(s![.., first..]).to_owned();
        let name = |cell: &String| name_in_cell(&word(cell));
        let names =
            has_header.then(|| top[top.len() - values.ncols()..].iter().map(name).collect());
        let titled = if has_header { "a header" } else { "no header" };
        let mut reading = Reading::new(file, format!("{} ({dialect}, {titled})", size(&values)));
        if first > 0 {
            reading.note("skipped the first column, which holds row names");
        }
        Ok(Self { values, names, reading })
    }
}

fn size(values: &Array2<f64>) -> String {
    let (rows, columns) = values.dim();
    format!("probabilities in {} and {}", counted(rows, "row"), counted(columns, "column"))
}

/// Delimited text, before its header and row names are known.
struct Text {
    dialect: Dialect,
    /// The first row as it is written. As R writes a header, it may lack the first cell.
    top: Vec<String>,
    /// Every row, with NaN for what is no number.
    cells: Array2<f64>,
    /// In each column, the first word below the top, and its line.
    words: Vec<Option<(usize, String)>>,
}

impl Text {
    fn read(input: Input) -> Result<Self> {
        foreign::refuse(&input)?;
        let file = input.name().to_owned();
        let mut blocks = Blocks::new(input, None);
        let head = blocks.head(0)?;
        let (dialect, rows) = Dialect::detect(&head, None);
        let [top, second, ..] = &rows[..] else {
            return Err(Error::new(&file, "this needs a row of probabilities for each label"));
        };
        let top_line = top.line;
        let top: Vec<_> = uncommented(top, dialect).into_iter().map(String::from).collect();
        let width = if second.cells.len() == top.len() + 1 { top.len() + 1 } else { top.len() };

        let mut cells = vec![f64::NAN; width - top.len()];
        cells.extend(top.iter().map(|cell| dialect.number(cell).unwrap_or(f64::NAN)));
        let mut words = vec![None; width];
        for block in std::iter::once(Ok(head)).chain(blocks) {
            let block = block?;
            let mut records = Records::new(&block, dialect.separator).keeping_empty(true);
            let mut fields = Vec::new();
            while let Some(line) = records.read(&mut fields).map_err(|at| at.in_file(&file))? {
                let filled = || Row::new(line, &fields).cells.len();
                if line <= top_line || fields.len() <= 1 && filled() == 0 {
                    continue;
                }
                if fields.len() < width || fields.len() > width && filled() > width {
                    let found = counted(fields.len(), "cell");
                    let cause = format!("the row has {found}, where the first has {}", top.len());
                    return Err(Error::new(&file, cause).at_line(line));
                }
                for (field, word) in fields.iter().zip(&mut words) {
                    let number = dialect.number(field);
                    if number.is_none() && word.is_none() && !is_usual_gap(content(field)) {
                        *word = Some((line, content(field).to_owned()));
                    }
                    cells.push(number.unwrap_or(f64::NAN));
                }
            }
            check_size(&file, cells.len() / width, width)?;
        }
        let cells = Array2::from_shape_vec((cells.len() / width, width), cells);
        Ok(Self { dialect, top, cells: cells.expect("rows are complete"), words })
    }

    /// `None` if the top row is 0 and 1, and either reading gives one of the `lengths`.
    fn has_header(&self, lengths: &[usize]) -> Option<bool> {
        let first = usize::from(self.has_spare_column());
        let top = self.cells.slice(s![0, first..]);
        let is_gap = self.top.iter().skip(first).all(|cell| is_usual_gap(cell));
        // A gap above nothing but gaps is an empty column, and no sign of a header.
        let is_empty = |at: usize| {
            self.top.get(at).is_some_and(|cell| is_usual_gap(cell))
                && self.words[at].is_none()
                && self.cells.column(at).iter().all(|p| p.is_nan())
        };
        let is_data = |(at, p)| (0.0..=1.0).contains(p) || is_empty(at);
        if !is_gap && !(first..).zip(top).all(is_data) {
            return Some(true);
        }
        if !matches!(top.to_vec()[..], [0.0, 1.0] | [1.0, 0.0] | [0.0] | [1.0]) {
            return Some(false);
        }
        match [1, 0].map(|header| lengths.contains(&(self.cells.nrows() - header))) {
            [true, true] => None,
            [with_header, _] => Some(with_header),
        }
    }

    /// Whether the first column is not needed for rows to sum to 1, and holds more than probabilities.
    fn has_spare_column(&self) -> bool {
        let is_whole = |row: ndarray::ArrayView1<f64>| (row.slice(s![1..]).sum() - 1.0).abs() < 0.1;
        let body = self.cells.slice(s![1.., ..]);
        (self.words[0].is_some() || body.column(0).iter().any(|&x| x > 1.5))
            && (body.ncols() == 2 && body.column(1).iter().all(|&p| p <= 1.0 || p.is_nan())
                || 2 * body.rows().into_iter().filter(|&row| is_whole(row)).count() > body.nrows())
    }
}
