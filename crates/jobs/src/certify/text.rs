//! A certificate as a report.

use std::fmt::{self, Display, Formatter};

use hardcase_core::text::printable;
use hardcase_gaussian::Summary;

use super::Certified;

/// The most terms of the mixture that are shown.
const SHOWN_TERMS: usize = 6;

impl Display for Certified {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let summary = &self.summary;
        let Summary { mixed_class, separation, pr_in, opt, constant_error, alpha, degree, .. } =
            summary;
        writeln!(f, "{}\n", self.heading())?;
        writeln!(f, "Mixed class       {mixed_class} = {}", mixture(&summary.weights))?;
        writeln!(f, "Separation        {separation:.4}")?;
        writeln!(f, "Pr(I_in)          {pr_in:.6}, the mass of the other classes")?;
        writeln!(f, "Optimal error     {opt:.6}")?;
        writeln!(f, "Constant's error  {constant_error:.6}")?;
        writeln!(f, "α                 {alpha:.6}, half of the gap between them")?;
        writeln!(
            f,
            "Lift              degree {degree}, 10^{:.1} features",
            summary.log10_lifted_dim
        )?;
        writeln!(f, "\n{}", self.lower_bound())?;
        let size = |samples: Option<f64>| {
            samples.map_or("over 1e308".into(), |samples| format!("about {samples:.1e}"))
        };
        writeln!(
            f,
            "The shift of the class means can be detected from {} samples, and reveals the hidden direction from {}.",
            size(summary.detection_samples),
            size(summary.recovery_samples)
        )?;
        writeln!(
            f,
            "Lattice reduction, which no SQ bound covers, is estimated to reach N ≈ {:.0}.",
            summary.lattice_reach
        )
    }
}

impl Certified {
    /// The instance's parameters, and how its classes are numbered.
    pub(crate) fn heading(&self) -> String {
        let Summary { matrix, dim, delta, xi, m, .. } = &self.summary;
        let mut heading = format!(
            "{}: {} classes, N = {dim}, δ = {delta}, ξ = {xi:e}, m = {m}",
            self.title,
            matrix.classes()
        );
        if let Some(names) = &self.class_names {
            let numbered =
                names.iter().zip(0..).map(|(name, i)| format!("{i} = {}", printable(name)));
            heading += &format!("\n  classes are numbered {}", Vec::from_iter(numbered).join(", "));
        }
        heading
    }

    /// The lower bound, in a sentence.
    pub(crate) fn lower_bound(&self) -> String {
        let Summary { tolerance, alpha, covers_learning, log10_queries, .. } = self.summary;
        let Some(log10) = log10_queries else {
            return format!("No SQ lower bound is certified at tolerance {tolerance:.2e}.");
        };
        // A lower bound is rounded down.
        let queries =
            format!("at least 10^{:.1} statistical queries", (10.0 * log10).floor() / 10.0);
        if covers_learning {
            format!(
                "SQ-hard at tolerance {tolerance:.2e}: learning to within opt + {alpha:.4} takes {queries}."
            )
        } else {
            format!("At tolerance {tolerance:.2e}, telling the data from noise takes {queries}.")
        }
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
