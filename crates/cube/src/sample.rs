//! Labelled samples.

use std::ops::Range;

use crate::{Batch, Bits, Function, PointBatch};

/// Points, each with a label. By default they lie on the cube.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample<P = Batch> {
    points: P,
    labels: Bits,
}

impl Sample {
    /// Labels each point with the value of `target`.
    pub fn labelled_by(points: Batch, target: &(impl Function + ?Sized)) -> Self {
        let labels = target.eval(&points);
        Self::new(points, labels)
    }

    /// The number of examples that `hypothesis` gets wrong.
    pub fn errors(&self, hypothesis: &(impl Function + ?Sized)) -> usize {
        hypothesis.eval(&self.points).distance(&self.labels)
    }

    /// The fraction of examples that `hypothesis` gets wrong.
    pub fn error_rate(&self, hypothesis: &(impl Function + ?Sized)) -> f64 {
        self.errors(hypothesis) as f64 / self.len() as f64
    }
}

impl<P: PointBatch> Sample<P> {
    /// Pairs each point with its label.
    #[track_caller]
    pub fn new(points: P, labels: Bits) -> Self {
        assert_eq!(points.len(), labels.len(), "a sample has one label per point");
        Self { points, labels }
    }

    /// The points.
    pub fn points(&self) -> &P {
        &self.points
    }

    /// The labels.
    pub fn labels(&self) -> &Bits {
        &self.labels
    }

    /// The points and the labels.
    pub fn into_parts(self) -> (P, Bits) {
        (self.points, self.labels)
    }

    /// The number of variables.
    pub fn dim(&self) -> usize {
        self.points.dim()
    }

    /// The number of examples.
    pub fn len(&self) -> usize {
        self.points.len()
    }

    /// Whether there are no examples.
    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    /// The examples in `range`.
    #[track_caller]
    pub fn slice(&self, range: Range<usize>) -> Self {
        Self::new(self.points.slice(range.clone()), self.labels.slice(range))
    }

    /// The examples at which `keep` is 1, in order.
    #[track_caller]
    pub fn select(&self, keep: &Bits) -> Self {
        Self::new(self.points.select(keep), self.labels.select(keep))
    }

    /// The examples with these indices, in the order given.
    #[track_caller]
    pub fn gather(&self, indices: &[usize]) -> Self {
        Self::new(
            self.points.gather(indices),
            indices.iter().map(|&j| self.labels.get(j)).collect(),
        )
    }

    /// The examples of all `parts`, in order.
    #[track_caller]
    pub fn concat(dim: usize, parts: &[Self]) -> Self {
        let mut points = P::zeros(dim, parts.iter().map(Self::len).sum());
        let mut labels = Bits::default();
        for part in parts {
            points.paste(labels.len(), &part.points);
            labels.append(&part.labels);
        }
        Self::new(points, labels)
    }
}
