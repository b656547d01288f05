//! Checked accuracy and confidence parameters.

use crate::{Error, Result};

macro_rules! open_unit_interval {
    ($(#[$doc:meta])* $type:ident, $name:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
        pub struct $type(f64);

        impl $type {
            /// Checks that `value` lies strictly between 0 and 1.
            pub fn new(value: f64) -> Result<Self> {
                if value > 0.0 && value < 1.0 {
                    Ok(Self(value))
                } else {
                    Err(Error::Parameter { name: $name, range: "above 0 and below 1", value })
                }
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
