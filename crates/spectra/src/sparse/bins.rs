//! The spectrum of a derivative whose variables are known, by hashing its terms into bins.

use hardcase_cube::{Bits, Control, Polynomial, sign, walsh_hadamard};
use rand::seq::SliceRandom;

use super::derivative::Derivative;
use super::memo::{Memo, Step};

/// The most variables for which a derivative is always enumerated. Up to here, the two hashes that are
/// the least needed would ask almost as many points.
const ALWAYS_ENUMERATED: usize = 6;

/// The spectrum of g as a function of `variables`, with the others fixed as at its anchor.
///
/// Random hashes are added until the terms found explain them all. The number of bins is steered to keep
/// a quarter to three quarters of them occupied. Once that would cost as much as enumeration, it enumerates.
pub(super) fn spectrum(memo: &mut Memo, g: &Derivative, variables: &[usize]) -> Step<Polynomial> {
    let count = variables.len();
    let mut hashes = Vec::<Hash>::new();
    let mut terms = Vec::new();
    let mut bits = 2;
    let mut spent = 0;
    while count > ALWAYS_ENUMERATED
        && spent + 2 * Hash::cost(count, bits) < Hash::cost(count, count)
    {
        spent += Hash::cost(count, bits);
        let mut hash = Hash::new(memo, g, variables, bits)?;
        terms.iter().for_each(|(set, value)| hash.subtract(set, *value));
        hashes.push(hash);
        while peel(&mut hashes, &mut terms) {}
        if hashes.len() >= 2 && !terms.is_empty() && hashes.iter().all(|hash| hash.live_bins() == 0)
        {
            return Ok(polynomial(terms));
        }
        let live = hashes[hashes.len() - 1].live_bins();
        if 4 * live > 3 << bits || live == 0 && terms.is_empty() {
            bits += 1;
        } else if 4 * live < 1 << bits && !terms.is_empty() {
            bits = (bits - 1).max(2);
        }
    }
    // Enumeration is a hash with one bin for each set, so no two terms share a bin.
    let whole = Hash::new(memo, g, variables, count)?;
    Ok(polynomial((0..1 << count).filter_map(|bin| whole.lone_term(bin)).collect()))
}

fn polynomial(terms: Vec<(Bits, f64)>) -> Polynomial {
    terms.into_iter().map(|(set, value)| (set.ones().collect(), value)).collect()
}

/// Moves each term that is alone in its bin to `terms`, and subtracts it from every hash, which may leave
/// other terms alone in theirs. Returns whether it found any.
fn peel(hashes: &mut [Hash], terms: &mut Vec<(Bits, f64)>) -> bool {
    let before = terms.len();
    for h in 0..hashes.len() {
        for bin in 0..hashes[h].bins() {
            let Some((set, value)) = hashes[h].lone_term(bin) else { continue };
            // Several terms in one bin can look like a single term. So all the hashes together must
            // estimate its coefficient at over half of `value`. Subtracting it then lowers their
            // weighted sum of squares, so the peeling cannot go on for ever.
            let evidence = hashes.iter().map(|hash| hash.evidence(&set));
            let (sum, weight) = evidence.fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
            if sum / weight / value > 0.5 {
                hashes.iter_mut().for_each(|hash| hash.subtract(&set, value));
                terms.push((set, value));
            }
        }
    }
    terms.len() > before
}

/// The transforms of g on one affine subspace, and on its shift by each variable that is not a pivot.
/// A *pivot* is a variable that is 1 in exactly one vector of the basis.
///
/// Set S falls in the bin whose bit j is S·`basis[j]`, with the sign of χ_S at the offset.
struct Hash {
    /// The variables in random order. The first `basis.len()` are the pivots.
    variables: Vec<usize>,
    /// Vector j has pivot j, no other pivot, and random others.
    basis: Vec<Bits>,
    offset: Bits,
    /// For each bin, its value at the offset and then at each shift.
    values: Vec<f64>,
}

impl Hash {
    /// The points in a hash with 2^`bits` bins.
    fn cost(variables: usize, bits: usize) -> usize {
        2usize.saturating_pow(bits as u32).saturating_mul(variables.saturating_sub(bits) + 1)
    }

