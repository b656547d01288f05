//! Agnostic learning of decision trees by gradient descent on a sparse polynomial.

use std::fmt;
use std::sync::Arc;

use hardcase_cube::{Polynomial, Seed, Sign};
use hardcase_query::statistical::{MqSq, MqSqOracle, Sq, Test};
use hardcase_query::{MembershipOracle, Result, Tolerance};
use hardcase_spectra::HashedFinder;
use serde::Serialize;

use super::gradient::Gradient;

use super::KushilevitzMansour;

/// A way to find large Fourier coefficients through an oracle of type `O`.
pub trait CoefficientFinder<O> {
    /// The large coefficients of sign(F − P), where F = (−1)^f is the oracle's target.
    ///
    /// # Errors
    /// Those of the oracle.
    fn gradient(&self, oracle: &mut O, p: &Polynomial, seed: Seed) -> Result<Polynomial>;
}

/// Through statistical queries alone.
impl<O: MqSqOracle> CoefficientFinder<O> for KushilevitzMansour {
    fn gradient(&self, oracle: &mut O, p: &Polynomial, seed: Seed) -> Result<Polynomial> {
        self.coefficients(&mut Gradient::new(oracle, p), seed)
    }
}

/// Through membership queries, of which it needs far fewer.
impl<O: MembershipOracle> CoefficientFinder<O> for HashedFinder {
    fn gradient(&self, oracle: &mut O, p: &Polynomial, seed: Seed) -> Result<Polynomial> {
        let control = oracle.control();
        self.coefficients(&mut Gradient::new(oracle, p), seed, &control)
    }
}

/// Minimises E|P − F| over the polynomials with Σ|P̂(S)| ≤ s, which include all trees of s leaves.
///
/// Each round adds the large coefficients of the subgradient sign(F − P), and projects back. The
/// hypothesis is sign(P − t) for the best round and the best t, whose error is at most E|P − F|/2,
/// plus a few times the accuracy.
/// The marginal must be uniform.
///
/// # Guarantee
/// With the settings of [`new`](Self::new), and a finder with threshold ε/2s, the error is within
/// O(ε) of the best tree of s leaves, whatever the target.
///
/// # Cost
/// Per round, one run of the finder and three queries of Types III and IV. Choosing t takes three
/// for each multiple of the accuracy from −1 to 1.
///
/// # Source
/// Gopalan, Kalai and Klivans (2008), cited in TLQ §1.1.
///
/// # Differences
/// Round r takes a step of 1/(2√r) in place of ε, so that a few rounds are already of use.
#[derive(Clone, Copy, Debug)]
pub struct GopalanKalaiKlivans {
    /// The most leaves of the trees that it competes with, s.
    pub size: usize,
    /// The number of steps.
    pub rounds: usize,
    /// How closely losses and errors are measured.
    pub accuracy: Tolerance,
}

/// What [`GopalanKalaiKlivans`] returns.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Descent {
    /// sign(P − t).
    #[serde(skip)]
    pub hypothesis: Sign,
    /// The estimate of E|P − F| after each round.
    pub losses: Vec<f64>,
}

impl fmt::Display for Descent {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "E|P − F| after each round: {:.3?}", self.losses)
    }
}

impl GopalanKalaiKlivans {
    /// The theorem's settings, with 1/ε² rounds.
    pub fn new(size: usize, epsilon: Tolerance) -> Self {
        Self { size, rounds: epsilon.get().powi(-2).ceil() as usize, accuracy: epsilon }
    }

    /// Descends from P = 0.
    ///
    /// # Errors
    /// Those of the oracle.
    pub fn learn<O: MqSqOracle>(
        &self,
        oracle: &mut O,
        finder: &impl CoefficientFinder<O>,
        seed: Seed,
    ) -> Result<Descent> {
        let _span = tracing::debug_span!("Gopalan–Kalai–Klivans", size = self.size).entered();
        let mut p = Polynomial::default();
        let mut losses = Vec::new();
        let mut best = (1.0, p.clone());
        for round in 1..=self.rounds as u64 {
            let gradient = finder.gradient(oracle, &p, seed.child(round))?;
            let step = gradient.affine(0.5 / (round as f64).sqrt(), 0.0);
            p = projected(&(&p + &step), self.size as f64);
            let loss = self.loss(oracle, &p)?;
            losses.push(loss);
            if loss < best.0 {
                best = (loss, p.clone());
            }
        }
        Ok(Descent { hypothesis: self.rounded(oracle, &best.1)?, losses })
    }

