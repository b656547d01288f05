//! A Gaussian prior on the Fourier coefficients of a game.
//!
//! The coefficient of a set S has variance proportional to the product of θᵢ over S. The covariance of
//! two answers is then a sum over all sets, which is the product of 1 + θᵢ·xᵢ·x′ᵢ, so no term is ever
//! listed. A few explicit features have variances of their own: the terms of least degree, and waves.
//!
//! The waves' direction ω is fitted too, so it may be wrong. To first order, an error in ωᵢ adds xᵢ times
//! the slope of their sum. Those *turns* are features as well, which mend the error and widen the radii.

use faer::linalg::solvers::Llt;
use faer::{Col, Mat, Side};
use hardcase_core::{Error, Result};
use hardcase_cube::{Bits, sign};

use crate::shapley::diagonal::{NODES, RULE};
use crate::shapley::waves::{HARMONICS, WAVES, Waves};

/// The share of an answer's variance that is put down to rounding, so that covariances stay positive definite.
pub(super) const JITTER: f64 = 1e-11;

/// Masks, and the same as points of ±1, one in each row.
pub(super) struct Points<'a> {
    masks: &'a [Bits],
    pub(super) x: Mat<f64>,
}

impl<'a> Points<'a> {
    pub(super) fn new(masks: &'a [Bits]) -> Self {
        Self { masks, x: Mat::from_fn(masks.len(), masks[0].len(), |j, i| -sign(masks[j].get(i))) }
    }
}

/// The terms of odd degree, or those of even degree.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Odd,
    Even,
}

impl Part {
    /// This part of each pair of answers.
    pub(super) fn of(self, pairs: &[[f64; 2]]) -> Vec<f64> {
        pairs.iter().map(|[a, b]| (a + sign(self == Self::Odd) * b) / 2.0).collect()
    }
}

#[derive(Clone)]
pub(super) struct Prior {
    pub(super) part: Part,
    /// How much each input matters. They add up to 1.
    pub(super) relevance: Vec<f64>,
    /// About the mean degree of a term: θᵢ/(1 − θᵢ) is this times the relevance of i.
    pub(super) degree: f64,
    /// The factor in front of the product.
    pub(super) product: f64,
    /// The further variance of the linear terms together, or of the constant in the even part.
    pub(super) lowest: f64,
    pub(super) waves: Waves,
    pub(super) wave_variances: [f64; WAVES],
    /// The slope of the waves' sum, as coefficients of their cosines. Its length is 1, or 0 at first.
    pub(super) profile: [f64; HARMONICS],
    /// The variance of the turns together.
    pub(super) turning: f64,
}

impl Prior {
    /// A prior on the odd part that favours no input, and expects a game that is mostly linear.
    pub(super) fn new(dim: usize) -> Self {
        Self {
            part: Part::Odd,
            relevance: vec![1.0 / dim as f64; dim],
            degree: 1.5,
            product: 0.3,
            lowest: 1.0,
            waves: Waves::along(&vec![0.0; dim]),
            wave_variances: std::array::from_fn(|wave| {
                1.5e-3 / ((1 + wave % HARMONICS) as f64).powi(3)
            }),
            profile: [0.0; HARMONICS],
            turning: 1e-2,
        }
    }

    /// A start for the even part, with what the odd part has shown of the inputs.
    pub(super) fn of_even_part(self) -> Self {
        let (start, Self { relevance, waves, .. }) = (Self::new(self.relevance.len()), self);
        Self { part: Part::Even, relevance, waves, ..start }
    }

    pub(super) fn theta(&self) -> Vec<f64> {
        self.relevance.iter().map(|share| 1.0 - 1.0 / (1.0 + self.degree * share)).collect()
    }

    /// The explicit features at each point: the waves, the terms of least degree, and any turns.
    pub(super) fn features(&self, points: &Points) -> Mat<f64> {
        let (x, waves) = (&points.x, points.masks.iter().map(|mask| self.waves.at(mask)));
        let waves = Vec::from_iter(waves);
        let slopes = Vec::from_iter(waves.iter().map(|waves| {
            waves.iter().zip(self.profile).map(|(wave, share)| share * wave.re).sum::<f64>()
        }));
        let feature = |j: usize, at: usize| match (self.part, at.checked_sub(WAVES)) {
            (Part::Odd, None) => waves[j][at].im,
            (Part::Even, None) => waves[j][at].re,
            (Part::Odd, Some(i)) if i < x.ncols() => x[(j, i)],
            (Part::Odd, Some(i)) => x[(j, i - x.ncols())] * slopes[j],
            (Part::Even, Some(_)) => 1.0,
        };
        Mat::from_fn(waves.len(), self.variances().len(), feature)
    }

    /// The variances of their coefficients.
    pub(super) fn variances(&self) -> Vec<f64> {
        let shared = |total: f64| Vec::from_iter(self.relevance.iter().map(|share| total * share));
        match self.part {
            Part::Odd => {
                [&self.wave_variances[..], &shared(self.lowest), &shared(self.turning)].concat()
            }
            Part::Even => [&self.wave_variances[..], &[self.lowest]].concat(),
        }
    }

    /// The Shapley values of the odd features, one in each row.
    fn values_of_features(&self) -> Mat<f64> {
        let linear = 2.0 * Mat::<f64>::identity(self.relevance.len(), self.relevance.len());
        faer::concat![[self.waves.values], [linear], [self.waves.values_of_turns(&self.profile)]]
    }

