//! Any program as a testable learner.

use std::ffi::OsString;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use hardcase_core::Result;
use hardcase_core::text::quoted;
use hardcase_cube::{Bits, Sample, Seed};
use hardcase_query::{Cost, Outcome, Predictor, Promise, QueryAccess, TestableLearner};

use crate::program::answer;
use crate::{PointText, Process};

/// The most text in the answer to one request for examples.
const MAX_TEXT: usize = 1 << 29;

/// A learner in any language, which is started once per run and speaks in lines.
///
/// It first reads `INPUTS CLASS K EPSILON DELTA C SEED`. Then it writes requests:
///
/// | It writes | It reads |
/// |---|---|
/// | `examples N` | N lines of `POINT LABEL` |
/// | `query POINT…` | One line with a `0` or `1` for each point |
/// | `reject` | Nothing more |
/// | `accept` | One point per line until its input ends, and answers each with `0` or `1` |
///
/// A point is one word, as [`PointText`] spells it.
#[derive(Clone, Debug)]
pub struct LearnerProgram {
    /// The program and its arguments. No shell is used.
    pub command: Vec<OsString>,
    /// The name of the concept class, as one word.
    pub class: String,
    /// The size of its concepts.
    pub k: usize,
    /// What the program claims.
    pub promise: Promise,
    /// The most examples and queries that it may ask for in a run.
    pub budget: Cost,
    /// How long it may take over a line.
    pub timeout: Duration,
}

impl LearnerProgram {
    /// What a learner in another language is told of a run's `seed`. 31 bits suit every language,
    /// and are too few to work back to the instance's seed.
    pub fn short_seed(seed: Seed) -> u32 {
        (seed.child(0).value() >> 97) as u32
    }
}

impl<P: PointText> TestableLearner<P> for LearnerProgram {
    fn promise(&self) -> Promise {
        self.promise
    }

    fn cost(&self, _: usize) -> Cost {
        self.budget
    }

    fn learn(&self, access: &mut dyn QueryAccess<P>, seed: Seed) -> Result<Outcome<P>> {
        let _span = tracing::debug_span!("learner program").entered();
        let Self { command, class, k, promise, timeout, .. } = self;
        let dim = access.dim();
        let [epsilon, delta, c] = [promise.epsilon().get(), promise.delta().get(), promise.c()];
        let mut process = Process::start(command, *timeout, &access.control())?;
        let seed = Self::short_seed(seed);
        process.send(format!("{dim} {class} {k} {epsilon} {delta} {c} {seed}\n"));
        loop {
            match Request::<P>::parse(process.line()?, dim).map_err(|cause| process.error(cause))? {
                Request::Examples(count) => process.send(labelled_lines(&access.draw(count)?)),
                Request::Query(points) => process.send(format!("{}\n", access.query(&points)?)),
                Request::Reject => return Ok(Outcome::Reject),
                Request::Accept => return Ok(Outcome::Accept(Box::new(Accepted(process.into())))),
            }
        }
    }
}

enum Request<P> {
    Examples(usize),
    Query(P),
    Reject,
    Accept,
}

impl<P: PointText> Request<P> {
    fn parse(line: &str, dim: usize) -> Result<Self, String> {
        let most = MAX_TEXT / (P::longest_word(dim) + 3);
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["reject"] => Ok(Self::Reject),
            ["accept"] => Ok(Self::Accept),
            ["examples", count] => match count.parse() {
                Ok(count @ 1..) if count <= most => Ok(Self::Examples(count)),
                _ => Err(format!(
                    "it asked for {} examples, but one request takes a whole number from 1 to {most}",
                    quoted(count)
                )),
            },
            ["query", ref words @ ..] if !words.is_empty() => P::from_words(dim, words)
                .map(Self::Query)
                .map_err(|fault| format!("it queried {fault}")),
            _ => Err(format!(
                "it wrote {}, but a learner's lines are `examples N`, `query POINT…`, `accept` and \
                 `reject`; anything else belongs on standard error",
                quoted(line)
            )),
        }
    }
}

fn labelled_lines(sample: &Sample<impl PointText>) -> Vec<u8> {
    let points = sample.points().lines();
    let mut text = Vec::with_capacity(points.len() + 2 * sample.len());
    let mut start = 0;
    for (end, label) in memchr::memchr_iter(b'\n', &points).zip(sample.labels().iter()) {
        text.extend_from_slice(&points[start..end]);
        text.extend_from_slice(&[b' ', b'0' + u8::from(label), b'\n']);
        start = end + 1;
    }
    text
}

/// A program that has accepted. It no longer has an oracle.
struct Accepted(Mutex<Process>);

impl<P: PointText> Predictor<P> for Accepted {
    fn predict(&self, points: &P) -> Result<Bits> {
        let mut process = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        process.send(points.lines());
        (0..points.len()).map(|_| answer(&mut process)).collect()
    }

    /// Surplus answers would have shifted the others.
    fn finish(self: Box<Self>) -> Result<()> {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner).finish()
    }
}
