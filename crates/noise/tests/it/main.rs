//! Tests of the public API.

mod condition;
mod matrix;
mod veronese;