    fn new(memo: &mut Memo, g: &Derivative, variables: &[usize], bits: usize) -> Step<Self> {
        memo.afford(Self::cost(variables.len(), bits).saturating_mul(2))?;
        let mut variables = variables.to_vec();
        variables.shuffle(&mut memo.next_seed().rng());
        let (pivots, others) = variables.split_at(bits);
        let mut random_among = |variables: &[usize]| {
            let mut point = memo.random_point();
            point &= &Bits::from_ones(point.len(), variables.iter().copied());
            point
        };
        let mut offset = random_among(others);
        offset ^= &g.anchor;
        let mut basis: Vec<Bits> = pivots.iter().map(|_| random_among(others)).collect();
        basis.iter_mut().zip(pivots).for_each(|(vector, &pivot)| vector.flip(pivot));

        let mut points = vec![offset.clone()];
        for vector in &basis {
            let half = points.len();
            points.extend_from_within(..);
            points[half..].iter_mut().for_each(|point| *point ^= vector);
        }
        let bins = points.len();
        let shifts = others.len() + 1;
        for &i in others {
            let start = points.len();
            points.extend_from_within(..bins);
            points[start..].iter_mut().for_each(|point| point.flip(i));
        }
        let mut by_shift = g.values(memo, &points)?;
        let control = Control::new();
        by_shift.chunks_mut(bins).try_for_each(|values| walsh_hadamard(values, &control))?;
        let value = |at: usize| by_shift[at % shifts * bins + at / shifts] / bins as f64;
        Ok(Self { values: (0..by_shift.len()).map(value).collect(), variables, basis, offset })
    }

    fn bins(&self) -> usize {
        1 << self.basis.len()
    }

    fn others(&self) -> &[usize] {
        &self.variables[self.basis.len()..]
    }

    fn range(&self, bin: usize) -> std::ops::Range<usize> {
        let shifts = self.others().len() + 1;
        bin * shifts..(bin + 1) * shifts
    }

    fn live_bins(&self) -> usize {
        (0..self.bins())
            .filter(|&bin| self.values[self.range(bin)].iter().any(|&v| v != 0.0))
            .count()
    }

    /// The single term that accounts for a bin, if its value has the same size at every shift. The set
    /// holds each variable whose shift negates that value, and the bin's number then fixes the pivots.
    fn lone_term(&self, bin: usize) -> Option<(Bits, f64)> {
        let (&first, shifted) = self.values[self.range(bin)].split_first()?;
        if first == 0.0 || shifted.iter().any(|value| value.abs() != first.abs()) {
            return None;
        }
        let negated = self.others().iter().zip(shifted).filter(|&(_, &value)| value != first);
        let mut set = Bits::from_ones(self.offset.len(), negated.map(|(&i, _)| i));
        for (j, (vector, &pivot)) in self.basis.iter().zip(&self.variables).enumerate() {
            set.set(pivot, set.dot(vector) != (bin >> j & 1 == 1));
        }
        let value = first * sign(set.dot(&self.offset));
        Some((set, value))
    }

    /// The entries of `values` for the bin of a set, and its sign at the offset and at each shift.
    fn footprint(&self, set: &Bits) -> (std::ops::Range<usize>, Vec<f64>) {
        let bin = self.basis.iter().rfold(0, |bin, vector| bin << 1 | usize::from(set.dot(vector)));
        let shifts = [false].into_iter().chain(self.others().iter().map(|&i| set.get(i)));
        let odd = set.dot(&self.offset);
        (self.range(bin), shifts.map(|flipped| sign(odd ^ flipped)).collect())
    }

    /// This hash's estimate of a set's coefficient, as a sum and its weight.
    fn evidence(&self, set: &Bits) -> (f64, f64) {
        let (range, signs) = self.footprint(set);
        let sum: f64 =
            self.values[range].iter().zip(&signs).map(|(value, sign)| value * sign).sum();
        (sum * self.bins() as f64, self.values.len() as f64)
    }

    fn subtract(&mut self, set: &Bits, coefficient: f64) {
        let (range, signs) = self.footprint(set);
        self.values[range]
            .iter_mut()
            .zip(signs)
            .for_each(|(value, sign)| *value -= coefficient * sign);
    }
}
