//! No two files of a crate import each other, directly or through a re-export.
//!
//! A module and the files in its own folder are one unit, and may use each other's items.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::layering::{code_of, root, rust_files};

/// The segments of a path, such as `["crate", "search", "Search"]`.
type Segments = Vec<String>;

/// The paths that each module of a crate names, by the module's own path from the root.
struct Crate(BTreeMap<Segments, Vec<Segments>>);

impl Crate {
    fn read(source: &Path) -> Self {
        let module = |file: &Path| {
            let relative = file.strip_prefix(source).unwrap().with_extension("");
            let segments = relative.iter().map(|part| part.to_str().unwrap().to_owned());
            segments.filter(|part| !["lib", "main", "mod"].contains(&part.as_str())).collect()
        };
        Self(
            rust_files(source)
                .iter()
                .map(|file| (module(file), paths_in(&code_of(file))))
                .collect(),
        )
    }

    /// The module that defines what `path` names in `from`, unless it is in another crate.
    fn resolve(&self, from: &[String], path: &[String]) -> Option<Segments> {
        let mut module = from.to_vec();
        for (depth, segment) in path.iter().enumerate() {
            let child = [&module[..], std::slice::from_ref(segment)].concat();
            match segment.as_str() {
                "crate" => module.clear(),
                "super" => _ = module.pop(),
                "self" => {}
                _ if self.0.contains_key(&child) => module = child,
                _ if depth == 0 => return None,
                _ => {
                    let is_import = |known: &&Segments| {
                        known.last() == Some(segment) && (module != from || *known != path)
                    };
                    return match self.0[&module].iter().find(is_import) {
                        Some(import) => self.resolve(&module, import),
                        None => Some(module),
                    };
                }
            }
        }
        Some(module)
    }

    fn mutual_imports(&self) -> Vec<String> {
        let mut edges = BTreeSet::new();
        for (module, paths) in &self.0 {
            edges.extend(
                paths.iter().filter_map(|path| Some((module.clone(), self.resolve(module, path)?))),
            );
        }
        let mutual = edges
            .iter()
            .filter(|(a, b)| a < b && !b.starts_with(a) && edges.contains(&(b.clone(), a.clone())));
        mutual.map(|(a, b)| format!("{} and {}", a.join("::"), b.join("::"))).collect()
    }
}

/// Every path that `code` imports, or spells out from `crate` or `super`, with braces expanded.
fn paths_in(code: &str) -> Vec<Segments> {
    let mut spaced = String::new();
    for c in code.replace("::", " § ").chars() {
        if c.is_alphanumeric() || c == '_' { spaced.push(c) } else { spaced.extend([' ', c, ' ']) }
    }
    let mut tokens = spaced.split_whitespace().peekable();
    let mut paths = Vec::new();
    while let Some(&token) = tokens.peek() {
        if !["crate", "super"].contains(&token) {
            tokens.next();
        }
        if ["use", "crate", "super"].contains(&token) {
            read_tree(&mut tokens, Vec::new(), &mut paths);
        }
    }
    paths.retain(|path| path.len() > 1);
    paths
}

fn read_tree<'a>(
    tokens: &mut std::iter::Peekable<impl Iterator<Item = &'a str>>,
    mut prefix: Segments,
    paths: &mut Vec<Segments>,
) {
    if tokens.next_if_eq(&"{").is_some() {
        while tokens.next_if_eq(&"}").is_none() && tokens.peek().is_some() {
            read_tree(tokens, prefix.clone(), paths);
            while tokens.next_if(|token| ![",", "}"].contains(token)).is_some() {}
            tokens.next_if_eq(&",");
        }
        return;
    }
    prefix.extend(tokens.next().map(String::from));
    if tokens.next_if_eq(&"§").is_some() {
        read_tree(tokens, prefix, paths)
    } else {
        paths.push(prefix)
    }
}

#[test]
fn no_two_files_import_each_other() {
    let mut found = Vec::new();
    for folder in root().join("crates").read_dir().unwrap().map(Result::unwrap) {
        let pairs = Crate::read(&folder.path().join("src")).mutual_imports();
        found.extend(pairs.iter().map(|pair| format!("{}: {pair}", folder.file_name().display())));
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_pair_is_seen_through_re_exports_and_inline_paths() {
    let pairs = |b: &str| {
        let files =
            [("", "pub use a::A; pub use b::{B, C};"), ("a", "use crate::{C, Other};"), ("b", b)];
        let module = |name: &str| name.split_terminator(' ').map(String::from).collect();
        Crate(files.map(|(name, code)| (module(name), paths_in(code))).into()).mutual_imports()
    };
    assert_eq!(pairs("use crate::A;"), ["a and b"]);
    assert_eq!(pairs("pub(crate) fn f() { super::a::g(); }"), ["a and b"]);
    assert!(pairs("use crate::Other; use std::a::A;").is_empty());
}
