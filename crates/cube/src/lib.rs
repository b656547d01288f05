#![doc = include_str!("../README.md")]

mod batch;
mod bits;
mod categorical;
mod circuit;
mod concept;
mod error;
mod function;
mod marginal;
mod point_index;
mod polynomial;
mod probability;
mod random_function;
mod sample;
mod seed;
mod subsets;
mod table;
mod transpose;

#[doc(hidden)]
pub mod kernel;

pub use batch::Batch;
pub use bits::{Bits, sign};
pub use categorical::CategoricalSample;
pub use circuit::Circuit;
pub use concept::{Class, Concept, Conjunction, Family, Junta, Parity, Rules, Tree};
pub use error::{Error, Result};
pub use function::{Function, Xor};
pub use marginal::{Marginal, Product, Uniform};
pub use point_index::PointIndex;
pub use polynomial::{Polynomial, Sign};
pub use probability::Probability;
pub use random_function::{KeyedFunction, LazyFunction};
pub use sample::Sample;
pub use seed::Seed;
pub use subsets::{subset_count, subsets};
pub use table::{Spectrum, TruthTable, walsh_hadamard};
