//! What is added to the mean loss to keep the weights small.

use ndarray::ArrayView2;

use super::Loss;
use super::column::Column;
use super::design::Design;

/// λ: the default penalty's ridge on the total loss at zero weights, where that ridge is greatest.
/// Both constants were set on the development tables of `docs/label-noise.md`.
pub(crate) const STRONGEST: f64 = 20.0;
/// γ over the number of weights, where γ is MacKay's effective number of parameters. It is below 1
/// because correlated features and easily classified rows leave many weights undetermined.
const DETERMINED: f64 = 0.5;

/// A function of the weights' size Q = Σ scaleⱼ·W²ⱼc.
///
/// A stated ridge is Q/2. No one ridge suits every table, since classes that lie close together
/// need large weights and weak features need small ones. So the default is
///
/// (γ/2)·ln(1 + λQ/γ) / rows,
///
/// which acts as a ridge of 1/(1/λ + Q/γ): as strong as λ on small weights, and weaker as the data
/// asks for larger ones. With γ the number of weights that the data determines, γ/Q is the ridge
/// that maximises the evidence (MacKay, *Bayesian Interpolation*, 1992). Backward correction can
/// fall without bound, faster than a logarithm grows, so there the ridge stays at λ.
pub(super) struct Penalty {
    /// scaleⱼ for each column of the design, for the mean loss. The intercept, which is last, has 0.
    pub(super) scales: Vec<f64>,
    shape: Shape,
}

enum Shape {
    Ridge {
        strength: f64,
    },
    /// The default. `gamma` is γ/rows.
    Logarithmic {
        gamma: f64,
    },
}

impl Penalty {
    pub(super) fn new(ridge: Option<f64>, design: &Design, loss: Loss) -> Self {
        let features = &design.columns[..design.columns.len() - 1];
        let rows = design.rows as f64;
        let scale = |column: &Column| match ridge {
            _ if column.variance == 0.0 => 0.0,
            Some(ridge) => ridge * column.shrink * column.shrink,
            None => (column.variance / column.mean_deviation).powi(2) / rows,
        };
        let varying = features.iter().filter(|column| column.variance > 0.0).count();
        let weights = (varying.max(1) * (loss.classes() - 1)) as f64;
        let shape = match (ridge, loss) {
            (Some(_), _) => Shape::Ridge { strength: 1.0 },
            (None, Loss::Backward(_)) => Shape::Ridge { strength: STRONGEST },
            (None, _) => Shape::Logarithmic { gamma: DETERMINED * weights / rows },
        };
        Self { scales: features.iter().map(scale).chain([0.0]).collect(), shape }
    }

    pub(super) fn is_convex(&self) -> bool {
        matches!(self.shape, Shape::Ridge { .. })
    }

    /// Its value at `weights` (columns × classes), and the strength of the ridge that has the same
    /// gradient there: the slope in Wⱼc is strength·scaleⱼ·Wⱼc.
    pub(super) fn at(&self, weights: ArrayView2<f64>) -> (f64, f64) {
        let by_column = weights.rows().into_iter().zip(&self.scales);
        let size: f64 = by_column.map(|(weights, scale)| scale * weights.dot(&weights)).sum();
        match self.shape {
            Shape::Ridge { strength } => (strength * size / 2.0, strength),
            Shape::Logarithmic { gamma } => (
                gamma / 2.0 * libm::log1p(STRONGEST * size / gamma),
                (STRONGEST.recip() + size / gamma).recip(),
            ),
        }
    }
}
