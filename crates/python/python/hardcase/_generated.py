"""The fields of results. `cargo xtask reference` writes this file from crates/jobs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from ._records import Label, Labels, Part, Result, Seed
from ._types import Array, Floats, Ints

__all__ = [
    "Audited",
    "Cell",
    "Certified",
    "Coefficient",
    "CurvePoint",
    "Estimated",
    "Filtered",
    "Finding",
    "FindingCell",
    "Instance",
    "Node",
    "Ranked",
    "Reading",
    "Replay",
    "Reviewed",
    "Run",
    "SamplingFloor",
    "Scored",
    "Setting",
    "Share",
    "Shares",
    "Verified",
    "Weights",
]

AuditVerdict: TypeAlias = Literal[
    "unsound",
    "incomplete",
    "passed",
]
Correction: TypeAlias = Literal[
    "forward",
    "backward",
]
Family: TypeAlias = Literal[
    "parity",
    "junta",
    "tree",
]
Gaps: TypeAlias = Literal[
    "skip",
    "value",
]
Method: TypeAlias = Literal[
    "enumeration",
    "sparse-recovery",
    "heavy-coefficients",
]
Objective: TypeAlias = Literal[
    "errors",
    "balanced",
    "association",
]
Precision: TypeAlias = Literal[
    "f64",
    "f32",
]
RefuteVerdict: TypeAlias = Literal[
    "structure",
    "structure-unless-copies",
    "none-found",
]
Repeats: TypeAlias = Literal[
    "observations",
    "copies",
]
Scorer: TypeAlias = Literal[
    "linear",
    "bent",
    "polynomial",
    "given",
]
Signal: TypeAlias = Literal[
    "present",
    "absent",
    "reversed",
]
Variant: TypeAlias = Literal[
    "hard",
    "clean",
    "invertible",
    "null",
]
Verdict: TypeAlias = Literal[
    "hard",
    "near-hard",
    "invertible",
    "undecided",
]


@dataclass(frozen=True)
class Reading(Part):
    """How an input was read, for the top of a report: every choice that the reader made."""

    file: str
    """The file's name, or `from memory`."""
    summary: str
    """What it turned out to hold."""
    notes: list[str]
    """Every choice that was made, such as the rows that were left out."""


@dataclass(frozen=True)
class Finding(Part):
    """A column, or a set of columns that interact, which adds something to the findings before
    it."""

    variables: list[int]
    """The columns, counting from 0 without the labels and the ignored columns."""
    names: list[str]
    """Their names."""
    p_value: float
    """The p-value of what it adds, corrected for the whole search."""
    log10_p_value: float
    """Its logarithm."""
    exact: bool
    """Whether that p-value holds in any sample, and not only in a large one."""
    interaction_p_value: float | None
    """For several columns, the large-sample p-value of what they add beyond their own effects on
    the log odds. It is not corrected for the search."""
    proxies: list[list[str]]
    """The names in other sets of its size, which are significant only until it is allowed for. Any
    of them may be the real cause."""
    odds_of: Label
    """The class whose odds the cells compare: the last if the classes have an order, and otherwise
    the one that differs most between the cells."""
    cells: list[FindingCell]
    """The combinations of its columns' values, or the sides of a parity."""


@dataclass(frozen=True)
class FindingCell(Part):
    """The rows in one cell of a finding."""

    conditions: list[str]
    """What they all meet."""
    counts: list[int]
    """How many are in each class."""
    odds_ratio: float | None
    """Their odds of the class `odds_of`, over the odds in the reference cell, which has 1. It
    allows for strata, and not for other findings. Where the strata leave it undefined, there is
    none."""
    odds_ratio_interval: list[float] | None
    """Its large-sample 95% interval, not corrected for the search. The reference cell has none."""


@dataclass(frozen=True)
class Cell(Part):
    """The rows in one side of a parity, one combination of a junta's values, or one leaf of a
    tree."""

    conditions: list[str]
    """What they all meet."""
    counts: list[int]
    """How many are in each class."""
    expected: list[float] | None
    """How many their strata alone would put in each class. Only the best concept of a test within
    strata has this."""
    prediction: Label
    """The class that the concept gives them."""


