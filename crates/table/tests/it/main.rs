//! Tests of the public interface.

mod columns;
mod tables;
