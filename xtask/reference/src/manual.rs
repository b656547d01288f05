//! `docs/reference.md`.

use hardcase_jobs::schema::{Field, Shape};

use crate::catalogue::{Catalogue, renamed};

const OPENING: &str = "\
<!-- `cargo xtask reference` writes this page from the structs of crates/jobs. -->

# Options and results

An option has one name and one default. `min_leaf` is a field in Rust, a keyword in Python, and `--min-leaf` on the
command line, where `family` is `--class`. [Commands](commands.md) explains the jobs, and has the options that name
their inputs and outputs.

A key is in the output of `--json`, and is an attribute in Python. One marked ? may be null or absent. The command line adds
how it read its files, as `input` and as keys that end in `_input`, and `learn` adds the path of its `model`.
";

pub(crate) fn page(catalogue: &Catalogue) -> String {
    let mut page = OPENING.to_owned();
    for job in &catalogue.jobs {
        page += &format!("\n## {}\n", job.title);
        if !job.options.is_empty() {
            page += "\n| Option | Default | Meaning |\n|---|---|---|\n";
        }
        for option in &job.options {
            let default = option.default.as_deref().unwrap_or_default();
            let words = match &option.shape {
                Shape::Named(name) if matches!(catalogue.types.0[name].1, Shape::Words(_)) => {
                    format!(" One of {}.", kind(catalogue, &option.shape))
                }
                _ => String::new(),
            };
            page +=
                &row(&[&format!("`{}`", option.name), default, &(option.meaning.clone() + &words)]);
        }
        page += &keys(catalogue, &job.keys);
    }
    page += "\n## Parts of results\n";
    for (name, meaning, fields) in catalogue.parts(is_listed) {
        page += &format!("\n### {name}\n\n{meaning}\n{}", keys(catalogue, fields));
    }
    page
}

/// Base distributions and the rows of a data set have pages of their own, an instance is the result
/// of `certify`, and only `merge` reads the part of a shard.
fn is_listed(name: &str) -> bool {
    !["Construction", "Summary", "Part", "Rows"].contains(&name)
}

fn keys(catalogue: &Catalogue, fields: &[Field]) -> String {
    let key = |field: &Field| {
        let kind = kind(catalogue, &field.shape) + if field.is_optional { "?" } else { "" };
        row(&[&format!("`{}`", field.name), &kind, &field.meaning])
    };
    "\n| Key | Type | Meaning |\n|---|---|---|\n".to_owned()
        + &String::from_iter(fields.iter().map(key))
}

fn row(cells: &[&str]) -> String {
    String::from_iter(cells.iter().map(|cell| format!("| {} ", cell.replace('|', r"\|")))) + "|\n"
}

fn kind(catalogue: &Catalogue, shape: &Shape) -> String {
    let link = |text: &str| format!("[{text}](#{})", text.to_lowercase().replace(' ', "-"));
    match shape {
        Shape::Truth => "Boolean".into(),
        Shape::Integer => "integer".into(),
        Shape::Number => "number".into(),
        Shape::Text => "text".into(),
        Shape::Words(words) => format!("`{}`", words.join("`, `")),
        Shape::List(item) => format!("list of {}", kind(catalogue, item)),
        Shape::Named(name) => match (catalogue.job_of(name), &catalogue.types.0[name].1) {
            (Some(job), _) => link(job.title),
            (None, Shape::Record(_)) if is_listed(name) => link(renamed(name)),
            (None, shape) => kind(catalogue, shape),
        },
        Shape::Record(_) | Shape::Any => "object".into(),
    }
}
