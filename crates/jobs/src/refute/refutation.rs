//! What a search and its tests found.

use hardcase_core::{Risk, Shard};
use hardcase_cube::{Class, Family};
use hardcase_search::{Objective, PValue, Significance, Tested};
use hardcase_table::Reading;
use serde::Serialize;

use super::finding::Finding;
use super::observations::{Gaps, Observations};
use super::shards::Part;
use crate::concept::NamedConcept;
use crate::searching::Levels;

/// The report warns if less than this share of the rows can be compared.
const FEW_COMPARED: f64 = 0.75;

/// The answer of [`Refute`](super::Refute).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RefuteVerdict {
    /// Some concept beats chance.
    Structure,
    /// Some concept beats chance if each row is an observation, but none does if equal rows are copies.
    StructureUnlessCopies,
    /// No concept of this class beats chance. One of another class still might.
    NoneFound,
}

/// The result of [`Refute`](super::Refute).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RefuteReport {
    /// How the table was read and coded.
    pub input: Reading,
    /// The kind of concept.
    pub class: Family,
    /// The size that was searched.
    pub k: usize,
    /// What ranked the concepts.
    pub objective: Objective,
    /// The answer.
    pub verdict: RefuteVerdict,
    /// The least p-value of the concepts that were tested, corrected for the whole search. It stops
    /// at 2.2e-308.
    pub p_value: f64,
    /// Its logarithm, which does not stop.
    pub log10_p_value: f64,
    /// The p-value if equal rows count once, where there is structure and they may be copies.
    pub p_value_if_copies: Option<f64>,
    /// The highest acceptable probability of calling noise structure.
    pub level: Risk,
    /// The table's rows.
    pub rows: usize,
    /// Those that were tested. Every count is of these, less any that lack a concept's columns.
    pub rows_tested: usize,
    /// Those of them that share a stratum with a row of another class.
    pub rows_compared: usize,
    /// Why some rows were not tested, and anything else that qualifies the result.
    pub note: Option<String>,
    /// The columns within whose strata the rows were compared.
    pub given: Vec<String>,
    /// The classes, in the order of every list of counts.
    pub classes: Vec<String>,
    /// The errors of the best constant.
    pub constant_errors: usize,
    /// The single columns, and then the larger parities or juntas, that each add something to those
    /// before them. Columns are listed together only if they interact.
    pub findings: Vec<Finding>,
    /// The first of `top`.
    #[serde(flatten)]
    pub best: Ranked,
    /// The best concepts, in order.
    pub top: Vec<Ranked>,
    /// False if a search for trees stopped at its time limit.
    pub complete: bool,
    /// The probability that a search which sampled rows missed a better parity: 10⁻⁶, or 0 if none
    /// were sampled. No p-value rests on it.
    pub miss_probability: f64,
    /// The shard that was searched, if not the whole.
    pub shard: Option<Shard>,
    /// What a shard hands in to be merged.
    pub part: Option<Part>,
    /// Whether k is as large as it can be.
    #[serde(skip)]
    pub(super) is_any_size: bool,
    #[serde(skip)]
    pub(super) strata: usize,
    /// Whether a finding comes after one whose column was cut into ranges.
    #[serde(skip)]
    pub(super) follows_a_cut_column: bool,
}

/// One of the best concepts.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Ranked {
    /// The concept.
    #[serde(flatten)]
    pub concept: NamedConcept,
    /// log₁₀ of its own p-value, corrected for the whole search.
    pub log10_own_p_value: f64,
}

/// What was asked for.
pub(super) struct Setting {
    pub(super) class: Class,
    pub(super) objective: Objective,
    pub(super) level: Risk,
    pub(super) gaps: Gaps,
    pub(super) part: Option<Part>,
}

impl RefuteReport {
    pub(super) fn new(
        setting: Setting,
        found: &Significance,
        levels: &Levels,
        observations: &Observations,
    ) -> Self {
        let Setting { class, objective, level, gaps, part } = setting;
        let ranked = |tested: &Tested| Ranked {
            concept: NamedConcept::new(tested, levels).renumbered(&observations.features),
            log10_own_p_value: tested.p_value.log10(),
        };
        let mut top: Vec<Ranked> = found.top.iter().map(ranked).collect();
        if let Some(expected) = &found.expected {
            top[0].concept.expect(&found.top[0].partition, expected);
        }
        let verdict = match found.p_value_if_copies {
            _ if !found.structure => RefuteVerdict::NoneFound,
            Some(p_value) if !p_value.is_within(level) => RefuteVerdict::StructureUnlessCopies,
            _ => RefuteVerdict::Structure,
        };
        let rows = levels.table.rows();
        let rows_tested = found.class_totals.iter().sum::<u32>() as usize;
        let has_gaps = levels.table.features().iter().any(|feature| feature.missing() > 0);
        let few_compared = format!(
            "The strata leave only {} of the {rows_tested} rows to compare: the others are in strata \
             of one class.",
            found.rows_compared
        );
        let cautions = [
            (
                gaps == Gaps::Skip && has_gaps,
                "Each test leaves out the rows that lack one of its columns.",
            ),
            ((found.rows_compared as f64) < FEW_COMPARED * rows_tested as f64, &few_compared),
            (
                verdict == RefuteVerdict::StructureUnlessCopies,
                "Some rows are equal, and the evidence depends on their being separate observations, \
                 not copies from pasting or resampling.",
            ),
            (
                !found.all_findings_listed,
                "So many parities seem significant that a weaker finding may be missing. A search for \
                 juntas has no such limit.",
            ),
        ];
        let cautions = cautions.iter().filter(|(applies, _)| *applies).map(|(_, note)| *note);
        let notes = Vec::from_iter(observations.notes.iter().map(String::as_str).chain(cautions));
        let finding = |found| Finding::new(found, levels, &observations.features);
        let mut before_the_last = found.findings.iter().rev().skip(1).flat_map(|set| &set.columns);
        Self {
            input: levels.table.reading_with(levels.codings()),
            class: class.family,
            k: class.k,
            objective,
            verdict,
            p_value: found.p_value.get(),
            log10_p_value: found.p_value.log10(),
            p_value_if_copies: found.p_value_if_copies.map(PValue::get),
            level,
            rows,
            rows_tested,
            rows_compared: found.rows_compared,
            note: (!notes.is_empty()).then(|| notes.join("\n")),
            given: observations.given.clone(),
            classes: levels.table.labels().classes().to_vec(),
            constant_errors: rows_tested
                - found.class_totals.iter().copied().fold(0, u32::max) as usize,
            findings: found.findings.iter().map(finding).collect(),
            best: top[0].clone(),
            top,
            complete: found.complete,
            miss_probability: found.top[0].miss_probability,
            shard: part.as_ref().map(|part| part.shard),
            part,
            follows_a_cut_column: before_the_last.any(|&column| levels.coding(column).is_cut()),
            is_any_size: class.family == Family::Parity && class.k == levels.coded.variables(),
            strata: observations.strata.iter().flatten().max().map_or(1, |&last| last as usize + 1),
        }
    }
}
