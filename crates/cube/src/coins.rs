//! Coins tossed 64 at a time.

use hardcase_core::Probability;
use rand::Rng;

/// 64 independent coins that show 1 with probability exactly `p`.
///
/// Each lane compares a uniform number with p, one binary digit at a time, and is decided at the
/// first digit that differs. That takes about eight random words, and one for a fair coin.
pub(crate) fn toss(p: Probability, rng: &mut (impl Rng + ?Sized)) -> u64 {
    if p.get() == 1.0 {
        return !0;
    }
    let mut digits = p.get();
    let mut undecided = !0;
    let mut below = 0;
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
