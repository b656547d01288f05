//! Exact tails for shuffled labels.

use libm::{exp, lgamma, log};

pub(super) fn ln_choose(n: usize, k: usize) -> f64 {
    lgamma(n as f64 + 1.0) - lgamma(k as f64 + 1.0) - lgamma((n - k) as f64 + 1.0)
}

/// ln Pr[at least `hits` of `drawn` rows are marked], when `marked` of all `rows` are marked at random.
///
/// At or below the mean, where no test could reject, it returns the upper bound 0.
pub(super) fn ln_hypergeometric_tail(rows: usize, marked: usize, drawn: usize, hits: usize) -> f64 {
    if hits as u128 * rows as u128 <= marked as u128 * drawn as u128 {
        return 0.0;
    }
    let ln_first =
        ln_choose(marked, hits) + ln_choose(rows - marked, drawn - hits) - ln_choose(rows, drawn);
    // Past the mean the terms fall, so they are summed relative to the first.
    let (mut term, mut sum) = (1.0, 1.0);
    for x in hits..marked.min(drawn) {
        term *= (marked - x) as f64 * (drawn - x) as f64
            / ((x + 1) as f64 * (rows + x + 1 - marked - drawn) as f64);
        sum += term;
        if term < exp(-45.0) {
            break;
        }
    }
    ln_first + log(sum)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_counting_every_marking() {
        let (rows, marked, drawn) = (14, 6, 9);
        let markings = || (0u32..1 << rows).filter(|marks| marks.count_ones() == marked);
        for hits in 4..=6 {
            let favourable =
                markings().filter(|marks| (marks % (1 << drawn)).count_ones() >= hits).count();
            let tail = exp(ln_hypergeometric_tail(rows, marked as usize, drawn, hits as usize));
            assert!((tail - favourable as f64 / markings().count() as f64).abs() < 1e-12);
        }
    }
}
