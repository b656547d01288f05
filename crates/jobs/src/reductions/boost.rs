//! Corollary 3.4 on a sample: a learner that needs queries becomes one that does not.

use std::fmt::{self, Display, Formatter};

use hardcase_core::text::counted;
use hardcase_core::{Control, Error, Result, Seed};
use hardcase_cube::{Batch, Bits, Sample, Uniform};
use hardcase_query::{ExampleOracle, Oracle, TestableLearner, Watched};
use hardcase_reduce::{Ensemble, LearnByRefuting};
use serde::{Deserialize, Serialize};

use super::{calibrated, shuffled};

/// Makes a refuter of a testable learner by Algorithm 1, and boosts that into a classifier.
///
/// It runs at the sizes of [`LearnByRefuting::calibrated`], which carry no guarantee. The proved
/// ones are out of reach.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Boost {
    /// η: the error of the best concept is taken to be at most this.
    pub noise: f64,
    /// The seed of the shuffle, of boosting and of the learner.
    pub seed: Seed,
}

/// The result of [`Boost`].
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct BoostedClassifier {
    /// The weak hypotheses that were drawn out of the learner.
    pub voters: usize,
    /// The rows that boosting took.
    pub rows_used: usize,
    /// The runs of Algorithm 1, each of which runs the learner at most once.
    pub calls: usize,
    /// The number of variables.
    pub inputs: usize,
    /// The η that was assumed.
    pub noise: f64,
    #[serde(skip)]
    ensemble: Ensemble,
}

impl Boost {
    /// Learns from `sample`. Its progress is the share of the rows that it has taken.
    ///
    /// # Errors
    /// If the noise is too high or the variables too few, the rows run out, the learner fails or
    /// passes its cost, or the job is cancelled.
    pub fn run(
        &self,
        learner: &dyn TestableLearner,
        sample: &Sample,
        control: &Control,
    ) -> Result<BoostedClassifier> {
        let Self { noise, seed } = *self;
        let inputs = sample.dim();
        let refuter = calibrated(Watched::new(learner, control), &Uniform(inputs), noise)?;
        let booster = LearnByRefuting::calibrated(refuter, noise)?;
        let rows = UnusedRows { sample: shuffled(sample, seed.child(0)), used: 0 };
        let found = booster.learn(
            &mut Watched { uses: Some(sample.len()), ..Watched::new(rows, control) },
            seed.child(1),
        )?;
        control.advance(1.0);
        Ok(BoostedClassifier {
            voters: found.voters(),
            rows_used: found.spent().examples,
            calls: found.spent().calls,
            inputs,
            noise,
            ensemble: found.into_ensemble(),
        })
    }
}

impl BoostedClassifier {
    /// The label of each point. Every voter runs `learner`, which must be the one that was boosted,
    /// once for each point.
    ///
    /// # Errors
    /// If the points have another number of variables, the learner fails, or the job is cancelled.
    pub fn predict(
        &self,
        learner: &dyn TestableLearner,
        points: &Batch,
        control: &Control,
    ) -> Result<Bits> {
        if points.dim() != self.inputs {
            return Err(Error::out_of_range("the number of variables", self.inputs, points.dim()));
        }
        let learner =
            Watched { uses: Some(self.voters * points.len()), ..Watched::new(learner, control) };
        self.ensemble.predict(&calibrated(learner, &Uniform(self.inputs), self.noise)?, points)
    }
}

impl Display for BoostedClassifier {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { rows_used, calls, .. } = self;
        let voters = counted(self.voters, "voter");
        writeln!(
            f,
            "Boosting drew {voters} out of {calls} runs of Algorithm 1, on {rows_used} rows."
        )?;
        writeln!(f, "Its sizes are calibrated, and carry no guarantee.")
    }
}

/// Hands out each row once, since boosting needs fresh examples.
struct UnusedRows {
    sample: Sample,
    used: usize,
}

impl Oracle for UnusedRows {
    fn dim(&self) -> usize {
        self.sample.dim()
    }
}

impl ExampleOracle for UnusedRows {
    type Sample = Sample;

    fn draw(&mut self, count: usize) -> Result<Sample> {
        let wanted = self.used..self.used + count;
        if wanted.end > self.sample.len() {
            return Err(Error::data(format!(
                "boosting needs at least {} rows, and there are {}; it takes {count} fresh ones at this step",
                wanted.end,
                self.sample.len()
            )));
        }
        self.used = wanted.end;
        Ok(self.sample.slice(wanted))
    }
}
