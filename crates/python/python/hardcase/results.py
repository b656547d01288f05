"""What the jobs return.

`_generated.py` has the fields that come from a job's JSON, and this module adds what only Python
has. The parts of a result are dataclasses, so `pandas.DataFrame(found.findings)` is a table.
"""

import functools
import importlib
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import _generated, _hardcase
from ._bits import packed_points
from ._containers import as_array, as_frame, parts_of
from ._data import Data
from ._generated import *  # noqa: F403
from ._generated import Family, Reading, Scored
from ._labels import LabelType
from ._model import Model, Predictions
from ._records import NoParts, Result
from ._running import run
from ._types import Array, Floats, Ints, Progress, Table, Vector

__all__ = [
    "Applied",
    "Boosted",
    "Checked",
    "DataSet",
    "Fitted",
    "Inferred",
    "Key",
    "Learned",
    "LearnedHalfspace",
    "Points",
    "Predictions",
    "Reading",
    "Refutation",
    "Result",
    "Scored",
    "Shapley",
    "Spectrum",
    "Split",
]
__all__ = sorted({*__all__, *_generated.__all__})

# The pickles of release 0.2.0 look for these classes in four modules of a package.
for _module in "_data_sets", "_learners", "_noise", "_searches":
    sys.modules[f"{__name__}.{_module}"] = sys.modules[__name__]


class Refutation(_generated.RefutationFields):
    """The result of `refute`. The fields of a `Ranked` are those of the best concept."""

    if not TYPE_CHECKING:

        @functools.cached_property
        def findings(self):
            return self.__getattr__("findings") or NoParts.of(_generated.Finding)

    @property
    def family(self) -> Family:
        return self.class_


class Learned(_generated.LearnedFields):
    """The result of `learn`."""

    model: Model

    @property
    def family(self) -> Family:
        return self.class_


class LearnedHalfspace(_generated.LearnedHalfspaceFields):
    """The result of `learn` with `family="halfspace"`."""

    model: Model
    certificate: _hardcase.Certificate
    """The proof of `least_errors`. `verify` takes it, and its `save` writes it to a file."""

    @property
    def family(self) -> str:
        return self.class_


class Spectrum(_generated.SpectrumFields):
    """The result of `spectrum`."""

    input: Reading | None


class Shapley(_generated.ShapleyFields):
    """The result of `shapley` and `explain`.

    Its arrays gather those of `outputs`. As in shap, they have a last axis for the outputs if the
    function returns a row of them.
    """

    row: Array | None
    """The row that `explain` explained."""
    _shape: tuple[int, ...]

    @property
    def values(self) -> Floats:
        """The Shapley value of each input."""
        return self._gathered("values")

    @property
    def radius(self) -> Floats:
        """How far each may be from the truth."""
        return self._gathered("radius")

    @property
    def interactions(self) -> Floats | None:
        """With `order=2`, the Shapley interaction index of each pair. shap shows half of it."""
        return None if self.outputs[0].interactions is None else self._gathered("interactions")

    @property
    def empty(self) -> Floats:
        """The output with no input present, which shap calls the base value."""
        return self._gathered("empty")

    @property
    def full(self) -> Floats:
        """The output with all of them present."""
        return self._gathered("full")

    def to_shap(self) -> Any:
        """The values as a `shap.Explanation`, for that package's plots."""
        return importlib.import_module("shap").Explanation(
            self.values, base_values=self.empty, data=self.row, feature_names=self.names
        )

    def _gathered(self, key: str) -> Floats:
        arrays = np.stack([getattr(output, key) for output in self.outputs], axis=-1)
        return arrays if self._shape else arrays.take(0, axis=-1)


class Boosted(_generated.BoostedFields):
    """The result of `boost`. It runs the learner to predict, so a pickle keeps only its report."""

    _ensemble: _hardcase.Ensemble | None

    def predict(self, X: Table, *, threads: int | None = None, progress: Progress = None) -> Ints:
        """The label of each row. Every voter runs the learner once for each."""
        if self._ensemble is None:
            raise ValueError(
                "a pickle does not keep the voters; run boost again with the same seed"
            )
        keywords = {"X": packed_points(X, "X"), "threads": threads, "progress": progress}
        return run(self._ensemble.predict, keywords)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_ensemble": None}


