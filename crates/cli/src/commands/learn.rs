//! `hardcase learn`.

use std::path::PathBuf;

use anyhow::Result;
use hardcase_io::{Format, Logic, Output, Pla, Table};
use hardcase_jobs::cube::Family;
use hardcase_jobs::learn::LearnedConcept;
use hardcase_jobs::options::{refuse, time_limit};
use hardcase_jobs::{Learn, Objective};

use crate::files::OutputArgs;
use crate::help::{Deferred, of_job};
use crate::options::{Options, word};
use crate::progress::watched_then;
use crate::report::{Report, explain, remark};
use crate::searching::ClassArgs;
use crate::source::SourceArgs;
use crate::tables::TableArgs;

/// Learn a parity, junta or tree from a table, or by queries from a circuit or program
#[derive(clap::Args)]
#[command(completed_by(|command| of_job(command, &Learn::new(Family::Tree))))]
#[command(after_help = "Examples:
  hardcase learn data/genotypes.tsv --class junta -k 2 -o risk.model
  hardcase learn data/genotypes.tsv --class tree --penalty 0.01 --svg tree.svg -o tree.model
  hardcase learn data/adder.aag --output sum1 --class tree -k 4 -o sum.model
  hardcase learn --class tree -k 4 -o box.model --inputs 100 -- python3 data/black_box.py")]
pub(crate) struct Args {
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    class: ClassArgs,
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
    #[command(flatten)]
    out: OutputArgs,
    #[command(flatten)]
    columns: TableArgs,
}

/// What there is to learn from.
enum Teacher {
    Rows(Box<Table>),
    /// The function in a file, or else a program.
    Function(Option<Box<Logic>>),
}

impl Args {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        let Self { source, class, svg, out, columns, .. } = self;
        let defaults = Learn::new(class.class);
        let job = Learn {
            k: class.k,
            exhaustive: class.exhaustive,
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
            Teacher::Rows(table) => watched_then(
                |control| job.run(&table, control),
                |found, control| {
                    let is_last_word = control.is_cancelled() && found.is_ok();
                    let report = save(&found?, &output, svg.as_ref());
                    if !is_last_word {
                        return report;
                    }
                    // The process is about to die of the signal.
                    if let Err(error) = report.and_then(|report| report.print(options.json)) {
                        remark(format_args!("error: {}", explain(&error)));
                    }
                    Err(hardcase_jobs::Error::cancelled().into())
                },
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
    let path = output.path().display().to_string();
    let mut report = Report::of(found)?.beside(output).with_hints(found.hints());
    report = report.with_line(format_args!("Wrote {path}.")).with_field("model", path);
    if let Some((svg, picture)) = svg.and_then(|svg| Some((svg, found.to_svg()?))) {
        svg.write(|file| file.write_all(picture.as_bytes()))?;
        report = report.beside(svg);
    }
    Ok(report)
}
