//! The learners that `--learner` names, and the classes that `--class` does.

use anyhow::{Result, ensure};
use hardcase_cube::{Batch, Class, Sample, Seed};
use hardcase_learn::testable::{Guess, IncompleteCheck, MomentTester, QueryFirst, UnsoundNaive};
use hardcase_learn::{Erm, Search};
use hardcase_query::{Promise, TestableLearner, Tolerance};
use hardcase_reduce::Concepts;

use crate::report::remark;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum BuiltIn {
    /// Searches the whole class
    Erm,
    /// Guesses by queries, checks on examples, and searches if the check fails
    QueryFirst,
    /// Tests low moments, then learns a conjunction by L1 regression
    MomentTester,
    /// Unsound: tests uniformity, then trusts influences
    NaiveInfluence,
    /// Unsound: tests uniformity, then trusts Kushilevitz–Mansour
    NaiveFourier,
    /// Incomplete: guesses by queries, checks on examples, and rejects if the check fails
    CheckOrReject,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Kind {
    Parity,
    Junta,
    Tree,
    Conjunction,
}

impl Kind {
    pub(super) fn of_size(self, k: usize) -> Concepts {
        match self {
            Self::Parity => Class::parity(k).into(),
            Self::Junta => Class::junta(k).into(),
            Self::Tree => Class::tree(k).into(),
            Self::Conjunction => Concepts::Conjunctions(k),
        }
    }
}

/// A value as the user types it.
pub(super) fn name(value: impl clap::ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}

/// The class, number of variables and ε that a learner is audited at, unless the user says otherwise.
pub(super) fn defaults(learner: Option<BuiltIn>) -> (Kind, usize, f64) {
    match learner {
        Some(BuiltIn::MomentTester) => (Kind::Conjunction, 8, 0.15),
        Some(BuiltIn::NaiveInfluence) => (Kind::Junta, 40, 0.1),
        _ => (Kind::Parity, 40, 0.1),
    }
}

impl BuiltIn {
    pub(super) fn build(
        self,
        concepts: Concepts,
        inputs: usize,
        promise: Promise,
    ) -> Result<Box<dyn TestableLearner>> {
        let class = match concepts {
            Concepts::Class(class) => class,
            Concepts::Conjunctions(width) => Class::junta(width),
        };
        let (epsilon, delta) = (promise.epsilon(), promise.delta());
        if matches!(self, Self::Erm | Self::QueryFirst) {
            check_search(class, inputs, Erm::new(class, epsilon, delta).cost(inputs).examples)?;
        }
        Ok(match self {
            Self::Erm => Box::new(Erm::new(class, epsilon, delta)),
            Self::QueryFirst => Box::new(QueryFirst::new(class, epsilon, delta)?),
            Self::MomentTester => Box::new(MomentTester::new(epsilon, delta)?),
            Self::NaiveInfluence => {
                Box::new(UnsoundNaive::new(Guess::influences(class.k)?, promise))
            }
            Self::NaiveFourier => {
                Box::new(UnsoundNaive::new(Guess::fourier(Tolerance::new(0.25)?)?, promise))
            }
            Self::CheckOrReject => {
                Box::new(IncompleteCheck::new(Guess::for_class(class)?, promise))
            }
        })
    }
}

/// Refuses a search that is too long to repeat hundreds of times, and announces a slow one.
fn check_search(class: Class, inputs: usize, examples: usize) -> Result<()> {
    let points = Batch::uniform(inputs, examples.min(1 << 14), &mut Seed::default().rng());
    let scale = examples as f64 / points.len() as f64;
    let seconds =
        Search::new(class).estimate(&Sample::labelled_by(points, &false).into())?.as_secs_f64()
            * scale;
    ensure!(
        seconds <= 30.0,
        "one search for the best {class} would take about {seconds:.0} s, and an audit's limit is \
         30 s: lower -k or --inputs, or raise --epsilon"
    );
    if seconds > 0.05 {
        remark(format_args!("Each run may search for about {seconds:.2} s on one core"));
    }
    Ok(())
}
