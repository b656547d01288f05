//! `hardcase learn`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::builder::PossibleValuesParser;
use hardcase_io::{Format, Logic, Output, Pla, Table};
use hardcase_jobs::cube::Family;
use hardcase_jobs::halfspace::LearnedHalfspace;
use hardcase_jobs::learn::LearnedConcept;
use hardcase_jobs::options::{refuse, time_limit};
use hardcase_jobs::schema::words_of;
use hardcase_jobs::{Control, Learn, LearnHalfspace, Objective};

use crate::files::OutputArgs;
use crate::help::{Deferred, of_job};
use crate::options::{Options, word};
use crate::progress::watched_then;
use crate::report::{Report, explain, remark};
use crate::source::SourceArgs;
use crate::tables::TableArgs;

/// Learn a parity, junta, tree or halfspace from a table, or by queries from a circuit or program
#[derive(clap::Args)]
#[command(completed_by(|command| of_job(command, &Learn::new(Family::Tree))))]
#[command(after_help = "Examples:
  hardcase learn data/genotypes.tsv --class junta -k 2 -o risk.model
  hardcase learn data/genotypes.tsv --class tree --penalty 0.01 --svg tree.svg -o tree.model
  hardcase learn data/loans.csv --class halfspace --certificate loans.proof -o loans.model
  hardcase learn data/adder.aag --output sum1 --class tree -k 4 -o sum.model
  hardcase learn --class tree -k 4 -o box.model --inputs 100 -- python3 data/black_box.py")]
pub(crate) struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// The kind of concept. A halfspace is a linear rule for two classes, and is learned from a table
    #[arg(long, value_parser = classes())]
    class: String,
    #[arg(short)]
    k: Option<usize>,
    #[arg(long)]
    exhaustive: bool,
    #[arg(long, value_parser = word::<Objective>())]
    objective: Option<Objective>,
    #[arg(long, value_name = "S")]
    time_limit: Option<f64>,
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    penalty: Option<f64>,
    #[arg(long, value_name = "N")]
    min_leaf: Option<usize>,
    /// Draw the tree into this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Write the proof of a halfspace's `least_errors` into this file, for `verify`
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,
    #[command(flatten)]
    out: OutputArgs,
    #[command(flatten)]
    columns: TableArgs,
}

fn classes() -> PossibleValuesParser {
    let families = words_of::<Family>().into_iter().map(|word| &*word.leak());
    PossibleValuesParser::new(families.chain([LearnHalfspace::FAMILY]))
}

/// What there is to learn from.
enum Teacher {
    Rows(Box<Table>),
    /// The function in a file, or else a program.
    Function(Option<Box<Logic>>),
}

impl Args {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        if self.class == LearnHalfspace::FAMILY {
            return self.halfspace(options);
        }
        refuse(
            "only a halfspace has a proof to save",
            [("certificate", self.certificate.is_some())],
        )?;
        let Self { source, class, svg, out, columns, .. } = self;
        let defaults = Learn::new(serde_json::from_value(class.into())?);
        let job = Learn {
            k: self.k,
            exhaustive: self.exhaustive,
            objective: self.objective.unwrap_or(defaults.objective),
            time_limit: self.time_limit.map_or(Ok(defaults.time_limit), time_limit)?,
            penalty: self.penalty.unwrap_or(defaults.penalty),
            min_leaf: self.min_leaf.unwrap_or(defaults.min_leaf),
            budget: source.budget,
            seed: options.seed.unwrap_or(defaults.seed),
            ..defaults
        };
        if job.family != Family::Tree {
            refuse(&format!("a {} is not a tree", job.family), [("svg", svg.is_some())])?;
        }
        let svg = svg.map(|path| out.check_beside(path, &source.paths())).transpose()?;
        let output = out.check(&source.paths())?;

