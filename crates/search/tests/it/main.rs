//! The significance test against simulated tables.

mod significance;
