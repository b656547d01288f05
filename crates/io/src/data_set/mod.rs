//! The files of a generated data set: a folder that can be published, and a key that cannot.
//!
//! Outside `key/`, only the points and the training labels depend on the seed.

mod array;
mod construction;
mod manifest;
mod scoring;
mod writer;

pub use construction::read_construction;
pub use manifest::{Manifest, Origin, Precision, Rows};
pub use scoring::{AnswerKey, Submission};
pub use writer::{Block, BlockPoints, DataSetWriter, Key, SplitWriter};
