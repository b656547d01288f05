//! How a packing is made and improved.
//!
//! Once no core is left among the rows with room, some vector is right on them all, and any further
//! core needs a row that it gets wrong. So a row's price is how often such vectors get it wrong.
//! Cores are taken out and found again among cheap rows, which frees the dear ones.

use hardcase_core::{Seed, argmax};
use rand::RngExt;

use super::packing::{Conflict, Packing};
use super::pool::{CLEAR, Pool};
use crate::search::frame::Frame;
use crate::search::standing::Standing;

/// The share of a row's price that the latest vector decides.
const REPRICING: f32 = 0.03;
/// The core that is found again is the dearest of this many, drawn at random.
const DRAWS: usize = 4;

/// The errors of a direction in the frame, and that direction.
pub(super) type Vector = (u64, Vec<f64>);

pub(super) struct Packer<'a> {
    pub(super) packing: Packing,
    pub(super) prices: Vec<f32>,
    /// The best vector that was met.
    pub(super) best: Option<Vector>,
    pool: Pool<'a>,
    bound: u64,
    standing: &'a Standing<'a>,
}

impl<'a> Packer<'a> {
    pub(super) fn new(
        frame: &'a Frame,
        packing: Packing,
        prices: Vec<f32>,
        standing: &'a Standing,
        seed: Seed,
    ) -> Self {
        let mut pool = Pool::new(frame, &packing.assumed, seed);
        for (core, amount) in &packing.cores {
            pool.change_room(core, |room| room - amount);
        }
        Self { bound: packing.bound(frame), packing, prices, best: None, pool, standing }
    }

    fn is_done(&self) -> bool {
        self.bound >= self.standing.goal() || self.standing.is_stopped()
    }

    /// Adds as much of a core as there is room for. One of assumptions alone closes its case.
    fn add(&mut self, core: Conflict) {
        let amount =
            core.iter().map(|&(row, _)| self.pool.room(row)).fold(self.standing.goal(), u64::min);
        self.put(core, amount);
    }

    fn put(&mut self, core: Conflict, amount: u64) {
        self.pool.change_room(&core, |room| room - amount);
        self.bound += amount;
        self.packing.cores.push((core, amount));
    }

    fn take(&mut self, at: usize) -> (Conflict, u64) {
        let (core, amount) = self.packing.cores.swap_remove(at);
        self.pool.change_room(&core, |room| room + amount);
        self.bound -= amount;
        (core, amount)
    }

    /// Gives each of the `wrong` rows, from the last, cores with rows that are `right`.
    pub(super) fn cover(&mut self, mut wrong: Vec<u32>, mut right: Vec<u32>) {
        while let Some(row) = wrong.pop().filter(|_| !self.is_done()) {
            match self.pool.search(&[row], &right, &self.prices) {
                Ok(core) => {
                    self.add(core);
                    self.pool.sweep(&mut right, self.packing.cores.len());
                    wrong.extend((self.pool.room(row) > 0).then_some(row));
                }
                // No row that this vector gets right can have a core either.
                Err(Some(w)) => wrong.retain(|&row| self.pool.misses(&w, row)),
                Err(None) => {}
            }
        }
    }

    /// Adds cores until the rows with room have none, and gives the vector that shows it.
    fn fill(&mut self, required: &[u32], order: &[u32]) -> Option<Vec<f64>> {
        let is_other = |row: &u32| self.pool.room(*row) > 0 && !required.contains(row);
        let mut others = Vec::from_iter(order.iter().copied().filter(is_other));
        while !self.is_done() {
            match self.pool.search(required, &others, &self.prices) {
                Ok(core) => self.add(core),
                Err(separator) => return separator,
            }
            self.pool.sweep(&mut others, self.packing.cores.len());
        }
        None
    }

    /// Fills the packing, and then finds one core again, `steps` times. `order` lists all rows.
    pub(super) fn improve(&mut self, steps: usize, order: &[u32]) {
        let assumed = Vec::from_iter(self.packing.assumed.iter().map(|&(row, _)| row));
        let separator = self.fill(&assumed, order);
        self.reprice(separator);
        for _ in 0..steps {
            let (before, cores) = (self.bound, self.packing.cores.len());
            if cores == 0 || self.is_done() {
                return;
            }
            let draws = [(); DRAWS].map(|()| self.pool.rng.random_range(0..cores));
            let price = |at: usize| -> f64 {
                self.packing.cores[at]
                    .0
                    .iter()
                    .map(|&(row, _)| self.pool.price(row, &self.prices))
                    .sum()
            };
            let (core, amount) = self.take(draws[argmax(draws.map(price))]);
            let freed = core.iter().map(|&(row, _)| row).filter(|row| !assumed.contains(row));
            let separator = self.fill(&Vec::from_iter(assumed.iter().copied().chain(freed)), order);
            self.reprice(separator);
            if self.bound < before {
                while self.packing.cores.len() >= cores {
                    self.take(cores - 1);
                }
                self.put(core, amount);
            }
        }
    }

    fn reprice(&mut self, separator: Option<Vec<f64>>) {
        let (Some(w), frame) = (separator, self.pool.frame) else { return };
        let mut errors = 0;
        for ((margin, price), count) in
            frame.margins(&w).into_iter().zip(&mut self.prices).zip(&frame.counts)
        {
            errors += u64::from(margin < CLEAR) * count;
            // The floor keeps prices from becoming subnormal, which is slow.
            *price += REPRICING * (f32::from(margin < CLEAR) + 1e-9 - *price);
        }
        if self.best.as_ref().is_none_or(|best| errors < best.0) {
            self.best = Some((errors, w));
        }
    }
}
