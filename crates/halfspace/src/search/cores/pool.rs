//! The rows that one case has left, and the search for a core among them.

use hardcase_core::Seed;
use rand::RngExt;
use rand_pcg::Pcg64;

use super::packing::{Conflict, Literal};
use super::simplex::{self, Found};
use crate::algebra::dot;
use crate::search::frame::Frame;

/// The rows for each dimension that the simplex method sees at first.
const ROWS_PER_DIMENSION: usize = 8;
/// The most times that rows are added to those.
const MAX_ROUNDS: usize = 50;
/// The margin from which a row is right whatever the rounding. A separator gives the rows that it
/// was made for at least 1.
pub(super) const CLEAR: f64 = 1e-3;
/// The room of a row that is decided, which any number of cores may share.
const BOUNDLESS: u64 = u64::MAX;

pub(super) struct Pool<'a> {
    pub(super) frame: &'a Frame,
    /// The observations of each row that are in no core.
    room: Vec<u64>,
    signs: Vec<f64>,
    tableau: Vec<f64>,
    pub(super) rng: Pcg64,
}

impl<'a> Pool<'a> {
    pub(super) fn new(frame: &'a Frame, assumed: &[Literal], seed: Seed) -> Self {
        let (mut room, mut signs) = (frame.counts.clone(), vec![1.0; frame.rows()]);
        for &(row, is_right) in assumed {
            room[row as usize] = BOUNDLESS;
            signs[row as usize] = if is_right { 1.0 } else { -1.0 };
        }
        Self { frame, room, signs, tableau: Vec::new(), rng: seed.rng() }
    }

    pub(super) fn room(&self, row: u32) -> u64 {
        self.room[row as usize]
    }

    pub(super) fn change_room(&mut self, core: &[Literal], change: impl Fn(u64) -> u64) {
        for &(row, _) in core {
            let room = &mut self.room[row as usize];
            *room = if *room == BOUNDLESS { BOUNDLESS } else { change(*room) };
        }
    }

    pub(super) fn price(&self, row: u32, prices: &[f32]) -> f64 {
        if self.room(row) == BOUNDLESS { 0.0 } else { prices[row as usize].into() }
    }

    pub(super) fn misses(&self, w: &[f64], row: u32) -> bool {
        self.signs[row as usize] * dot(self.frame.row(row as usize), w) < CLEAR
    }

    /// A cheap core among those of the `required` rows and the `others` that have room, or else a
    /// vector that is right on them all. Rounding may leave it with neither.
    ///
    /// The simplex method sees a sample of the others, and then those that its vector gets wrong.
    /// They come nearest to the boundary first, and the sample leans that way.
    pub(super) fn search(
        &mut self,
        required: &[u32],
        others: &[u32],
        prices: &[f32],
    ) -> Result<Conflict, Option<Vec<f64>>> {
        let (size, mut rows) = (ROWS_PER_DIMENSION * self.frame.rank + 32, required.to_vec());
        if others.len() <= size {
            rows.extend(others);
        } else {
            let mut draw = || (self.rng.random::<f64>().powi(2) * others.len() as f64) as usize;
            rows.extend((0..size).map(|_| others[draw()]));
        }
        rows.retain(|&row| self.room(row) > 0);
        for _ in 0..MAX_ROUNDS {
            let mut prices = Vec::from_iter(rows.iter().map(|&row| self.price(row, prices)));
            // Jitter breaks the ties on which the method could cycle.
            prices.iter_mut().for_each(|price| *price += 1e-3 * self.rng.random::<f64>());
            let signed = |&row: &u32| (self.frame.row(row as usize), self.signs[row as usize]);
            let w = match simplex::solve(
                self.frame.rank,
                rows.iter().map(signed),
                &prices,
                &mut self.tableau,
            ) {
                Found::Core(places) => {
                    let literal = |at: usize| (rows[at], self.signs[rows[at] as usize] > 0.0);
                    let mut core = Vec::from_iter(places.into_iter().map(literal));
                    core.sort_unstable();
                    core.dedup();
                    return Ok(core.into());
                }
                Found::Separator(w) => w,
                Found::Nothing => break,
            };
            let before = rows.len();
            rows.extend(
                others
                    .iter()
                    .filter(|&&row| self.room(row) > 0 && self.misses(&w, row))
                    .take(size / 2),
            );
            if rows.len() == before {
                return Err(Some(w));
            }
        }
        Err(None)
    }

    /// Drops the `rows` that have no room, once in a while, so that a long list costs little.
    pub(super) fn sweep(&self, rows: &mut Vec<u32>, cores: usize) {
        if cores.is_multiple_of(rows.len() / 1024 + 1) {
            rows.retain(|&row| self.room(row) > 0);
        }
    }
}
