//! A picture of a tree. It grows to the right, so that each leaf has a line of its own.

use super::named::NamedNode;
use crate::xml::xml_text;

/// The width of a character of the monospaced font, and the height of a leaf's line.
const CHARACTER: f64 = 7.3;
const LINE: f64 = 30.0;
const MARGIN: f64 = 16.0;
/// The width of the bar that shows a leaf's classes.
const BAR: f64 = 80.0;
/// Okabe and Ito's colours, which the colour-blind can tell apart. Further classes repeat them.
const COLOURS: [&str; 8] =
    ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#999999"];

struct Drawing<'a> {
    classes: &'a [String],
    /// The width of the branches at each depth.
    widths: Vec<f64>,
    elements: Vec<String>,
    lines: usize,
    right: f64,
}

impl NamedNode {
    /// The tree as an SVG image. Each leaf has a bar that shows its share of each class.
    pub(crate) fn to_svg(&self, classes: &[String]) -> String {
        let mut drawing =
            Drawing { classes, widths: Vec::new(), elements: Vec::new(), lines: 0, right: 0.0 };
        drawing.measure(self, 0);
        drawing.node(self, 0, MARGIN);
        if !self.counts.is_empty() {
            drawing.legend();
        }
        let width = (drawing.right + MARGIN).ceil();
        let height = drawing.lines as f64 * LINE + 2.0 * MARGIN;
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-family=\"monospace\" font-size=\"12\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{}\n</svg>\n",
            drawing.elements.join("\n")
        )
    }
}

/// Chinese, Japanese and Korean characters are twice as wide.
fn width_of(text: &str) -> f64 {
    let cells = |c: char| if c >= '\u{2e80}' { 2.0 } else { 1.0 };
    hardcase_core::text::printable(text).chars().map(cells).sum::<f64>() * CHARACTER
}

impl Drawing<'_> {
    fn measure(&mut self, node: &NamedNode, depth: usize) {
        let Some(split) = &node.split else { return };
        self.widths.resize(self.widths.len().max(depth + 1), 0.0);
        for (condition, side) in split.branches() {
            self.widths[depth] = self.widths[depth].max((width_of(condition) + MARGIN).ceil());
            self.measure(side, depth + 1);
        }
    }

    fn next_line(&mut self) -> f64 {
        self.lines += 1;
        MARGIN + (self.lines as f64 - 0.5) * LINE
    }

    /// Draws the subtree that starts at `x`, and returns the height of its root.
    fn node(&mut self, node: &NamedNode, depth: usize, x: f64) -> f64 {
        let Some(split) = &node.split else { return self.leaf(node, x) };
        let end = x + self.widths[depth];
        let top = self.node(&split.yes, depth + 1, end);
        let bottom = self.node(&split.no, depth + 1, end);
        self.elements.push(format!(
            "<path d=\"M{end} {top}H{x}V{bottom}H{end}\" fill=\"none\" stroke=\"#555\"/>"
        ));
        self.text(x + 6.0, top - 5.0, &split.conditions[0]);
        self.text(x + 6.0, bottom - 5.0, &split.conditions[1]);
        top.midpoint(bottom)
    }

    fn leaf(&mut self, leaf: &NamedNode, x: f64) -> f64 {
        let y = self.next_line();
        let mut end = x;
        for (class, share) in leaf.tally.shares().enumerate().filter(|&(_, share)| share > 0.0) {
            self.swatch(end, y, share * BAR, class);
            end += share * BAR;
        }
        self.text(end + 6.0, y + 4.0, &leaf.tally.describe(self.classes));
        y
    }

    fn legend(&mut self) {
        let limit = self.right;
        let mut x = MARGIN;
        let mut y = self.next_line();
        for (class, name) in self.classes.iter().enumerate() {
            if x > MARGIN && x + 20.0 + width_of(name) > limit {
                x = MARGIN;
                y = self.next_line();
            }
            self.swatch(x, y, 14.0, class);
            self.text(x + 20.0, y + 4.0, name);
            x += 20.0 + width_of(name) + MARGIN;
        }
    }

    fn swatch(&mut self, x: f64, middle: f64, width: f64, class: usize) {
        let colour = COLOURS[class % COLOURS.len()];
        let y = middle - 7.0;
        self.elements.push(format!(
            "<rect x=\"{x:.1}\" y=\"{y}\" width=\"{width:.1}\" height=\"14\" fill=\"{colour}\"/>"
        ));
    }

    fn text(&mut self, x: f64, y: f64, text: &str) {
        self.right = self.right.max(x + width_of(text));
        let escaped =
            xml_text(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        self.elements.push(format!("<text x=\"{x:.1}\" y=\"{y:.1}\">{escaped}</text>"));
    }
}
