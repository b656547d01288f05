//! A folder that appears whole or not at all.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::scratch::Scratch;
use super::{already_exists, behind_links, is_redirected_report, not_written, parent, refused};
use crate::{Error, Result};

/// What a kind of folder holds.
#[derive(Clone, Copy, Debug)]
pub struct FolderLayout {
    /// Every file that it may have, and so all that a new one may replace. The first is removed
    /// first and written last, so a folder that has it is whole.
    pub files: &'static [&'static str],
    /// The subfolder that is never published. Only its owner can open it.
    pub private: &'static str,
}

/// A folder that is being written. Its files go into a hidden draft, which [`commit`](Self::commit)
/// moves into place and which dropping it removes. A second writer is refused, and the draft of one
/// that was killed is removed by the next.
///
/// A folder that exists already is kept, with its permissions, and only its files are replaced. It
/// may be a mount point, so its draft must lie inside it, and goes into the private subfolder.
#[derive(Debug)]
pub struct OutputFolder {
    path: PathBuf,
    force: bool,
    layout: FolderLayout,
    existed: bool,
    scratch: Scratch,
}

impl OutputFolder {
    /// Starts a draft for `path`, which must be absent or empty. With `force` it may also hold the
    /// files of the `layout`.
    ///
    /// # Errors
    /// If it holds anything else, which would be lost, another writer has it, or the draft cannot
    /// be made.
    pub fn create(path: impl AsRef<Path>, force: bool, layout: FolderLayout) -> Result<Self> {
        let given = path.as_ref();
        if is_redirected_report(given) {
            return Err(Error::of_file(
                given.display(),
                "standard output carries the report; name a folder",
            ));
        }
        let failed = |cause| not_written(given, cause);
        // A trailing slash would hide a link.
        let path = behind_links(given.components().as_path()).map_err(failed)?;
        check_free(&path, &path, force, layout)?;

        let existed = path.is_dir();
        let place = if existed { inner_scratch(&path, layout) } else { outer_scratch(&path) };
        let busy = format!("another run is writing it, in {}", place.display());
        let scratch = Scratch::take(place).map_err(failed)?;
        let scratch = scratch.ok_or_else(|| refused(given, io::ErrorKind::AlreadyExists, &busy))?;
        let folder = Self { path, force, layout, existed, scratch };
        make_private(&folder.draft().join(layout.private)).map_err(failed)?;
        Ok(folder)
    }

    /// The folder to write the files into. Its private subfolder is there already.
    pub fn draft(&self) -> PathBuf {
        self.scratch.new_files()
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
        check_free(&self.path, &self.path, self.force, self.layout)?;
        // A rename never replaces a folder that holds anything.
        let moved =
            if self.existed { self.replace_files() } else { fs::rename(self.draft(), &self.path) };
        moved.map_err(|cause| self.error(cause))
    }

    fn replace_files(&self) -> io::Result<()> {
        make_private(&self.path.join(self.layout.private))?;
        let (old, new) = (self.scratch.old_files(), self.draft());
        let files = self.layout.files.iter();
        let out = files.clone().map(|file| (self.path.join(file), old.join(file)));
        let into = files.clone().rev().map(|file| (new.join(file), self.path.join(file)));
        let moves =
            Vec::from_iter(out.chain(into).filter(|(from, _)| from.symlink_metadata().is_ok()));
        for (done, (from, to)) in moves.iter().enumerate() {
            if let Err(cause) = fs::create_dir_all(parent(to)).and_then(|()| fs::rename(from, to)) {
                moves[..done].iter().rev().for_each(|(from, to)| _ = fs::rename(to, from));
                return Err(cause);
            }
        }
        // This removes only the subfolders that the old files left empty.
        files.for_each(|file| _ = fs::remove_dir(parent(&self.path.join(file))));
        Ok(())
    }
}

fn inner_scratch(folder: &Path, layout: FolderLayout) -> PathBuf {
    folder.join(layout.private).join(".partial")
}

fn outer_scratch(folder: &Path) -> PathBuf {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    parent(folder).join(format!(".{name}.partial"))
}

fn make_private(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    #[cfg(unix)]
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}

/// Checks that nothing at `path`, or under it, keeps `folder` from being written.
fn check_free(folder: &Path, path: &Path, force: bool, layout: FolderLayout) -> Result<()> {
    match path.symlink_metadata() {
        Err(_) => Ok(()),
        Ok(found) if found.is_dir() && path == inner_scratch(folder, layout) => Ok(()),
        Ok(found) if found.is_dir() => {
            let entries = fs::read_dir(path).and_then(Iterator::collect::<io::Result<Vec<_>>>);
            let entries = entries.map_err(|cause| not_written(folder, cause))?;
            entries.iter().try_for_each(|entry| check_free(folder, &entry.path(), force, layout))
        }
        Ok(_) if !layout.files.iter().any(|file| folder.join(file) == path) => {
            let cause = format!("{} would be lost; choose a new or empty folder", path.display());
            Err(Error::of_file(folder.display(), cause))
        }
        Ok(_) if force => Ok(()),
        Ok(_) => Err(already_exists(folder)),
    }
}
