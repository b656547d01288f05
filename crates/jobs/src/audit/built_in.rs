//! The learners that an audit can run by name.

use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use hardcase_core::{Control, Error, Forecast, Result, Seed, Tolerance};
use hardcase_cube::{Batch, Sample};
use hardcase_halfspace::testable::{FlawedLearner, HalfspaceTester, Mistake};
use hardcase_learn::Erm;
use hardcase_learn::testable::{Guess, IncompleteCheck, MomentTester, QueryFirst, UnsoundNaive};
use hardcase_query::{ConceptClass, Promise, TestableLearner, Vectors};
use hardcase_search::Search;

/// The longest search, on one core, that an audit repeats in each of its hundreds of runs.
const MAX_SEARCH: Duration = Duration::from_secs(30);
/// Roughly the seconds that it takes to build one member of a class, and to try it on one example.
const PER_MEMBER: f64 = 200e-9;
const PER_EXAMPLE: f64 = 0.05e-9;

/// A learner of hardcase's own. Four keep their promise, and six make a textbook mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltIn {
    /// Searches the whole class.
    Erm,
    /// Guesses by queries, checks on examples, and searches if the check fails.
    QueryFirst,
    /// Tests low moments, then learns a conjunction by L1 regression.
    MomentTester,
    /// Unsound: tests uniformity, then trusts influences.
    NaiveInfluence,
    /// Unsound: tests uniformity, then trusts Kushilevitz–Mansour.
    NaiveFourier,
    /// Incomplete: guesses by queries, checks on examples, and rejects if the check fails.
    CheckOrReject,
    /// Finds a halfspace, and accepts it with a proof that no other is much better.
    HalfspaceTester,
    /// Unsound for halfspaces: tests four moments, then trusts logistic regression.
    NaiveLogistic,
    /// Unsound for halfspaces: tests four moments, then trusts the answers to its queries.
    NaiveQueries,
    /// Incomplete for halfspaces: rejects unless logistic regression has an error below ε.
    LogisticOrReject,
}

