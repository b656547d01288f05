//! Whether the scores show well separated classes, which the labels alone cannot.
//!
//! Take two clusters of rows, each with a mix of two labels. The likelihood is the same under label
//! noise with a sure classifier as under no noise with an unsure one. Only the empty space between
//! the clusters favours the first. It is measured by the *squared separation* D²: the squared distance
//! between the two means, over the variance within a cluster.

use hardcase_core::{Control, Result, argmax};
use ndarray::Array2;

/// D² for the two halves of a uniform distribution: (1/2)² over (1/2)²/12. A larger D² is taken to
/// show that the density dips between the two classes.
const FLAT: f64 = 12.0;
/// The cap on D², which keeps the sharpness finite. Normal clusters this far apart overlap in under
/// one row of 10,000.
const CERTAIN: f64 = 60.0;
/// The fewest degrees of freedom from which the variance within a cluster is estimated. Tuned.
const LEAST_FREEDOM: f64 = 5.0;

/// The count, sum and sum of squares of the lead zᵢ − zⱼ, over the rows of one fold in which class i has the highest score.
#[derive(Clone, Copy, Default)]
struct Leads {
    rows: f64,
    sum: f64,
    squares: f64,
}

/// For two classes, the sums over the folds of Δ (the distance between their mean leads), of the
/// degrees of freedom, and of the squared deviations. Each fold has its own classifier and so its own
/// scale, so its deviations are divided by its own Δ.
#[derive(Clone, Copy, Default)]
struct Pooled {
    folds: f64,
    gaps: f64,
    freedom: f64,
    scatter: f64,
}

/// A lower bound on the sharpness t, the factor that turns scores into log-odds. It is `None` unless
/// every two of the `judged` classes are well separated.
///
/// Let zᵢ − zⱼ be higher by Δ where class i leads than where class j does, and let σ² be the larger
/// of its two variances. Between Gaussian clusters the log-odds change by D² = Δ²/σ², while the
/// sharpness t changes them by tΔ. Only what D² has over [`FLAT`] is counted.
pub(super) fn least_sharpness<'a>(
    folds: impl Iterator<Item = &'a [f32]>,
    classes: usize,
    judged: &[usize],
    control: &Control,
) -> Result<Option<f64>> {
    let mut pooled = Array2::<Pooled>::default((classes, classes));
    for scores in folds {
        let leads = leads(scores, classes, control)?;
        pooled.indexed_iter_mut().for_each(|((i, j), pair)| pair.add(leads[[i, j]], leads[[j, i]]));
    }
    let pairs = judged.iter().flat_map(|&i| judged.iter().map(move |&j| [i, j]));
    let implied = pairs.filter(|[i, j]| i != j).map(|pair| pooled[pair].sharpness());
    Ok(implied.reduce(|least, next| Some(least?.min(next?))).flatten())
}

fn leads(scores: &[f32], classes: usize, control: &Control) -> Result<Array2<Leads>> {
    let mut leads = Array2::<Leads>::default((classes, classes));
    for scores in scores.chunks_exact(classes) {
        control.check()?;
        let leader = argmax(scores);
        for (leads, score) in leads.row_mut(leader).iter_mut().zip(scores) {
            let lead = f64::from(scores[leader] - score);
            leads.rows += 1.0;
            leads.sum += lead;
            leads.squares += lead * lead;
        }
    }
    Ok(leads)
}

impl Pooled {
    /// Adds a fold, unless one of the two classes never leads in it.
    fn add(&mut self, own: Leads, other: Leads) {
        if own.sum > 0.0 && other.sum > 0.0 {
            let gap = own.sum / own.rows + other.sum / other.rows;
            self.folds += 1.0;
            self.gaps += gap;
            self.freedom += own.rows - 1.0;
            self.scatter += (own.squares - own.sum * own.sum / own.rows) / (gap * gap);
        }
    }

    fn sharpness(self) -> Option<f64> {
        let separation = (self.scatter / self.freedom).max(CERTAIN.recip()).recip();
        let is_apart = self.freedom >= LEAST_FREEDOM && separation > FLAT;
        is_apart.then(|| (separation - FLAT) / (self.gaps / self.folds))
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::*;

    /// The answer for two classes, whose log-odds in a row are `odds` of its number and a normal draw.
    fn sharpness(odds: impl Fn(usize, f32) -> f32) -> Option<f64> {
        let mut rng = hardcase_core::Seed::new(0).rng();
        let scores = (0..20_000).flat_map(|row| [0.0, odds(row, rng.sample(StandardNormal))]);
        least_sharpness(Vec::from_iter(scores).chunks(8000), 2, &[0, 1], &Control::new()).unwrap()
    }

    #[test]
    fn only_a_gap_implies_a_sharpness() {
        // These clusters are 6 deviations apart, so their true log-odds are 6 times the scores.
        let found = sharpness(|row, normal| normal + [-3.0, 3.0][row % 2]).unwrap();
        assert!((found - (36.0 - FLAT) / 6.0).abs() < 0.2, "{found}");

        assert_eq!(sharpness(|_, normal| normal), None);
        assert_eq!(sharpness(|_, normal| normal - 2.5), None, "a rare class");
        assert_eq!(sharpness(|_, normal| normal.exp() - 8.0), None, "a long tail");
        assert_eq!(sharpness(|_, _| 0.0), None, "no signal");
    }
}
