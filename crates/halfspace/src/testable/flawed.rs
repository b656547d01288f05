//! Learners that look right and break their promise, for an audit to catch.

use hardcase_core::{Control, Error, Rate, Result, Seed};
use hardcase_noise::{Classifier, Loss, Softmax};
use hardcase_query::cube::{Bits, Sample};
use hardcase_query::{Cost, Outcome, Predictor, Promise, QueryAccess, TestableLearner, Vectors};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::as_array;
use super::moments::look_gaussian;

/// The rows of each test and of each fit. On Gaussian points, they bring logistic regression
/// within about 0.02 of its limit at the largest dimension.
const ROWS: usize = 10_000;
/// The most dimensions for a test of moments, of which there are then 10,625.
const MAX_TESTED_DIM: usize = 20;

/// A mistake that is easy to make with logistic regression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mistake {
    /// Tests four moments, and then trusts the fit. It is unsound: a hidden direction can match
    /// them, and still put most points too near the boundary for a convex loss to heed.
    TrustsMoments,
    /// Tests four moments, and then fits the labels of Gaussian points that it queries itself. It is
    /// unsound, since the examples may come from a part of the space that its queries miss.
    TrustsQueries,
    /// Accepts the fit only if fresh examples show its error to be below ε. It is incomplete, since
    /// it rejects Gaussian points whenever opt is above ε.
    RejectsNoise,
}

/// Logistic regression, with a [`Mistake`].
#[derive(Clone, Copy, Debug)]
pub struct FlawedLearner {
    /// What it does wrong.
    pub mistake: Mistake,
    /// What it claims.
    pub promise: Promise,
}

impl TestableLearner<Vectors> for FlawedLearner {
    fn promise(&self) -> Promise {
        self.promise
    }

    fn cost(&self, _: usize) -> Cost {
        match self.mistake {
            Mistake::TrustsMoments => Cost { examples: ROWS, queries: 0 },
            Mistake::TrustsQueries => Cost { examples: ROWS, queries: ROWS },
            Mistake::RejectsNoise => Cost { examples: 2 * ROWS, queries: 0 },
        }
    }

    fn learn(&self, access: &mut dyn QueryAccess<Vectors>, seed: Seed) -> Result<Outcome<Vectors>> {
        let dim = access.dim();
        let tests_moments = self.mistake != Mistake::RejectsNoise;
        if tests_moments && dim > MAX_TESTED_DIM {
            return Err(Error::limit(format!(
                "the test of four moments takes at most {MAX_TESTED_DIM} variables, not {dim}"
            )));
        }
        let mut rows = access.draw(ROWS)?;
        if tests_moments && !look_gaussian(rows.points()) {
            return Ok(Outcome::Reject);
        }
        if self.mistake == Mistake::TrustsQueries {
            let points = Vectors::new(
                dim,
                seed.rng().sample_iter(StandardNormal).take(ROWS * dim).collect(),
            );
            let labels = access.query(&points)?;
            rows = Sample::new(points, labels);
        }
        let fit = Logistic::fit(&rows, &access.control())?;
        if self.mistake == Mistake::RejectsNoise {
            let fresh = access.draw(ROWS)?;
            let errors =
                Rate { hits: fit.predict(fresh.points())?.distance(fresh.labels()), trials: ROWS };
            if errors.upper_bound(self.promise.delta()) > self.promise.epsilon().get() {
                return Ok(Outcome::Reject);
            }
        }
        Ok(Outcome::Accept(Box::new(fit)))
    }
}

struct Logistic(Classifier);

impl Logistic {
    /// The penalty is scikit-learn's default, C = 1.
    fn fit(rows: &Sample<Vectors>, control: &Control) -> Result<Self> {
        let labels = Vec::from_iter(rows.labels().iter().map(usize::from));
        let settings = Softmax { ridge: Some(2.0 / rows.len() as f64), ..Softmax::default() };
        let loss = Loss::Plain { classes: 2 };
        Ok(Self(settings.train(&as_array(rows.points()), &labels, loss, control)?.classifier))
    }
}

impl Predictor<Vectors> for Logistic {
    fn predict(&self, points: &Vectors) -> Result<Bits> {
        Ok(self.0.predict(as_array(points)).into_iter().map(|class| class == 1).collect())
    }
}
