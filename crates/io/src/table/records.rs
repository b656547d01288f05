//! Records and their fields, as slices of the text.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};
use memchr::memchr3;
use unicode_normalization::UnicodeNormalization;

use super::blocks::{Block, count_lines};

/// A quote opens on this line and does not close at the end of a field.
#[derive(Debug)]
pub(crate) struct OpenQuote(pub(crate) usize);

impl OpenQuote {
    pub(crate) fn in_file(self, name: &str) -> crate::Error {
        crate::Error::of_file(name, "a quote opens here and is not closed").at_line(self.0)
    }
}

/// The records of a block, but for those that are empty. A space as separator stands for any run of blanks.
pub(crate) struct Records<'a> {
    rest: &'a str,
    line: usize,
    separator: u8,
    keeps_empty: bool,
    parser: Option<Box<Reader>>,
}

impl<'a> Records<'a> {
    pub(crate) fn new(block: &'a Block, separator: u8) -> Self {
        Self {
            rest: &block.text,
            line: block.first_line,
            separator,
            keeps_empty: false,
            parser: None,
        }
    }

    /// The records of `block` that lie below the file's first `lines`.
    pub(super) fn below(block: &'a Block, lines: usize, separator: u8) -> Self {
        let (rest, line) = block.below(lines);
        Self { rest, line, ..Self::new(block, separator) }
    }

    /// Whether to return empty records too. A blank line is then one with a single field.
    pub(crate) fn keeping_empty(self, keeps_empty: bool) -> Self {
        Self { keeps_empty, ..self }
    }

    /// Puts the next record's fields into `fields`, quotes and padding included, and returns the
    /// line on which it starts.
    pub(crate) fn read(&mut self, fields: &mut Vec<&'a str>) -> Result<Option<usize>, OpenQuote> {
        while let Some(stop) = memchr3(b'\n', b'\r', b'"', self.rest.as_bytes()) {
            fields.clear();
            let line = self.line;
            let end = match self.rest.as_bytes()[stop] {
                b'"' => self.split_quoted(fields).ok_or(OpenQuote(line))?,
                _ => self.split_plain(stop, fields),
            };
            let rest = &self.rest[end..];
            self.rest = rest.strip_prefix("\r\n").unwrap_or(&rest[1..]);
            self.line += 1;
            // A table copied from Markdown comes with its code fence.
            let fence = matches!(fields[..], [only] if only.starts_with("```"));
            if !fence && (self.keeps_empty || fields.iter().any(|field| !content(field).is_empty()))
            {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    fn split_plain(&self, end: usize, fields: &mut Vec<&'a str>) -> usize {
        let line = &self.rest[..end];
        if self.separator == b' ' {
            fields.extend(line.split_ascii_whitespace());
            return end;
        }
        let mut start = 0;
        // Short fields defeat `memchr`, so the separators of 64 bytes are found at once, as a mask.
        for (offset, bytes) in (0..).step_by(64).zip(line.as_bytes().chunks(64)) {
            let mut mask = places_of(self.separator, bytes);
            while mask != 0 {
                let at = offset + mask.trailing_zeros() as usize;
                fields.push(&line[start..at]);
                start = at + 1;
                mask &= mask - 1;
            }
        }
        fields.push(&line[start..]);
        end
    }

    fn split_quoted(&mut self, fields: &mut Vec<&'a str>) -> Option<usize> {
        let build = || Box::new(ReaderBuilder::new().delimiter(self.separator).build());
        let parser = self.parser.get_or_insert_with(build);
        parser.reset();
        let mut unused = [0; 256];
        let mut start = 0;
        let mut at = 0;
        loop {
            // The parser sees a quote only at the very start of a field, so it is spared the padding.
            if at == start {
                let is_padding = |c: char| matches!(c, ' ' | '\t') && c != self.separator.into();
                let field = self.rest.get(at..)?;
                at += field.len() - field.trim_start_matches(is_padding).len();
                start = at;
            }
            let rest = self.rest.as_bytes().get(at..).filter(|rest| !rest.is_empty())?;
            let (found, consumed, _) = parser.read_field(rest, &mut unused);
            at += consumed;
            let ReadFieldResult::Field { record_end } = found else { continue };
            let field = self.rest.get(start..at - 1)?;
            if field.starts_with('"') {
                let breaks = count_lines(field.as_bytes());
                // Otherwise one stray quote would swallow every row up to the next.
                if breaks > 0 && !field.trim_end().ends_with('"') {
                    return None;
                }
                self.line += breaks;
            }
            if self.separator != b' ' || !field.is_empty() {
                fields.push(field);
            }
            if record_end {
                return Some(at - 1);
            }
            start = at;
        }
    }
}

/// Bit i says whether `bytes[i]` is `wanted`, which is not 0. There are at most 64 bytes.
fn places_of(wanted: u8, bytes: &[u8]) -> u64 {
    let mut padded = [0; 64];
    let bytes = bytes.first_chunk().unwrap_or_else(|| {
        padded[..bytes.len()].copy_from_slice(bytes);
        &padded
    });
    let flags: [u8; 64] = std::array::from_fn(|at| u8::from(bytes[at] == wanted));
    // The product moves the lowest bit of each of eight bytes into the top byte.
    let packed = |flags| u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rfold(0, |mask, &flags| mask << 8 | packed(flags))
}

/// The text of a cell's content: doubled quotes are single, and accents are composed.
pub(crate) fn word(content: &str) -> String {
    let text = content.replace("\"\"", "\"");
    if text.is_ascii() { text } else { text.nfc().collect() }
}

/// A field without its padding.
pub(crate) fn unpadded(field: &str) -> &str {
    field.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{feff}'))
}

/// A field without its padding and its outer quotes.
pub(crate) fn content(field: &str) -> &str {
    let field = unpadded(field);
    field.strip_prefix('"').and_then(|inner| inner.strip_suffix('"')).map_or(field, unpadded)
}