    /// For each two points, this part of the product and the other part.
    pub(super) fn products(&self, points: &Points) -> [Mat<f64>; 2] {
        // For z = ±1, 1 + θz is √(1 − θ²)·exp(z·artanh θ).
        let theta = self.theta();
        let factor =
            self.product * theta.iter().map(|t| (1.0 - t * t).sqrt()).product::<f64>() / 2.0;
        let mut odd =
            weighted_products(&points.x, &Vec::from_iter(theta.iter().map(|t| t.atanh())));
        let mut even = odd.clone();
        for j in 0..odd.ncols() {
            for k in j..odd.nrows() {
                let up = odd[(k, j)].exp();
                let [sinh, cosh] = [up - 1.0 / up, up + 1.0 / up].map(|twice| factor * twice);
                (odd[(k, j)], odd[(j, k)], even[(k, j)], even[(j, k)]) = (sinh, sinh, cosh, cosh);
            }
        }
        if self.part == Part::Odd { [odd, even] } else { [even, odd] }
    }

    /// The covariance of the answers at each two points.
    pub(super) fn covariance(&self, points: &Points) -> Mat<f64> {
        let [own, _] = self.products(points);
        own + weighted_products(&self.features(points), &self.variances())
    }

    /// Its Cholesky factorisation.
    pub(super) fn factor(&self, points: &Points) -> Result<Llt<f64>> {
        factorised(self.covariance(points))
    }

    /// For each point and node t, the node's weight times the product between the point and (t, …, t).
    fn along_diagonal(&self, points: &Points) -> Mat<f64> {
        let theta = self.theta();
        let slopes = Mat::from_fn(theta.len(), NODES, |i, node| (theta[i] * RULE[node].0).atanh());
        let factors = RULE.map(|(t, weight)| {
            let roots = theta.iter().map(|theta| (1.0 - (theta * t).powi(2)).sqrt());
            self.product * weight * roots.product::<f64>()
        });
        let sums = &points.x * slopes;
        Mat::from_fn(sums.nrows(), NODES, |j, node| factors[node] * sums[(j, node)].exp())
    }

    /// The covariance of the odd part at each point with each Shapley value.
    pub(super) fn covariance_with_values(&self, points: &Points) -> Mat<f64> {
        let (theta, variances, x) = (self.theta(), self.variances(), &points.x);
        let masses = self.along_diagonal(points);
        let [present, absent] = [1.0, -1.0].map(|x| {
            &masses * Mat::from_fn(NODES, theta.len(), |node, i| slope(theta[i] * x, RULE[node].0))
        });
        let of_product = |j, i| if x[(j, i)] > 0.0 { present[(j, i)] } else { absent[(j, i)] };
        let features = self.features(points) * Col::from_iter(variances).as_diagonal();
        features * self.values_of_features() + Mat::from_fn(x.nrows(), x.ncols(), of_product)
    }

    /// The variance of each Shapley value, which is a double integral along the diagonal.
    pub(super) fn variances_of_values(&self) -> Vec<f64> {
        let (theta, variances) = (self.theta(), self.variances());
        let values = self.values_of_features();
        let explicit =
            |i| values.col(i).iter().zip(&variances).map(|(a, v)| v * a * a).sum::<f64>();
        let mut sums = Vec::from_iter((0..theta.len()).map(explicit));
        for (t, weight) in RULE.iter().flat_map(|(s, v)| RULE.map(|(t, w)| (s * t, v * w))) {
            let product: f64 = theta.iter().map(|theta| 1.0 + theta * t).product();
            let mass = self.product * weight * product;
            sums.iter_mut().zip(&theta).for_each(|(sum, &theta)| *sum += mass * slope(theta, t));
        }
        sums
    }

    /// The interactions of the even function Σⱼ `weights[j]`·covariance(·, point j).
    pub(super) fn interactions(&self, points: &Points, weights: &Col<f64>) -> Mat<f64> {
        let (theta, x, masses) = (self.theta(), &points.x, self.along_diagonal(points));
        let mut pairs = Mat::zeros(x.ncols(), x.ncols());
        for (node, &(t, _)) in RULE.iter().enumerate() {
            let slopes = Mat::from_fn(x.ncols(), x.nrows(), |i, j| slope(theta[i] * x[(j, i)], t));
            let masses = (0..x.nrows()).map(|j| 2.0 * weights[j] * masses[(j, node)]);
            pairs += weighted_products(&slopes, &Vec::from_iter(masses));
        }
        let sums = self.features(points).transpose() * weights;
        let coefficients = (0..WAVES).map(|wave| self.wave_variances[wave] * sums[wave]);
        self.waves.add_interactions(&Vec::from_iter(coefficients), &mut pairs);
        pairs
    }
}

/// The derivative of ln(1 + a·t).
fn slope(a: f64, t: f64) -> f64 {
    a / (1.0 + a * t)
}

/// rows·diag(weights)·rowsᵀ.
pub(super) fn weighted_products(rows: &Mat<f64>, weights: &[f64]) -> Mat<f64> {
    Mat::from_fn(rows.nrows(), rows.ncols(), |j, i| rows[(j, i)] * weights[i]) * rows.transpose()
}

pub(super) fn factorised(mut covariance: Mat<f64>) -> Result<Llt<f64>> {
    (0..covariance.nrows()).for_each(|j| covariance[(j, j)] *= 1.0 + JITTER);
    covariance
        .llt(Side::Lower)
        .map_err(|_| Error::data("the answers' covariance cannot be factorised"))
}
