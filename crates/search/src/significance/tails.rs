//! Tails of the hypergeometric and chi-square laws, as logarithms, since they may be far below
//! the range of `f64`.

use std::f64::consts::{PI, SQRT_2};

use hardcase_core::counting::ln_binomial;
use libm::{exp, log};
use statrs::function::erf::erfc_inv;

use crate::deviance::{ln_density, tail_over_density};

/// A count in a 2×2 table: of `drawn` rows, `hits` are among the `marked` ones of all `rows`.
///
/// If the rows are marked at random, the count is hypergeometric.
#[derive(Clone, Copy, Debug)]
pub(super) struct Draw {
    pub(super) rows: u32,
    pub(super) marked: u32,
    pub(super) drawn: u32,
    pub(super) hits: u32,
}

impl Draw {
    /// The same table, with marked and unmarked rows exchanged if that is needed to make the hits
    /// at least their mean.
    fn upwards(self) -> Self {
        let Self { rows, marked, drawn, hits } = self;
        let is_high = u64::from(hits) * u64::from(rows) >= u64::from(marked) * u64::from(drawn);
        if is_high { self } else { Self { marked: rows - marked, hits: drawn - hits, ..self } }
    }

    fn numbers(self) -> [usize; 4] {
        [self.rows, self.marked, self.drawn, self.hits].map(|count| count as usize)
    }

    /// The least and the most hits that the margins allow.
    pub(super) fn extremes(self) -> [u32; 2] {
        [(self.marked + self.drawn).saturating_sub(self.rows), self.marked.min(self.drawn)]
    }

    pub(super) fn mean(self) -> f64 {
        f64::from(self.marked) * f64::from(self.drawn) / f64::from(self.rows)
    }

    pub(super) fn variance(self) -> f64 {
        let [rows, marked, drawn] = [self.rows, self.marked, self.drawn].map(f64::from);
        self.mean() * (1.0 - marked / rows) * (rows - drawn) / (rows - 1.0)
    }

    /// Pr[X = x + 1] / Pr[X = x].
    pub(super) fn step_up_from(self, x: u32) -> f64 {
        let Self { rows, marked, drawn, .. } = self;
        f64::from(marked - x) * f64::from(drawn - x)
            / (f64::from(x + 1) * f64::from(rows + x + 1 - marked - drawn))
    }

    fn ln_mass(self) -> f64 {
        let [rows, marked, drawn, hits] = self.numbers();
        (ln_binomial(marked, hits) + ln_binomial(rows - marked, drawn - hits)
            - ln_binomial(rows, drawn))
        .min(0.0)
    }

    /// ln of the least one-sided p-value that these margins could give, on each side.
    pub(super) fn ln_least_tails(self) -> [f64; 2] {
        self.extremes().map(|hits| Self { hits, ..self }.ln_mass())
    }

    /// ln Pr[X = hits], and Pr[X > hits] / Pr[X = hits].
    fn mass_and_beyond(self) -> (f64, f64) {
        let (mut term, mut beyond) = (1.0, 0.0);
        for x in self.hits..self.marked.min(self.drawn) {
            term *= self.step_up_from(x);
            beyond += term;
            // Above the mean the terms fall faster than geometrically, so the rest of the sum is
            // negligible.
            if term < 1e-13 {
                break;
            }
        }
        (self.ln_mass(), beyond)
    }

    /// ln of Fisher's one-sided p-value, on the side of the mean where the count lies.
    pub(super) fn ln_tail(self) -> f64 {
        let (ln_mass, beyond) = self.upwards().mass_and_beyond();
        (ln_mass + libm::log1p(beyond)).min(0.0)
    }

    /// E[Z] and E[Z²] given this count, for the standard normal Z that rises with the count.
    ///
    /// Z and the count are coupled by their quantiles, so this count means that Z lies in an
    /// interval (a, b) with the same probability P as the count. With φ the normal density,
    /// integration by parts gives E[Z] = (φ(a) − φ(b))/P and E[Z²] = 1 + (aφ(a) − bφ(b))/P.
    pub(super) fn normal_moments(self) -> [f64; 2] {
        let [least, most] = self.extremes();
        if least == most {
            return [0.0, 1.0];
        }
        let upwards = self.upwards();
        let (ln_mass, beyond) = upwards.mass_and_beyond();
        // The terms φ(z)/P and z·φ(z)/P for one end z of the interval, where P is the probability
        // of this count and Pr[Z > z] = `tail`·P.
        let edge = |tail: f64| {
            let ln_tail = ln_mass + log(tail);
            if tail == 0.0 || ln_tail >= 0.0 {
                return [0.0; 2];
            }
            let (z, hazard) = normal_quantile_and_hazard(ln_tail);
            [tail * hazard, z * tail * hazard]
        };
        let [at_a, at_b] = [edge(1.0 + beyond), edge(beyond)];
        let sign =
            if upwards.marked == self.marked && upwards.hits == self.hits { 1.0 } else { -1.0 };
        [sign * (at_a[0] - at_b[0]), 1.0 + at_a[1] - at_b[1]]
    }
}

