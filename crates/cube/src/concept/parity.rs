//! Parities.

use serde::{Deserialize, Serialize};

use crate::bits::spread;
use crate::{Batch, Bits, Function, Polynomial};

/// The XOR of a set of variables, or its negation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parity {
    variables: Vec<usize>,
    negated: bool,
}

impl Parity {
    /// The XOR of the set of `variables`, negated if asked.
    pub fn new(variables: impl IntoIterator<Item = usize>, negated: bool) -> Self {
        let mut variables: Vec<usize> = variables.into_iter().collect();
        variables.sort_unstable();
        variables.dedup();
        Self { variables, negated }
    }

    /// The variables, in increasing order.
    pub fn variables(&self) -> &[usize] {
        &self.variables
    }

    /// Whether the XOR is negated.
    pub fn is_negated(&self) -> bool {
        self.negated
    }

    pub(super) fn describe(
        &self,
        literal: &dyn Fn(usize, bool) -> String,
        labels: [&str; 2],
    ) -> Vec<String> {
        let even = labels[usize::from(self.negated)];
        let odd = labels[usize::from(!self.negated)];
        let literals: Vec<String> = self.variables.iter().map(|&i| literal(i, true)).collect();
        match &literals[..] {
            [] => vec![format!("always {even}")],
            [only] => vec![format!("if {only} then {odd}"), format!("else {even}")],
            _ => vec![
                format!("if ({}) then {odd}", literals.join(") xor (")),
                format!("else {even}"),
            ],
        }
    }
}

impl Function for Parity {
    fn eval(&self, points: &Batch) -> Bits {
        let mut words = vec![spread(self.negated); points.len().div_ceil(64)];
        for &i in &self.variables {
            words.iter_mut().zip(points.plane(i)).for_each(|(word, x)| *word ^= x);
        }
        Bits::from_words(points.len(), words)
    }

    fn polynomial(&self) -> Option<Polynomial> {
        let sign = if self.negated { -1.0 } else { 1.0 };
        Some(Polynomial::from_iter([(self.variables.clone(), sign)]))
    }
}
