//! Black-box reductions between testable learning, refutation and learning.

mod correlation_test;

pub use correlation_test::TestByLearning;
