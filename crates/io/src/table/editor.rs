//! Rewrites the labels of a table, and leaves every other byte as it was.

use std::ops::Range;

use encoding_rs::{Encoding, UTF_8};
use hardcase_core::text::quoted;
use hardcase_table::value::number;
use hardcase_table::{Column, Columns, Frame, Reading, Request, Table};

use super::array;
use super::delimited::Delimited;
use super::options::TableOptions;
use super::records::unpadded;
use crate::limits::out_of_memory;
use crate::npy::Npy;
use crate::{Error, Input, Output, Result, csv_cell, is_npy};

/// A table, held as it was written, whose labels can be replaced.
///
/// Of a split folder it holds only `y.npy`. Text that was UTF-16 is written as UTF-8.
pub struct LabelEditor {
    bytes: Vec<u8>,
    /// Where each row's label is in `bytes`.
    spans: Vec<Range<usize>>,
    form: Form,
    labels: Column,
    reading: Reading,
}

enum Form {
    /// `bytes` are UTF-8, and are written in this encoding.
    Text(&'static Encoding),
    Array(Npy),
}

impl LabelEditor {
    /// Reads a table, and of its columns only the labels, which `columns` chooses.
    ///
    /// # Errors
    /// If the table cannot be read, or the labels are not found or look wrong, as in [`Table::read_labels`].
    pub fn read(input: Input, options: &TableOptions, columns: &Columns) -> Result<Self> {
        if let Some(path) = &input.labels {
            return Self::read(Input::open(path)?, options, columns);
        }
        let mut held =
            Held { input: Some(input), options, bytes: Vec::new(), spans: Vec::new(), form: None };
        let Frame { mut columns, reading, .. } = Table::read_labels(&mut held, columns, &[])?;
        let labels = columns.swap_remove(0);
        let Held { bytes, spans, form, .. } = held;
        Ok(Self { bytes, spans, form: form.expect("the table was read"), labels, reading })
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
                    file.write_all(&encoding.encode(&String::from_utf8_lossy(bytes)).0)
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
        bytes.ok_or_else(|| Error::new(self.reading.file(), cause()))
    }
}

/// A source that keeps the bytes which it reads, and the places of the one column that is chosen.
struct Held<'a> {
    input: Option<Input>,
    options: &'a TableOptions,
    bytes: Vec<u8>,
    spans: Vec<Range<usize>>,
    form: Option<Form>,
}

impl hardcase_table::ColumnSource for &mut Held<'_> {
    fn read(self, request: &Request) -> hardcase_core::Result<Frame> {
        let input = self.input.take().expect("a source is read once");
        Ok(if is_npy(&input) {
            self.read_array(input, request)
        } else {
            self.read_text(input, request)
        }?)
    }
}

impl Held<'_> {
    fn read_array(&mut self, input: Input, request: &Request) -> Result<Frame> {
        let name = input.name().to_owned();
        self.bytes = input.into_bytes()?;
        let copy = || Input::from_bytes(&name, &self.bytes[..]);
        let frame = array::read(copy()?, self.options, request)?;
        let npy = Npy::open(copy()?)?;
        self.spans = npy.spans(frame.positions[0], self.bytes.len());
        self.form = Some(Form::Array(npy));
        Ok(frame)
    }

    fn read_text(&mut self, input: Input, request: &Request) -> Result<Frame> {
        // Spreadsheets need the byte-order mark to recognise Unicode.
        let is_marked = Encoding::for_bom(input.peek()).is_some();
        self.bytes.extend(if is_marked { "\u{feff}" } else { "" }.bytes());
        let stated = self.options.decoder()?.filter(|_| !is_marked);
        self.form = Some(Form::Text(stated.map_or(UTF_8, Encoding::output_encoding)));

        let (text, blocks) = Delimited::open(input, self.options, request)?;
        let kept = blocks.map(|block| {
            let block = block?;
            text.for_each_row(&block, |_, fields| {
                let label = unpadded(fields[text.wanted[0].position]);
                let start = self.bytes.len() + (label.as_ptr().addr() - block.text.as_ptr().addr());
                self.spans.push(start..start + label.len());
            })?;
            self.bytes.try_reserve(block.text.len()).map_err(|_| out_of_memory(&text.file))?;
            self.bytes.extend(block.text.as_bytes());
            Ok(block)
        });
        text.read(kept)
    }
}
