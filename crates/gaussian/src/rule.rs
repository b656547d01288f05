//! Classifiers that look at one projection of the point.

use ndarray::{Array2, ArrayView2};

use crate::direction::{inner, unit};
use crate::{Bases, HiddenFamily, Result, Steps};

/// Cuts the axis u·x into intervals, and gives each a class. With u = v this is the true classifier f*.
#[derive(Clone, Debug, PartialEq)]
pub struct IntervalRule {
    direction: Vec<f64>,
    cuts: Vec<f64>,
    /// One more than there are cuts.
    classes: Vec<usize>,
}

impl IntervalRule {
    /// The family's intervals, laid along `direction`. Each cut lies in the middle of a gap.
    ///
    /// # Errors
    /// If `direction` cannot be scaled to length 1.
    pub fn along(family: &HiddenFamily<impl Bases>, direction: &[f64]) -> Result<Self> {
        let bases = family.bases();
        let owned =
            |base| bases.intervals(base).into_iter().map(move |j| (j, family.class_of(base)));
        let mut intervals: Vec<_> = (0..bases.count()).flat_map(owned).collect();
        intervals.sort_by(|(a, _), (b, _)| a.start().total_cmp(b.start()));

        let gaps =
            intervals.windows(2).map(|pair| f64::midpoint(*pair[0].0.end(), *pair[1].0.start()));
        let (low, high) = bases.window().into_inner();
        let mixed = family.condition().mixed_class();
        let inner_classes = intervals.iter().map(|&(_, class)| class);
        Ok(Self {
            direction: unit(direction)?,
            cuts: [low].into_iter().chain(gaps).chain([high]).collect(),
            classes: [mixed].into_iter().chain(inner_classes).chain([mixed]).collect(),
        })
    }

    /// Always answers `class`.
    pub fn constant(class: usize, dim: usize) -> Self {
        let direction = (0..dim).map(|i| f64::from(i == 0)).collect();
        Self { direction, cuts: Vec::new(), classes: vec![class] }
    }

    /// The unit vector u. A constant has none.
    pub fn direction(&self) -> Option<&[f64]> {
        (!self.cuts.is_empty()).then_some(&self.direction)
    }

    /// If the rule depends on |z| alone and gives each class one range of it: the classes from the
    /// inside out, and the values of |z| between them.
    pub(crate) fn shells(&self) -> Option<(&[usize], &[f64])> {
        let is_even = self.classes.iter().eq(self.classes.iter().rev())
            && self.cuts.iter().copied().eq(self.cuts.iter().rev().map(|cut| -cut));
        let middle = self.cuts.len() / 2;
        let classes = &self.classes[middle..];
        let are_distinct = (1..classes.len()).all(|i| !classes[..i].contains(&classes[i]));
        (is_even && are_distinct).then_some((classes, &self.cuts[middle..]))
    }

    /// The class of the points with u·x = z.
    pub fn class_at(&self, z: f64) -> usize {
        self.classes[self.cuts.partition_point(|&cut| cut <= z)]
    }

    /// The class of each row.
    ///
    /// # Panics
    /// If the points have another dimension.
    #[track_caller]
    pub fn predict(&self, points: ArrayView2<f64>) -> Vec<usize> {
        assert_eq!(points.ncols(), self.direction.len(), "the points have the wrong dimension");
        points.rows().into_iter().map(|x| self.class_at(inner(x, &self.direction))).collect()
    }

    /// The test function 2·1\[h(x) ≠ y\] − 1 over `labels` labels, whose expectation is 2·err(h) − 1.
    pub fn mistakes(&self, labels: usize) -> Steps {
        let sign =
            |(cell, label): (usize, usize)| if self.classes[cell] == label { -1.0 } else { 1.0 };
        let values = Array2::from_shape_fn((self.classes.len(), labels), sign);
        Steps::new(&self.direction, self.cuts.clone(), values).expect("a rule's cuts are sorted")
    }
}
