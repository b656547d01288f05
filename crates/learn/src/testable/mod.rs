//! Testable learners (TLQ Definition 2.5): those that keep their promise, and some that look as if
//! they might.
//!
//! | Learner | Sound | Complete |
//! |---|---|---|
//! | [`Erm`](crate::Erm), [`QueryFirst`], [`MomentTester`], [`SampledParityLearner`], [`StatisticalParityLearner`] | yes | yes |
//! | [`UnsoundNaive`] | **no** | yes |
//! | [`IncompleteCheck`] | yes | **no** |

mod flawed;
mod guess;
mod moment_tester;
mod moments;
mod query_first;
mod regression;
mod sampled_parity;
mod statistical;

pub use flawed::{IncompleteCheck, UnsoundNaive};
pub use guess::Guess;
pub use moment_tester::MomentTester;
pub use query_first::QueryFirst;
pub use sampled_parity::SampledParityLearner;
pub use statistical::StatisticalParityLearner;
