//! The exact spectrum of a truth table.

use fearless_simd::{Level, dispatch, i16x16, prelude::*};
use fearless_simd_macros::simd;
use hardcase_core::Control;
use memmap2::MmapMut;

use super::transform::{butterflies, by_blocks, stages};
use crate::TruthTable;

/// All 2ⁿ Fourier coefficients of a function. Bit i of an index says whether the set holds variable i.
#[derive(Debug, Default)]
pub struct WalshSpectrum {
    /// Mapped memory starts on a cache line, and can have huge pages: with small ones, a large
    /// transform spends most of its time on page faults and address translation.
    memory: Option<MmapMut>,
}

/// Sums of this many signs still fit 16 bits, where a vector holds twice as many.
const NARROW: usize = 1 << 14;

impl WalshSpectrum {
    /// The integers 2ⁿ·f̂(S) = Σₓ f(x)·χ_S(x), also known as the Walsh spectrum.
    pub fn sums(&self) -> &[i32] {
        self.memory.as_deref().map_or(&[], bytemuck::cast_slice)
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

    /// It is left unfinished if `control` is cancelled.
    pub(super) fn compute(&mut self, level: Level, table: &TruthTable, control: &Control) {
        let values = table.values();
        let reused = self.memory.take().filter(|memory| memory.len() == 4 * values.len());
        let memory = self.memory.insert(reused.unwrap_or_else(|| map(4 * values.len())));
        let sums: &mut [i32] = bytemuck::cast_slice_mut(memory);
        if sums.len() < 256 {
            sums.iter_mut().zip(values.iter()).for_each(|(sum, bit)| *sum = 1 - 2 * i32::from(bit));
            return dispatch!(level, simd => stages(simd, sums, 1));
        }
        by_blocks(level, sums, 0, 4 * NARROW, control, &|offset, block| {
            let words = &values.words()[offset / 64..][..block.len() / 64];
            dispatch!(level, simd => transform_bits(simd, words, block));
        });
    }
}

fn map(bytes: usize) -> MmapMut {
    let mut memory = MmapMut::map_anon(bytes).expect("out of memory for a spectrum");
    hardcase_core::prefer_huge_pages(&mut memory);
    memory
}

#[repr(align(64))]
struct Aligned<T>(T);

/// The transform of 16 bits of which only the first byte (or only the second) is counted.
static BYTE_TRANSFORMS: Aligned<[[[i16; 16]; 256]; 2]> = {
    let mut tables = [[[0; 16]; 256]; 2];
    let mut entry = 0usize;
    while entry < 2 * 256 * 16 * 8 {
        let half = entry >> 15;
        let byte = entry >> 7 & 255;
        let set = entry >> 3 & 15;
        let bit = entry & 7;
        let flips = (byte >> bit) + ((8 * half + bit) & set).count_ones() as usize;
        tables[half][byte][set] += 1 - 2 * (flips & 1) as i16;
        entry += 1;
    }
    Aligned(tables)
};

/// Transforms up to four rows of [`NARROW`] packed signs. Each is transformed in 16 bits, in the
/// second half of its own place, and the stages that join the rows are done while widening them.
#[simd]
fn transform_bits<S: Simd>(simd: S, words: &[u64], sums: &mut [i32]) {
    for (row, words) in sums.chunks_mut(NARROW).zip(words.chunks(NARROW / 64)) {
        let half = row.len() / 2;
        transform_narrow(simd, words, bytemuck::cast_slice_mut(&mut row[half..]));
    }
    match sums.len() / NARROW {
        4 => widen::<S, 4>(simd, sums),
        2 => widen::<S, 2>(simd, sums),
        _ => widen::<S, 1>(simd, sums),
    }
}

/// Going upwards, the wide values never overtake the narrow ones that are still to be read.
#[inline(always)]
fn widen<S: Simd, const R: usize>(simd: S, sums: &mut [i32]) {
    let lanes = S::i32s::LEN;
    let len = sums.len() / R;
    for at in (0..len / lanes / 2).map(|k| k * lanes) {
        let [mut low, mut high] = [[S::i32s::splat(simd, 0); R]; 2];
        for r in 0..R {
            let narrow = S::i32s::from_slice(simd, &sums[r * len + len / 2 + at..][..lanes]);
            (low[r], high[r]) = narrow.bitcast::<S::i16s>().widen();
        }
        let (low, high) = (butterflies(low), butterflies(high));
        for r in 0..R {
            let wide = &mut sums[r * len + 2 * at..][..2 * lanes];
            low[r].store_slice(&mut wide[..lanes]);
            high[r].store_slice(&mut wide[lanes..]);
        }
    }
}

/// Four stages by table, three more in registers, and the rest in place.
#[inline(always)]
fn transform_narrow<S: Simd>(simd: S, words: &[u64], narrow: &mut [i16]) {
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
}

#[cfg(test)]
mod tests {
    use super::super::transform::tests::naive;
    use hardcase_core::instruction_sets;

    use super::*;
    use crate::{Bits, Seed};

    #[test]
    fn a_cancelled_transform_does_no_work() {
        let table = TruthTable::new(Bits::zeros(1 << 20)).unwrap();
        let control = Control::new();
        control.cancel();
        let mut spectrum = WalshSpectrum::default();
        assert!(table.spectrum_into(&mut spectrum, &control).is_err());
        assert!(spectrum.terms().next().is_none());
    }

    #[test]
    fn agrees_with_the_recursion_at_every_level() {
        let mut spectrum = WalshSpectrum::default();
        for dim in 0..=19 {
            // The constants reach the extremes of the 16-bit stages.
            let random = Bits::uniform(1 << dim, &mut Seed::new(dim).rng());
            for values in [random, Bits::zeros(1 << dim), Bits::repeat(true, 1 << dim)] {
                let expected =
                    naive(&values.iter().map(|bit| if bit { -1 } else { 1 }).collect::<Vec<_>>());
                let table = TruthTable::new(values).unwrap();
                for level in instruction_sets() {
                    spectrum.compute(level, &table, &Control::new());
                    assert!(spectrum.sums() == expected, "n = {dim}");
                }
            }
        }
    }
}
