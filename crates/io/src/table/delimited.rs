//! Reads the rows of a delimited table, a few blocks at a time on all threads.

use hardcase_core::Control;
use hardcase_core::text::{counted, quoted};
use hardcase_table::value::{FIRST_INEXACT, is_usual_gap, number, whole};
use hardcase_table::{Column, Frame, Reading, Request, Role, Wanted};
use rayon::prelude::*;

use super::blocks::{Block, Blocks, count_lines, not_in_encoding};
use super::dialect::{Dialect, Row, usual_width};
use super::growing::{Growing, Words};
use super::layout::Layout;
use super::options::TableOptions;
use super::plink;
use super::records::{Records, content, word};
use crate::csv::name_in_cell;
use crate::limits::{check_size, out_of_memory};
use crate::{Error, Input, Result, foreign};

/// The most blocks that are parsed at once, which bounds the memory on top of the columns.
const MAX_WAVE: usize = 16;

/// A delimited table whose layout is known, and whose columns are chosen.
pub(super) struct Delimited<'a> {
    file: String,
    pub(super) dialect: Dialect,
    pub(super) wanted: Vec<Wanted>,
    /// The position of each wanted column, and whether its numbers are kept as they are spelled.
    /// Otherwise they are parsed as they are read, which is much faster.
    parsed: Vec<(usize, bool)>,
    pub(super) layout: Layout,
    /// Whether a number in the first rows is written as a percentage.
    #[cfg_attr(not(feature = "multiclass"), allow(dead_code, reason = "only a matrix reads it"))]
    pub(super) has_percent_signs: bool,
    options: &'a TableOptions,
    empty_rows: bool,
    size: Option<u64>,
    control: Control,
}

/// The wanted cells of one block, row by row.
#[derive(Default)]
struct Part {
    cells: Vec<f64>,
    words: Words,
    /// The line on which each row starts.
    lines: Vec<u32>,
}

