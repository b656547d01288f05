//! A spectrum as a report.

use std::fmt::{self, Display, Formatter};

use hardcase_core::text::printable;
use hardcase_core::{Estimate, Hint};

use super::{Coefficient, Summary};

/// The most influences in the report.
const SHOWN_INFLUENCES: usize = 32;

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.write_method(f)?;
        let p_one = Estimate { value: self.p_one, radius: self.p_one_radius };
        writeln!(f, "\nPr[f = 1]: {}", shown(p_one))?;
        self.write_influences(f)?;
        self.write_coefficients(f)
    }
}

impl Summary {
    /// The options that would show more than this did.
    pub fn hints(&self) -> Vec<Hint> {
        let hints = [
            (self.checks.is_some(), "checks", "tries more fresh points"),
            (self.fell_short, "budget", "lets the search go further"),
            (self.terms > self.coefficients.len(), "top", "lists more terms"),
        ];
        let applying = hints.into_iter().filter(|&(applies, ..)| applies);
        applying.map(|(_, option, effect)| Hint { option, effect: effect.into() }).collect()
    }

    fn write_method(&self, f: &mut Formatter) -> fmt::Result {
        let Self { queries, coefficient_radius, residual, residual_bound, .. } = self;
        if let Some(checks) = self.checks {
            writeln!(
                f,
                "Recovered a sparse spectrum in {queries} queries. It was right on {checks} fresh points,\n\
                 which is no proof: behaviour rarer than that would be missed."
            )?;
        } else if let Some(reached) = self.search_threshold {
            let shortfall =
                if self.fell_short { ",\nshort of the threshold asked for" } else { "" };
            writeln!(
                f,
                "Estimated from {queries} queries, as no sparse spectrum was found within the budget.\n\
                 These are only the heavy coefficients: the search reached down to about {reached:.3}{shortfall}."
            )?;
        } else {
            let inputs = self.support.len();
            return writeln!(
                f,
                "Exact: the output reads {inputs} of the inputs, and was enumerated at all {queries} points."
            );
        }
        writeln!(
            f,
            "With {}% confidence every ± holds, each coefficient is within {coefficient_radius:.4},\n\
             and the residual (the Fourier weight not accounted for) is {residual:.4}, at most {residual_bound:.4}.",
            100.0 * self.confidence
        )
    }

    fn write_influences(&self, f: &mut Formatter) -> fmt::Result {
        let total =
            Estimate { value: self.total_influence, radius: self.influence_radii.iter().sum() };
        // The radii of many influences add up to a bound that says nothing.
        if total.radius <= total.value / 2.0 {
            writeln!(f, "Total influence: {}", shown(total))?;
        } else {
            writeln!(f, "Total influence: about {:.4}, the sum of the estimates", total.value)?;
        }

        let mut ranked =
            Vec::from_iter((0..self.names.len()).filter(|&i| self.influences[i] > 0.0));
        ranked.sort_by(|&a, &b| self.influences[b].total_cmp(&self.influences[a]));
        let rows: Vec<(String, usize)> =
            ranked.iter().take(SHOWN_INFLUENCES).map(|&i| (shown(self.influence(i)), i)).collect();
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
            return writeln!(f, "\nNo coefficient stood out from the sampling error.");
        };
        let heading = if self.exact { "Terms" } else { "Terms found" };
        writeln!(
            f,
            "\n{heading}: {}, of degree up to {degree}. Bit 0 counts as +1, and bit 1 as -1.",
            self.terms
        )?;
        if !self.coefficients.is_empty() {
            writeln!(f, "\ncoefficient  parity")?;
        }
        for Coefficient { variables, value } in &self.coefficients {
            let names = Vec::from_iter(variables.iter().map(|&i| &*self.names[i])).join(" ");
            let names = if variables.is_empty() { "(constant)".into() } else { printable(&names) };
            writeln!(f, "{value:>+11.8}  {names}")?;
        }
        if self.terms > self.coefficients.len() {
            writeln!(f, "… and {} more", self.terms - self.coefficients.len())?;
        }
        Ok(())
    }
}

/// An exact number in full, and any other with its radius.
fn shown(Estimate { value, radius }: Estimate) -> String {
    if radius == 0.0 { value.to_string() } else { format!("{value:.4} ± {:.4}", radius.max(1e-4)) }
}
