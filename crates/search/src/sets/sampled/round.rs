//! One round: list the sets of each side, and join the two lists on a few random rows.

use std::cmp::Ordering;

use fearless_simd::{Level, dispatch, prelude::*, u64x8};
use fearless_simd_macros::simd;
use hardcase_cube::{Batch, Parity, Sample, Seed};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::plan::{Plan, SCREEN_ROWS, Work};
use crate::sets::subsets::{binomial, unrank};

/// The join compares this many sets of each side at a time.
const BLOCK: usize = 8;

/// A set of variables, with the errors of its parity or of the negation, whichever are fewer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Found {
    pub(crate) errors: usize,
    pub(crate) parity: Parity,
}

/// The order of the exhaustive search: by errors, then size, then colexicographically.
impl Ord for Found {
    fn cmp(&self, other: &Self) -> Ordering {
        let [mine, theirs] = [self, other].map(|found| found.parity.variables());
        let by_rank = || mine.iter().rev().cmp(theirs.iter().rev());
        (self.errors, mine.len()).cmp(&(other.errors, theirs.len())).then_with(by_rank)
    }
}

impl PartialOrd for Found {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Where a round gives up, on a table whose sets crowd together.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub(crate) load: f64,
    pub(crate) recounts: f64,
}

/// A round that ran to its end.
pub(crate) struct Round {
    pub(crate) best: Option<Found>,
    pub(crate) work: Work,
    /// The squares of the buckets' lengths, added up over both lists. It is at least twice the
    /// matches, and does not depend on the labels.
    pub(crate) load: f64,
}

/// The memory of a round, which the next one reuses.
#[derive(Default)]
pub(crate) struct Scratch {
    keys: Vec<u32>,
    screens: Vec<u64>,
    lists: [List; 2],
}

/// The sets of one side, sorted by key.
#[derive(Default)]
struct List {
    /// Bucket i is `starts[i]..starts[i + 1]`.
    starts: Vec<u32>,
    /// Each set's values on the screen, and then a block of padding.
    screens: Vec<u64>,
    /// Each set's place in the order by size and then by rank.
    places: Vec<u32>,
}

/// A column, or a sum of columns, on the rows of one round.
#[derive(Clone, Copy, Default)]
struct Sketch {
    key: u32,
    screen: u64,
}

/// A sample, laid out for rounds.
pub(crate) struct Sampler<'a> {
    sample: &'a Sample,
    /// The points one after another, each with its label as one more variable.
    rows: Vec<u64>,
    instruction_set: Level,
}

impl<'a> Sampler<'a> {
    /// It needs at least one row.
    pub(crate) fn new(sample: &'a Sample, instruction_set: Level) -> Self {
        let columns = (0..sample.dim()).map(|i| sample.points().column(i));
        let labelled = Batch::from_columns(sample.len(), columns.chain([sample.labels().clone()]));
        Self { sample, rows: labelled.to_rows(), instruction_set }
    }

    /// The number of variables, and of rows.
    pub(super) fn shape(&self) -> (usize, usize) {
        (self.sample.dim(), self.sample.len())
    }

    /// The better constant.
    pub(crate) fn constant(&self) -> Found {
        self.found(Vec::new(), self.sample.labels().count_ones())
    }

    /// The best parity that this round meets, unless it passes its `limits`.
    pub(crate) fn round(
        &self,
        plan: &Plan,
        limits: Limits,
        scratch: &mut Scratch,
        seed: Seed,
    ) -> Option<Round> {
        let dim = self.sample.dim();
        let sketches = self.sketches(plan.key_rows, seed.child(0));
        let mut order = Vec::from_iter(0..dim);
        order.shuffle(&mut seed.child(1).rng());
        let sides: [&[usize]; 2] = order.split_at(plan.sides[0].variables).into();
        // The labels join every set of the first side, so equal keys mean no error on those rows.
        for (side, start) in [sketches[dim], Sketch::default()].into_iter().enumerate() {
            let columns = Vec::from_iter(sides[side].iter().map(|&i| sketches[i]));
            let size = plan.sides[side].size;
            dispatch!(self.instruction_set, simd => list(simd, scratch, start, &columns, size));
            scratch.lists[side].sort(&scratch.keys, &scratch.screens, plan.key_rows);
        }
        let lengths = scratch.lists.iter().flat_map(|list| list.starts.windows(2));
        let load = lengths.map(|ends| f64::from(ends[1] - ends[0]).powi(2)).sum();
        if load > limits.load {
            return None;
        }
        let lists = &scratch.lists;
        let round = Round {
            best: None,
            work: Work { matches: 0.0, recounts: 0.0, ..plan.expected_work() },
            load,
        };
        dispatch!(self.instruction_set, simd => self.join(simd, plan, limits, lists, sides, round))
    }

    /// Every variable, and last the labels, on fresh random rows. Each value is taken relative to
    /// one more row, the pivot, so a parity and its negation look alike.
    fn sketches(&self, key_rows: usize, seed: Seed) -> Vec<Sketch> {
        let columns = self.sample.dim() + 1;
        let width = columns.div_ceil(64);
        let mut rng = seed.rng();
        let mut row = || &self.rows[rng.random_range(0..self.sample.len()) * width..][..width];
        let pivot = row();
        let count = SCREEN_ROWS + key_rows;
        let drawn =
            (0..count).flat_map(|_| row().iter().zip(pivot).map(|(row, pivot)| row ^ pivot));
        let drawn = Batch::from_rows(columns, count, &Vec::from_iter(drawn));
        let sketch =
            |plane: &[u64]| Sketch { screen: plane[0], key: *plane.get(1).unwrap_or(&0) as u32 };
        (0..columns).map(|i| sketch(drawn.plane(i))).collect()
    }

