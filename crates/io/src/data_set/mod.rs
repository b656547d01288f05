//! Generated data sets: a folder that can be published, and a key that cannot.
//!
//! Only `key/` depends on the seed other than through the rows themselves.

mod array;
mod gaussian;
mod manifest;
mod planted;
mod scoring;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use hardcase_cube::Seed;
use hardcase_gaussian::Split;

pub use gaussian::{GaussianSet, Precision};
pub use manifest::{Manifest, Rows, Source};
pub use planted::PlantedSet;
pub use scoring::{AnswerKey, read_predictions};

use crate::{OutputFolder, Result};

/// Every file that a data set of either kind may hold, and so all that a new one may replace.
const FILES: [&str; 14] = [
    "manifest.json",
    "train/x.npy",
    "train/y.npy",
    "test/x.npy",
    "test/y.npy",
    "train.csv",
    "test.csv",
    "key/seed.txt",
    "key/train.npy",
    "key/test.npy",
    "key/direction.npy",
    "key/weights.npy",
    "key/concept.json",
    "key/concept.txt",
];

/// The most bytes of features in one folder.
const MAX_BYTES: u64 = 1_000_000_000_000;

const SPLITS: [(Split, &str); 2] = [(Split::Train, "train"), (Split::Test, "test")];

/// Writes the manifest and the seed, and lets `fill` add the rest. The folder appears whole or not at all.
fn write_folder(
    path: &Path,
    force: bool,
    (manifest, seed): (&Manifest, Seed),
    fill: impl FnOnce(&Path) -> io::Result<()>,
) -> Result<()> {
    OutputFolder::new(path, force, &FILES)?.write(|folder| {
        fs::create_dir(folder.join("key"))?;
        #[cfg(unix)]
        fs::set_permissions(
            folder.join("key"),
            std::os::unix::fs::PermissionsExt::from_mode(0o700),
        )?;
        write_file(&folder.join("manifest.json"), |file| {
            writeln!(file, "{:#}", manifest.to_json())
        })?;
        write_file(&folder.join("key/seed.txt"), |file| writeln!(file, "{seed}"))?;
        fill(folder)
    })
}

fn write_file(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> io::Result<()> {
    let mut file = BufWriter::with_capacity(1 << 16, File::create(path)?);
    fill(&mut file)?;
    file.into_inner()?.sync_all()
}

/// Refuses a folder that would be larger than [`MAX_BYTES`].
fn check_size(rows: &Rows, bytes_per_row: usize) -> Result<(), String> {
    let bytes =
        (rows.count(Split::Train) as f64 + rows.count(Split::Test) as f64) * bytes_per_row as f64;
    if bytes > MAX_BYTES as f64 {
        let size = bytes / MAX_BYTES as f64;
        return Err(format!(
            "it would take {size:.1} TB, and the limit is 1 TB; split it with --shard"
        ));
    }
    Ok(())
}
