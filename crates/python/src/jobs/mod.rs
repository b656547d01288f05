//! One function for each job.

pub(crate) mod audit;
pub(crate) mod data_sets;
pub(crate) mod halfspaces;
pub(crate) mod models;
pub(crate) mod noise;
pub(crate) mod reductions;
pub(crate) mod search;
pub(crate) mod shapley;
