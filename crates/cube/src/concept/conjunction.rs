//! Conjunctions, and lists of them.

use serde::{Deserialize, Serialize};

use crate::bits::spread;
use crate::{Batch, Bits, Function, Polynomial, TruthTable};

/// An AND of literals; equally, the subcube on which they all hold. The default is the whole cube.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Conjunction {
    literals: Vec<(usize, bool)>,
}

impl Conjunction {
    /// Requires each variable to have the value beside it. Asking for both values is never met.
    pub fn new(literals: impl IntoIterator<Item = (usize, bool)>) -> Self {
        let mut literals: Vec<_> = literals.into_iter().collect();
        literals.sort_unstable();
        literals.dedup();
        Self { literals }
    }

    /// This conjunction with one more literal.
    #[must_use]
    pub fn and(&self, variable: usize, value: bool) -> Self {
        Self::new(self.literals.iter().copied().chain([(variable, value)]))
    }

    /// The (variable, value) pairs, in increasing order.
    pub fn literals(&self) -> &[(usize, bool)] {
        &self.literals
    }

    /// The variable of each literal.
    pub fn variables(&self) -> impl Iterator<Item = usize> + '_ {
        self.literals.iter().map(|&(variable, _)| variable)
    }
}

impl Function for Conjunction {
    fn eval(&self, points: &Batch) -> Bits {
        let mut words = vec![!0; points.len().div_ceil(64)];
        for &(i, value) in &self.literals {
            words.iter_mut().zip(points.plane(i)).for_each(|(word, x)| *word &= x ^ spread(!value));
        }
        Bits::from_words(points.len(), words)
    }

    fn polynomial(&self) -> Option<Polynomial> {
        let holds = |&(i, value): &(usize, bool)| {
            Polynomial::character([i]).affine(if value { -0.5 } else { 0.5 }, 0.5)
        };
        (self.literals.len() <= Polynomial::MAX_EXPANDED).then(|| {
            let all =
                self.literals.iter().map(holds).fold(Polynomial::constant(1.0), |a, b| &a * &b);
            all.affine(-2.0, 1.0)
        })
    }
}

impl Polynomial {
    /// The polynomial that is left when the variables of `subcube` are given their values.
    #[must_use]
    pub fn restricted(&self, subcube: &Conjunction) -> Self {
        let literals = subcube.literals();
        let restrict = |(set, mut value): (&[usize], f64)| {
            let mut free = Vec::with_capacity(set.len());
            for &i in set {
                match literals.binary_search_by_key(&i, |literal| literal.0) {
                    Ok(at) if literals[at].1 => value = -value,
                    Ok(_) => {}
                    Err(_) => free.push(i),
                }
            }
            (free, value)
        };
        self.terms().map(restrict).collect()
    }
}

/// A default value with exceptions: a DNF formula, or its negation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    /// The value where no exception holds.
    pub default: bool,
    /// Where the value is the other one.
    pub exceptions: Vec<Conjunction>,
}

impl Rules {
    pub(super) fn describe(
        &self,
        literal: &dyn Fn(usize, bool) -> String,
        labels: [&str; 2],
    ) -> Vec<String> {
        let default = labels[usize::from(self.default)];
        let other = labels[usize::from(!self.default)];
        if self.exceptions.is_empty() {
            return vec![format!("always {default}")];
        }
        let rule = |exception: &Conjunction| {
            let literals: Vec<_> =
                exception.literals.iter().map(|&(i, value)| literal(i, value)).collect();
            format!("if {} then {other}", literals.join(" and "))
        };
        self.exceptions.iter().map(rule).chain([format!("else {default}")]).collect()
    }
}

impl Function for Rules {
    fn eval(&self, points: &Batch) -> Bits {
        let mut excepted = Bits::zeros(points.len());
        self.exceptions.iter().for_each(|exception| excepted |= &exception.eval(points));
        if self.default { !excepted } else { excepted }
    }

    fn polynomial(&self) -> Option<Polynomial> {
        let mut variables: Vec<usize> =
            self.exceptions.iter().flat_map(Conjunction::variables).collect();
        variables.sort_unstable();
        variables.dedup();
        if variables.len() > Polynomial::MAX_EXPANDED {
            return None;
        }
        let holds = |cell: usize, &(i, value): &(usize, bool)| {
            (cell >> variables.partition_point(|&v| v < i) & 1 == 1) == value
        };
        let value = |cell| {
            self.default ^ self.exceptions.iter().any(|e| e.literals.iter().all(|l| holds(cell, l)))
        };
        let table = TruthTable::from_fn(variables.len(), value).ok()?;
        Some(Polynomial::from_spectrum(&table.spectrum(), &variables))
    }
}
