//! A packing of cores in one case of the proof, and how it is improved.
//!
//! Once no core is left among the rows with room, some vector is right on them all, and any further
//! core needs a row that it gets wrong. So a row's price is how often such vectors get it wrong.
//! Cores are taken out and found again among cheap rows, which frees the dear ones.

use std::sync::Arc;

use hardcase_core::argmax;
use rand::RngExt;
use rand_pcg::Pcg64;

use super::simplex::{Found, Simplex};
use crate::algebra::dot;
use crate::search::frame::Frame;

/// The rows for each dimension that the simplex method sees at once.
const POOL_PER_DIMENSION: usize = 12;
/// The share of a row's price that the latest vector decides.
const REPRICING: f32 = 0.03;
/// The core that is found again is the dearest of this many, drawn at random.
const DRAWS: usize = 4;
/// The margin from which a row is right whatever the rounding. A vector gives its pool at least 1.
const CLEAR: f64 = 1e-3;

/// A row of the frame, and whether it is taken as right or, negated, as wrong.
pub(super) type Literal = (u32, bool);

#[derive(Clone, Default)]
pub(super) struct Packing {
    /// What this case assumes.
    pub(super) assumed: Vec<Literal>,
    pub(super) cores: Vec<(Arc<[Literal]>, u64)>,
}

impl Packing {
    /// The errors that it proves.
    pub(super) fn bound(&self, frame: &Frame) -> u64 {
        let wrong = self.assumed.iter().filter(|(_, is_right)| !is_right);
        let assumed = wrong.map(|&(row, _)| frame.counts[row as usize]);
        assumed.chain(self.cores.iter().map(|&(_, amount)| amount)).sum()
    }

    /// What is left of it under one more assumption.
    pub(super) fn assuming(&self, (row, is_right): Literal) -> Self {
        let cores = self.cores.iter().filter(|(core, _)| !core.contains(&(row, !is_right)));
        Self {
            assumed: [&self.assumed[..], &[(row, is_right)]].concat(),
            cores: cores.cloned().collect(),
        }
    }
}

/// The room of a row that is decided, which any number of cores may share.
const BOUNDLESS: u64 = u64::MAX;

pub(super) struct Packer<'a> {
    frame: &'a Frame,
    pub(super) packing: Packing,
    pub(super) prices: Vec<f32>,
    /// The errors and the direction of the best vector that was met.
    pub(super) best: Option<(u64, Vec<f64>)>,
    room: Vec<u64>,
    is_right: Vec<bool>,
    bound: u64,
    /// The bound that ends the work.
    goal: u64,
    simplex: Simplex,
    rng: Pcg64,
}

impl<'a> Packer<'a> {
    pub(super) fn new(
        frame: &'a Frame,
        packing: Packing,
        prices: Vec<f32>,
        goal: u64,
        rng: Pcg64,
    ) -> Self {
        let mut room = frame.counts.clone();
        let mut is_right = vec![true; frame.rows()];
        for &(row, side) in &packing.assumed {
            (room[row as usize], is_right[row as usize]) = (BOUNDLESS, side);
        }
        let bound = packing.bound(frame);
        let mut packer = Self {
            frame,
            packing,
            prices,
            best: None,
            room,
            is_right,
            bound,
            goal,
            simplex: Simplex::default(),
            rng,
        };
        for (core, amount) in packer.packing.cores.clone() {
            packer.change_room(&core, |room| room - amount);
        }
        packer
    }

    pub(super) fn is_done(&self) -> bool {
        self.bound >= self.goal
    }

    fn change_room(&mut self, core: &[Literal], change: impl Fn(u64) -> u64) {
        for &(row, _) in core {
            let room = &mut self.room[row as usize];
            *room = if *room == BOUNDLESS { BOUNDLESS } else { change(*room) };
        }
    }

    /// Adds as much of a core as there is room for.
    pub(super) fn add(&mut self, core: Arc<[Literal]>) {
        let rooms = core.iter().map(|&(row, _)| self.room[row as usize]);
        let amount = rooms.fold(self.goal, u64::min);
        self.put(core, amount);
    }

    fn put(&mut self, core: Arc<[Literal]>, amount: u64) {
        self.change_room(&core, |room| room - amount);
        self.bound += amount;
        self.packing.cores.push((core, amount));
    }

    fn take(&mut self, at: usize) -> (Arc<[Literal]>, u64) {
        let (core, amount) = self.packing.cores.swap_remove(at);
        self.change_room(&core, |room| room + amount);
        self.bound -= amount;
        (core, amount)
    }

    fn price(&self, row: u32) -> f64 {
        if self.room[row as usize] == BOUNDLESS { 0.0 } else { self.prices[row as usize].into() }
    }

    fn signed_margin(&self, row: u32, w: &[f64]) -> f64 {
        let margin = dot(self.frame.row(row as usize), w);
        if self.is_right[row as usize] { margin } else { -margin }
    }

