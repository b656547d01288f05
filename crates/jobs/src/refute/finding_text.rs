//! The findings of a refutation as text.

use std::fmt::{self, Formatter};

use hardcase_core::text::{counted, listed, printable};

use super::finding::{Finding, FindingCell};
use super::refutation::RefuteReport;
use crate::concept::{CellLine, write_cells};

/// The most findings that are shown with their cells. The others get a line each.
const TABLES_SHOWN: usize = 8;

impl RefuteReport {
    pub(super) fn write_findings(&self, f: &mut Formatter) -> fmt::Result {
        let Self { findings, classes, .. } = self;
        if findings.len() > 1 {
            writeln!(f, "\nEach of these {} findings adds to those before it.", findings.len())?;
        }
        for (finding, place) in findings.iter().zip(1..) {
            if place <= TABLES_SHOWN + 1 {
                writeln!(f)?;
            }
            finding.write_title(f, place)?;
            if place <= TABLES_SHOWN {
                finding.write_cells(f, classes)?;
            }
        }
        let large_sample = match &findings[..] {
            [only] if only.exact && only.interaction_p_value.is_none() => "The intervals",
            [first, ..] if first.exact => {
                "The first p-value is exact. The others, and the intervals,"
            }
            _ => "The p-values and the intervals",
        };
        writeln!(f, "\n{large_sample} are large-sample ones.")?;
        if findings.len() > 1 {
            writeln!(f, "An odds ratio does not allow for the other findings.")?;
        }
        if self.follows_a_cut_column {
            writeln!(f, "After a number that was cut, a finding may add only what the cut lost.")?;
        }
        Ok(())
    }
}

impl Finding {
    fn write_title(&self, f: &mut Formatter, place: usize) -> fmt::Result {
        let joined = |names: &Vec<String>| names.join(" × ");
        write!(
            f,
            "{place}. {} ({}",
            printable(&joined(&self.names)),
            p_equals(self.log10_p_value)
        )?;
        if let Some(p_value) = self.interaction_p_value {
            write!(f, "; for the interaction alone, uncorrected, {}", p_equals(p_value.log10()))?;
        }
        writeln!(f, ")")?;
        if self.proxies.is_empty() {
            return Ok(());
        }
        let others = if self.names.len() == 1 { "other column" } else { "other set" };
        let (others, names) =
            (counted(self.proxies.len(), others), self.proxies.iter().map(joined));
        writeln!(f, "  It accounts for {others}: {}", printable(&listed(names)))
    }

    fn write_cells(&self, f: &mut Formatter, classes: &[String]) -> fmt::Result {
        let lines = self.cells.iter().map(|cell| CellLine {
            conditions: &cell.conditions,
            counts: &cell.counts,
            expected: None,
            remark: cell.odds_in_words(),
        });
        let heading = format!("odds ratio of {} (95%)", self.odds_of);
        write_cells(f, &Vec::from_iter(lines), classes, Some(&heading))
    }
}

impl FindingCell {
    fn odds_in_words(&self) -> String {
        let rounded =
            |x: f64| format!("{x:.*}", (2.0 - x.log10().floor()).clamp(0.0, 6.0) as usize);
        match (self.odds_ratio, self.odds_ratio_interval.as_deref()) {
            (Some(ratio), Some(&[low, high])) => {
                format!("{} ({} to {})", rounded(ratio), rounded(low), rounded(high))
            }
            (Some(_), _) => "reference".into(),
            (None, _) => "undefined".into(),
        }
    }
}

pub(super) fn p_equals(log10: f64) -> String {
    match log10 {
        ..-300.0 => format!("p < 1e{}", log10.ceil()),
        ..-3.0 => format!("p = {:.1e}", 10f64.powf(log10)),
        _ => format!("p = {:.3}", 10f64.powf(log10)),
    }
}
