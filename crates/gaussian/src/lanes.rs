//! Elementary functions on eight lanes.
//!
//! They use only operations that IEEE 754 rounds correctly, in a fixed order, so every instruction set
//! gives the same bits.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, LN_2};

use fearless_simd::{f64x8, prelude::*, u64x8};

pub(crate) const LANES: usize = 8;

const MANTISSA_BITS: u32 = 52;

/// The Taylor coefficients of sin(πr/2)/r (`odd` = 1) or cos(πr/2) (`odd` = 0), in powers of r².
const fn quarter_turn_series<const TERMS: usize>(odd: usize) -> [f64; TERMS] {
    let mut series = [if odd == 1 { FRAC_PI_2 } else { 1.0 }; TERMS];
    let mut term = 1;
    while term < TERMS {
        let power = (2 * term + odd) as f64;
        series[term] = -series[term - 1] * FRAC_PI_2 * FRAC_PI_2 / (power * (power - 1.0));
        term += 1;
    }
    series
}

/// The Taylor coefficients of 2·artanh(s)/s, in powers of s².
const fn artanh_series<const TERMS: usize>() -> [f64; TERMS] {
    let mut series = [0.0; TERMS];
    let mut term = 0;
    while term < TERMS {
        series[term] = 2.0 / (2 * term + 1) as f64;
        term += 1;
    }
    series
}

/// The even and the odd terms go through Horner's rule side by side, which halves the latency.
#[inline(always)]
fn polynomial<S: Simd, const TERMS: usize>(series: [f64; TERMS], x: f64x8<S>) -> f64x8<S> {
    let square = x * x;
    let mut sums = [x; 2];
    for term in (0..TERMS).rev() {
        let sum = &mut sums[term % 2];
        let coefficient = f64x8::splat(x.simd, series[term]);
        *sum =
            if term + 2 < TERMS { sum.mul_add_precise(square, coefficient) } else { coefficient };
    }
    sums[1].mul_add_precise(x, sums[0])
}

/// (sin 2πt, cos 2πt) for |t| ≤ ½, within 2·10⁻¹⁵.
#[inline(always)]
pub(crate) fn sin_cos_turns<S: Simd>(turns: f64x8<S>) -> (f64x8<S>, f64x8<S>) {
    // A quarter of the angle needs no case split. Then double it twice.
    let square = turns * turns;
    let mut sin = turns * polynomial(const { quarter_turn_series::<8>(1) }, square);
    let mut cos = polynomial(const { quarter_turn_series::<9>(0) }, square);
    for _ in 0..2 {
        let twice = sin + sin;
        (sin, cos) = (twice * cos, (-twice).mul_add_precise(sin, 1.0));
    }
    (sin, cos)
}

/// ln x for positive normal x, within a few units in the last place.
#[inline(always)]
pub(crate) fn ln<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    // x = 2ᵉ·m with m in [√½, √2), and ln m = 2·artanh((m − 1)/(m + 1)).
    const TWO_TO_52: f64 = (1u64 << MANTISSA_BITS) as f64;
    let bits = x.bitcast::<u64x8<S>>() + (1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let biased = ((bits >> MANTISSA_BITS) | TWO_TO_52.to_bits()).bitcast::<f64x8<S>>();
    let m = ((bits & ((1 << MANTISSA_BITS) - 1)) + FRAC_1_SQRT_2.to_bits()).bitcast::<f64x8<S>>();
    let s = (m - 1.0) / (m + 1.0);
    let ln_m = s * polynomial(const { artanh_series::<10>() }, s * s);
    (biased - (TWO_TO_52 + 1023.0)).mul_add_precise(LN_2, ln_m)
}

/// The top 52 bits of each word, as a number in [1, 2).
#[inline(always)]
pub(crate) fn one_to_two<S: Simd>(words: u64x8<S>) -> f64x8<S> {
    ((words >> (u64::BITS - MANTISSA_BITS)) | 1f64.to_bits()).bitcast()
}

/// The sum of the lanes, in an order that does not depend on the vector width.
#[inline(always)]
pub(crate) fn total<S: Simd>(x: f64x8<S>) -> f64 {
    ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]))
}

/// a·b.
#[inline(always)]
pub(crate) fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let (a_lanes, a_rest) = a.as_chunks::<LANES>();
    let (b_lanes, b_rest) = b.as_chunks::<LANES>();
    let mut sums = f64x8::splat(simd, 0.0);
    for (a, b) in a_lanes.iter().zip(b_lanes) {
        sums = f64x8::from_slice(simd, a).mul_add_precise(f64x8::from_slice(simd, b), sums);
    }
    a_rest.iter().zip(b_rest).fold(total(sums), |sum, (a, b)| sum + a * b)
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use fearless_simd::dispatch;
    use hardcase_core::instruction_sets;

    use super::*;

    #[test]
    fn every_level_agrees_with_libm() {
        for level in instruction_sets() {
            for step in 0..=4096 {
                let t = f64::from(step) / 4096.0 - 0.5;
                let x = libm::pow(0.5 - 0.9999 * t, f64::from(step % 5 + 1));
                let (sin, cos, log) = dispatch!(level, simd => {
                    let (sin, cos) = sin_cos_turns(f64x8::splat(simd, t));
                    (sin[3], cos[3], ln(f64x8::splat(simd, x))[5])
                });
                assert!((sin - libm::sin(TAU * t)).abs() < 2e-15, "sine of {t} turns");
                assert!((cos - libm::cos(TAU * t)).abs() < 2e-15, "cosine of {t} turns");
                assert!((log / libm::log(x) - 1.0).abs() < 1e-15, "ln {x}");
            }
        }
    }
}
