//! Any program as a testable learner.

use std::ffi::OsString;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use hardcase_cube::{Batch, Bits, Function, Sample, Seed};
use hardcase_query::{Cost, Outcome, Promise, QueryAccess, TestableLearner};

use crate::program::{answer, as_lines};
use crate::text::quoted;
use crate::{Error, Process, Result};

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
/// A point is a word of `0` and `1`, in which character i is variable i.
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
    /// Lends the program to `work` as a learner.
    ///
    /// A hypothesis has no way to report that its program has died or answered nonsense. So if
    /// one did, that error replaces the result of `work`, which should not return a hypothesis.
    pub fn with<T>(
        &self,
        work: impl FnOnce(&dyn TestableLearner) -> hardcase_query::Result<T>,
    ) -> hardcase_query::Result<T> {
        let lent = Lent { program: self, fault: Arc::default() };
        let result = work(&lent);
        lent.check().and(result)
    }
}

struct Lent<'a> {
    program: &'a LearnerProgram,
    /// The first error of any hypothesis.
    fault: Arc<OnceLock<Error>>,
}

impl Lent<'_> {
    fn check(&self) -> hardcase_query::Result<()> {
        self.fault.get().cloned().map_or(Ok(()), |fault| Err(external(fault)))
    }
}

fn external(error: Error) -> hardcase_query::Error {
    hardcase_query::Error::external(error)
}

impl TestableLearner for Lent<'_> {
    fn promise(&self) -> Promise {
        self.program.promise
    }

    fn cost(&self, _: usize) -> Cost {
        self.program.budget
    }

    fn learn(&self, access: &mut dyn QueryAccess, seed: Seed) -> hardcase_query::Result<Outcome> {
        let _span = tracing::debug_span!("learner program").entered();
        self.check()?;
        let LearnerProgram { command, class, k, promise, timeout, .. } = self.program;
        let (dim, epsilon, delta) = (access.dim(), promise.epsilon().get(), promise.delta().get());
        let mut process = Process::start(command, *timeout).map_err(external)?;
        // 31 bits suit every language, and are too few to work back to the instance's seed.
        let seed = seed.child(0).value() >> 97;
        process.send(format!("{dim} {class} {k} {epsilon} {delta} {} {seed}\n", promise.c()));
        loop {
            let request = Request::parse(process.line().map_err(external)?, dim);
            match request.map_err(|cause| external(process.error(cause)))? {
                Request::Examples(count) => process.send(labelled_lines(&access.draw(count)?)),
                Request::Query(points) => process.send(format!("{}\n", access.query(&points)?)),
                Request::Reject => return Ok(Outcome::Reject),
                Request::Accept => {
                    let (process, fault) = (Mutex::new(Some(process)), self.fault.clone());
                    return Ok(Outcome::Accept(Box::new(Predictor { process, fault })));
                }
            }
        }
    }
}

enum Request {
    Examples(usize),
    Query(Batch),
    Reject,
    Accept,
}

impl Request {
    fn parse(line: &str, dim: usize) -> Result<Self, String> {
        let point = |word: &&str| {
            if word.len() != dim || word.bytes().any(|digit| !matches!(digit, b'0' | b'1')) {
                return Err(format!(
                    "it queried {}, but a point is {dim} digits 0 or 1",
                    quoted(word)
                ));
            }
            Ok(word.bytes().map(|digit| digit == b'1').collect::<Bits>())
        };
        let most = MAX_TEXT / (dim + 3);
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
            ["query", ref words @ ..] if !words.is_empty() => {
                let points = words.iter().map(point).collect::<Result<Vec<_>, _>>()?;
                Ok(Self::Query(Batch::from_points(dim, points)))
            }
            _ => Err(format!(
                "it wrote {}, but a learner's lines are `examples N`, `query POINT…`, `accept` and \
                 `reject`; anything else belongs on standard error",
                quoted(line)
            )),
        }
    }
}

fn labelled_lines(sample: &Sample) -> Vec<u8> {
    let mut text = Vec::with_capacity(sample.len() * (sample.dim() + 3));
    for (line, label) in
        as_lines(sample.points()).chunks(sample.dim() + 1).zip(sample.labels().iter())
    {
        text.extend_from_slice(&line[..sample.dim()]);
        text.extend_from_slice(&[b' ', b'0' + u8::from(label), b'\n']);
    }
    text
}

/// A program that has accepted. It no longer has an oracle, and is gone once it has failed.
struct Predictor {
    process: Mutex<Option<Process>>,
    fault: Arc<OnceLock<Error>>,
}

impl Function for Predictor {
    fn eval(&self, points: &Batch) -> Bits {
        let mut slot = self.process.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(mut process) = slot.take() {
            process.send(as_lines(points));
            match (0..points.len()).map(|_| answer(&mut process)).collect() {
                Ok(labels) => {
                    *slot = Some(process);
                    return labels;
                }
                Err(fault) => _ = self.fault.set(fault),
            }
        }
        Bits::zeros(points.len())
    }
}

/// Surplus answers would have shifted the others, so they are looked for at the end.
impl Drop for Predictor {
    fn drop(&mut self) {
        let process = self.process.get_mut().unwrap_or_else(PoisonError::into_inner).take();
        if let Some(Err(fault)) = process.map(Process::finish) {
            _ = self.fault.set(fault);
        }
    }
}
