//! The rows that hold an outlier: how much each counts, and how it bends the loss.

use super::column::Column;
use super::kernel::{LANES, Lanes};

/// The weight in the loss of a row whose farthest value is r > 1 radii from its feature's centre.
/// The row's gradient, its *pull* on the fit, grows as r times that weight.
#[derive(Clone, Copy, Default)]
pub(super) enum Weighting {
    /// 1, as for any other row.
    #[default]
    Full,
    /// 1/r, so that it pulls no harder than a row at the edge of the bulk.
    Bounded,
    /// 1/r², so that a very far row does not pull at all.
    Redescending,
}

/// The rows with a value outside the [`Bulk`](super::Bulk) of its feature.
#[derive(Default)]
pub(super) struct Outliers {
    /// In ascending order.
    pub(super) rows: Vec<usize>,
    /// For each outlying row, its distance r, from which its [`Weighting`] follows.
    distances: Vec<f32>,
    /// For each outlying row, the column and the stored value of each outlier.
    values: Vec<Vec<(usize, f64)>>,
    pub(super) weighting: Weighting,
}

impl Outliers {
    /// Records those of a `tile` whose first row is `first`.
    #[inline(always)]
    pub(super) fn find(&mut self, tile: &[Lanes], first: usize, columns: &[Column]) {
        let mut distances = [0.0_f32; LANES];
        for (values, column) in tile.iter().zip(columns) {
            let per_radius = (column.radius as f32).recip();
            for (farthest, value) in distances.iter_mut().zip(values.0) {
                let distance = value.abs() * per_radius;
                *farthest = if distance > *farthest { distance } else { *farthest };
            }
        }
        for lane in (0..LANES).filter(|&lane| distances[lane] > 1.0) {
            let values = tile.iter().map(|values| f64::from(values.0[lane])).enumerate();
            self.values
                .push(values.filter(|&(j, value)| value.abs() > columns[j].radius).collect());
            self.rows.push(first + lane);
            self.distances.push(distances[lane]);
        }
    }

    pub(super) fn append(&mut self, mut later: Self) {
        self.rows.append(&mut later.rows);
        self.distances.append(&mut later.distances);
        self.values.append(&mut later.values);
    }

    /// Each row, with its weight.
    pub(super) fn weights(&self) -> impl Iterator<Item = (usize, f32)> {
        let weight = |r: &f32| match self.weighting {
            Weighting::Full => 1.0,
            Weighting::Bounded => r.recip(),
            // A smaller weight would make slow subnormal numbers of the row's slopes.
            Weighting::Redescending => (r * r).recip().max(1e-18),
        };
        self.rows.iter().copied().zip(self.distances.iter().map(weight))
    }

    /// Adds what the outliers give to the second derivative of the total loss in each column,
    /// given the `scores` of their rows.
    ///
    /// Let the label's score lead the best other by m. The row's loss is then about ln(1 + e⁻ᵐ),
    /// which is all but straight on either side of a sharp bend at 0. So the curvature is taken
    /// over the whole way to that bend, as slope/(2 + |m|), as iteratively reweighted least squares
    /// does. It is exact at m = 0, and vanishes for a row that is well on its own side.
    pub(super) fn add_curvatures(&self, scores: &[f32], labels: &[usize], curvatures: &mut [f64]) {
        let classes = scores.len() / self.rows.len();
        let rows = self.weights().zip(&self.values);
        for (((row, weight), values), scores) in rows.zip(scores.chunks(classes)) {
            // A row that is held out has a label past the classes.
            let Some(own) = scores.get(labels[row]) else { continue };
            let others = scores.iter().enumerate().filter(|&(class, _)| class != labels[row]);
            let lead = f64::from(own - others.fold(f32::MIN, |best, (_, &score)| best.max(score)));
            let curvature = f64::from(weight) / ((1.0 + libm::exp(lead)) * (2.0 + lead.abs()));
            values.iter().for_each(|&(column, d)| curvatures[column] += curvature * d * d);
        }
    }
}