@dataclass(frozen=True)
class Node(Part):
    """A node of a tree under the table's names. This is the tree's form in JSON."""

    class_: Label | None
    """The class that it predicts, or would as a leaf. Without counts, only leaves have one."""
    counts: list[int] | None
    """Its training rows in each class. A tree that was learned by queries has none."""
    variable: int | None
    """The feature's index."""
    name: str | None
    """The feature's name."""
    threshold: float | None
    """A number passes if it is at most this."""
    at_most: str | None
    """A date, a large whole number or another ordered value passes if it is at most this one."""
    category: str | None
    """A category passes if it is this. With none of these three, every value passes."""
    missing_passes: bool | None
    """Whether a missing value passes."""
    conditions: list[str] | None
    """The conditions for `yes` and for `no`, in words."""
    yes: Node | None
    """The subtree for the rows that pass."""
    no: Node | None
    """The subtree for the others."""


@dataclass(frozen=True)
class Ranked(Part):
    """One of the best concepts."""

    errors: int
    """The rows that the concept gets wrong."""
    variables: list[int]
    """The columns that it reads, counting from 0 without the labels and the ignored columns."""
    names: list[str]
    """Their names."""
    rules: list[str]
    """The concept as lines of text."""
    cells: list[Cell]
    """The sides of a parity, the combinations of a junta's values, or the leaves of a tree."""
    tree: Node | None
    """A tree, as a structure."""
    log10_own_p_value: float
    """log₁₀ of its own p-value, corrected for the whole search."""


@dataclass(frozen=True)
class Coefficient(Part):
    """One Fourier coefficient, E[f·χ_S]."""

    variables: list[int]
    """The inputs in S."""
    value: float
    """The coefficient."""


@dataclass(frozen=True)
class Shares(Part):
    """How one output of a game is shared among its inputs."""

    empty: float
    """The output with no input present."""
    full: float
    """The output with all of them present."""
    values: list[float]
    """The Shapley value of each input."""
    radius: list[float]
    """How far each may be from the truth. It rests on how well the model predicted answers that it
    had not seen, so it cannot allow for behaviour that no query met."""
    interactions: list[list[float]] | None
    """The Shapley interaction index of each pair, with zeros on the diagonal."""


@dataclass(frozen=True)
class Instance(Part):
    """The runs on one kind of instance. Those that failed were run again, so these rates are
    high."""

    instance: str
    """The kind."""
    runs: int
    """The number of runs."""
    rejected: int
    """How many of them rejected."""
    rejection_rate: float
    """The fraction that rejected."""
    must_accept: bool
    """Whether to reject it is to be incomplete, as on uniform or Gaussian points."""
    bad_hypotheses: int
    """How many accepted a hypothesis whose error was shown to be too high."""
    worst_error: float | None
    """The largest estimated error among the hypotheses accepted."""


@dataclass(frozen=True)
class Run(Part):
    """One run of the learner. The figures of its hypothesis are absent if it rejected."""

    seed: Seed
    """What `replay` takes to repeat it."""
    instance: str
    """The kind of instance."""
    examples: int
    """The examples that the learner drew."""
    queries: int
    """The queries that it asked."""
    rejected: bool
    """Whether it rejected."""
    error: float | None
    """The error of its hypothesis on fresh examples."""
    error_radius: float | None
    """How far that may be from the truth."""
    opt_at_most: float | None
    """An upper bound on opt, from the error of the planted concept."""
    allowed_error: float | None
    """c·opt + ε, at that bound."""
    failed: bool
    """Whether this run broke the promise."""


@dataclass(frozen=True)
class Setting(Part):
    """A learner, and the promise that it was held to."""

    learner: str
    """Its name or command."""
    class_: str
    """The family of concepts that it competes with."""
    k: int
    """Their largest size. For halfspaces it is the number of variables."""
    inputs: int
    """The number of variables."""
    epsilon: float
    """The additive error."""
    delta: float
    """The probability of failure."""
    c: float
    """The factor on opt."""


