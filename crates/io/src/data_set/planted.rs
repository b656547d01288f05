//! Boolean tables whose labels are a random concept, with noise.

use std::io::{self, Write};
use std::path::Path;

use hardcase_cube::{Class, Concept, Function, Probability, Sample, Seed, Uniform};
use hardcase_gaussian::Split;
use hardcase_noise::NoiseMatrix;
use hardcase_query::{BlockStream, ExampleOracle, NoisyExamples};
use ndarray::array;
use serde_json::json;

use super::array::ArrayFile;
use super::{Manifest, Rows, SPLITS, Source, check_size, write_file, write_folder};
use crate::{Error, Result};

const MAX_INPUTS: usize = 100_000;
/// Each block of rows has its own seed, so that a shard can start anywhere.
const BLOCK: u64 = BlockStream::BLOCK as u64;

/// A table of uniform bits, labelled by a concept that is drawn from a class.
#[derive(Clone, Debug)]
pub struct PlantedSet {
    /// The concept has exactly this size.
    pub class: Class,
    /// The number of feature columns.
    pub inputs: usize,
    /// The probability that a label is flipped, at most ½.
    pub noise: f64,
    /// How many rows, and which of them.
    pub rows: Rows,
}

impl PlantedSet {
    /// Streams the set into a new folder. `force` allows replacing another data set, and nothing else.
    pub fn write(&self, seed: Seed, path: &Path, force: bool) -> Result<Manifest> {
        let refusal = |cause: String| Error::new(path.display(), format!("not written: {cause}"));
        let (flip, inputs) = (self.noise, self.inputs);
        if !(0.0..=0.5).contains(&flip) {
            return Err(refusal(format!("the noise rate must be from 0 to 0.5, but it is {flip}")));
        }
        if !(1..=MAX_INPUTS).contains(&inputs) {
            return Err(refusal(format!("there must be 1 to {MAX_INPUTS} inputs, not {inputs}")));
        }
        check_size(&self.rows, 2 * inputs + 2).map_err(refusal)?;
        let concept = self.class.random(inputs, &mut seed.child(0).rng());
        let concept = concept.map_err(|cause| refusal(cause.to_string()))?;

        let noise =
            NoiseMatrix::new(array![[1.0 - flip, flip], [flip, 1.0 - flip]]).expect("checked");
        let source = Source::Planted { class: self.class.family.to_string(), k: self.class.k };
        let manifest =
            Manifest { rows: self.rows.clone(), columns: inputs, noise, opt: flip, source };
        write_folder(path, force, (&manifest, seed), |folder| {
            let key = json!({ "variables": concept.variables(), "concept": concept });
            write_file(&folder.join("key/concept.json"), |file| writeln!(file, "{key}"))?;
            write_file(&folder.join("key/concept.txt"), |file| writeln!(file, "{concept}"))?;
            SPLITS.into_iter().zip(1..).try_for_each(|((split, name), stream)| {
                self.write_split(folder, (split, name), &concept, seed.child(stream))
            })
        })?;
        Ok(manifest)
    }

    fn write_split(
        &self,
        folder: &Path,
        (split, name): (Split, &str),
        concept: &Concept,
        seed: Seed,
    ) -> io::Result<()> {
        let (rows, count) = (self.rows.range(split), self.rows.count(split) as usize);
        let noise = Probability::new(self.noise).map_err(io::Error::other)?;
        let mut key = ArrayFile::create(&folder.join(format!("key/{name}.npy")), &[count])?;
        write_file(&folder.join(format!("{name}.csv")), |table| {
            (0..self.inputs).try_for_each(|i| write!(table, "x{i},"))?;
            writeln!(table, "label")?;
            for block in rows.start / BLOCK..rows.end.div_ceil(BLOCK) {
                let mut examples =
                    NoisyExamples::new(Uniform(self.inputs), concept, noise, seed.child(block));
                let whole = examples.draw(BLOCK as usize).map_err(io::Error::other)?;
                let within = |row: u64| row.saturating_sub(block * BLOCK).min(BLOCK) as usize;
                let sample = whole.slice(within(rows.start)..within(rows.end));
                write_rows(table, &sample)?;
                key.append_labels(concept.eval(sample.points()).iter().map(usize::from))?;
            }
            Ok(())
        })?;
        key.finish()
    }
}

fn write_rows(table: &mut impl Write, sample: &Sample) -> io::Result<()> {
    let mut line = vec![*b"0,"; sample.dim()];
    let rows = sample.points().to_rows();
    for (words, label) in rows.chunks(sample.dim().div_ceil(64)).zip(sample.labels().iter()) {
        for (cells, word) in line.chunks_mut(64).zip(words) {
            for (bit, cell) in cells.iter_mut().enumerate() {
                cell[0] = b'0' + (word >> bit & 1) as u8;
            }
        }
        table.write_all(line.as_flattened())?;
        table.write_all(if label { b"1\n" } else { b"0\n" })?;
    }
    Ok(())
}
