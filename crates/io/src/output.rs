//! Outputs that appear whole or not at all, and never destroy what was not asked for.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use flate2::{Compression, write::GzEncoder};

use crate::{Error, Result};

const EXISTS: &str = "this already exists; choose another name, or pass --force to replace it";

/// A place that may be written to. Make it before the work, so that a refusal costs nothing.
#[derive(Clone, Debug)]
pub struct Output {
    path: PathBuf,
    force: bool,
}

impl Output {
    /// Checks that `path` is none of `inputs`, and that it is free unless `force` is set.
    pub fn new(path: impl Into<PathBuf>, force: bool, inputs: &[&Path]) -> Result<Self> {
        let output = Self { path: path.into(), force };
        if is_redirected_report(&output.path) {
            return Err(output.error("standard output carries the report; name a file"));
        }
        if output.path.is_dir() {
            return Err(output.error("this is a folder; name a file"));
        }
        if !parent(&output.path).is_dir() {
            return Err(output.error("its folder does not exist"));
        }
        if let Ok(target) = output.path.canonicalize() {
            let mut files = inputs.iter().flat_map(|input| files_of(input));
            if files.any(|file| file.canonicalize().is_ok_and(|file| file == target)) {
                return Err(output.error("this is also an input; choose another name"));
            }
        }
        output.check_free().map_err(|cause| output.error(cause))?;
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
        if let (Ok(ours), Ok(standard)) = (self.path.metadata(), fs::metadata("/dev/stdout")) {
            use std::os::unix::fs::{FileTypeExt, MetadataExt};
            let is_same = ours.dev() == standard.dev() && ours.ino() == standard.ino();
            return is_same && !ours.file_type().is_char_device();
        }
        false
    }

    /// Writes what `fill` produces, gzipped if the name ends in `.gz`. Nothing appears unless all
    /// of it reaches the disk.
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
        let attempt = || {
            if self.is_device() {
                return pour(&mut File::options().write(true).open(&self.path)?);
            }
            let mut file = AtomicWriteFile::open(behind_links(&self.path)?)?;
            pour(&mut file)?;
            self.check_free()?;
            file.commit()
        };
        attempt().map_err(|cause| self.error(format!("not written: {cause}")))
    }

    /// A device or a pipe, such as `/dev/null`, is written to and never replaced.
    fn is_device(&self) -> bool {
        self.path.metadata().is_ok_and(|found| !found.is_file())
    }

    fn check_free(&self) -> io::Result<()> {
        let taken = self.path.symlink_metadata().is_ok() && !self.is_device();
        if taken && !self.force { Err(io::Error::other(EXISTS)) } else { Ok(()) }
    }

    fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(self.path.display(), cause)
    }
}

/// The path, safe for a terminal.
impl std::fmt::Display for Output {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&crate::printable(&self.path.to_string_lossy()))
    }
}

/// Whether `path` is `-`, or the file that standard output is redirected to.
fn is_redirected_report(path: &Path) -> bool {
    let file = |path: &Path| path.canonicalize().ok().filter(|path| path.is_file());
    path == Path::new("-")
        || file(path).is_some_and(|path| Some(path) == file(Path::new("/dev/stdout")))
}

/// A folder that may be written, whole or not at all.
#[derive(Clone, Debug)]
pub struct OutputFolder {
    path: PathBuf,
    force: bool,
    replaceable: Vec<PathBuf>,
}

impl OutputFolder {
    /// Checks that `path` is absent or empty. With `force` it may also hold the files named in
    /// `replaceable`, relative to it, but no others: those would be lost.
    pub fn new(path: impl Into<PathBuf>, force: bool, replaceable: &[&str]) -> Result<Self> {
        let path = path.into();
        if is_redirected_report(&path) {
            return Err(Error::new(
                path.display(),
                "standard output carries the report; name a folder",
            ));
        }
        let path = path.canonicalize().unwrap_or(path);
        let replaceable = replaceable.iter().map(|file| path.join(file)).collect();
        let folder = Self { path, force, replaceable };
        folder
            .check_free(&folder.path)
            .map_err(|cause| Error::new(folder.path.display(), cause))?;
        Ok(folder)
    }

    /// Lets `fill` write into a hidden folder nearby, which then takes the final name.
    pub fn write(&self, fill: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
        let attempt = || {
            fs::create_dir_all(parent(&self.path))?;
            let scratch = tempfile::TempDir::with_prefix_in(".partial-", parent(&self.path))?;
            let (new, old) = (scratch.path().join("new"), scratch.path().join("old"));
            fs::create_dir(&new)?;
            fill(&new)?;
            self.check_free(&self.path)?;
            if self.path.exists() {
                fs::rename(&self.path, &old)?;
            }
            fs::rename(&new, &self.path).inspect_err(|_| _ = fs::rename(&old, &self.path))
        };
        attempt().map_err(|cause| Error::new(self.path.display(), format!("not written: {cause}")))
    }

    fn check_free(&self, path: &Path) -> io::Result<()> {
        match path.symlink_metadata() {
            Err(_) => Ok(()),
            Ok(found) if found.is_dir() => {
                fs::read_dir(path)?.try_for_each(|entry| self.check_free(&entry?.path()))
            }
            Ok(_) if !self.replaceable.iter().any(|file| file == path) => Err(io::Error::other(
                format!("{} would be lost; choose a new or empty folder", path.display()),
            )),
            Ok(_) if self.force => Ok(()),
            Ok(_) => Err(io::Error::other(EXISTS)),
        }
    }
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
