//! Tests of the public API.

mod audit;
mod condition;
mod corrupt;
mod matrix;
mod softmax;
mod veronese;
