//! A certificate as a figure.

use hardcase_gaussian::{CurvePoint, Hardness};

use super::Certified;
use crate::Chart;

impl Certified {
    /// The curve of queries against tolerance, with the line on which the two alternatives are equal.
    pub fn to_svg(&self) -> String {
        let &Hardness { ref trade_off, tolerance, .. } = self.summary.hardness();
        let place = |point: CurvePoint| (point.tolerance, point.log10_queries);
        let curve = trade_off.curve.iter().copied().map(place);
        let tolerances = curve.clone().map(|(tolerance, _)| tolerance).chain([tolerance, 0.1]);
        let ends = [tolerances.clone().fold(1.0, f64::min), tolerances.fold(0.0, f64::max)];
        Chart::new("Tolerance τ", "log₁₀ of the queries needed")
            .log_x()
            .line("Certified lower bound", curve)
            .dashes(
                "1/τ², the samples that give this tolerance",
                ends.map(|t| (t, -2.0 * t.log10())),
            )
            .dots(&format!("At τ = {tolerance:.2e}"), trade_off.at(tolerance).map(place))
            .to_svg()
    }
}
