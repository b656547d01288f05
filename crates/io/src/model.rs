//! The envelope around every saved model.
//!
//! A file is `HARDCASE`, the format version, the CRC-32 of the rest (both little-endian `u32`),
//! and then the model in bincode.

use bincode::config::{self, Config};
use serde::{Serialize, de::DeserializeOwned};

use crate::{Error, Input, Output, Result};

const MAGIC: &[u8] = b"HARDCASE";

/// A model file that is intact and of a known format, ready to be decoded.
#[derive(Clone, Debug)]
pub struct ModelFile {
    name: String,
    version: u32,
    body: Vec<u8>,
}

impl ModelFile {
    /// The format that is written. Every earlier one is read.
    pub const VERSION: u32 = 3;

    /// Writes `model` in its envelope.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn write(model: &impl Serialize, output: &Output) -> Result<()> {
        output.write(|file| file.write_all(&Self::to_bytes(model)?))
    }

    /// The bytes that [`write`](Self::write) writes.
    ///
    /// # Errors
    /// If `model` cannot be serialised.
    pub fn to_bytes(model: &impl Serialize) -> std::io::Result<Vec<u8>> {
        let body =
            bincode::serde::encode_to_vec(model, bounded()).map_err(std::io::Error::other)?;
        Ok([MAGIC, &Self::VERSION.to_le_bytes(), &checksum(&body).to_le_bytes(), &body].concat())
    }

    /// Reads and verifies the envelope.
    ///
    /// # Errors
    /// If the input is not a model, is damaged, or has a newer format than [`VERSION`](Self::VERSION).
    pub fn read(input: Input) -> Result<Self> {
        if !input.peek().starts_with(MAGIC) {
            return Err(input.error("this is not a hardcase model; `learn` and `fit` write those"));
        }
        let name = input.name().to_owned();
        let bytes = input.into_bytes()?;
        let short = || damaged(&name, "it is cut short");
        let (version, rest) = bytes[MAGIC.len()..].split_first_chunk().ok_or_else(short)?;
        let (sum, body) = rest.split_first_chunk().ok_or_else(short)?;
        let version = u32::from_le_bytes(*version);
        if version > Self::VERSION {
            let cause = format!(
                "the model has format version {version}, which is newer than the version {} that \
                 this hardcase reads; upgrade hardcase",
                Self::VERSION
            );
            return Err(Error::of_file(name, cause));
        }
        if version == 0 {
            return Err(damaged(&name, "there is no format version 0"));
        }
        if u32::from_le_bytes(*sum) != checksum(body) {
            return Err(damaged(&name, "its checksum does not match"));
        }
        Ok(Self { name, version, body: body.to_vec() })
    }

    /// The file's format, from 1 to [`VERSION`](Self::VERSION).
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Decodes the model.
    ///
    /// # Errors
    /// If the content is not exactly one `M`.
    pub fn decode<M: DeserializeOwned>(&self) -> Result<M> {
        match bincode::serde::decode_from_slice(&self.body, bounded()) {
            Ok((model, used)) if used == self.body.len() => Ok(model),
            Ok(_) => Err(self.damaged("bytes follow its end")),
            Err(cause) => Err(self.damaged(cause)),
        }
    }

    /// Decodes the first part of the model, which may say what the rest is.
    ///
    /// # Errors
    /// If the content does not start with an `M`.
    pub fn decode_start<M: DeserializeOwned>(&self) -> Result<M> {
        let decoded = bincode::serde::decode_from_slice(&self.body, bounded());
        decoded.map(|(start, _)| start).map_err(|cause| self.damaged(cause))
    }

    /// The error for a model whose content makes no sense.
    pub fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        damaged(&self.name, cause)
    }
}

/// Without a limit, bincode allocates whatever length a string claims.
fn bounded() -> impl Config {
    config::standard().with_limit::<{ 512 << 20 }>()
}

fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}

fn damaged(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::of_file(name, format!("the model is damaged: {cause}"))
}
