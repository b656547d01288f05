//! Meters and budgets.

use std::fmt;

use hardcase_core::Control;
use hardcase_cube::{Bits, PointBatch};
use serde::Serialize;

use crate::{
    Error, ExampleOracle, MembershipOracle, Oracle, QueryAccess, Result, SqOracle, Tolerance,
};

/// An amount of access: spent, allowed or promised.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Cost {
    /// Labelled examples, m.
    pub examples: usize,
    /// Queries, q: membership or statistical, whichever the oracle answers.
    pub queries: usize,
}

impl Cost {
    /// A budget that never runs out.
    const UNLIMITED: Self = Self { examples: usize::MAX, queries: usize::MAX };
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} examples and {} queries", self.examples, self.queries)
    }
}

/// An oracle that counts what passes through it, and refuses what would pass a budget.
///
/// It charges before it forwards, and a refused batch costs nothing.
#[derive(Clone, Debug)]
pub struct Metered<O> {
    inner: O,
    budget: Cost,
    spent: Cost,
    finest_tolerance: Option<Tolerance>,
}

impl<O> Metered<O> {
    /// Counts without a limit. Wrap `&mut oracle` to keep the oracle.
    pub fn new(inner: O) -> Self {
        Self::with_budget(inner, Cost::UNLIMITED)
    }

    /// Counts up to `budget`.
    pub fn with_budget(inner: O, budget: Cost) -> Self {
        Self { inner, budget, spent: Cost::default(), finest_tolerance: None }
    }

    /// What has been used.
    pub fn spent(&self) -> Cost {
        self.spent
    }

    /// The smallest tolerance of any statistical query.
    pub fn finest_tolerance(&self) -> Option<Tolerance> {
        self.finest_tolerance
    }
}

fn charge(spent: &mut usize, amount: usize, limit: usize, resource: &'static str) -> Result<()> {
    *spent = spent
        .checked_add(amount)
        .filter(|&total| total <= limit)
        .ok_or_else(|| Error::over_budget(resource, limit))?;
    Ok(())
}

impl<O: Oracle> Oracle for Metered<O> {
    fn dim(&self) -> usize {
        self.inner.dim()
    }

    fn control(&self) -> Control {
        self.inner.control()
    }
}

impl<O: ExampleOracle> ExampleOracle for Metered<O> {
    type Sample = O::Sample;

    fn draw(&mut self, count: usize) -> Result<O::Sample> {
        charge(&mut self.spent.examples, count, self.budget.examples, "examples")?;
        self.inner.draw(count)
    }
}

impl<P: PointBatch, O: MembershipOracle<P>> MembershipOracle<P> for Metered<O> {
    fn query(&mut self, points: &P) -> Result<Bits> {
        charge(&mut self.spent.queries, points.len(), self.budget.queries, "queries")?;
        self.inner.query(points)
    }
}

impl<P: PointBatch, O: QueryAccess<P>> QueryAccess<P> for Metered<O> {}

impl<Q: ?Sized, O: SqOracle<Q>> SqOracle<Q> for Metered<O> {
    fn expect(&mut self, query: &Q, tolerance: Tolerance) -> Result<f64> {
        charge(&mut self.spent.queries, 1, self.budget.queries, "queries")?;
        if self.finest_tolerance.is_none_or(|finest| tolerance < finest) {
            self.finest_tolerance = Some(tolerance);
        }
        self.inner.expect(query, tolerance)
    }
}
