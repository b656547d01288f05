//! Refusals of parameters.

use hardcase_core::{Error, Result};

/// Refuses `value` unless it `holds`. Write the test so that NaN fails it.
pub(crate) fn require(holds: bool, name: &str, allowed: &str, value: f64) -> Result<()> {
    let refusal = || Error::parameter(format!("{name} must be {allowed}, but it is {value}"));
    if holds { Ok(()) } else { Err(refusal()) }
}
