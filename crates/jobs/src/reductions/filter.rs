//! Algorithm 1 on a sample.

use std::fmt::{self, Display, Formatter};

use hardcase_core::{Control, Error, Result, Seed};
use hardcase_cube::{Marginal, PointBatch, Sample, Uniform};
use hardcase_query::{Refuter, TestableLearner, Verdict, Watched};
use hardcase_reduce::{Reason, Refutation, RefuteByFiltering};
use serde::{Deserialize, Serialize};

use super::{calibrated, shuffled};

/// Tells structure from noise with one run of a testable learner, whose queries it answers with coins.
///
/// # Guarantee
/// That of [`RefuteByFiltering`], unless it is [`calibrated`](Self::calibrated).
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Filter {
    /// η: labels are structure if some concept has at most this error.
    pub noise: f64,
    /// Take far fewer rows than the theorem does, with no guarantee. Noise must then be fair coins.
    pub calibrated: bool,
    /// The seed of the shuffle and of the learner.
    pub seed: Seed,
}

/// The result of [`Filter`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FilterReport {
    /// `structure` or `noise`.
    pub verdict: &'static str,
    /// Where the algorithm stopped: `lopsided-labels`, `too-few-survivors`, `rejected`, `collision`
    /// or `tested`.
    pub reason: &'static str,
    /// The error of the learner's hypothesis, if it was tested.
    pub test_error: Option<f64>,
    /// A test error above this is noise.
    pub cut: f64,
    /// Whether the sizes are outside the theorem's guarantee.
    pub calibrated: bool,
    /// The rows that the algorithm takes.
    pub rows_used: usize,
    /// The examples that the learner drew.
    pub examples: usize,
    /// The queries that it asked.
    pub queries: usize,
    #[serde(skip)]
    conclusion: String,
}

impl Filter {
    /// Runs Algorithm 1 with `learner`, which must keep within the cost that it states.
    ///
    /// # Errors
    /// If the theorem's conditions fail, the rows are too few, the learner fails or passes its cost,
    /// or the job is cancelled.
    pub fn run(
        &self,
        learner: &dyn TestableLearner,
        sample: &Sample,
        control: &Control,
    ) -> Result<FilterReport> {
        self.run_on(&Uniform(sample.dim()), learner, sample, control)
    }

    /// [`run`](Self::run) for points of another `marginal`, which the learner must accept.
    ///
    /// # Errors
    /// As for `run`.
    pub fn run_on<P: PointBatch>(
        &self,
        marginal: &impl Marginal<P>,
        learner: &dyn TestableLearner<P>,
        sample: &Sample<P>,
        control: &Control,
    ) -> Result<FilterReport> {
        let learner = Watched { uses: Some(1), ..Watched::new(learner, control) };
        let refuter = match self.calibrated {
            true => calibrated(learner, marginal, self.noise)?,
            false => RefuteByFiltering::new(learner, marginal, self.noise)?,
        };
        let rows_used = refuter.examples(sample.dim());
        if sample.len() < rows_used {
            let error = Error::data(format!(
                "with this learner Algorithm 1 takes {rows_used} rows, and there are {}",
                sample.len()
            ));
            return Err(match self.calibrated {
                true => error,
                false => error.with_hint("calibrated", "takes fewer, with no guarantee"),
            });
        }
        let found @ Refutation { verdict, reason, cut, spent, .. } =
            refuter.run(&shuffled(sample, self.seed.child(0)), self.seed.child(1))?;
        Ok(FilterReport {
            verdict: if verdict == Verdict::Structure { "structure" } else { "noise" },
            reason: name_of(reason),
            test_error: if let Reason::Tested(error) = reason { Some(error) } else { None },
            cut,
            calibrated: self.calibrated,
            rows_used,
            examples: spent.examples,
            queries: spent.queries,
            conclusion: found.to_string(),
        })
    }
}

fn name_of(reason: Reason) -> &'static str {
    match reason {
        Reason::LopsidedLabels => "lopsided-labels",
        Reason::TooFewSurvivors => "too-few-survivors",
        Reason::Rejected => "rejected",
        Reason::Collision => "collision",
        Reason::Tested(_) => "tested",
    }
}

impl Display for FilterReport {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { conclusion, rows_used, examples, queries, .. } = self;
        let sizes = match self.calibrated {
            true => "calibrated sizes, which carry no guarantee",
            false => "the sizes of Theorem 3.1",
        };
        writeln!(f, "Algorithm 1 took {rows_used} rows, at {sizes}.")?;
        writeln!(f, "The learner drew {examples} examples and asked {queries} queries.\n")?;
        writeln!(f, "Verdict: {conclusion}.")
    }
}
