//! Standard normals by the Box–Muller transform.
//!
//! Unlike a ziggurat it has no table and no branch, so it vectorises, and the generators run on the
//! integer units while the vector units transform their previous output.

use fearless_simd::{f64x8, prelude::*, u64x8};
use rand::{Rng, RngExt};
use rand_pcg::Pcg64Mcg;

use crate::lanes::{LANES, ln, one_to_two, sin_cos_turns};

/// One generator would wait on its own multiplications.
const STREAMS: usize = 2;
/// Normals made at a time: a sine and a cosine in each lane.
const GROUP: usize = 2 * LANES;

/// Fills `out` with independent N(0, 1) draws, using 52 random bits for each.
#[inline(always)]
pub(super) fn fill_normals<S: Simd>(simd: S, root: &mut impl Rng, out: &mut [f64]) {
    let mut streams: [_; STREAMS] = std::array::from_fn(|_| Pcg64Mcg::new(root.random()));
    let mut words = [0; GROUP];
    next_words(&mut streams, &mut words);
    let (groups, rest) = out.as_chunks_mut::<GROUP>();
    for group in groups {
        transform(simd, &words, group);
        next_words(&mut streams, &mut words);
    }
    let mut last = [0.0; GROUP];
    transform(simd, &words, &mut last);
    rest.copy_from_slice(&last[..rest.len()]);
}

#[inline(always)]
fn next_words(streams: &mut [Pcg64Mcg; STREAMS], words: &mut [u64; GROUP]) {
    for round in words.as_chunks_mut::<STREAMS>().0 {
        for (word, stream) in round.iter_mut().zip(&mut *streams) {
            *word = stream.next_u64();
        }
    }
}

#[inline(always)]
fn transform<S: Simd>(simd: S, words: &[u64; GROUP], normals: &mut [f64; GROUP]) {
    let uniform = f64x8::splat(simd, 2.0) - one_to_two(u64x8::from_slice(simd, &words[..LANES]));
    let radius = (ln(uniform) * -2.0).sqrt();
    let (sin, cos) = sin_cos_turns(one_to_two(u64x8::from_slice(simd, &words[LANES..])) - 1.5);
    (radius * cos).store_slice(&mut normals[..LANES]);
    (radius * sin).store_slice(&mut normals[LANES..]);
}
