//! `hardcase spectrum`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use hardcase_io::{Chart, Output, printable};
use hardcase_learn::{Analysis, Basis, Estimate};
use hardcase_query::Tolerance;
use serde_json::{Value, json};

use crate::options::Options;
use crate::report::Report;
use crate::source::{Described, RISK, SourceArgs};

const DEFAULT_TOP: usize = 20;
const MAX_LISTED: usize = 1 << 19;
/// The most influences in the report. `--json` has them all.
const SHOWN_INFLUENCES: usize = 32;

/// Bias, influences and largest Fourier coefficients of a circuit, truth table, PLA or program
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hardcase spectrum data/adder.aag --output sum2
  hardcase spectrum data/majority.truth --top all --svg majority.svg
  hardcase spectrum --inputs 100 -- python3 data/black_box.py

Bit 0 counts as +1 and bit 1 as -1. A coefficient is the mean of the function times a parity.")]
pub(crate) struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// Look for, and list, the coefficients of at least this size
    #[arg(long, value_name = "T")]
    threshold: Option<f64>,
    /// How many coefficients to list [default: 20, or all that reach --threshold]
    #[arg(long, value_name = "N|all", value_parser = count_or_all)]
    top: Option<usize>,
    /// Check a recovered spectrum on at least this many fresh points
    #[arg(long, value_name = "N")]
    checks: Option<usize>,
    /// Draw the influences and the weight by degree into this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long)]
    force: bool,
}

fn count_or_all(text: &str) -> Result<usize, &'static str> {
    if text == "all" { Ok(usize::MAX) } else { text.parse().or(Err("expected a number or `all`")) }
}

impl Args {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        let threshold = self.threshold.unwrap_or(0.0);
        ensure!(
            (0.0..=1.0).contains(&threshold),
            "--threshold must lie between 0 and 1, not {threshold}"
        );
        let svg =
            self.svg.map(|path| Output::new(path, self.force, &self.source.paths())).transpose()?;
        let source = self.source.open(self.source.input()?)?;
        let budget = self.source.budget(&source);
        let budget = self.checks.map_or(budget, |checks| budget.with_checks(checks));
        // A table needs no queries to be enumerated.
        let exact =
            source.table().filter(|table| budget.enumerates(table.dim())).map(Analysis::of_table);
        let (analysis, source) = source.query(|oracle, risk| {
            let (threshold, seed) =
                (Tolerance::new(threshold).ok(), options.seed.unwrap_or_default());
            exact.map_or_else(|| Analysis::of(oracle, budget, threshold, risk, seed), Ok)
        })?;

        let top =
            self.top.unwrap_or(if self.threshold.is_some() { usize::MAX } else { DEFAULT_TOP });
        if top > MAX_LISTED {
            let count = analysis.count(threshold);
            ensure!(
                count <= MAX_LISTED,
                "{count} coefficients pass the limit of {MAX_LISTED} in one list; give --top or --threshold"
            );
        }
        let view = View {
            listed: analysis.largest(top, threshold),
            terms: analysis.count(0.0),
            weights: analysis.weight_by_degree(),
            names: source.encoding.names(),
            analysis: &analysis,
            source: &source,
        };
        if let Some(svg) = svg {
            svg.write(|file| file.write_all(view.figure().as_bytes()))
                .context("cannot write the figure")?;
        }
        // Each form of a long list is large, so only the one asked for is made.
        Ok(if options.json { Report::new(view.json()) } else { view.text(self.threshold) })
    }
}

/// An analysis, in terms of the source's inputs.
struct View<'a> {
    analysis: &'a Analysis,
    source: &'a Described,
    names: Vec<&'a str>,
    listed: Vec<(Vec<usize>, f64)>,
    terms: usize,
    weights: Vec<f64>,
}

