//! What the report says of the papers themselves: references, errata and terms.

/// A paper whose results are reproduced.
pub(super) struct Paper {
    /// What the ids of its claims start with.
    pub(super) prefix: &'static str,
    pub(super) title: &'static str,
    pub(super) authors: &'static str,
    pub(super) venue: &'static str,
    pub(super) arxiv: &'static str,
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
        page: include_str!("../../../docs/testable-learning.md"),
    },
    Paper {
        prefix: "mlc-",
        title: "Statistical Query Hardness of Multiclass Linear Classification with Random Classification Noise",
        authors: "Ilias Diakonikolas, Mingchen Ma, Lisheng Ren and Christos Tzamos",
        venue: "ICML 2025",
        arxiv: "2502.11413",
        page: include_str!("../../../docs/multiclass-noise.md"),
    },
];

impl Paper {
    /// Rows of the place, what the paper says, and what hardcase does instead. Code is in backticks.
    pub(super) fn errata(&self) -> Vec<Vec<String>> {
        let section =
            self.page.lines().skip_while(|line| *line != "## Where we depart from the paper");
        let table = section.skip_while(|line| !line.starts_with("|---")).skip(1);
        let rows = table.map_while(|line| line.strip_prefix("| ")?.strip_suffix(" |"));
        rows.map(|row| row.split(" | ").map(|cell| cell.replace("\\|", "|")).collect()).collect()
    }
}

pub(super) const GLOSSARY: [(&str, &str); 14] = [
    ("Control", "A case that must come out the other way, which shows that a check can fail."),
    (
        "False-alarm rate",
        "The chance that correct code fails a claim's checks. It is a proved bound unless a note calls it an estimate.",
    ),
    ("opt", "The least error of any concept in the class."),
    ("Membership query", "A request for the label of a point that the learner chooses."),
    (
        "Testable learner",
        "One that may reject the distribution of the points, must accept the uniform one, and must be near opt whenever it accepts.",
    ),
    ("Refuter", "A test that tells labels which follow a concept from labels which are coins."),
    ("Junta, parity", "A k-junta depends on at most k variables. A parity is their sum modulo 2."),
    (
        "SQ, tolerance τ",
        "A statistical query asks for the mean of a bounded function of an example, and is answered to within τ. That takes about 1/τ² samples.",
    ),
    (
        "MQ-SQ",
        "A statistical query that may also average over membership queries, drawn from a spread-out distribution.",
    ),
    (
        "Noise matrix H",
        "Its entry (i, j) is the chance that a point of class i gets label j. It is hard if the row of one class, the mixed class, is a mixture of the other rows.",
    ),
    (
        "Hidden direction v",
        "The one direction, of N, along which the points are not Gaussian. The null distribution has none.",
    ),
    (
        "Comb",
        "A Gaussian kept only on teeth of half-width ξ and spacing δ. The 2m + 1 inner teeth carry the classes.",
    ),
    (
        "Lift",
        "The map from a point to its d monomials, on which a polynomial classifier is linear.",
    ),
    (
        "α, bₜ",
        "α is half the gap between opt and the best constant's error. bₜ is the squared amount by which moment t along v, given the label, departs from the Gaussian's.",
    ),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_errata_are_found_in_the_docs() {
        for paper in PAPERS {
            let errata = paper.errata();
            assert!(errata.len() >= 10 && errata.iter().all(|row| row.len() == 3), "{errata:?}");
        }
    }
}
