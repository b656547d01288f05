//! The exact test of one count summed over the strata. It is the exact form of the Mantel–Haenszel
//! test and, for matched pairs, McNemar's.

use libm::log;

use super::tails::Draw;

/// A probability below this is dropped from a law. A product of two larger ones is still a normal `f64`.
const NEGLIGIBLE: f64 = 1e-150;
/// The standard deviations that a nearly normal law spans before it falls to `NEGLIGIBLE` on both sides.
const SPAN: f64 = 53.0;

/// The count of one class in one cell, in each stratum.
#[derive(Default)]
pub(super) struct SummedCount(pub(super) Vec<Draw>);

/// The probabilities of consecutive counts.
struct Law {
    least: usize,
    masses: Vec<f64>,
}

impl SummedCount {
    /// How many standard deviations the sum lies above its mean.
    pub(super) fn z(&self) -> f64 {
        let excess: f64 = self.0.iter().map(|draw| f64::from(draw.hits) - draw.mean()).sum();
        excess / self.deviation().max(f64::MIN_POSITIVE)
    }

    fn deviation(&self) -> f64 {
        self.0.iter().map(|draw| draw.variance()).sum::<f64>().sqrt()
    }

    /// About how many multiplications [`ln_tail`](Self::ln_tail) takes. It depends only on the margins.
    pub(super) fn work(&self) -> f64 {
        let span = |draw: &Draw| {
            let [least, most] = draw.extremes();
            f64::from(most - least + 1).min(SPAN * draw.variance().sqrt())
        };
        self.0.iter().map(span).sum::<f64>() * SPAN * self.deviation()
    }

    /// ln of the one-sided p-value, on the side of the mean where the sum lies.
    pub(super) fn ln_tail(&self) -> f64 {
        let nothing = Law { least: 0, masses: vec![1.0] };
        let law = self.0.iter().map(|&draw| Law::of(draw)).fold(nothing, Law::plus);
        let hits: usize = self.0.iter().map(|draw| draw.hits as usize).sum();
        let is_high = self.z() >= 0.0;
        let counts = (law.least..).zip(law.masses);
        let as_far =
            counts.filter(|&(count, _)| if is_high { count >= hits } else { count <= hits });
        // Far fewer than 10¹⁰ probabilities were dropped, so this covers them all.
        log(as_far.map(|(_, mass)| mass).sum::<f64>() + 1e10 * NEGLIGIBLE)
    }
}

impl Law {
    /// The hypergeometric law, from the ratios of its neighbouring terms on either side of the mean.
    fn of(draw: Draw) -> Self {
        let [least, most] = draw.extremes();
        let middle = (draw.mean().round() as u32).clamp(least, most);
        let times = |mass: &mut f64, ratio: f64| {
            *mass *= ratio;
            Some(*mass).filter(|&mass| mass >= NEGLIGIBLE)
        };
        let below = (least..middle).rev().map(|hits| draw.step_up_from(hits).recip());
        let mut masses = Vec::from_iter(below.scan(1.0, times));
        let least = middle as usize - masses.len();
        masses.reverse();
        masses.push(1.0);
        masses.extend((middle..most).map(|hits| draw.step_up_from(hits)).scan(1.0, times));
        let total: f64 = masses.iter().sum();
        masses.iter_mut().for_each(|mass| *mass /= total);
        Self { least, masses }
    }

    /// The law of the sum of two independent counts.
    fn plus(self, other: Self) -> Self {
        let mut masses = vec![0.0; self.masses.len() + other.masses.len() - 1];
        for (shift, factor) in other.masses.iter().enumerate() {
            masses[shift..].iter_mut().zip(&self.masses).for_each(|(sum, x)| *sum += factor * x);
        }
        let dropped = masses.iter().take_while(|&&mass| mass < NEGLIGIBLE).count();
        let masses = masses[dropped..].iter().copied().take_while(|&mass| mass >= NEGLIGIBLE);
        Self { least: self.least + other.least + dropped, masses: masses.collect() }
    }
}
