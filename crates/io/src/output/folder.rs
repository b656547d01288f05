//! A folder that appears whole or not at all.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{already_exists, behind_links, is_redirected_report, not_written};
use crate::{Error, Result};

/// A folder that is being written. Its files go into a hidden draft, which [`commit`](Self::commit)
/// moves into place and which dropping it removes.
///
/// A folder that exists already is kept, with its permissions, and only its contents are replaced.
#[derive(Debug)]
pub struct OutputFolder {
    path: PathBuf,
    force: bool,
    replaceable: Vec<PathBuf>,
    /// Holds `new`, the draft, and during the commit `old`, what it replaces.
    scratch: TempDir,
}

impl OutputFolder {
    /// Starts a draft for `path`, which must be absent or empty. With `force` it may also hold the
    /// files named in `replaceable`, relative to it.
    ///
    /// # Errors
    /// If it holds anything else, which would be lost, or the draft cannot be made.
    pub fn create(path: impl AsRef<Path>, force: bool, replaceable: &[&str]) -> Result<Self> {
        let given = path.as_ref();
        if is_redirected_report(given) {
            return Err(Error::new(
                given.display(),
                "standard output carries the report; name a folder",
            ));
        }
        let failed = |cause| not_written(given, cause);
        // A trailing slash would hide a link.
        let path = behind_links(given.components().as_path()).map_err(failed)?;
        // The draft must be on the same file system, and nothing else is made before the commit.
        let nearest = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
        let scratch = TempDir::with_prefix_in(".partial-", nearest).map_err(failed)?;
        let replaceable = replaceable.iter().map(|file| path.join(file)).collect();
        let folder = Self { path, force, replaceable, scratch };
        folder.check_free(&folder.path)?;
        fs::create_dir(folder.draft()).map_err(failed)?;
        Ok(folder)
    }

    /// The folder to write the files into.
    pub fn draft(&self) -> PathBuf {
        self.scratch.path().join("new")
    }

    /// The error for a failure to write into the draft.
    pub fn error(&self, cause: io::Error) -> Error {
        not_written(&self.path, cause)
    }

    /// Puts the draft in place.
    ///
    /// # Errors
    /// If other files have appeared meanwhile, or the disk refuses. The old contents then stay.
    pub fn commit(self) -> Result<()> {
        self.check_free(&self.path)?;
        let moved = if self.path.is_dir() { self.replace_contents() } else { self.rename_draft() };
        moved.map_err(|cause| self.error(cause))
    }

    fn rename_draft(&self) -> io::Result<()> {
        fs::create_dir_all(super::parent(&self.path))?;
        fs::rename(self.draft(), &self.path)
    }

    fn replace_contents(&self) -> io::Result<()> {
        let old = self.scratch.path().join("old");
        fs::create_dir(&old)?;
        let mut moves = Vec::new();
        for (from, to) in [(&self.path, &old), (&self.draft(), &self.path)] {
            for entry in self.entries(from)? {
                moves.push((to.join(entry.file_name()), entry.path()));
            }
        }
        for (done, (to, from)) in moves.iter().enumerate() {
            if let Err(cause) = fs::rename(from, to) {
                moves[..done].iter().rev().for_each(|(to, from)| _ = fs::rename(to, from));
                return Err(cause);
            }
        }
        Ok(())
    }

    /// What `folder` holds, apart from our own scratch.
    fn entries(&self, folder: &Path) -> io::Result<Vec<fs::DirEntry>> {
        let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
        entries.retain(|entry| Some(&*entry.file_name()) != self.scratch.path().file_name());
        Ok(entries)
    }

    fn check_free(&self, path: &Path) -> Result<()> {
        match path.symlink_metadata() {
            Err(_) => Ok(()),
            Ok(found) if found.is_dir() => {
                let entries = self.entries(path).map_err(|cause| self.error(cause))?;
                entries.iter().try_for_each(|entry| self.check_free(&entry.path()))
            }
            Ok(_) if !self.replaceable.iter().any(|file| file == path) => {
                let cause =
                    format!("{} would be lost; choose a new or empty folder", path.display());
                Err(Error::new(self.path.display(), cause))
            }
            Ok(_) if self.force => Ok(()),
            Ok(_) => Err(already_exists(&self.path)),
        }
    }
}
