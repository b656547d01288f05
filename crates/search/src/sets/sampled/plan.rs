//! The sizes of a round, what it costs, and how likely it is to find a given parity.

use hardcase_core::counting::{binomial, binomial_sum};

/// A *match* is a pair of half-size sets that together make no error on the rows of the key. Before
/// its errors are counted in full, it is screened on this many more rows, which fill one word.
pub(super) const SCREEN_ROWS: usize = 64;
/// The most half-size sets in one list. Each thread holds two lists, at 18 bytes a set: 300 MB.
const MAX_LIST: f64 = (1 << 23) as f64;
/// The most rows on which the two lists are joined. A list has 2 to this power buckets, so more
/// would leave most of them empty.
const MAX_KEY_ROWS: usize = 22;

/// A round splits the variables into two halves. This is how many variables one half has, and how
/// many of them a set may take.
#[derive(Clone, Copy, Debug)]
pub(super) struct Half {
    pub(super) variables: usize,
    pub(super) size: usize,
}

impl Half {
    fn sets(self) -> f64 {
        binomial_sum(self.variables, self.size)
    }
}

/// The steps of a round, counted by kind. The same struct also holds the price of one step of each
/// kind.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    /// Sets that are listed and sorted.
    pub(crate) entries: f64,
    /// Buckets that are visited.
    pub(crate) buckets: f64,
    /// Matches that are screened.
    pub(crate) matches: f64,
    /// Parities whose errors are counted on every row.
    pub(crate) recounts: f64,
}

impl Work {
    /// Prices at which every step counts alike.
    pub(crate) const STEPS: Self = Self { entries: 1.0, buckets: 1.0, matches: 1.0, recounts: 1.0 };

    /// Prices in word operations, on a table of so many `rows`. They were measured against one XOR
    /// and bit count of 32 rows. They decide whether a search samples, so they are part of its
    /// definition, and are not retuned with the estimates of time.
    pub(super) fn word_operations(rows: usize, k: usize) -> Self {
        let recounts = 6250.0 + 0.075 * (rows * (k + 1)) as f64;
        Self { entries: 87.5, buckets: 375.0, matches: 1.5, recounts }
    }

    /// The total cost of this work at these `prices`.
    pub(crate) fn at(self, prices: Self) -> f64 {
        self.entries * prices.entries
            + self.buckets * prices.buckets
            + self.matches * prices.matches
            + self.recounts * prices.recounts
    }
}

/// The sizes of a round.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RoundPlan {
    pub(super) sides: [Half; 2],
    /// The rows b on which the two lists are joined.
    pub(super) key_rows: usize,
    /// The most errors that a match may make on the screen.
    pub(super) screen_errors: usize,
}

impl RoundPlan {
    /// The plan that finds a parity of this `error_rate` at the least cost, unless its lists would
    /// be too long. It needs 1 ≤ `k` ≤ `dim`.
    pub(crate) fn best(dim: usize, k: usize, error_rate: f64, prices: Work) -> Option<Self> {
        let first = Half { variables: (dim * k.div_ceil(2)).div_ceil(k), size: k.div_ceil(2) };
        let sides = [first, Half { variables: dim - first.variables, size: k / 2 }];
        if sides.iter().any(|side| side.sets() > MAX_LIST) {
            return None;
        }
        // The best size of the key hardly depends on the errors allowed on the screen, so the two
        // are optimised in turn.
        let cost = |plan: &Self| plan.expected_work().at(prices) / plan.hazard(error_rate);
        let cheapest = |plans: &mut dyn Iterator<Item = Self>| {
            plans
                .map(|plan| (cost(&plan), plan))
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .map(|best| best.1)
        };
        let mut plan = Self { sides, key_rows: 0, screen_errors: SCREEN_ROWS / 4 };
        for _ in 0..2 {
            plan = cheapest(&mut (0..=MAX_KEY_ROWS).map(|key_rows| Self { key_rows, ..plan }))?;
            let screens = (0..=SCREEN_ROWS / 2).map(|screen_errors| Self { screen_errors, ..plan });
            plan = cheapest(&mut { screens })?;
        }
        Some(plan)
    }

    /// A lower bound on the probability that one round finds a given parity, on any table.
    ///
    /// Three things must happen. The parity's variables must fall into the two halves in numbers
    /// that the lists cover, which is least likely if it has all k. It must be right on the pivot
    /// row and on the b rows of the key. And it must pass the screen. The rows are drawn
    /// independently, so the three are independent, and none is more likely at a higher rate of
    /// error.
    pub(super) fn success(&self, error_rate: f64) -> f64 {
        let [first, second] = self.sides;
        let split = binomial(first.variables, first.size) * binomial(second.variables, second.size)
            / binomial(first.variables + second.variables, first.size + second.size);
        split * (1.0 - error_rate).powi(self.key_rows as i32 + 1) * self.passes_screen(error_rate)
    }

    /// The *hazard* of a round: −ln Pr[it misses a given parity with this `error_rate`]. Hazards
    /// add up over rounds.
    pub(crate) fn hazard(&self, error_rate: f64) -> f64 {
        // Capping the probability keeps the hazard finite when a round is certain to succeed.
        -libm::log1p(-self.success(error_rate).min(0.999))
    }

    fn passes_screen(&self, error_rate: f64) -> f64 {
        let mut term = (1.0 - error_rate).powi(SCREEN_ROWS as i32);
        let mut sum = term;
        for errors in 1..=self.screen_errors {
            term *=
                (SCREEN_ROWS + 1 - errors) as f64 / errors as f64 * error_rate / (1.0 - error_rate);
            sum += term;
        }
        sum
    }

    /// The work of a round on uniform points.
    pub(crate) fn expected_work(&self) -> Work {
        let [first, second] = self.sides.map(Half::sets);
        let buckets = libm::exp2(self.key_rows as f64);
        let matches = first * second / buckets;
        Work {
            entries: first + second,
            buckets,
            matches,
            recounts: matches * self.passes_screen(0.5),
        }
    }

    /// An upper bound on a round's mean [load](super::round::Round::load), if the sample has so
    /// many uniform `rows`.
    ///
    /// Two different sets share a bucket with probability 2^(−r), where r is the number of distinct
    /// rows in the key other than the pivot row. Row j of the key repeats an earlier one with
    /// probability at most j/`rows`.
    pub(crate) fn expected_load(&self, rows: usize) -> f64 {
        let shares: f64 =
            (1..=self.key_rows).map(|j| (1.0 + j as f64 / rows as f64) / 2.0).product();
        self.sides.map(Half::sets).iter().map(|sets| sets + sets * sets * shares).sum()
    }
}
