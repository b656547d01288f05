//! Shapley values as a picture. Its bars lie on their sides, to leave room for the names.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::text::numbers_of;
use super::{ShapleyReport, Shares, largest};
use crate::chart::{COLOURS, FONT, WIDTH};
use crate::spectrum::significant;
use crate::xml::xml_text;

/// The most outputs that are drawn, the most inputs of each, and the most characters of a name.
const OUTPUTS: usize = 10;
const INPUTS: usize = 12;
const NAME_LENGTH: usize = 26;
/// The height of a line, and where the bars start and end, in pixels.
const LINE: i32 = 24;
const BARS: [i32; 2] = [220, 540];

type Drawn = Result<(), Box<dyn std::error::Error>>;

impl ShapleyReport {
    /// An SVG document with the largest values of each output as bars, and their radii as lines.
    pub fn to_svg(&self) -> String {
        let mut svg = String::new();
        self.draw(&mut svg).expect("drawing into a string cannot fail");
        svg
    }

    fn draw(&self, svg: &mut String) -> Drawn {
        let panels = self.outputs.len().min(OUTPUTS);
        let height = panels * (self.names.len().min(INPUTS + 1) + 2) * LINE as usize;
        let root = SVGBackend::with_string(svg, (WIDTH, height as u32)).into_drawing_area();
        root.fill(&WHITE)?;
        for (at, (panel, shares)) in
            root.split_evenly((panels, 1)).iter().zip(&self.outputs).enumerate()
        {
            let output = if self.outputs.len() > 1 { &format!(" of output {at}") } else { "" };
            let [empty, full] = [shares.empty, shares.full].map(|end| significant(end, 4));
            let title = format!("Shapley values{output}, from {empty} to {full}");
            panel.draw(&Text::new(title, (BARS[0], LINE / 3), FONT))?;
            self.draw_bars(panel, shares)?;
        }
        Ok(root.present()?)
    }

    fn draw_bars(&self, panel: &DrawingArea<SVGBackend, Shift>, shares: &Shares) -> Drawn {
        let (inputs, others) = largest(shares, INPUTS);
        let name = |i: usize| xml_text(&String::from_iter(self.names[i].chars().take(NAME_LENGTH)));
        let mut bars =
            Vec::from_iter(inputs.iter().map(|&i| (name(i), shares.values[i], shares.radius[i])));
        bars.extend(others.map(|sum| (format!("{} more", self.names.len() - INPUTS), sum, 0.0)));
        let low = bars.iter().map(|bar| bar.1 - bar.2).fold(0.0, f64::min);
        let high = bars.iter().map(|bar| bar.1 + bar.2).fold(f64::MIN_POSITIVE, f64::max);
        let x = |value: f64| {
            BARS[0] + ((value - low) / (high - low) * f64::from(BARS[1] - BARS[0])) as i32
        };
        let right = TextStyle::from(FONT).pos(Pos::new(HPos::Right, VPos::Center));
        for (line, (name, value, radius)) in (2..).zip(bars) {
            let y = line * LINE - LINE / 4;
            let fill = COLOURS[usize::from(value > 0.0)].mix(0.7).filled();
            panel.draw(&Text::new(name, (BARS[0] - 10, y), &right))?;
            panel
                .draw(&Rectangle::new([(x(0.0), y - LINE / 3), (x(value), y + LINE / 3)], fill))?;
            panel
                .draw(&PathElement::new([(x(value - radius), y), (x(value + radius), y)], BLACK))?;
            panel.draw(&Text::new(numbers_of(shares)(value), (WIDTH as i32 - 10, y), &right))?;
        }
        Ok(())
    }
}
