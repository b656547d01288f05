//! Runs the Rust code of the README as a doctest.

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
