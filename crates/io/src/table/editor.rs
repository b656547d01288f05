//! Rewrites the labels of a table, and leaves every other byte as it was.

use std::ops::Range;

use super::delimited::Delimited;
use super::header::{Header, Roles};
use super::records::unpadded;
use super::{Columns, Frame, Labels, make_room};
use crate::{Error, Input, Output, Reading, Result, is_npy, npy};

/// A table, held as it was written, whose labels can be replaced.
///
/// Of a split folder it holds only `y.npy`. Text that was UTF-16 is written as UTF-8.
#[derive(Debug)]
pub struct LabelEditor {
    bytes: Vec<u8>,
    /// Where each row's label is in `bytes`.
    spans: Vec<Range<usize>>,
    labels: Labels,
    reading: Reading,
}

impl LabelEditor {
    /// Reads a table. `label` chooses its column, as in [`Columns::label`].
    pub fn read(input: Input, label: Option<&str>) -> Result<Self> {
        let columns = Columns { label: label.map(String::from), ignore: Vec::new() };
        let select =
            |header: &Header| Ok(Roles { features: Vec::new(), ..header.select(&columns)? });
        let (mut frame, bytes, spans) = match &input.labels {
            Some(path) => return Self::read(Input::open(path)?, label),
            None if is_npy(&input) => {
                let name = input.name().to_owned();
                let bytes = input.into_bytes()?;
                let frame = Frame::read_array(Input::from_bytes(name, &bytes[..])?, select)?;
                let spans = npy::column_spans(&bytes, frame.selection.labels[0]);
                (frame, bytes, spans)
            }
            None => read_text(input, label.as_slice(), select)?,
        };
        Ok(Self { labels: frame.labels(0)?, reading: frame.reading, bytes, spans })
    }

    /// The labels as they are now.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// How the file was read.
    pub fn reading(&self) -> &Reading {
        &self.reading
    }

    /// Writes the table with each row's class replaced by its entry in `classes`. A label that
    /// changes is spelled as in the first row that has it.
    ///
    /// # Panics
    /// If there is not one entry for each row, or one is not an index of [`Labels::classes`].
    #[track_caller]
    pub fn write(&self, classes: &[usize], output: &Output) -> Result<()> {
        assert_eq!(classes.len(), self.spans.len(), "one class for each row");
        let rows = self.spans.iter().zip(self.labels.indices());
        let mut spellings = vec![&[][..]; self.labels.classes().len()];
        rows.clone().rev().for_each(|(span, &class)| spellings[class] = &self.bytes[span.clone()]);
        output.write(|file| {
            let mut copied = 0;
            for ((span, _), &new) in rows.zip(classes).filter(|((_, old), new)| old != new) {
                file.write_all(&self.bytes[copied..span.start])?;
                file.write_all(spellings[new])?;
                copied = span.end;
            }
            file.write_all(&self.bytes[copied..])
        })
    }
}

fn read_text(
    input: Input,
    expected: &[&str],
    select: impl FnOnce(&Header) -> Result<Roles>,
) -> Result<(Frame, Vec<u8>, Vec<Range<usize>>)> {
    // Spreadsheets need the mark to recognise Unicode.
    let marked = encoding_rs::Encoding::for_bom(input.peek()).is_some();
    let (mut bytes, mut spans) = (Vec::from(if marked { "\u{feff}" } else { "" }), Vec::new());
    let (text, blocks) = Delimited::open(input, expected)?;
    let selection = select(&text.layout.header)?;
    let kept = blocks.map(|block| {
        let block = block?;
        text.for_each_row(&block, |_, fields| {
            let label = unpadded(fields[selection.labels[0]]);
            let start = bytes.len() + (label.as_ptr().addr() - block.text.as_ptr().addr());
            spans.push(start..start + label.len());
        })?;
        make_room(&mut bytes, block.text.len())
            .map_err(|cause| Error::new(&text.layout.header.file, cause))?;
        bytes.extend(block.text.as_bytes());
        Ok(block)
    });
    let body = text.read(kept, &selection)?;
    Ok((Frame::from_text(&text, selection, body)?, bytes, spans))
}
