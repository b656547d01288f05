//! File formats and child-process oracles for hardcase.

mod chart;

pub use chart::Chart;
