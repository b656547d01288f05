//! Tests the parities or juntas that a search kept.

use hardcase_core::counting::ln_binomial;
use hardcase_core::{Control, Result, Risk};
use hardcase_cube::Family;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::independence;
use super::p_value::PValue;
use super::tested::{Shortlist, Tested, TestedClass};
use crate::contingency::Contingency;
use crate::sets::{Goal, RankedSet, SetSearch};
use crate::{CodedTable, Objective, Search};

/// The most findings that are listed.
const MAX_FINDINGS: usize = 100;
/// To test whether a parity needs one of its variables, the rows are stratified by the parity of
/// the other variables, and by the values of this many of them. With up to five variables, that
/// fixes all the others. Stratifying by all of a long parity would leave one row in each stratum.
const PARITY_STRATA: usize = 3;

/// The tests of one search's sets.
pub(super) struct SetTests<'a> {
    pub(super) search: SetSearch<'a>,
    settings: Search,
    table: &'a CodedTable<'a>,
    level: Risk,
}

/// A set with its p-values, before its concept is built.
#[derive(Clone, Copy)]
struct TestedSet {
    entry: RankedSet,
    p_value: PValue,
    all_needed: Option<PValue>,
}

impl<'a> SetTests<'a> {
    pub(super) fn new(settings: Search, table: &'a CodedTable, level: Risk) -> Result<Self> {
        let goal = if settings.objective == Objective::Association {
            Goal::Evidence(level)
        } else {
            Goal::Fit
        };
        Ok(Self { search: SetSearch::new(settings, table, goal)?, settings, table, level })
    }

    /// Tests the sets that the search kept, which are given in its order.
    pub(super) fn run(
        &self,
        mut entries: Vec<RankedSet>,
        control: &Control,
    ) -> Result<TestedClass> {
        let mut seen = FxHashSet::default();
        entries.retain(|entry| seen.insert((entry.size, entry.rank)));
        let shortlist = Shortlist(entries.iter().map(|entry| (entry.size, entry.rank)).collect());
        let test = |&entry: &RankedSet| {
            control.advance(1.0 / entries.len() as f64);
            control.check().map(|()| self.test(entry))
        };
        let mut sets = entries.par_iter().map(test).collect::<Result<Vec<_>>>()?;

        let by_evidence = |set: &TestedSet| (set.p_value, set.entry.size, set.entry.rank);
        if self.settings.objective == Objective::Association {
            sets.sort_by_key(|set| (set.all_needed.is_none(), by_evidence(set)));
        }
        let with_concept = |&set: &TestedSet| control.check().map(|()| self.with_concept(set));
        let top = sets.iter().take(self.settings.top).map(with_concept).collect::<Result<_>>()?;

        sets.sort_by_key(by_evidence);
        let mut sizes = FxHashSet::default();
        let strongest = sets.iter().filter(|set| sizes.insert(set.entry.size)).map(with_concept);
        let strongest = strongest.collect::<Result<_>>()?;

        sets.retain(|set| set.all_needed.is_some());
        sets.sort_by_key(|set| set.all_needed);
        // Several parities may use different levels of the same columns. Only the strongest of them
        // is listed.
        let mut seen = FxHashSet::default();
        let findings = sets.iter().map(|&set| self.with_concept(set));
        let findings =
            findings.filter(|set| seen.insert(set.columns.clone())).take(MAX_FINDINGS).collect();
        Ok(TestedClass { top, findings, strongest, shortlist, complete: true })
    }

    /// ln of the Bonferroni factor for a set of this `size`. Each size gets an equal share of the
    /// level, and each set an equal part of its size's share.
    fn ln_correction(&self, size: usize) -> f64 {
        if size == 0 {
            // A constant gets no share of the level, so it ranks after every other concept.
            return f64::INFINITY;
        }
        libm::log(self.search.k() as f64) + ln_binomial(self.search.choices(), size)
    }

    fn test(&self, entry: RankedSet) -> TestedSet {
        let table = self.table;
        let members = self.search.members(entry.size, entry.rank);
        let corrected = |contingency: Contingency| {
            PValue::from_ln(independence::ln_p_value(&contingency) + self.ln_correction(entry.size))
        };
        let (p_value, all_needed);
        if self.settings.class.family == Family::Parity {
            let parity = table.parity(&members);
            let variables = Vec::from_iter(members.iter().map(|&i| table.variable(i)));
            // The table that tests the variable at `place`. Where the other variables are fixed,
            // the parity equals this variable or its negation, so its two sides can serve as the
            // cells.
            let added = |place: usize| {
                let mut rest = parity.clone();
                rest ^= &variables[place];
                let others = variables.iter().enumerate().filter(|&(other, _)| other != place);
                let mut sides = Vec::from_iter(others.map(|(_, rows)| rows).take(PARITY_STRATA));
                sides.extend([&rest, &parity]);
                let strata = 1 << (sides.len() - 1);
                Contingency::of_sides(table, &sides)
                    .regrouped(|stratum, cell| (stratum * strata + cell / 2, cell % 2))
            };
            p_value = corrected(Contingency::of_sides(table, &[&parity]));
            all_needed = self.weakest(p_value, (0..members.len()).map(added).map(corrected));
        } else {
            let contingency = Contingency::of_columns(table, &members);
            let radices = table.radices(&members);
            p_value = corrected(contingency.clone());
            all_needed = self.weakest(p_value, contingency.by_each_digit(&radices).map(corrected));
        }
        TestedSet { entry, p_value, all_needed }
    }

    /// The largest p-value of the `whole` set and of each of its `columns` given the others, if all
    /// are within the level.
    fn weakest(&self, whole: PValue, mut columns: impl Iterator<Item = PValue>) -> Option<PValue> {
        let within = |p: PValue| p.is_within(self.level).then_some(p);
        columns.try_fold(within(whole)?, |weakest, p| within(weakest.max(p)))
    }

    fn with_concept(&self, TestedSet { entry, p_value, all_needed }: TestedSet) -> Tested {
        let candidate = self.search.candidate(entry);
        Tested { candidate, p_value, all_needed, ln_correction: self.ln_correction(entry.size) }
    }
}
