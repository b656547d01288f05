//! The bytes of an input: a file or standard input, gzipped or not.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Cursor, Read, Take};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};
use flate2::read::MultiGzDecoder;

use crate::{Error, Result};

const MIB: usize = 1 << 20;
const PEEKED: usize = 64 << 10;
/// The most that a format which is read whole may take. Tables are streamed instead.
const MAX_WHOLE: usize = 512 * MIB;
/// Gzip may unpack to this much whatever its ratio, and beyond that to `MAX_RATIO` times its size.
const FREELY_UNPACKED: u64 = 128 * MIB as u64;
const MAX_RATIO: u64 = 100;

pub(crate) const NOT_TEXT: &str = "this is not UTF-8 text, nor UTF-16 with a byte-order mark";

type Stream = Box<dyn Read + Send>;

/// An open input. Gzip is recognised by its content, and unpacked as it is read.
pub struct Input {
    name: String,
    head: Vec<u8>,
    rest: Stream,
    gzipped: bool,
    /// The length of the content, if it is known beforehand.
    pub(crate) size: Option<u64>,
    /// The `y.npy` beside the `x.npy` of a split folder.
    pub(crate) labels: Option<PathBuf>,
}

impl Input {
    /// Opens a file, standard input for `-`, or a data set's split folder (`x.npy` and `y.npy`).
    ///
    /// # Errors
    /// If it cannot be opened, or its first bytes cannot be read or unpacked.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if path == Path::new("-") {
            return Self::new("standard input".into(), Box::new(io::stdin()), None);
        }
        let name = path.display().to_string();
        let file = if path.is_dir() {
            File::open(path.join("x.npy")).map_err(|cause| {
                let remedy = "name a file, or a split folder such as DIR/train";
                io::Error::other(format!("cannot open x.npy in this folder ({cause}); {remedy}"))
            })
        } else {
            File::open(path)
        };
        let file = file.map_err(|cause| Error::io(&name, cause))?;
        let size = file.metadata().ok().filter(|about| about.is_file()).map(|about| about.len());
        let labels = path.is_dir().then(|| path.join("y.npy"));
        Ok(Self { labels, ..Self::new(name, Box::new(file), size)? })
    }

    /// Treats `bytes` as the content of a file called `name`.
    ///
    /// # Errors
    /// If they start as gzip does, but cannot be unpacked.
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let bytes = bytes.into();
        let size = bytes.len() as u64;
        Self::new(name.into(), Box::new(Cursor::new(bytes)), Some(size))
    }

    fn new(name: String, mut rest: Stream, size: Option<u64>) -> Result<Self> {
        let peek = |stream: &mut Stream| {
            let mut head = Vec::new();
            let read = stream.take(PEEKED as u64).read_to_end(&mut head);
            read.map(|_| head).map_err(|cause| Error::io(&name, cause))
        };
        let mut head = peek(&mut rest)?;
        let gzipped = head.starts_with(&[0x1f, 0x8b]);
        if gzipped {
            rest = Box::new(Unpacker::new(Box::new(Cursor::new(head).chain(rest))));
            head = peek(&mut rest)?;
        }
        Ok(Self { name, head, rest, gzipped, size: size.filter(|_| !gzipped), labels: None })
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
        Error::of_file(&self.name, cause)
    }

    /// The first 64 KiB, to tell the format by.
    pub fn peek(&self) -> &[u8] {
        &self.head
    }

    /// [`peek`](Self::peek) as text, with anything invalid replaced.
    pub(crate) fn peek_text(&self) -> Cow<'_, str> {
        UTF_8.decode(self.peek()).0
    }

    /// The encoding that a byte-order mark gives, else the `stated` one, else UTF-8.
    pub(crate) fn encoding(&self, stated: Option<&'static Encoding>) -> &'static Encoding {
        Encoding::for_bom(self.peek()).map(|(marked, _)| marked).or(stated).unwrap_or(UTF_8)
    }

    /// The whole content.
    ///
    /// # Errors
    /// If it cannot be read, or is larger than 512 MiB.
    pub fn into_bytes(self) -> Result<Vec<u8>> {
        let too_large =
            Error::limit("the file is larger than the limit of 512 MiB").in_file(&self.name);
        let bytes = self.read_up_to(MAX_WHOLE as u64 + 1)?;
        if bytes.len() > MAX_WHOLE { Err(too_large) } else { Ok(bytes) }
    }

    /// The first `limit` bytes of the content, or all of it if it is shorter.
    pub(crate) fn read_up_to(self, limit: u64) -> Result<Vec<u8>> {
        let name = self.name.clone();
        let mut bytes = Vec::new();
        let read = self.into_stream().take(limit).read_to_end(&mut bytes);
        read.map(|_| bytes).map_err(|cause| Error::io(name, cause))
    }

    /// An input that reads `bytes` without copying them.
    pub(crate) fn of_shared(name: &str, bytes: &Arc<[u8]>) -> Result<Self> {
        Self::new(name.into(), Box::new(Cursor::new(bytes.clone())), Some(bytes.len() as u64))
    }

    /// The whole content as text.
    ///
    /// # Errors
    /// As for [`into_bytes`](Self::into_bytes), and unless it is UTF-8, or UTF-16 with a byte-order mark.
    pub fn into_text(self) -> Result<String> {
        let not_text = self.error(format_args!("{NOT_TEXT}; save it as plain text in UTF-8"));
        match UTF_8.decode(&self.into_bytes()?) {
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
struct Unpacker {
    /// The limit of the inner stream counts down the packed bytes that were read.
    decoder: MultiGzDecoder<Take<Stream>>,
    unpacked: u64,
}

impl Unpacker {
    fn new(packed: Stream) -> Self {
        Self { decoder: MultiGzDecoder::new(packed.take(u64::MAX)), unpacked: 0 }
    }
}

impl Read for Unpacker {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let explain = |cause| io::Error::other(format!("cannot unpack the gzip data: {cause}"));
        let count = self.decoder.read(buffer).map_err(explain)?;
        self.unpacked += count as u64;
        let packed = u64::MAX - self.decoder.get_ref().limit();
        if self.unpacked > FREELY_UNPACKED.max(MAX_RATIO * packed) {
            return Err(io::Error::other(format!(
                "the gzip data unpacks to over {} MiB and over {MAX_RATIO} times its size, which is \
                 past the limit; if that is intended, unpack it first",
                FREELY_UNPACKED >> 20
            )));
        }
        Ok(count)
    }
}
