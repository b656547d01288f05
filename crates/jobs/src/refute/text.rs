//! A refutation as a report.

use std::fmt::{self, Display, Formatter};

use hardcase_core::Hint;
use hardcase_core::text::{counted, listed, printable};
use hardcase_cube::{Class, Family};
use hardcase_search::Objective;

use super::refutation::{RefuteReport, RefuteVerdict};

/// The most findings that the report shows.
const FINDINGS_SHOWN: usize = 20;

impl RefuteReport {
    /// The options that would settle what is left open.
    pub fn hints(&self) -> Vec<Hint> {
        let hint = |option, effect: &str| Hint { option, effect: effect.into() };
        let mut hints = Vec::new();
        if self.verdict == RefuteVerdict::StructureUnlessCopies {
            hints.push(hint("repeats", "observations, or copies, says which the equal rows are"));
        }
        if self.verdict == RefuteVerdict::NoneFound && self.objective != Objective::Association {
            hints
                .push(hint("objective", "association also sees effects that change no prediction"));
        }
        if !self.complete {
            hints.push(hint("time_limit", "allows a longer search"));
        }
        hints
    }

    fn class_in_words(&self) -> String {
        if self.is_any_size {
            "parity of any size".into()
        } else {
            Class { family: self.class, k: self.k }.to_string()
        }
    }

    /// The concepts that were tested, if some that might be significant were not.
    fn scope(&self) -> Option<&'static str> {
        if self.objective != Objective::Association {
            Some("with the least loss of its size")
        } else if self.shard.is_some() {
            Some("in this shard")
        } else {
            (!self.complete).then_some("that was reached")
        }
    }

    fn write_setting(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "{}", self.input)?;
        if let Some(shard) = self.shard {
            writeln!(
                f,
                "Searched shard {shard} only. The p-values are corrected for the whole search."
            )?;
        }
        if !self.given.is_empty() {
            let strata = if self.strata == 1 {
                "the one stratum".into()
            } else {
                format!("the {} strata", self.strata)
            };
            writeln!(f, "Tested within {strata} of {}.", listed(&self.given))?;
        }
        if self.class == Family::Tree {
            writeln!(
                f,
                "Numbers are split only at their values or quartiles, which do not depend on the labels."
            )?;
        }
        Ok(())
    }

    fn write_verdict(&self, f: &mut Formatter) -> fmt::Result {
        let class = self.class_in_words();
        let evidence = format!("({}, level {})", p_equals(self.log10_p_value), self.level.get());
        match self.verdict {
            RefuteVerdict::Structure => {
                writeln!(f, "Structure: some {class} beats chance {evidence}.")?
            }
            RefuteVerdict::StructureUnlessCopies => {
                let as_copies = p_equals(self.p_value_if_copies.unwrap_or(1.0).log10());
                writeln!(
                    f,
                    "Structure, unless rows are copies: some {class} beats chance {evidence},"
                )?;
                writeln!(f, "but none does when equal rows count once ({as_copies}).")?;
            }
            RefuteVerdict::NoneFound => match self.scope() {
                None => writeln!(
                    f,
                    "None found: no {class} beats chance {evidence}. Another class still might."
                )?,
                Some(scope) => {
                    writeln!(f, "None found: no {class} {scope} beats chance {evidence}.")?
                }
            },
        }
        self.note.iter().try_for_each(|note| writeln!(f, "{note}"))?;
        if !self.complete {
            writeln!(f, "The search stopped at its time limit, so a better tree may exist.")?;
        }
        if self.miss_probability > 0.0 {
            let miss = self.miss_probability;
            writeln!(
                f,
                "Rows were sampled: a better parity is missed with probability at most {miss:e}."
            )?;
        }
        Ok(())
    }

    fn write_findings(&self, f: &mut Formatter) -> fmt::Result {
        if self.class == Family::Tree || self.verdict == RefuteVerdict::NoneFound {
            return Ok(());
        }
        if self.findings.is_empty() {
            return writeln!(
                f,
                "\nThe evidence is too weak to show, of any set, that each of its columns is needed."
            );
        }
        writeln!(f, "\nSignificant sets, in which every column is needed:")?;
        for finding in self.findings.iter().take(FINDINGS_SHOWN) {
            writeln!(
                f,
                "  {:<14}{}",
                p_equals(finding.log10_p_value),
                printable(&finding.names.join(", "))
            )?;
        }
        if self.findings.len() > FINDINGS_SHOWN {
            writeln!(f, "  … and at least {} more", self.findings.len() - FINDINGS_SHOWN)?;
        }
        if self.joins_cut_columns {
            writeln!(
                f,
                "  Beside a number that was cut, a column may be needed only for what the cut lost."
            )?;
        }
        Ok(())
    }

    fn write_concepts(&self, f: &mut Formatter) -> fmt::Result {
        let best = &self.best.concept;
        writeln!(f, "\nBest {}, on {}:", self.class_in_words(), best.columns_in_words())?;
        best.write_cells(f, &self.classes)?;
        let share = |errors: usize| {
            format!(
                "{} ({:.1}%)",
                counted(errors, "error"),
                100.0 * errors as f64 / self.rows_tested as f64
            )
        };
        let constant =
            if self.classes.len() == 2 { "the better constant" } else { "the best constant" };
        writeln!(
            f,
            "It makes {} on {} rows; {constant} makes {}.",
            share(best.errors),
            self.rows_tested,
            share(self.constant_errors)
        )?;
        if self.objective != Objective::Errors && best.errors > self.constant_errors {
            writeln!(
                f,
                "That is because a cell says which class is over-represented in it, not which is commonest."
            )?;
        }
        if self.top.len() > 1 {
            writeln!(f, "\nrank  errors  evidence      columns")?;
            for (ranked, rank) in self.top.iter().zip(1..) {
                let evidence = p_equals(ranked.log10_own_p_value);
                writeln!(
                    f,
                    "{rank:>4}  {:>6}  {evidence:<14}{}",
                    ranked.concept.errors,
                    ranked.concept.columns_in_words()
                )?;
            }
        }
        Ok(())
    }
}

impl Display for RefuteReport {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.write_setting(f)?;
        writeln!(f)?;
        self.write_verdict(f)?;
        self.write_findings(f)?;
        self.write_concepts(f)
    }
}

fn p_equals(log10: f64) -> String {
    match log10 {
        ..-300.0 => format!("p < 1e{}", log10.ceil()),
        ..-3.0 => format!("p = {:.1e}", 10f64.powf(log10)),
        _ => format!("p = {:.3}", 10f64.powf(log10)),
    }
}
