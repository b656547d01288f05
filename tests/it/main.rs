//! Tests that cross crates.

mod layering;
mod testable;
