//! The numbers of a saved matrix, and the headings around them.

use hardcase_core::text::{counted, quoted};
use hardcase_noise::NoiseMatrix;
use hardcase_table::value::{counts_up, number};
use ndarray::{Array2, Axis};

use super::names::{is_truth, same_classes};
use super::nested;
use super::options::{Headings, MatrixOptions};
use crate::csv::name_in_cell;
use crate::table::blocks::{Block, Blocks};
use crate::table::dialect::{Dialect, Row, usual_width};
use crate::table::layout::uncommented;
use crate::table::options::is_usual_gap;
use crate::table::records::{Records, word};
use crate::{Error, Input, Result, foreign, is_npy, read_npy};

/// Room for headings and totals around the largest matrix.
const MAX_SIDE: usize = NoiseMatrix::MAX_CLASSES + 2;

/// A matrix as it is written. Every entry is finite and not negative.
#[derive(Default)]
pub(super) struct Grid {
    pub(super) file: String,
    pub(super) entries: Array2<f64>,
    pub(super) row_names: Option<Vec<String>>,
    pub(super) column_names: Option<Vec<String>>,
    /// What the names of the axes say, if they have any.
    pub(super) rows_are_true: Option<bool>,
    pub(super) percent_signs: bool,
    pub(super) format: String,
    pub(super) notes: Vec<String>,
}

impl Grid {
    pub(super) fn read(input: Input, options: &MatrixOptions) -> Result<Self> {
        let mut grid = Self { file: input.name().into(), ..Self::default() };
        if is_npy(&input) {
            options.text.check_array(&input)?;
            grid.entries = read_npy(input)?;
            grid.format = "NumPy".into();
        } else {
            foreign::refuse(&input)?;
            grid.read_text(input, options)?;
        }
        grid.checked()
    }

    pub(super) fn of_array(entries: Array2<f64>, headings: Headings) -> Result<Self> {
        let Headings { rows, columns, titles } = headings;
        let fits = |names: &Option<Vec<String>>, count| {
            names.as_ref().is_none_or(|names| names.len() == count)
        };
        let is_named_throughout = fits(&rows, entries.nrows()) && fits(&columns, entries.ncols());
        let [of_rows, of_columns] = titles.map(|title| is_truth(&title?));
        let grid = Self {
            file: "the matrix".into(),
            entries,
            row_names: rows,
            column_names: columns,
            rows_are_true: of_rows.or(of_columns.map(|is_true| !is_true)),
            format: "in memory".into(),
            ..Self::default()
        };
        if is_named_throughout {
            grid.checked()
        } else {
            Err(grid.error("each row and column needs one name"))
        }
    }

    fn checked(mut self) -> Result<Self> {
        let bad = self.entries.indexed_iter().find(|(_, x)| !x.is_finite() || **x < 0.0);
        if let Some(((row, column), &value)) = bad {
            return Err(self.error(hardcase_noise::MatrixError::BadEntry { row, column, value }));
        }
        self.drop_totals();
        self.check_size(self.entries.nrows().max(self.entries.ncols()) + 2)?;
        Ok(self)
    }

    pub(super) fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(&self.file, cause)
    }

    pub(super) fn class_name(&self, class: usize) -> String {
        self.row_names.as_ref().map_or_else(|| class.to_string(), |names| names[class].clone())
    }

    fn check_size(&self, side: usize) -> Result<()> {
        let limit = NoiseMatrix::MAX_CLASSES;
        let cause = || format!("this is larger than a matrix of {limit} classes, the limit");
        if side > MAX_SIDE { Err(Error::limit(&self.file, cause())) } else { Ok(()) }
    }

    fn read_text(&mut self, input: Input, options: &MatrixOptions) -> Result<()> {
        let mut text = Block { text: String::new(), first_line: 1 };
        for block in Blocks::new(input, options.text.decoder()?) {
            let block = block?;
            // Allow for blank lines between the rows, and for entries of thirty characters.
            self.check_size((block.first_line / 3).max((text.text.len() / 30).isqrt()))?;
            text.text.push_str(&block.text);
        }
        if nested::is_nested(&text.text) {
            self.entries = nested::entries(&text.text).map_err(|cause| self.error(cause))?;
            self.format = "a nested list".into();
            return Ok(());
        }
        let (dialect, _) = Dialect::detect(&text, options.text.separator()?);
        let mut records = Records::new(&text, dialect.separator);
        let mut fields = Vec::new();
        let mut rows = Vec::new();
        while let Some(line) =
            records.read(&mut fields).map_err(|quote| quote.in_file(&self.file))?
        {
            rows.push(Row::new(line, &fields));
            self.check_size(rows.len().saturating_sub(20).max(rows[rows.len() - 1].cells.len()))?;
        }
        if rows.is_empty() {
            return Err(self.error("the file is empty"));
        }
        self.format = dialect.to_string();
        self.fill(dialect, &rows)
    }

    fn fill(&mut self, dialect: Dialect, rows: &[Row]) -> Result<()> {
        let Parts { header, body, indexed, width } = Parts::find(dialect, rows)
            .ok_or_else(|| self.error("there is no matrix of numbers here"))?;
        let skipped = rows.len() - body.len() - usize::from(header.is_some());
        if skipped > 0 {
            self.notes.push(format!("skipped {} above the matrix", counted(skipped, "line")));
        }
        let first = usize::from(indexed);
        let name = |cell: &str| name_in_cell(&word(cell));
        if let Some(header) = &header {
            let (corner, names) = header.split_at(header.len().saturating_sub(width - first));
            self.rows_are_true = rows_are_true(&corner.concat(), &rows[..rows.len() - body.len()]);
            self.column_names = Some(names.iter().copied().map(name).collect());
        }
        self.row_names = indexed.then(|| body.iter().map(|row| name(row.cell(0))).collect());

        let mut entries = Vec::new();
        for row in body {
            if row.cells.len() > width {
                let cause =
                    format!("the row has {} cells, where the others have {width}", row.cells.len());
                return Err(self.error(cause).at_line(row.line));
            }
            for column in 0..width - first {
                let cell = row.cell(first + column);
                self.percent_signs |= cell.ends_with('%');
                entries.push(entry(dialect, cell).filter(|&x| x >= 0.0).ok_or_else(|| {
                    let name = self.column_names.as_ref().and_then(|names| names.get(column));
                    let title = name.map_or_else(|| column.to_string(), |name| quoted(name));
                    self.error(not_an_entry(cell)).at_line(row.line).in_column(title)
                })?);
            }
        }
        self.entries = Array2::from_shape_vec((body.len(), width - first), entries)
            .expect("rows are complete");
        Ok(())
    }

    /// Drops a last row or column that is called a total, and is one.
    fn drop_totals(&mut self) {
        for (axis, names, noun) in
            [(Axis(0), &mut self.row_names, "row"), (Axis(1), &mut self.column_names, "column")]
        {
            let Some(names) = names else { continue };
            let Some(name) = names.last().map(|name| name.to_lowercase()) else { continue };
            let (rest, last) = self.entries.view().split_at(axis, names.len() - 1);
            let totals = last.index_axis(axis, 0);
            let adds_up = (rest.sum_axis(axis) - totals).abs().sum() <= 0.05 * totals.sum();
            if adds_up
                && (name.contains("total")
                    || ["all", "__all__", "sum", "support"].contains(&&*name))
            {
                self.notes.push(format!("skipped the {noun} of totals"));
                names.pop();
                self.entries.slice_axis_inplace(axis, (..-1).into());
            }
        }
    }
}

