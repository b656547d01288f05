//! The last section of a Python function's docstring, which lists the options of its job.

use anyhow::{Context, Result, ensure};
use hardcase_jobs::schema::Field;

use crate::python::wrapped;

const QUOTES: &str = "\"\"\"";
const HEADING: &str = "\n\n    Other Parameters\n    ----------------\n";

/// `source`, with that section of `function` rewritten. It leaves out the options that the rest of
/// the docstring has under "Parameters", as it must where Python takes more than Rust does.
pub(crate) fn with_options(source: &str, function: &str, options: &[Field]) -> Result<String> {
    // Any earlier definitions are overloads.
    let start =
        source.rfind(&format!("\ndef {function}(")).with_context(|| format!("no `{function}`"))?;
    let (before, rest) = source.split_at(start);
    let [signature, docstring, after] = Vec::from_iter(rest.splitn(3, QUOTES))[..] else {
        anyhow::bail!("`{function}` has no docstring");
    };
    let by_hand = docstring.split(HEADING).next().unwrap_or_default().trim_end();
    let headings = by_hand.lines().filter_map(|line| line.strip_prefix("    "));
    let described = Vec::from_iter(headings.flat_map(|line| line.split(", ")));

    let mut section = String::new();
    for Field { name, meaning, default, .. } in options {
        ensure!(
            signature.contains(&format!(" {name}: ")),
            "Python's `{function}` lacks the keyword `{name}`"
        );
        if !described.contains(&&**name) {
            let default = default.as_ref().map(|value| format!(" Default: {value}."));
            section += &format!(
                "    {name}\n{}",
                wrapped(&(meaning.clone() + &default.unwrap_or_default()), 8)
            );
        }
    }
    let heading = if section.is_empty() { "\n" } else { HEADING };
    Ok([before, signature, QUOTES, by_hand, heading, &section, "    ", QUOTES, after].concat())
}
