//! The public API against one-bit-at-a-time definitions.

mod concepts;
mod packing;
mod polynomials;
mod randomness;

/// Lengths on both sides of a word boundary.
const EDGES: [usize; 7] = [0, 1, 63, 64, 65, 128, 200];
