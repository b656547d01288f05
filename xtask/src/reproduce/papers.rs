//! What the report says of the papers themselves: references, definitions and errata.

/// A paper whose results are reproduced.
pub(super) struct Paper {
    /// What the ids of its claims start with.
    pub(super) prefix: &'static str,
    pub(super) title: &'static str,
    pub(super) authors: &'static str,
    pub(super) venue: &'static str,
    pub(super) arxiv: &'static str,
    /// Its definitions and symbols, in Markdown with `$LaTeX$`.
    pub(super) notation: &'static str,
    /// Its page in docs/, which holds the errata.
    page: &'static str,
}

pub(super) const PAPERS: [Paper; 2] = [
    Paper {
        prefix: "tlq-",
        title: "Limitations of Membership Queries in Testable Learning",
        authors: "Jane Lange and Mingda Qiao",
        venue: "ITCS 2026",
        arxiv: "2512.02279",
        notation: include_str!("../claims/tlq/notation.md"),
        page: include_str!("../../../docs/testable-learning.md"),
    },
    Paper {
        prefix: "mlc-",
        title: "Statistical Query Hardness of Multiclass Linear Classification with Random Classification Noise",
        authors: "Ilias Diakonikolas, Mingchen Ma, Lisheng Ren and Christos Tzamos",
        venue: "ICML 2025",
        arxiv: "2502.11413",
        notation: include_str!("../claims/mlc/notation.md"),
        page: include_str!("../../../docs/multiclass-noise.md"),
    },
];

impl Paper {
    /// A Markdown table of the place, what the paper says, and what hardcase does instead.
    pub(super) fn errata(&self) -> &'static str {
        self.page
            .split_once("## Where we depart from the paper")
            .map_or("", |(_, rest)| rest.trim())
    }

    /// The rows of that table, below its header.
    pub(super) fn errata_count(&self) -> usize {
        self.errata().lines().skip(2).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_errata_are_found_in_the_docs() {
        for paper in PAPERS {
            let errata = paper.errata();
            let is_table = errata.lines().all(|line| line.starts_with('|'));
            assert!(is_table && paper.errata_count() >= 10, "{errata}");
        }
    }
}
