//! The rules of `docs/architecture.md`, checked against Cargo's own view of the workspace.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// Each library, and the others that it may use.
const LAYERS: [(&str, &[&str]); 13] = [
    ("core", &[]),
    ("cube", &[]),
    ("query", &["cube"]),
    ("table", &["cube"]),
    ("search", &["cube", "table"]),
    ("spectra", &["cube", "query", "search"]),
    ("learn", &["cube", "query", "search", "spectra"]),
    ("reduce", &["cube", "query"]),
    ("noise", &[]),
    ("gaussian", &["query", "reduce", "noise"]),
    ("halfspace", &["query", "noise"]),
    ("io", &["cube", "table", "query", "noise", "gaussian"]),
    (
        "jobs",
        &[
            "cube",
            "table",
            "query",
            "search",
            "spectra",
            "learn",
            "reduce",
            "noise",
            "gaussian",
            "halfspace",
            "io",
        ],
    ),
];

pub(crate) fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// What users of a library build: its dependencies, but for those of its tests.
fn dependencies(metadata: &Value, library: &str) -> Vec<Value> {
    let packages = metadata["packages"].as_array().unwrap();
    let package =
        packages.iter().find(|package| package["name"] == format!("hardcase-{library}")).unwrap();
    package["dependencies"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|d| d["kind"] != "dev")
        .cloned()
        .collect()
}

pub(crate) fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let expand = |path: PathBuf| if path.is_dir() { rust_files(&path) } else { vec![path] };
    entries.flat_map(expand).filter(|path| path.extension().is_some_and(|e| e == "rs")).collect()
}

/// A file without its comments and its unit tests.
pub(crate) fn code_of(file: &Path) -> String {
    let text = std::fs::read_to_string(file).unwrap();
    let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    Vec::from_iter(before_tests.lines().filter(|line| !line.trim_start().starts_with("//")))
        .join("\n")
}

#[test]
fn libraries_use_only_the_layers_below_them() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--format-version=1", "--no-deps", "--offline"]).current_dir(root());
    let metadata: Value = serde_json::from_slice(&cargo.output().unwrap().stdout).unwrap();
    for (library, allowed) in LAYERS {
        for dependency in dependencies(&metadata, library) {
            let name = dependency["name"].as_str().unwrap();
            let layer = name.strip_prefix("hardcase-");
            assert!(
                layer.is_none_or(|layer| layer == "core" || allowed.contains(&layer)),
                "{library} uses {name}"
            );
            assert!(
                !["anyhow", "clap", "indicatif", "tracing-subscriber"].contains(&name),
                "{library} uses {name}"
            );
            let is_heavy = ["faer", "hardcase-noise", "hardcase-gaussian", "hardcase-halfspace"]
                .contains(&name);
            let may_be_heavy = ["noise", "gaussian", "halfspace", "jobs"].contains(&library)
                || dependency["optional"] == true;
            assert!(!is_heavy || may_be_heavy, "users of {library} would build linear algebra");
        }
    }
    let folders = root().join("crates").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    let listed =
        LAYERS.iter().map(|&(library, _)| library).chain(["cli", "python"]).map(Into::into);
    assert_eq!(BTreeSet::from_iter(folders), BTreeSet::from_iter(listed));
}

/// What a user of `hardcase-jobs` builds with these arguments, build scripts and macros included.
fn packages_of_jobs(arguments: &str) -> BTreeSet<String> {
    let line = format!("tree -p hardcase-jobs -e no-dev --prefix none --offline {arguments}");
    let mut cargo = Command::new(env!("CARGO"));
    // Features that the rest of the workspace asks for must not count.
    cargo.env_remove("CARGO_RESOLVER_FEATURE_UNIFICATION");
    let tree = cargo.args(line.split_whitespace()).current_dir(root()).output().unwrap();
    assert!(tree.status.success(), "{}", String::from_utf8_lossy(&tree.stderr));
    let name_and_version = |line: &str| Vec::from_iter(line.split(' ').take(2)).join(" ");
    String::from_utf8(tree.stdout).unwrap().lines().map(name_and_version).collect()
}

#[test]
fn a_search_job_builds_few_packages_and_no_c() {
    let [search, all] = ["--no-default-features --features search", ""].map(packages_of_jobs);
    let has = |packages: &BTreeSet<String>, name: &str| {
        packages.iter().any(|package| package.split(' ').next() == Some(name))
    };
    assert!(has(&search, "hardcase-search") && search.len() <= 70, "{search:#?}");
    for heavy in ["cc", "faer", "plotters"] {
        assert!(has(&all, heavy) && !has(&search, heavy), "{heavy}");
    }
    assert!(!has(&all, "schemars"));
}

#[test]
fn libraries_do_not_print_and_only_io_touches_files() {
    for (library, _) in LAYERS {
        for file in rust_files(&root().join("crates").join(library).join("src")) {
            let text = std::fs::read_to_string(&file).unwrap();
            assert!(
                text.starts_with("//!") || text.starts_with("#![doc"),
                "{file:?} does not say what it is for"
            );
            let code = code_of(&file);
            assert!(!code.contains("println!") && !code.contains("print!"), "{file:?} prints");
            assert!(
                library == "io" || !code.contains("std::fs") && !code.contains("std::process"),
                "{file:?}"
            );
        }
    }
}

/// A library gives a `Hint`, and each front end spells the option in its own way.
#[test]
fn no_library_names_a_flag() {
    let mut found = Vec::new();
    for (library, _) in LAYERS {
        for file in rust_files(&root().join("crates").join(library).join("src")) {
            let code = code_of(&file);
            let is_flag = |word: &&str| {
                word.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic))
            };
            let words = code.split([' ', '"', '(', '`']);
            found.extend(words.filter(is_flag).map(|flag| format!("{flag} in {}", file.display())));
        }
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn every_library_has_a_readme_and_an_example() {
    for (library, _) in LAYERS {
        let folder = root().join("crates").join(library);
        assert!(
            folder.join("README.md").is_file() && !rust_files(&folder.join("examples")).is_empty(),
            "{library}"
        );
    }
}

#[test]
fn a_public_type_name_has_one_meaning() {
    let mut names = Vec::new();
    for (library, _) in LAYERS {
        for file in rust_files(&root().join("crates").join(library).join("src")) {
            let declared = |line: &str| {
                let kinds = ["pub struct ", "pub enum ", "pub trait "];
                let rest = kinds.iter().find_map(|kind| line.strip_prefix(kind))?;
                rest.split(|c: char| !c.is_alphanumeric()).next().map(String::from)
            };
            names.extend(code_of(&file).lines().filter_map(declared));
        }
    }
    names.sort();
    let repeated = names.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| &pair[0]);
    // Users' programs name both types of each of these pairs.
    assert_eq!(Vec::from_iter(repeated), ["Audit", "Verdict"]);
}