        match teacher(&source, &columns)? {
            Teacher::Rows(table) => anytime(
                |control| job.run(&table, control),
                |found| save(&found, &output, svg.as_ref()),
                options,
            ),
            Teacher::Function(logic) => {
                let (found, reading) =
                    source.run(logic.map(|logic| *logic), false, |source, control| {
                        job.run_by_queries(source, control)
                    })?;
                Ok(save(&found, &output, svg.as_ref())?.with_input("input", &reading))
            }
        }
    }

    fn halfspace(self, options: &Options) -> Result<Report> {
        let Self { source, certificate, out, columns, .. } = self;
        let others = [
            ("k", self.k.is_some()),
            ("exhaustive", self.exhaustive),
            ("objective", self.objective.is_some_and(|given| given != Objective::Errors)),
            ("penalty", self.penalty.is_some()),
            ("min_leaf", self.min_leaf.is_some()),
            ("svg", self.svg.is_some()),
            ("budget", source.budget.is_some()),
        ];
        refuse(LearnHalfspace::TAKES_NO_OTHER_OPTION, others)?;
        let defaults = LearnHalfspace::default();
        let job = LearnHalfspace {
            time_limit: self.time_limit.map_or(Ok(defaults.time_limit), time_limit)?,
            seed: options.seed.unwrap_or(defaults.seed),
        };
        let proof = certificate.map(|path| out.check_beside(path, &source.paths())).transpose()?;
        let output = out.check(&source.paths())?;
        let Teacher::Rows(table) = teacher(&source, &columns)? else {
            bail!("a halfspace is learned from the rows of a table, and not by queries");
        };
        let save = |mut found: LearnedHalfspace| {
            let report = Report::of(&found)?.with_hints(found.hints());
            found.model.save(&output)?;
            let report = wrote(report, "model", &output);
            let Some(proof) = &proof else { return Ok(report) };
            found.certificate.columns = columns.roles();
            found.certificate.save(proof)?;
            Ok(wrote(report, "certificate", proof))
        };
        anytime(|control| job.run(&table, control), save, options)
    }
}

/// Runs a `job` that gives its best so far on Ctrl-C, which is then still saved and reported.
fn anytime<T>(
    job: impl FnOnce(&Control) -> hardcase_jobs::Result<T>,
    save: impl FnOnce(T) -> Result<Report>,
    options: &Options,
) -> Result<Report> {
    watched_then(job, |found, control| {
        let is_last_word = control.is_cancelled() && found.is_ok();
        let report = save(found?);
        if !is_last_word {
            return report;
        }
        // The process is about to die of the signal.
        if let Err(error) = report.and_then(|report| report.print(options.json)) {
            remark(format_args!("error: {}", explain(&error)));
        }
        Err(hardcase_jobs::Error::cancelled().into())
    })
}

/// Adds that `output` was written, under this `key` in JSON.
fn wrote(report: Report, key: &str, output: &Output) -> Report {
    let path = output.path().display().to_string();
    report.beside(output).with_line(format_args!("Wrote {path}.")).with_field(key, path)
}

fn teacher(source: &SourceArgs, columns: &TableArgs) -> Result<Teacher> {
    let selection = source.selection();
    let output = selection.output.as_deref();
    let input = source.input()?;
    let format = input.as_ref().map(Format::of);
    if format != Some(Format::Table) {
        columns.forbid()?;
    }
    input.iter().try_for_each(|input| selection.check_applies(input))?;
    Ok(match (input, format) {
        (Some(input), Some(Format::Table)) => {
            TableArgs::forbid_output(output)?;
            Teacher::Rows(columns.load(input)?.into())
        }
        (Some(input), Some(Format::Pla)) => match Pla::read(input)? {
            pla if pla.is_sample(&selection) => Teacher::Rows(pla.examples(output)?.table().into()),
            pla => Teacher::Function(Some(pla.logic(&selection)?.into())),
        },
        (input, _) => Teacher::Function(source.logic(input)?.map(Box::new)),
    })
}

/// Writes the model and the picture, and reports on them.
fn save(found: &LearnedConcept, output: &Output, svg: Option<&Output>) -> Result<Report> {
    found.model.save(output)?;
    let mut report = wrote(Report::of(found)?.with_hints(found.hints()), "model", output);
    if let Some((svg, picture)) = svg.and_then(|svg| Some((svg, found.to_svg()?))) {
        svg.write(|file| file.write_all(picture.as_bytes()))?;
        report = report.beside(svg);
    }
    Ok(report)
}
