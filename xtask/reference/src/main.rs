//! Writes what follows from the declarations in `hardcase-jobs`: `docs/reference.md`, the result
//! types of the Python package, and the options in its docstrings. Its test checks that they are current.

mod catalogue;
mod docstrings;
mod manual;
mod python;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::catalogue::Catalogue;

fn main() -> Result<()> {
    for (path, text) in outdated()? {
        fs::write(&path, text)?;
        println!("Wrote {}.", path.display());
    }
    Ok(())
}

/// The files that differ from what they should hold, with that.
fn outdated() -> Result<BTreeMap<PathBuf, String>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).context("no checkout")?;
    let package = root.join("crates/python/python/hardcase");
    // Git may have given the files the line ends of Windows.
    let read = |path: &Path| fs::read_to_string(path).map(|text| text.replace("\r\n", "\n"));
    let catalogue = Catalogue::new();
    let mut files = BTreeMap::from([
        (root.join("docs/reference.md"), manual::page(&catalogue)),
        (package.join("_generated.py"), python::module(&catalogue)),
    ]);
    for job in &catalogue.jobs {
        let Some((file, function)) = job.function else { continue };
        let path = package.join(file);
        let source = files.remove(&path).map_or_else(|| read(&path), Ok)?;
        files.insert(path, docstrings::with_options(&source, function, &job.options)?);
    }
    files.retain(|path, text| read(path).ok().as_ref() != Some(text));
    Ok(files)
}

#[test]
fn the_generated_files_are_current() {
    let stale = Vec::from_iter(outdated().unwrap().into_keys());
    assert!(stale.is_empty(), "run `cargo xtask reference` to update {stale:#?}");
}
