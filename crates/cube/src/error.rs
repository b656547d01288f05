//! What can go wrong when a value is built.

/// A result whose error is this crate's.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a value could not be built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A probability outside [0, 1].
    #[error("a probability must lie between 0 and 1, not {0}")]
    NotAProbability(f64),
    /// A truth table past [`TruthTable::MAX_VARIABLES`](crate::TruthTable::MAX_VARIABLES).
    #[error("a truth table has at most {max} variables, not {0}", max = crate::TruthTable::MAX_VARIABLES)]
    TableTooLarge(usize),
    /// A truth table whose length is not 2ⁿ.
    #[error("the length of a truth table must be a power of two, not {0}")]
    TableLength(usize),
    /// A concept that needs more variables than there are, or than can be stored.
    #[error("k = {k} is too large: the most that fits here is {most}")]
    ConceptTooLarge {
        /// The size asked for.
        k: usize,
        /// The largest size possible.
        most: usize,
    },
    /// Parts that do not fit together.
    #[error("{0}")]
    Malformed(String),
}
