//! `hardcase learn`.

use anyhow::Result;
use hardcase_core::text::printable;
use hardcase_cube::{Class, Concept};
use hardcase_io::{Format, Pla, Reading};
use hardcase_jobs::Model;
use hardcase_jobs::table::{Categorical, Encoding};
use hardcase_learn::{Learned, Search};
use serde_json::{Value, json};

use crate::files::OutputArgs;
use crate::options::Options;
use crate::report::Report;
use crate::searching::{ClassArgs, list_rules};
use crate::source::SourceArgs;
use crate::tables::TableArgs;

const RISK: f64 = 0.01;

/// Learn a parity, junta or tree from a table, or by queries from a circuit or program
#[derive(clap::Args)]
#[command(after_help = "Examples:
  hardcase learn data/genotypes.tsv --class junta -k 2 -o risk.model
  hardcase learn data/adder.aag --output sum1 --class tree -k 4 -o sum.model
  hardcase learn --class tree -k 4 -o box.model --inputs 100 -- python3 data/black_box.py")]
pub(crate) struct Args {
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    class: ClassArgs,
    #[command(flatten)]
    out: OutputArgs,
    #[command(flatten)]
    columns: TableArgs,
}

/// A model, with what there is to say of how it was learned.
struct Outcome {
    class: Class,
    concept: Concept,
    encoding: Encoding,
    reading: Reading,
    /// The columns or inputs that it reads.
    columns: Vec<usize>,
    figures: Value,
    summary: String,
}

impl Args {
    pub(crate) fn run(self, options: &Options) -> Result<Report> {
        let Self { source, class, columns, out } = self;
        let (output, selection) = (out.check(&source.paths())?, source.selection());
        let input = source.input()?;
        let format = input.as_ref().map(Format::of);
        if format != Some(Format::Table) {
            columns.forbid()?;
        }
        let outcome = match (input, format) {
            (Some(input), Some(Format::Table)) => from_rows(
                columns.load_examples(input, selection.output.as_deref())?.categorical()?,
                &class,
            )?,
            (Some(input), Some(Format::Pla)) => match Pla::read(input)? {
                pla if pla.is_sample(&selection) => from_rows(
                    pla.examples(selection.output.as_deref())?.table().categorical()?,
                    &class,
                )?,
                pla => by_queries(Some(pla.logic(&selection)?), &source, &class, options)?,
            },
            (input, _) => by_queries(source.logic(input)?, &source, &class, options)?,
        };
        Model::of_concept(&outcome.concept, &outcome.encoding)?.save(&output)?;

        let Outcome { class, concept, encoding, reading, columns, figures: mut json, summary } =
            outcome;
        let (names, rules) = (encoding.names(), encoding.rules(&concept));
        let path = output.path().display().to_string();
        for (key, value) in [
            ("class", json!(class.family.to_string())),
            ("k", json!(class.k)),
            ("names", columns.iter().map(|&column| names[column]).collect()),
            ("variables", json!(columns)),
            ("rules", json!(rules)),
            ("model", json!(path)),
            ("input", json!(reading)),
        ] {
            json[key] = value;
        }
        let mut report = Report::new(json);
        report.line(&reading).line("").line(format_args!("Learned this {class}:"));
        list_rules(&mut report, &rules);
        report.line("").line(summary).line(format_args!("Wrote {}.", printable(&path)));
        Ok(report)
    }
}

fn from_rows(
    Categorical { sample, encoding, reading, .. }: Categorical,
    class: &ClassArgs,
) -> Result<Outcome> {
    let class = class.class(sample.indicators().dim());
    let mut best = crate::progress::watched(|control| {
        Search::new(class).best_under(sample.indicators(), control)
    })?;
    best.columns = best.columns.iter().map(|&variable| sample.column_of(variable)).collect();
    best.columns.dedup();
    let (errors, rows) = (best.standing.errors, sample.rows());
    Ok(Outcome {
        class,
        concept: best.concept,
        encoding,
        reading,
        columns: best.columns,
        figures: json!({ "errors": errors, "rows": rows, "queries": 0 }),
        summary: format!(
            "It makes {errors} errors on the {rows} rows ({:.1}%), and no {class} makes fewer.\n\
             New rows may fare worse: `refute` says whether this beats chance.",
            100.0 * errors as f64 / rows as f64
        ),
    })
}

fn by_queries(
    logic: Option<hardcase_io::Logic>,
    args: &SourceArgs,
    class: &ClassArgs,
    options: &Options,
) -> Result<Outcome> {
    let seed = options.seed.unwrap_or_default();
    let ((learned, support, encoding), reading) = args.run(logic, |mut source, control| {
        let budget = source.budget(args.budget);
        let learned = source.query(budget, control, |oracle| {
            let class = class.class(oracle.dim());
            Learned::by_queries(oracle, class, budget, hardcase_core::Risk::constant(RISK), seed)
        })?;
        let names = source.is_named().then_some(source.names());
        let encoding = Encoding::bits(source.names().len(), names);
        Ok((learned, source.support().to_vec(), encoding))
    })?;
    let Learned { concept, error, measured, queries } = learned;
    let (concept, exact) = (concept.renamed(&support), error.radius == 0.0);
    let mut figures = json!({
        "error_estimate": error.value,
        "error_margin": error.radius,
        "confidence": if exact { 1.0 } else { 1.0 - RISK },
        "exact": exact,
        "queries": queries,
    });
    let (errors, points) = (measured.hits, measured.trials);
    let summary = if exact {
        (figures["errors"], figures["rows"]) = (json!(errors), json!(points));
        format!(
            "Its error is exactly {}: {errors} of the {points} settings of the inputs that the output reads.",
            error.value
        )
    } else {
        format!(
            "Its error on uniform inputs is estimated at {:.4} ± {:.4} ({}% confidence),\n\
             from {errors} errors on {points} fresh points. It took {queries} queries in all.",
            error.value,
            error.radius.max(1e-4),
            100.0 * (1.0 - RISK)
        )
    };
    Ok(Outcome {
        class: class.class(encoding.variables()),
        columns: concept.variables(),
        concept,
        encoding,
        reading,
        figures,
        summary,
    })
}
