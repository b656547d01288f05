//! Lists the sets that each add something to those before them, as forward selection does.
//!
//! | File | Its job |
//! |---|---|
//! | `set` | A set's cells, and how alike two sets are |
//! | `expectation` | What the findings so far predict, which screens the candidates in one pass each |
//! | `addition`, `additive` | The test of a candidate, and the logistic fits that it needs |
//! | `odds` | A finding's odds ratios |

mod addition;
mod additive;
mod expectation;
mod odds;
mod set;

use hardcase_core::{Control, Result, Risk};
use hardcase_cube::Family;
use libm::log;
use rayon::prelude::*;

use crate::contingency::Contingency;
use crate::deviance::Deviance;
use crate::significance::{PValue, Study};
use addition::{Addition, Term};
use expectation::Expectation;
pub use odds::OddsRatio;
pub(crate) use set::cells_of;
use set::{RELATED, Set};

/// The screen understates a set that resembles a finding. So after the sets that it calls significant,
/// the next ones are tested too, until this many have failed.
const NEAR_MISSES: usize = 32;
/// A set whose screened p-value is above this, before any correction, is not even a near miss.
const HOPELESS: f64 = 0.05;

/// How near its least deviance a model is fitted: roughly for a first look, and closely for a set that
/// may then be significant. A test's own noise is at least 1.
const ROUGH: f64 = 2.0;
const CLOSE: f64 = 0.01;

/// A finding, before its concept is built.
pub(crate) struct Selected {
    pub(crate) members: Vec<usize>,
    pub(crate) p_value: PValue,
    pub(crate) interaction_p_value: Option<PValue>,
    pub(crate) reference: usize,
    pub(crate) odds_ratios: Vec<Vec<Option<OddsRatio>>>,
    pub(crate) proxies: Vec<Vec<usize>>,
    design_effect: f64,
}

pub(crate) struct Selection<'a> {
    study: &'a Study<'a>,
    family: Family,
    level: Risk,
    expectation: Expectation<'a>,
    terms: Vec<Term>,
    /// One for each of the `terms`.
    pub(crate) selected: Vec<Selected>,
}

/// A candidate, and what it seemed to add when there were so many findings.
#[derive(Clone, Copy)]
struct Screened<'a> {
    members: &'a [usize],
    deviance: Deviance,
    ln_p: f64,
    findings: usize,
}

impl<'a> Selection<'a> {
    pub(crate) fn new(study: &'a Study, family: Family, level: Risk) -> Self {
        let expectation = Expectation::of_strata(study);
        Self { study, family, level, expectation, terms: Vec::new(), selected: Vec::new() }
    }

    /// Adds those of the `candidates` that are findings. They are of one size, which is larger than
    /// that of any earlier call, and `ln_correction` is ln of that size's Bonferroni factor.
    pub(crate) fn select_from(
        &mut self,
        candidates: &[&[usize]],
        ln_correction: f64,
        control: &Control,
    ) -> Result<()> {
        let smaller = self.terms.len();
        let at_first = self.screen_all(candidates, control)?;
        let mut queue = at_first.clone();
        // A finding can reveal a set that was hidden before it, so all are screened again.
        while self.take_from(queue, ln_correction, control)? {
            self.terms.iter().for_each(|term| self.expectation.balance(&term.set.cells));
            self.expectation.balance(&self.study.strata);
            queue = self.screen_all(candidates, control)?;
        }
        self.assign_proxies(&at_first, smaller, ln_correction, control)
    }

