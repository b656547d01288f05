//! Label-noise matrices: audit, corruption and loss-corrected linear learners.
