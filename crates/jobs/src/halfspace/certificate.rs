//! The proof of a bound, with what ties it to a table, and its file.

use hardcase_core::Result;
use hardcase_halfspace::ErrorCertificate;
use hardcase_io::{Input, Output};
use hardcase_table::Columns;
use serde::{Deserialize, Serialize};

use super::points::TablePoints;

const FORMAT: &str = "hardcase halfspace certificate";
const VERSION: u32 = 1;

/// A proof that no halfspace makes fewer than so many errors on one table. Its file is JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TableCertificate {
    format: String,
    version: u32,
    /// The roles that the columns were given, so that the table can be read again in the same way.
    pub columns: Columns,
    pub(super) rows: usize,
    pub(super) features: Vec<String>,
    /// The classes of the labels −1 and +1.
    pub(super) classes: Vec<String>,
    pub(super) checksum: String,
    pub(super) bound: ErrorCertificate,
}

/// What every version of the file starts with.
#[derive(Deserialize)]
struct Envelope {
    format: String,
    version: u32,
}

impl TableCertificate {
    pub(super) fn new(points: &TablePoints, classes: &[String], bound: ErrorCertificate) -> Self {
        Self {
            format: FORMAT.into(),
            version: VERSION,
            columns: Columns::default(),
            rows: points.labels.len(),
            features: points.names.clone(),
            classes: classes.to_vec(),
            checksum: points.checksum(),
            bound,
        }
    }

    /// Reads a certificate, without checking its proof.
    ///
    /// # Errors
    /// If the input is not a certificate, is damaged, or has a newer format.
    pub fn read(input: Input) -> Result<Self> {
        let name = input.name().to_owned();
        let text = input.into_text()?;
        let cause = match serde_json::from_str::<Envelope>(&text) {
            Ok(Envelope { format, version: VERSION }) if format == FORMAT => {
                match serde_json::from_str(&text) {
                    Ok(certificate) => return Ok(certificate),
                    Err(cause) => format!("the certificate is damaged: {cause}"),
                }
            }
            Ok(Envelope { format, version }) if format == FORMAT => {
                format!(
                    "the certificate has format version {version}, and this hardcase reads {VERSION}"
                )
            }
            Err(cause) if text.contains(FORMAT) => format!("the certificate is damaged: {cause}"),
            _ => "this is not the certificate of a halfspace, which `learn` writes".into(),
        };
        Err(hardcase_core::Error::of_file(name, cause))
    }

    /// The content of its file.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every part has a form in JSON") + "\n"
    }

    /// Saves the certificate.
    ///
    /// # Errors
    /// If the output cannot be written.
    pub fn save(&self, output: &Output) -> Result<()> {
        output.write(|file| file.write_all(self.to_json().as_bytes()))
    }
}
