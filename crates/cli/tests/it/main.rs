//! Tests that start the `hardcase` binary.

mod general;
mod refute;
mod refute_public;
mod run;