    /// The L1 loss of a polynomial, E|P − F|.
    fn loss(&self, oracle: &mut dyn MqSqOracle, p: &Polynomial) -> Result<f64> {
        let range = self.size + 1;
        let distance_to = |label: f64| {
            let gap = p.affine(1.0 / range as f64, -label / range as f64);
            Test::opaque(move |points| gap.values(points).into_iter().map(f64::abs).collect())
        };
        let loss = Sq { zero: distance_to(1.0), one: distance_to(-1.0) };
        Ok(range as f64 * expectations(oracle, &[loss], self.accuracy.split(range))?[0])
    }

    /// The best sign(P − t), for t from −1 to 1 in steps of the accuracy. Ties go to the t nearest 0.
    ///
    /// A uniform t errs with probability at most |P − F|/2, and one from this grid with at most half
    /// a step more.
    fn rounded(&self, oracle: &mut dyn MqSqOracle, p: &Polynomial) -> Result<Sign> {
        let steps = self.accuracy.get().recip().ceil();
        let cuts = (1..=2 * steps as usize + 1)
            .map(|j| (j / 2) as f64 / if j % 2 == 0 { steps } else { -steps });
        let mut signs: Vec<Sign> = cuts.map(|t| Sign(p.affine(1.0, -t))).collect();
        let errors: Vec<Sq> = signs.iter().map(|h| Sq::error_of(Arc::new(h.clone()))).collect();
        let errors = expectations(oracle, &errors, self.accuracy)?;
        let best = (0..errors.len()).min_by(|&i, &j| errors[i].total_cmp(&errors[j]));
        Ok(signs.swap_remove(best.unwrap_or(0)))
    }
}

/// E\[φ(x, f(x))\] = E\[φ₀\] + E\[φ₁·f\] − E\[φ₀·f\] for each query.
fn expectations(
    oracle: &mut dyn MqSqOracle,
    queries: &[Sq],
    tolerance: Tolerance,
) -> Result<Vec<f64>> {
    let parts = queries
        .iter()
        .flat_map(|Sq { zero, one }| [MqSq::Marginal(zero), MqSq::Label(one), MqSq::Label(zero)]);
    let answers = oracle.answer(&Vec::from_iter(parts), tolerance.split(3))?;
    Ok(answers.chunks(3).map(|parts| parts[0] + parts[1] - parts[2]).collect())
}

/// The nearest polynomial with Σ|c_S| ≤ `radius`: every coefficient moves the same way towards 0.
fn projected(p: &Polynomial, radius: f64) -> Polynomial {
    let mut sizes: Vec<f64> = p.terms().map(|(_, value)| value.abs()).collect();
    sizes.sort_by(|a, b| b.total_cmp(a));
    // If only the j largest survive, they shrink by their excess over j. The true j makes that largest.
    let mut excess = -radius;
    let mut shrink = 0f64;
    for (j, size) in (1..).zip(sizes) {
        excess += size;
        shrink = shrink.max(excess / f64::from(j));
    }
    p.terms().map(|(set, value)| (set.to_vec(), value - value.clamp(-shrink, shrink))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn projection_shrinks_all_alike_and_leaves_the_ball_alone() {
        let linear =
            |values: [f64; 4]| (0..4).map(|i| (vec![i], values[i])).collect::<Polynomial>();
        let p = linear([3.0, -0.25, -2.0, 0.75]);
        assert_eq!(projected(&p, 6.0), p);
        assert_eq!(projected(&p, 4.25), linear([2.5, 0.0, -1.5, 0.25]));
        assert_eq!(projected(&p, 0.5), linear([0.5, 0.0, 0.0, 0.0]));
    }
}
