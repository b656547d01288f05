//! What can stop an oracle, a learner or a reduction.

/// A result whose error is this crate's.
pub type Result<T> = std::result::Result<T, Error>;

/// Why there is no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A meter refused a batch.
    #[error("the budget of {limit} {resource} is spent")]
    OverBudget {
        /// What ran out.
        resource: &'static str,
        /// How much was allowed.
        limit: usize,
    },
    /// A number outside its range.
    #[error("{name} must be {range}, not {value}")]
    Parameter {
        /// What the number is.
        name: &'static str,
        /// The values allowed.
        range: &'static str,
        /// The value given.
        value: f64,
    },
    /// An algorithm's precondition or limit fails. The text says which, and what would satisfy it.
    #[error("{0}")]
    Precondition(String),
    /// A value could not be built.
    #[error(transparent)]
    Cube(#[from] hardcase_cube::Error),
    /// Whatever stands behind an oracle or learner failed, such as a child process.
    #[error(transparent)]
    External(Box<dyn std::error::Error + Send + Sync>),
}
