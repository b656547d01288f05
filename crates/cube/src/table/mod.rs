//! Truth tables, and what can be computed from them exactly.

mod influence;
mod spectrum;
mod transform;

use fearless_simd::Level;
use hardcase_core::Control;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use spectrum::WalshSpectrum;
pub use transform::walsh_hadamard;

use crate::bits::spread;
use crate::function::eval_by_word;
use crate::{Batch, Bits, Error, Function, Result};

/// Every value of a function. Variable i is bit i of the index.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Bits", into = "Bits")]
pub struct TruthTable {
    values: Bits,
}

impl TruthTable {
    /// The most variables. A table of this size takes 128 MiB, and its spectrum 4 GiB.
    pub const MAX_VARIABLES: usize = 30;

    /// The table with these 2ⁿ values.
    ///
    /// # Errors
    /// Unless their number is a power of two, up to 2^[`MAX_VARIABLES`](Self::MAX_VARIABLES).
    pub fn new(values: Bits) -> Result<Self> {
        if !values.len().is_power_of_two() {
            return Err(Error::data(format!(
                "the length of a truth table must be a power of two, not {}",
                values.len()
            )));
        }
        Self::len_for(values.len().ilog2() as usize)?;
        Ok(Self { values })
    }

    /// The table whose value at index x is `value(x)`.
    ///
    /// # Errors
    /// If `dim` is above [`MAX_VARIABLES`](Self::MAX_VARIABLES).
    pub fn from_fn(dim: usize, value: impl FnMut(usize) -> bool) -> Result<Self> {
        Ok(Self { values: (0..Self::len_for(dim)?).map(value).collect() })
    }

    /// The table of a function of `dim` variables, evaluated on all threads.
    ///
    /// # Errors
    /// If `dim` is above [`MAX_VARIABLES`](Self::MAX_VARIABLES).
    pub fn of(dim: usize, function: &(impl Function + ?Sized)) -> Result<Self> {
        const BLOCK: usize = 1 << 14;
        let len = Self::len_for(dim)?;
        let mut words = vec![0; len.div_ceil(64)];
        words.par_chunks_mut(BLOCK / 64).enumerate().for_each(|(block, words)| {
            let points = Batch::counting(dim, block * BLOCK..len.min((block + 1) * BLOCK));
            words.copy_from_slice(function.eval(&points).words());
        });
        Ok(Self { values: Bits::from_words(len, words) })
    }

    fn len_for(dim: usize) -> Result<usize> {
        let most = Self::MAX_VARIABLES;
        if dim > most {
            return Err(Error::limit(format!(
                "a truth table has at most {most} variables, not {dim}"
            )));
        }
        Ok(1 << dim)
    }

    /// The number of variables.
    pub fn dim(&self) -> usize {
        self.values.len().ilog2() as usize
    }

    /// The values, by index.
    pub fn values(&self) -> &Bits {
        &self.values
    }

    /// For each variable, the probability that flipping it changes the value. Exact.
    pub fn influences(&self) -> Vec<f64> {
        let edges = (self.values.len() / 2) as f64;
        influence::cut_edges(Level::new(), self).into_iter().map(|cut| cut as f64 / edges).collect()
    }

    /// Every Fourier coefficient. Exact.
    pub fn spectrum(&self) -> WalshSpectrum {
        let mut spectrum = WalshSpectrum::default();
        spectrum.compute(Level::new(), self, &Control::new());
        spectrum
    }

    /// Writes the [`spectrum`](Self::spectrum) over an earlier one, or an empty one. For a large
    /// table, getting fresh memory from the system takes longer than the transform.
    ///
    /// # Errors
    /// Cancellation, which leaves `spectrum` unfinished.
    pub fn spectrum_into(&self, spectrum: &mut WalshSpectrum, control: &Control) -> Result<()> {
        spectrum.compute(Level::new(), self, control);
        control.check()
    }

    /// The values when variable i of the table reads variable `inputs[i]` of the points.
    pub(crate) fn eval_on(&self, points: &Batch, inputs: &[usize]) -> Bits {
        let planes: Vec<&[u64]> = inputs.iter().map(|&i| points.plane(i)).collect();
        // Multiplexing costs 2ᵏ steps per 64 points, and looking them up about 200.
        if planes.len() > 7 {
            let inputs = Batch::from_planes(planes.len(), points.len(), |i, plane| {
                plane.copy_from_slice(planes[i])
            });
            return inputs
                .to_rows()
                .into_iter()
                .map(|index| self.values.get(index as usize))
                .collect();
        }
        let leaves: Vec<u64> = self.values.iter().map(spread).collect();
        let mut cells = leaves.clone();
        eval_by_word(points, |w| {
            cells.copy_from_slice(&leaves);
            for (i, plane) in planes.iter().enumerate().rev() {
                let (zero, one) = cells.split_at_mut(1 << i);
                zero.iter_mut().zip(one).for_each(|(zero, one)| *zero ^= (*zero ^ *one) & plane[w]);
            }
            cells[0]
        })
    }
}

impl Function for TruthTable {
    fn eval(&self, points: &Batch) -> Bits {
        self.eval_on(points, &(0..self.dim()).collect::<Vec<_>>())
    }
}

impl TryFrom<Bits> for TruthTable {
    type Error = Error;

    fn try_from(values: Bits) -> Result<Self> {
        Self::new(values)
    }
}

impl From<TruthTable> for Bits {
    fn from(table: TruthTable) -> Self {
        table.values
    }
}
