//! Outputs that appear whole or not at all, and never destroy what was not asked for.

mod folder;
mod scratch;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use flate2::{Compression, write::GzEncoder};

pub use folder::{FolderLayout, OutputFolder};

use crate::{Error, Result};

/// A place that may be written to. Make it before the work, so that a refusal costs nothing.
#[derive(Clone, Debug)]
pub struct Output {
    path: PathBuf,
    force: bool,
}

impl Output {
    /// Checks the place.
    ///
    /// # Errors
    /// If `path` is one of `inputs`, cannot be a file, or is taken and `force` is not set.
    pub fn new(path: impl Into<PathBuf>, force: bool, inputs: &[&Path]) -> Result<Self> {
        let output = Self { path: path.into(), force };
        if is_redirected_report(&output.path) {
            return Err(output.error("standard output carries the report; name a file"));
        }
        if output.path.is_dir() {
            return Err(refused(
                &output.path,
                io::ErrorKind::IsADirectory,
                "this is a folder; name a file",
            ));
        }
        if !parent(&output.path).is_dir() {
            return Err(refused(
                &output.path,
                io::ErrorKind::NotFound,
                "its folder does not exist",
            ));
        }
        if let Ok(target) = output.path.canonicalize() {
            let mut files = inputs.iter().flat_map(|input| files_of(input));
            if files.any(|file| file.canonicalize().is_ok_and(|file| file == target)) {
                return Err(output.error("this is also an input; choose another name"));
            }
        }
        output.check_free()?;
        Ok(output)
    }

    /// Where the output goes.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether this is the pipe on standard output, as `/dev/stdout` can be. Nothing else may then
    /// be written there.
    pub fn is_standard_output(&self) -> bool {
        #[cfg(unix)]
        if let (Ok(ours), Ok(standard)) = (self.path.metadata(), std::fs::metadata("/dev/stdout")) {
            use std::os::unix::fs::{FileTypeExt, MetadataExt};
            let is_same = ours.dev() == standard.dev() && ours.ino() == standard.ino();
            return is_same && !ours.file_type().is_char_device();
        }
        false
    }

    /// Writes what `fill` produces, gzipped if the name ends in `.gz`. Nothing appears unless all
    /// of it reaches the disk.
    ///
    /// # Errors
    /// Those of `fill` and of the disk, or if the place has been taken meanwhile.
    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let pour = |file: &mut dyn Write| {
            let mut file = BufWriter::with_capacity(1 << 16, file);
            if self.path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz")) {
                let mut packer = BufWriter::new(GzEncoder::new(&mut file, Compression::default()));
                fill(&mut packer)?;
                packer.into_inner()?.finish()?;
            } else {
                fill(&mut file)?;
            }
            file.flush()
        };
        let failed = |cause| not_written(&self.path, cause);
        if self.is_device() {
            return File::options()
                .write(true)
                .open(&self.path)
                .and_then(|mut file| pour(&mut file))
                .map_err(failed);
        }
        let write_whole = |path: &Path| {
            let mut file = AtomicWriteFile::open(path)?;
            pour(&mut file)?;
            file.commit()
        };
        if self.force {
            return behind_links(&self.path).and_then(|path| write_whole(&path)).map_err(failed);
        }
        // A check followed by a rename would let two writers both find the place free.
        let name =
            tempfile::Builder::new().prefix(".partial-").make_in(parent(&self.path), |_| Ok(()));
        let finished = name.map_err(failed)?.into_temp_path();
        write_whole(&finished).map_err(failed)?;
        finished.persist_noclobber(&self.path).or_else(|refusal| {
            self.check_free()?;
            // Some network file systems have neither hard links nor a rename that refuses.
            refusal.path.persist(&self.path).map_err(|refusal| failed(refusal.error))
        })
    }

    /// A device or a pipe, such as `/dev/null`, is written to and never replaced.
    fn is_device(&self) -> bool {
        self.path.metadata().is_ok_and(|found| !found.is_file())
    }

    fn check_free(&self) -> Result<()> {
        let taken = self.path.symlink_metadata().is_ok() && !self.is_device();
        if taken && !self.force { Err(already_exists(&self.path)) } else { Ok(()) }
    }

    fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::of_file(self.path.display(), cause)
    }
}

/// The path, safe for a terminal.
impl std::fmt::Display for Output {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&hardcase_core::text::printable(&self.path.to_string_lossy()))
    }
}

/// Whether `path` is `-`, or the file that standard output is redirected to.
fn is_redirected_report(path: &Path) -> bool {
    let file = |path: &Path| path.canonicalize().ok().filter(|path| path.is_file());
    path == Path::new("-")
        || file(path).is_some_and(|path| Some(path) == file(Path::new("/dev/stdout")))
}

fn already_exists(path: &Path) -> Error {
    refused(path, io::ErrorKind::AlreadyExists, "this already exists")
        .with_hint("force", "replaces it")
}

fn not_written(path: &Path, cause: io::Error) -> Error {
    refused(path, cause.kind(), &format!("not written: {cause}"))
}

fn refused(path: &Path, kind: io::ErrorKind, cause: &str) -> Error {
    Error::io(path.display(), io::Error::new(kind, cause))
}

/// Where `path` leads, whether or not anything is there yet. It is what gets replaced, and a link
/// to it stays.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        if !path.is_symlink() {
            return Ok(path);
        }
        path = parent(&path).join(path.read_link()?);
    }
    Err(io::Error::other("its links go round in a loop"))
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
}

/// The files that [`Input::open`](crate::Input::open) reads for `input`.
fn files_of(input: &Path) -> Vec<PathBuf> {
    match input {
        _ if input == Path::new("-") => vec!["/dev/stdin".into()],
        _ if input.is_dir() => vec![input.join("x.npy"), input.join("y.npy")],
        _ => vec![input.into()],
    }
}
