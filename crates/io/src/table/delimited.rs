//! Reads the rows of a delimited table, a few blocks at a time on all threads.

use hardcase_core::Control;
use hardcase_core::text::counted;
use hardcase_table::{Frame, Reading, Request, Wanted};
use rayon::prelude::*;

use super::blocks::{Block, Blocks, count_lines, not_in_encoding};
use super::dialect::{Dialect, Row, later};
use super::growing::{Growing, Words};
use super::layout::Layout;
use super::options::TableOptions;
use super::records::{Records, content, word};
use crate::limits::{check_size, out_of_memory};
use crate::{Error, Input, Result, foreign};

/// The most blocks that are parsed at once, which bounds the memory on top of the columns.
const MAX_WAVE: usize = 16;
/// Strings of fewer bits take so few values that they do as categories.
const MIN_BIT_STRING: usize = 4;

/// A delimited table whose layout is known, and whose columns are chosen.
pub(super) struct Delimited<'a> {
    file: String,
    dialect: Dialect,
    pub(super) wanted: Vec<Wanted>,
    layout: Layout,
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
    /// Finds the layout, and returns it with all the blocks of the file.
    pub(super) fn open(
        input: Input,
        options: &'a TableOptions,
        request: &Request,
    ) -> Result<(Self, impl Iterator<Item = Result<Block>> + use<>)> {
        foreign::refuse(&input)?;
        let file = input.name().to_owned();
        let size = input.size;
        let mut blocks = Blocks::new(input, options.decoder()?);
        let skip = options.skip.unwrap_or(0);
        let head = blocks.head(skip)?;
        let (text, first_line) = head.below(skip);
        let top = Block { text: text.into(), first_line };
        let (dialect, rows) = Dialect::detect(&top, options.separator()?);
        if rows.iter().flat_map(|row| &row.cells).any(|cell| cell.contains('\0')) {
            return Err(not_in_encoding(&file, encoding_rs::UTF_8));
        }
        if rows.is_empty() {
            let mut records = Records::new(&top, dialect.separator);
            records.read(&mut Vec::new()).map_err(|quote| quote.in_file(&file))?;
        }
        let layout = Layout::detect(&file, dialect, &rows, options, request.expected)?;
        let wanted = (request.choose)(&layout.header)?;
        let empty_rows = request.empty_rows;
        let control = request.control.clone();
        let text = Self { file, dialect, wanted, layout, options, empty_rows, size, control };
        text.refuse_bit_strings(later(&rows))?;
        Ok((text, std::iter::once(Ok(head)).chain(blocks)))
    }

    /// A point written as `0110` would otherwise pass for the number 110.
    fn refuse_bit_strings(&self, rows: &[Row]) -> Result<()> {
        for &Wanted { position, .. } in self.wanted.iter().filter(|column| !column.as_text) {
            let cells =
                || rows.iter().map(|row| row.cell(position + usize::from(self.layout.indexed)));
            let length = cells().next().map_or(0, str::len);
            let is_bits =
                |cell: &str| cell.len() == length && cell.trim_matches(['0', '1']).is_empty();
            if length >= MIN_BIT_STRING
                && cells().all(is_bits)
                && cells().any(|cell| cell.starts_with('0'))
            {
                let title = self.layout.header.title(position);
                let cause = format!(
                    "it holds strings of {length} bits; put a space or a comma between the bits, so \
                     that each is a column"
                );
                let error = Error::new(&self.file, cause).in_column(&title);
                return Err(error
                    .with_hint("categorical", format!("{title} takes each string as a category")));
            }
        }
        Ok(())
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
                let error = Error::new(&self.file, cause).at_line(line);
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
                return Err(Error::new(&self.file, cause).at_line(line));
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
            cells.extend(self.wanted.iter().map(|&Wanted { position, as_text }| {
                let field = fields[position];
                match self.dialect.number(field) {
                    Some(number) if !as_text => number,
                    Some(_) if field.contains([',', '−']) => {
                        words.cell(&content(field).replace(',', ".").replace('−', "-"))
                    }
                    _ => words.cell(content(field)),
                }
            }));
            lines.push(u32::try_from(line).unwrap_or(u32::MAX));
        })?;
        Ok(part)
    }

    fn finish(&self, columns: Vec<Growing>, words: &Words, lines: Vec<u32>) -> Result<Frame> {
        let header = self.layout.header.clone();
        if lines.is_empty() {
            return Err(Error::new(&self.file, "the table has a header, but no rows"));
        }
        let finish = |(column, wanted): (Growing, &Wanted)| {
            self.control.check()?;
            let column = column.finish(words, self.options, wanted.as_text);
            let column = column.map_err(|problem| header.error_in(wanted.position, problem))?;
            Ok(column.named(header.name(wanted.position)))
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
}
