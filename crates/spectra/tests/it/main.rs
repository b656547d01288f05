//! Spectra from queries against exact ones.

mod regression;
mod reports;
mod shapley;
mod spectra;
