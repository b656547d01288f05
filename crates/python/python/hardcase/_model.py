"""Trained models, and their predictions."""

from dataclasses import dataclass
from typing import Any

from . import _hardcase
from ._data import Data
from ._generated import Reading
from ._labels import LabelType
from ._running import run, warn
from ._types import Array, Floats, Path, Progress, Table


@dataclass(frozen=True, eq=False)
class Predictions:
    """The result of `predict`."""

    input: Reading
    """How the table was read, and what in it was new to the model."""
    classes: Array
    predictions: Array
    probabilities: Floats | None
    """A row for each row, and a column for each of `classes`."""


class Model:
    """A trained rule, from `learn`, `fit` or `Model.load`.

    It finds its columns by name if both tables have names, and otherwise in order.
    """

    def __init__(self, native: _hardcase.Model, trained_on: Data | None = None) -> None:
        self._native = native
        # A file does not say whether labels in the last column came apart from X, as most do.
        self._width = (
            trained_on.width_of_features_alone if trained_on else native.width_before_labels
        )
        labels = trained_on.label_type if trained_on else LabelType.of_spellings(native.classes)
        self.classes: Array = labels.array(native.classes)
        """The classes, in the order of the columns of `predict_proba`."""

    @classmethod
    def load(cls, path: Path) -> "Model":
        """Opens a model that `save` or the command line wrote.

        A file keeps how the classes are spelled, and not their type. They come back as numbers or
        truth values if all look like those. A pickle keeps the type.
        """
        return cls(_hardcase.Model.read(path))

    def save(self, path: Path, *, force: bool = False) -> None:
        """Writes it in the command line's format. Only with `force` does it replace a file."""
        self._native.save(path, force)

    @property
    def columns(self) -> list[str]:
        """The names of the columns that it reads."""
        return self._native.columns

    def predict(self, X: Table, *, threads: int | None = None, progress: Progress = None) -> Array:
        """The class of each row. It warns if a column that it reads holds nothing that it knows."""
        return predict(self, X, threads=threads, progress=progress).predictions

    def predict_proba(
        self, X: Table, *, threads: int | None = None, progress: Progress = None
    ) -> Floats:
        """The probability of each of `classes`, for each row."""
        found = predict(self, X, probabilities=True, threads=threads, progress=progress)
        assert found.probabilities is not None
        return found.probabilities

    def __repr__(self) -> str:
        return f"<hardcase.Model: {len(self.classes)} classes, from {len(self.columns)} columns>"


def predict(
    model: Model,
    X: Table,
    *,
    probabilities: bool = False,
    threads: int | None = None,
    progress: Progress = None,
) -> Predictions:
    """As `model.predict`, and also says where the table held something new to the model.

    Other Parameters
    ----------------
    probabilities
        Whether to give the probability of each class too.
    """
    keywords = dict(locals())
    if not isinstance(model, Model):
        raise TypeError(f"model must be a hardcase.Model, not {type(model).__name__}")
    return predicted(model, Data(X), keywords)


def predicted(model: Model, data: Data, keywords: dict[str, Any]) -> Predictions:
    # A job would take one more column for the labels, as in a file, and could drop the wrong one.
    if not (model._native.is_named and data.header) and data.width - 1 == model._width:
        raise ValueError(f"X has {data.width} columns, but the model was trained on {model._width}")
    reading, warning, indices, shares = run(model._native.predict, keywords, data=data)
    if warning:
        warn(warning)
    classes = model.classes
    by_row = None if shares is None else shares.reshape(len(indices), len(classes))
    return Predictions(Reading(**reading), classes, classes.take(indices), by_row)
