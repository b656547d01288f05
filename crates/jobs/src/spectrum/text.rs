//! A spectrum as a report.

use std::fmt::{self, Display, Formatter};

use hardcase_core::text::printable;
use hardcase_core::{Hint, Measurement};

use super::{Coefficient, SpectrumReport};

/// The most influences in the report.
const SHOWN_INFLUENCES: usize = 32;

impl Display for SpectrumReport {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.write_method(f)?;
        if let Some((value, radius)) = self.p_one.zip(self.p_one_radius) {
            writeln!(f, "\nPr[f = 1]: {}", self.shown(Measurement { value, radius }))?;
        } else {
            let mean = Measurement { value: self.mean, radius: self.mean_radius };
            writeln!(f, "\nMean: {}", self.shown(mean))?;
        }
        self.write_influences(f)?;
        self.write_coefficients(f)
    }
}

impl SpectrumReport {
    /// The options that would show more than this did.
    pub fn hints(&self) -> Vec<Hint> {
        let hints = [
            // The check of a real function has already had the whole budget.
            (
                self.checks.is_some(),
                if self.real { "budget" } else { "checks" },
                "tries more fresh points",
            ),
            (self.is_unchecked, "budget", "makes room to check that the answers repeat"),
            (self.fell_short, "budget", "lets the search go further"),
            (self.terms > self.coefficients.len(), "top", "lists more terms"),
        ];
        let applying = hints.into_iter().filter(|&(applies, ..)| applies);
        applying.map(|(_, option, effect)| Hint { option, effect: effect.into() }).collect()
    }

    fn write_method(&self, f: &mut Formatter) -> fmt::Result {
        let Self { queries, fresh_points, r_squared, .. } = self;
        if let Some(checks) = self.checks {
            writeln!(
                f,
                "Recovered a sparse spectrum in {queries} queries. It was right on {checks} fresh points,\n\
                 which is no proof: behaviour rarer than that would be missed."
            )?;
        } else if let Some(reached) = self.search_threshold {
            let bound = self.r_squared_bound.filter(|&bound| bound > 0.0);
            let bound = bound.map_or("may be 0".into(), |bound| format!("is at least {bound:.4}"));
            let shortfall =
                if self.fell_short { ",\nwhich is above the threshold asked for" } else { "" };
            writeln!(
                f,
                "Fitted a polynomial by regression, in {queries} queries.\n\
                 R² on {fresh_points} fresh points is {r_squared:.4}, and on all points it {bound}.\n\
                 A term that is not one input away from another may be missed if it is below about {}{shortfall}.",
                self.size(reached)
            )?;
        } else {
            let inputs = self.support.len();
            writeln!(
                f,
                "Exact: the output reads {inputs} of the inputs, and was enumerated at all {} points.",
                1u64 << inputs
            )?;
            if self.is_unchecked {
                writeln!(
                    f,
                    "That assumes that its answers repeat, which the budget was too small to check."
                )?;
            }
            return Ok(());
        }
        let [radius, residual, bound] =
            [self.coefficient_radius, self.residual, self.residual_bound].map(|x| self.size(x));
        writeln!(
            f,
            "With {}% confidence every ± holds, each coefficient is within {radius},\n\
             and the residual (the Fourier weight not accounted for) is {residual}, at most {bound}.",
            100.0 * self.confidence
        )?;
        if self.real {
            writeln!(f, "That assumes no answers far more extreme than those that were seen.")?;
        }
        Ok(())
    }

    fn write_influences(&self, f: &mut Formatter) -> fmt::Result {
        let total =
            Measurement { value: self.total_influence, radius: self.influence_radii.iter().sum() };
        // The radii of many influences add up to a bound that says nothing.
        if total.radius <= total.value / 2.0 {
            writeln!(f, "Total influence: {}", self.shown(total))?;
        } else {
            writeln!(
                f,
                "Total influence: about {}, the sum of the estimates",
                self.size(total.value)
            )?;
        }

        let mut ranked =
            Vec::from_iter((0..self.names.len()).filter(|&i| self.influences[i] > 0.0));
        ranked.sort_by(|&a, &b| self.influences[b].total_cmp(&self.influences[a]));
        let rows: Vec<(String, usize)> = ranked
            .iter()
            .take(SHOWN_INFLUENCES)
            .map(|&i| (self.shown(self.influence(i)), i))
            .collect();
        let heading = "influence";
        let width =
            rows.iter().map(|(text, _)| text.chars().count()).fold(heading.len(), usize::max);
        if !rows.is_empty() {
            writeln!(f, "\n{heading:width$}  input  name")?;
        }
        for (influence, input) in &rows {
            writeln!(f, "{influence:width$}  {input:>5}  {}", printable(&self.names[*input]))?;
        }
        if ranked.len() > rows.len() {
            writeln!(f, "… and {} more, which the JSON lists", ranked.len() - rows.len())?;
        }
        if ranked.len() < self.names.len() {
            let verb = if self.exact { "have" } else { "showed" };
            writeln!(f, "Inputs that {verb} no influence: {}", self.names.len() - ranked.len())?;
        }
        Ok(())
    }

    fn write_coefficients(&self, f: &mut Formatter) -> fmt::Result {
        let Some(degree) = self.degree else {
            return writeln!(f, "\nNo coefficient differs from 0.");
        };
        let heading = if self.exact { "Terms" } else { "Terms found" };
        let signs = if self.real {
            "An input counts as +1 where it is 0, and as -1 where it is 1."
        } else {
            "Bit 0 counts as +1, and bit 1 as -1."
        };
        writeln!(f, "\n{heading}: {}, of degree up to {degree}. {signs}", self.terms)?;
        if !self.coefficients.is_empty() {
            writeln!(f, "\ncoefficient  parity")?;
        }
        for Coefficient { variables, value } in &self.coefficients {
            let names = Vec::from_iter(variables.iter().map(|&i| &*self.names[i])).join(" ");
            let names = if variables.is_empty() { "(constant)".into() } else { printable(&names) };
            if self.real {
                let sign = if *value < 0.0 { '-' } else { '+' };
                writeln!(f, "{:<11}  {names}", format!("{sign}{}", significant(value.abs(), 5)))?;
            } else {
                writeln!(f, "{value:>+11.8}  {names}")?;
            }
        }
        if self.terms > self.coefficients.len() {
            writeln!(f, "… and {} more", self.terms - self.coefficients.len())?;
        }
        Ok(())
    }

    /// A size: to four places for a Boolean function, and otherwise on whatever scale it has.
    fn size(&self, size: f64) -> String {
        if self.real { significant(size, 4) } else { format!("{size:.4}") }
    }

    /// An exact number in full, and any other with its radius.
    fn shown(&self, Measurement { value, radius }: Measurement) -> String {
        match (self.real, radius == 0.0) {
            (false, true) => value.to_string(),
            (false, false) => format!("{value:.4} ± {:.4}", radius.max(1e-4)),
            (true, true) => significant(value, 12),
            (true, false) => {
                // The value goes on to the second digit of the radius.
                let digits = (value.abs() / radius).log10().ceil().clamp(1.0, 15.0) as usize + 2;
                format!("{} ± {}", significant(value, digits), significant(radius, 2))
            }
        }
    }
}

/// `value` rounded to this many digits, with an exponent only if it is very large or small.
pub(crate) fn significant(value: f64, digits: usize) -> String {
    let rounded: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}
