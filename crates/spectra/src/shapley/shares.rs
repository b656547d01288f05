//! The result for one output.

use faer::Mat;
use hardcase_core::Risk;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::game::Game;

/// How one output of a game is shared among its inputs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Shares {
    /// The output with no input present.
    pub empty: f64,
    /// The output with all of them present.
    pub full: f64,
    /// The Shapley value of each input.
    pub values: Vec<f64>,
    /// How far each may be from the truth. It rests on how well the model predicted answers that it
    /// had not seen, so it cannot allow for behaviour that no query met.
    pub radius: Vec<f64>,
    /// The Shapley interaction index of each pair, with zeros on the diagonal.
    pub interactions: Option<Vec<Vec<f64>>>,
}

/// What a method finds for one output.
pub(super) struct Estimate {
    /// The output at the empty mask and at the full one.
    pub(super) ends: [f64; 2],
    /// The unit of the values, of their standard errors and of the interactions.
    pub(super) unit: f64,
    pub(super) values: Vec<f64>,
    pub(super) errors: Vec<f64>,
    /// How many held-out pairs the standard errors rest on.
    pub(super) held_out: usize,
    pub(super) interactions: Option<Mat<f64>>,
}

impl Estimate {
    pub(super) fn shares(self, game: &Game, risk: Risk) -> Shares {
        let Self { ends: [empty, full], unit, .. } = self;
        // Each model all but passes through both ends. What it misses is shared equally, among the
        // values that are not exactly 0.
        let missed = (full - empty) / unit - self.values.iter().sum::<f64>();
        let part = missed / self.values.iter().filter(|&&value| value != 0.0).count() as f64;
        let mended = |value: f64| if value == 0.0 { 0.0 } else { value + part };
        let student = StudentsT::new(0.0, 1.0, self.held_out.clamp(1, 1000) as f64);
        let quantile = student.expect("that is positive").inverse_cdf(1.0 - risk.get() / 2.0);
        let row = |pairs: &Mat<f64>, i: usize| {
            game.spread(|j| if i == j { 0.0 } else { unit * pairs[(i.max(j), i.min(j))] })
        };
        let zeros = vec![0.0; game.inputs()];
        Shares {
            empty,
            full,
            values: game.spread(|i| unit * mended(self.values[i])),
            radius: game.spread(|i| unit * quantile * self.errors[i]),
            interactions: self.interactions.as_ref().map(|pairs| {
                let rows = game.spread(|i| Some(row(pairs, i)));
                rows.into_iter().map(|row| row.unwrap_or_else(|| zeros.clone())).collect()
            }),
        }
    }
}
