//! Options that are set, and do not apply.

use hardcase_core::{Error, Result};

/// Fails, for this `cause`, at the first of `options` that is set.
///
/// # Errors
/// With a hint that names that option, for each front end to spell in its own way.
pub fn refuse<const N: usize>(cause: &str, options: [(&'static str, bool); N]) -> Result<()> {
    match options.into_iter().find(|&(_, is_set)| is_set) {
        Some((option, _)) => Err(Error::parameter(cause).with_hint(option, "does not apply")),
        None => Ok(()),
    }
}
