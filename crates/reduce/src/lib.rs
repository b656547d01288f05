#![doc = include_str!("../README.md")]

mod audit;
mod boost;
mod correlation_test;
mod features;
mod filter;
mod parameter;
mod statistical;

use hardcase_query::ExampleOracle;
use hardcase_query::cube::Sample;

pub use hardcase_query as query;
pub use hardcase_query::cube;

pub use audit::{
    Audit, AuditClass, AuditInstance, AuditReport, AuditRun, AuditScore, AuditTrial, AuditVerdict,
    InstanceKind, InstanceRuns, Planting, Turn,
};
pub use boost::{BoostCost, Boosted, Ensemble, LearnByRefuting};
pub use correlation_test::TestByLearning;
pub use features::{LearnJunta, LearnNoisyParity, SelectFeature, rerandomise};
pub use filter::{
    Calibration, Filtered, FilteredLaw, LabelledLaw, Reason, Refutation, RefuteByFiltering,
    concentration_radius,
};
use parameter::{check_alpha, check_noise_rate};
pub use statistical::{
    ParityAdversary, RefuteBySimulating, Rounded, SimulatedMqSq, SqAdversary, SqBound, SqRefuter,
    SqWitness, WeakLearnByRefuting, mq_sq_lower_bound, simulation_radius, sq_lower_bound,
};

/// Labelled examples on the cube: all the access that the learners made here get.
pub type ExampleSource<'a> = &'a mut dyn ExampleOracle<Sample = Sample>;
