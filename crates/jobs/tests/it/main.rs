//! Jobs on data in memory, as a Rust program calls them.

mod control;
mod data_sets;
mod fit;
mod noise;
mod ordered;
mod reductions;
mod saved_models;
