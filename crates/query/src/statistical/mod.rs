//! Statistical queries on the cube: the SQ oracle (TLQ Definition 4.2) and the MQ-SQ oracle (4.1).
//!
//! | | SQ | MQ-SQ |
//! |---|---|---|
//! | From samples, for any test function | [`SampledSq`] | [`SampledMqSq`] |
//! | Exact: by Fourier algebra in any dimension, else by enumeration | [`ExactSq`] | [`ExactMqSq`] |
//! | Wrong by the whole tolerance | [`Adversarial`] | [`Adversarial`] |
//! | Counted | [`Metered`](crate::Metered) | [`MqSqMeter`] |
//!
//! ```
//! use hardcase_query::cube::{Bits, Conjunction};
//! use hardcase_query::statistical::*;
//! use hardcase_query::Tolerance;
//!
//! // The influence of x₇ on x₇ ∧ x₉₀₀ is 2·E[f(x)] − 2·E[f(x)·f(x ⊕ e₇)].
//! let target = Conjunction::new([(7, true), (900, true)]);
//! let mut oracle = ExactMqSq::new(Distribution::uniform(1000), target);
//! let (uniform, one) = (Distribution::uniform(1000), Test::Constant(1.0));
//! let flip = Permutation::shift(Bits::from_ones(1000, [7]))?;
//! let queries = [MqSq::ChosenLabel(&uniform, &one), MqSq::ChosenPair(&uniform, &one, &flip)];
//! let answers = oracle.answer(&queries, Tolerance::new(0.01)?)?;
//! assert_eq!(2.0 * (answers[0] - answers[1]), 0.5);
//! # Ok::<(), hardcase_query::Error>(())
//! ```

mod adversarial;
mod distribution;
mod exact;
mod meter;
mod mq_sq;
mod sampled;
mod test;

pub use adversarial::{Adversarial, Push};
pub use distribution::Distribution;
pub use exact::{ExactMqSq, ExactSq};
pub use meter::{MqSqCost, MqSqMeter};
pub use mq_sq::{MqSq, MqSqLearner, MqSqOracle, Permutation};
pub use sampled::{SampledMqSq, SampledSq};
pub use test::{Sq, Test};
