//! The Shapley values of a function of masks, and the interactions of its pairs of inputs.

mod figure;
mod text;

use std::num::NonZeroUsize;

use hardcase_core::{Control, Error, Result, Risk, Seed};
use hardcase_spectra::ShapleySearch;
pub use hardcase_spectra::{Game, Shares};
use serde::{Deserialize, Serialize};

/// The probability with which each radius is meant to fail.
const RISK: Risk = Risk::constant(0.05);

/// Shares out a function's change from the empty mask to the full one: exactly if every mask fits the
/// budget, and otherwise by an estimate.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Shapley {
    /// The most masks to ask. The values are exact if that is all of them.
    pub budget: usize,
    /// 1 for the values alone, or 2 for the interaction of each pair too.
    pub order: usize,
    /// The most masks in one call of the function. The default is 16,384, or fewer if they are long.
    pub batch_size: Option<usize>,
    /// The name of each input. The default is `x0`, `x1`, ….
    pub names: Option<Vec<String>>,
    /// The seed of the masks.
    pub seed: Seed,
}

impl Default for Shapley {
    fn default() -> Self {
        Self { budget: 2048, order: 1, batch_size: None, names: None, seed: Seed::default() }
    }
}

/// The Shapley values of each output of a function. In a mask, 1 is present.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ShapleyReport {
    /// Whether every mask was asked, so that nothing is estimated.
    pub exact: bool,
    /// The masks asked.
    pub queries: usize,
    /// The share of the values that are meant to lie within their radius of the truth.
    pub confidence: f64,
    /// The name of each input.
    pub names: Vec<String>,
    /// What was found of each output.
    pub outputs: Vec<Shares>,
}

impl Shapley {
    /// Finds the Shapley values of `game`.
    ///
    /// # Errors
    /// An option out of range, a size past a limit, a failure of the game, an answer that is not a
    /// finite number, or cancellation.
    pub fn run(&self, mut game: Game, control: &Control) -> Result<ShapleyReport> {
        if !(1..=2).contains(&self.order) {
            return Err(Error::out_of_range("the order", "1 or 2", self.order));
        }
        if let Some(size) = self.batch_size {
            let too_small = || Error::out_of_range("the batch size", "1 or more", size);
            game = game.in_batches_of(NonZeroUsize::new(size).ok_or_else(too_small)?);
        }
        let inputs = game.inputs();
        let unnamed = || (0..inputs).map(|i| format!("x{i}")).collect();
        let names = self.names.clone().unwrap_or_else(unnamed);
        if names.len() != inputs {
            let count = names.len();
            return Err(Error::data(format!("there are {count} names for {inputs} inputs")));
        }
        let search = ShapleySearch { budget: self.budget, pairs: self.order == 2, seed: self.seed };
        let exact = search.is_exact(&game);
        let outputs = search.run(&mut game, RISK, control)?;
        control.advance(1.0);
        let confidence = if exact { 1.0 } else { 1.0 - RISK.get() };
        Ok(ShapleyReport { exact, queries: game.queries(), confidence, names, outputs })
    }
}

/// The inputs whose values are largest in size, largest first, and the sum of the other values.
fn largest(shares: &Shares, count: usize) -> (Vec<usize>, Option<f64>) {
    let mut inputs = Vec::from_iter(0..shares.values.len());
    inputs.sort_by(|&a, &b| shares.values[b].abs().total_cmp(&shares.values[a].abs()));
    let others = inputs.split_off(count.min(inputs.len()));
    (inputs, others.iter().map(|&input| shares.values[input]).reduce(|a, b| a + b))
}
