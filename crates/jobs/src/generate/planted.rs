//! Boolean tables whose labels are a random concept, with noise.

use std::ops::Range;

use hardcase_core::{Error, Probability, Result, Seed};
use hardcase_cube::{Bits, Class, Concept, Family, Function, Uniform};
use hardcase_gaussian::Split;
use hardcase_io::data_set::{Block, BlockPoints, Key, Manifest, Origin, Rows};
use hardcase_noise::NoiseMatrix;
use hardcase_query::{BlockStream, ExampleOracle, NoisyExamples};
use ndarray::array;

use super::sampler::{BLOCK_FEATURES, Prepared, Sampler, Sink};

/// Each run of this many rows has its own seed, so that a shard can start anywhere.
const RUN: u64 = BlockStream::BLOCK as u64;

/// A table of uniform bits, labelled by a concept that is drawn from a class.
#[derive(Clone, Copy, Debug)]
pub struct Planted {
    /// The kind of concept.
    pub family: Family,
    /// The exact number of columns in a parity or junta, or the depth of a tree.
    pub k: usize,
    /// The number of feature columns.
    pub dim: usize,
    /// The probability that a label is flipped, at most ½.
    pub noise: f64,
}

impl Planted {
    /// The most columns.
    pub const MAX_DIM: usize = 100_000;
    pub(super) const USUAL_ROWS: u64 = 4096;

    /// A concept of size 3 among 64 columns, with 10% noise.
    pub fn new(family: Family) -> Self {
        Self { family, k: 3, dim: 64, noise: 0.1 }
    }

    pub(super) fn prepare(&self, rows: Rows, seed: Seed) -> Result<Prepared> {
        let Self { family, k, dim, noise } = *self;
        if !(0.0..=0.5).contains(&noise) {
            return Err(Error::out_of_range("the noise rate", "from 0 to 0.5", noise));
        }
        if !(1..=Self::MAX_DIM).contains(&dim) {
            return Err(Error::out_of_range(
                "the number of columns",
                format_args!("from 1 to {}", Self::MAX_DIM),
                dim,
            ));
        }
        let class = Class { family, k };
        let concept = class.random(dim, &mut seed.child(0).rng())?;
        let matrix = NoiseMatrix::new(array![[1.0 - noise, noise], [noise, 1.0 - noise]])
            .map_err(Error::parameter)?;
        let origin = Origin::Planted { class: family, k };
        Ok(Prepared {
            manifest: Manifest { rows, columns: dim, noise: matrix, opt: noise, origin },
            key: Key { seed, direction: None, weights: None, concept: Some(concept.clone()) },
            sampler: Box::new(PlantedSampler {
                concept,
                dim,
                noise: Probability::new(noise)?,
                seed,
            }),
            heading: format!("A planted {class} on {dim} uniform bits, with noise {noise}"),
            conclusion: format!("The optimal error is {noise:.4}."),
            warnings: Vec::new(),
        })
    }
}

struct PlantedSampler {
    concept: Concept,
    dim: usize,
    noise: Probability,
    seed: Seed,
}

impl Sampler for PlantedSampler {
    fn sample(&self, split: Split, rows: Range<u64>, sink: Sink) -> Result<()> {
        let seed = self.seed.child(match split {
            Split::Train => 1,
            Split::Test => 2,
        });
        let block_rows = (BLOCK_FEATURES / self.dim).max(1).next_multiple_of(64);
        let classes = |bits: &Bits| Vec::from_iter(bits.iter().map(usize::from));
        for run in rows.start / RUN..rows.end.div_ceil(RUN) {
            let mut examples =
                NoisyExamples::new(Uniform(self.dim), &self.concept, self.noise, seed.child(run));
            let whole = examples.draw(RUN as usize)?;
            let [start, end] =
                [rows.start, rows.end].map(|row| row.saturating_sub(run * RUN).min(RUN) as usize);
            for first in (start..end).step_by(block_rows) {
                let sample = whole.slice(first..end.min(first + block_rows));
                sink(Block {
                    features: BlockPoints::Bits(sample.points()),
                    labels: &classes(sample.labels()),
                    truth: &classes(&self.concept.eval(sample.points())),
                })?;
            }
        }
        Ok(())
    }
}