@dataclass(frozen=True)
class Share(Part):
    """One class in a mixture."""

    class_: int
    """The index of the class."""
    weight: float
    """Its weight."""


@dataclass(frozen=True)
class SamplingFloor(Part):
    """The distance that the nearest class would show if it were exactly a mixture."""

    class_: int
    """The index of that class."""
    median: float
    """The median of the distance, over the simulated counts."""
    percentile_95: float
    """Its 95th percentile."""
    trials: int
    """The number of simulations."""


@dataclass(frozen=True)
class Reviewed(Part):
    """The answers of a review."""

    inputs: list[Reading]
    """How each of its files was read."""
    answered: int
    """The rows that have an answer."""
    wrong: int
    """Those of them whose label is wrong."""
    picks: int
    """The interval rests on this many picks, from the first on."""
    skipped: int
    """Those of them that have no answer. The interval allows for any."""


@dataclass(frozen=True, eq=False)
class Weights(Part):
    """A class's score is its intercept plus each feature times its weight. The highest score
    wins."""

    names: list[str]
    """What each feature stands for. Past degree 1 they are products of standardised features."""
    values: Floats
    """For each feature, its weight in each class."""
    intercepts: Floats
    """The intercept of each class."""


@dataclass(frozen=True)
class CurvePoint(Part):
    """The lower bound at one tolerance."""

    tolerance: float
    """The tolerance τ."""
    log10_queries: float
    """log₁₀ of the queries needed, if none is finer than τ."""


class RefutationFields(Result):
    """The result of `refute`."""

    input: Reading
    """How the table was read and coded."""
    class_: Family
    """The kind of concept."""
    k: int
    """The size that was searched."""
    objective: Objective
    """What ranked the concepts."""
    verdict: RefuteVerdict
    """The answer."""
    p_value: float
    """The least p-value of the concepts that were tested, corrected for the whole search. It stops
    at 2.2e-308."""
    log10_p_value: float
    """Its logarithm, which does not stop."""
    p_value_if_copies: float | None
    """The p-value if equal rows count once, where there is structure and they may be copies."""
    level: float
    """The highest acceptable probability of calling noise structure."""
    rows: int
    """The table's rows."""
    rows_tested: int
    """Those that were tested. Every count is of these, less any that lack a concept's columns."""
    rows_compared: int
    """Those of them that share a stratum with a row of another class."""
    note: str | None
    """Why some rows were not tested, and anything else that qualifies the result."""
    given: list[str]
    """The columns within whose strata the rows were compared."""
    classes: Labels
    """The classes, in the order of every list of counts."""
    constant_errors: int
    """The errors of the best constant."""
    findings: list[Finding]
    """The single columns, and then the larger parities or juntas, that each add something to those
    before them. Columns are listed together only if they interact."""
    errors: int
    """The rows that the concept gets wrong."""
    variables: list[int]
    """The columns that it reads, counting from 0 without the labels and the ignored columns."""
    names: list[str]
    """Their names."""
    rules: list[str]
    """The concept as lines of text."""
    cells: list[Cell]
    """The sides of a parity, the combinations of a junta's values, or the leaves of a tree."""
    tree: Node | None
    """A tree, as a structure."""
    log10_own_p_value: float
    """log₁₀ of its own p-value, corrected for the whole search."""
    top: list[Ranked]
    """The best concepts, in order."""
    complete: bool
    """False if a search for trees stopped at its time limit."""
    miss_probability: float
    """The probability that a search which sampled rows missed a better parity: 10⁻⁶, or 0 if none
    were sampled. No p-value rests on it."""
    shard: str | None
    """The shard that was searched, if not the whole."""
    part: dict[str, Any] | None
    """What a shard hands in to be merged."""


