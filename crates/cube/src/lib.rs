//! Boolean functions on packed bits: samples, concepts, truth tables and spectra.
