//! The Python classes of results. `_records.py` converts the JSON as their annotations say.

use hardcase_jobs::schema::{Field, Shape};

use crate::catalogue::{Catalogue, renamed};

/// The longest line that ruff allows.
const LINE_LENGTH: usize = 100;

/// The results that `results.py` extends with what only Python has.
const EXTENDED: [&str; 11] = [
    "Applied",
    "Boosted",
    "Checked",
    "DataSet",
    "Fitted",
    "Inferred",
    "Learned",
    "LearnedHalfspace",
    "Refutation",
    "Shapley",
    "Spectrum",
];

/// The records that stay dictionaries, since users pass them on or save them as they are.
const DICTIONARIES: [&str; 5] = ["Construction", "LatticeEstimate", "Part", "Rows", "Summary"];

/// The types that JSON does not show: classes, which come back as the user's own values, and arrays
/// other than those of floats in a result. A key is given alone, or after its class.
const SPECIAL: [(&str, &str); 11] = [
    ("classes", "Labels"),
    ("unreliable", "Labels"),
    ("unrecognised", "Labels"),
    ("prediction", "Label"),
    ("odds_of", "Label"),
    ("Node.class", "Label"),
    ("Estimated.counts", "Ints"),
    ("confident_rows", "Ints"),
    ("hull_exact", "Array"),
    ("Weights.values", "Floats"),
    ("Weights.intercepts", "Floats"),
];

const OPENING: &str = r#""""The fields of results. `cargo xtask reference` writes this file from crates/jobs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from ._records import Label, Labels, Part, Result, Seed
from ._types import Array, Floats, Ints
"#;

pub(crate) fn module(catalogue: &Catalogue) -> String {
    // `Predictions` holds arrays that never pass through JSON.
    let jobs = || catalogue.jobs.iter().filter(|job| job.class != "Predictions");
    let parts = catalogue.parts(|name| !DICTIONARIES.contains(&name));
    let whole = jobs().map(|job| job.class).filter(|class| !EXTENDED.contains(class));
    let mut public = Vec::from_iter(whole.chain(parts.iter().map(|part| part.0)));
    public.sort_unstable();

    let mut module = format!("{OPENING}\n__all__ = [\n{}]\n\n", one_a_line(&public));
    for (name, (_, shape)) in &catalogue.types.0 {
        if let Shape::Words(words) = shape {
            module += &format!("{name}: TypeAlias = Literal[\n{}]\n", one_a_line(words));
        }
    }
    for (name, meaning, fields) in parts {
        let body = attributes(catalogue, name, fields, false);
        // NumPy's arrays have no truth value, so parts that hold them cannot be compared.
        let equality = if body.contains(": Floats") { ", eq=False" } else { "" };
        module += &format!(
            "\n\n@dataclass(frozen=True{equality})\nclass {name}(Part):\n{}\n{body}",
            docstring(meaning)
        );
    }
    for job in jobs() {
        let about = docstring(&format!("The result of `{}`.", job.title));
        let body = attributes(catalogue, job.class, &job.keys, true);
        module += &format!("\n\nclass {}(Result):\n{about}\n{body}", class_name(job.class));
    }
    module
}

fn class_name(result: &str) -> String {
    if EXTENDED.contains(&result) { format!("{result}Fields") } else { result.into() }
}

fn one_a_line(words: &[impl AsRef<str>]) -> String {
    words.iter().map(|word| format!("    \"{}\",\n", word.as_ref())).collect()
}

fn attributes(catalogue: &Catalogue, class: &str, fields: &[Field], has_arrays: bool) -> String {
    let attribute = |Field { name, meaning, shape, is_optional, .. }: &Field| {
        let special = SPECIAL
            .iter()
            .find(|pair| [name, &format!("{class}.{name}")].contains(&&pair.0.into()));
        let hint = special.map_or_else(|| hint(catalogue, shape, has_arrays), |pair| pair.1.into());
        let underscore = if name == "class" { "_" } else { "" };
        let or_none = if *is_optional { " | None" } else { "" };
        format!("    {name}{underscore}: {hint}{or_none}\n{}", docstring(meaning))
    };
    fields.iter().map(attribute).collect()
}

/// In a part, lists stay lists, so that parts can be compared.
fn hint(catalogue: &Catalogue, shape: &Shape, has_arrays: bool) -> String {
    match shape {
        Shape::Truth => "bool".into(),
        Shape::Integer => "int".into(),
        Shape::Number => "float".into(),
        Shape::Text => "str".into(),
        Shape::Words(words) => format!("Literal[\"{}\"]", words.join("\", \"")),
        Shape::List(item) => match &*hint(catalogue, item, has_arrays) {
            "float" | "Floats" if has_arrays => "Floats".into(),
            item => format!("list[{item}]"),
        },
        Shape::Named(name) => match &catalogue.types.0[name].1 {
            Shape::Record(_) if !DICTIONARIES.contains(&&**name) => class_name(renamed(name)),
            Shape::Words(_) => name.clone(),
            _ if name == "Seed" => name.clone(),
            shape => hint(catalogue, shape, has_arrays),
        },
        Shape::Record(_) => "dict[str, Any]".into(),
        Shape::Any => "Any".into(),
    }
}

fn docstring(text: &str) -> String {
    if text.is_empty() { String::new() } else { wrapped(&format!("\"\"\"{text}\"\"\""), 4) }
}

/// `text` as lines that start with so many spaces.
pub(crate) fn wrapped(text: &str, indent: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < LINE_LENGTH => {
                *line += &format!(" {word}")
            }
            _ => lines.push(" ".repeat(indent) + word),
        }
    }
    lines.join("\n") + "\n"
}
