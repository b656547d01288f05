//! File formats and child-process oracles for hardcase.
