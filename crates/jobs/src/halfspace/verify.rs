//! The check of a certificate against a table.

use hardcase_core::text::counted;
use hardcase_core::{Control, Error, Result};
use hardcase_table::{Reading, Table};
use serde::Serialize;

use super::certificate::TableCertificate;
use super::points::TablePoints;
use crate::model::linear::reading_of;

/// Checks the proof that [`LearnHalfspace`](super::LearnHalfspace) gave. It has no options.
#[derive(Clone, Copy, Debug, Default)]
pub struct Verify;

/// A bound whose proof has been checked.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Verified {
    /// How the table was read, and what was made of its words and gaps.
    pub input: Reading,
    /// The rows of the table.
    pub rows: usize,
    /// What each feature stands for.
    pub names: Vec<String>,
    /// No halfspace in these features makes fewer errors on these rows.
    pub least_errors: u64,
    /// Whether the check was all in integers. Otherwise it allowed for the worst rounding of doubles.
    pub exact: bool,
}

impl Verify {
    /// Checks that `certificate` is of this `table`, and proves what it claims.
    ///
    /// # Errors
    /// If it is of another table or proves less, or the job is cancelled.
    pub fn run(
        &self,
        table: &Table,
        certificate: &TableCertificate,
        control: &Control,
    ) -> Result<Verified> {
        // A file and a frame may list the same two classes in different orders.
        let is_reversed = table.labels().classes().iter().rev().eq(&certificate.classes);
        let points = TablePoints::new(table, usize::from(!is_reversed), control)?;
        let shape = |rows, features| {
            format!("{} of {}", counted(rows, "row"), counted(features, "feature"))
        };
        let theirs = shape(certificate.rows, certificate.features.len());
        let ours = shape(table.rows(), points.names.len());
        let another = |how| Error::data(format!("the certificate is of another table: {how}"));
        if theirs != ours {
            return Err(another(format!("it has {theirs}, and this one has {ours}")));
        }
        if certificate.checksum != points.checksum() {
            return Err(another("a value, a label or the order differs".into()));
        }
        Ok(Verified {
            least_errors: certificate.bound.verify(&points.set()?, control)?,
            exact: certificate.bound.is_exact(),
            input: reading_of(table),
            rows: table.rows(),
            names: points.names,
        })
    }
}
