//! Unit vectors, and packings of them.

use hardcase_query::cube::Seed;
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::error::require;
use crate::{Error, Result};

/// u·v, summed in order.
pub(crate) fn inner<'a>(u: impl IntoIterator<Item = &'a f64>, v: &[f64]) -> f64 {
    u.into_iter().zip(v).map(|(u, v)| u * v).sum()
}

/// `vector` scaled to length 1.
pub(crate) fn unit(vector: &[f64]) -> Result<Vec<f64>> {
    let length = inner(vector, vector).sqrt();
    require(length.is_normal(), "the length of a direction", "positive and finite", length)?;
    Ok(vector.iter().map(|x| x / length).collect())
}

/// A uniformly random unit vector.
pub(crate) fn random_direction(dim: usize, rng: &mut impl Rng) -> Vec<f64> {
    let gaussian: Vec<f64> = (0..dim).map(|_| rng.sample(StandardNormal)).collect();
    unit(&gaussian).expect("a Gaussian vector is not zero")
}

/// Unit vectors that are nearly orthogonal in pairs.
///
/// # Source
/// MLC Fact A.5 says that 2^Ω(N) exist. This builds some, and checks every pair.
#[derive(Clone, Debug, PartialEq)]
pub struct Packing {
    directions: Vec<Vec<f64>>,
    overlap: f64,
}

impl Packing {
    /// Gives up after this many random directions in a row do not fit.
    const PATIENCE: usize = 1000;

    /// Keeps each random direction that has |u·v| ≤ `overlap` with all before it, until there are `size`.
    ///
    /// # Cost
    /// O(N·size²) while there is room, that is while `size` is below about 1/Pr\[|u·v| > overlap\].
    ///
    /// # Errors
    /// If `dim` is 0, or it runs out of room before there are `size` directions.
    pub fn greedy(dim: usize, size: usize, overlap: f64, seed: Seed) -> Result<Self> {
        require(dim >= 1, "the dimension", "at least 1", dim as f64)?;
        let mut rng = seed.rng();
        let mut packing = Self { directions: Vec::new(), overlap: 0.0 };
        while packing.directions.len() < size {
            let fit = |_| {
                let v = random_direction(dim, &mut rng);
                let mut overlaps = packing.directions.iter().map(|u| inner(u, &v).abs());
                let worst = overlaps
                    .try_fold(0.0, |worst, rho| (rho <= overlap).then(|| rho.max(worst)))?;
                Some((v, worst))
            };
            let Some((v, worst)) = (0..Self::PATIENCE).find_map(fit) else {
                return Err(Error::limit(format!(
                    "found only {} of {size} directions with overlaps of at most {overlap}",
                    packing.directions.len()
                )));
            };
            packing.directions.push(v);
            packing.overlap = packing.overlap.max(worst);
        }
        Ok(packing)
    }

    /// The unit vectors.
    pub fn directions(&self) -> &[Vec<f64>] {
        &self.directions
    }

    /// The largest |u·v| between two of them.
    pub fn overlap(&self) -> f64 {
        self.overlap
    }
}
