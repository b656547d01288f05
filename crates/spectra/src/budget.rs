//! How many queries a black box may be asked, and whether its cube is enumerated.

use hardcase_core::{Error, Result};

/// How many queries a black box may be asked, and how freely.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// The most queries, unless the cube is enumerated.
    pub queries: usize,
    /// The most queries of an enumeration, with those that check that the answers repeat.
    pub enumerated: usize,
    /// Whether the box may answer one point in two ways. A program may, and a circuit cannot.
    pub may_be_random: bool,
    /// The fewest fresh points on which a recovered spectrum is checked, as far as `queries` allows.
    pub checks: usize,
}

impl Budget {
    /// The most variables that are enumerated. Their spectrum takes 256 MiB.
    pub const MAX_ENUMERATED: usize = 26;
    /// The most variables that are analysed by queries.
    pub const MAX_VARIABLES: usize = 1 << 16;
    /// The fewest and the most points that are asked twice, to check that the answers repeat. If a tenth
    /// of the answers are flipped at random, 16 points miss that one time in 24.
    const LEAST_REPEATED: usize = 16;
    const MOST_REPEATED: usize = 256;

    /// For a black box whose every query counts, such as a program. The default `limit` is 2²⁰,
    /// and an enumeration may then add its check that the answers repeat.
    pub fn frugal(limit: Option<usize>) -> Self {
        Self::of_black_box(limit, 1 << 20)
    }

    /// For a black box that answers with numbers, such as a fitted model. The default `limit` is
    /// 2¹⁶, and an enumeration may then add its check that the answers repeat.
    pub fn real(limit: Option<usize>) -> Self {
        Self::of_black_box(limit, 1 << 16)
    }

    fn of_black_box(limit: Option<usize>, default: usize) -> Self {
        Self {
            queries: limit.unwrap_or(default),
            enumerated: limit.unwrap_or(default + 2 * Self::MOST_REPEATED),
            may_be_random: true,
            checks: 0,
        }
    }

    /// For a circuit of about `size` gates and inputs, whose results can be checked at length.
    ///
    /// The default `limit` is a few seconds' work: up to 2²⁴ queries, or 2²⁶ to enumerate.
    pub fn ample(size: usize, limit: Option<usize>) -> Self {
        let affordable =
            |work: u64, most| (work / size.max(1) as u64).clamp(1 << 18, most) as usize;
        let queries = limit.unwrap_or(affordable(1 << 37, 1 << 24));
        let enumerated = limit.unwrap_or(affordable(1 << 39, 1 << Self::MAX_ENUMERATED));
        Self { queries, enumerated, may_be_random: false, checks: (queries / 64).min(1 << 18) }
    }

    /// Whether the whole cube of `dim` variables is within the budget.
    pub fn enumerates(self, dim: usize) -> bool {
        dim <= Self::MAX_ENUMERATED && 1 << dim <= self.enumerated
    }

    /// Whether the cube fits, but leaves too little to check that answers which may be random repeat.
    pub fn enumerates_unchecked(self, dim: usize) -> bool {
        self.may_be_random && self.enumerates(dim) && self.repeated(dim) < Self::LEAST_REPEATED
    }

    /// How many points are asked twice before the cube is enumerated: an eighth of it, within the
    /// limits above and what the budget has to spare.
    pub(crate) fn repeated(self, dim: usize) -> usize {
        let cube = 1usize << dim;
        let wanted = (cube / 8).clamp(Self::LEAST_REPEATED, Self::MOST_REPEATED);
        if self.may_be_random { wanted.min((self.enumerated - cube) / 2) } else { 0 }
    }

    /// The most queries that an analysis of `dim` variables asks, if the answers repeat.
    pub fn most_queries(self, dim: usize) -> usize {
        if self.enumerates(dim) { (1 << dim) + 2 * self.repeated(dim) } else { self.queries }
    }

    /// This budget, for a function that answers with numbers. Such a function is enumerated only if
    /// there is room to check that its answers repeat.
    pub(crate) fn for_real(self, dim: usize) -> Self {
        let budget = Self { may_be_random: true, ..self };
        if budget.enumerates_unchecked(dim) { Self { enumerated: 0, ..budget } } else { budget }
    }

    /// Refuses a budget that is too small to estimate anything, or too many variables.
    pub(crate) fn check(self, dim: usize) -> Result<()> {
        if self.queries < 256 {
            let queries = self.queries;
            return Err(Error::parameter(format!(
                "a budget of {queries} queries is too small: give at least 256"
            )));
        }
        if dim > Self::MAX_VARIABLES {
            let most = Self::MAX_VARIABLES;
            return Err(Error::limit(format!(
                "the function has {dim} inputs, and the limit is {most}"
            )));
        }
        Ok(())
    }
}