impl View<'_> {
    fn name(&self, variable: usize) -> &str {
        self.names[self.source.support[variable]]
    }

    fn json(&self) -> Value {
        let Self { analysis, source: Described { support, reading, .. }, .. } = self;
        let mut influences = vec![Estimate::default(); self.names.len()];
        support
            .iter()
            .zip(&analysis.influences)
            .for_each(|(&input, found)| influences[input] = *found);
        let term = |(set, value): &(Vec<usize>, f64)| json!({ "variables": Vec::from_iter(set.iter().map(|&i| support[i])), "value": value });
        let (method, checks, threshold) = match analysis.basis {
            Basis::Enumeration => ("enumeration", None, None),
            Basis::Recovery { checks } => ("sparse-recovery", Some(checks), None),
            Basis::Search { threshold } => ("heavy-coefficients", None, Some(threshold)),
        };
        let exact = analysis.basis == Basis::Enumeration;
        let mut json = json!({
            "input": reading,
            "exact": exact,
            "method": method,
            "queries": analysis.queries,
            "checks": checks,
            "search_threshold": threshold,
            "confidence": if exact { 1.0 } else { 1.0 - RISK },
            "p_one": analysis.p_one.value,
            "p_one_error": analysis.p_one.error,
            "names": self.names,
            "influences": Vec::from_iter(influences.iter().map(|found| found.value)),
            "influence_errors": Vec::from_iter(influences.iter().map(|found| found.error)),
            "total_influence": analysis.total_influence().value,
            "terms": self.terms,
            "degree": self.weights.len().checked_sub(1),
            "weight_by_degree": self.weights,
            "coefficient_error": analysis.coefficient_error,
            "residual": analysis.residual.value,
            "residual_bound": analysis.residual.value + analysis.residual.error,
        });
        json["coefficients"] = self.listed.iter().map(term).collect();
        json
    }

    fn text(&self, asked: Option<f64>) -> Report {
        let (analysis, mut report) = (self.analysis, Report::new(Value::Null));
        report.line(&self.source.reading).line("").line(self.about_method(asked)).line("");
        report.line(format_args!("Pr[f = 1]: {}", shown(analysis.p_one)));
        // The errors of many influences add up to a bound that says nothing.
        report.line(match analysis.total_influence() {
            total if total.error <= total.value / 2.0 => {
                format!("Total influence: {}", shown(total))
            }
            total => format!("Total influence: about {:.4}, the sum of the estimates", total.value),
        });

        let mut ranked = Vec::from_iter(
            analysis.influences.iter().zip(0..).filter(|(found, _)| found.value > 0.0),
        );
        ranked.sort_by(|a, b| b.0.value.total_cmp(&a.0.value));
        let rows: Vec<_> =
            ranked.iter().take(SHOWN_INFLUENCES).map(|&(found, i)| (shown(*found), i)).collect();
        let width = rows.iter().map(|row| row.0.chars().count()).max().unwrap_or(0).max(9);
        if !rows.is_empty() {
            report.line("").line(format_args!("{:width$}  input  name", "influence"));
        }
        for (influence, i) in &rows {
            let (input, name) = (self.source.support[*i], printable(self.name(*i)));
            report.line(format_args!("{influence:width$}  {input:>5}  {name}"));
        }
        if ranked.len() > rows.len() {
            report
                .line(format_args!("… and {} more, which --json lists", ranked.len() - rows.len()));
        }
        if ranked.len() < self.names.len() {
            let verb = if analysis.basis == Basis::Enumeration { "have" } else { "showed" };
            report.line(format_args!(
                "Inputs that {verb} no influence: {}",
                self.names.len() - ranked.len()
            ));
        }

        report.line("").line(match self.weights.len().checked_sub(1) {
            None => "No coefficient stood out from the sampling error.".to_owned(),
            Some(degree) => {
                let found =
                    if analysis.basis == Basis::Enumeration { "Terms" } else { "Terms found" };
                format!(
                    "{found}: {}, of degree up to {degree}. Bit 0 counts as +1, and bit 1 as -1.",
                    self.terms
                )
            }
        });
        if !self.listed.is_empty() {
            report.line("").line("coefficient  parity");
        }
        for (set, value) in &self.listed {
            let names = Vec::from_iter(set.iter().map(|&i| self.name(i))).join(" ");
            let names = if set.is_empty() { "(constant)".into() } else { printable(&names) };
            report.line(format_args!("{value:>+11.8}  {names}"));
        }
        if self.terms > self.listed.len() {
            report.line(format_args!(
                "… and {} more, which --top all lists",
                self.terms - self.listed.len()
            ));
        }
        report
    }

    fn about_method(&self, asked: Option<f64>) -> String {
        let Analysis { basis, queries, residual, coefficient_error, .. } = *self.analysis;
        let opening = match basis {
            Basis::Enumeration => {
                let inputs = self.source.support.len();
                return format!(
                    "Exact: the output reads {inputs} of the inputs, and was enumerated at all {queries} points."
                );
            }
            Basis::Recovery { checks } => format!(
                "Recovered a sparse spectrum in {queries} queries. It was right on {checks} fresh points,\n\
                 which is no proof: behaviour rarer than that would be missed (--checks tries more)."
            ),
            Basis::Search { threshold } => format!(
                "Estimated from {queries} queries, as no sparse spectrum was found within the budget.\n\
                 These are only the heavy coefficients: the search reached down to about {threshold:.3}{}.",
                if asked.is_some_and(|asked| asked < threshold) {
                    ",\nshort of --threshold; a larger --budget goes further"
                } else {
                    ""
                }
            ),
        };
        format!(
            "{opening}\nWith {}% confidence every ± holds, each coefficient is within {coefficient_error:.4},\n\
             and the residual (the Fourier weight not accounted for) is {:.4}, at most {:.4}.",
            100.0 * (1.0 - RISK),
            residual.value,
            residual.value + residual.error
        )
    }

    fn figure(&self) -> String {
        let influences = (0..).map(f64::from).zip(&self.analysis.influences);
        let label = |i| printable(self.name(i)).chars().take(16).collect::<String>();
        let uncertain = influences.clone().filter(|(_, found)| found.error > 0.0);
        let by_input = Chart::new("input", "influence")
            .x_names((0..self.source.support.len()).map(label))
            .bars("", influences.map(|(x, found)| (x, found.value)))
            .whiskers(
                "",
                uncertain.map(|(x, found)| {
                    (x, (found.value - found.error).max(0.0), found.value + found.error)
                }),
            );
        let weight = if self.analysis.basis == Basis::Enumeration {
            "Fourier weight"
        } else {
            "weight of the terms found"
        };
        let by_degree = Chart::new("degree", weight)
            .x_names((0..self.weights.len()).map(|degree| degree.to_string()))
            .bars("", (0..).map(f64::from).zip(self.weights.iter().copied()));
        Chart::stack(&[by_input, by_degree])
    }
}

/// An exact number in full, and any other with its error.
fn shown(Estimate { value, error }: Estimate) -> String {
    if error == 0.0 { value.to_string() } else { format!("{value:.4} ± {:.4}", error.max(1e-4)) }
}
