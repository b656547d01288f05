//! A certificate as a report.

use std::fmt::{self, Display, Formatter};

use hardcase_core::text::printable;
use hardcase_gaussian::Summary;

use super::{Certified, Subject};

impl Display for Certified {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "{}\n", self.heading())?;
        match &self.summary {
            Subject::Labelled(summary) => summary.fmt(f),
            Subject::Unlabelled(hardness) => hardness.fmt(f),
        }
    }
}

impl Certified {
    /// The instance's parameters, and how its classes are numbered.
    pub(crate) fn heading(&self) -> String {
        let parameters = match &self.summary {
            Subject::Unlabelled(summary) => format!("no labels, N = {}", summary.dim),
            Subject::Labelled(summary) => {
                let Summary { matrix, delta, xi, m, .. } = &**summary;
                let combs = match (delta, xi, m) {
                    (Some(delta), Some(xi), Some(m)) => {
                        format!(", δ = {delta}, ξ = {xi:e}, m = {m}")
                    }
                    _ => String::new(),
                };
                format!("{} classes, N = {}{combs}", matrix.classes(), summary.dim)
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
}
