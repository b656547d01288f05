//! Fits a logistic model, for any number of classes, in which each term adds an effect for each of its
//! cells.

use libm::log;

use crate::cells::Cells;

/// The most rounds of a fit. It usually takes under ten.
const MAX_ROUNDS: usize = 200;
/// A count that stands in for 0, so that every ratio of counts is finite.
pub(super) const NO_COUNT: f64 = 1e-12;

/// For each row of a table, the observed and the expected count of each class. Here a row may stand
/// for many observations.
#[derive(Clone)]
pub(super) struct Counts {
    pub(super) classes: usize,
    pub(super) observed: Vec<f64>,
    pub(super) expected: Vec<f64>,
}

impl Counts {
    /// Zeros for so many `cells`, and for a spare one that takes the rows that are left out.
    pub(super) fn with_spare(cells: usize, classes: usize) -> Self {
        let places = (cells + 1) * classes;
        Self { classes, observed: vec![0.0; places], expected: vec![NO_COUNT; places] }
    }

    pub(super) fn without_spare(mut self) -> Self {
        let places = self.observed.len() - self.classes;
        self.observed.truncate(places);
        self.expected.truncate(places);
        self
    }

    /// Each row's observed and expected counts.
    pub(super) fn rows(&self) -> impl Iterator<Item = (&[f64], &[f64])> + Clone {
        self.observed.chunks(self.classes).zip(self.expected.chunks(self.classes))
    }

    /// The sums over the rows in each of the `cells`.
    pub(super) fn by(&self, cells: &Cells) -> Self {
        let mut sums = Self::with_spare(cells.count(), self.classes);
        for ((observed, expected), cell) in self.rows().zip(cells.places()) {
            for class in 0..self.classes {
                sums.observed[cell * self.classes + class] += observed[class];
                sums.expected[cell * self.classes + class] += expected[class];
            }
        }
        sums.without_spare()
    }

    /// G = 2 Σ O·ln(O/E).
    pub(super) fn deviance(&self) -> f64 {
        self.observed.iter().zip(&self.expected).map(|(&o, &e)| term_of_g([o, e])).sum()
    }

    /// O/E for each count.
    pub(super) fn ratios(&self) -> Vec<f64> {
        self.observed.iter().zip(&self.expected).map(|(o, e)| (o + NO_COUNT) / e).collect()
    }

    /// Moves the expected counts to the greatest likelihood that these `terms` can reach from them, by
    /// iterative proportional fitting. Returns the deviance, which is then within about `tolerance` of
    /// the least.
    pub(super) fn fit(&mut self, terms: &[Cells], tolerance: f64) -> f64 {
        let mut deviance = self.deviance();
        let mut earlier = [self.expected.clone(), self.expected.clone()];
        for round in 0..MAX_ROUNDS {
            for term in terms {
                let ratios = self.by(term).ratios();
                self.scale(term.places(), &ratios);
            }
            // Correlated terms, and classes that can be separated, make the rounds creep along one
            // direction. So go on along the last two rounds' step for as long as that helps.
            let before = std::mem::replace(&mut deviance, self.extrapolate(&earlier[round % 2]));
            earlier[round % 2].clone_from(&self.expected);
            // At worst the excess falls as 1/t, and is then t times the last round's gain.
            if (before - deviance) * ((round + 1) as f64) < tolerance {
                break;
            }
        }
        deviance
    }

    /// Repeats the step from the `earlier` expected counts, doubling it each time, while the deviance
    /// falls. Returns the deviance.
    fn extrapolate(&mut self, earlier: &[f64]) -> f64 {
        let mut step =
            Vec::from_iter(self.expected.iter().zip(earlier).map(|(now, then)| now / then));
        let mut deviance = self.deviance();
        loop {
            let kept = self.expected.clone();
            self.scale(0.., &step);
            let further = self.deviance();
            if further.is_nan() || further >= deviance {
                self.expected = kept;
                return deviance;
            }
            deviance = further;
            step.iter_mut().for_each(|factor| *factor *= *factor);
        }
    }

    /// Multiplies each row's odds by the `factors` of its cell, and keeps its total.
    fn scale(&mut self, cells: impl Iterator<Item = usize>, factors: &[f64]) {
        for (expected, cell) in self.expected.chunks_mut(self.classes).zip(cells) {
            let factors = &factors[cell * self.classes..][..self.classes];
            let total: f64 = expected.iter().sum();
            let scaled: f64 = expected.iter().zip(factors).map(|(e, factor)| e * factor).sum();
            let norm = total / scaled;
            for (e, factor) in expected.iter_mut().zip(factors) {
                *e = (*e * factor * norm).max(NO_COUNT * NO_COUNT);
            }
        }
    }

    /// How far the mean of G under chance exceeds its degrees of freedom, for counts this small. Each
    /// count is taken as binomial.
    pub(super) fn sparse_excess(&self) -> f64 {
        let of_row = |(observed, expected): (&[f64], &[f64])| {
            let rows = observed.iter().sum();
            let mean: f64 = expected.iter().map(|&count| mean_term_of_g(rows, count)).sum();
            (mean - (self.classes - 1) as f64).max(0.0)
        };
        self.rows().map(of_row).sum()
    }
}

/// 2·O·ln(O/E).
pub(super) fn term_of_g([observed, expected]: [f64; 2]) -> f64 {
    if observed > 0.0 { 2.0 * observed * log(observed / expected) } else { 0.0 }
}

/// The mean of 2·O·ln(O/E), where O is binomial over so many `rows` with the mean E.
fn mean_term_of_g(rows: f64, expected: f64) -> f64 {
    /// From this mean on, the large-sample value is right to 1%.
    const LARGE: f64 = 20.0;
    let share = (expected / rows).min(1.0);
    if expected >= LARGE || share > 0.999 {
        return 1.0 - share;
    }
    let mut mass = (1.0 - share).powf(rows);
    let terms = (1..=rows.min(3.0 * LARGE) as u32).map(f64::from).map(|count| {
        mass *= (rows - count + 1.0) / count * share / (1.0 - share);
        mass * term_of_g([count, expected])
    });
    terms.sum()
}
