//! Runs a search for parities or juntas. Both are given by a set: of variables, or of columns.
//!
//! | File | Its job |
//! |---|---|
//! | `subsets`, `plan`, `context` | Numbering the sets, and dealing them to shards and threads |
//! | `parity`, `junta` | The vector kernels, which count the rows in every set's cells |
//! | `screen` | Scores those counts roughly, and passes on the sets that might be kept |
//! | `ranking`, `leaders` | Scores those sets exactly, and keeps the best |
//! | `sampled` | Finds the best parity without trying every set |

mod context;
mod cost;
mod junta;
mod leaders;
mod parity;
mod plan;
mod ranking;
mod sampled;
mod screen;
mod subsets;
#[cfg(test)]
mod tests;

use std::time::Duration;

use fearless_simd::{Level, dispatch};
use hardcase_core::counting::binomial_sum;
use hardcase_core::{Control, Error, Forecast, Result};
use hardcase_cube::{Batch, Class, Family, Sample};

use crate::candidate::Candidate;
use crate::coded::CodedTable;
use crate::contingency::Contingency;
use crate::objective::{Loss, Objective};
use crate::search::Search;
use context::Context;
use cost::ParityCost;
use junta::Schedule;
use leaders::Leaders;
pub(crate) use leaders::RankedSet;
use parity::transform;
pub(crate) use ranking::Goal;
use ranking::{PARITY_SUSPECTS, Ranking, Suspects};
pub use sampled::ParityRounds;
use sampled::{SampledSearch, Sampler};
use screen::{Scoring, Screen};
use subsets::{at_most, binomial, rank, unrank};

/// A significance test looks at this many of the strongest sets of each size, even those in which
/// some column adds nothing.
pub(crate) const STRONGEST: usize = 8;
/// A search of fewer seconds than this ends before other threads would have woken up.
const SECONDS_WORTH_THREADS: f64 = 200e-6;

/// A search of one table, with its method chosen.
pub(crate) struct SetSearch<'a> {
    search: Search,
    instruction_set: Level,
    table: &'a CodedTable<'a>,
    goal: Goal,
    method: Method,
    /// The estimated time of all the shards together, on one core.
    seconds: f64,
}

enum Method {
    Enumeration,
    Transform,
    Junta(Schedule),
}

impl<'a> SetSearch<'a> {
    /// # Errors
    /// As `Search::estimate`.
    pub(crate) fn new(search: Search, table: &'a CodedTable, goal: Goal) -> Result<Self> {
        search.check(table)?;
        let choices = search.choices(table);
        let of_size = |k| Class { k, ..search.class };
        let with_k = |k| Self::within_limits(Search { class: of_size(k), ..search }, table, goal);
        let k = search.class.k.min(choices);
        with_k(k).ok_or_else(|| {
            let most = (1..k).take_while(|&k| with_k(k).is_some()).count();
            let class = of_size(k);
            Error::limit(format!(
                "finding the best {class} among {choices} columns would pass the limit of a week on one \
                 core, or of 2⁶⁴ cells; k = {most} is the most that fits"
            ))
        })
    }

    fn within_limits(search: Search, table: &'a CodedTable, goal: Goal) -> Option<Self> {
        let k = search.class.k;
        if at_most(search.choices(table), k) >= 1 << 62 {
            return None;
        }
        let rule = Scoring::of(search.objective, matches!(goal, Goal::Evidence(_)), table);
        let (method, seconds) = if search.class.family == Family::Parity {
            match ParityCost::new(table, rule, k) {
                cost if cost.by_transform < cost.by_enumeration => {
                    (Method::Transform, cost.by_transform)
                }
                cost => (Method::Enumeration, cost.by_enumeration),
            }
        } else {
            let mut widest = Vec::from_iter(0..table.columns());
            widest.sort_by_key(|&column| std::cmp::Reverse(table.levels(column)));
            table.cell_count(&widest[..k])?.checked_mul(table.strata() as u64)?;
            let schedule = Schedule::quickest(table, rule, k);
            let tests =
                if rule == Scoring::LogRatio { Schedule::seconds_of_tests(table, k) } else { 0.0 };
            let seconds = schedule.seconds() + tests;
            (Method::Junta(schedule), seconds)
        };
        // Each cell is first packed into bits, at about 20 cells a nanosecond.
        let packing = table.variables() as f64 * table.rows() as f64 * 0.05e-9;
        let planned = Self {
            search,
            instruction_set: Level::new(),
            table,
            goal,
            method,
            seconds: seconds + packing,
        };
        (planned.seconds_of_shard() <= Search::MAX_TIME.as_secs_f64()).then_some(planned)
    }

    pub(crate) fn seconds_of_shard(&self) -> f64 {
        self.seconds / self.search.shard.count() as f64
    }

    /// The largest size of a set.
    pub(crate) fn k(&self) -> usize {
        self.search.class.k
    }

    /// How many things a set picks from.
    pub(crate) fn choices(&self) -> usize {
        self.search.choices(self.table)
    }

    /// The sets that the goal keeps, and the probability that a better one was missed. The best come
    /// first, in order, and then any suspects.
    pub(crate) fn run(&self, control: &Control) -> Result<(Vec<RankedSet>, f64)> {
        if let Some(sampled) = self.sampling() {
            let _span =
                tracing::debug_span!("sampled search", class = %self.search.class).entered();
            let table = self.table;
            let variables = (0..table.variables()).map(|i| table.variable(i));
            let sample =
                Sample::new(Batch::from_columns(table.rows(), variables), table.rows_in(1));
            if let Some(found) =
                sampled.run(&Sampler::new(&sample, self.instruction_set), control)?
            {
                let set = found.parity.variables();
                let best = (set.len(), rank(set.iter().copied(), 0));
                return Ok((self.among(&[best], control)?, sampled.risk.get()));
            }
        }
        Ok((self.exhaustive(control)?, 0.0))
    }

