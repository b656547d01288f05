//! What a set adds to the findings before it, by likelihood-ratio tests of three nested logistic models:
//!
//! 1. the strata and the earlier findings;
//! 2. those, and an effect of each of the set's members;
//! 3. those, and an effect of each of its cells.
//!
//! The earlier findings that are most like the set are fitted afresh in each model, and the others
//! enter through the [`Expectation`]. Rows that agree on all fitted terms are merged into one
//! *pattern*, so the fits take little time however many rows there are.

use hardcase_cube::Family;

use super::additive::Counts;
use super::expectation::Expectation;
use super::set::{RELATED, Set, cells_of};
use crate::cells::Cells;
use crate::deviance::Deviance;
use crate::significance::Study;

/// Findings are fitted afresh until the patterns have this many counts, at which a fit takes about a
/// millisecond. That is room for six genotypes beside a seventh.
const COUNTS: usize = 1 << 11;
/// However many patterns the set and the strata make by themselves, the findings may multiply them
/// by this.
const LEAST_GROWTH: usize = 8;
/// The most findings that are fitted afresh.
const MAX_REFITTED: usize = 16;

/// An earlier finding.
pub(super) struct Term {
    pub(super) set: Set,
    /// The parameters that it has for each class, beyond those of its members and of earlier terms.
    pub(super) interactions: usize,
}

pub(super) struct Addition {
    /// ln of the p-value of model 3 against model 1.
    pub(super) ln_p_of_all: f64,
    /// ln of the p-value of model 3 against model 2, for a set of several members.
    pub(super) ln_p_of_interaction: Option<f64>,
    /// As in [`Term`].
    pub(super) interactions: usize,
    /// The variance of the set's effects, over what it would be if there were no groups.
    pub(super) design_effect: f64,
    pub(super) patterns: Cells,
    /// By how much model 3 multiplies each pattern's odds of each class.
    pub(super) factors: Vec<f64>,
}

impl Addition {
    /// Each model is fitted to within about this `tolerance` of its least deviance.
    pub(super) fn of(
        set: &Set,
        family: Family,
        earlier: &[Term],
        study: &Study,
        expectation: &Expectation,
        tolerance: f64,
    ) -> Self {
        let member = |&member: &usize| cells_of(study.table, family, &[member]);
        let members = Vec::from_iter(set.members.iter().map(member));
        let own = members.iter().fold(study.strata.clone(), |cells, member| cells.crossed(member));
        let (patterns, refitted) = with_findings(own.occupied(), set, earlier, study);
        let rows = patterns.representatives();
        let on_patterns = |cells: &Cells| cells.select(rows.iter().copied()).occupied();
        let parameters = |cells: &Cells| cells.count().saturating_sub(1);

        let is_known = |member| earlier.iter().any(|term| term.set.members.contains(member));
        let (known, new): (Vec<_>, Vec<_>) =
            set.members.iter().zip(&members).partition(|(member, _)| is_known(member));
        let [known, new] = [known, new]
            .map(|some| Vec::from_iter(some.iter().map(|(_, cells)| on_patterns(cells))));
        let (strata, whole) = (on_patterns(&study.strata), on_patterns(&set.cells));
        let inside = |term: &&Term| term.set.members.iter().all(|one| set.members.contains(one));
        let spent = known.iter().chain(&new).map(parameters).sum::<usize>()
            + earlier.iter().filter(inside).map(|term| term.interactions).sum::<usize>();
        let interactions = match (set.members.len(), family) {
            (1, _) => 0,
            (_, Family::Parity) => 1,
            _ => parameters(&whole).saturating_sub(spent).max(1),
        };
        let additions = interactions + new.iter().map(parameters).sum::<usize>();

        let start = expectation.counts(&patterns);
        let mut counts = start.clone();
        let mut terms = vec![strata.clone()];
        let mut fit_with = |more: Vec<Cells>| {
            terms.extend(more);
            (counts.fit(&terms, tolerance), counts.by(&whole).sparse_excess())
        };
        let first = fit_with(refitted.iter().map(on_patterns).chain(known).collect());
        let second = fit_with(new);
        let third = if interactions > 0 { fit_with(vec![whole.clone()]) } else { second };

        let by_groups = study.groups.as_ref().map(|groups| {
            let strata = refitted.iter().fold(study.strata.clone(), |all, one| all.crossed(one));
            groups.test(&study.labels, &strata.occupied(), &set.cells)
        });
        let design_effect = by_groups.as_ref().map_or(1.0, |test| test.design_effect);
        let dispersion = design_effect * dispersion(&start.by(&strata));
        let ln_p = |(deviance, excess): (f64, f64), parameters: usize| {
            let freedom = (parameters * (start.classes - 1)) as f64 + excess;
            Deviance { g: (deviance - third.0) / dispersion, freedom }.ln_p_value()
        };
        let least = by_groups.map_or(f64::NEG_INFINITY, |test| test.ln_p_value);
        Self {
            ln_p_of_all: ln_p(first, additions).max(least),
            ln_p_of_interaction: (interactions > 0).then(|| ln_p(second, interactions)),
            interactions,
            design_effect,
            patterns,
            factors: counts
                .expected
                .iter()
                .zip(&start.expected)
                .map(|(to, from)| to / from)
                .collect(),
        }
    }
}

/// Splits the `patterns` by the `earlier` findings that are most like `set`, and returns the cells of
/// those findings too.
fn with_findings(
    mut patterns: Cells,
    set: &Set,
    earlier: &[Term],
    study: &Study,
) -> (Cells, Vec<Cells>) {
    let mut alike = Vec::from_iter(earlier.iter().map(|term| (set.likeness(&term.set), &term.set)));
    alike.sort_by(|a, b| b.0.total_cmp(&a.0));
    let most = (COUNTS / study.table.classes()).max(LEAST_GROWTH * patterns.count());
    let mut refitted = Vec::new();
    for (likeness, finding) in alike.into_iter().take(MAX_REFITTED) {
        if patterns.count() > most {
            break;
        }
        // Where a related finding has a gap, the set would stand in for it. So those rows are left out.
        let cells =
            if likeness > RELATED { finding.cells.clone() } else { finding.cells.with_all_rows() };
        patterns = patterns.crossed(&cells).occupied();
        refitted.push(cells);
    }
    (patterns, refitted)
}

/// By how much a parameter for each of these `strata` inflates G. That is n/(n − 1) for strata of n
/// rows, exactly so for matched pairs. The mean weighs each stratum by the variance of its classes.
fn dispersion(strata: &Counts) -> f64 {
    let (mut inflated, mut variance) = (0.0, 0.0);
    for (observed, _) in strata.rows() {
        let rows: f64 = observed.iter().sum();
        let own: f64 = observed.iter().map(|count| count * (1.0 - count / rows)).sum();
        inflated += own * rows / (rows - 1.0).max(1.0);
        variance += own;
    }
    if variance > 0.0 { inflated / variance } else { 1.0 }
}
