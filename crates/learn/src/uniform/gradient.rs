//! Oracles for the subgradient of E|P − F|, built from oracles for F.

use std::sync::Arc;

use hardcase_cube::{Batch, Bits, Polynomial};
use hardcase_query::statistical::{Distribution, MqSq, MqSqOracle, Test};
use hardcase_query::{Error, MembershipOracle, Oracle, Result, Tolerance};

/// The target g with (−1)^g = sign(F − P).
///
/// Where |P| ≤ 1 that is F itself, and elsewhere it is −sign(P). So g = u·f + v, with the known
/// indicators u = \[|P| ≤ 1\] and v = \[P > 1\].
pub(super) struct Gradient<'a, O> {
    inner: &'a mut O,
    p: Arc<Polynomial>,
}

/// u and v.
fn indicators(p: &Polynomial, points: &Batch) -> [Bits; 2] {
    let values = p.values(points);
    [values.iter().map(|p| p.abs() <= 1.0).collect(), values.iter().map(|&p| p > 1.0).collect()]
}

const U: usize = 0;
const V: usize = 1;

impl<'a, O> Gradient<'a, O> {
    pub(super) fn new(inner: &'a mut O, p: &Polynomial) -> Self {
        Self { inner, p: Arc::new(p.clone()) }
    }

    /// `test` times one indicator at x and, with a shift δ, another at x ⊕ δ.
    fn times(&self, test: &Test, here: usize, there: Option<(usize, &Bits)>) -> Test {
        let there = there.map(|(which, delta)| (which, self.p.shifted(delta)));
        let test = test.clone();
        let p = self.p.clone();
        Test::opaque(move |points| {
            let mut both = std::mem::take(&mut indicators(&p, points)[here]);
            if let Some((which, shifted)) = &there {
                both &= &indicators(shifted, points)[*which];
            }
            test.values(points)
                .iter()
                .zip(both.iter())
                .map(|(phi, on)| phi * f64::from(on))
                .collect()
        })
    }
}

impl<O: Oracle> Oracle for Gradient<'_, O> {
    fn dim(&self) -> usize {
        self.inner.dim()
    }
}

impl<O: MembershipOracle> MembershipOracle for Gradient<'_, O> {
    fn query(&mut self, points: &Batch) -> Result<Bits> {
        let [mut g, v] = indicators(&self.p, points);
        g &= &self.inner.query(points)?;
        g |= &v;
        Ok(g)
    }
}

/// Answers the queries of Kushilevitz–Mansour. The marginal is uniform, so Type III gives the terms
/// without f.
impl<O: MqSqOracle> MqSqOracle for Gradient<'_, O> {
    fn answer(&mut self, queries: &[MqSq], tolerance: Tolerance) -> Result<Vec<f64>> {
        let uniform = Distribution::uniform(self.dim());
        let answer = |&query: &MqSq| {
            let whole = query.chosen().and_then(Distribution::as_subcube);
            let whole = whole.is_some_and(|subcube| subcube.literals().is_empty());
            let phi = query.test();
            match query.permutation().map(|pi| (pi, pi.as_shift(), phi)) {
                // φ·g = φu·f + φv.
                None if whole => {
                    let u = self.times(phi, U, None);
                    let v = self.times(phi, V, None);
                    let parts = [MqSq::ChosenLabel(&uniform, &u), MqSq::Marginal(&v)];
                    Ok(self.inner.answer(&parts, tolerance.split(2))?.iter().sum())
                }
                // g·g′ = uu′·ff′ + uv′·f + vu′·f′ + vv′, and the middle terms have the same mean.
                Some((pi, Some(delta), Test::Constant(_))) if whole => {
                    let [uu, uv, vv] = [(U, U), (U, V), (V, V)]
                        .map(|(here, there)| self.times(phi, here, Some((there, delta))));
                    let parts = [
                        MqSq::ChosenPair(&uniform, &uu, pi),
                        MqSq::ChosenLabel(&uniform, &uv),
                        MqSq::Marginal(&vv),
                    ];
                    let parts = self.inner.answer(&parts, tolerance.split(4))?;
                    Ok(parts[0] + 2.0 * parts[1] + parts[2])
                }
                _ => Err(Error::unsupported("the gradient answers uniform queries only")),
            }
        };
        queries.iter().map(answer).collect()
    }
}

#[cfg(test)]
mod tests {
    use hardcase_cube::{Class, Parity, Seed, TruthTable};
    use hardcase_query::BlackBox;
    use hardcase_query::statistical::{ExactMqSq, Permutation};

    use super::*;

    #[test]
    fn both_oracles_answer_for_the_sign_of_the_difference() -> Result<()> {
        let f = Class::junta(5).random(6, &mut Seed::new(0).rng())?;
        let p: Polynomial =
            [(vec![0], 0.9), (vec![1, 2], -0.7), (vec![], 0.2)].into_iter().collect();
        let cube = Batch::counting(6, 0..64);
        let table = TruthTable::of(6, &f)?;
        let signs = table.values().iter().map(|bit| if bit { -1.0 } else { 1.0 });
        let g: Bits = signs.zip(p.values(&cube)).map(|(f, p)| f - p < 0.0).collect();
        assert_eq!(Gradient::new(&mut BlackBox::new(6, &f), &p).query(&cube)?, g);

        let uniform = Distribution::uniform(6);
        let one = Test::Constant(1.0);
        let odd = Test::accepts(Parity::new([0, 2], false));
        let shift = Permutation::shift(Bits::from_ones(6, [1, 4]))?;
        let queries = [MqSq::ChosenLabel(&uniform, &odd), MqSq::ChosenPair(&uniform, &one, &shift)];
        let tolerance = Tolerance::new(0.1)?;
        assert_eq!(
            Gradient::new(&mut ExactMqSq::new(uniform.clone(), f), &p)
                .answer(&queries, tolerance)?,
            ExactMqSq::new(uniform.clone(), TruthTable::new(g)?).answer(&queries, tolerance)?
        );
        Ok(())
    }
}
