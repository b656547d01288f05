//! Checked probabilities, accuracies and confidence parameters.

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A number in [0, 1].
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize)]
pub struct Probability(f64);

impl Probability {
    /// Never.
    pub const ZERO: Self = Self(0.0);
    /// A fair coin.
    pub const HALF: Self = Self(0.5);

    /// Checks a number.
    ///
    /// # Errors
    /// Unless `value` lies in [0, 1].
    pub fn new(value: f64) -> Result<Self> {
        if (0.0..=1.0).contains(&value) {
            Ok(Self(value))
        } else {
            Err(Error::parameter(format!("a probability must lie between 0 and 1, not {value}")))
        }
    }

    /// The number itself.
    pub const fn get(self) -> f64 {
        self.0
    }
}

macro_rules! open_unit_interval {
    ($(#[$doc:meta])* $type:ident, $name:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(try_from = "f64")]
        pub struct $type(f64);

        impl TryFrom<f64> for $type {
            type Error = Error;

            fn try_from(value: f64) -> Result<Self> {
                Self::new(value)
            }
        }

        impl $type {
            /// Checks a number.
            ///
            /// # Errors
            /// Unless `value` lies strictly between 0 and 1.
            pub fn new(value: f64) -> Result<Self> {
                if value > 0.0 && value < 1.0 {
                    Ok(Self(value))
                } else {
                    Err(Error::out_of_range($name, "above 0 and below 1", value))
                }
            }

            /// For a constant, which is then checked when it is compiled.
            ///
            /// # Panics
            /// Unless `value` lies strictly between 0 and 1.
            pub const fn constant(value: f64) -> Self {
                assert!(value > 0.0 && value < 1.0);
                Self(value)
            }

            /// The number itself.
            pub const fn get(self) -> f64 {
                self.0
            }

            /// One of `parts` equal shares.
            #[must_use]
            pub fn split(self, parts: usize) -> Self {
                Self((self.0 / parts.max(1) as f64).max(f64::MIN_POSITIVE))
            }
        }
    };
}

open_unit_interval! {
    /// An additive error, ε or τ.
    Tolerance, "an additive error (ε or τ)"
}

open_unit_interval! {
    /// A probability of being wrong: δ, or the level of a test.
    Risk, "a failure probability (δ or a level)"
}
