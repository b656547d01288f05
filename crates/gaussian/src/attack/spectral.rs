//! A learner for any base distributions, which succeeds unless the noise is the hard one.

use hardcase_core::argmax;
use ndarray::{Array1, ArrayView1, ArrayView2};

use super::second_moment::SecondMoments;
use crate::direction::unit;
use crate::{Bases, HiddenFamily, IntervalRule};

/// The bandwidth starts at about the error of the eigenvector, and shrinks by `COOLING` each step.
const FIRST_BANDWIDTH: f64 = 0.15;
const COOLING: f64 = 0.85;
const STEPS: i32 = 24;
const BINS_PER_BANDWIDTH: usize = 4;
/// Imaginary points in each window, which keep the score of a lone point small.
const PRIOR_POINTS: f64 = 5.0;
/// Projections are clamped to this range.
const RANGE: f64 = 8.0;

/// Learns the true classifier from a sample, knowing the supports of the classes but neither v nor the noise.
///
/// 1. Unless the noise hides the mixed class, some label's second moments differ from the rest, and their
///    top eigenvector is roughly v.
/// 2. It estimates the law of (u·x, y) with a kernel, and turns u by a Newton step on that likelihood.
///    The kernel narrows as u improves, so the edges of the teeth pull harder and harder.
/// 3. It keeps the best of the rules along u and −u, and the constant.
///
/// It needs teeth that are wide beside √(N/n). For thin combs there is [`CombLearner`](crate::CombLearner).
///
/// # Cost
/// O(nN² + kN³).
///
/// # Source
/// It is ours: a spectral start, then single-index regression.
#[derive(Clone, Copy, Debug)]
pub struct SpectralLearner<'a, B> {
    family: &'a HiddenFamily<B>,
}

impl<'a, B: Bases> SpectralLearner<'a, B> {
    /// A learner for the supports of `family`.
    pub fn new(family: &'a HiddenFamily<B>) -> Self {
        Self { family }
    }

    /// The rule along the direction found, or else the best constant.
    ///
    /// # Panics
    /// If there is not one label per point, or a label is not a class.
    #[track_caller]
    pub fn fit(&self, points: ArrayView2<f64>, labels: &[usize]) -> IntervalRule {
        let _span = tracing::debug_span!("spectral_learner", rows = labels.len()).entered();
        let moments = SecondMoments::new(points, labels, self.family.matrix().classes());
        let direction = moments.direction.and_then(|start| {
            (0..STEPS).try_fold(start, |u, step| {
                self.turn(points, labels, &u, FIRST_BANDWIDTH * COOLING.powi(step))
            })
        });
        let both_ways = direction.into_iter().flat_map(|u| [u.iter().map(|u| -u).collect(), u]);
        let mut rules = vec![IntervalRule::constant(moments.commonest_label, points.ncols())];
        rules.extend(both_ways.filter_map(|u| IntervalRule::along(self.family, &u).ok()));
        let hits = |rule: &IntervalRule| {
            rule.predict(points).iter().zip(labels).filter(|(guess, label)| guess == label).count()
        };
        rules.swap_remove(argmax(rules.iter().map(hits)))
    }

    /// One Newton step on Σ ln(p(u·x, y)/φ(u·x)), where p is the kernel estimate along u.
    fn turn(
        &self,
        points: ArrayView2<f64>,
        labels: &[usize],
        u: &[f64],
        bandwidth: f64,
    ) -> Option<Vec<f64>> {
        let u = ArrayView1::from(u);
        let width = bandwidth / BINS_PER_BANDWIDTH as f64;
        let bin_of = |z: f64| ((z.clamp(-RANGE, RANGE) + RANGE) / width) as usize + 1;
        let bins = points.dot(&u).mapv(bin_of);
        let mut counts = vec![vec![0.0; bin_of(RANGE) + 2]; self.family.matrix().classes()];
        bins.iter().zip(labels).for_each(|(&bin, &label)| counts[label][bin] += 1.0);
        let scores: Vec<_> = counts.iter().map(|counts| scores(counts, width)).collect();

        let mut gradient = Array1::zeros(u.len());
        let mut curvature = 0.0;
        let mut information = 0.0;
        for ((x, &bin), &label) in points.rows().into_iter().zip(&bins).zip(labels) {
            let score = &scores[label];
            gradient.scaled_add(score[bin], &x);
            curvature += (score[bin - 1] - score[bin + 1]) / (2.0 * width);
            information += score[bin] * score[bin];
        }
        let along = gradient.dot(&u);
        gradient.scaled_add(-along, &u);
        unit(&(gradient / f64::max(curvature, information) + u).to_vec()).ok()
    }
}

/// The derivative of ln(p(z)/φ(z)) at each bin, where p is the histogram smoothed by a Gaussian kernel.
fn scores(counts: &[f64], width: f64) -> Vec<f64> {
    const REACH: usize = 4 * BINS_PER_BANDWIDTH;
    let bandwidth = width * BINS_PER_BANDWIDTH as f64;
    let distance = |tap: usize| (tap as f64 - REACH as f64) / BINS_PER_BANDWIDTH as f64;
    let kernel = Vec::from_iter((0..=2 * REACH).map(|tap| libm::exp(-distance(tap).powi(2) / 2.0)));
    let score = |bin: usize| {
        let mut height = 0.0;
        let mut slope = 0.0;
        for (tap, weight) in kernel.iter().enumerate() {
            let count = (bin + tap).checked_sub(REACH).and_then(|bin| counts.get(bin));
            let mass = weight * count.unwrap_or(&0.0);
            height += mass;
            slope += mass * distance(tap) / bandwidth;
        }
        let z = (bin as f64 - 0.5) * width - RANGE;
        (slope + z * height) / (height + PRIOR_POINTS)
    };
    (0..counts.len()).map(score).collect()
}
