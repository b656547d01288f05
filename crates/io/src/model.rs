//! The envelope around every saved model.
//!
//! A file is `HARDCASE`, the format version, the CRC-32 of the rest (both little-endian `u32`),
//! then the kind and the payload in bincode.

use bincode::config::{self, Config};
use serde::{Serialize, de::DeserializeOwned};

use crate::text::quoted;
use crate::{Error, Input, Output, Result};

const MAGIC: &[u8] = b"HARDCASE";
const VERSION: u32 = 1;

/// Something that can be saved as a model file.
pub trait Model: Serialize + DeserializeOwned {
    /// The name by which a reader tells this payload from the others.
    const KIND: &'static str;

    /// Writes the model to `output`.
    fn save(&self, output: &Output) -> Result<()> {
        output.write(|file| {
            let body = bincode::serde::encode_to_vec((Self::KIND, self), bounded())
                .map_err(std::io::Error::other)?;
            let parts = [MAGIC, &VERSION.to_le_bytes(), &checksum(&body).to_le_bytes(), &body];
            parts.iter().try_for_each(|part| file.write_all(part))
        })
    }
}

/// A model file that is intact and of a known version, ready to be decoded by its kind.
#[derive(Clone, Debug)]
pub struct ModelFile {
    name: String,
    kind: String,
    payload: Vec<u8>,
}

impl ModelFile {
    /// Reads and verifies the envelope.
    pub fn read(input: Input) -> Result<Self> {
        if !input.peek().starts_with(MAGIC) {
            return Err(input.error("this is not a hardcase model; `learn` and `fit` write those"));
        }
        let name = input.name().to_owned();
        let bytes = input.into_bytes()?;
        let short = || damaged(&name, "it is cut short");
        let (version, rest) = bytes[MAGIC.len()..].split_first_chunk().ok_or_else(short)?;
        let (sum, body) = rest.split_first_chunk().ok_or_else(short)?;
        match u32::from_le_bytes(*version) {
            0 => return Err(damaged(&name, "there is no format version 0")),
            VERSION => {}
            newer => {
                let cause = format!(
                    "the model has format version {newer}, which is newer than the version \
                     {VERSION} that this hardcase reads; upgrade hardcase"
                );
                return Err(Error::new(name, cause));
            }
        }
        if u32::from_le_bytes(*sum) != checksum(body) {
            return Err(damaged(&name, "its checksum does not match"));
        }
        let (kind, used) = bincode::serde::decode_from_slice(body, bounded())
            .map_err(|cause| damaged(&name, cause))?;
        Ok(Self { name, kind, payload: body[used..].to_vec() })
    }

    /// The [`Model::KIND`] of the payload.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// Decodes the payload, which must be of `M`'s kind.
    pub fn decode<M: Model>(&self) -> Result<M> {
        if self.kind != M::KIND {
            let cause = format!("the model is of kind {}, not {:?}", quoted(&self.kind), M::KIND);
            return Err(Error::new(&self.name, cause));
        }
        match bincode::serde::decode_from_slice(&self.payload, bounded()) {
            Ok((model, used)) if used == self.payload.len() => Ok(model),
            Ok(_) => Err(damaged(&self.name, "bytes follow its end")),
            Err(cause) => Err(damaged(&self.name, cause)),
        }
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
    Error::new(name, format!("the model is damaged: {cause}"))
}
