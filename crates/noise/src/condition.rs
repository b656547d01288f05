//! The matrices to which the lower bound applies (MLC Definition 4.1).

use microlp::{ComparisonOp, OptimizationDirection, Problem};
use ndarray::{Array2, array};

use crate::NoiseMatrix;

/// Entries this close count as equal: room for rounding in `f64`, far below any typed digit.
const ROUNDING: f64 = 1e-13;

/// Why Definition 4.1 rules a matrix out. Classes count from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Violation {
    #[error(
        "class {class} is labelled {label} more often than {class}, \
         but Definition 4.1 needs each diagonal entry to be the largest in its row"
    )]
    NegativeSeparation { class: usize, label: usize },
    #[error("no row is a mixture of the other rows, which Definition 4.1 needs")]
    NoMixture,
    #[error(
        "row {class} is a mixture of other rows, but always answering {class} is then optimal \
         (α = 0), so there is nothing to learn"
    )]
    NothingToLearn { class: usize },
    #[error("the weights are not a mixture of the other rows that gives row {class}")]
    WrongWeights { class: usize },
    #[error(
        "Theorem 6.2 needs 3 ≤ k ≤ {max} and 0 < ζ < (k − 2)/2k, but k = {classes} and ζ = {zeta}",
        max = HardCondition::MAX_THEOREM_CLASSES
    )]
    TheoremParameters { classes: usize, zeta: f64 },
}

impl From<Violation> for hardcase_core::Error {
    fn from(violation: Violation) -> Self {
        Self::precondition(violation)
    }
}

/// A noise matrix, with a proof that one of its rows is a mixture of the others.
///
/// If the other classes occur in the proportions of that mixture, their labels taken together look
/// exactly like those of the mixed class.
///
/// # Source
/// MLC Definition 4.1, items 1 and 3. Item 2 concerns the marginal, which a generator supplies.
///
/// # Differences
/// Any row may be the mixed one, not only the last. The [`gain`](Self::gain) must be positive: the
/// paper does not ask for that, but without it the lower bound is about an empty task.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct HardCondition {
    matrix: NoiseMatrix,
    mixed_class: usize,
    weights: Vec<f64>,
}

impl HardCondition {
    /// The most classes for which [`theorem_6_2`](Self::theorem_6_2) builds its dense matrix.
    pub const MAX_THEOREM_CLASSES: usize = 1000;

    /// Checks that row `mixed_class` is Σⱼ `weights[j]`·hⱼ. Its own weight must be 0.
    ///
    /// # Errors
    /// The part of the condition that fails.
    pub fn new(
        matrix: NoiseMatrix,
        mixed_class: usize,
        weights: Vec<f64>,
    ) -> Result<Self, Violation> {
        check_separation(&matrix)?;
        let candidate = Self { matrix, mixed_class, weights };
        if !candidate.is_mixture() {
            return Err(Violation::WrongWeights { class: mixed_class });
        }
        if candidate.gain() <= 4.0 * ROUNDING {
            return Err(Violation::NothingToLearn { class: mixed_class });
        }
        Ok(candidate)
    }

    /// Finds the row and the mixture with the largest gain.
    ///
    /// # Guarantee
    /// The mixture reproduces every entry of the row to 10⁻¹³. It is checked outside the solver, so
    /// a row that is only nearly a mixture is refused.
    ///
    /// # Cost
    /// One linear program for each row that lies, in every column, between two other rows.
    ///
    /// # Errors
    /// The part of the condition that fails.
    pub fn find(matrix: &NoiseMatrix) -> Result<Self, Violation> {
        check_separation(matrix)?;
        let mut best = Err(Violation::NoMixture);
        for class in (0..matrix.classes()).rev() {
            let Some(weights) = best_mixture(matrix, class) else { continue };
            match (Self::new(matrix.clone(), class, weights), &best) {
                (Ok(found), Ok(kept)) if found.gain() <= Self::gain(kept) + ROUNDING => {}
                (found @ Ok(_), _)
                | (found @ Err(Violation::NothingToLearn { .. }), Err(Violation::NoMixture)) => {
                    best = found;
                }
                (Err(_), _) => {}
            }
        }
        best
    }

    /// The 3 × 3 matrix of MLC Equation (1) and Theorem 6.1, with separation 0.1.
    pub fn equation_1() -> Self {
        let entries = array![[0.6, 0.0, 0.4], [0.0, 0.6, 0.4], [0.3, 0.3, 0.4]];
        let matrix = NoiseMatrix::new(entries).expect("the rows sum to 1");
        Self { matrix, mixed_class: 2, weights: vec![0.5, 0.5, 0.0] }
    }

