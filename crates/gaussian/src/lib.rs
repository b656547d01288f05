//! The hidden-direction construction: SQ-hard multiclass data with a known optimum.
