//! Tests that cross crates.

mod imports;
mod layering;
mod testable;