    /// The matrix of MLC Theorem 6.2: every class is given the last label with probability 1/k + ζ.
    ///
    /// # Differences
    /// The last row holds 1/k − ζ/(k − 1). With the printed 1/k − ζ/k it sums to 1 + ζ/k. The
    /// separation is min(ζk/(k − 1), (k − 2)/k − 2ζ), not ζ.
    ///
    /// # Errors
    /// If these parameters give no matrix that meets the condition.
    pub fn theorem_6_2(classes: usize, zeta: f64) -> Result<Self, Violation> {
        let k = classes as f64;
        let sized = (3..=Self::MAX_THEOREM_CLASSES).contains(&classes);
        if !(sized && zeta > 0.0 && zeta < (k - 2.0) / (2.0 * k)) {
            return Err(Violation::TheoremParameters { classes, zeta });
        }
        let last = classes - 1;
        let flipped = 1.0 / k + zeta;
        let entries = Array2::from_shape_fn((classes, classes), |(i, j)| match (i, j) {
            _ if j == last => flipped,
            _ if i == last => (1.0 - flipped) / (k - 1.0),
            _ if i == j => 1.0 - flipped,
            _ => 0.0,
        });
        let mut weights = vec![1.0 / (k - 1.0); classes];
        weights[last] = 0.0;
        Self::new(NoiseMatrix::new(entries).expect("the rows sum to 1"), last, weights)
    }

    /// H.
    pub fn matrix(&self) -> &NoiseMatrix {
        &self.matrix
    }

    /// The class whose row is the mixture: the paper's class k.
    pub fn mixed_class(&self) -> usize {
        self.mixed_class
    }

    /// The paper's a, with one entry per class and 0 at the mixed class.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// Σⱼ aⱼ(Hⱼⱼ − Hⱼₖ): what the truth gains over the constant k, outside class k.
    pub fn gain(&self) -> f64 {
        let h = self.matrix.entries();
        let gains = self.weights.iter().enumerate();
        gains.map(|(j, a)| a * (h[[j, j]] - h[[j, self.mixed_class]])).sum()
    }

    fn is_mixture(&self) -> bool {
        let h = self.matrix.entries();
        let a = &self.weights;
        let mixed = |y: usize| a.iter().zip(h.column(y)).map(|(a, entry)| a * entry).sum::<f64>();
        a.len() == h.nrows()
            && a.get(self.mixed_class) == Some(&0.0)
            && a.iter().all(|&weight| weight >= 0.0)
            && (0..a.len()).all(|y| (mixed(y) - h[[self.mixed_class, y]]).abs() <= ROUNDING)
    }
}

fn check_separation(matrix: &NoiseMatrix) -> Result<(), Violation> {
    let h = matrix.entries();
    match h.indexed_iter().find(|&((i, _), &entry)| entry > h[[i, i]] + ROUNDING) {
        Some(((class, label), _)) => Err(Violation::NegativeSeparation { class, label }),
        None => Ok(()),
    }
}

/// Weights, at least 0 and adding up to 1, with which the other rows of `matrix` average to row
/// `class`, if there are any. Of all such weights, these make the true classifier beat the constant
/// `class` by most.
fn best_mixture(matrix: &NoiseMatrix, class: usize) -> Option<Vec<f64>> {
    let h = matrix.entries();
    let k = matrix.classes();
    let others = || (0..k).filter(|&j| j != class);
    let between = |y: usize| {
        others().any(|j| h[[j, y]] >= h[[class, y]] - ROUNDING)
            && others().any(|j| h[[j, y]] <= h[[class, y]] + ROUNDING)
    };
    // The diagonal alone rules out nearly every row of a real matrix.
    if !between(class) || !(0..k).all(between) {
        return None;
    }
    let mut program = Problem::new(OptimizationDirection::Maximize);
    let weights: Vec<_> = (0..k)
        .map(|j| program.add_var(h[[j, j]] - h[[j, class]], (0.0, f64::from(j != class))))
        .collect();
    // Rows sum to 1, so these constraints make the weights sum to 1 as well.
    for y in 0..k {
        let terms = others().filter(|&j| h[[j, y]] > 0.0).map(|j| (weights[j], h[[j, y]]));
        program.add_constraint(terms.collect::<Vec<_>>(), ComparisonOp::Eq, h[[class, y]]);
    }
    let solution = program.solve().ok()?.into_solution().ok()?;
    let value = |&weight| Some(solution.var_value(weight)).filter(|&a| a > ROUNDING / 8.0);
    Some(weights.iter().map(|weight| value(weight).unwrap_or(0.0)).collect())
}
