//! The report: one self-contained page, with no script, on which each claim unfolds.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::Value;

use super::Outcome;
use super::papers::{PAPERS, Paper};
use super::typeset::typeset;
use crate::experiment::{Check, Evidence, Figure, Findings};

/// `flags` are what a command needs to repeat this run.
pub(super) fn render(outcomes: &[Outcome], flags: &str, commit: Option<&str>) -> String {
    let held = outcomes.iter().filter(|outcome| outcome.holds).count();
    let title = format!("hardcase: {held} of {} claims hold", outcomes.len());
    let of_paper = |paper: &Paper| {
        let prefix = paper.prefix;
        outcomes.iter().filter(move |outcome| outcome.claim.id.starts_with(prefix))
    };
    let papers = Vec::from_iter(PAPERS.iter().filter(|paper| of_paper(paper).next().is_some()));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { (title) }
                p.aside {
                    code { "cargo xtask reproduce" (flags) }
                    @if let Some(commit) = commit { ", at commit " code { (commit) } }
                }
                (introduction())
                h2 { "Errata" }
                p { "Taken literally, both papers give wrong code. These are the places, with our other departures." }
                @for paper in &papers {
                    (fold(html! { (paper.authors) ": " (paper.errata_count()) " places" }, html! { .errata { (typeset(paper.errata())) } }))
                }
                @for paper in &papers {
                    h2 { (paper.title) }
                    p.aside {
                        (paper.authors) " · " (paper.venue) " · "
                        a href={ "https://arxiv.org/abs/" (paper.arxiv) } { "arXiv " (paper.arxiv) }
                    }
                    (fold(html! { "Definitions and symbols" }, html! { div id={ (paper.prefix) "symbols" } { (typeset(paper.notation)) } }))
                    @for outcome in of_paper(paper) { (claim(outcome, paper, flags)) }
                }
            }
        }
    };
    page.into_string()
}

fn introduction() -> Markup {
    html! {
        p {
            "Each result of two papers is stated, and then run as an experiment whose pass rule was fixed beforehand. "
            "An experiment illustrates a theorem at finite size, and does not prove it. The evidence is of three kinds."
        }
        dl.legend {
            dt { (kind(Evidence::ProvedSizes)) } dd { "The result is proved for the very sizes that are run." }
            dt { (kind(Evidence::CalibratedSizes)) } dd { "The sizes were found by trial, and no proof promises the outcome there." }
            dt { (kind(Evidence::Formula)) } dd { "A bound is evaluated, and no algorithm is run against it." }
        }
    }
}

fn fold(summary: Markup, content: Markup) -> Markup {
    html! { details.fold { summary { (summary) } (content) } }
}

fn kind(evidence: Evidence) -> Markup {
    let (class, symbol) = match evidence {
        Evidence::ProvedSizes => ("proved", "∎"),
        Evidence::CalibratedSizes => ("calibrated", "≈"),
        Evidence::Formula => ("formula", "ƒ"),
    };
    html! { span.kind.(class) { (symbol) " " (evidence.name()) } }
}

fn result(holds: bool) -> Markup {
    html! { @if holds { span.holds { "✓ holds" } } @else { span.fails { "✗ fails" } } }
}

/// A claim that fails starts unfolded. Its id is on the content, so that a link to it unfolds it.
fn claim(outcome: &Outcome, paper: &Paper, flags: &str) -> Markup {
    let Outcome { claim, evidence, holds, findings, .. } = outcome;
    html! {
        details.claim open[!holds] {
            summary {
                h3 { (claim.title) }
                span.verdict { (kind(*evidence)) " " (result(*holds)) }
                span.aside { (claim.source) }
                span.statement { (claim.statement) }
            }
            section id=(claim.id) {
                (typeset(claim.text))
                (checks(&findings.checks))
                @for Figure { caption, chart } in &findings.figures {
                    figure { (PreEscaped(chart.to_svg())) figcaption { (caption) } }
                }
                @for note in &findings.notes { p.aside { (note) } }
                (fold(html! { "Sizes and further figures" }, particulars(findings)))
                p.aside {
                    code { "cargo xtask reproduce --only " (claim.id) (flags) } " · "
                    a href={ "#" (paper.prefix) "symbols" } { "Definitions and symbols" }
                }
            }
        }
    }
}

fn checks(checks: &[Check]) -> Markup {
    html! {
        table.checks {
            thead { tr { th { "Check" } th { "Predicted" } th { "Measured" } th {} } }
            tbody {
                @for check in checks {
                    tr {
                        td { @if check.control { span.control { "control" } " " } (check.what) }
                        td data-label="Predicted" { (check.predicted) }
                        td data-label="Measured" { (check.measured) }
                        td { (result(check.holds)) }
                    }
                }
            }
        }
    }
}

fn particulars(findings: &Findings) -> Markup {
    html! {
        dl { @for (name, value) in &findings.parameters { dt { (name) } dd { (plain(value)) } } }
        @for table in &findings.tables {
            p.caption { (table.caption) }
            .scroll {
                table {
                    thead { tr { @for name in &table.header { th { (name) } } } }
                    tbody { @for row in &table.rows { tr { @for cell in row { td { (cell) } } } } }
                }
            }
        }
        p.aside {
            "A control must come out the other way, which shows that a check can fail. Rates carry 95% intervals. "
            @if findings.false_alarm_rate > 0.0 {
                "Correct code fails these checks with probability at most " (format!("{:e}", findings.false_alarm_rate))
                ", which is proved unless a note calls it an estimate."
            }
        }
    }
}

/// A parameter as a reader would write it. Lists within a list are set off by semicolons.
fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => {
            let separator = if items.iter().any(Value::is_array) { "; " } else { ", " };
            Vec::from_iter(items.iter().map(plain)).join(separator)
        }
        _ => value.to_string(),
    }
}
