//! A construction as its author writes it down.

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
