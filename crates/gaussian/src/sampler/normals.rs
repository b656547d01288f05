//! Standard normals by the Box–Muller transform.
//!
//! Unlike a ziggurat it has no table and no branch, so it vectorises.

use fearless_simd::{f64x8, prelude::*, u64x8};
use rand::{Rng, RngExt};
use rand_pcg::Pcg64Mcg;

use super::words::{ScalarWords, Streams, VectorWords, Words};
use crate::lanes::{LANES, ln, one_to_two, sin_cos_turns};

/// Normals made at a time: a sine and a cosine in each lane.
const GROUP: usize = 2 * LANES;

/// Fills `out` with independent N(0, 1) draws, using 52 random bits for each.
#[inline(always)]
pub(super) fn fill_normals<S: Simd>(simd: S, root: &mut impl Rng, out: &mut [f64]) {
    let streams: Streams = std::array::from_fn(|_| Pcg64Mcg::new(root.random()));
    // Of the instruction sets, only the one with eight native lanes multiplies 64-bit words.
    if S::f64s::LEN == LANES {
        fill_from(VectorWords::new(simd, streams), out);
    } else {
        fill_from(ScalarWords::new(simd, streams), out);
    }
}

#[inline(always)]
fn fill_from<S: Simd>(mut words: impl Words<S>, out: &mut [f64]) {
    let (groups, rest) = out.as_chunks_mut::<GROUP>();
    for group in groups {
        transform(words.next(), group);
    }
    let mut last = [0.0; GROUP];
    transform(words.next(), &mut last);
    rest.copy_from_slice(&last[..rest.len()]);
}

#[inline(always)]
fn transform<S: Simd>([radii, angles]: [u64x8<S>; 2], normals: &mut [f64; GROUP]) {
    let uniform = f64x8::splat(radii.simd, 2.0) - one_to_two(radii);
    let radius = (ln(uniform) * -2.0).sqrt();
    let (sin, cos) = sin_cos_turns(one_to_two(angles) - 1.5);
    (radius * cos).store_slice(&mut normals[..LANES]);
    (radius * sin).store_slice(&mut normals[LANES..]);
}
