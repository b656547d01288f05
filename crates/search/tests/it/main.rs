//! The searches through their public interface.

mod reports;
mod significance;
mod tables;
