//! The report: one self-contained page.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::Value;

use super::Outcome;
use super::papers::{GLOSSARY, PAPERS, Paper};
use super::typeset::typeset;
use crate::experiment::Figure;

/// `flags` are what a command needs to repeat this run.
pub(super) fn render(outcomes: &[Outcome], flags: &str, commit: Option<&str>) -> String {
    let held = outcomes.iter().filter(|outcome| outcome.holds).count();
    let papers = PAPERS.each_ref().map(|paper| {
        (paper, Vec::from_iter(outcomes.iter().filter(|o| o.claim.id.starts_with(paper.prefix))))
    });
    let papers: Vec<_> = papers.iter().filter(|(_, outcomes)| !outcomes.is_empty()).collect();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "hardcase: " (held) " of " (outcomes.len()) " claims hold" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 #top { "hardcase: " (held) " of " (outcomes.len()) " claims hold" }
                p {
                    "Each result of two papers is run as an experiment whose pass rule is fixed beforehand. "
                    "Rates carry 95% intervals. An asymptotic theorem is illustrated here at finite size, not proved. "
                    "Terms are in the " a href="#glossary" { "glossary" } "."
                }
                p {
                    "The evidence is of three kinds. At " em { "proved sizes" } ", the result is proved for the very sizes that are run. "
                    em { "Calibrated sizes" } " were found by trial, and no proof promises the outcome there. "
                    "A " em { "formula" } " is a bound that is evaluated, with no algorithm run against it."
                }
                pre { "cargo xtask reproduce" (flags) }
                p.source {
                    "hardcase " @if let Some(commit) = commit { "at commit " code { (commit) } } @else { "from sources with no commit" }
                }
                @for (paper, outcomes) in &papers {
                    h2 { (paper.title) }
                    p.source {
                        (paper.authors) " · " (paper.venue) " · "
                        a href={ "https://arxiv.org/abs/" (paper.arxiv) } { "arXiv " (paper.arxiv) } " · "
                        a href={ "#" (paper.prefix) "errata" } { "errata" }
                    }
                    table.summary {
                        @for outcome in outcomes {
                            tr {
                                td { a href={ "#" (outcome.claim.id) } { code { (outcome.claim.id) } } }
                                td { (outcome.claim.title) }
                                td.source { (outcome.evidence.name()) }
                                td { (badge(outcome.holds)) }
                            }
                        }
                    }
                }
                @for outcome in papers.iter().flat_map(|(_, outcomes)| outcomes) { (section(outcome, flags)) }
                @for (paper, _) in &papers { (errata(paper)) }
                h2 #glossary { "Glossary" }
                dl { @for (term, meaning) in GLOSSARY { dt { (term) } dd { (meaning) } } }
            }
        }
    };
    page.into_string()
}

fn errata(paper: &Paper) -> Markup {
    html! {
        h2 id={ (paper.prefix) "errata" } { "Errata and departures: " (paper.title) }
        table {
            thead { tr { th { "Place" } th { "The paper" } th { "hardcase, and why" } } }
            tbody { @for row in paper.errata() { tr { @for cell in &row { td { (with_code(cell)) } } } } }
        }
    }
}

/// Text in which backticks mark code.
fn with_code(text: &str) -> Markup {
    html! { @for (i, part) in text.split('`').enumerate() { @if i % 2 == 1 { code { (part) } } @else { (part) } } }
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

fn badge(holds: bool) -> Markup {
    html! { @if holds { span.holds { "holds" } } @else { span.fails { "fails" } } }
}

fn section(Outcome { claim, evidence, holds, findings, .. }: &Outcome, flags: &str) -> Markup {
    html! {
        section id=(claim.id) {
            h2 { (claim.title) " " (badge(*holds)) }
            p.source { code { (claim.id) } " · " (claim.source) " · " (evidence.name()) " · " a href="#top" { "all claims" } }
            p.statement { (claim.statement) }
            (typeset(claim.text))
            dl { @for (name, value) in &findings.parameters { dt { (name) } dd { (plain(value)) } } }
            @for note in &findings.notes { p.note { (note) } }
            table.checks {
                thead { tr { th { "Check" } th { "Predicted" } th { "Measured" } th {} } }
                tbody {
                    @for check in &findings.checks {
                        tr {
                            td { @if check.control { span.control { "control" } " " } (check.what) }
                            td data-label="Predicted" { (check.predicted) }
                            td data-label="Measured" { (check.measured) }
                            td { (badge(check.holds)) }
                        }
                    }
                }
            }
            @for Figure { caption, chart } in &findings.figures {
                figure { (PreEscaped(chart.to_svg())) figcaption { (caption) } }
            }
            @for table in &findings.tables {
                p.caption { (table.caption) }
                div.scroll {
                    table {
                        thead { tr { @for name in &table.header { th { (name) } } } }
                        tbody { @for row in &table.rows { tr { @for cell in row { td { (cell) } } } } }
                    }
                }
            }
            @if findings.false_alarm_rate > 0.0 {
                p.note { "False-alarm rate: " (format!("{:e}", findings.false_alarm_rate)) "." }
            }
            pre { "cargo xtask reproduce --only " (claim.id) (flags) }
        }
    }
}