class LearnedFields(Result):
    """The result of `learn`."""

    class_: Family
    """The kind of concept."""
    k: int
    """The size or depth that was searched."""
    optimal: bool
    """Whether it is proved that no concept of the class does better."""
    miss_probability: float
    """The probability that a search which sampled rows missed a better parity: 10⁻⁶, or 0 if none
    were sampled."""
    queries: int
    """The queries asked. A table takes none."""
    input: Reading | None
    """How the table was read."""
    rows: int
    """The rows of the table, or the points at which a function checked the concept."""
    classes: Labels | None
    """The classes, in the order of every list of counts."""
    objective: Objective | None
    """What was optimised."""
    penalty: float | None
    """The cost of a leaf, as a share of the rows."""
    min_leaf: int | None
    """The fewest rows in a leaf."""
    errors: int
    """The rows that the concept gets wrong."""
    variables: list[int]
    """The columns that it reads, counting from 0 without the labels and the ignored columns."""
    names: list[str]
    """Their names."""
    rules: list[str]
    """The concept as lines of text."""
    cells: list[Cell] | None
    """The sides of a parity, the combinations of a junta's values, or the leaves of a tree."""
    tree: Node | None
    """A tree, as a structure."""
    error_estimate: float | None
    """By queries: the error on uniform inputs."""
    error_radius: float | None
    """How far that may be from the truth."""
    confidence: float | None
    """The probability that the radius holds."""
    exact: bool | None
    """Whether every point was evaluated, so that nothing is estimated."""


class LearnedHalfspaceFields(Result):
    """The result of `learn --class halfspace`."""

    class_: str
    """The word `halfspace`."""
    input: Reading
    """How the table was read, and what was made of its words and gaps."""
    rows: int
    """The rows of the table."""
    classes: Labels
    """The two classes."""
    errors: int
    """The rows that the halfspace gets wrong."""
    least_errors: int
    """No halfspace in these features makes fewer errors on these rows."""
    optimal: bool
    """Whether those two are equal, so that this halfspace is proved to be a best one."""
    stopped: bool
    """Whether the time limit or an interrupt ended the search."""
    names: list[str]
    """What each feature stands for."""
    weights: Floats
    """The weight of each feature."""
    offset: float
    """A row is given the second class if this plus its weighted features is above 0."""


class Verified(Result):
    """The result of `verify`."""

    input: Reading
    """How the table was read, and what was made of its words and gaps."""
    rows: int
    """The rows of the table."""
    names: list[str]
    """What each feature stands for."""
    least_errors: int
    """No halfspace in these features makes fewer errors on these rows."""
    exact: bool
    """Whether the check was all in integers. Otherwise it allowed for the worst rounding of
    doubles."""


class SpectrumFields(Result):
    """The result of `spectrum`."""

    real: bool
    """Whether the function answers with any number."""
    exact: bool
    """Whether every point was evaluated, so that nothing is estimated."""
    method: Method
    """How the rest was found."""
    queries: int
    """The queries asked."""
    fresh_points: int
    """The points on which the polynomial was measured. None played a part in making it."""
    checks: int | None
    """The fresh points on which a recovered spectrum was right."""
    search_threshold: float | None
    """About the least coefficient that a regression finds whatever its degree."""
    confidence: float
    """The probability that every radius holds."""
    mean: float
    """E[f], which is the constant term."""
    mean_radius: float
    """How far that may be from the truth."""
    p_one: float | None
    """Pr[f = 1], if f is Boolean."""
    p_one_radius: float | None
    """How far that may be from the truth."""
    names: list[str]
    """The name of each input."""
    support: list[int]
    """The inputs that a circuit's output is wired to, or all of a program's. Some may have no
    influence."""
    influences: Floats
    """For each input, the mean square of half the change in f when it is flipped. For a Boolean f,
    that is the probability of a change."""
    influence_radii: Floats
    """How far each of those may be from the truth."""
    total_influence: float
    """The sum of the influences."""
    terms: int
    """The number of terms found, listed or not."""
    degree: int | None
    """Their largest degree, if there are any."""
    weight_by_degree: Floats
    """The sum of their squares at each degree."""
    coefficient_radius: float
    """How far each coefficient may be from the truth."""
    residual: float
    """E[(f − P)²], for the polynomial P of all the terms found."""
    residual_bound: float
    """An upper confidence bound on that."""
    r_squared: float
    """The share of the variance of f that P explains: 1 − residual / Var f."""
    r_squared_bound: float | None
    """A lower confidence bound on that, unless f may be constant."""
    coefficients: list[Coefficient]
    """The terms listed, largest first."""


