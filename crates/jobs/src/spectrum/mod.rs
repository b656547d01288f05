//! The mean, influences and largest Fourier coefficients of a Boolean or real function.

mod figure;
mod text;

use hardcase_core::{Control, Error, Measurement, Result, Seed, Tolerance};
use hardcase_spectra::{Analysis, Basis, Budget};
use serde::{Deserialize, Serialize};

use crate::source::{RISK, Source};
#[cfg(feature = "shapley")]
pub(crate) use text::significant;

/// Finds the spectrum of a function: exactly if its cube fits the budget, and otherwise by queries.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Spectrum {
    /// Look for, and list, the coefficients of at least this size. A regression stops early once it
    /// has gone well past it.
    pub threshold: Option<f64>,
    /// How many coefficients to list, up to 524,288, or `all`. The default is 20, or all that reach
    /// the threshold.
    ///
    /// `usize::MAX` is all.
    pub top: Option<usize>,
    /// The most queries. Estimates need at least 256. The default is 2²⁰ for a program or a
    /// callback (2¹⁶ if it answers with numbers), and up to 512 more to check an enumeration. For a
    /// file it is 2²⁴, or 2²⁶ to enumerate, and less for a circuit of over 8,192 gates.
    pub budget: Option<usize>,
    /// Check a recovered spectrum on at least this many fresh points, as far as the budget allows.
    /// The check of a real function always takes all that is left.
    pub checks: Option<usize>,
    /// The seed of the queries.
    pub seed: Seed,
}

/// What is known of a function f. Bit 0 counts as +1, and bit 1 as −1, in the inputs and in a
/// Boolean answer. A real answer is taken as it is.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SpectrumReport {
    /// Whether the function answers with any number.
    pub real: bool,
    /// Whether every point was evaluated, so that nothing is estimated.
    pub exact: bool,
    /// How the rest was found.
    pub method: Method,
    /// The queries asked.
    pub queries: usize,
    /// The points on which the polynomial was measured. None played a part in making it.
    pub fresh_points: usize,
    /// The fresh points on which a recovered spectrum was right.
    pub checks: Option<usize>,
    /// About the least coefficient that a regression finds whatever its degree.
    pub search_threshold: Option<f64>,
    /// The probability that every radius holds.
    pub confidence: f64,
    /// E\[f\], which is the constant term.
    pub mean: f64,
    /// How far that may be from the truth.
    pub mean_radius: f64,
    /// Pr\[f = 1\], if f is Boolean.
    pub p_one: Option<f64>,
    /// How far that may be from the truth.
    pub p_one_radius: Option<f64>,
    /// The name of each input.
    pub names: Vec<String>,
    /// The inputs that a circuit's output is wired to, or all of a program's. Some may have no
    /// influence.
    pub support: Vec<usize>,
    /// For each input, the mean square of half the change in f when it is flipped. For a Boolean f,
    /// that is the probability of a change.
    pub influences: Vec<f64>,
    /// How far each of those may be from the truth.
    pub influence_radii: Vec<f64>,
    /// The sum of the influences.
    pub total_influence: f64,
    /// The number of terms found, listed or not.
    pub terms: usize,
    /// Their largest degree, if there are any.
    pub degree: Option<usize>,
    /// The sum of their squares at each degree.
    pub weight_by_degree: Vec<f64>,
    /// How far each coefficient may be from the truth.
    pub coefficient_radius: f64,
    /// E\[(f − P)²\], for the polynomial P of all the terms found.
    pub residual: f64,
    /// An upper confidence bound on that.
    pub residual_bound: f64,
    /// The share of the variance of f that P explains: 1 − residual / Var f.
    pub r_squared: f64,
    /// A lower confidence bound on that, unless f may be constant.
    pub r_squared_bound: Option<f64>,
    /// The terms listed, largest first.
    pub coefficients: Vec<Coefficient>,
    /// Whether the search stopped short of the threshold that was asked for.
    #[serde(skip)]
    fell_short: bool,
    /// Whether an oracle was enumerated with too few queries left to check that its answers repeat.
    #[serde(skip)]
    is_unchecked: bool,
}

/// How a spectrum was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// From every point of the cube.
    Enumeration,
    /// As a sparse polynomial that fits every fresh point, whether derivatives or a regression found it.
    SparseRecovery,
    /// By a regression that is not exact, and finds only the large coefficients.
    HeavyCoefficients,
}

/// One Fourier coefficient, E\[f·χ_S\].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Coefficient {
    /// The inputs in S.
    pub variables: Vec<usize>,
    /// The coefficient.
    pub value: f64,
}

impl Spectrum {
    /// How many coefficients are listed unless the options say otherwise.
    const DEFAULT_TOP: usize = 20;
    /// The most coefficients in one list.
    pub const MAX_LISTED: usize = 1 << 19;

