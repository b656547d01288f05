//! Real functions on the cube, as sparse Fourier expansions.

use std::ops::{Add, Mul, Sub};

use crate::{Batch, Bits, TruthTable, WalshSpectrum};

/// Σ c_S·χ_S over a few sets S, in any dimension. The default is 0.
///
/// A set is its variables in increasing order, and χ_S(x) is −1 where an odd number of them are 1.
/// Build one by collecting (set, coefficient) pairs, or with [`Function::polynomial`](crate::Function::polynomial).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Polynomial {
    /// Sorted by set, with no repeated set and no zero coefficient.
    terms: Vec<(Vec<usize>, f64)>,
}

impl Polynomial {
    /// The most variables over which a concept expands in full, to as many as 2¹⁶ terms.
    pub(crate) const MAX_EXPANDED: usize = 16;

    /// The constant function.
    pub fn constant(value: f64) -> Self {
        Self::from_iter([(Vec::new(), value)])
    }

    /// The character χ_S: the parity of these variables, as ±1.
    pub fn character(set: impl IntoIterator<Item = usize>) -> Self {
        Self::from_iter([(set.into_iter().collect(), 1.0)])
    }

    /// The terms of `spectrum`, whose variable i becomes `variables[i]`.
    pub fn from_spectrum(spectrum: &WalshSpectrum, variables: &[usize]) -> Self {
        let set = |index: usize| {
            (0..variables.len()).filter(|i| index >> i & 1 == 1).map(|i| variables[i]).collect()
        };
        spectrum.terms().map(|(index, value)| (set(index), value)).collect()
    }

    /// The expansion of a Boolean function that reads only `support`, unless that is too large.
    pub(crate) fn tabulated(support: &[usize], eval: impl FnOnce(&Batch) -> Bits) -> Option<Self> {
        if support.len() > Self::MAX_EXPANDED {
            return None;
        }
        let cells = Batch::counting(support.len(), 0..1 << support.len());
        let dim = support.iter().max().map_or(0, |last| last + 1);
        let mut points = Batch::zeros(dim, cells.len());
        for (place, &i) in support.iter().enumerate() {
            points.update_plane(i, |plane| plane.copy_from_slice(cells.plane(place)));
        }
        Some(Self::from_spectrum(&TruthTable::new(eval(&points)).ok()?.spectrum(), support))
    }

    /// The sets with their non-zero coefficients, in lexicographic order.
    pub fn terms(&self) -> impl ExactSizeIterator<Item = (&[usize], f64)> + Clone {
        self.terms.iter().map(|(set, value)| (&set[..], *value))
    }

    /// The number of terms.
    pub fn sparsity(&self) -> usize {
        self.terms.len()
    }

    /// The coefficient of a set, given in increasing order.
    pub fn coefficient(&self, set: &[usize]) -> f64 {
        self.terms.binary_search_by(|term| term.0[..].cmp(set)).map_or(0.0, |at| self.terms[at].1)
    }

    /// The mean over the cube.
    pub fn mean(&self) -> f64 {
        self.coefficient(&[])
    }

    /// The sum of the sizes of the coefficients.
    pub fn l1_norm(&self) -> f64 {
        self.terms().map(|(_, value)| value.abs()).sum()
    }

    /// The mean of the product: Σ a_S·b_S.
    pub fn dot(&self, other: &Self) -> f64 {
        if other.sparsity() < self.sparsity() {
            return other.dot(self);
        }
        self.terms().fold(0.0, |sum, (set, value)| sum + value * other.coefficient(set))
    }

    /// `scale`·P + `offset`. With −½ and ½, it turns the values ±1 into the bits 0 and 1.
    #[must_use]
    pub fn affine(&self, scale: f64, offset: f64) -> Self {
        let scaled = self.terms().map(|(set, value)| (set.to_vec(), scale * value));
        [(Vec::new(), offset)].into_iter().chain(scaled).collect()
    }

    /// x ↦ P(x ⊕ `shift`).
    #[must_use]
    #[track_caller]
    pub fn shifted(&self, shift: &Bits) -> Self {
        let mut shifted = self.clone();
        for (set, value) in &mut shifted.terms {
            if set.iter().fold(false, |odd, &i| odd ^ shift.get(i)) {
                *value = -*value;
            }
        }
        shifted
    }

    /// The value at each point.
    ///
    /// Eight terms at a time cost one look-up per point, in a table of their 256 signed sums.
    pub fn values(&self, points: &Batch) -> Vec<f64> {
        let mut values = vec![0.0; points.len()];
        let mut tables = [[0.0; 256]; 8];
        for terms in self.terms.chunks(64) {
            let signs = Batch::from_planes(terms.len(), points.len(), |term, plane| {
                for &i in &terms[term].0 {
                    plane.iter_mut().zip(points.plane(i)).for_each(|(word, x)| *word ^= x);
                }
            });
            let tables = &mut tables[..terms.len().div_ceil(8)];
            for (table, terms) in tables.iter_mut().zip(terms.chunks(8)) {
                table[0] = 0.0;
                for (bit, (_, value)) in terms.iter().enumerate() {
                    let (even, odd) = table.split_at_mut(1 << bit);
                    for (even, odd) in even.iter_mut().zip(odd) {
                        (*even, *odd) = (*even + value, *even - value);
                    }
                }
            }
            for (value, signs) in values.iter_mut().zip(signs.to_rows()) {
                let sums = tables.iter().zip(signs.to_le_bytes());
                *value += sums.map(|(table, byte)| table[usize::from(byte)]).sum::<f64>();
            }
        }
        values
    }
}

/// Adds the terms up. A set may come in any order; a variable given twice cancels, as χᵢ² = 1.
impl FromIterator<(Vec<usize>, f64)> for Polynomial {
    fn from_iter<I: IntoIterator<Item = (Vec<usize>, f64)>>(terms: I) -> Self {
        let mut terms: Vec<_> = terms.into_iter().collect();
        for (set, _) in terms.iter_mut().filter(|term| !term.0.is_sorted_by(|a, b| a < b)) {
            set.sort_unstable();
            *set = set
                .chunk_by(usize::eq)
                .filter(|run| run.len() % 2 == 1)
                .map(|run| run[0])
                .collect();
        }
        terms.sort_by(|a, b| a.0.cmp(&b.0));
        terms.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            if same {
                kept.1 += next.1;
            }
            same
        });
        terms.retain(|term| term.1 != 0.0);
        Self { terms }
    }
}

impl Add for &Polynomial {
    type Output = Polynomial;

    fn add(self, other: Self) -> Polynomial {
        self.terms.iter().chain(&other.terms).cloned().collect()
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;

    fn sub(self, other: Self) -> Polynomial {
        self + &other.affine(-1.0, 0.0)
    }
}

impl Mul for &Polynomial {
    type Output = Polynomial;

    fn mul(self, other: Self) -> Polynomial {
        self.terms()
            .flat_map(|(s, a)| other.terms().map(move |(t, b)| ([s, t].concat(), a * b)))
            .collect()
    }
}
