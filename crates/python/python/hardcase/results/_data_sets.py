"""The results of `certify`, `generate` and `score`."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from .. import _hardcase
from .._columns import as_array
from .._data import Data
from .._records import Result
from .._running import run
from .._types import Array, Floats, Ints, Vector


@dataclass(frozen=True)
class CurvePoint:
    """The lower bound at one tolerance."""

    tolerance: float
    log10_queries: float


class Certified(Result):
    """The result of `certify`. Base distributions with no classes have only some of the fields."""

    matrix: Floats
    class_names: list[str] | None
    mixed_class: int
    weights: Floats
    separation: float
    delta: float | None
    xi: float | None
    m: int | None
    bases: dict[str, Any] | None
    dim: int
    degree: int
    log10_lifted_dim: float
    pr_in: float
    class_masses: Floats
    opt: float
    constant_error: float
    alpha: float
    tolerance: float
    log10_queries: float | None
    """The statistical queries of this tolerance that it takes to tell the data from noise."""
    curve: list[CurvePoint]
    log10_cost: float | None
    covers_learning: bool
    detection_samples: float | None
    recovery_samples: float | None
    spectral_samples: float | None
    matched_moments: int
    chi_squared: float | None
    lattice_block: int | None
    lattice_reach: float
    lattice: dict[str, float] | None


class Scored(Result):
    """The result of `score`."""

    rows: int
    error: float
    """The expected error on the test points, averaged over the label noise."""
    error_radius: float
    excess: float
    """`error`, less that of the true classifier on the same points."""
    excess_interval: Floats
    clean_error: float
    opt: float
    constant_error: float | None


class Split(NamedTuple):
    """Points, and their noisy labels."""

    X: Array
    y: Ints


class Points(NamedTuple):
    """Points to predict. Their labels are in the key."""

    X: Array


@dataclass(frozen=True, eq=False)
class Key:
    """The answer to a data set, which a learner should not see."""

    seed: int
    train: Ints
    """The true class of each training row."""
    test: Ints
    test_labels: Ints
    """The noisy label of each test row."""
    direction: Floats | None
    """The hidden direction of a Gaussian set."""
    weights: Floats | None
    """The true linear classifier of a lifted set."""
    variables: list[int] | None
    """The columns that a planted concept reads."""
    concept: dict[str, Any] | None


class Drawn(NamedTuple):
    train: Split
    test: Points
    key: Key
    answer_key: _hardcase.AnswerKey


class DataSet(Result):
    """The result of `generate`. If it went to a folder, its rows and its key are only there."""

    format: str
    version: int
    kind: Literal["gaussian", "planted"]
    rows: dict[str, Any]
    columns: int
    noise: Floats
    opt: float
    folder: str | None
    warnings: list[str]
    """Reasons why it may be easier than it looks."""
    # Gaussian
    variant: str | None
    constant_error: float | None
    dtype: str | None
    lifted: bool | None
    class_names: list[str] | None
    instance: dict[str, Any] | None
    # Planted
    class_: str | None
    k: int | None
    _drawn: Drawn | None = None

    @property
    def train(self) -> Split:
        return self._in_memory().train

    @property
    def test(self) -> Points:
        return self._in_memory().test

    @property
    def key(self) -> Key:
        return self._in_memory().key

    def score(self, predictions: Vector) -> Scored:
        """Compares a class for each test row, or a score for each class, with the optimum."""
        if self.folder is not None:
            return scored(_hardcase.AnswerKey.read(self.folder), predictions)
        return scored(self._in_memory().answer_key, predictions)

    def _in_memory(self) -> Drawn:
        if self._drawn is None:
            raise ValueError(f"this data set was written to {self.folder!r}, and is not in memory")
        return self._drawn


def scored(key: _hardcase.AnswerKey, predictions: Vector) -> Scored:
    array = as_array(predictions)
    if array.dtype.kind in "iu" and array.ndim == 1 and array.min(initial=0) == 0:
        classes = np.require(array, np.intp, ["ALIGNED"]).view(np.uintp)
        return Scored(run(key.score, {"progress": False}, classes=classes))
    if array.dtype.kind in "iufb" and array.ndim in (1, 2):
        numbers = np.require(array[:, np.newaxis] if array.ndim == 1 else array, float, ["ALIGNED"])
        return Scored(run(key.score, {"progress": False}, numbers=numbers))
    data = Data(categorical="predictions")
    data.label = data.column(array, "predictions")
    return Scored(run(key.score, {"progress": False}, data=data))