/// The z with ln Pr[Z > z] = `ln_tail`, and φ(z)/Pr[Z > z].
fn normal_quantile_and_hazard(ln_tail: f64) -> (f64, f64) {
    if ln_tail > -600.0 {
        let z = SQRT_2 * erfc_inv(2.0 * exp(ln_tail));
        return (z, exp(-z * z / 2.0 - ln_tail) / (2.0 * PI).sqrt());
    }
    // The tail underflows a double here. But z is then above 34, where three terms of the series
    // for φ(z)/Pr[Z > z] are enough to solve for z by iteration.
    let hazard = |z: f64| z + 1.0 / z - 2.0 / z.powi(3);
    let step = |z: f64, _| (-2.0 * (ln_tail + log(hazard(z))) - log(2.0 * PI)).sqrt();
    let z = (0..4).fold((-2.0 * ln_tail).sqrt(), step);
    (z, hazard(z))
}

/// ln of a bound on Pr[T ≥ `statistic`], for any T that is a conditional mean of a chi-square X
/// with this many degrees of `freedom`.
///
/// For every u, Markov's and Jensen's inequalities give Pr[T ≥ t] ≤ E(X − u)₊ / (t − u). At the
/// best u this is about e times the chi-square's own tail.
pub(super) fn ln_smoothed_chi_square_tail(statistic: f64, freedom: f64) -> f64 {
    // For a statistic this close to its mean, the bound would be over 0.3 and slow to compute, so
    // the p-value is taken as 1.
    let least = freedom + 2.0;
    if statistic <= least {
        return 0.0;
    }
    // With d degrees of freedom and density f, E[X − u | X > u] = d − u + 2u·f(u)/Pr[X > u]. The
    // best u is the one at which that equals t − u, and three steps of iteration come close enough.
    // Any u gives a valid bound.
    let mean_excess = |u: f64| freedom - u + 2.0 * u / tail_over_density(u, freedom);
    let u = (0..3).fold(statistic, |u, _| (statistic - mean_excess(u)).max(least));
    let ln_excess = ln_density(u, freedom) + log(tail_over_density(u, freedom) * mean_excess(u));
    (ln_excess - log(statistic - u)).min(0.0)
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{ChiSquared, ContinuousCDF};

    use super::*;

    #[test]
    fn fishers_tail_agrees_with_counting_every_marking() {
        let (rows, marked, drawn) = (14, 6, 9);
        let markings = (0u32..1 << rows).filter(|marks| marks.count_ones() == marked);
        let counts: Vec<u32> = markings.map(|marks| (marks % (1 << drawn)).count_ones()).collect();
        for hits in 1..=6 {
            let as_far = counts.iter().filter(|&&x| if hits >= 4 { x >= hits } else { x <= hits });
            let expected = as_far.count() as f64 / counts.len() as f64;
            assert!((exp(Draw { rows, marked, drawn, hits }.ln_tail()) - expected).abs() < 1e-12);
        }
    }

    #[test]
    fn the_moments_average_to_those_of_a_standard_normal() {
        for (rows, marked, drawn) in [(2, 1, 1), (14, 6, 9), (1000, 20, 3), (4000, 2000, 1500)] {
            let mut means = [0.0; 2];
            let mut last = f64::NEG_INFINITY;
            for hits in u32::saturating_sub(marked + drawn, rows)..=marked.min(drawn) {
                let draw = Draw { rows, marked, drawn, hits };
                let [z, square] = draw.normal_moments();
                assert!(z > last && square >= z * z - 1e-4, "{draw:?}");
                last = z;
                let mass = exp(draw.ln_mass());
                means = [means[0] + mass * z, means[1] + mass * square];
            }
            assert!(means[0].abs() < 1e-6 && (means[1] - 1.0).abs() < 1e-6, "{means:?}");
        }
    }

    #[test]
    fn the_smoothed_tail_is_between_two_and_three_times_the_chi_squares() {
        for freedom in [1.0, 2.0, 7.0, 80.0, 5001.0] {
            for deviations in [4.0, 8.0, 25.0] {
                let statistic = freedom + deviations * f64::sqrt(2.0 * freedom);
                let plain = ChiSquared::new(freedom).unwrap().sf(statistic);
                let ratio = exp(ln_smoothed_chi_square_tail(statistic, freedom)) / plain;
                assert!((2.0..3.0).contains(&ratio), "{freedom}, {deviations}: {ratio}");
            }
        }
        // With two degrees of freedom the bound is exactly e^(1 − t/2).
        assert!((ln_smoothed_chi_square_tail(2e6, 2.0) - (1.0 - 1e6)).abs() < 1e-6);
    }
}
