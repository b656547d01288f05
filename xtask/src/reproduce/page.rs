//! The report: one self-contained page.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Outcome;
use crate::experiment::Figure;

/// The prefix of each paper's claims, and its title.
const PAPERS: [(&str, &str); 2] = [
    ("tlq-", "Limitations of Membership Queries in Testable Learning"),
    (
        "mlc-",
        "Statistical Query Hardness of Multiclass Linear Classification with Random Classification Noise",
    ),
];

/// `flags` are what a command needs to repeat this run.
pub(super) fn render(outcomes: &[Outcome], flags: &str) -> String {
    let held = outcomes.iter().filter(|outcome| outcome.holds).count();
    let papers = PAPERS.map(|(prefix, title)| {
        (title, Vec::from_iter(outcomes.iter().filter(|o| o.claim.id.starts_with(prefix))))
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
                    "A " em { "control" } " is a case that must come out the other way, which shows that a check can fail. "
                    "Rates carry 95% intervals. An asymptotic theorem is illustrated here at finite size, not proved."
                }
                p {
                    "A " em { "false-alarm rate" } " is the chance that correct code fails a claim's checks. "
                    "It is a proved bound unless a note calls it an estimate. "
                    em { "opt" } " is the least error of any concept, an " em { "SQ" } " is a statistical query, and an "
                    em { "MQ-SQ" } " is one that may also average over membership queries."
                }
                pre { "cargo xtask reproduce" (flags) }
                @for (title, outcomes) in &papers {
                    h2 { (title) }
                    table.summary {
                        @for outcome in outcomes {
                            tr {
                                td { a href={ "#" (outcome.claim.id) } { code { (outcome.claim.id) } } }
                                td { (outcome.claim.title) }
                                td { (badge(outcome.holds)) }
                            }
                        }
                    }
                }
                @for outcome in papers.iter().flat_map(|(_, outcomes)| outcomes) { (section(outcome, flags)) }
            }
        }
    };
    page.into_string()
}

fn badge(holds: bool) -> Markup {
    html! { @if holds { span.holds { "holds" } } @else { span.fails { "fails" } } }
}

fn section(Outcome { claim, holds, findings, .. }: &Outcome, flags: &str) -> Markup {
    html! {
        section id=(claim.id) {
            h2 { (claim.title) " " (badge(*holds)) }
            p.source { code { (claim.id) } " · " (claim.source) " · " a href="#top" { "all claims" } }
            p.statement { (claim.statement) }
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
            @for note in &findings.notes { p.note { (note) } }
            @if findings.false_alarm_rate > 0.0 {
                p.note { "False-alarm rate: " (format!("{:e}", findings.false_alarm_rate)) "." }
            }
            pre { "cargo xtask reproduce --only " (claim.id) (flags) }
        }
    }
}