    fn screen<'m>(&self, members: &'m [usize]) -> Screened<'m> {
        let deviance = self.expectation.screen(&cells_of(self.study.table, self.family, members));
        // Most sets are within a standard deviation of chance, and need no p-value.
        let is_plain = deviance.g < deviance.freedom + (2.0 * deviance.freedom).sqrt();
        let ln_p = if is_plain { 0.0 } else { deviance.ln_p_value() };
        Screened { members, deviance, ln_p, findings: self.terms.len() }
    }

    /// The `candidates` that are not findings yet, with the most promising last.
    fn screen_all<'m>(
        &self,
        candidates: &[&'m [usize]],
        control: &Control,
    ) -> Result<Vec<Screened<'m>>> {
        let open = candidates.par_iter().rev().filter(|members| !self.has(members));
        let screened = open.map(|members| control.check().map(|()| self.screen(members)));
        let mut screened = screened.collect::<Result<Vec<_>>>()?;
        // The screen takes rows for independent, so it can be far off for strata or groups.
        let is_trusted = self.study.strata.count() == 1 && self.study.groups.is_none();
        screened.retain(|set| set.ln_p <= log(HOPELESS) || !is_trusted);
        screened
            .sort_by(|a, b| b.ln_p.total_cmp(&a.ln_p).then(a.deviance.g.total_cmp(&b.deviance.g)));
        Ok(screened)
    }

    fn has(&self, members: &[usize]) -> bool {
        self.terms.iter().any(|term| term.set.members == members)
    }

    /// Tests the sets of the `queue` from its end, and says whether any became a finding. A set is
    /// screened again only when its turn comes, since a new finding seldom makes another set stronger.
    fn take_from(
        &mut self,
        mut queue: Vec<Screened>,
        ln_correction: f64,
        control: &Control,
    ) -> Result<bool> {
        let (before, mut misses) = (self.terms.len(), 0);
        while let Some(next) = queue.pop() {
            control.check()?;
            let seems_significant =
                PValue::from_ln(next.ln_p + ln_correction).is_within(self.level);
            if !seems_significant && (misses >= NEAR_MISSES || self.terms.len() > before) {
                break;
            }
            if next.findings < self.terms.len() {
                let fresh = self.screen(next.members);
                queue.insert(queue.partition_point(|other| other.ln_p >= fresh.ln_p), fresh);
            } else if !self.try_to_add(next.members, ln_correction) {
                misses += usize::from(!seems_significant);
            }
        }
        Ok(self.terms.len() > before)
    }

    /// Tests a set, and says whether it became a finding.
    fn try_to_add(&mut self, members: &[usize], ln_correction: f64) -> bool {
        let Self { study, family, level, .. } = *self;
        let set = Set::new(study.table, family, members);
        // With nothing to adjust for, the first finding can have the verdict's own test.
        let as_first = self.terms.is_empty().then(|| study.p_value(&set.cells, ln_correction));
        if as_first.is_some_and(|p_value| !p_value.is_within(level)) {
            return false;
        }
        let test = |tolerance: f64| {
            let addition =
                Addition::of(&set, family, &self.terms, study, &self.expectation, tolerance);
            let ln_p = match addition.ln_p_of_interaction {
                // A pure interaction shows better on its own fewer degrees of freedom.
                Some(ln_p) if study.groups.is_none() => ln_p.min(addition.ln_p_of_all) + log(2.0),
                _ => addition.ln_p_of_all,
            };
            (as_first.unwrap_or(PValue::from_ln(ln_p + ln_correction)), addition)
        };
        // An error of x in G changes ln p by at most x/2.
        if !PValue::from_ln(test(ROUGH).0.ln() - ROUGH / 2.0).is_within(level) {
            return false;
        }
        let (p_value, addition) = test(CLOSE);
        let interaction_p_value = addition.ln_p_of_interaction.map(PValue::from_ln);
        if !interaction_p_value.into_iter().chain([p_value]).all(|p| p.is_within(level)) {
            return false;
        }
        let Addition { interactions, design_effect, patterns, factors, .. } = addition;
        let reference = odds::reference(&set.cells.sizes());
        let contingency = Contingency::of_cells(study.table, &set.cells);
        self.selected.push(Selected {
            members: members.to_vec(),
            p_value,
            interaction_p_value,
            reference,
            odds_ratios: odds::odds_ratios(&contingency, reference, design_effect),
            proxies: Vec::new(),
            design_effect,
        });
        self.expectation.scale(&patterns, &factors);
        self.terms.push(Term { set, interactions });
        true
    }

    /// Gives each set that seemed significant `at_first`, and is no finding, to the finding that it is
    /// most like. The `smaller` findings were already allowed for, so they explain none.
    fn assign_proxies(
        &mut self,
        at_first: &[Screened],
        smaller: usize,
        ln_correction: f64,
        control: &Control,
    ) -> Result<()> {
        let is_significant = |Deviance { g, freedom }: Deviance, design_effect: f64| {
            let ln_p = Deviance { g: g / design_effect, freedom }.ln_p_value();
            PValue::from_ln(ln_p + ln_correction).is_within(self.level)
        };
        let owner = |screened: &Screened| {
            let set = Set::new(self.study.table, self.family, screened.members);
            let findings =
                (smaller..self.terms.len()).map(|at| (set.likeness(&self.terms[at].set), at));
            let (likeness, owner) = findings.max_by(|a, b| a.0.total_cmp(&b.0))?;
            let design_effect = self.selected[owner].design_effect;
            (likeness > RELATED && is_significant(screened.deviance, design_effect))
                .then_some((owner, set.members))
        };
        let sets = at_first.par_iter().rev().filter(|_| !control.is_cancelled());
        let sets = sets.filter(|set| is_significant(set.deviance, 1.0) && !self.has(set.members));
        for (owner, members) in sets.filter_map(owner).collect::<Vec<_>>() {
            self.selected[owner].proxies.push(members);
        }
        control.check()
    }
}
