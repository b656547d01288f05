//! The reports of [`LearnHalfspace`](super::LearnHalfspace) and [`Verify`](super::Verify).

use std::fmt::{self, Display, Formatter};

use hardcase_core::text::{counted, printable, quoted};

use super::{LearnedHalfspace, Verified};

/// The most weights that are shown.
const WEIGHTS_SHOWN: usize = 32;

impl Display for LearnedHalfspace {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { rows, errors, least_errors, .. } = *self;
        let [outside, inside] = [0, 1].map(|class| quoted(&self.classes[class]));
        writeln!(f, "{}\n", self.input.to_string().trim_end())?;
        writeln!(
            f,
            "Learned this halfspace: {inside} if the sum is above 0, and otherwise {outside}."
        )?;
        writeln!(f, "  {:>12}", signed(self.offset))?;
        for (&weight, name) in self.weights.iter().zip(&self.names).take(WEIGHTS_SHOWN) {
            writeln!(f, "  {:>12} × {}", signed(weight), printable(name))?;
        }
        if let Some(rest @ 1..) = self.weights.len().checked_sub(WEIGHTS_SHOWN) {
            writeln!(f, "  … and {}, which the JSON lists", counted(rest, "more weight"))?;
        }
        let (made, share) = (counted(errors as usize, "error"), percent(errors, rows));
        write!(f, "\nIt makes {made} on the {rows} rows ({share}), ")?;
        if self.optimal {
            writeln!(f, "and no halfspace makes fewer.")?;
        } else {
            writeln!(
                f,
                "and no halfspace makes fewer than {least_errors} ({}).",
                percent(least_errors, rows)
            )?;
            let end = if self.stopped { "stopped" } else { "reached its limits" };
            writeln!(f, "The search {end} before the two met, so a better halfspace may exist.")?;
        }
        writeln!(
            f,
            "New rows may fare worse. The weights above are rounded; the model has them in full."
        )
    }
}

impl Display for Verified {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { rows, least_errors, .. } = *self;
        writeln!(f, "{}\n", self.input.to_string().trim_end())?;
        writeln!(
            f,
            "The certificate holds: every halfspace in {} makes at least {} on the {rows} rows ({}).",
            counted(self.names.len(), "feature"),
            counted(least_errors as usize, "error"),
            percent(least_errors, rows)
        )?;
        match self.exact {
            true => writeln!(f, "It was checked in exact arithmetic."),
            false => writeln!(
                f,
                "It was checked in doubles, with an allowance for their worst rounding."
            ),
        }
    }
}

fn percent(errors: u64, rows: usize) -> String {
    format!("{:.1}%", 100.0 * errors as f64 / rows as f64)
}

/// Five significant digits, with a sign.
fn signed(x: f64) -> String {
    match x.abs().log10().floor() {
        _ if x == 0.0 => "0".into(),
        power @ -4.0..=4.0 => format!("{x:+.*}", (4.0 - power) as usize),
        _ => format!("{x:+.4e}"),
    }
}
