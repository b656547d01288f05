//! `hardcase refute`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use hardcase_cube::Family;
use hardcase_io::{Categorical, Encoding, Input, printable};
use hardcase_learn::{Candidate, Copies, Evidence, Method, Search, Significance, SignificanceTest};
use hardcase_query::{Risk, Shard};
use serde_json::{Value, json};

use crate::files::ColumnArgs;
use crate::options::Options;
use crate::report::Report;
use crate::searching::{ClassArgs, list_rules, with_progress};

/// Is there structure of this class in these labels, or only what chance gives?
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hardcase refute data/switches.csv --class parity -k 3
  hardcase refute data/genotypes.tsv --class junta -k 2 --top 5
  hardcase refute data/switches.csv --class parity -k 4 --shard 0/8 --json")]
pub(crate) struct Args {
    /// A delimited table (gzip too), a .npy array or a PLA; `-` for standard input
    table: PathBuf,
    #[command(flatten)]
    class: ClassArgs,
    #[command(flatten)]
    columns: ColumnArgs,
    /// The output of a PLA: an index from 0, or a name [default: 0]
    #[arg(long, value_name = "I")]
    output: Option<String>,
    /// The highest acceptable probability of calling noise structure
    #[arg(long, value_name = "A", default_value_t = 0.01)]
    level: f64,
    /// List this many of the best concepts
    #[arg(long, value_name = "N", default_value_t = 1)]
    top: usize,
    /// Search only part I of N, counting from 0 (parities and juntas)
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

impl Args {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        let level = Risk::new(self.level).context("bad --level")?;
        let Categorical { sample, encoding, reading, row_numbers } =
            self.columns.categorical(Input::open(&self.table)?, self.output.as_deref())?;
        let class = self.class.class(sample.indicators().dim());
        let search = Search::new(class).top(self.top).shard(self.shard.unwrap_or(Shard::WHOLE));
        let test = SignificanceTest::new(search, level, options.seed.unwrap_or_default())
            .with_row_numbers(&row_numbers);
        let found = with_progress(class, search.estimate(&sample)?, |progress| {
            test.run(&sample, progress)
        })?;

        let Significance { structure, evidence, top, constant_errors, copies, .. } = &found;
        let mut json = json!({
            "input": reading,
            "class": class.family.to_string(),
            "k": class.k,
            "verdict": if *structure { "structure" } else { "none-found" },
            "p_value": evidence.p_value(),
            "log10_p_value": log10_p(*evidence),
            "p_value_on_all_rows": found.evidence_on_all_rows.p_value(),
            "level": self.level,
            "rows": sample.rows(),
            "rows_tested": copies.map_or(sample.rows(), |(_, rows)| rows),
            "note": copies.map(about_copies),
            "constant_errors": constant_errors,
            "shard": self.shard.map(|shard| shard.to_string()),
        });
        for (key, value) in concept_json(&top[0], &encoding).as_object().into_iter().flatten() {
            json[key] = value.clone();
        }
        json["top"] = top.iter().map(|candidate| concept_json(candidate, &encoding)).collect();

        let any_size = class.family == Family::Parity && class.k == sample.indicators().dim();
        let class = &if any_size { "parity of any size".into() } else { class.to_string() };
        let mut report = Report::new(json);
        report.line(&reading);
        if let Some(shard) = self.shard {
            report.line(format_args!(
                "Searched shard {shard} only. The p-value is corrected for the whole search."
            ));
        }
        if let Some(copies) = copies {
            report.line(about_copies(*copies));
            report.line(format_args!(
                "  If you know that no row is a copy, {}.",
                p_equals(found.evidence_on_all_rows)
            ));
        }
        report
            .line("")
            .line(verdict(&found, class, self.level))
            .line(format_args!("  {}", about_method(evidence.method)));
        list_concepts(&mut report, &found, class, sample.rows(), &encoding);
        Ok(report)
    }
}

fn verdict(found: &Significance, class: &str, level: f64) -> String {
    let p = p_equals(found.evidence);
    if found.structure {
        format!("Structure: some {class} beats chance ({p}, level {level}).")
    } else {
        format!(
            "None found: no {class} beats chance ({p}, level {level}). Another class still might."
        )
    }
}

fn p_equals(evidence: Evidence) -> String {
    match log10_p(evidence) {
        log if log < -300.0 => format!("p < 1e{}", log.ceil()),
        log if log < -3.0 => format!("p = {:.1e}", evidence.p_value()),
        _ => format!("p = {:.3}", evidence.p_value()),
    }
}

fn log10_p(evidence: Evidence) -> f64 {
    evidence.ln_p / std::f64::consts::LN_10
}

fn about_method(method: Method) -> String {
    match method {
        Method::NoGain => "None makes fewer errors than a constant.".into(),
        Method::ExactTail { size } => {
            format!("Exact tail at size {size}, corrected for the whole search.")
        }
        Method::Permutations { runs, as_good } => {
            format!("{as_good} of {runs} searches on shuffled labels did as well.")
        }
    }
}

fn about_copies((copies, rows): (Copies, usize)) -> String {
    match copies {
        Copies::Distinct => format!(
            "Repeated rows agree on their label more than independent draws would, so only the {rows} distinct rows were tested."
        ),
        Copies::Thinned => format!(
            "Repeated rows may be copies, so the repeats were thinned and {rows} rows were tested."
        ),
    }
}

fn list_concepts(
    report: &mut Report,
    found: &Significance,
    class: &str,
    rows: usize,
    encoding: &Encoding,
) {
    let share =
        |errors: usize| format!("{errors} errors ({:.1}%)", 100.0 * errors as f64 / rows as f64);
    let listed = |candidate| match names(candidate, encoding)[..] {
        [] => "no column".into(),
        ref names => printable(&names.join(", ")).to_string(),
    };
    let best = &found.top[0];
    report.line("").line(format_args!("Best {class}, on {}:", listed(best)));
    list_rules(report, &rules(best, encoding));
    let (errors, constant) = (share(best.standing.errors), share(found.constant_errors));
    report.line(format_args!(
        "It makes {errors} on {rows} rows; the better constant makes {constant}."
    ));
    if found.top.len() > 1 {
        report.line("").line("rank  errors  columns");
        for (candidate, rank) in found.top.iter().zip(1..) {
            report.line(format_args!(
                "{rank:>4}  {:>6}  {}",
                candidate.standing.errors,
                listed(candidate)
            ));
        }
    }
}

fn concept_json(candidate: &Candidate, encoding: &Encoding) -> Value {
    let Candidate { standing, columns, .. } = candidate;
    json!({
        "errors": standing.errors,
        "variables": columns,
        "names": names(candidate, encoding),
        "rules": rules(candidate, encoding),
        "standing": [standing.errors, standing.size, standing.rank],
    })
}

fn names<'a>(candidate: &Candidate, encoding: &'a Encoding) -> Vec<&'a str> {
    let names = encoding.names();
    candidate.columns.iter().map(|&column| names[column]).collect()
}

fn rules(candidate: &Candidate, encoding: &Encoding) -> Vec<String> {
    candidate.concept.describe(
        &|variable, value| encoding.literal(variable, value),
        encoding.classes().each_ref().map(String::as_str),
    )
}
