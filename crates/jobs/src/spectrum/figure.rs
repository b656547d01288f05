//! A spectrum as a picture.

use super::SpectrumReport;
use crate::Chart;

/// The most characters of an input's name under its bar.
const LABEL_LENGTH: usize = 16;

impl SpectrumReport {
    /// An SVG document with the influences above the weight by degree.
    pub fn to_svg(&self) -> String {
        Chart::stack(&[self.influence_chart(), self.degree_chart()])
    }

    fn influence_chart(&self) -> Chart {
        let label =
            |&input: &usize| String::from_iter(self.names[input].chars().take(LABEL_LENGTH));
        let bars = (0..).map(f64::from).zip(self.support.iter().map(|&i| self.influence(i)));
        let whiskers = bars
            .clone()
            .filter(|(_, bar)| bar.radius > 0.0)
            .map(|(x, bar)| (x, (bar.value - bar.radius).max(0.0), bar.value + bar.radius));
        Chart::new("input", "influence")
            .x_names(self.support.iter().map(label))
            .bars("", bars.map(|(x, bar)| (x, bar.value)))
            .whiskers("", whiskers)
    }

    fn degree_chart(&self) -> Chart {
        let weights = &self.weight_by_degree;
        let axis = if self.exact { "Fourier weight" } else { "weight of the terms found" };
        Chart::new("degree", axis)
            .x_names((0..weights.len()).map(|degree| degree.to_string()))
            .bars("", (0..).map(f64::from).zip(weights.iter().copied()))
    }
}