    /// Screens every pair of sets with equal keys, and counts the errors of those that pass.
    #[simd]
    fn join<S: Simd>(
        &self,
        simd: S,
        plan: &Plan,
        limits: Limits,
        [first, second]: &[List; 2],
        sides: [&[usize]; 2],
        mut round: Round,
    ) -> Option<Round> {
        let mut wrong = Vec::new();
        let too_many = u64x8::splat(simd, plan.screen_errors as u64 + 1);
        for bucket in 0..1 << plan.key_rows {
            let ours = first.bucket(bucket);
            let theirs = second.bucket(bucket);
            round.work.matches += (ours.len() * theirs.len()) as f64;
            // Whole blocks run on into the next bucket, which at worst prompts a needless look.
            let padded = &second.screens[theirs.start..][..theirs.len().next_multiple_of(BLOCK)];
            for start in ours.clone().step_by(BLOCK) {
                let mut heads = [too_many; BLOCK];
                for (head, &screen) in heads.iter_mut().zip(&first.screens[start..start + BLOCK]) {
                    *head = u64x8::splat(simd, screen);
                }
                for (block, &screens) in padded.as_chunks::<BLOCK>().0.iter().enumerate() {
                    let screens = u64x8::load_array(simd, screens);
                    let mut fewest = too_many;
                    for head in heads {
                        fewest = fewest.min((head ^ screens).count_ones());
                    }
                    let mut lanes = fewest.simd_lt(too_many).to_bitmask();
                    while lanes != 0 {
                        let j = theirs.start + BLOCK * block + lanes.trailing_zeros() as usize;
                        lanes &= lanes - 1;
                        for i in start..ours.end.min(start + BLOCK) {
                            let errors =
                                (first.screens[i] ^ second.screens[j]).count_ones() as usize;
                            if errors > plan.screen_errors || j >= theirs.end {
                                continue;
                            }
                            let mut set = members(sides[0], first.places[i]);
                            set.extend(members(sides[1], second.places[j]));
                            self.recount(set, &mut wrong, &mut round);
                        }
                    }
                }
                if round.work.recounts > limits.recounts {
                    return None;
                }
            }
        }
        Some(round)
    }

    #[inline(always)]
    fn recount(&self, set: Vec<usize>, wrong: &mut Vec<u64>, round: &mut Round) {
        round.work.recounts += 1.0;
        self.sample.labels().words().clone_into(wrong);
        for &i in &set {
            for (wrong, x) in wrong.iter_mut().zip(self.sample.points().plane(i)) {
                *wrong ^= x;
            }
        }
        let mut errors = 0;
        for word in wrong {
            errors += word.count_ones() as usize;
        }
        let found = self.found(set, errors);
        if round.best.as_ref().is_none_or(|best| found < *best) {
            round.best = Some(found);
        }
    }

    /// The parity of `set`, negated if that makes fewer than these `errors`.
    fn found(&self, set: Vec<usize>, errors: usize) -> Found {
        let if_negated = self.sample.len() - errors;
        Found { errors: errors.min(if_negated), parity: Parity::new(set, if_negated < errors) }
    }
}

/// Lists `start` plus every sum of at most `size` of the `columns`, by size and then by rank.
#[simd]
fn list<S: Simd>(_: S, scratch: &mut Scratch, start: Sketch, columns: &[Sketch], size: usize) {
    let Scratch { keys, screens, .. } = scratch;
    let total = (0..=size).map(|size| binomial(columns.len(), size) as usize).sum();
    keys.resize(total, 0);
    screens.resize(total, 0);
    (keys[0], screens[0]) = (start.key, start.screen);
    let mut smaller = 0;
    let mut end = 1;
    for size in 1..=size {
        let begun = end;
        // The sets whose largest member is `top` extend the first ranks of the size below.
        for (top, column) in columns.iter().enumerate() {
            let count = binomial(top, size - 1) as usize;
            let (old, new) = keys.split_at_mut(end);
            for (new, old) in new[..count].iter_mut().zip(&old[smaller..]) {
                *new = old ^ column.key;
            }
            let (old, new) = screens.split_at_mut(end);
            for (new, old) in new[..count].iter_mut().zip(&old[smaller..]) {
                *new = old ^ column.screen;
            }
            end += count;
        }
        smaller = begun;
    }
}

/// The set of these `variables` at this place in their list.
fn members(variables: &[usize], place: u32) -> Vec<usize> {
    let mut rank = u64::from(place);
    let mut size = 0;
    while let Some(rest) = rank.checked_sub(binomial(variables.len(), size)) {
        rank = rest;
        size += 1;
    }
    unrank(variables.len(), size, rank).into_iter().map(|at| variables[at]).collect()
}

impl List {
    /// A counting sort.
    fn sort(&mut self, keys: &[u32], screens: &[u64], key_rows: usize) {
        self.starts.clear();
        self.starts.resize((1 << key_rows) + 1, 0);
        self.screens.resize(keys.len() + BLOCK, 0);
        self.places.resize(keys.len(), 0);
        let starts = self.starts.as_mut_slice();
        let sorted = self.screens.as_mut_slice();
        let places = self.places.as_mut_slice();
        keys.iter().for_each(|&key| starts[key as usize] += 1);
        // Each bucket is filled from its end, which leaves its start behind.
        let mut end = 0;
        for start in starts.iter_mut() {
            end += *start;
            *start = end;
        }
        for (place, (&key, &screen)) in keys.iter().zip(screens).enumerate() {
            starts[key as usize] -= 1;
            let at = starts[key as usize] as usize;
            sorted[at] = screen;
            places[at] = place as u32;
        }
    }

    #[inline(always)]
    fn bucket(&self, key: usize) -> std::ops::Range<usize> {
        self.starts[key] as usize..self.starts[key + 1] as usize
    }
}
