mod any_marginal;
mod combs;
mod correlation;
mod error;
mod gap;
mod guessing;
mod low_degree;
mod optimal;
mod pancakes;
mod polynomials;
mod projection;
mod shared;
mod testing;
mod two_labels;
mod wall;

use crate::experiment::{Claim, Evidence};

pub(super) const CLAIMS: &[(Claim, Evidence)] = &[
    (error::CLAIM, Evidence::ProvedSizes),
    (combs::CLAIM, Evidence::ProvedSizes),
    (projection::CLAIM, Evidence::ProvedSizes),
    (polynomials::CLAIM, Evidence::ProvedSizes),
    (correlation::CLAIM, Evidence::ProvedSizes),
    (testing::CLAIM, Evidence::ProvedSizes),
    (optimal::CLAIM, Evidence::Formula),
    (guessing::CLAIM, Evidence::Formula),
    (low_degree::CLAIM, Evidence::Formula),
    (gap::CLAIM, Evidence::CalibratedSizes),
    (two_labels::CLAIM, Evidence::CalibratedSizes),
    (any_marginal::CLAIM, Evidence::CalibratedSizes),
    (pancakes::CLAIM, Evidence::CalibratedSizes),
    (wall::CLAIM, Evidence::CalibratedSizes),
];
