mod combs;
mod correlation;
mod error;
mod gap;
mod guessing;
mod low_degree;
mod optimal;
mod polynomials;
mod projection;
mod shared;
mod testing;
mod wall;

use crate::experiment::Claim;

pub(super) const CLAIMS: &[Claim] = &[
    error::CLAIM,
    combs::CLAIM,
    projection::CLAIM,
    polynomials::CLAIM,
    correlation::CLAIM,
    testing::CLAIM,
    optimal::CLAIM,
    guessing::CLAIM,
    low_degree::CLAIM,
    gap::CLAIM,
    wall::CLAIM,
];
