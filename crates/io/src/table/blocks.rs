//! A text input as blocks of whole records, so that a table is never in memory twice.

use std::io::Read;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr_iter, memchr2, memchr2_iter, memmem, memrchr};

use crate::input::NOT_TEXT;
use crate::{Error, Input, Result};

const BLOCK: usize = 1 << 17;
const MAX_LINE: usize = 64 << 20;

/// Whole lines of text, the last one ended.
#[derive(Default)]
pub(crate) struct Block {
    pub(crate) text: String,
    pub(crate) first_line: usize,
}

impl Block {
    /// The text that lies below the file's first `lines`, and the line on which it starts.
    pub(super) fn below(&self, lines: usize) -> (&str, usize) {
        let above = lines.saturating_add(1).saturating_sub(self.first_line);
        let last_end = line_ends(self.text.as_bytes()).take(above).last();
        (&self.text[last_end.map_or(0, |end| end + 1)..], self.first_line + above)
    }
}

/// Cuts an input into [`Block`]s at line ends that are outside quotes.
pub(crate) struct Blocks {
    name: String,
    stream: Box<dyn Read + Send>,
    carried: Vec<u8>,
    line: usize,
    /// The encoding that is turned into UTF-8, unless the input is UTF-8 already.
    decoded_from: Option<&'static Encoding>,
}

impl Blocks {
    /// Without an `encoding`, the text is UTF-8, or UTF-16 with a byte-order mark.
    pub(crate) fn new(input: Input, encoding: Option<&'static Encoding>) -> Self {
        let name = input.name().to_owned();
        let decoded_from = Some(input.encoding(encoding)).filter(|&encoding| encoding != UTF_8);
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(decoded_from);
        let stream = decoder.utf8_passthru(true).strip_bom(true).build(input.into_stream());
        Self { name, stream: Box::new(stream), carried: Vec::new(), line: 1, decoded_from }
    }

    /// The first block, with enough lines below those to `skip` to tell the layout by, even if they
    /// are very long.
    pub(crate) fn head(&mut self, skip: usize) -> Result<Block> {
        let mut head = Block { text: String::new(), first_line: 1 };
        while self.line.saturating_sub(skip) < 16 && head.text.len() < MAX_LINE / 4 {
            let Some(block) = self.next() else { break };
            head.text.push_str(&block?.text);
        }
        Ok(head)
    }

    /// The bytes up to a line end. A quote that is never closed only makes them more.
    fn read(&mut self) -> std::io::Result<Vec<u8>> {
        let mut bytes = std::mem::take(&mut self.carried);
        let mut cut = 0;
        let mut quotes = 0;
        loop {
            let old = bytes.len();
            bytes.try_reserve(BLOCK + 1)?;
            if self.stream.by_ref().take(BLOCK as u64).read_to_end(&mut bytes)? < BLOCK {
                if bytes.last().is_some_and(|last| !b"\r\n".contains(last)) {
                    bytes.push(b'\n');
                }
                return Ok(bytes);
            }
            // A carriage return in last place may be half of a line end.
            let new = &bytes[old..];
            if let Some(end) = memrchr(b'\n', new).or_else(|| memrchr(b'\r', &new[..BLOCK - 1])) {
                quotes += memchr_iter(b'"', &bytes[cut..=old + end]).count();
                cut = old + end + 1;
                // Blank lines wait for what follows them, so that only the last block ends in any.
                let filled = end_of_filled_lines(&bytes[..cut]);
                if quotes % 2 == 0 && filled > 0 || cut > MAX_LINE {
                    self.carried = bytes.split_off(if filled > 0 { filled } else { cut });
                    return Ok(bytes);
                }
            } else if bytes.len() - cut > MAX_LINE {
                return Err(std::io::Error::other("a line is longer than the limit of 64 MiB"));
            }
        }
    }
}

impl Iterator for Blocks {
    type Item = Result<Block>;

    fn next(&mut self) -> Option<Result<Block>> {
        let bytes = match self.read() {
            Ok(bytes) if bytes.is_empty() => return None,
            Ok(bytes) => bytes,
            Err(cause) => return Some(Err(Error::io(&self.name, cause))),
        };
        let first_line = self.line;
        self.line += count_lines(&bytes);
        // The decoder puts U+FFFD for any malformed bytes, which would make different words equal.
        if let Some(encoding) = self.decoded_from
            && let Some(at) = memmem::find(&bytes, "\u{fffd}".as_bytes())
        {
            let error = not_in_encoding(&self.name, encoding);
            return Some(Err(error.at_line(first_line + count_lines(&bytes[..at]))));
        }
        Some(String::from_utf8(bytes).map(|text| Block { text, first_line }).map_err(|invalid| {
            let valid = &invalid.as_bytes()[..invalid.utf8_error().valid_up_to()];
            not_in_encoding(&self.name, UTF_8).at_line(first_line + count_lines(valid))
        }))
    }
}

/// Where the last of these whole lines that is not blank ends, or 0.
fn end_of_filled_lines(lines: &[u8]) -> usize {
    let text = lines.trim_ascii_end().len();
    let Some(padding) = memchr2(b'\n', b'\r', &lines[text..]).filter(|_| text > 0) else {
        return 0;
    };
    let end = text + padding;
    end + if lines[end..].starts_with(b"\r\n") { 2 } else { 1 }
}

pub(super) fn not_in_encoding(file: &str, encoding: &'static Encoding) -> Error {
    let cause = match encoding.name() {
        "UTF-8" => NOT_TEXT.into(),
        name => format!("this is not {name} text"),
    };
    let effect = "names another encoding, such as windows-1252 (Excel's in the West) or utf-16le";
    Error::of_file(file, cause).with_hint("encoding", effect)
}

/// The last byte of each line end, of all three kinds.
fn line_ends(bytes: &[u8]) -> impl Iterator<Item = usize> {
    memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"))
}

pub(super) fn count_lines(bytes: &[u8]) -> usize {
    line_ends(bytes).count()
}