class ShapleyFields(Result):
    """The result of `shapley`."""

    exact: bool
    """Whether every mask was asked, so that nothing is estimated."""
    queries: int
    """The masks asked."""
    confidence: float
    """The share of the values that are meant to lie within their radius of the truth."""
    names: list[str]
    """The name of each input."""
    outputs: list[Shares]
    """What was found of each output."""


class Audited(Result):
    """The result of `audit`."""

    verdict: AuditVerdict
    """The answer."""
    level: float
    """The probability of failing a learner that keeps its promise."""
    detectable_rate: float
    """A rate of failure that the audit catches 99 times in 100, if the learner has it
    throughout."""
    tested_excess: float
    """The least excess of error over c·opt that a pass rules out at that rate."""
    noise_rate: float
    """The highest rate of noise at which a guess is shown to be bad."""
    instances: list[Instance]
    """The runs on each kind of instance. An audit stops once the learner is shown to be unsound."""
    failure: Run | None
    """Unless the learner passed, a run in which it broke its promise."""
    failed_on: str | None
    """For halfspaces, the instance of that run in words."""
    input: Setting
    """What was audited."""


class Replay(Result):
    """The result of `audit --replay`."""

    seed: Seed
    """What `replay` takes to repeat it."""
    instance: str
    """The kind of instance."""
    examples: int
    """The examples that the learner drew."""
    queries: int
    """The queries that it asked."""
    rejected: bool
    """Whether it rejected."""
    error: float | None
    """The error of its hypothesis on fresh examples."""
    error_radius: float | None
    """How far that may be from the truth."""
    opt_at_most: float | None
    """An upper bound on opt, from the error of the planted concept."""
    allowed_error: float | None
    """c·opt + ε, at that bound."""
    failed: bool
    """Whether this run broke the promise."""
    input: Setting
    """What was audited."""


class Filtered(Result):
    """The result of `refute_by_filtering`."""

    verdict: str
    """`structure` or `noise`."""
    reason: str
    """Where the algorithm stopped: `lopsided-labels`, `too-few-survivors`, `rejected`, `collision`
    or `tested`."""
    test_error: float | None
    """The error of the learner's hypothesis, if it was tested."""
    cut: float
    """A test error above this is noise."""
    calibrated: bool
    """Whether the sizes are outside the theorem's guarantee."""
    rows_used: int
    """The rows that the algorithm takes."""
    examples: int
    """The examples that the learner drew."""
    queries: int
    """The queries that it asked."""


class BoostedFields(Result):
    """The result of `boost`."""

    voters: int
    """The weak hypotheses that were drawn out of the learner."""
    rows_used: int
    """The rows that boosting took."""
    calls: int
    """The runs of Algorithm 1, each of which runs the learner at most once."""
    inputs: int
    """The number of variables."""
    noise: float
    """The η that was assumed."""


class CheckedFields(Result):
    """The result of `noise check`."""

    classes: Labels
    """The names of the classes, or their indices."""
    verdict: Verdict
    """The conclusion."""
    separation: float
    """The least Hᵢᵢ − Hᵢⱼ. It may be negative."""
    smallest_singular_value: float
    """The least of the singular values."""
    singular_values: Floats
    """The singular values of H. Those below 10⁻¹² are given as 0."""
    hull_distance: Floats
    """For each row, the total variation to the nearest mixture of the others."""
    hull_exact: Array
    """For each row, true if that distance is exact to 10⁻⁹, and false if it is a lower bound."""
    mixtures: list[list[Share]]
    """For each exact row, a mixture that attains the distance."""
    nearest_class: int | None
    """The index of the row with the least distance, among those that are exact."""
    sampling_floor: SamplingFloor | None
    """What sampling error alone would show, if the entries may be counts."""


