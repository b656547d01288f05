//! The bytes of an input: a file or standard input, gzipped or not.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;

use crate::{Error, Result};

const MIB: usize = 1 << 20;
const PEEKED: usize = 64 << 10;
/// The most that a format which is read whole may take. Tables are streamed instead.
const MAX_WHOLE: usize = 512 * MIB;
/// Gzip may unpack to this much whatever its ratio, and beyond that to `MAX_RATIO` times its size.
const FREELY_UNPACKED: usize = 128 * MIB;
const MAX_RATIO: usize = 100;

pub(crate) const NOT_TEXT: &str =
    "this is not UTF-8 text, nor UTF-16 with a byte-order mark; save it as plain text in UTF-8";

/// An open input. Gzip is recognised by its content, and already unpacked.
pub struct Input {
    name: String,
    head: Vec<u8>,
    rest: Box<dyn Read + Send>,
    gzipped: bool,
    /// The `y.npy` beside the `x.npy` of a split folder.
    pub(crate) labels: Option<PathBuf>,
}

impl Input {
    /// Opens a file, standard input for `-`, or a data set's split folder (`x.npy` and `y.npy`).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if path == Path::new("-") {
            return Self::new("standard input", io::stdin());
        }
        let name = path.display().to_string();
        if !path.is_dir() {
            let file = File::open(path).map_err(|cause| Error::new(&name, cause))?;
            return Self::new(name, file);
        }
        let file = File::open(path.join("x.npy")).map_err(|cause| {
            let hint = "name a file, or a split folder such as DIR/train";
            Error::new(&name, format!("cannot open x.npy in this folder ({cause}); {hint}"))
        })?;
        Ok(Self { labels: Some(path.join("y.npy")), ..Self::new(name, file)? })
    }

    /// Treats `bytes` as the content of a file called `name`.
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        Self::new(name, Cursor::new(bytes.into()))
    }

    fn new(name: impl Into<String>, mut rest: impl Read + Send + 'static) -> Result<Self> {
        let (name, mut head) = (name.into(), Vec::new());
        let fail = |cause| Error::new(&name, cause);
        rest.by_ref().take(PEEKED as u64).read_to_end(&mut head).map_err(fail)?;
        let gzipped = head.starts_with(&[0x1f, 0x8b]);
        if !gzipped {
            return Ok(Self { name, head, rest: Box::new(rest), gzipped, labels: None });
        }
        rest.read_to_end(&mut head).map_err(fail)?;
        let head = unpack(&head).map_err(fail)?;
        Ok(Self { name, head, rest: Box::new(io::empty()), gzipped, labels: None })
    }

    /// What messages call this input.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the input was gzipped.
    pub fn gzipped(&self) -> bool {
        self.gzipped
    }

    /// An error about this input.
    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(&self.name, cause)
    }

    /// The first 64 KiB, to tell the format by.
    pub fn peek(&self) -> &[u8] {
        &self.head[..self.head.len().min(PEEKED)]
    }

    /// [`peek`](Self::peek) as text, with anything invalid replaced.
    pub(crate) fn peek_text(&self) -> Cow<'_, str> {
        encoding_rs::UTF_8.decode(self.peek()).0
    }

    /// The whole content, up to 512 MiB.
    pub fn into_bytes(self) -> Result<Vec<u8>> {
        let Self { name, mut head, rest, .. } = self;
        let room = (MAX_WHOLE + 1).saturating_sub(head.len()) as u64;
        rest.take(room).read_to_end(&mut head).map_err(|cause| Error::new(&name, cause))?;
        if head.len() > MAX_WHOLE {
            return Err(Error::new(name, "the file is larger than the limit of 512 MiB"));
        }
        Ok(head)
    }

    /// The whole content as text: UTF-8, or UTF-16 with a byte-order mark.
    pub fn into_text(self) -> Result<String> {
        let not_text = self.error(NOT_TEXT);
        match encoding_rs::UTF_8.decode(&self.into_bytes()?) {
            (text, _, false) => Ok(text.into_owned()),
            _ => Err(not_text),
        }
    }

    /// The content as a stream.
    pub(crate) fn into_stream(self) -> impl Read + Send {
        Cursor::new(self.head).chain(self.rest)
    }
}

/// Holds the ratio to its bound all along, so that a bomb is caught early however long it is.
fn unpack(packed: &[u8]) -> io::Result<Vec<u8>> {
    let (mut decoder, mut bytes) = (MultiGzDecoder::new(packed), Vec::new());
    let explain = |cause| io::Error::other(format!("cannot unpack the gzip data: {cause}"));
    while decoder.by_ref().take(MIB as u64).read_to_end(&mut bytes).map_err(explain)? > 0 {
        let consumed = packed.len() - decoder.get_ref().len();
        if bytes.len() > FREELY_UNPACKED.max(MAX_RATIO * consumed) {
            return Err(io::Error::other(format!(
                "the gzip data unpacks to over {} MiB and over {MAX_RATIO} times its size, which is \
                 past the limit; if that is intended, unpack it first",
                FREELY_UNPACKED / MIB
            )));
        }
    }
    Ok(bytes)
}
