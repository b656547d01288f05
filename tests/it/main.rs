//! Tests that cross crates.

mod layering;
