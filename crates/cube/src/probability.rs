//! Checked probabilities, and coins tossed 64 at a time.

use rand::Rng;

use crate::{Error, Result};

/// A number in [0, 1].
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Probability(f64);

impl Probability {
    /// Never.
    pub const ZERO: Self = Self(0.0);
    /// A fair coin.
    pub const HALF: Self = Self(0.5);

    /// Checks that `value` lies in [0, 1].
    pub fn new(value: f64) -> Result<Self> {
        if (0.0..=1.0).contains(&value) {
            Ok(Self(value))
        } else {
            Err(Error::NotAProbability(value))
        }
    }

    /// The number itself.
    pub const fn get(self) -> f64 {
        self.0
    }

    /// 64 independent coins that show 1 with exactly this probability.
    ///
    /// Each lane compares a uniform number with p, one binary digit at a time, and is decided at the
    /// first digit that differs. That takes about eight random words, and one for a fair coin.
    pub(crate) fn toss(self, rng: &mut (impl Rng + ?Sized)) -> u64 {
        if self.0 == 1.0 {
            return !0;
        }
        let (mut digits, mut undecided, mut below) = (self.0, !0, 0);
        while undecided != 0 && digits > 0.0 {
            let differs = undecided & rng.next_u64();
            undecided ^= differs;
            digits *= 2.0;
            if digits >= 1.0 {
                digits -= 1.0;
                below |= differs;
            }
        }
        below
    }
}
