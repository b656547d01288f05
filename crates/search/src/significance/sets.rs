//! Tests the parities or juntas that a search kept, and selects the findings among them.

use hardcase_core::counting::{ln_binomial, subsets};
use hardcase_core::{Control, Result, Risk};
use hardcase_cube::Family;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::p_value::PValue;
use super::study::Study;
use super::tested::{FoundSet, Shortlist, Tested, TestedClass};
use crate::findings::{Selected, Selection, cells_of};
use crate::sets::{Goal, RankedSet, STRONGEST, SetSearch};
use crate::{CodedTable, Objective, Search};

/// Every pair among this many of the first single findings is tested for an interaction, whether the
/// search kept it or not.
const PAIRED_FINDINGS: usize = 32;

/// The tests of one search's sets.
pub(super) struct SetTests<'a> {
    pub(super) search: SetSearch<'a>,
    settings: Search,
    study: &'a Study<'a>,
    level: Risk,
}

/// A set with its own p-value, before its concept is built.
#[derive(Clone, Copy)]
struct TestedSet {
    entry: RankedSet,
    p_value: PValue,
}

impl<'a> SetTests<'a> {
    /// The search reads the rows that are `scanned`, and the tests read all those of the `study`.
    pub(super) fn new(
        settings: Search,
        scanned: &'a CodedTable,
        study: &'a Study,
        level: Risk,
    ) -> Result<Self> {
        let seeks_evidence = settings.objective == Objective::Association;
        let goal = if seeks_evidence { Goal::Evidence(level) } else { Goal::Fit };
        Ok(Self { search: SetSearch::new(settings, scanned, goal)?, settings, study, level })
    }

    fn seeks_evidence(&self) -> bool {
        self.settings.objective == Objective::Association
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
        let are_all_suspects_kept = self.search.has_room(&entries);
        let selected = self.select(&entries, control)?;
        let found: FxHashSet<_> = selected.iter().flat_map(|set| &set.members).collect();
        let is_made_of_findings = |entry: &RankedSet| {
            entry.size > 0 && self.members(entry).iter().all(|member| found.contains(member))
        };

        let mut places = FxHashMap::<_, usize>::default();
        entries.retain(|entry| {
            let place = places.entry((entry.size, is_made_of_findings(entry))).or_default();
            *place += 1;
            *place <= self.settings.top.max(STRONGEST)
        });
        let of_findings = selected.iter().map(|set| self.search.entry(&set.members));
        let of_findings = Vec::from_iter(of_findings);
        seen.clear();
        entries.extend(&of_findings);
        entries.retain(|entry| seen.insert((entry.size, entry.rank)));
        let test = |&entry: &RankedSet| {
            control.advance(1.0 / entries.len() as f64);
            control.check().map(|()| self.test(entry))
        };
        let mut sets = entries.par_iter().map(test).collect::<Result<Vec<_>>>()?;

        let by_evidence = |set: &TestedSet| (set.p_value, set.entry.size, set.entry.rank);
        if self.seeks_evidence() {
            sets.sort_by_cached_key(|set| (!is_made_of_findings(&set.entry), by_evidence(set)));
        }
        let with_concept = |&set: &TestedSet| control.check().map(|()| self.with_concept(set));
        let top = sets.iter().take(self.settings.top).map(with_concept).collect::<Result<_>>()?;

        sets.sort_by_key(by_evidence);
        let mut sizes = FxHashSet::default();
        let strongest = sets.iter().filter(|set| sizes.insert(set.entry.size)).map(with_concept);
        let strongest = strongest.collect::<Result<_>>()?;

        let finding = |(place, (selected, entry)): (usize, (Selected, RankedSet))| {
            let is_it =
                |set: &&TestedSet| (set.entry.size, set.entry.rank) == (entry.size, entry.rank);
            let concept = with_concept(sets.iter().find(is_it).expect("every finding is tested"))?;
            Ok(self.finding(selected, concept, place))
        };
        let findings = selected.into_iter().zip(of_findings).enumerate().map(finding);
        let findings = findings.collect::<Result<_>>()?;
        Ok(TestedClass {
            top,
            findings,
            strongest,
            shortlist,
            complete: true,
            are_all_suspects_kept,
        })
    }

    /// The findings, size by size.
    fn select(&self, entries: &[RankedSet], control: &Control) -> Result<Vec<Selected>> {
        let mut selection = Selection::new(self.study, self.settings.class.family, self.level);
        for size in 1..=self.search.k() {
            let kept = entries.iter().filter(|entry| entry.size == size);
            let mut sets = Vec::from_iter(kept.flat_map(|entry| self.members(entry)));
            if size == 1 && self.seeks_evidence() {
                sets = (0..self.search.choices()).collect();
            } else if size == 2 && self.seeks_evidence() {
                let singles = selection.selected.iter().take(PAIRED_FINDINGS);
                let mut singles = Vec::from_iter(singles.map(|set| set.members[0]));
                singles.sort_unstable();
                sets.extend(subsets(singles.len(), 2).flatten().map(|place| singles[place]));
            }
            let mut candidates = Vec::from_iter(sets.chunks(size));
            candidates.sort_unstable();
            candidates.dedup();
            selection.select_from(&candidates, self.ln_correction(size), control)?;
        }
        Ok(selection.selected)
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

    fn members(&self, entry: &RankedSet) -> Vec<usize> {
        self.search.members(entry.size, entry.rank)
    }

    fn test(&self, entry: RankedSet) -> TestedSet {
        let cells = cells_of(self.study.table, self.settings.class.family, &self.members(&entry));
        TestedSet { entry, p_value: self.study.p_value(&cells, self.ln_correction(entry.size)) }
    }

    fn with_concept(&self, TestedSet { entry, p_value }: TestedSet) -> Tested {
        let candidate = self.search.candidate(entry, self.study.table);
        Tested { candidate, p_value, ln_correction: self.ln_correction(entry.size) }
    }

    /// The finding at this `place` in the list.
    fn finding(&self, selected: Selected, concept: Tested, place: usize) -> FoundSet {
        let Selected { p_value, interaction_p_value, reference, odds_ratios, mut proxies, .. } =
            selected;
        if self.settings.class.family == Family::Parity {
            for proxy in &mut proxies {
                proxy
                    .iter_mut()
                    .for_each(|member| *member = self.study.table.meaning_of(*member).0);
                proxy.dedup();
            }
            let mut seen = FxHashSet::from_iter([concept.columns.clone()]);
            proxies.retain(|columns| seen.insert(columns.clone()));
        }
        FoundSet {
            candidate: concept.candidate,
            p_value,
            is_exact: place == 0 && self.study.groups.is_none(),
            interaction_p_value,
            reference,
            odds_ratios,
            proxies,
        }
    }
}
