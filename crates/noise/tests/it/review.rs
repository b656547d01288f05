//! What a review measures, against the known truth.
//!
//! Each coverage is over 150 reviews and must be at least 87%. At a level of 95%, that fails less than
//! once in 10,000 times.

use hardcase_core::Seed;
use hardcase_noise::{NoiseEstimate, Review};
use rand::RngExt;

use crate::inference::{from_probabilities, normals, precision};

const TRIALS: usize = 150;

struct Table {
    estimate: NoiseEstimate,
    truth: Vec<usize>,
    wrong: Vec<bool>,
}

impl Table {
    /// The class is the sign of x, and is flipped with the probability `flip` of x. The scores know
    /// nothing of the flips.
    fn new(rows: usize, flip: impl Fn(f64) -> f64) -> Self {
        let x = normals(rows, 1).column(0).to_vec();
        let mut rng = Seed::new(6).rng();
        let truth = Vec::from_iter(x.iter().map(|&x| usize::from(x > 0.0)));
        let wrong = Vec::from_iter(x.iter().map(|&x| rng.random_bool(flip(x))));
        let labels = Vec::from_iter(
            truth.iter().zip(&wrong).map(|(class, &flip)| class ^ usize::from(flip)),
        );
        let score =
            |row: usize, class: usize| (1.0 + f64::exp([4.0, -4.0][class] * x[row])).recip();
        Self { estimate: from_probabilities(&labels, score), truth, wrong }
    }

    fn rate(&self) -> f64 {
        self.wrong.iter().filter(|&&wrong| wrong).count() as f64 / self.wrong.len() as f64
    }

    /// Each of the `rounds` is picked under the answers so far.
    fn review(&self, rounds: &[usize], trial: usize) -> Review {
        let mut review = Review::default();
        for (round, &count) in rounds.iter().enumerate() {
            let now = if round == 0 {
                self.estimate.clone()
            } else {
                self.estimate.clone().reviewed(&review)
            };
            for pick in now.picks(&review, count, Seed::new(trial as u128)) {
                review.picks.push(Some(pick));
                assert_eq!(review.answers.insert(pick.row, Some(self.truth[pick.row])), None);
            }
        }
        review
    }

    /// Checks the coverage of reviews that a user `spoils`. Returns the mean width and the mean error.
    #[track_caller]
    fn measure(&self, rounds: &[usize], spoil: impl Fn(&mut Review)) -> [f64; 2] {
        let (mut covered, mut width, mut error) = (0, 0.0, 0.0);
        for trial in 0..TRIALS {
            let mut review = self.review(rounds, trial);
            spoil(&mut review);
            let found = self.estimate.clone().reviewed(&review);
            let [low, high] = found.measured.unwrap().interval;
            assert!((low..=high).contains(&found.flip_rate));
            covered += usize::from((low..=high).contains(&self.rate()));
            (width, error) = (width + high - low, error + found.flip_rate - self.rate());
        }
        assert!(100 * covered >= 87 * TRIALS, "{covered} of {TRIALS}");
        [width, error].map(|sum| sum / TRIALS as f64)
    }
}

/// People err on hard rows: 12% of these labels are wrong.
fn near_the_boundary(x: f64) -> f64 {
    0.5 * (-x * x * 8.0).exp()
}

#[test]
fn errors_that_look_like_overlap_are_measured_better_than_by_random_rows() {
    let table = Table::new(2000, near_the_boundary);
    assert!(table.estimate.flip_rate < table.rate() / 2.0);
    let random = 2.0 * 1.96 * (table.rate() * (1.0 - table.rate()) / 200.0).sqrt();
    for rounds in [&[200][..], &[40, 160]] {
        let [width, error] = table.measure(rounds, |_| ());
        // The mean error has a standard deviation of about 0.001.
        assert!(
            width < 0.75 * random && error.abs() < 0.005,
            "{width} of {random}, off by {error}"
        );
    }
    let found = table.estimate.clone().reviewed(&table.review(&[200], 0));
    let sum: f64 = found.doubts.iter().map(|doubt| doubt.probability_wrong).sum();
    assert!((sum - 2000.0 * found.flip_rate).abs() < 0.01);
    assert!(precision(&found, &table.wrong) > 0.95);
    assert!((found.matrix.row(0)[1] - table.rate()).abs() < 0.04);
}

#[test]
fn the_interval_holds_when_every_wrong_label_looks_safe() {
    let mut table = Table::new(1500, near_the_boundary);
    let labels =
        Vec::from_iter((0..1500).map(|row| table.truth[row] ^ usize::from(table.wrong[row])));
    for (every, rounds) in [(40, &[200][..]), (8, &[100, 100]), (1, &[200])] {
        let is_safe = |row: usize| table.estimate.doubts[row].probability_wrong < 1e-3;
        table.wrong = Vec::from_iter((0..1500).map(|row| is_safe(row) && row % every == 0));
        table.truth =
            Vec::from_iter((0..1500).map(|row| labels[row] ^ usize::from(table.wrong[row])));
        assert!(table.rate() > 0.005);
        table.measure(rounds, |_| ());
    }
}

#[test]
fn any_part_of_a_review_gives_an_interval_that_holds() {
    let table = Table::new(1000, near_the_boundary);
    let doubt = |row: usize| table.estimate.doubts[row].probability_wrong;
    let stopped = table.measure(&[200], |review| {
        review.picks[100..].iter().flatten().for_each(|pick| _ = review.answers.remove(&pick.row));
    });
    assert_eq!(stopped, table.measure(&[100], |_| ()));

    let sorted_and_stopped = |review: &mut Review| {
        let mut rows = Vec::from_iter(review.answers.keys().copied());
        rows.sort_by(|&a, &b| doubt(b).total_cmp(&doubt(a)));
        rows[60..].iter().for_each(|row| _ = review.answers.remove(row));
    };
    table.measure(&[200], sorted_and_stopped);
    table.measure(&[200], |review| review.answers.retain(|&row, _| !table.wrong[row]));
    table.measure(&[200], |review| {
        review.answers.retain(|&row, _| table.wrong[row]);
        review.picks.iter_mut().for_each(|pick| *pick = pick.filter(|pick| table.wrong[pick.row]));
    });
}

#[test]
fn a_review_of_most_rows_is_nearly_exact_and_of_all_rows_exact() {
    let table = Table::new(120, |_| 0.2);
    assert!(table.measure(&[100], |_| ())[0] < 0.08);
    let found = table.estimate.clone().reviewed(&table.review(&[50, 1000], 0));
    assert_eq!(found.measured.unwrap().interval, [table.rate(); 2]);
    assert!(found.doubts.iter().zip(&table.truth).all(|(doubt, &class)| doubt.likely == class));
}
