#![doc = include_str!("../README.md")]

mod attack;
mod bases;
mod certificate;
mod combs;
mod correlation;
mod data_set;
mod direction;
mod distribution;
mod error;
mod family;
mod instance;
mod lanes;
mod oracle;
mod polynomials;
mod quadrature;
mod rule;
mod sampler;
mod score;
mod sphere;
mod steps;
mod summary;
mod wide;

pub use hardcase_noise as noise;
pub use hardcase_query as query;
pub use hardcase_query::cube::Seed;

pub use attack::{CombLearner, FirstMoment, Peak, Periodogram};
pub use bases::{Bases, Draw, Integrable};
pub use certificate::Certificate;
pub use combs::Combs;
pub use correlation::Correlation;
pub use data_set::{DataSet, Split, Variant};
pub use direction::Packing;
pub use distribution::HiddenDirection;
pub use error::{Error, Result};
pub use family::{Family, Projection};
pub use instance::{Instance, Preset};
pub use oracle::{ExampleStream, Examples, SampledStat, Stat};
pub use polynomials::{LiftedClassifier, Polynomials};
pub use rule::IntervalRule;
pub use sampler::LabelledPoints;
pub use score::Score;
pub use steps::{Steps, TestFunction};
pub use summary::{Caution, Summary, sampling_tolerance};
pub use wide::Wide;