    /// Analyses `source`.
    ///
    /// # Errors
    /// A threshold below 0 (or above 1, for a Boolean source), a budget too small to estimate from, a
    /// list longer than [`MAX_LISTED`](Self::MAX_LISTED), a failure of the source, an answer that
    /// is not a finite number, or cancellation.
    pub fn run<'a>(
        &self,
        source: impl Into<Source<'a>>,
        control: &Control,
    ) -> Result<SpectrumReport> {
        let mut source = source.into();
        let real = source.as_real().is_some();
        let threshold = self.threshold.unwrap_or(0.0);
        let (most, range) = if real { (f64::MAX, "0 or more") } else { (1.0, "between 0 and 1") };
        if !(0.0..=most).contains(&threshold) {
            return Err(Error::out_of_range("the threshold", range, threshold));
        }
        let analysis = self.analyse(&mut source, control)?;
        control.check()?;
        let coefficients = self.list(&analysis, source.support(), control)?;
        control.check()?;
        let weight_by_degree = analysis.weight_by_degree();
        control.check()?;
        let terms = analysis.count(0.0);
        control.check()?;

        let mut influences = vec![Measurement::exact(0.0); source.names().len()];
        for (&input, &influence) in source.support().iter().zip(&analysis.influences) {
            influences[input] = influence;
        }
        let (method, checks, search_threshold) = match analysis.basis {
            Basis::Enumeration => (Method::Enumeration, None, None),
            Basis::Recovery { checks } => (Method::SparseRecovery, Some(checks), None),
            Basis::Regression { threshold } => (Method::HeavyCoefficients, None, Some(threshold)),
        };
        let exact = method == Method::Enumeration;
        control.advance(1.0);
        let p_one = (!real).then(|| analysis.p_one());
        Ok(SpectrumReport {
            real,
            exact,
            method,
            queries: analysis.queries,
            fresh_points: analysis.fresh_points,
            checks,
            search_threshold,
            confidence: if exact { 1.0 } else { 1.0 - RISK.get() },
            mean: analysis.mean.value,
            mean_radius: analysis.mean.radius,
            p_one: p_one.map(|p_one| p_one.value),
            p_one_radius: p_one.map(|p_one| p_one.radius),
            names: source.names().to_vec(),
            support: source.support().to_vec(),
            influences: influences.iter().map(|influence| influence.value).collect(),
            influence_radii: influences.iter().map(|influence| influence.radius).collect(),
            total_influence: analysis.total_influence().value,
            terms,
            degree: weight_by_degree.len().checked_sub(1),
            weight_by_degree,
            coefficient_radius: analysis.coefficient_radius,
            residual: analysis.residual.value,
            residual_bound: analysis.residual.value + analysis.residual.radius,
            r_squared: analysis.r_squared,
            r_squared_bound: analysis.r_squared_bound,
            coefficients,
            fell_short: self
                .threshold
                .zip(search_threshold)
                .is_some_and(|(asked, got)| asked < got),
            is_unchecked: exact
                && source.budget(self.budget).enumerates_unchecked(source.support().len()),
        })
    }

    fn analyse(&self, source: &mut Source, control: &Control) -> Result<Analysis> {
        control.check()?;
        let budget = source.budget(self.budget);
        let budget = Budget { checks: self.checks.unwrap_or(budget.checks), ..budget };
        // A table needs no queries to be enumerated.
        if let Some(table) = source.table().filter(|table| budget.enumerates(table.dim())) {
            return Analysis::of_table(table, control);
        }
        if let Some(function) = source.as_real() {
            let threshold = self.threshold.unwrap_or(0.0);
            return Analysis::of_real(function, budget, threshold, RISK, self.seed, control);
        }
        // A threshold of 0 or 1 puts no limit on the search.
        let threshold = self.threshold.and_then(|threshold| Tolerance::new(threshold).ok());
        source.query(budget, control, |oracle| {
            Analysis::of(oracle, budget, threshold, RISK, self.seed, control)
        })
    }

    fn list(
        &self,
        analysis: &Analysis,
        support: &[usize],
        control: &Control,
    ) -> Result<Vec<Coefficient>> {
        let threshold = self.threshold.unwrap_or(0.0);
        let default = if self.threshold.is_some() { usize::MAX } else { Self::DEFAULT_TOP };
        let top = self.top.unwrap_or(default);
        let most = Self::MAX_LISTED;
        if top > most
            && let count = analysis.count(threshold)
            && count > most
        {
            let cause = format!("{count} coefficients pass the limit of {most} in one list");
            return Err(Error::limit(cause).with_hint("top", "lists fewer"));
        }
        let coefficient = |(set, value): (Vec<usize>, f64)| Coefficient {
            variables: set.into_iter().map(|variable| support[variable]).collect(),
            value,
        };
        Ok(analysis.largest(top, threshold, control)?.into_iter().map(coefficient).collect())
    }
}

impl SpectrumReport {
    /// The influence of one input, with its radius.
    fn influence(&self, input: usize) -> Measurement {
        Measurement { value: self.influences[input], radius: self.influence_radii[input] }
    }
}
