//! Tests that start the `hardcase` binary.

mod audit;
mod data_sets;
mod general;
mod halfspaces;
mod learn;
mod manual;
mod noise;
mod noise_alone;
mod noise_public;
mod noise_review;
mod refute;
mod refute_public;
mod refute_studies;
mod run;
#[cfg(target_os = "linux")]
mod signals;
mod spectrum;
mod spectrum_public;
mod trees;
