//! The reductions, run on toy learners and refuters. The real ones are in the workspace's tests.

mod audit;
mod boost;
mod features;
mod filter;
mod statistical;
mod support;
