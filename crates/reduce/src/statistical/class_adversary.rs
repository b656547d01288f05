//! The oracle behind the SQ lower bound for any class.

use hardcase_query::classes::Member;
use hardcase_query::cube::Probability;
use hardcase_query::statistical::{ExactSq, Sq};
use hardcase_query::{Oracle, Result, SqOracle, Tolerance};

use super::{SqBound, label_part};

/// An SQ oracle that answers as if the labels were coins of an [`SqBound`]'s bias, and keeps track
/// of the members for which every answer so far is also within its tolerance.
///
/// While one remains, noise and structure are both possible, and no verdict is safe.
///
/// # Guarantee
/// It forces at least [`SqBound::queries`].
#[derive(Clone)]
pub struct SqAdversary<'a> {
    bound: &'a SqBound,
    /// For each character, the members in whose expansion it stands, and its coefficient there.
    holders: Vec<Vec<(usize, f64)>>,
    survives: Vec<bool>,
    remaining: usize,
    queries_forced: usize,
}

impl<'a> SqAdversary<'a> {
    /// The adversary with all of the bound's members in play.
    pub fn new(bound: &'a SqBound) -> Self {
        let mut holders = Vec::new();
        if let Some(expansions) = &bound.expansions {
            holders.resize(expansions.columns.len(), Vec::new());
            for (member, row) in expansions.rows.iter().enumerate() {
                for &(column, value) in row.iter().filter(|term| term.1 != 0.0) {
                    holders[column].push((member, value));
                }
            }
        }
        let remaining = bound.members.len();
        Self { bound, holders, survives: vec![true; remaining], remaining, queries_forced: 0 }
    }

    /// How many members still fit every answer.
    pub fn remaining(&self) -> usize {
        self.remaining
    }

    /// Those members, in the bound's order.
    pub fn survivors(&self) -> impl Iterator<Item = &'a Member> {
        self.bound.members.iter().zip(&self.survives).filter(|pair| *pair.1).map(|pair| pair.0)
    }

    /// The queries that were asked while some member remained: those that the adversary forced.
    pub fn queries_forced(&self) -> usize {
        self.queries_forced
    }

    /// Members, and how far their own labels would move the `answer`. Any others would not move it,
    /// or are out already.
    fn shifts(&self, query: &Sq, answer: f64, tolerance: Tolerance) -> Result<Vec<(usize, f64)>> {
        let SqBound { members, marginal, expansions, .. } = self.bound;
        let part = label_part(query);
        let (Some(expansions), Some(part)) = (expansions, part.polynomial()) else {
            let shift = |i: usize| {
                let mut truth =
                    ExactSq::new(marginal.clone(), members[i].clone(), Probability::ZERO);
                Ok((i, truth.expect(query, tolerance)? - answer))
            };
            return (0..members.len()).filter(|&i| self.survives[i]).map(shift).collect();
        };
        // The shift is the inner product of Δ′ − 1/2 with the member's centred signs.
        let mut products = Vec::new();
        for (set, weight) in part.affine(1.0, -0.5).terms() {
            let holders = expansions.columns.get(set).into_iter().flat_map(|&at| &self.holders[at]);
            products.extend(holders.map(|&(member, value)| (member, weight * value)));
        }
        products.sort_by_key(|product| product.0);
        let by_member = products.chunk_by(|a, b| a.0 == b.0);
        Ok(by_member.map(|run| (run[0].0, run.iter().map(|product| product.1).sum())).collect())
    }
}

impl Oracle for SqAdversary<'_> {
    fn dim(&self) -> usize {
        self.bound.marginal.dim()
    }
}

impl SqOracle<Sq> for SqAdversary<'_> {
    fn expect(&mut self, query: &Sq, tolerance: Tolerance) -> Result<f64> {
        let p = self.bound.bias();
        let marginal = &self.bound.marginal;
        let answer = (1.0 - p) * marginal.mean(&query.zero)? + p * marginal.mean(&query.one)?;
        let shifts = self.shifts(query, answer, tolerance)?;
        self.queries_forced += usize::from(self.remaining > 0);
        for (member, shift) in shifts {
            if shift.abs() > tolerance.get() && std::mem::take(&mut self.survives[member]) {
                self.remaining -= 1;
            }
        }
        Ok(answer)
    }
}
