//! Random words, sixteen at a time, from two generators that take turns.
//!
//! There are two ways to make them, which give the same words.

use fearless_simd::{prelude::*, u64x8};
use rand::Rng;
use rand_pcg::Pcg64Mcg;

use crate::lanes::LANES;

/// One generator would wait on its own multiplications.
pub(super) type Streams = [Pcg64Mcg; 2];

pub(super) trait Words<S: Simd> {
    fn next(&mut self) -> [u64x8<S>; 2];
}

/// Steps the generators on the integer units, while the vector units transform the previous words.
pub(super) struct ScalarWords<S> {
    simd: S,
    streams: Streams,
    ready: [u64; 2 * LANES],
}

impl<S: Simd> ScalarWords<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, streams: Streams) -> Self {
        let mut words = Self { simd, streams, ready: [0; 2 * LANES] };
        words.next();
        words
    }
}

impl<S: Simd> Words<S> for ScalarWords<S> {
    #[inline(always)]
    fn next(&mut self) -> [u64x8<S>; 2] {
        let (first, second) = self.ready.split_at(LANES);
        let words = [u64x8::from_slice(self.simd, first), u64x8::from_slice(self.simd, second)];
        for round in self.ready.as_chunks_mut::<2>().0 {
            for (word, stream) in round.iter_mut().zip(&mut self.streams) {
                *word = stream.next_u64();
            }
        }
        words
    }
}

/// Keeps the state behind each word in a lane of its own. It is faster where vectors multiply 64-bit words.
pub(super) struct VectorWords<S: Simd>([States<S>; 2]);

/// The two halves of eight 128-bit states.
struct States<S: Simd> {
    low: u64x8<S>,
    high: u64x8<S>,
}

/// [`Pcg64Mcg`] multiplies its state by a constant. Each generator makes eight of the sixteen words.
const JUMP: u128 = 0x2360_ED05_1FC6_5DA4_4385_DF64_9FCC_F645_u128.wrapping_pow(8);

impl<S: Simd> VectorWords<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, mut streams: Streams) -> Self {
        Self([States::new(simd, &mut streams), States::new(simd, &mut streams)])
    }
}

impl<S: Simd> Words<S> for VectorWords<S> {
    #[inline(always)]
    fn next(&mut self) -> [u64x8<S>; 2] {
        let words = [self.0[0].output(), self.0[1].output()];
        self.0[0].jump();
        self.0[1].jump();
        words
    }
}

impl<S: Simd> States<S> {
    /// The states behind the next eight words.
    #[inline(always)]
    fn new(simd: S, streams: &mut Streams) -> Self {
        let states: [u128; LANES] = std::array::from_fn(|lane| {
            streams[lane % 2].next_u64();
            streams[lane % 2].state()
        });
        Self {
            low: u64x8::from_slice(simd, &states.map(|state| state as u64)),
            high: u64x8::from_slice(simd, &states.map(|state| (state >> 64) as u64)),
        }
    }

    /// PCG's XSL RR: the exclusive or of the halves, rotated right by the top six bits.
    #[inline(always)]
    fn output(&self) -> u64x8<S> {
        let folded = self.low ^ self.high;
        let turn = self.high >> 58u32;
        (folded >> turn) | (folded << ((u64x8::splat(turn.simd, 64) - turn) & 63))
    }

    #[inline(always)]
    fn jump(&mut self) {
        const LOW: u64 = JUMP as u64;
        const HIGH: u64 = (JUMP >> 64) as u64;
        const DIGIT: u64 = u32::MAX as u64;
        // The upper half of low·LOW, by long multiplication with 32-bit digits.
        let lower = self.low & DIGIT;
        let upper = self.low >> 32u32;
        let first = upper * (LOW & DIGIT) + ((lower * (LOW & DIGIT)) >> 32u32);
        let second = lower * (LOW >> 32) + (first & DIGIT);
        let carry = upper * (LOW >> 32) + (first >> 32u32) + (second >> 32u32);
        self.high = carry + self.low * HIGH + self.high * LOW;
        self.low *= LOW;
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use hardcase_core::instruction_sets;

    use super::*;

    #[test]
    fn both_ways_give_the_same_words() {
        for level in instruction_sets() {
            dispatch!(level, simd => {
                let streams = [Pcg64Mcg::new(1), Pcg64Mcg::new(u128::MAX)];
                let mut scalar = ScalarWords::new(simd, streams.clone());
                let mut vector = VectorWords::new(simd, streams);
                for _ in 0..1000 {
                    assert_eq!(scalar.next().map(<[u64; 8]>::from), vector.next().map(<[u64; 8]>::from));
                }
            });
        }
    }
}
