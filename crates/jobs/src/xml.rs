//! Users' text inside an SVG.

use hardcase_core::text::printable;

/// `text` with escapes for the characters that XML forbids. The SVG writer escapes markup itself.
pub(crate) fn xml_text(text: &str) -> String {
    printable(text).replace('\u{fffe}', r"\u{fffe}").replace('\u{ffff}', r"\u{ffff}")
}
