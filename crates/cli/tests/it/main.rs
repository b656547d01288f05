//! Tests that start the `hardcase` binary.

mod general;
mod noise;
mod noise_public;
mod refute;
mod refute_public;
mod run;
