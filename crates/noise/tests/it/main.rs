//! Tests of the public API.

mod audit;
mod condition;
mod corrupt;
mod inference;
mod matrix;
mod outliers;
mod reports;
mod review;
mod softmax;
mod veronese;
