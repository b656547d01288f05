//! One round: list the sets of each side, and join the two lists on a few random rows.

use std::cmp::Ordering;

use fearless_simd::{Level, dispatch, prelude::*, u64x8};
use fearless_simd_macros::simd;
use hardcase_cube::{Batch, Parity, Sample, Seed};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::plan::{RoundPlan, SCREEN_ROWS, Work};
use crate::sets::subsets::{binomial, unrank};

/// The join compares this many sets of each side at a time.
const BLOCK: usize = 8;

/// A set of variables, with the errors of its parity or of the negation, whichever are fewer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FoundParity {
    pub(crate) errors: usize,
    pub(crate) parity: Parity,
}

/// Parities are ordered as the exhaustive search orders them: by errors, then by size, then by
/// their largest variables.
impl Ord for FoundParity {
    fn cmp(&self, other: &Self) -> Ordering {
        let [mine, theirs] = [self, other].map(|found| found.parity.variables());
        let by_rank = || mine.iter().rev().cmp(theirs.iter().rev());
        (self.errors, mine.len()).cmp(&(other.errors, theirs.len())).then_with(by_rank)
    }
}

impl PartialOrd for FoundParity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The most load and the most recounts that a round may have before it is abandoned. They are
/// reached on tables where many sets take the same values.
#[derive(Clone, Copy)]
pub(crate) struct RoundLimits {
    pub(crate) load: f64,
    pub(crate) recounts: f64,
}

/// A round that ran to its end.
pub(crate) struct Round {
    pub(crate) best: Option<FoundParity>,
    pub(crate) work: Work,
    /// The *load*: the sum of the squares of the buckets' lengths, over both lists. It is at least
    /// twice the number of matches, and does not depend on the labels.
    pub(crate) load: f64,
}

/// The memory of a round, which the next one reuses.
#[derive(Default)]
pub(crate) struct RoundBuffers {
    keys: Vec<u32>,
    screens: Vec<u64>,
    lists: [List; 2],
}

/// The sets of one side, sorted by key.
#[derive(Default)]
struct List {
    /// Bucket i is `starts[i]..starts[i + 1]`.
    starts: Vec<u32>,
    /// The parity of each set on the 64 screening rows. [`BLOCK`] spare entries follow, so that the
    /// join can read whole vectors.
    screens: Vec<u64>,
    /// Each set's index before sorting, from which [`members`] recovers its variables.
    places: Vec<u32>,
}

/// The bits of a column, or of an XOR of columns, on the rows that one round drew: those of its key
/// and those of its screen.
#[derive(Clone, Copy, Default)]
struct Signature {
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
    /// Lays out `sample`, which must have at least one row.
    pub(crate) fn new(sample: &'a Sample, instruction_set: Level) -> Self {
        let columns = (0..sample.dim()).map(|i| sample.points().column(i));
        let labelled = Batch::from_columns(sample.len(), columns.chain([sample.labels().clone()]));
        Self { sample, rows: labelled.to_rows(), instruction_set }
    }

    /// The number of variables, and of rows.
    pub(super) fn shape(&self) -> (usize, usize) {
        (self.sample.dim(), self.sample.len())
    }

    /// Of the two constant functions, the one with fewer errors.
    pub(crate) fn constant(&self) -> FoundParity {
        self.found(Vec::new(), self.sample.labels().count_ones())
    }

    /// Runs one round. It is `None` if the round exceeds its `limits`.
    pub(crate) fn round(
        &self,
        plan: &RoundPlan,
        limits: RoundLimits,
        scratch: &mut RoundBuffers,
        seed: Seed,
    ) -> Option<Round> {
        let dim = self.sample.dim();
        let signatures = self.signatures(plan.key_rows, seed.child(0));
        let mut order = Vec::from_iter(0..dim);
        order.shuffle(&mut seed.child(1).rng());
        let sides: [&[usize]; 2] = order.split_at(plan.sides[0].variables).into();
        // The labels are XORed into every set of the first half. Two sets then have equal keys
        // exactly if their joint parity makes no error on the rows of the key.
        for (side, start) in [signatures[dim], Signature::default()].into_iter().enumerate() {
            let columns = Vec::from_iter(sides[side].iter().map(|&i| signatures[i]));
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

    /// The signature of every variable, and then of the labels, on fresh random rows. Each bit is
    /// XORed with that of one more random row, the *pivot*, so that a parity and its negation get
    /// the same signature.
    fn signatures(&self, key_rows: usize, seed: Seed) -> Vec<Signature> {
        let columns = self.sample.dim() + 1;
        let width = columns.div_ceil(64);
        let mut rng = seed.rng();
        let mut row = || &self.rows[rng.random_range(0..self.sample.len()) * width..][..width];
        let pivot = row();
        let count = SCREEN_ROWS + key_rows;
        let drawn =
            (0..count).flat_map(|_| row().iter().zip(pivot).map(|(row, pivot)| row ^ pivot));
        let drawn = Batch::from_rows(columns, count, &Vec::from_iter(drawn));
        let signature =
            |plane: &[u64]| Signature { screen: plane[0], key: *plane.get(1).unwrap_or(&0) as u32 };
        (0..columns).map(|i| signature(drawn.plane(i))).collect()
    }

    /// Screens every pair of sets with equal keys, and counts the errors of those that pass.
    #[simd]
    fn join<S: Simd>(
        &self,
        simd: S,
        plan: &RoundPlan,
        limits: RoundLimits,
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
            // Rounding up to whole vectors reads into the next bucket. Matches from there are
            // thrown out below.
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

    /// The parity of `set`, which makes so many `errors`, or its negation if that makes fewer.
    fn found(&self, set: Vec<usize>, errors: usize) -> FoundParity {
        let if_negated = self.sample.len() - errors;
        FoundParity {
            errors: errors.min(if_negated),
            parity: Parity::new(set, if_negated < errors),
        }
    }
}

/// Lists the signature of every set of at most `size` of the `columns`, XORed with `start`, by size
/// and then by rank.
#[simd]
fn list<S: Simd>(
    _: S,
    scratch: &mut RoundBuffers,
    start: Signature,
    columns: &[Signature],
    size: usize,
) {
    let RoundBuffers { keys, screens, .. } = scratch;
    let total = (0..=size).map(|size| binomial(columns.len(), size) as usize).sum();
    keys.resize(total, 0);
    screens.resize(total, 0);
    (keys[0], screens[0]) = (start.key, start.screen);
    let mut smaller = 0;
    let mut end = 1;
    for size in 1..=size {
        let begun = end;
        // The sets whose largest member is `top` are that column added to the first sets of the
        // size below.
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

/// The variables of the set that [`list`] put at this `place`.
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
    /// Sorts the sets into buckets by their `keys`, with a counting sort.
    fn sort(&mut self, keys: &[u32], screens: &[u64], key_rows: usize) {
        self.starts.clear();
        self.starts.resize((1 << key_rows) + 1, 0);
        self.screens.resize(keys.len() + BLOCK, 0);
        self.places.resize(keys.len(), 0);
        let starts = self.starts.as_mut_slice();
        let sorted = self.screens.as_mut_slice();
        let places = self.places.as_mut_slice();
        keys.iter().for_each(|&key| starts[key as usize] += 1);
        // `starts` first holds the end of each bucket. Filling a bucket backwards moves that entry
        // to the bucket's start.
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
