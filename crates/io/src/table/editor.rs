//! Rewrites the labels of a table, and leaves every other byte as it was.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use hardcase_core::text::quoted;
use hardcase_table::value::number;
use hardcase_table::{Column, Columns, Frame, Reading, Request, Table};

use super::TableFile;
use super::blocks::{count_lines, not_in_encoding};
use super::delimited::Delimited;
use super::options::TableOptions;
use super::records::unpadded;
use crate::npy::Npy;
use crate::{Error, Input, Output, Result, csv_cell, foreign, is_npy};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A table, held as it was written, whose labels can be replaced. Of a split folder it holds only
/// `y.npy`.
pub struct LabelEditor {
    bytes: Arc<[u8]>,
    /// Where each row's label is in `bytes`.
    spans: Vec<Range<usize>>,
    form: Form,
    labels: Column,
    reading: Reading,
}

enum Form {
    /// `bytes` are UTF-8, and give back the file when they are put in this encoding.
    Text(&'static Encoding),
    Array(Npy),
}

impl LabelEditor {
    /// Reads a table, and of its columns only the labels, which `columns` chooses.
    ///
    /// # Errors
    /// As for [`Table::read_labels`], and if the text could not be written back byte for byte.
    pub fn read(input: Input, options: &TableOptions, columns: &Columns) -> Result<Self> {
        if let Some(path) = &input.labels {
            return Self::read(Input::open(path)?, options, columns);
        }
        let file = input.name().to_owned();
        let mut options = options.clone();
        let (bytes, encoding) = if is_npy(&input) {
            (input.read_up_to(u64::MAX)?, None)
        } else {
            foreign::refuse(&input)?;
            let encoding = input.encoding(options.decoder()?);
            options.encoding = None;
            (as_utf8(&file, input.read_up_to(u64::MAX)?, encoding)?, Some(encoding))
        };
        let bytes = Arc::<[u8]>::from(bytes);
        let open = || Input::of_shared(&file, &bytes);

        let (frame, spans, form) = if let Some(encoding) = encoding {
            let start = if bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
            let mut spans = Vec::new();
            let source =
                Spanned { file: TableFile { input: open()?, options }, start, spans: &mut spans };
            (Table::read_labels(source, columns, &[])?, spans, Form::Text(encoding))
        } else {
            let frame = Table::read_labels(TableFile { input: open()?, options }, columns, &[])?;
            let npy = Npy::open(open()?)?;
            let spans = npy.spans(frame.positions[0], bytes.len());
            (frame, spans, Form::Array(npy))
        };
        let Frame { mut columns, reading, .. } = frame;
        Ok(Self { bytes, spans, form, labels: columns.swap_remove(0), reading })
    }

    /// The labels as they are now.
    pub fn labels(&self) -> &Column {
        &self.labels
    }

    /// How the file was read.
    pub fn reading(&self) -> &Reading {
        &self.reading
    }

    /// Writes the table with these `labels` in place of its own. One that changes is spelled as in
    /// the first row that has it. A row whose new label is missing is left as it is.
    ///
    /// # Errors
    /// If the output cannot be written, or the file's type or encoding cannot hold a new label.
    ///
    /// # Panics
    /// If there is not one label for each row.
    #[track_caller]
    pub fn write(&self, labels: &Column, output: &Output) -> Result<()> {
        assert_eq!(labels.rows(), self.spans.len(), "one label for each row");
        let (values, new) = labels.distinct();
        let classes = values.spellings();
        let old = self.labels.places_among(&classes);
        let mut spellings = vec![None; classes.len()];
        for (span, class) in self.spans.iter().zip(&old) {
            if let Some(class) = class {
                spellings[*class as usize].get_or_insert_with(|| self.bytes[span.clone()].to_vec());
            }
        }
        let spell =
            |(found, name): (Option<_>, &String)| found.map_or_else(|| self.spell(name), Ok);
        let spellings: Vec<_> =
            spellings.into_iter().zip(&*classes).map(spell).collect::<Result<_>>()?;

        output.write(|file| {
            let mut put = |bytes: &[u8]| match self.form {
                Form::Text(encoding) if encoding != UTF_8 => {
                    file.write_all(&encoded(&String::from_utf8_lossy(bytes), encoding))
                }
                _ => file.write_all(bytes),
            };
            let mut copied = 0;
            for ((span, old), new) in self.spans.iter().zip(&old).zip(new.iter()) {
                if new < classes.len() && *old != Some(new as u32) {
                    put(&self.bytes[copied..span.start])?;
                    put(&spellings[new])?;
                    copied = span.end;
                }
            }
            put(&self.bytes[copied..])
        })
    }

    /// The bytes of a class that no row has yet.
    fn spell(&self, class: &str) -> Result<Vec<u8>> {
        let bytes = match &self.form {
            Form::Text(encoding) => {
                (!encoding.encode(class).2).then(|| csv_cell(class).into_bytes())
            }
            Form::Array(npy) => number(class).and_then(|number| npy.encode(number)),
        };
        let cause = || format!("its type or encoding cannot hold the class {}", quoted(class));
        bytes.ok_or_else(|| Error::of_file(self.reading.file(), cause()))
    }
}

/// The text of `file` in UTF-8, with its byte-order mark if it has one.
///
/// Some encodings spell a character in two ways, or can be read but not written. A text that would
/// come back changed is refused.
fn as_utf8(file: &str, bytes: Vec<u8>, encoding: &'static Encoding) -> Result<Vec<u8>> {
    if encoding == UTF_8 {
        return Ok(bytes);
    }
    let (text, is_malformed) = encoding.decode_without_bom_handling(&bytes);
    let line_of = |at: usize| 1 + count_lines(&text.as_bytes()[..at]);
    if is_malformed {
        return Err(
            not_in_encoding(file, encoding).at_line(line_of(text.find('\u{fffd}').unwrap_or(0)))
        );
    }
    let again = encoded(&text, encoding);
    if *again != *bytes {
        let same = again.iter().zip(&bytes).take_while(|(a, b)| a == b).count();
        let cause = format!(
            "a character here would not be written back as it is in {}; save the table as UTF-8",
            encoding.name()
        );
        return Err(Error::of_file(file, cause).at_line(1 + count_lines(&bytes[..same])));
    }
    Ok(text.into_owned().into_bytes())
}

/// The library writes every encoding but UTF-16.
fn encoded<'a>(text: &'a str, encoding: &'static Encoding) -> Cow<'a, [u8]> {
    match encoding {
        _ if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => encoding.encode(text).0,
    }
}

/// A text table that, as it is read, records where the cells of the one chosen column are.
struct Spanned<'a> {
    file: TableFile,
    /// The offset of the next block in the text.
    start: usize,
    spans: &'a mut Vec<Range<usize>>,
}

impl hardcase_table::ColumnSource for Spanned<'_> {
    fn read(mut self, request: &Request) -> hardcase_core::Result<Frame> {
        let (text, blocks) = Delimited::open(self.file.input, &self.file.options, request, false)?;
        let recorded = blocks.map(|block| {
            let block = block?;
            text.for_each_row(&block, |_, fields| {
                let label = unpadded(fields[text.wanted[0].position]);
                let start = self.start + (label.as_ptr().addr() - block.text.as_ptr().addr());
                self.spans.push(start..start + label.len());
            })?;
            self.start += block.text.len();
            Ok(block)
        });
        text.read(recorded)
    }
}
