//! Markdown with LaTeX, as HTML with MathML, which browsers draw with no script.

use maud::{Markup, PreEscaped};
use pulldown_cmark::{Event, Options};
use pulldown_latex::config::DisplayMode;
use pulldown_latex::{RenderConfig, Storage};

pub(super) fn typeset(markdown: &str) -> Markup {
    let options = Options::ENABLE_MATH | Options::ENABLE_TABLES;
    let events = pulldown_cmark::Parser::new_ext(markdown, options).map(|event| match event {
        Event::InlineMath(latex) => formula(&latex, DisplayMode::Inline),
        Event::DisplayMath(latex) => formula(&latex, DisplayMode::Block),
        other => other,
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    PreEscaped(html)
}

/// LaTeX that does not parse becomes an `<merror>`.
fn formula(latex: &str, display_mode: DisplayMode) -> Event<'static> {
    let storage = Storage::new();
    let config = RenderConfig { display_mode, ..RenderConfig::default() };
    let mut mathml = String::new();
    pulldown_latex::push_mathml(&mut mathml, pulldown_latex::Parser::new(latex, &storage), config)
        .expect("writing to a string cannot fail");
    Event::InlineHtml(mathml.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::claims;
    use crate::reproduce::papers::PAPERS;

    fn is_sound(markdown: &str) -> bool {
        let html = typeset(markdown).into_string();
        !html.contains("<merror") && !html.contains('$')
    }

    #[test]
    fn every_formula_is_typeset() {
        assert!(!is_sound(r"$\nosuchcommand$") && !is_sound("$x $"));
        let notation = PAPERS.iter().map(|paper| paper.notation);
        for text in claims::all().map(|(claim, _)| claim.text).chain(notation) {
            assert!(is_sound(text), "{}", typeset(text).into_string());
        }
    }
}
