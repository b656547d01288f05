mod boosting;
mod classes;
mod cost;
mod features;
mod filter;
mod halfspaces;
mod juntas;
mod learners;
mod refutation;
mod semi_agnostic;
mod setup;
mod simulation;
mod sq_dimension;
mod sq_refutation;
mod unsound;
mod weak_learning;

use crate::experiment::{Claim, Evidence};

pub(super) const CLAIMS: &[(Claim, Evidence)] = &[
    (filter::CLAIM, Evidence::ProvedSizes),
    (refutation::CLAIM, Evidence::ProvedSizes),
    (unsound::CLAIM, Evidence::CalibratedSizes),
    (boosting::CLAIM, Evidence::CalibratedSizes),
    (features::CLAIM, Evidence::CalibratedSizes),
    (juntas::CLAIM, Evidence::CalibratedSizes),
    (cost::CLAIM, Evidence::CalibratedSizes),
    (semi_agnostic::CLAIM, Evidence::ProvedSizes),
    (classes::CLAIM, Evidence::CalibratedSizes),
    (halfspaces::CLAIM, Evidence::CalibratedSizes),
    (learners::CLAIM, Evidence::CalibratedSizes),
    (simulation::CLAIM, Evidence::ProvedSizes),
    (sq_refutation::CLAIM, Evidence::ProvedSizes),
    (weak_learning::CLAIM, Evidence::ProvedSizes),
    (sq_dimension::CLAIM, Evidence::ProvedSizes),
];
