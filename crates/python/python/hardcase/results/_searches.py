"""The results of `refute`, `learn` and `spectrum`."""

from dataclasses import dataclass
from typing import Any, Literal

from .._model import Model, Reading
from .._records import Label, Labels, Result
from .._types import Family, Floats, Objective


@dataclass(frozen=True)
class Finding:
    """A significant set of columns, each of which is needed."""

    variables: list[int]
    """Their places among the features, which leave out the labels and what is ignored."""
    names: list[str]
    p_value: float
    """That of the column that adds least to the others, corrected for the whole search."""
    log10_p_value: float


@dataclass(frozen=True)
class Cell:
    """A side of a parity, a combination of a junta's values, or a leaf of a tree."""

    conditions: list[str]
    counts: list[int]
    """Its rows in each class."""
    expected: list[float] | None
    """The counts that the strata of `given` alone would lead to."""
    prediction: Label


@dataclass(frozen=True)
class Node:
    """A node of a tree. A leaf has only the first two fields."""

    class_: Label
    counts: list[int] | None
    variable: int | None
    name: str | None
    threshold: float | None
    """A number passes if it is at most this."""
    category: str | None
    """A category passes if it is this."""
    missing_passes: bool | None
    conditions: list[str] | None
    yes: "Node | None"
    no: "Node | None"


@dataclass(frozen=True)
class Ranked:
    """One of the best concepts."""

    errors: int
    variables: list[int]
    names: list[str]
    rules: list[str]
    cells: list[Cell]
    tree: Node | None
    log10_own_p_value: float


class _Concept(Result):
    input: Reading
    class_: Family
    k: int
    errors: int
    rows: int
    variables: list[int]
    names: list[str]
    rules: list[str]
    """The concept, as lines of text."""
    tree: Node | None
    miss_probability: float

    @property
    def family(self) -> Family:
        return self.class_


class Refutation(_Concept):
    """The result of `refute`. The fields of a `Ranked` are those of the best concept."""

    verdict: Literal["structure", "structure-unless-copies", "none-found"]
    p_value: float
    """The least of the concepts that were tested, corrected for the whole search."""
    log10_p_value: float
    p_value_if_copies: float | None
    findings: list[Finding]
    """For parities and juntas: up to 100 significant sets, strongest first."""
    top: list[Ranked]
    objective: Objective
    level: float
    rows_tested: int
    note: str | None
    given: list[str]
    classes: Labels
    constant_errors: int
    cells: list[Cell]
    log10_own_p_value: float
    complete: bool
    """False if a search for trees stopped at its time limit."""
    shard: str | None
    part: dict[str, Any] | None


class Learned(_Concept):
    """The result of `learn`."""

    model: Model
    optimal: bool
    """True only if it is proved that no concept of the class does better."""
    queries: int
    # From a table
    classes: Labels | None
    cells: list[Cell] | None
    objective: Objective | None
    penalty: float | None
    min_leaf: int | None
    # By queries
    error_estimate: float | None
    error_radius: float | None
    confidence: float | None
    exact: bool | None


@dataclass(frozen=True)
class Coefficient:
    """One term of a spectrum: `value` times (−1) to the sum of these inputs."""

    variables: list[int]
    value: float


class Spectrum(Result):
    """The result of `spectrum`."""

    input: Reading | None
    exact: bool
    method: Literal["enumeration", "sparse-recovery", "heavy-coefficients"]
    queries: int
    checks: int | None
    search_threshold: float | None
    confidence: float
    real: bool
    mean: float
    mean_radius: float
    r_squared: float
    """The share of the variance that all the terms found explain, on fresh points."""
    r_squared_bound: float | None
    fresh_points: int
    p_one: float | None
    p_one_radius: float | None
    names: list[str]
    support: list[int]
    influences: Floats
    influence_radii: Floats
    total_influence: float
    coefficients: list[Coefficient]
    """Largest first."""
    coefficient_radius: float
    terms: int
    degree: int | None
    weight_by_degree: Floats
    residual: float
    residual_bound: float
