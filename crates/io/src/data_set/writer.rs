//! Writing a data set a block of rows at a time.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use hardcase_cube::{Batch, Concept, Seed};
use hardcase_gaussian::Split;
use ndarray::{Array2, ArrayView2};
use serde_json::json;

use super::array::ArrayFile;
use super::manifest::{Manifest, Origin, Precision};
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

/// The answer to a data set, apart from the true class of each row.
#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    /// The seed from which everything follows.
    pub seed: Seed,
    /// The hidden unit vector of a Gaussian set. It is all zeros for the null.
    pub direction: Option<Vec<f64>>,
    /// The true linear classifier of a lifted set, with one row per class.
    pub weights: Option<Array2<f64>>,
    /// The concept of a planted set.
    pub concept: Option<Concept>,
}

/// Consecutive rows of one split.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    /// The points.
    pub features: Features<'a>,
    /// The observed labels.
    pub labels: &'a [usize],
    /// The true classes.
    pub truth: &'a [usize],
}

/// The points of a [`Block`].
#[derive(Clone, Copy, Debug)]
pub enum Features<'a> {
    /// Those of a Gaussian set, one in each row.
    Real(ArrayView2<'a, f64>),
    /// Those of a planted set.
    Bits(&'a Batch),
}

/// A data set that is being written. Nothing of it is left unless it is committed.
#[derive(Debug)]
pub struct DataSetWriter<'a> {
    folder: OutputFolder,
    manifest: &'a Manifest,
}

impl<'a> DataSetWriter<'a> {
    /// Starts the folder with its manifest and key. `force` allows replacing another data set.
    ///
    /// # Errors
    /// If the folder is taken, or cannot be written.
    pub fn create(path: &Path, force: bool, manifest: &'a Manifest, key: &Key) -> Result<Self> {
        let folder = OutputFolder::create(path, force, &FILES)?;
        let draft = folder.draft();
        write_text(&draft.join("manifest.json"), format_args!("{:#}", manifest.to_json()))
            .and_then(|()| write_key(&draft.join("key"), key))
            .map_err(|cause| folder.error(cause))?;
        Ok(Self { folder, manifest })
    }

    /// Opens the files of one split, which must then get as many rows as the manifest says.
    ///
    /// # Errors
    /// If they cannot be written.
    pub fn split(&self, split: Split) -> Result<SplitWriter<'_>> {
        let files = Files::create(&self.folder.draft(), self.manifest, split);
        Ok(SplitWriter {
            folder: &self.folder,
            files: files.map_err(|cause| self.folder.error(cause))?,
        })
    }

    /// Puts the finished folder in place.
    ///
    /// # Errors
    /// Those of [`OutputFolder::commit`].
    pub fn commit(self) -> Result<()> {
        self.folder.commit()
    }
}

/// The open files of one split.
pub struct SplitWriter<'a> {
    folder: &'a OutputFolder,
    files: Files,
}

impl SplitWriter<'_> {
    /// Adds the next rows.
    ///
    /// # Errors
    /// If they cannot be written.
    ///
    /// # Panics
    /// If their features are not of the manifest's kind.
    pub fn append(&mut self, block: Block) -> Result<()> {
        self.files.append(block).map_err(|cause| self.folder.error(cause))
    }

    /// Waits for the rows to reach the disk.
    ///
    /// # Errors
    /// If they do not.
    pub fn finish(self) -> Result<()> {
        self.files.finish().map_err(|cause| self.folder.error(cause))
    }
}

struct Files {
    public: PublicFiles,
    truth: ArrayFile<i64>,
}

enum PublicFiles {
    Doubles { x: ArrayFile<f64>, y: ArrayFile<i64> },
    Singles { x: ArrayFile<f32>, y: ArrayFile<i64> },
    Table(BufWriter<File>),
}

