//! The significance test on simulated tables. `--nocapture` prints the rates that the docs quote.

mod copies;
mod false_alarms;
mod findings;
mod groups;
mod power;

use hardcase_core::{Control, Risk, Seed};
use hardcase_cube::Class;
use hardcase_search::{CodedColumn, CodedTable, Objective, Search, Significance, SignificanceTest};
use rand::{Rng, RngExt};
use rayon::prelude::*;
use statrs::distribution::{Binomial, DiscreteCDF};

const LEVEL: f64 = 0.01;

/// Rows of levels, each with its class and its stratum.
#[derive(Clone, Default)]
struct Rows {
    features: Vec<Vec<u8>>,
    labels: Vec<u32>,
    strata: Vec<u32>,
    groups: Option<Vec<u32>>,
}

impl Rows {
    /// Independent rows, each drawn as its features, class and stratum.
    fn draw(count: usize, mut row: impl FnMut() -> (Vec<u8>, u32, u32)) -> Self {
        let mut rows = Self::default();
        (0..count).for_each(|_| rows.push(row()));
        rows
    }

    fn push(&mut self, (features, label, stratum): (Vec<u8>, u32, u32)) {
        self.features.push(features);
        self.labels.push(label);
        self.strata.push(stratum);
    }

    /// The test that `refute` runs by default.
    fn test(&self, class: Class) -> Significance {
        let column = |c: usize| {
            let codes: Vec<u8> = self.features.iter().map(|row| row[c]).collect();
            CodedColumn::categories(usize::from(*codes.iter().max().unwrap()) + 1, codes)
        };
        let columns = (0..self.features[0].len()).map(column).collect();
        let classes = *self.labels.iter().max().unwrap() as usize + 1;
        let table = CodedTable::new(columns, classes, self.labels.clone()).unwrap();
        let mut numbers = std::collections::HashMap::new();
        let equal = Vec::from_iter(
            self.features.iter().zip(0..).map(|(row, i)| *numbers.entry(row).or_insert(i)),
        );
        let search = Search { objective: Objective::Association, ..Search::new(class) };
        let test = SignificanceTest::new(search, Risk::constant(LEVEL), Seed::new(0));
        let test =
            SignificanceTest { equal_rows: Some(&equal), groups: self.groups.as_deref(), ..test };
        test.run(&table.stratified(&self.strata).unwrap(), &Control::new()).unwrap()
    }
}

/// The number of minor alleles, where each has this frequency.
fn genotype(frequency: f64, rng: &mut impl Rng) -> u8 {
    u8::from(rng.random_bool(frequency)) + u8::from(rng.random_bool(frequency))
}

/// Class 1, with these log odds.
fn coin(logit: f64, rng: &mut impl Rng) -> u32 {
    rng.random_bool(1.0 / (1.0 + (-logit).exp())).into()
}

/// Answers that each follow the respondent's one leaning, with this probability.
fn survey_answers(questions: usize, agreement: f64, rng: &mut impl Rng) -> Vec<u8> {
    let leaning = rng.random_bool(0.5);
    (0..questions).map(|_| u8::from(rng.random_bool(agreement) == leaning)).collect()
}

/// On how many of so many seeds `event` happens.
fn count(trials: u64, event: impl Fn(Seed) -> bool + Sync) -> u64 {
    (0..trials).into_par_iter().filter(|&trial| event(Seed::new(0).child(trial))).count() as u64
}

/// Fails if `hits` in `trials` is more than a `rate` explains. At that rate it fails one time in 1,000.
#[track_caller]
fn assert_at_most(rate: f64, hits: u64, trials: u64, what: &str) {
    println!("{what}: {hits} of {trials}");
    let most = Binomial::new(rate, trials).unwrap().inverse_cdf(0.999);
    assert!(hits <= most, "{what}: {hits} of {trials} is over {rate}");
}
