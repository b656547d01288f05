//! The two parameters of a refutation problem (TLQ Definition 2.3).

use hardcase_query::{Error, Result};

/// Structure is a concept with error at most η.
pub(crate) fn check_noise_rate(eta: f64) -> Result<()> {
    if (0.0..0.5).contains(&eta) {
        return Ok(());
    }
    Err(Error::out_of_range("the noise rate η", "at least 0 and below 1/2", eta))
}

/// Noise is a coin whose bias lies in [α, 1 − α].
pub(crate) fn check_alpha(alpha: f64) -> Result<()> {
    if alpha > 0.0 && alpha <= 0.5 {
        return Ok(());
    }
    Err(Error::out_of_range("the least bias α", "above 0 and at most 1/2", alpha))
}