impl Files {
    fn create(folder: &Path, manifest: &Manifest, split: Split) -> io::Result<Self> {
        let name = match split {
            Split::Train => "train",
            Split::Test => "test",
        };
        let rows = manifest.rows.count(split) as usize;
        let public = match manifest.origin {
            Origin::Gaussian { dtype, .. } => {
                fs::create_dir(folder.join(name))?;
                let y = ArrayFile::create(&folder.join(name).join("y.npy"), &[rows])?;
                let path = folder.join(name).join("x.npy");
                let shape = [rows, manifest.columns];
                match dtype {
                    Precision::F64 => {
                        PublicFiles::Doubles { x: ArrayFile::create(&path, &shape)?, y }
                    }
                    Precision::F32 => {
                        PublicFiles::Singles { x: ArrayFile::create(&path, &shape)?, y }
                    }
                }
            }
            Origin::Planted { .. } => {
                let file = File::create(folder.join(format!("{name}.csv")))?;
                let mut table = BufWriter::with_capacity(1 << 16, file);
                (0..manifest.columns).try_for_each(|i| write!(table, "x{i},"))?;
                writeln!(table, "label")?;
                PublicFiles::Table(table)
            }
        };
        Ok(Self {
            public,
            truth: ArrayFile::create(&folder.join(format!("key/{name}.npy")), &[rows])?,
        })
    }

    fn append(&mut self, Block { features, labels, truth }: Block) -> io::Result<()> {
        match (&mut self.public, features) {
            (PublicFiles::Doubles { x, y }, Features::Real(points)) => {
                x.append(points.as_standard_layout().as_slice().expect("it is row-major"))?;
                y.append_labels(labels)?;
            }
            (PublicFiles::Singles { x, y }, Features::Real(points)) => {
                x.append(&Vec::from_iter(points.iter().map(|&value| value as f32)))?;
                y.append_labels(labels)?;
            }
            (PublicFiles::Table(table), Features::Bits(points)) => {
                write_rows(table, points, labels)?
            }
            _ => panic!("the features must be of the manifest's kind"),
        }
        self.truth.append_labels(truth)
    }

    fn finish(self) -> io::Result<()> {
        match self.public {
            PublicFiles::Doubles { x, y } => x.finish().and(y.finish())?,
            PublicFiles::Singles { x, y } => x.finish().and(y.finish())?,
            PublicFiles::Table(table) => table.into_inner()?.sync_all()?,
        }
        self.truth.finish()
    }
}

fn write_rows(table: &mut impl Write, points: &Batch, labels: &[usize]) -> io::Result<()> {
    let mut line = vec![*b"0,"; points.dim()];
    for (words, &label) in points.to_rows().chunks(points.dim().div_ceil(64)).zip(labels) {
        for (cells, word) in line.chunks_mut(64).zip(words) {
            for (bit, cell) in cells.iter_mut().enumerate() {
                cell[0] = b'0' + (word >> bit & 1) as u8;
            }
        }
        table.write_all(line.as_flattened())?;
        table.write_all(if label == 1 { b"1\n" } else { b"0\n" })?;
    }
    Ok(())
}

fn write_key(folder: &Path, key: &Key) -> io::Result<()> {
    fs::create_dir(folder)?;
    #[cfg(unix)]
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    write_text(&folder.join("seed.txt"), key.seed)?;
    if let Some(direction) = &key.direction {
        ArrayFile::write(&folder.join("direction.npy"), &[direction.len()], direction)?;
    }
    if let Some(weights) = &key.weights {
        let values = Vec::from_iter(weights.iter().copied());
        ArrayFile::write(&folder.join("weights.npy"), weights.shape(), &values)?;
    }
    if let Some(concept) = &key.concept {
        let described = json!({ "variables": concept.variables(), "concept": concept });
        write_text(&folder.join("concept.json"), described)?;
        write_text(&folder.join("concept.txt"), concept)?;
    }
    Ok(())
}

fn write_text(path: &Path, text: impl std::fmt::Display) -> io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    writeln!(file, "{text}")?;
    file.into_inner()?.sync_all()
}
