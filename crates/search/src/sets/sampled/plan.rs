//! The sizes of a round, what it costs, and how likely it is to find a given parity.

use hardcase_core::counting::{binomial, binomial_sum};

/// The rows on which a match is screened: one word.
pub(super) const SCREEN_ROWS: usize = 64;
/// The longest list. Each thread holds two, at 18 bytes an entry.
const MAX_LIST: f64 = (1 << 23) as f64;
/// The most rows in a key.
const MAX_KEY_ROWS: usize = 22;

/// One half of a split: how many variables it has, and how many of them a set may take.
#[derive(Clone, Copy, Debug)]
pub(super) struct Side {
    pub(super) variables: usize,
    pub(super) size: usize,
}

impl Side {
    fn sets(self) -> f64 {
        binomial_sum(self.variables, self.size)
    }
}

/// What a round does or, as prices, what one of each costs.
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

    /// Prices in seconds of one core, on a table of so many `rows`.
    pub(super) fn seconds(rows: usize, k: usize) -> Self {
        let recounts = 250e-9 + 0.003e-9 * (rows * (k + 1)) as f64;
        Self { entries: 3.5e-9, buckets: 15e-9, matches: 0.06e-9, recounts }
    }

    pub(crate) fn at(self, prices: Self) -> f64 {
        self.entries * prices.entries
            + self.buckets * prices.buckets
            + self.matches * prices.matches
            + self.recounts * prices.recounts
    }
}

/// The sizes of a round.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub(super) sides: [Side; 2],
    /// The rows b on which the two lists are joined.
    pub(super) key_rows: usize,
    /// The most errors that a match may make on the screen.
    pub(super) screen_errors: usize,
}

impl Plan {
    /// The plan that finds a parity of this `error_rate` at the least cost, unless its lists would
    /// be too long. It needs 1 ≤ `k` ≤ `dim`.
    pub(crate) fn best(dim: usize, k: usize, error_rate: f64, prices: Work) -> Option<Self> {
        let first = Side { variables: (dim * k.div_ceil(2)).div_ceil(k), size: k.div_ceil(2) };
        let sides = [first, Side { variables: dim - first.variables, size: k / 2 }];
        if sides.iter().any(|side| side.sets() > MAX_LIST) {
            return None;
        }
        // The two sizes are nearly independent, so each is settled in turn.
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
    /// The split must suit it, which is hardest at the full size k. It must be right on the pivot
    /// and on the b rows of the key, and pass the screen. The rows are drawn independently, so these
    /// events are independent, and each is less likely at a higher rate of error.
    pub(super) fn success(&self, error_rate: f64) -> f64 {
        let [first, second] = self.sides;
        let split = binomial(first.variables, first.size) * binomial(second.variables, second.size)
            / binomial(first.variables + second.variables, first.size + second.size);
        split * (1.0 - error_rate).powi(self.key_rows as i32 + 1) * self.passes_screen(error_rate)
    }

    /// −ln Pr[a round misses]. It adds up over rounds.
    pub(crate) fn hazard(&self, error_rate: f64) -> f64 {
        // The cap keeps it finite when a round is certain to succeed.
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
        let [first, second] = self.sides.map(Side::sets);
        let buckets = libm::exp2(self.key_rows as f64);
        let matches = first * second / buckets;
        Work {
            entries: first + second,
            buckets,
            matches,
            recounts: matches * self.passes_screen(0.5),
        }
    }

    /// An upper bound on the mean of a round's load, over a sample of so many uniform `rows`.
    ///
    /// Two different sets share a bucket with probability 2 to the minus the number of distinct rows
    /// that the key adds to the pivot. The j-th is a repeat with probability at most j/`rows`.
    pub(crate) fn expected_load(&self, rows: usize) -> f64 {
        let shares: f64 =
            (1..=self.key_rows).map(|j| (1.0 + j as f64 / rows as f64) / 2.0).product();
        self.sides.map(Side::sets).iter().map(|sets| sets + sets * sets * shares).sum()
    }
}
