//! A construction as its author writes it down, and why one is refused.

use serde::{Deserialize, Serialize};

/// Base distributions as data. [`Mixtures::new`](crate::Mixtures::new) checks them.
///
/// Base distribution i is `classes[i]` together with `shared`. With no classes, `shared` is one
/// unlabelled distribution.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Construction {
    /// What every base distribution has in common. Its points belong to the mixed class.
    pub shared: Vec<Piece>,
    /// The pieces of each other class, in the order of the matrix's rows.
    pub classes: Vec<Vec<Piece>>,
}

/// One component of a mixture on the line.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "shape", rename_all = "lowercase", deny_unknown_fields)]
pub enum Piece {
    /// The uniform distribution on an interval.
    Tooth {
        /// Its centre.
        at: f64,
        /// Half of its width.
        half_width: f64,
        /// Its probability. Teeth without one share equally what the other pieces leave.
        #[serde(skip_serializing_if = "Option::is_none")]
        mass: Option<f64>,
    },
    /// The standard Gaussian, kept on an interval.
    Gaussian {
        /// Its lower end, if it has one.
        #[serde(skip_serializing_if = "Option::is_none")]
        from: Option<f64>,
        /// Its upper end, if it has one.
        #[serde(skip_serializing_if = "Option::is_none")]
        to: Option<f64>,
        /// Its probability. The default is the Gaussian's own on the interval.
        #[serde(skip_serializing_if = "Option::is_none")]
        mass: Option<f64>,
    },
}

impl Piece {
    /// The Gaussian outside \[−`edge`, `edge`\].
    pub fn tails(edge: f64) -> Vec<Self> {
        vec![
            Self::Gaussian { from: None, to: Some(-edge), mass: None },
            Self::Gaussian { from: Some(edge), to: None, mass: None },
        ]
    }
}

/// Why a construction is refused. Places are named as in its file, such as `classes[1][0]`.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Misstatement {
    #[error("{place}: {name} must be {allowed}, but it is {value}")]
    Value { place: String, name: &'static str, allowed: &'static str, value: f64 },
    #[error("{place} has no pieces")]
    Empty { place: String },
    #[error("there are {pieces} pieces, and the limit is {limit}")]
    TooManyPieces { pieces: usize, limit: usize },
    #[error("the masses of {place} sum to {found:.9}, but they must sum to {expected:.9}")]
    Mass { place: String, found: f64, expected: f64 },
    #[error("no mass is left for {place}: the other pieces already have {taken:.9}")]
    NoMassLeft { place: String, taken: f64 },
    #[error("{place} is a shared tooth, so it needs a mass")]
    SharedMass { place: String },
    #[error("{place} is unbounded, but Definition 5.2 keeps the classes within an interval")]
    Unbounded { place: String },
    #[error(
        "{first} and {second} overlap from {from} to {to}, but Definition 5.2 needs disjoint \
         supports: a point there would have two true classes"
    )]
    Overlap { first: String, second: String, from: f64, to: f64 },
    #[error(
        "{place} reaches into the interval from {from} to {to} that holds the classes, but \
         Definition 5.2 keeps the shared pieces outside it"
    )]
    SharedInside { place: String, from: f64, to: f64 },
}

impl From<Misstatement> for hardcase_core::Error {
    fn from(cause: Misstatement) -> Self {
        match cause {
            Misstatement::TooManyPieces { .. } => Self::limit(cause),
            _ => Self::data(cause),
        }
    }
}