    /// A core among the `required` rows and the `others`, or a vector that is right on them all.
    ///
    /// The simplex method sees a sample of the others, and then those that its vector gets wrong.
    fn search(
        &mut self,
        required: &[u32],
        others: &[u32],
    ) -> Result<Arc<[Literal]>, Option<Vec<f64>>> {
        let size = POOL_PER_DIMENSION * self.frame.rank + 16;
        let mut pool = required.to_vec();
        if others.len() <= size {
            pool.extend(others);
        } else {
            // The others come in order of their margins, and the few that are near are as useful as the rest.
            let mut draw = || (self.rng.random::<f64>().powi(2) * others.len() as f64) as usize;
            pool.extend((0..size).map(|_| others[draw()]));
        }
        pool.retain(|&row| self.room[row as usize] > 0);
        for _ in 0..50 {
            // Jitter breaks the ties on which the method could cycle.
            let mut prices = Vec::from_iter(pool.iter().map(|&row| self.price(row)));
            prices.iter_mut().for_each(|price| *price += 1e-3 * self.rng.random::<f64>());
            let signed = |&row: &u32| {
                (self.frame.row(row as usize), if self.is_right[row as usize] { 1.0 } else { -1.0 })
            };
            let w = match self.simplex.solve(self.frame.rank, pool.iter().map(signed), &prices) {
                Found::Core(places) => {
                    let mut core = Vec::from_iter(
                        places.into_iter().map(|at| (pool[at], self.is_right[pool[at] as usize])),
                    );
                    core.sort_unstable();
                    core.dedup();
                    return Ok(core.into());
                }
                Found::Separator(w) => w,
                Found::Nothing => break,
            };
            let is_missed =
                |&&row: &&u32| self.room[row as usize] > 0 && self.signed_margin(row, &w) < CLEAR;
            let before = pool.len();
            pool.extend(others.iter().filter(is_missed).take(size / 2));
            if pool.len() == before {
                return Err(Some(w));
            }
        }
        Err(None)
    }

    /// Gives each of the `wrong` rows in turn a core with rows that are `right`, nearest first.
    pub(super) fn cover(
        &mut self,
        mut wrong: Vec<u32>,
        mut right: Vec<u32>,
        is_stopped: impl Fn() -> bool,
    ) {
        let mut unswept = 0;
        while let Some(&row) = wrong.last().filter(|_| !self.is_done() && !is_stopped()) {
            if self.room[row as usize] == 0 {
                wrong.pop();
                continue;
            }
            match self.search(&[row], &right) {
                Ok(core) => self.add(core),
                Err(Some(w)) => {
                    wrong.pop();
                    wrong.retain(|&row| self.signed_margin(row, &w) < CLEAR);
                }
                Err(None) => _ = wrong.pop(),
            }
            unswept += 1;
            if unswept * 1024 > right.len() {
                right.retain(|&row| self.room[row as usize] > 0);
                unswept = 0;
            }
        }
    }

    /// Adds cores until the rows with room have none, and gives the vector that shows it.
    /// `order` lists all rows, nearest to the boundary first.
    pub(super) fn fill(
        &mut self,
        required: &[u32],
        order: &[u32],
        is_stopped: &impl Fn() -> bool,
    ) -> Option<Vec<f64>> {
        let is_other = |row: &&u32| self.room[**row as usize] > 0 && !required.contains(row);
        let mut others = Vec::from_iter(order.iter().filter(is_other).copied());
        let mut unswept = 0;
        while !self.is_done() && !is_stopped() {
            match self.search(required, &others) {
                Ok(core) => self.add(core),
                Err(w) => return w,
            }
            unswept += 1;
            if unswept * 1024 > others.len() {
                others.retain(|&row| self.room[row as usize] > 0);
                unswept = 0;
            }
        }
        None
    }

    /// Finds one core again, `steps` times.
    pub(super) fn improve(&mut self, steps: usize, order: &[u32], is_stopped: &impl Fn() -> bool) {
        let assumed = Vec::from_iter(self.packing.assumed.iter().map(|&(row, _)| row));
        let mut separator = self.fill(&assumed, order, is_stopped);
        for _ in 0..steps {
            if let Some(w) = separator {
                self.reprice(w);
            }
            if self.is_done() || is_stopped() || self.packing.cores.is_empty() {
                return;
            }
            let (before, cores) = (self.bound, self.packing.cores.len());
            let draws = [(); DRAWS].map(|()| self.rng.random_range(0..cores));
            let price = |at: usize| {
                self.packing.cores[at].0.iter().map(|&(row, _)| self.price(row)).sum::<f64>()
            };
            let (core, amount) = self.take(draws[argmax(draws.map(price))]);
            let mut required = assumed.clone();
            required.extend(core.iter().map(|&(row, _)| row));
            required.sort_unstable();
            required.dedup();
            separator = self.fill(&required, order, is_stopped);
            if self.bound < before {
                while self.packing.cores.len() >= cores {
                    self.take(cores - 1);
                }
                self.put(core, amount);
            }
        }
    }

    fn reprice(&mut self, w: Vec<f64>) {
        let mut errors = 0;
        for (row, margin) in self.frame.margins(&w).into_iter().enumerate() {
            let is_wrong = margin < CLEAR;
            errors += u64::from(is_wrong) * self.frame.counts[row];
            self.prices[row] += REPRICING * (f32::from(is_wrong) + 1e-9 - self.prices[row]);
        }
        if self.best.as_ref().is_none_or(|(best, _)| errors < *best) {
            self.best = Some((errors, w));
        }
    }
}
