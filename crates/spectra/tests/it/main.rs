//! Spectra from queries against exact ones.

mod regression;
mod reports;
mod spectra;