class Checked(_generated.CheckedFields):
    """The result of `noise.check`."""

    input: Reading | None


class Inferred(_generated.InferredFields):
    """The result of `noise.estimate` on noisy labels alone."""

    check: Checked | None
    suspects: np.recarray[Any, Any]
    """The rows that are `suspected`, worst first: `row` (its position), `label`, `likely` and
    `probability_wrong`. `pandas.DataFrame` takes it."""
    ranking: np.recarray[Any, Any]
    """The same for every labelled row."""
    to_review: np.recarray[Any, Any]
    """The review so far, and then the rows to check next: `row` (its position), `label`, `ticket`
    and `true`. Put each row's class in `true`, from the top down, and pass it as `reviewed`."""


def inferred(parts: dict[str, Any], label_type: LabelType) -> Inferred:
    classes = label_type.array(parts["classes"])
    rows, labels, likely = parts["indices"]
    columns = {
        "row": rows,
        "label": classes[labels],
        "likely": classes[likely],
        "probability_wrong": parts["probability_wrong"],
    }
    dtype = [(name, column.dtype) for name, column in columns.items()]
    ranking = np.rec.fromarrays(list(columns.values()), dtype)
    suspects = ranking[: np.count_nonzero(parts["probability_wrong"] > 0.5)]
    values = {None: None, **{name: label_type.value(name) for name in parts["classes"]}}
    lines = [
        (row, values[label], ticket, values.get(answer, answer))
        for row, label, ticket, answer in parts["to_review"]
    ]
    fields = [("row", np.int64), ("label", classes.dtype), ("ticket", object), ("true", object)]
    return Inferred(
        parts["report"],
        label_type,
        check=parts["check"] and Checked(parts["check"], label_type),
        _fields=parts["fields"],
        matrix=parts["matrix"],
        suspects=suspects,
        ranking=ranking,
        to_review=np.array(lines, fields).view(np.recarray),
    )


class Applied(_generated.AppliedFields):
    """The result of `noise.apply`. `numpy.asarray` of it is the labels."""

    input: Reading | None
    labels: Vector
    """The noisy labels, in the container and the type of the clean ones."""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.labels, dtype) if copy else np.asarray(self.labels, dtype)


class Fitted(_generated.FittedFields):
    """The result of `fit`."""

    model: Model
    noise: Inferred | None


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


class DataSet(_generated.DataSetFields):
    """The result of `generate`. If it went to a folder, its rows and its key are only there."""

    format: str
    version: int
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

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        # Release 0.2.0 kept the test labels beside their points.
        if self._drawn is not None and "test_labels" not in vars(self.key):
            vars(self.key)["test_labels"] = self._drawn.test[-1]

    def _in_memory(self) -> Drawn:
        if self._drawn is None:
            raise ValueError(f"this data set was written to {self.folder!r}, and is not in memory")
        return self._drawn


def scored(key: _hardcase.AnswerKey, predictions: Vector) -> Scored:
    if as_frame(predictions, "predictions") is None:
        array = as_array(predictions)
    elif (parts := parts_of(predictions, "predictions")).shape[1] == 1:
        array = as_array(parts.vectors[0] if parts.vectors else parts.matrix)
    else:
        array, classes_of_columns = parts.floats(), key.classes_of(parts.header or [])
        if classes_of_columns is not None:
            array = array[:, np.argsort(classes_of_columns)]
    if array.dtype.kind in "iu" and array.ndim == 1 and array.min(initial=0) == 0:
        classes = np.require(array, np.intp, ["ALIGNED"]).view(np.uintp)
        return Scored(run(key.score, {"progress": False}, classes=classes))
    if array.dtype.kind in "iufb" and array.ndim in (1, 2):
        numbers = np.require(array[:, np.newaxis] if array.ndim == 1 else array, float, ["ALIGNED"])
        return Scored(run(key.score, {"progress": False}, numbers=numbers))
    data = Data(categorical="predictions")
    data.label = data.column(array, "predictions")
    return Scored(run(key.score, {"progress": False}, data=data))
