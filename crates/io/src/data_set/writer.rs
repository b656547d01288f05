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
use crate::{FolderLayout, OutputFolder, Result};

/// The files of a data set of either kind, and of any version.
const LAYOUT: FolderLayout = FolderLayout {
    files: &[
        "manifest.json",
        "train/x.npy",
        "train/y.npy",
        "test/x.npy",
        // Versions 1 and 2 have this in place of `key/test-labels.npy`.
        "test/y.npy",
        "train.csv",
        "test.csv",
        "key/seed.txt",
        "key/train.npy",
        "key/test.npy",
        "key/test-labels.npy",
        "key/direction.npy",
        "key/weights.npy",
        "key/concept.json",
        "key/concept.txt",
    ],
    private: "key",
};

/// The answer to a data set, apart from the classes and labels of its rows.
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
    pub features: BlockPoints<'a>,
    /// The observed labels. Those of the test split go into the key.
    pub labels: &'a [usize],
    /// The true classes.
    pub truth: &'a [usize],
}

/// The points of a [`Block`].
#[derive(Clone, Copy, Debug)]
pub enum BlockPoints<'a> {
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
    /// Starts the folder. `force` allows replacing another data set.
    ///
    /// # Errors
    /// If the folder is taken, or cannot be written.
    pub fn create(path: &Path, force: bool, manifest: &'a Manifest) -> Result<Self> {
        Ok(Self { folder: OutputFolder::create(path, force, LAYOUT)?, manifest })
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

    /// Adds the manifest and the key, and puts the finished folder in place. The key comes last so
    /// that the draft of a run that is killed has no seed in it.
    ///
    /// # Errors
    /// Those of [`OutputFolder::commit`], or if those files cannot be written.
    pub fn commit(self, key: &Key) -> Result<()> {
        let draft = self.folder.draft();
        write_text(&draft.join("manifest.json"), format_args!("{:#}", self.manifest.to_json()))
            .and_then(|()| write_key(&draft.join("key"), key))
            .map_err(|cause| self.folder.error(cause))?;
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
    points: PointFile,
    /// The observed labels, unless they are a column of the table.
    labels: Option<ArrayFile<i64>>,
    truth: ArrayFile<i64>,
}

enum PointFile {
    Doubles(ArrayFile<f64>),
    Singles(ArrayFile<f32>),
    Table(BufWriter<File>),
}

impl Files {
    fn create(folder: &Path, manifest: &Manifest, split: Split) -> io::Result<Self> {
        // A noisy label is often the true class, so to copy the test labels would beat learning.
        let (name, labels) = match (split, &manifest.origin) {
            (Split::Train, Origin::Gaussian { .. }) => ("train", Some("train/y.npy")),
            (Split::Train, Origin::Planted { .. }) => ("train", None),
            (Split::Test, _) => ("test", Some("key/test-labels.npy")),
        };
        let rows = manifest.rows.count(split) as usize;
        let points = match manifest.origin {
            Origin::Gaussian { dtype, .. } => {
                fs::create_dir(folder.join(name))?;
                let path = folder.join(name).join("x.npy");
                let shape = [rows, manifest.columns];
                match dtype {
                    Precision::F64 => PointFile::Doubles(ArrayFile::create(&path, &shape)?),
                    Precision::F32 => PointFile::Singles(ArrayFile::create(&path, &shape)?),
                }
            }
            Origin::Planted { .. } => {
                let file = File::create(folder.join(format!("{name}.csv")))?;
                let mut table = BufWriter::with_capacity(1 << 16, file);
                let features = (0..manifest.columns).map(|i| format!("x{i}"));
                let header = features.chain(labels.is_none().then(|| "label".into()));
                writeln!(table, "{}", Vec::from_iter(header).join(","))?;
                PointFile::Table(table)
            }
        };
        let classes = |file: &str| ArrayFile::create(&folder.join(file), &[rows]);
        Ok(Self {
            points,
            labels: labels.map(classes).transpose()?,
            truth: classes(&format!("key/{name}.npy"))?,
        })
    }

    fn append(&mut self, Block { features, labels, truth }: Block) -> io::Result<()> {
        match (&mut self.points, features) {
            (PointFile::Doubles(x), BlockPoints::Real(points)) => {
                x.append(points.as_standard_layout().as_slice().expect("it is row-major"))?;
            }
            (PointFile::Singles(x), BlockPoints::Real(points)) => {
                x.append(&Vec::from_iter(points.iter().map(|&value| value as f32)))?;
            }
            (PointFile::Table(table), BlockPoints::Bits(points)) => {
                write_rows(table, points, self.labels.is_none().then_some(labels))?;
            }
            _ => panic!("the features must be of the manifest's kind"),
        }
        self.labels.iter_mut().try_for_each(|file| file.append_labels(labels))?;
        self.truth.append_labels(truth)
    }

    fn finish(self) -> io::Result<()> {
        match self.points {
            PointFile::Doubles(x) => x.finish()?,
            PointFile::Singles(x) => x.finish()?,
            PointFile::Table(table) => table.into_inner()?.sync_all()?,
        }
        self.labels.into_iter().chain([self.truth]).try_for_each(ArrayFile::finish)
    }
}

fn write_rows(table: &mut impl Write, points: &Batch, labels: Option<&[usize]>) -> io::Result<()> {
    let mut line = vec![*b"0,"; points.dim() + usize::from(labels.is_some())];
    line.last_mut().expect("a table has a column")[1] = b'\n';
    for (row, words) in points.to_rows().chunks(points.dim().div_ceil(64)).enumerate() {
        for (cells, word) in line[..points.dim()].chunks_mut(64).zip(words) {
            for (bit, cell) in cells.iter_mut().enumerate() {
                cell[0] = b'0' + (word >> bit & 1) as u8;
            }
        }
        if let Some(labels) = labels {
            line[points.dim()][0] = b'0' + labels[row] as u8;
        }
        table.write_all(line.as_flattened())?;
    }
    Ok(())
}

fn write_key(folder: &Path, key: &Key) -> io::Result<()> {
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
