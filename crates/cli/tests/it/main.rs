//! Tests that start the `hardcase` binary.

mod general;
mod run;
