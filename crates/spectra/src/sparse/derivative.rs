//! Derivatives of the residual, and the search for one with few variables.

use hardcase_cube::{Bits, Polynomial};

use super::memo::{Memo, Step, find_edge};

/// How many trials in a row must reveal no new variable of a derivative g, before the search leaves a
/// *witness*, a point at which g is not 0. Each trial re-draws all the variables that are not yet known.
/// These three constants were tuned for few queries on random trees.
const QUIET_AT_WITNESS: usize = 5;
/// How many trials from random points must then reveal no new variable, before the list is complete.
const QUIET_AT_RANDOM: usize = 4;
/// Limits on the variables of a derivative. One that has more is dropped for a derivative in another
/// direction, since the queries grow quickly with its variables. Each limit is tried on four
/// directions in turn, and after those twelve any number of variables is accepted.
const CAPS: [usize; 3] = [4, 6, 9];

/// g = (ρ at xᵢ = 0 less ρ at xᵢ = 1) / 2, where ρ = F − h is the function less the terms found so far.
///
/// Its terms are those of ρ that contain i, with i taken out.
pub(super) struct Derivative {
    /// The variable i along which the derivative is taken.
    pub(super) direction: usize,
    /// A point at which g is not 0.
    pub(super) anchor: Bits,
    /// The derivative of h in direction i, which is subtracted from that of F.
    known: Polynomial,
}

/// The variables on which a derivative g depends.
enum Variables {
    All(Bits),
    /// More than the limit: those found, the last of them, and a point at which flipping that changes g.
    TooMany(Bits, usize, Bits),
}

impl Derivative {
    /// The derivative along an edge, if ρ changes there.
    fn along(
        memo: &mut Memo,
        h: &Polynomial,
        anchor: Bits,
        direction: usize,
    ) -> Step<Option<Self>> {
        let without = |set: &[usize]| set.iter().copied().filter(|&i| i != direction).collect();
        let terms = h.terms().filter(|(set, _)| set.contains(&direction));
        let known = terms.map(|(set, value)| (without(set), value)).collect();
        let derivative = Self { direction, anchor, known };
        Ok((derivative.value(memo, &derivative.anchor)? != 0.0).then_some(derivative))
    }

    /// A derivative and its variables, starting from an edge along which ρ changes. While it has too
    /// many variables, the derivative in the direction of the last one found is taken instead.
    pub(super) fn isolate(
        memo: &mut Memo,
        h: &Polynomial,
        (anchor, direction): (Bits, usize),
        relevant: &mut Bits,
    ) -> Step<Option<(Self, Vec<usize>)>> {
        let mut suspects = Bits::zeros(anchor.len());
        let mut next = Self::along(memo, h, anchor, direction)?;
        let mut caps = CAPS.into_iter().flat_map(|cap| [cap; 4]);
        while let Some(g) = next {
            memo.admit(g.direction, relevant)?;
            match g.variables(memo, &suspects, caps.next().unwrap_or(usize::MAX), relevant)? {
                Variables::All(variables) => return Ok(Some((g, variables.ones().collect()))),
                Variables::TooMany(variables, newest, mut point) => {
                    suspects = variables;
                    suspects.set(g.direction, true);
                    // The second derivative in the old and new directions is not 0 at this point. So the
                    // derivative in the new one is not 0 here, or else with the old variable flipped.
                    next = Self::along(memo, h, point.clone(), newest)?;
                    if next.is_none() {
                        point.flip(g.direction);
                        next = Self::along(memo, h, point, newest)?;
                    }
                }
            }
        }
        Ok(None)
    }

    /// g at each point, for two queries each.
    pub(super) fn values(&self, memo: &mut Memo, points: &[Bits]) -> Step<Vec<f64>> {
        let edge = |x: &Bits| {
            [false, true].map(|value| {
                let mut end = x.clone();
                end.set(self.direction, value);
                end
            })
        };
        let signs = memo.signs(&Vec::from_iter(points.iter().flat_map(edge)))?;
        let edges = signs.chunks(2).zip(memo.values_at(&self.known, points)?);
        Ok(edges.map(|(ends, known)| (ends[0] - ends[1]) / 2.0 - known).collect())
    }

    fn value(&self, memo: &mut Memo, point: &Bits) -> Step<f64> {
        Ok(self.values(memo, std::slice::from_ref(point))?[0])
    }

    /// The variables of g, or `cap` + 1 of them. Each trial re-draws all the variables not yet found, and
    /// if g changes, bisection finds one that caused it. The `suspects` are tried first, one by one.
    fn variables(
        &self,
        memo: &mut Memo,
        suspects: &Bits,
        cap: usize,
        relevant: &mut Bits,
    ) -> Step<Variables> {
        let mut found = Bits::zeros(suspects.len());
        let at_anchor = self.value(memo, &self.anchor)?;
        for i in suspects.ones().filter(|&i| i != self.direction) {
            let mut flipped = self.anchor.clone();
            flipped.flip(i);
            found.set(i, self.value(memo, &flipped)? != at_anchor);
        }

        // g may be 0 at most points, where no change would show. So trials start from a witness.
        let mut witness = Some(self.anchor.clone());
        let mut quiet = 0;
        loop {
            // If g has many variables, its spectrum is costly, and missing one wastes all of that. So
            // there is then one more trial for each 256 queries spent so far.
            let thorough = if found.count_ones() > CAPS[2] { memo.spent() / 256 } else { 0 };
            if witness.is_some() && quiet == QUIET_AT_WITNESS {
                (witness, quiet) = (None, 0);
            } else if witness.is_none() && quiet >= QUIET_AT_RANDOM + thorough {
                return Ok(Variables::All(found));
            }
            let random = memo.random_point();
            let ends = match &witness {
                Some(witness) => [witness.clone(), self.spliced(witness, &found, &random)],
                None => [self.spliced(&random, &found, &self.anchor), random],
            };
            let values = self.values(memo, &ends)?;
            let edge = if values[0] == values[1] {
                None
            } else {
                find_edge(|x| self.value(memo, x), ends, values[0], relevant)?
            };
            let Some((mut point, i)) = edge else {
                quiet += 1;
                continue;
            };
            quiet = 0;
            found.set(i, true);
            memo.admit(i, relevant)?;
            if found.count_ones() > cap {
                return Ok(Variables::TooMany(found, i, point));
            }
            if witness.is_none() {
                if values[0] == 0.0 {
                    point.flip(i);
                }
                witness = Some(point);
            }
        }
    }

    /// The point that follows `inside` on the `variables` and on i, and `outside` elsewhere.
    fn spliced(&self, inside: &Bits, variables: &Bits, outside: &Bits) -> Bits {
        let mut point = inside.clone();
        point ^= outside;
        point &= variables;
        point ^= outside;
        point.set(self.direction, inside.get(self.direction));
        point
    }
}
