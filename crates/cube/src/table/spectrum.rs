//! The exact spectrum of a truth table.

use fearless_simd::{Level, dispatch, i16x16, prelude::*};
use fearless_simd_macros::simd;

use super::transform::{butterflies, by_blocks, stages};
use crate::TruthTable;

/// All 2ⁿ Fourier coefficients of a function. Bit i of an index says whether the set holds variable i.
#[derive(Clone, Debug, Default)]
pub struct Spectrum {
    /// The sums, from `start` on, which is where the first cache line begins.
    buffer: Vec<i32>,
    start: usize,
}

/// Entries per cache line.
const LINE: usize = 16;
/// Sums of this many signs still fit 16 bits, where a vector holds twice as many.
const NARROW: usize = 1 << 14;

impl Spectrum {
    /// The integers 2ⁿ·f̂(S) = Σₓ f(x)·χ_S(x), also known as the Walsh spectrum.
    pub fn sums(&self) -> &[i32] {
        &self.buffer[self.start..][..self.buffer.len().saturating_sub(LINE)]
    }

    /// f̂(S) = E\[f·χ_S\].
    pub fn coefficient(&self, set: usize) -> f64 {
        f64::from(self.sums()[set]) / self.sums().len() as f64
    }

    /// The non-zero coefficients with their sets, by index.
    pub fn terms(&self) -> impl Iterator<Item = (usize, f64)> + '_ {
        let scale = 1.0 / self.sums().len() as f64;
        self.sums()
            .iter()
            .enumerate()
            .filter(|&(_, &sum)| sum != 0)
            .map(move |(set, &sum)| (set, f64::from(sum) * scale))
    }

    /// The distance to the nearest parity or negated parity, in entries of the table.
    pub fn nonlinearity(&self) -> usize {
        let peak = self.sums().iter().map(|sum| sum.unsigned_abs()).max().unwrap_or(0);
        (self.sums().len() - peak as usize) / 2
    }

    pub(super) fn compute(&mut self, level: Level, table: &TruthTable) {
        let values = table.values();
        if self.buffer.len() != values.len() + LINE {
            self.buffer = vec![0; values.len() + LINE];
        }
        self.start = self.buffer.as_ptr().align_offset(4 * LINE).min(LINE);
        let sums = &mut self.buffer[self.start..][..values.len()];
        if sums.len() < 256 {
            sums.iter_mut().zip(values.iter()).for_each(|(sum, bit)| *sum = 1 - 2 * i32::from(bit));
            return dispatch!(level, simd => stages(simd, sums, 1));
        }
        by_blocks(level, sums, 0, NARROW, &|offset, block| {
            let words = &values.words()[offset / 64..][..block.len() / 64];
            dispatch!(level, simd => transform_bits(simd, words, block));
        });
    }
}

#[repr(align(64))]
struct Aligned<T>(T);

/// The transform of 16 bits of which only the first byte (or only the second) is counted.
static BYTE_TRANSFORMS: Aligned<[[[i16; 16]; 256]; 2]> = {
    let mut tables = [[[0; 16]; 256]; 2];
    let mut entry = 0usize;
    while entry < 2 * 256 * 16 * 8 {
        let (half, byte, set, bit) = (entry >> 15, entry >> 7 & 255, entry >> 3 & 15, entry & 7);
        let flips = (byte >> bit) + ((8 * half + bit) & set).count_ones() as usize;
        tables[half][byte][set] += 1 - 2 * (flips & 1) as i16;
        entry += 1;
    }
    Aligned(tables)
};

/// Transforms up to [`NARROW`] packed signs: four stages by table and the rest in 16 bits.
#[simd]
fn transform_bits<S: Simd>(simd: S, words: &[u64], sums: &mut [i32]) {
    let mut narrow = Aligned([0i16; NARROW]);
    let narrow = &mut narrow.0[..sums.len()];
    let [first, second] = &BYTE_TRANSFORMS.0;
    for (pair, out) in words.as_chunks::<2>().0.iter().zip(narrow.as_chunks_mut::<128>().0) {
        let mut vectors = [i16x16::splat(simd, 0); 8];
        for (i, vector) in vectors.iter_mut().enumerate() {
            let [low, high] =
                ((pair[i / 4] >> (16 * (i % 4))) as u16).to_le_bytes().map(usize::from);
            *vector =
                i16x16::from_slice(simd, &first[low]) + i16x16::from_slice(simd, &second[high]);
        }
        for (vector, out) in butterflies(vectors).iter().zip(out.chunks_exact_mut(16)) {
            vector.store_slice(out);
        }
    }
    stages(simd, narrow, 128);
    for (sum, &narrow) in sums.iter_mut().zip(narrow.iter()) {
        *sum = i32::from(narrow);
    }
}

#[cfg(test)]
mod tests {
    use super::super::transform::tests::naive;
    use super::*;
    use crate::{Bits, Seed, kernel::levels};

    #[test]
    fn agrees_with_the_recursion_at_every_level() {
        let mut spectrum = Spectrum::default();
        for dim in 0..=19 {
            // The constants reach the extremes of the 16-bit stages.
            let random = Bits::uniform(1 << dim, &mut Seed::new(dim).rng());
            for values in [random, Bits::zeros(1 << dim), Bits::repeat(true, 1 << dim)] {
                let expected =
                    naive(&values.iter().map(|bit| if bit { -1 } else { 1 }).collect::<Vec<_>>());
                let table = TruthTable::new(values).unwrap();
                for level in levels() {
                    spectrum.compute(level, &table);
                    assert!(spectrum.sums() == expected, "n = {dim}");
                }
            }
        }
    }
}
