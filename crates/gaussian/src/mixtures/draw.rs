//! Exact draws from a mixture, by rejection from short cells.

use rand::distr::weighted::WeightedIndex;
use rand::{Rng, RngExt};

use super::part::Part;
use crate::bases::{Draw, survives};

/// Proposes a cell in proportion to its width and the largest density on it.
#[derive(Clone, Debug)]
pub(super) struct Proposal {
    cells: Vec<Cell>,
    choice: WeightedIndex<f64>,
}

#[derive(Clone, Copy, Debug)]
struct Cell {
    low: f64,
    width: f64,
    /// The point nearest to 0, where φ is largest.
    peak: f64,
    /// The density is proportional to exp(−`curvature`·z²).
    curvature: f64,
    inner: bool,
}

impl Proposal {
    pub(super) fn new(inner: &[Part], shared: &[Part]) -> Self {
        let mut cells = Vec::new();
        let mut weights = Vec::new();
        for (parts, inner) in [(inner, true), (shared, false)] {
            for part in parts {
                for (start, end) in part.cells() {
                    let low = part.centre + start;
                    let width = end - start;
                    let peak = 0f64.clamp(low, low + width);
                    let curvature = if part.is_gaussian { 0.5 } else { 0.0 };
                    cells.push(Cell { low, width, peak, curvature, inner });
                    weights.push(width * part.density(peak));
                }
            }
        }
        Self { cells, choice: WeightedIndex::new(weights).expect("the masses sum to 1") }
    }

    #[inline]
    pub(super) fn draw(&self, rng: &mut impl Rng) -> Draw {
        loop {
            let Cell { low, width, peak, curvature, inner } = self.cells[rng.sample(&self.choice)];
            let position = low + width * rng.random::<f64>();
            if survives(curvature * (position * position - peak * peak), rng) {
                return Draw { position, inner };
            }
        }
    }
}