impl BuiltIn {
    /// Every built-in learner.
    pub const ALL: [Self; 10] = [
        Self::Erm,
        Self::QueryFirst,
        Self::MomentTester,
        Self::NaiveInfluence,
        Self::NaiveFourier,
        Self::CheckOrReject,
        Self::HalfspaceTester,
        Self::NaiveLogistic,
        Self::NaiveQueries,
        Self::LogisticOrReject,
    ];

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Erm => "erm",
            Self::QueryFirst => "query-first",
            Self::MomentTester => "moment-tester",
            Self::NaiveInfluence => "naive-influence",
            Self::NaiveFourier => "naive-fourier",
            Self::CheckOrReject => "check-or-reject",
            Self::HalfspaceTester => "halfspace-tester",
            Self::NaiveLogistic => "naive-logistic",
            Self::NaiveQueries => "naive-queries",
            Self::LogisticOrReject => "logistic-or-reject",
        }
    }

    /// What it does, in a line.
    pub fn description(self) -> &'static str {
        match self {
            Self::Erm => "Searches the whole class",
            Self::QueryFirst => {
                "Guesses by queries, checks on examples, and searches if the check fails"
            }
            Self::MomentTester => "Tests low moments, then learns a conjunction by L1 regression",
            Self::NaiveInfluence => "Unsound: tests uniformity, then trusts influences",
            Self::NaiveFourier => "Unsound: tests uniformity, then trusts Kushilevitz–Mansour",
            Self::CheckOrReject => {
                "Incomplete: guesses by queries, checks on examples, and rejects if the check fails"
            }
            Self::HalfspaceTester => {
                "Finds a halfspace, and accepts it with a proof that no other is much better"
            }
            Self::NaiveLogistic => {
                "Unsound for halfspaces: tests four moments, then trusts logistic regression"
            }
            Self::NaiveQueries => {
                "Unsound for halfspaces: tests four moments, then trusts the answers to its queries"
            }
            Self::LogisticOrReject => {
                "Incomplete for halfspaces: rejects unless logistic regression has an error below ε"
            }
        }
    }

    /// Whether it learns halfspaces of real points. The others learn on the cube.
    pub fn learns_halfspaces(self) -> bool {
        matches!(
            self,
            Self::HalfspaceTester
                | Self::NaiveLogistic
                | Self::NaiveQueries
                | Self::LogisticOrReject
        )
    }

    pub(super) fn of_halfspaces(
        self,
        promise: Promise,
    ) -> Result<Box<dyn TestableLearner<Vectors>>> {
        let mistake = match self {
            Self::HalfspaceTester => return Ok(Box::new(HalfspaceTester(promise))),
            Self::NaiveLogistic => Mistake::TrustsMoments,
            Self::NaiveQueries => Mistake::TrustsQueries,
            Self::LogisticOrReject => Mistake::RejectsNoise,
            _ => {
                return Err(Error::parameter(format!(
                    "{} learns on the cube, not halfspaces",
                    self.name()
                )));
            }
        };
        Ok(Box::new(FlawedLearner { mistake, promise }))
    }

    /// The learner for this class. If it searches, `control` hears how long `runs` searches take.
    pub(super) fn on_cube(
        self,
        class: &Arc<dyn ConceptClass>,
        inputs: usize,
        promise: Promise,
        runs: usize,
        control: &Control,
    ) -> Result<Box<dyn TestableLearner>> {
        let erm = Erm::new(class.clone(), promise.epsilon(), promise.delta());
        if matches!(self, Self::Erm | Self::QueryFirst) {
            let time = search_time(&**class, inputs, erm.cost(inputs).examples)? * runs as u32;
            control.announce(Forecast { task: "Auditing", time, is_upper_bound: true });
        }
        Ok(match self {
            Self::Erm => Box::new(erm),
            Self::QueryFirst => {
                Box::new(QueryFirst::new(class.clone(), promise.epsilon(), promise.delta())?)
            }
            Self::MomentTester => Box::new(MomentTester::new(promise.epsilon(), promise.delta())?),
            Self::NaiveInfluence => {
                Box::new(UnsoundNaive::new(Guess::influences(class.k())?, promise))
            }
            Self::NaiveFourier => {
                Box::new(UnsoundNaive::new(Guess::fourier(Tolerance::constant(0.25))?, promise))
            }
            Self::CheckOrReject => {
                Box::new(IncompleteCheck::new(Guess::for_class(class)?, promise))
            }
            _ => {
                return Err(Error::parameter(format!(
                    "{} learns halfspaces, not on the cube",
                    self.name()
                )));
            }
        })
    }
}

impl FromStr for BuiltIn {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|learner| learner.name() == name).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::parameter(format!("the built-in learners are {names}, not {name:?}"))
        })
    }
}

/// The estimated time of one search on this many examples, unless that passes [`MAX_SEARCH`].
fn search_time(class: &dyn ConceptClass, inputs: usize, examples: usize) -> Result<Duration> {
    let seconds = if let Some(class) = class.searchable() {
        // The time is in proportion to the rows, so a smaller sample is enough to estimate it.
        let points = Batch::uniform(inputs, examples.min(1 << 14), &mut Seed::default().rng());
        let scale = examples as f64 / points.len() as f64;
        let sample = Sample::labelled_by(points, &false);
        Search::new(class).estimate(&sample.into())?.as_secs_f64() * scale
    } else {
        class.ln_size(inputs).exp() * (PER_MEMBER + PER_EXAMPLE * examples as f64)
    };
    if seconds > MAX_SEARCH.as_secs_f64() {
        return Err(Error::limit(format!(
            "one search for the best {} would take about {seconds:.0} s, and an audit's limit is \
             {} s: take a smaller k, fewer inputs or a larger ε",
            class.describe(),
            MAX_SEARCH.as_secs()
        )));
    }
    Ok(Duration::from_secs_f64(seconds))
}