impl<'a> Delimited<'a> {
    /// Finds the layout, and returns it with all the blocks of the file. A file that `is_grid` holds
    /// a matrix or probabilities.
    pub(super) fn open(
        input: Input,
        options: &'a TableOptions,
        request: &Request,
        is_grid: bool,
    ) -> Result<(Self, impl Iterator<Item = Result<Block>> + use<>)> {
        foreign::refuse(&input)?;
        let file = input.name().to_owned();
        let size = input.size;
        let mut blocks = Blocks::new(input, options.decoder()?);
        let skip = options.skip.unwrap_or(0);
        let head = blocks.head(skip)?;
        let (text, first_line) = head.below(skip);
        let top = Block { text: text.into(), first_line };
        let (mut dialect, mut rows) = Dialect::detect(&top, options.separator()?, is_grid);
        // A lone column may have spaces or decimal commas in its cells, but has one name.
        let has_a_name = |row: &Row| row.cells.iter().any(|cell| request.expected.contains(cell));
        let is_one_name = |row: &Row| row.fields == 1 && has_a_name(row);
        if options.delimiter.is_none()
            && rows.first().is_some_and(is_one_name)
            && usual_width(&rows) > 1
            && !rows[1..].iter().any(has_a_name)
        {
            (dialect, rows) = Dialect::detect(&top, Some(b'\t'), is_grid);
        }
        if rows.iter().flat_map(|row| &row.cells).any(|cell| cell.contains('\0')) {
            return Err(not_in_encoding(&file, encoding_rs::UTF_8));
        }
        if rows.is_empty() {
            let mut records = Records::new(&top, dialect.separator);
            records.read(&mut Vec::new()).map_err(|quote| quote.in_file(&file))?;
        }
        let mut layout = Layout::detect(&file, dialect, &rows, options, request.expected)?;
        layout.header = plink::with_roles(layout.header);
        let wanted = (request.choose)(&layout.header)?;

        let data = || rows.iter().filter(|row| row.line >= layout.first_line);
        let is_spelled = |cell: &str| match dialect.number(cell) {
            Some(_) => matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]),
            None => !is_usual_gap(cell) && !options.is_missing(cell),
        };
        let is_text = |column: &Wanted| {
            let at = column.position + usize::from(layout.indexed);
            column.as_text() || data().any(|row| is_spelled(row.cell(at)))
        };
        let text = Self {
            parsed: wanted.iter().map(|column| (column.position, is_text(column))).collect(),
            has_percent_signs: data()
                .any(|row| row.cells.iter().skip(1).any(|cell| cell.ends_with('%'))),
            empty_rows: request.empty_rows,
            control: request.control.clone(),
            file,
            dialect,
            wanted,
            layout,
            options,
            size,
        };
        Ok((text, std::iter::once(Ok(head)).chain(blocks)))
    }

    /// Calls `visit` with the line and the fields of each data row, less its row name.
    pub(super) fn for_each_row<'b>(
        &self,
        block: &'b Block,
        mut visit: impl FnMut(usize, &[&'b str]),
    ) -> Result<()> {
        let Layout { header, indexed, first_line, .. } = &self.layout;
        let start = usize::from(*indexed);
        let end = start + header.width();
        let skip = self.options.skip.unwrap_or(0);
        let mut records =
            Records::below(block, skip, self.dialect.separator).keeping_empty(self.empty_rows);
        let mut fields = Vec::new();
        let is_empty = |fields: &[&str]| fields.iter().all(|field| content(field).is_empty());
        // Blank lines are no rows, unless there is one column and something follows them.
        let last_line = match end {
            1 => block.first_line + count_lines(block.text.trim_end().as_bytes()),
            _ => usize::MAX,
        };
        while let Some(line) = records.read(&mut fields).map_err(|at| at.in_file(&self.file))? {
            if line < *first_line || (fields.len() < end || line > last_line) && is_empty(&fields) {
                continue;
            }
            if fields.len() < end || !is_empty(&fields[end..]) {
                let found = counted(fields.len(), "cell");
                let cause =
                    format!("the row has {found}, where the table has {}", counted(end, "column"));
                let error = Error::of_file(&self.file, cause).at_line(line);
                return Err(match fields.len().checked_sub(start) {
                    Some(absent) if absent < header.width() => {
                        error.in_column(header.title(absent))
                    }
                    _ => error,
                });
            }
            let row = &fields[start..end];
            let is_header = |names: &[String]| row.iter().zip(names).all(|(a, b)| content(a) == b);
            if self.layout.has_worded_header && header.names().is_some_and(is_header) {
                let cause =
                    "the header is repeated here, as if files were joined; remove this line";
                return Err(Error::of_file(&self.file, cause).at_line(line));
            }
            visit(line, row);
        }
        Ok(())
    }

    pub(super) fn read(&self, blocks: impl Iterator<Item = Result<Block>> + Send) -> Result<Frame> {
        // From outside the pool, each wave would put the caller to sleep twice and wake it again.
        rayon::scope(|_| self.read_in_waves(blocks))
    }

    fn read_in_waves(&self, mut blocks: impl Iterator<Item = Result<Block>>) -> Result<Frame> {
        let mut columns = vec![Growing::default(); self.wanted.len()];
        let mut words = Words::default();
        let mut lines = Vec::new();
        let mut bytes_read = 0;
        loop {
            self.control.check()?;
            let wave = blocks.by_ref().take(MAX_WAVE.min(2 * rayon::current_num_threads()));
            let wave: Vec<_> = wave.collect::<Result<_>>()?;
            if wave.is_empty() {
                break;
            }
            bytes_read += wave.iter().map(|block| block.text.len()).sum::<usize>();
            let last_size = wave[wave.len() - 1].text.len() as f64;
            let mut rows_per_byte = 0.0;
            let mut parts = Vec::new();
            for part in wave.into_par_iter().map(|block| self.parse(&block)).collect::<Vec<_>>() {
                let mut part = part?;
                words.absorb(part.words, &mut part.cells, word);
                // The last block is the best guide, since the first also holds the header.
                rows_per_byte = part.lines.len() as f64 / last_size;
                lines.extend(part.lines);
                parts.push(part.cells);
            }
            check_size(&self.file, lines.len(), self.wanted.len().max(1))?;
            let expected_rows = lines.len() + self.rows_to_come(bytes_read, rows_per_byte);
            Growing::extend_all(&mut columns, &parts, expected_rows)
                .map_err(|_| out_of_memory(&self.file))?;
        }
        self.finish(columns, &words, lines)
    }

    /// A little more than the rows that are still to come, or 0 if the file's size is unknown.
    fn rows_to_come(&self, bytes_read: usize, rows_per_byte: f64) -> usize {
        let bytes_left = self.size.unwrap_or(0).saturating_sub(bytes_read as u64);
        (bytes_left as f64 * rows_per_byte * 1.02) as usize
    }

    fn parse(&self, block: &Block) -> Result<Part> {
        let mut part = Part::default();
        self.for_each_row(block, |line, fields| {
            let Part { cells, words, lines } = &mut part;
            cells.extend(self.parsed.iter().map(|&(position, is_text)| {
                let field = fields[position];
                match if is_text { None } else { self.dialect.number(field) } {
                    Some(number) if number.abs() < FIRST_INEXACT => number,
                    number => unusual_cell(field, number, words),
                }
            }));
            lines.push(u32::try_from(line).unwrap_or(u32::MAX));
        })?;
        Ok(part)
    }

    fn finish(&self, columns: Vec<Growing>, words: &Words, lines: Vec<u32>) -> Result<Frame> {
        let header = self.layout.header.clone();
        if lines.is_empty() {
            return Err(Error::of_file(&self.file, "the table has a header, but no rows"));
        }
        let finish = |(column, wanted): (Growing, &Wanted)| {
            self.control.check()?;
            self.column(column, words, *wanted, &lines)
        };
        let columns: Vec<Result<_>> =
            columns.into_par_iter().zip(&self.wanted).map(finish).collect();
        let columns = columns.into_iter().collect::<Result<_>>()?;

        let size =
            format!("{}, {}", counted(lines.len(), "row"), counted(header.width(), "column"));
        let titled = if header.names().is_some() { "a header" } else { "no header" };
        let mut reading = Reading::new(&self.file, format!("{size} ({}, {titled})", self.dialect));
        self.layout.notes.iter().for_each(|note| reading.note(note));
        let positions = self.wanted.iter().map(|column| column.position).collect();
        Ok(Frame { header, columns, positions, rows: lines.len(), lines, reading })
    }

    /// One column, with the file's decimal mark and marks of missing values undone.
    fn column(
        &self,
        cells: Growing,
        words: &Words,
        wanted: Wanted,
        lines: &[u32],
    ) -> Result<Column> {
        let Self { dialect, options, layout: Layout { header, .. }, .. } = self;
        let Wanted { position, role } = wanted;
        let stated = !options.missing.is_empty();
        // A word with two readings stays in the column, so that its row can be found.
        let doubt = |word: &str| match role {
            Role::Labels if word == "None" && !stated => Some(
                Error::data("\"None\" may be a class, or a missing label")
                    .with_hint("missing", "'' takes it as a class, and None as missing"),
            ),
            Role::Feature
                if word.contains('.')
                    && dialect.number(word).is_none()
                    && number(word).is_some() =>
            {
                let cause = "may have a decimal point, or a point between its thousands";
                let error = Error::data(format!(
                    "{} {cause}; write plain digits, with one kind of decimal mark",
                    quoted(word)
                ));
                Some(error.with_hint("categorical", "takes each value as a category"))
            }
            _ => None,
        };
        let is_gap =
            |word: &str| role == Role::Feature && (is_usual_gap(word) || options.is_missing(word));
        let mut refusal = None;
        let column = cells.finish(words, is_gap, |word| match doubt(word) {
            Some(error) => Some(refusal.get_or_insert((error, word.to_owned())).1.clone()),
            None if options.is_missing(word) => None,
            None if word.contains([',', '−']) && dialect.number(word).is_some() => {
                Some(word.replace(',', ".").replace('−', "-"))
            }
            None => Some(if role == Role::Labels { name_in_cell(word) } else { word.into() }),
        });
        if let Some((error, word)) = refusal {
            let row = column.places_among(&[word]).iter().position(Option::is_some).unwrap_or(0);
            return Err(header.error_in(position, error).at_line(lines[row] as usize));
        }
        let column = column.without_numbers(&options.missing_numbers());
        Ok(plink::known(header, position, column, stated).named(header.name(position)))
    }
}

/// The cell for a `field` that is a word, or a `number` so large that `f64` may have rounded it.
#[inline(never)]
fn unusual_cell(field: &str, number: Option<f64>, words: &mut Words) -> f64 {
    match number {
        Some(number) => whole(content(field)).map_or(number, |exact| words.large(exact)),
        None => words.cell(content(field)),
    }
}