class InferredFields(Result):
    """The result of `noise estimate`."""

    input: Reading
    """How the table was read."""
    probabilities_input: Reading | None
    """How the probabilities were read and matched with the classes, if there were any."""
    classes: Labels
    """The classes, sorted. If the probabilities have a class that no label has, they are in its
    order."""
    matrix: Floats
    """The estimate, with the true class in its rows."""
    rows: int
    """The rows that have a label."""
    scorer: Scorer
    """What scored the rows."""
    disagreement: float
    """The share of the labels that are not the first choice of the held-out scores. It bounds the
    share of wrong labels on neither side."""
    signal: Signal
    """Whether the scores agree with the labels more often than by chance, as often, or less
    often."""
    unrecognised: Labels
    """The classes that the scores hardly ever pick out. Without a review, no flip to their labels
    is inferred."""
    may_be_overlap: bool
    """Whether overlapping classes, with no wrong labels, explain the labels about as well."""
    flip_rate: float
    """The mean probability that a label is wrong. Without a review it is only what random flips
    would explain, and the truth may be far higher or lower."""
    flip_rate_interval: Floats | None
    """A 95% interval for the share of wrong labels, if there was a review. It holds for any kind of
    noise."""
    review: Reviewed | None
    """What the review held, if there was one."""
    confident_rows: Ints
    """For each class, the rows that a classifier which never saw them puts in it at 9 to 1 or
    more."""
    unreliable: Labels
    """The classes with under 25 of those, too few to trust their row of the matrix."""
    check: CheckedFields | None
    """What `noise check` gives for the matrix, if there are at most 100 classes. With at most 20,
    the confident rows are its counts."""
    suspected: int
    """How many labels are more likely wrong than right."""


class Estimated(Result):
    """The result of `noise estimate --true`."""

    input: Reading
    """How the table was read."""
    classes: Labels
    """The classes of either column, sorted."""
    counts: Ints
    """How often each true class, in the rows, got each label."""
    matrix: Floats | None
    """Each row of counts over its sum, unless a class is observed but never true."""
    rows: int
    """The rows that have both labels."""
    flip_rate: float
    """The share of those in which they differ."""


class AppliedFields(Result):
    """The result of `noise apply`."""

    matrix_input: Reading
    """How the matrix was read, and matched with the classes of the labels."""
    classes: Labels
    """The classes."""
    rows: int
    """The rows that have a label."""
    unlabelled: int
    """The rows that have none."""
    delivered: Floats
    """For each true class, the share of its rows that got each label. All are 0 if it has no
    rows."""
    flip_rate: float
    """The share of the labels that changed."""
    expected_flip_rate: float
    """The share that the matrix changes on average."""


class FittedFields(Result):
    """The result of `fit`."""

    input: Reading
    """How the table was read, and what was made of its words and gaps."""
    matrix_input: Reading | None
    """How the matrix was read, and matched with the table's classes."""
    noise: InferredFields | None
    """The noise, if it was estimated."""
    classes: Labels
    """The classes: the table's, and any that only the matrix has."""
    rows: int
    """The rows that it was trained on."""
    features: int
    """The number of weights for each class, beside its intercept."""
    degree: int
    """The degree of the polynomials."""
    correction: Correction | None
    """The correction, if there is a matrix."""
    singular: bool
    """Whether that matrix is singular, so that the labels may not determine the classes."""
    loss: float
    """The mean loss, with the penalty."""
    converged: bool
    """Whether the gradient shows that no nearby model has a clearly lower loss."""
    passes: int
    """The passes over the data."""
    agreement: float
    """The share of the training labels, noisy as they may be, that the model predicts."""
    weights: Weights | None
    """The weights, if they were asked for."""


