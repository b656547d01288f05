//! A hidden folder for work in progress, which one writer holds at a time.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// A locked folder, which is removed when it is dropped.
///
/// The system releases the lock however a process ends. So a scratch folder that is not locked was
/// left by a writer that was killed, and the next one clears it.
#[derive(Debug)]
pub(super) struct Scratch {
    path: PathBuf,
    lock: File,
    /// The folders above it that were made for it, innermost first.
    made: Vec<PathBuf>,
}

impl Scratch {
    /// Takes the folder at `path`, unless another writer has it.
    pub(super) fn take(path: PathBuf) -> io::Result<Option<Self>> {
        let is_new = !path.exists();
        let absent = path.ancestors().skip(1).take_while(|folder| !folder.exists());
        let made = absent.map(Path::to_owned).collect();
        fs::create_dir_all(&path)?;
        let lock = File::options().create(true).append(true).open(path.join("lock"))?;
        let is_ours = match lock.try_lock() {
            Ok(()) => lock.metadata()?.len() == 0,
            Err(TryLockError::WouldBlock) => false,
            // A file system with no locks cannot tell a live writer from a dead one.
            Err(TryLockError::Error(_)) => is_new,
        };
        if !is_ours {
            return Ok(None);
        }
        let scratch = Self { path, lock, made };
        scratch.clear()?;
        fs::create_dir(scratch.new_files())?;
        Ok(Some(scratch))
    }

    /// The folder for the files that are being written.
    pub(super) fn new_files(&self) -> PathBuf {
        self.path.join("new")
    }

    /// The folder for the files that they replace.
    pub(super) fn old_files(&self) -> PathBuf {
        self.path.join("old")
    }

    fn clear(&self) -> io::Result<()> {
        let folders = [self.new_files(), self.old_files()];
        folders.iter().filter(|folder| folder.exists()).try_for_each(fs::remove_dir_all)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = self.clear();
        // A rival may have opened the lock just before it was removed. The byte tells it so.
        if fs::remove_file(self.path.join("lock")).is_ok() {
            _ = self.lock.write_all(b"x");
        }
        // Only an empty folder is removed.
        [&self.path].into_iter().chain(&self.made).for_each(|folder| _ = fs::remove_dir(folder));
    }
}
