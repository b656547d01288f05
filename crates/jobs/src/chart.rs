//! Charts as self-contained SVG.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::coord::types::RangedCoordf64;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use serde::Serialize;

use crate::xml::xml_text;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
pub(crate) const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(70, 70, 70),
];
pub(crate) const FONT: (&str, u32) = ("sans-serif", 17);
pub(crate) const WIDTH: u32 = 640;
const PLOT_HEIGHT: u32 = 360;
const LEGEND_LINE: u32 = 20;

/// A chart of a few named series. Points that an axis cannot show are left out.
///
/// It serialises as its axes and the points of each series.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Chart {
    x: Axis,
    y: Axis,
    series: Vec<Series>,
}

#[derive(Clone, Debug, Default, Serialize)]
struct Axis {
    label: String,
    log: bool,
    /// Names of the positions 0, 1, 2, …, if they have any.
    names: Vec<String>,
    #[serde(skip)]
    range: Range<f64>,
}

#[derive(Clone, Debug, Serialize)]
struct Series {
    name: String,
    mark: Mark,
    points: Vec<(f64, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Mark {
    Line,
    Dashes,
    Dots,
    Bars,
    /// Each two points are the ends of an error bar.
    Whiskers,
}

impl Chart {
    /// An empty chart with these axis labels.
    pub fn new(x_label: &str, y_label: &str) -> Self {
        let axis = |label: &str| Axis { label: xml_text(label), ..Axis::default() };
        Self { x: axis(x_label), y: axis(y_label), series: Vec::new() }
    }

    /// Makes the x axis logarithmic.
    pub fn log_x(mut self) -> Self {
        self.x.log = true;
        self
    }

    /// Makes the y axis logarithmic.
    pub fn log_y(mut self) -> Self {
        self.y.log = true;
        self
    }

    /// Names the positions 0, 1, 2, … of the x axis.
    pub fn x_names(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.x.names = names.into_iter().map(|name| xml_text(&name.into())).collect();
        self
    }

    /// Adds a solid line. Series with one name share a colour; an empty name has no legend entry.
    pub fn line(self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.with(name, Mark::Line, points)
    }

    /// Adds a dashed line, as for a prediction or a bound.
    pub fn dashes(self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.with(name, Mark::Dashes, points)
    }

    /// Adds dots, as for measurements.
    pub fn dots(self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.with(name, Mark::Dots, points)
    }

    /// Adds bars that rise from zero.
    pub fn bars(self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.with(name, Mark::Bars, points)
    }

    /// Adds error bars, each (x, low, high).
    pub fn whiskers(self, name: &str, spans: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        self.with(
            name,
            Mark::Whiskers,
            spans.into_iter().flat_map(|(x, low, high)| [(x, low), (x, high)]),
        )
    }

    fn with(
        mut self,
        name: &str,
        mark: Mark,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        self.series.push(Series {
            name: xml_text(name),
            mark,
            points: points.into_iter().collect(),
        });
        self
    }

    /// The SVG document. The same chart always gives the same bytes, and names stay text.
    pub fn to_svg(&self) -> String {
        let mut svg = String::new();
        self.draw(&mut svg).expect("drawing into a string cannot fail");
        svg
    }

    /// One SVG document with the charts one above another.
    pub fn stack(charts: &[Self]) -> String {
        let mut top = 0;
        let mut body = String::new();
        for chart in charts {
            body += &format!("<g transform=\"translate(0 {top})\">\n{}</g>\n", chart.to_svg());
            top += chart.height();
        }
        let size = format!("width=\"{WIDTH}\" height=\"{top}\" viewBox=\"0 0 {WIDTH} {top}\"");
        format!("<svg {size} xmlns=\"http://www.w3.org/2000/svg\">\n{body}</svg>\n")
    }

    fn height(&self) -> u32 {
        let names = self.series.iter().map(|series| &series.name).filter(|name| !name.is_empty());
        PLOT_HEIGHT + LEGEND_LINE * names.collect::<std::collections::BTreeSet<_>>().len() as u32
    }

    /// A series' points in axis coordinates.
    fn placed(&self, series: &Series) -> Vec<(f64, f64)> {
        let all: Vec<_> =
            series.points.iter().map(|&(x, y)| (self.x.place(x), self.y.place(y))).collect();
        let marks = all.chunks(if series.mark == Mark::Whiskers { 2 } else { 1 });
        marks
            .filter(|mark| mark.iter().all(|(x, y)| x.is_finite() && y.is_finite()))
            .flatten()
            .copied()
            .collect()
    }

    fn draw(&self, svg: &mut String) -> Result<(), Box<dyn std::error::Error>> {
        let mut names: Vec<&str> = Vec::new();
        for series in &self.series {
            if !names.contains(&series.name.as_str()) {
                names.push(&series.name);
            }
        }
        let points: Vec<_> = self.series.iter().flat_map(|series| self.placed(series)).collect();
        let bars = self.series.iter().filter(|series| series.mark == Mark::Bars);
        let mut places: Vec<f64> = bars.flat_map(|bars| self.placed(bars)).map(|p| p.0).collect();
        places.sort_by(f64::total_cmp);
        places.dedup();
        let has_bars = !places.is_empty();
        let gap = places.windows(2).map(|pair| pair[1] - pair[0]).reduce(f64::min);
        let half_bar = if has_bars { 0.42 * gap.unwrap_or(1.0) } else { 0.0 };
        let x = self.x.fitted(points.iter().flat_map(|p| [p.0 - half_bar, p.0 + half_bar]));
        let y = self
            .y
            .fitted(points.iter().map(|p| p.1).chain((has_bars && !self.y.log).then_some(0.0)));
        let floor = if y.log { y.range.start } else { 0.0 };

        let root = SVGBackend::with_string(svg, (WIDTH, self.height())).into_drawing_area();
        root.fill(&WHITE)?;
        let (plot, legend) = root.split_vertically(PLOT_HEIGHT);
        let mut chart = ChartBuilder::on(&plot)
            .margin(10)
            .margin_right(24)
            .x_label_area_size(48)
            .y_label_area_size(72)
            .build_cartesian_2d(x.clone(), y.clone())?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(RGBColor(232, 232, 232))
            .label_style(FONT)
            .x_desc(&x.label)
            .y_desc(&y.label)
            .x_label_formatter(&|&at| x.tick(at))
            .y_label_formatter(&|&at| y.tick(at))
            .draw()?;

        let mut row = 0;
        for (name, colour) in names.into_iter().zip(COLOURS.iter().cycle()) {
            let stroke = colour.stroke_width(2);
            let fill = colour.mix(0.7).filled();
            let middle = (LEGEND_LINE * row + 8) as i32;
            for series in self.series.iter().filter(|series| series.name == name) {
                let points = self.placed(series);
                match series.mark {
                    Mark::Line => chart.draw_series(LineSeries::new(points, stroke))?,
                    Mark::Dashes => {
                        chart.draw_series(DashedLineSeries::new(points, 7, 5, stroke))?
                    }
                    Mark::Dots => chart
                        .draw_series(points.iter().map(|&p| Circle::new(p, 4, colour.filled())))?,
                    Mark::Bars => chart.draw_series(points.iter().map(|&(x, y)| {
                        Rectangle::new([(x - half_bar, floor), (x + half_bar, y)], fill)
                    }))?,
                    Mark::Whiskers => chart
                        .draw_series(points.chunks(2).map(|ends| PathElement::new(ends, stroke)))?,
                };
                match series.mark {
                    _ if name.is_empty() => {}
                    Mark::Line => {
                        legend.draw(&PathElement::new([(82, middle), (106, middle)], stroke))?
                    }
                    Mark::Dashes => legend.draw(&DashedPathElement::new(
                        [(82, middle), (106, middle)],
                        6,
                        3,
                        stroke,
                    ))?,
                    Mark::Bars => {
                        legend.draw(&Rectangle::new([(88, middle - 6), (100, middle + 6)], fill))?
                    }
                    Mark::Dots => legend.draw(&Circle::new((94, middle), 4, colour.filled()))?,
                    Mark::Whiskers => legend
                        .draw(&PathElement::new([(94, middle - 7), (94, middle + 7)], stroke))?,
                }
            }
            if !name.is_empty() {
                legend.draw(&Text::new(name, (114, middle - 6), FONT))?;
                row += 1;
            }
        }
        Ok(root.present()?)
    }
}

impl Axis {
    fn place(&self, value: f64) -> f64 {
        if self.log { value.log10() } else { value }
    }

    /// This axis with a range that holds `values`, and a margin.
    fn fitted(&self, values: impl Iterator<Item = f64>) -> Self {
        let (low, high) = values
            .map(|v| (v, v))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or((0.0, 1.0));
        let margin = if high - low > 1e-9 * high.abs() {
            0.04 * (high - low)
        } else {
            0.5 + 0.1 * high.abs()
        };
        Self { range: low - margin..high + margin, ..self.clone() }
    }

    fn tick(&self, at: f64) -> String {
        match self.names.get(at as usize) {
            Some(name) => name.clone(),
            None if self.log => short(10f64.powf(at)),
            None => short(at),
        }
    }
}

/// A tick's value, without the noise in its last digits.
fn short(value: f64) -> String {
    let value: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if value == 0.0 || (1e-3..1e5).contains(&value.abs()) {
        format!("{}", value + 0.0)
    } else {
        format!("{value:e}")
    }
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, limit: (i32, i32)) -> i32 {
        RangedCoordf64::from(self.range()).map(value, limit)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let ticks: Vec<f64> = if hint.max_num_points() == 0 {
            Vec::new()
        } else if !self.names.is_empty() {
            // As many names as fit side by side, at about eight pixels a character.
            let longest = self.names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
            let step = (self.names.len() * 8 * (longest + 1)).div_ceil(WIDTH as usize - 110);
            (0..self.names.len()).step_by(step).map(|i| i as f64).collect()
        } else if self.log && self.range.end - self.range.start < 3.0 {
            let decades = self.range.start.floor() as i32..=self.range.end as i32;
            let narrow = self.range.end - self.range.start < 1.0;
            let digits: &[f64] =
                if narrow { &[1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 7.0] } else { &[1.0, 2.0, 5.0] };
            decades
                .flat_map(|decade| {
                    digits.iter().map(move |digit| f64::from(decade) + digit.log10())
                })
                .collect()
        } else {
            let round = RangedCoordf64::from(self.range()).key_points(9);
            round.into_iter().filter(|at| !self.log || at.fract() == 0.0).collect()
        };
        ticks.into_iter().filter(|at| self.range.contains(at)).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text_and_unplottable_points_are_dropped() {
        let hostile = "<script>&";
        let chart = Chart::new(hostile, "y").x_names([hostile]).log_y();
        let svg = chart.dots(hostile, [(0.0, 1.0), (1.0, 0.0), (f64::NAN, 1.0)]).to_svg();
        assert!(!svg.contains("<script") && svg.matches("&lt;script&gt;&amp;").count() == 3);
        assert_eq!(svg.matches("<circle").count(), 2, "one point and its legend entry");
    }

    #[test]
    fn characters_that_xml_forbids_never_reach_the_document() {
        let forbidden = ['\0', '\x08', '\x1b', '\u{fffe}', '\u{ffff}'];
        let name = String::from_iter(forbidden);
        let svg = Chart::new(&name, &name).x_names([&name]).dots(&name, [(0.0, 1.0)]).to_svg();
        assert!(!svg.contains(forbidden));
        assert_eq!(svg.matches(r"\u{fffe}").count(), 4);
    }
}
