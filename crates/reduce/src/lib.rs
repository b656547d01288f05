//! Black-box reductions between testable learning, refutation and learning.