class Certified(Result):
    """The result of `certify`."""

    class_names: list[str] | None
    """The names of classes 0, 1, …, if the matrix has any."""
    matrix: Floats | None
    """The noise matrix H, with the true class in rows."""
    mixed_class: int | None
    """The class whose row is a mixture of the others."""
    weights: Floats | None
    """The weight of each class in that mixture."""
    separation: float | None
    """The separation σ: the least amount by which a class keeps its label more often than it takes
    another."""
    delta: float | None
    """The distance δ between the teeth of a comb."""
    xi: float | None
    """Half the width of a tooth, ξ, or 0 if that is below the range of `f64`."""
    m: int | None
    """The inner teeth, which carry the classes, are numbered −m to m."""
    degree: int | None
    """The degree of the true classifier's polynomials."""
    log10_lifted_dim: float | None
    """log₁₀ of the number of features d after the lift."""
    pr_in: float | None
    """The mass P of all classes but the mixed one."""
    class_masses: Floats | None
    """The probability of each true class."""
    opt: float | None
    """The least possible error."""
    constant_error: float | None
    """The error of the best constant."""
    alpha: float | None
    """Half of the gap between the best constant's error and the least possible one."""
    covers_learning: bool | None
    """Whether τ ≤ α/2, so that Lemma 4.4 carries the bound to learning within opt + α."""
    detection_samples: float | None
    """The sample size √N/b₁ at which the shift of the class means shows, if it is a finite
    `f64`."""
    recovery_samples: float | None
    """The sample size N/b₁ at which that shift reveals v, if it is a finite `f64`."""
    spectral_samples: float | None
    """The sample size N/2b₂ at which the labels' second moments reveal v, if it is a finite
    `f64`."""
    lattice_reach: float | None
    """The largest dimension that the lattice attack should solve on one core, or 0."""
    bases: dict[str, Any] | None
    """The base distributions, if they are not combs."""
    dim: int
    """The number of coordinates N, before any lift."""
    tolerance: float
    """The tolerance τ of a statistical query."""
    log10_queries: float | None
    """log₁₀ of the queries of tolerance τ that it takes to tell the data from the null, if that is
    more than one query. See `Certificate`."""
    matched_moments: int
    """How many moments of v·x equal the Gaussian's, given any label."""
    chi_squared: float | None
    """The χ² divergence of the data from the null, if it is a finite `f64`."""
    curve: list[CurvePoint]
    """The bound at tolerances 0.1, 0.03, 0.01, …, while it exceeds one query, and at the one asked
    for."""
    log10_cost: float | None
    """log₁₀ of the largest C such that an algorithm needs C queries or a tolerance finer than
    1/√C."""
    lattice_block: int | None
    """The BKZ block size that should find v without labels, if any should."""
    lattice: dict[str, Any] | None
    """The rest of that estimate, if the points lie near a lattice."""


class DataSetFields(Result):
    """The result of `generate`."""

    rows: dict[str, Any]
    """How many rows there are, and which of them this folder holds."""
    columns: int
    """The number of features."""
    noise: Floats
    """Pr[observed j | true i] in row i and column j."""
    opt: float
    """The least possible error against the observed labels."""
    folder: str | None
    """Where it was written, unless it is in memory."""
    warnings: list[str]
    """Reasons why it may be easier than it looks."""
    kind: Literal["gaussian", "planted"]
    variant: Variant | None
    """How it is labelled."""
    constant_error: float | None
    """The error of the best constant."""
    dtype: Precision | None
    """The type of the features."""
    lifted: bool | None
    """Whether the features are lifted by the Veronese map."""
    class_names: list[str] | None
    """The names of classes 0, 1, …, if the matrix had any."""
    instance: dict[str, Any] | None
    """The instance under its own matrix, whatever the variant."""
    class_: Family | None
    """The kind of concept."""
    k: int | None
    """Its size or depth."""


class Scored(Result):
    """The result of `score`."""

    rows: int
    """The number of test rows."""
    error: float
    """The expected error on the test points, from their true classes and the noise matrix."""
    error_radius: float
    """With probability 0.95, the error on the whole distribution is this close to `error`."""
    excess: float
    """`error`, less that of the true classifier on the same points."""
    excess_interval: Floats
    """With probability 0.95, the excess on the whole distribution is in this interval."""
    clean_error: float
    """The fraction of predictions that are not the true class."""
    opt: float
    """The least possible error on the distribution."""
    constant_error: float | None
    """The error of the best constant, for a Gaussian set."""
