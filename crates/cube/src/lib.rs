#![doc = include_str!("../README.md")]

mod batch;
mod bits;
mod circuit;
mod coins;
mod concept;
mod function;
mod indicators;
mod linear_system;
mod marginal;
mod point_index;
mod points;
mod polynomial;
mod random_function;
mod sample;
mod table;
mod transpose;

#[doc(hidden)]
pub mod kernel;

pub use hardcase_core::{Control, Error, ErrorKind, Probability, Result, Seed};
pub use rand;

pub use batch::Batch;
pub use bits::{Bits, sign};
pub use circuit::Circuit;
pub use concept::{Class, Concept, Conjunction, Family, Junta, Majority, Parity, Rules, Tree};
pub use function::{Function, Sign, Xor};
pub use indicators::IndicatorLayout;
pub use linear_system::LinearSystem;
pub use marginal::{Marginal, Product, Uniform};
pub use point_index::PointIndex;
pub use points::PointBatch;
pub use polynomial::Polynomial;
pub use random_function::{KeyedFunction, LazyFunction};
pub use sample::Sample;
pub use table::{TruthTable, WalshSpectrum, walsh_hadamard};
