//! Tests that cross crates.

mod halfspaces;
mod imports;
mod layering;
mod testable;
