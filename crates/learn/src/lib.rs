//! Exact searches, query learners and testable learners on the Boolean cube.