/// Which rows hold the entries, and whether names stand above and beside them.
struct Parts<'a> {
    /// Has `width` cells, or one fewer if the row names have no heading.
    header: Option<Vec<&'a str>>,
    body: &'a [Row<'a>],
    indexed: bool,
    width: usize,
}

impl<'a> Parts<'a> {
    /// Names that are words give themselves away. Those that are numbers show in the shape, which
    /// is then not square, or in a corner that is not a number.
    fn find(dialect: Dialect, rows: &'a [Row<'a>]) -> Option<Self> {
        let width = usual_width(rows);
        let is_entry = |cell: &str| entry(dialect, cell).is_some();
        let has_entries = |row: &Row| {
            let entries = row.cells.iter().skip(1).filter(|cell| is_entry(cell)).count();
            entries > 0 && 2 * entries + 1 >= width && row.cells.len() >= width
        };
        let (above, mut body) = rows.split_at(rows.iter().position(has_entries)?);
        let first_cells = |body: &[Row<'a>]| body.iter().map(|row| row.cell(0)).collect::<Vec<_>>();
        let named = |body: &[Row]| body.iter().all(|row| !is_entry(row.cell(0)));

        let top = uncommented(&body[0], dialect);
        let rest = &body[1..];
        let cornered = !is_entry(top[0])
            && (top[0].is_empty() && (named(rest) || counts_up(&top[1..]))
                || same_classes(&top[1..], &first_cells(rest)));
        let numbered = rest.len() == width && counts_up(&top);
        let header = if cornered || numbered {
            body = rest;
            Some(top)
        } else {
            let fits =
                |cells: &Vec<&str>| cells.len() > 1 && (width - 1..=width).contains(&cells.len());
            above.iter().rev().take(2).map(|row| uncommented(row, dialect)).find(fits)
        };
        let indexed = cornered
            || named(body)
            || header.as_ref().is_some_and(|header| header[0].is_empty())
            || body.len() + 1 == width && {
                let names = first_cells(body);
                let heading = header.as_deref().unwrap_or(&[]);
                counts_up(&names)
                    || same_classes(&heading[heading.len().saturating_sub(body.len())..], &names)
            };
        let header = header.filter(|header| indexed || header.len() == width);
        Some(Self { header, body, indexed, width })
    }
}

/// What the names of the axes say. The `corner` names the rows, unless a word stands alone under
/// it, as pandas prints a table. A word alone over the header names the columns, as R prints one.
fn rows_are_true(corner: &str, above_body: &[Row]) -> Option<bool> {
    let alone = |row: &Row| is_truth(&row.cells.join(" "));
    let mut upwards = above_body.iter().rev();
    let under_corner = upwards.next().and_then(alone);
    let in_corner = || is_truth(corner.split(['\\', '/']).next()?);
    under_corner
        .or_else(in_corner)
        .or_else(|| upwards.next().and_then(alone).map(|is_true| !is_true))
}

/// A number, a percentage or a fraction.
fn entry(dialect: Dialect, cell: &str) -> Option<f64> {
    dialect.number(cell.strip_suffix('%').unwrap_or(cell)).or_else(|| {
        let (part, whole) = cell.split_once('/')?;
        Some(number(part.trim())? / number(whole.trim())?).filter(|x| x.is_finite())
    })
}

fn not_an_entry(cell: &str) -> String {
    match cell {
        "" => "the cell is empty; write 0 if that is meant".into(),
        _ if is_usual_gap(cell) => format!("a value is missing (the cell is {})", quoted(cell)),
        _ => format!(
            "{} is not a count, a percentage or a probability (write no thousands separators)",
            quoted(cell)
        ),
    }
}
