//! Why parameters are refused.

use hardcase_core::ErrorKind;
use hardcase_noise::{LiftError, Violation};

use crate::{Misstatement, Wide};

/// A result whose error is this crate's.
pub type Result<T> = std::result::Result<T, Error>;

/// Parameters that the construction, or the arithmetic behind it, cannot take.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("{name} must be {allowed}, but it is {value}")]
    OutOfRange { name: &'static str, allowed: &'static str, value: f64 },
    #[error(
        "the shifted teeth would overlap: Definition 5.5 needs 0 < 4(k − 1)ξ < min(δ, 1), \
         so ξ must be positive and below {limit:.4e}, but it is {xi}"
    )]
    ToothWidth { xi: Wide, limit: f64 },
    #[error("(m + 1)δ is {reach}, so the mixed class would never occur: the limit is {limit}")]
    TooManyTeeth { reach: f64, limit: f64 },
    #[error("a matrix of {classes} classes needs {} base distributions, not {bases}", classes - 1)]
    BaseCount { classes: usize, bases: usize },
    #[error("the labels need a matrix of {expected} classes, not {found}")]
    ClassCount { expected: usize, found: usize },
    #[error(
        "{format} cannot represent these points: the classes are only {margin} from their \
         boundaries, and that margin (ξ, for combs) must be at least {least:e}"
    )]
    BelowResolution { format: &'static str, margin: Wide, least: f64 },
    #[error("{rows} rows of {dim} coordinates do not fit in memory: draw them a range at a time")]
    OutOfMemory { rows: u64, dim: usize },
    #[error("found only {found} of {wanted} directions with overlaps of at most {overlap}")]
    PackingFull { found: usize, wanted: usize, overlap: f64 },
    #[error("there are {predictions} predictions for {rows} test rows")]
    PredictionCount { predictions: usize, rows: usize },
    #[error("row {row} is given class {class}, but the classes are 0 to {}", classes - 1)]
    NoSuchClass { row: usize, class: usize, classes: usize },
    #[error("the base distributions are inconsistent: {0}")]
    Inconsistent(String),
    #[error(transparent)]
    Construction(#[from] Misstatement),
    #[error(transparent)]
    Matrix(#[from] Violation),
    #[error(transparent)]
    Lift(#[from] LiftError),
}

impl From<Error> for hardcase_core::Error {
    fn from(error: Error) -> Self {
        let kind = match error {
            Error::OutOfRange { .. } | Error::ToothWidth { .. } => ErrorKind::Parameter,
            Error::Construction(Misstatement::TooManyPieces { .. }) => ErrorKind::Limit,
            Error::BaseCount { .. }
            | Error::Inconsistent(_)
            | Error::Construction(_)
            | Error::ClassCount { .. }
            | Error::PredictionCount { .. }
            | Error::NoSuchClass { .. } => ErrorKind::Data,
            Error::TooManyTeeth { .. }
            | Error::BelowResolution { .. }
            | Error::OutOfMemory { .. }
            | Error::PackingFull { .. }
            | Error::Lift(_) => ErrorKind::Limit,
            Error::Matrix(_) => ErrorKind::Precondition,
        };
        Self::new(kind, error)
    }
}

/// Refuses `value` unless it `holds`. Write the test so that NaN fails it.
pub(crate) fn require(
    holds: bool,
    name: &'static str,
    allowed: &'static str,
    value: f64,
) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::OutOfRange { name, allowed, value }) }
}
