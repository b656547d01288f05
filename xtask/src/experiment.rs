//! What an experiment is given, and what it reports.

use std::fmt::Display;

use anyhow::Result;
use hardcase_cube::Seed;
use hardcase_jobs::Chart;
use hardcase_query::{Rate, Risk};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value, json};

/// A result of one of the papers, with the experiment that shows it.
#[derive(Serialize)]
pub(crate) struct Claim {
    pub(crate) id: &'static str,
    /// A few words for the summary table.
    pub(crate) title: &'static str,
    /// The paper's numbers for it.
    pub(crate) source: &'static str,
    /// What is claimed, in a sentence.
    pub(crate) statement: &'static str,
    /// The result as the paper has it, and then what was run, in Markdown with `$LaTeX$`.
    /// A block quote is a theorem, and one inside it is our correction.
    #[serde(skip)]
    pub(crate) text: &'static str,
    #[serde(skip)]
    pub(crate) run: fn(Settings) -> Result<Findings>,
}

/// What an experiment's sizes have to do with the theorem.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Evidence {
    /// The code runs at sizes for which the result is proved.
    ProvedSizes,
    /// The code runs at sizes that were found by trial, where no proof promises the outcome.
    CalibratedSizes,
    /// A bound is evaluated, and no algorithm is run against it.
    Formula,
}

impl Evidence {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::ProvedSizes => "proved sizes",
            Self::CalibratedSizes => "calibrated sizes",
            Self::Formula => "formula",
        }
    }
}

/// The seed and size of one experiment.
#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub(crate) seed: Seed,
    pub(crate) full: bool,
}

impl Settings {
    /// `usual`, or `full` under `--full`.
    pub(crate) fn size<T>(self, usual: T, full: T) -> T {
        if self.full { full } else { usual }
    }
}

/// `count` independent runs on all cores, in order. Run i gets child i of `seed`.
pub(crate) fn runs<T: Send>(
    count: usize,
    seed: Seed,
    run: impl Fn(Seed) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    (0..count as u64).into_par_iter().map(|i| run(seed.child(i))).collect()
}

/// Whether a control ended in the error that it should, and not in another.
pub(crate) fn refused_because<T>(result: &hardcase_query::Result<T>, cause: &str) -> bool {
    result.as_ref().is_err_and(|error| error.to_string().contains(cause))
}

/// The larger of two measurements. Unlike `f64::max` it keeps a NaN, which must fail its check.
pub(crate) fn larger(a: f64, b: f64) -> f64 {
    if a.is_nan() || b <= a { a } else { b }
}

/// The smaller of two measurements, or a NaN.
pub(crate) fn smaller(a: f64, b: f64) -> f64 {
    -larger(-a, -b)
}

/// A rate with its 95% interval, as in "198/200 (96.4–99.9%)".
pub(crate) fn with_interval(rate: Rate) -> String {
    let interval = rate.interval(Risk::new(0.05).expect("0.05 is a risk"));
    format!(
        "{}/{} ({:.1}–{:.1}%)",
        rate.hits,
        rate.trials,
        100.0 * interval.start(),
        100.0 * interval.end()
    )
}

/// What an experiment found. It depends on the seed and size alone, so snapshots can pin it.
#[derive(Default, Serialize)]
pub(crate) struct Findings {
    /// A bound on the probability that a correct implementation fails the checks; 0 if none is random.
    pub(crate) false_alarm_rate: f64,
    /// The sizes and settings, which the report shows before the results.
    pub(crate) parameters: Map<String, Value>,
    pub(crate) checks: Vec<Check>,
    pub(crate) tables: Vec<Table>,
    pub(crate) notes: Vec<String>,
    pub(crate) figures: Vec<Figure>,
}

/// A chart, whose series go into results.json.
#[derive(Serialize)]
pub(crate) struct Figure {
    pub(crate) caption: String,
    #[serde(flatten)]
    pub(crate) chart: Chart,
}

/// A prediction beside its measurement.
#[derive(Serialize)]
pub(crate) struct Check {
    pub(crate) what: String,
    pub(crate) predicted: String,
    pub(crate) measured: String,
    pub(crate) holds: bool,
    /// Whether this case must come out the other way, to show that the checks can fail.
    pub(crate) control: bool,
    /// The numbers behind the two sentences.
    numbers: Map<String, Value>,
}

impl Check {
    /// Records a number, or a list of them, for results.json. Names are in snake case.
    pub(crate) fn number(&mut self, name: &str, value: impl Serialize) -> &mut Self {
        self.numbers.insert(name.into(), json!(value));
        self
    }
}

/// Figures that inform without deciding.
#[derive(Serialize)]
pub(crate) struct Table {
    pub(crate) caption: String,
    pub(crate) header: Vec<String>,
    #[serde(serialize_with = "with_numbers")]
    pub(crate) rows: Vec<Vec<String>>,
}

/// A cell that holds only a number is written as one.
fn with_numbers<S: serde::Serializer>(rows: &[Vec<String>], to: S) -> Result<S::Ok, S::Error> {
    let cell = |text: &String| text.parse().map_or_else(|_| json!(text), Value::Number);
    to.collect_seq(rows.iter().map(|row| Vec::from_iter(row.iter().map(cell))))
}

impl Findings {
    pub(crate) fn new(false_alarm_rate: f64) -> Self {
        Self { false_alarm_rate, ..Self::default() }
    }

    /// A size or setting of the experiment: a number, a list or a few words.
    pub(crate) fn parameter(&mut self, name: &str, value: impl Serialize) -> &mut Self {
        self.parameters.insert(name.into(), json!(value));
        self
    }

    pub(crate) fn check(
        &mut self,
        what: impl Display,
        predicted: impl Display,
        measured: impl Display,
        holds: bool,
    ) -> &mut Check {
        self.checks.push_mut(Check {
            what: what.to_string(),
            predicted: predicted.to_string(),
            measured: measured.to_string(),
            holds,
            control: false,
            numbers: Map::new(),
        })
    }

    /// A check on a case that must come out the other way. It `holds` if it does.
    pub(crate) fn control(
        &mut self,
        what: impl Display,
        predicted: impl Display,
        measured: impl Display,
        holds: bool,
    ) -> &mut Check {
        let check = self.check(what, predicted, measured, holds);
        check.control = true;
        check
    }

    pub(crate) fn table<const N: usize>(
        &mut self,
        caption: impl Display,
        header: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) {
        let header = header.map(String::from).into();
        let rows = rows.into_iter().map(Vec::from).collect();
        self.tables.push(Table { caption: caption.to_string(), header, rows });
    }

    pub(crate) fn figure(&mut self, caption: impl Display, chart: Chart) {
        self.figures.push(Figure { caption: caption.to_string(), chart });
    }

    /// A sentence on why the sizes were chosen, or on what the experiment does not show.
    pub(crate) fn note(&mut self, note: impl Display) {
        self.notes.push(note.to_string());
    }

    pub(crate) fn holds(&self) -> bool {
        !self.checks.is_empty() && self.checks.iter().all(|check| check.holds)
    }
}
