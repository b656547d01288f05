//! A certificate as a report.

use std::fmt::{self, Display, Formatter};

use hardcase_core::text::printable;
use hardcase_gaussian::{CurvePoint, LatticeEstimate, Summary};

use super::{Certified, Subject};

/// The most terms of the mixture that are shown.
const SHOWN_TERMS: usize = 6;
/// A size that `f64` cannot hold.
const BEYOND: &str = "over 1e308";

impl Display for Certified {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "{}\n", self.heading())?;
        let (matched_moments, chi_squared, lattice) = match &self.summary {
            Subject::Labelled(summary) => {
                write_errors(f, summary)?;
                (summary.matched_moments, summary.chi_squared, summary.lattice)
            }
            Subject::Unlabelled(summary) => {
                (summary.matched_moments, Some(summary.chi_squared), summary.lattice)
            }
        };
        writeln!(f, "Matched moments   {matched_moments}")?;
        writeln!(
            f,
            "χ²                {}",
            chi_squared.map_or(BEYOND.into(), |chi| format!("{chi:.3e}"))
        )?;
        writeln!(f, "\n{}\n", self.lower_bound())?;
        self.write_curve(f)?;
        if let Subject::Labelled(summary) = &self.summary {
            write_leaks(f, summary)?;
        }
        write_lattice(f, lattice)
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

impl Certified {
    /// The instance's parameters, and how its classes are numbered.
    pub(crate) fn heading(&self) -> String {
        let parameters = match &self.summary {
            Subject::Unlabelled(summary) => format!("no labels, N = {}", summary.dim),
            Subject::Labelled(summary) => {
                let Summary { matrix, dim, delta, xi, m, .. } = &**summary;
                let combs = match (delta, xi, m) {
                    (Some(delta), Some(xi), Some(m)) => {
                        format!(", δ = {delta}, ξ = {xi:e}, m = {m}")
                    }
                    _ => String::new(),
                };
                format!("{} classes, N = {dim}{combs}", matrix.classes())
            }
        };
        let mut heading = format!("{}: {parameters}", self.title);
        if let Some(names) = &self.class_names {
            let numbered =
                names.iter().zip(0..).map(|(name, i)| format!("{i} = {}", printable(name)));
            heading += &format!("\n  classes are numbered {}", Vec::from_iter(numbered).join(", "));
        }
        heading
    }

    /// The lower bound with both of its alternatives, in a sentence.
    pub(crate) fn lower_bound(&self) -> String {
        let (trade_off, tolerance) = self.summary.trade_off();
        let Some(bound) = trade_off.at(tolerance) else {
            return format!("No SQ lower bound is certified at tolerance {tolerance:.2e}.");
        };
        // Lemma 4.4 spends one query to turn a learner into a test.
        let testing = bound.log10_queries;
        let learning = testing + (1.0 - 10f64.powf(-testing)).log10();
        let (task, log10_queries) = match &self.summary {
            Subject::Labelled(summary) if summary.covers_learning && learning > 0.0 => {
                (format!("learning to within opt + {:.4}", summary.alpha), learning)
            }
            Subject::Labelled(_) => ("telling the data from noise".into(), testing),
            Subject::Unlabelled(_) => ("telling the data from a Gaussian".into(), testing),
        };
        format!(
            "{} at tolerance {tolerance:.2e}: {task} takes {} statistical queries, or a finer one, worth over {} samples.",
            if bound.is_hard() { "SQ-hard" } else { "A weak bound" },
            power(log10_queries),
            power(-2.0 * tolerance.log10())
        )
    }

    fn write_curve(&self, f: &mut Formatter) -> fmt::Result {
        let (trade_off, _) = self.summary.trade_off();
        if trade_off.at(0.1).is_none() {
            return Ok(());
        }
        writeln!(f, "Tolerance  1/τ²     Queries")?;
        let is_decade = |point: &&CurvePoint| {
            let decades = point.tolerance.log10();
            (decades - decades.round()).abs() < 1e-9
        };
        for point in trade_off.curve.iter().filter(is_decade) {
            let samples = format!("10^{:.0}", -2.0 * point.tolerance.log10());
            writeln!(f, "{:<9.0e}  {samples:<7}  {}", point.tolerance, power(point.log10_queries))?;
        }
        if let Some(cost) = trade_off.log10_cost {
            let cost = power(cost);
            writeln!(
                f,
                "In all, an SQ algorithm needs {cost} queries, or one worth {cost} samples."
            )?;
        }
        writeln!(f)
    }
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
