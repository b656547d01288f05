//! What is known about an instance, in words.

use std::fmt::{self, Display, Formatter};

use crate::{CurvePoint, Hardness, LatticeEstimate, Summary, TradeOff};

/// The most terms of the mixture that are shown.
const SHOWN_TERMS: usize = 6;
/// A size that `f64` cannot hold.
const BEYOND: &str = "over 1e308";

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write_errors(f, self)?;
        self.write_bound(f, &self.lower_bound())?;
        write_leaks(f, self)?;
        write_lattice(f, self.lattice)
    }
}

impl Display for Hardness {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let task = "telling the data from a Gaussian";
        self.write_bound(f, &self.sentence(task, |testing| testing))?;
        write_lattice(f, self.lattice)
    }
}

impl Summary {
    /// The lower bound with both of its alternatives, in a sentence.
    pub fn lower_bound(&self) -> String {
        // Lemma 4.4 spends one query to turn a learner into a test.
        let less_one = |log10: f64| log10 + (1.0 - 10f64.powf(-log10)).log10();
        if self.covers_learning && self.log10_queries.is_some_and(|testing| less_one(testing) > 0.0)
        {
            self.sentence(&format!("learning to within opt + {:.4}", self.alpha), less_one)
        } else {
            self.sentence("telling the data from noise", |testing| testing)
        }
    }
}

impl Hardness {
    /// The bound on a `task`. `for_task` turns log₁₀ of the queries that a test needs into its own.
    fn sentence(&self, task: &str, for_task: impl Fn(f64) -> f64) -> String {
        let tolerance = self.tolerance;
        let Some(bound) = self.trade_off.at(tolerance) else {
            return format!("No SQ lower bound is certified at tolerance {tolerance:.2e}.");
        };
        format!(
            "{} at tolerance {tolerance:.2e}: {task} takes {} statistical queries, or a finer one, worth over {} samples.",
            if bound.is_hard() { "SQ-hard" } else { "A weak bound" },
            power(for_task(bound.log10_queries)),
            power(-2.0 * tolerance.log10())
        )
    }

    fn write_bound(&self, f: &mut Formatter, sentence: &str) -> fmt::Result {
        let chi_squared = self.chi_squared.map_or(BEYOND.into(), |chi| format!("{chi:.3e}"));
        writeln!(f, "Matched moments   {}", self.matched_moments)?;
        writeln!(f, "χ²                {chi_squared}\n\n{sentence}\n")?;
        if self.trade_off.at(0.1).is_some() { writeln!(f, "{}", self.trade_off) } else { Ok(()) }
    }
}

/// The curve at whole powers of ten.
impl Display for TradeOff {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "Tolerance  1/τ²     Queries")?;
        let is_decade = |point: &&CurvePoint| {
            let decades = point.tolerance.log10();
            (decades - decades.round()).abs() < 1e-9
        };
        for point in self.curve.iter().filter(is_decade) {
            let samples = format!("10^{:.0}", -2.0 * point.tolerance.log10());
            writeln!(f, "{:<9.0e}  {samples:<7}  {}", point.tolerance, power(point.log10_queries))?;
        }
        if let Some(cost) = self.log10_cost {
            let cost = power(cost);
            writeln!(
                f,
                "In all, an SQ algorithm needs {cost} queries, or one worth {cost} samples."
            )?;
        }
        Ok(())
    }
}

fn write_errors(f: &mut Formatter, summary: &Summary) -> fmt::Result {
    let Summary { mixed_class, separation, pr_in, opt, constant_error, alpha, degree, .. } =
        summary;
    writeln!(f, "Mixed class       {mixed_class} = {}", mixture(&summary.weights))?;
    writeln!(f, "Separation        {separation:.4}")?;
    writeln!(f, "Pr(I_in)          {pr_in:.6}, the mass of the other classes")?;
    writeln!(f, "Optimal error     {opt:.6}")?;
    writeln!(f, "Constant's error  {constant_error:.6}")?;
    writeln!(f, "α                 {alpha:.6}, half of the gap between them")?;
    writeln!(f, "Lift              degree {degree}, 10^{:.1} features", summary.log10_lifted_dim)
}

/// What the first two moments give away to an algorithm that has samples.
fn write_leaks(f: &mut Formatter, summary: &Summary) -> fmt::Result {
    let size =
        |samples: Option<f64>| samples.map_or(BEYOND.into(), |size| format!("about {size:.1e}"));
    match summary.matched_moments {
        0 => writeln!(
            f,
            "The shift of the class means can be detected from {} samples, and reveals the hidden direction from {}.",
            size(summary.detection_samples),
            size(summary.recovery_samples)
        )?,
        1 => writeln!(f, "The class means leak nothing.")?,
        _ => writeln!(f, "The class means and variances leak nothing.")?,
    }
    let comes_first = |&size: &f64| summary.recovery_samples.is_none_or(|means| size < means);
    match summary.spectral_samples.filter(comes_first) {
        Some(size) => writeln!(
            f,
            "The class variances reveal the hidden direction from about {size:.1e} samples."
        ),
        None => Ok(()),
    }
}

fn write_lattice(f: &mut Formatter, lattice: Option<LatticeEstimate>) -> fmt::Result {
    write!(f, "No SQ bound covers lattice reduction. ")?;
    match lattice {
        Some(estimate) => writeln!(f, "It needs {estimate}."),
        None => {
            writeln!(
                f,
                "The usual attack finds no lattice here, though thin teeth may invite another."
            )
        }
    }
}

/// A power of ten. A lower bound is rounded down.
fn power(log10: f64) -> String {
    format!("10^{:.1}", (10.0 * log10).floor() / 10.0)
}

/// The first few terms of a mixture of rows.
fn mixture(weights: &[f64]) -> String {
    let terms = weights.iter().enumerate().filter(|&(_, &weight)| weight > 0.0);
    let mut terms: Vec<_> =
        terms.map(|(class, weight)| format!("{weight:.3} × row {class}")).collect();
    if terms.len() > SHOWN_TERMS {
        terms.splice(SHOWN_TERMS - 1.., ["…".into()]);
    }
    terms.join(" + ")
}
