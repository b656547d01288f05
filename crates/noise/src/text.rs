//! The reports as short text. Classes are numbered from 0.

use std::fmt;

use hardcase_core::text::counted;

use crate::{Decomposition, NoiseAudit, NoiseEstimate, NoiseVerdict, Trained};

impl fmt::Display for NoiseAudit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.verdict {
            NoiseVerdict::Hard(condition) => {
                let class = condition.mixed_class();
                writeln!(f, "Hard: the labels of class {class} are a mixture of other classes'.")
            }
            NoiseVerdict::NearHard { class } => {
                writeln!(
                    f,
                    "Near hard: the labels of class {class} are nearly a mixture of others'."
                )
            }
            NoiseVerdict::Invertible => writeln!(f, "Invertible: the noise can be undone."),
            NoiseVerdict::Undecided => {
                writeln!(f, "Undecided: singular, but not known to be hard.")
            }
        }?;
        let (separation, smallest) = (self.separation, self.smallest_singular_value());
        write!(f, "Separation {separation:.4}, smallest singular value {smallest:.4}")?;
        if let Some(class) = self.nearest() {
            write!(f, ", least hull distance {:.4} (class {class})", self.hull[class].distance)?;
        }
        match self.floor {
            Some(floor) => {
                write!(f, ".\nSampling alone gives up to {:.4} in 95% of trials.", floor.high)
            }
            None => write!(f, "."),
        }
    }
}

impl fmt::Display for NoiseEstimate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let doubted = self.doubts.iter().filter(|doubt| doubt.probability_wrong > 0.5).count();
        let labels = counted(self.doubts.len(), "label");
        if let Some(measured) = self.measured {
            let [low, high] = measured.interval.map(|share| 100.0 * share);
            writeln!(
                f,
                "From {low:.1}% to {high:.1}% of {labels} are wrong, with 95% confidence."
            )?;
            return write!(f, "{:.2}", self.matrix.entries());
        }
        writeln!(f, "If labels flip at random, {doubted} of {labels} are probably wrong.")?;
        if self.may_be_overlap {
            writeln!(f, "Overlapping classes with no noise would explain them about as well.")?;
        }
        write!(f, "{:.2}", self.matrix.entries())
    }
}

impl fmt::Display for Trained {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ending = if self.converged { "Converged to" } else { "Did not converge: stopped at" };
        write!(f, "{ending} a loss of {:.4}.", self.loss)?;
        match self.outlying_rows.len() {
            0 => Ok(()),
            rows => write!(f, " There is an outlier in {}.", counted(rows, "row")),
        }
    }
}

impl fmt::Display for Decomposition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { unavoidable, excess } = self;
        write!(f, "Error {:.4}: {unavoidable:.4} unavoidable and {excess:.4} excess.", self.error())
    }
}
