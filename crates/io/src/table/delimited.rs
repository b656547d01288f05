//! Reads the rows of a delimited table, a few blocks at a time on all threads.

use rayon::prelude::*;

use super::blocks::{Block, Blocks};
use super::cells::{Words, make_room, word_index};
use super::dialect::Dialect;
use super::header::Roles;
use super::layout::Layout;
use super::records::{Records, content};
use super::value::word;
use crate::input::NOT_TEXT;
use crate::text::counted;
use crate::{Input, Result};

/// The selected cells, row by row.
#[derive(Default)]
pub(super) struct Body {
    pub(super) features: Vec<f64>,
    /// Always words, so that classes keep their spelling.
    pub(super) labels: Vec<f64>,
    pub(super) words: Words,
    /// The line on which each row starts. Empty for a binary array.
    pub(super) lines: Vec<u32>,
}

/// A delimited table whose layout is known.
pub(super) struct Delimited {
    pub(super) dialect: Dialect,
    pub(super) layout: Layout,
}

impl Delimited {
    /// Finds the layout, and returns it with all the blocks of the file.
    pub(super) fn open(
        input: Input,
        expected: &[&str],
    ) -> Result<(Self, impl Iterator<Item = Result<Block>> + use<>)> {
        let (file, not_text) = (input.name().to_owned(), input.error(NOT_TEXT));
        let mut blocks = Blocks::new(input);
        let head = blocks.head()?;
        let (dialect, rows) = Dialect::detect(&head);
        if rows.iter().flat_map(|row| &row.cells).any(|cell| cell.contains('\0')) {
            return Err(not_text);
        }
        if rows.is_empty() {
            let mut records = Records::new(&head, dialect.separator);
            records.read(&mut Vec::new()).map_err(|quote| quote.in_file(&file))?;
        }
        let layout = Layout::detect(&file, dialect, &rows, expected)?;
        Ok((Self { dialect, layout }, std::iter::once(Ok(head)).chain(blocks)))
    }

    /// Calls `visit` with the line and the fields of each data row, less its row name.
    pub(super) fn for_each_row<'a>(
        &self,
        block: &'a Block,
        mut visit: impl FnMut(usize, &[&'a str]),
    ) -> Result<()> {
        let Layout { header, indexed, first_line, .. } = &self.layout;
        let (start, end) = (usize::from(*indexed), usize::from(*indexed) + header.width);
        let (mut records, mut fields) = (Records::new(block, self.dialect.separator), Vec::new());
        while let Some(line) = records.read(&mut fields).map_err(|at| at.in_file(&header.file))? {
            if line < *first_line {
                continue;
            }
            if fields.len() < end || fields[end..].iter().any(|field| !content(field).is_empty()) {
                let found = counted(fields.len(), "cell");
                let cause = format!("the row has {found}, where the table has {end} columns");
                let error = header.error(cause).at_line(line);
                return Err(match fields.len().checked_sub(start) {
                    Some(absent) if absent < header.width => error.in_column(header.title(absent)),
                    _ => error,
                });
            }
            visit(line, &fields[start..end]);
        }
        Ok(())
    }

    pub(super) fn read(
        &self,
        mut blocks: impl Iterator<Item = Result<Block>>,
        selection: &Roles,
    ) -> Result<Body> {
        let mut body = Body::default();
        loop {
            let wave = blocks.by_ref().take(2 * rayon::current_num_threads());
            let wave: Vec<_> = wave.collect::<Result<_>>()?;
            if wave.is_empty() {
                return Ok(body);
            }
            let parse = |block| self.parse(block, selection);
            for part in wave.par_iter().map(parse).collect::<Vec<_>>() {
                body.append(part?).map_err(|cause| self.layout.header.error(cause))?;
            }
        }
    }

    fn parse(&self, block: &Block, selection: &Roles) -> Result<Body> {
        let mut body = Body::default();
        self.for_each_row(block, |line, fields| {
            let Body { features, labels, words, lines } = &mut body;
            features.extend(selection.features.iter().map(|&column| {
                let field = fields[column];
                self.dialect.number(field).unwrap_or_else(|| words.cell(content(field)))
            }));
            labels.extend(selection.labels.iter().map(|&at| words.cell(content(fields[at]))));
            lines.push(u32::try_from(line).unwrap_or(u32::MAX));
        })?;
        Ok(body)
    }
}

impl Body {
    fn append(&mut self, part: Self) -> Result<(), String> {
        let cells: Vec<_> =
            part.words.all().iter().map(|text| self.words.cell(&word(text))).collect();
        let translate = |&cell: &f64| word_index(cell).map_or(cell, |index| cells[index]);
        make_room(&mut self.features, part.features.len())?;
        make_room(&mut self.labels, part.labels.len())?;
        make_room(&mut self.lines, part.lines.len())?;
        self.features.extend(part.features.iter().map(translate));
        self.labels.extend(part.labels.iter().map(translate));
        self.lines.extend(part.lines);
        Ok(())
    }
}
