//! Which rows to review.

use hardcase_core::Seed;
use rand::RngExt;
use rand_distr::Exp1;

use super::{NoiseEstimate, Pick, Review};

/// The least standard deviation that any row is assumed to have: that of a 4% chance of being wrong.
/// Errors may hide among rows that look safe, and the interval must allow for those that it did not
/// meet. Of 0.1, 0.15 and 0.2, the last gave the narrowest intervals.
const LEAST_DEVIATION: f32 = 0.2;

impl NoiseEstimate {
    /// Draws `count` rows that are not among the `earlier` picks, or all that are left.
    ///
    /// Each draw takes a row with a chance in proportion to the standard deviation of its being wrong,
    /// which is Neyman's allocation. More rows from the same `seed` extend fewer.
    pub fn picks(&self, earlier: &Review, count: usize, seed: Seed) -> Vec<Pick> {
        let deviation = |row: usize| {
            let chance = match self.measured {
                Some(_) => self.doubts[row].probability_wrong,
                None => self.evidence[row].mean(),
            } as f32;
            (chance * (1.0 - chance)).sqrt().max(LEAST_DEVIATION)
        };
        let mut is_left = vec![true; self.evidence.len()];
        earlier.picks.iter().flatten().for_each(|pick| is_left[pick.row] = false);
        let count = count.min(is_left.len() - earlier.picks.len());

        // Rows that wait for exponential times, at these rates, arrive in the order of such draws.
        let mut rng = seed.child(earlier.picks.len() as u64).rng();
        let mut rates = 0.0;
        let mut arrival = |row: usize| {
            let rate = deviation(row);
            rates += f64::from(rate);
            ((rng.sample::<f32, _>(Exp1) / rate).to_bits(), row as u32)
        };
        let mut arrivals =
            Vec::from_iter((0..is_left.len()).filter(|&row| is_left[row]).map(&mut arrival));
        let left = arrivals.len();
        if count < left {
            arrivals.select_nth_unstable(count);
            arrivals.truncate(count);
        }
        arrivals.sort_unstable();
        let pick = |(at, (_, row)): (usize, (u32, u32))| {
            let rate = f64::from(deviation(row as usize));
            let weight = rates / rate / (left - at) as f64;
            rates -= rate;
            Pick { row: row as usize, weight: weight as f32 }
        };
        arrivals.into_iter().enumerate().map(pick).collect()
    }
}
