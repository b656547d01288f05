mod boosting;
mod cost;
mod features;
mod filter;
mod juntas;
mod learners;
mod refutation;
mod setup;
mod simulation;
mod sq_dimension;
mod sq_refutation;
mod unsound;
mod weak_learning;

use crate::experiment::Claim;

pub(super) const CLAIMS: &[Claim] = &[
    filter::CLAIM,
    refutation::CLAIM,
    unsound::CLAIM,
    boosting::CLAIM,
    features::CLAIM,
    juntas::CLAIM,
    cost::CLAIM,
    learners::CLAIM,
    simulation::CLAIM,
    sq_refutation::CLAIM,
    weak_learning::CLAIM,
    sq_dimension::CLAIM,
];