    /// The sampled search to try first. It can find only the one parity with the fewest errors.
    fn sampling(&self) -> Option<SampledSearch> {
        let Self { search, table, goal, .. } = *self;
        let applies = matches!(goal, Goal::Fit)
            && search == Search { seed: search.seed, ..Search::new(Class::parity(self.k())) }
            && table.strata() == 1
            && table.rows() > 0;
        SampledSearch::if_worthwhile(table.variables(), table.rows(), self.k(), search.seed)
            .filter(|_| applies)
    }

    fn exhaustive(&self, control: &Control) -> Result<Vec<RankedSet>> {
        let Self { search, table, .. } = *self;
        let _span =
            tracing::debug_span!("search", class = %search.class, rows = table.rows()).entered();
        control.announce(Forecast {
            task: &format!("Searching every {}", search.class),
            time: Duration::from_secs_f64(self.seconds_of_shard()),
            is_upper_bound: false,
        });
        let ranking = self.empty_ranking();
        let context = Context {
            table,
            screen: &Screen::new(table, &ranking),
            k: self.k(),
            shard: search.shard,
            threaded: self.seconds_of_shard() > SECONDS_WORTH_THREADS,
            control: control.clone(),
            per_set: search.shard.count() as f64 / binomial_sum(self.choices(), self.k()),
        };
        dispatch!(self.instruction_set, simd => match &self.method {
            Method::Enumeration => parity::search(simd, &context),
            Method::Transform => transform::search(simd, &context),
            Method::Junta(schedule) => junta::search(simd, &context, schedule),
        })?;
        control.check()?;
        Ok(ranking.into_entries())
    }

    /// What [`run`](Self::run) would keep if the search had only these `sets`, each given by its
    /// size and rank. Applied to the sets that all the shards kept, it gives the result of the
    /// whole search.
    ///
    /// # Errors
    /// `Data` if the search has no such set.
    pub(crate) fn among(&self, sets: &[(usize, u64)], control: &Control) -> Result<Vec<RankedSet>> {
        let ranking = self.empty_ranking();
        for &(size, rank) in sets {
            control.check()?;
            if size > self.k() || rank >= binomial(self.choices(), size) {
                return Err(Error::data("a shard names a set that this search does not have"));
            }
            self.recount(&ranking, size, rank);
        }
        Ok(ranking.into_entries())
    }

    /// A ranking that holds only the empty set, which stands for the constants and belongs to every
    /// shard.
    fn empty_ranking(&self) -> Ranking {
        let Self { search, table, .. } = *self;
        let is_parity = search.class.family == Family::Parity;
        let (top, objective, suspects) = match self.goal {
            Goal::Fit => (search.top, search.objective, None),
            Goal::Evidence(level) => {
                let suspects = Suspects::new(is_parity, self.choices(), self.k(), level);
                (search.top.max(STRONGEST), Objective::Association, Some(suspects))
            }
        };
        let loss = Loss::new(objective, table.classes(), table.totals());
        let best = Leaders::new((0..=self.k()).map(|size| if size == 0 { 1 } else { top }));
        best.offer(
            0,
            RankedSet {
                loss: Contingency::of_counts(table.classes(), 1, table.totals()).loss(&loss),
                size: 0,
                rank: 0,
            },
        );
        Ranking { loss, best, suspects }
    }

    fn recount(&self, ranking: &Ranking, size: usize, rank: u64) {
        let set = self.members(size, rank);
        if self.search.class.family == Family::Junta {
            return junta::recount(self.table, ranking, &set);
        }
        ranking.offer_parity(
            size,
            rank,
            &Contingency::of_sides(self.table, &self.table.parity(&set)),
        );
    }

    /// The variables of a parity, or the columns of a junta.
    pub(crate) fn members(&self, size: usize, rank: u64) -> Vec<usize> {
        unrank(self.choices(), size, rank)
    }

    /// The entry of the set with these `members`, whether the search kept it or not.
    pub(crate) fn entry(&self, members: &[usize]) -> RankedSet {
        let (size, rank) = (members.len(), rank(members.iter().copied(), 0));
        let (contingency, radices) = match self.search.class.family {
            Family::Parity => {
                (Contingency::of_sides(self.table, &self.table.parity(members)), vec![2])
            }
            _ => (Contingency::of_columns(self.table, members), self.table.radices(members)),
        };
        let loss = contingency.deviances(&radices).next().map_or(0.0, |whole| -whole.strength());
        RankedSet { loss, size, rank }
    }

    /// Whether the lists behind these distinct `entries` left out no suspect that could be independent
    /// of those that they kept.
    pub(crate) fn has_room(&self, entries: &[RankedSet]) -> bool {
        let is_full =
            |size| entries.iter().filter(|set| set.size == size).count() >= PARITY_SUSPECTS;
        let has_one_list =
            self.search.class.family == Family::Parity && matches!(self.goal, Goal::Evidence(_));
        !(has_one_list && (2..=self.k()).any(is_full))
    }

    /// The concept of an entry, with the counts of `table`.
    pub(crate) fn candidate(&self, entry: RankedSet, table: &CodedTable) -> Candidate {
        let (objective, members) = (self.search.objective, self.members(entry.size, entry.rank));
        match self.search.class.family {
            Family::Parity => Candidate::parity(table, objective, members, entry.loss),
            _ => Candidate::junta(table, objective, members, entry.loss),
        }
    }
}
