//! Tests of the public interface.

mod columns;
mod ordered;
mod tables;
