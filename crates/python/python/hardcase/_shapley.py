"""`shapley` and `explain`."""

from collections.abc import Callable, Iterable
from typing import Any, Literal

import numpy as np

from . import _hardcase
from ._bits import unmasked
from ._masking import Masking
from ._running import run
from ._spelling import spelled
from ._types import Floats, Name, Points, Progress, Table, Vector
from .results import Shapley

CALL_ROWS, CALL_CELLS = 1 << 14, 1 << 24
"""The most rows and cells that `explain` gives a model at once, unless it is told otherwise."""


def shapley(
    f: Callable[[Points], Any],
    *,
    inputs: int | None = None,
    budget: int | None = None,
    order: Literal[1, 2] | None = None,
    batch_size: int | None = None,
    names: Iterable[Name] | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Shapley:
    """The Shapley values of a function of masks, in which 1 means that an input is present.

    They add up to its change from the empty mask to the full one.

    Parameters
    ----------
    f
        A function that takes a `(rows, inputs)` array of 0 and 1, of type `int8`, and returns a
        number for each row, or a row of numbers if it has several outputs. Its answers must repeat.
    inputs
        The number of inputs, unless `names` shows it.

    Other Parameters
    ----------------
    budget
        The most masks to ask. The values are exact if that is all of them. Default: 2048.
    order
        1 for the values alone, or 2 for the interaction of each pair too. Default: 1.
    batch_size
        The most masks in one call of the function. The default is 16,384, or fewer if they are
        long.
    names
        The name of each input. The default is `x0`, `x1`, ….
    seed
        The seed of the masks. Default: 0.
    """
    keywords = dict(locals())
    spellings = None if names is None else [spelled(name) for name in names]
    if inputs is None and spellings is not None:
        inputs = len(spellings)
    outputs = _Outputs(f, "the function")
    report = run(
        _hardcase.shapley,
        keywords,
        function=lambda masks: outputs(masks).ravel(),
        inputs=inputs,
        names=spellings,
    )
    return Shapley(report, _shape=outputs.shape, row=None)


def explain(
    model: Callable[[Any], Any],
    row: Vector,
    baseline: Table | Vector,
    *,
    budget: int | None = None,
    order: Literal[1, 2] | None = None,
    batch_size: int | None = None,
    names: Iterable[Name] | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Shapley:
    """The Shapley values of a model's output for one row.

    A feature that is present has its value in `row`, and one that is absent has that in `baseline`.

    Parameters
    ----------
    model
        A function of a table, such as `model.predict_proba`. It returns a number or a row of
        numbers for each row. It is given a frame if `row` or `baseline` has named columns.
    row
        A vector, a series, or a table of one row.
    baseline
        Another row, or one value for all features. Or a background sample, over whose rows the
        output is averaged, so that each mask costs that many rows.
    batch_size
        The most rows in one call of the model. The default is 16,384, or fewer if they are long.
    names
        The names of the features, which are otherwise those of the columns.
    budget, order, seed
        As for `shapley`.
    """
    keywords = dict(locals())
    if not callable(model):
        raise TypeError("the model must be a function, such as model.predict_proba")
    masking, outputs = Masking(row, baseline), _Outputs(model, "the model")
    size, inputs = masking.size, len(masking.idle)
    most = min(CALL_ROWS, CALL_CELLS // max(inputs, 1)) if batch_size is None else batch_size

    def mean_outputs(masks: Points) -> Floats:
        rows = np.arange(len(masks) * size)
        calls = (rows[start : start + most] for start in range(0, len(rows), most))
        answers = [outputs(masking.table(masks[at // size], at % size)) for at in calls]
        return np.ravel(np.concatenate(answers).reshape(len(masks), size, -1).mean(axis=1))

    names = masking.names if names is None else names
    report = run(
        _hardcase.shapley,
        keywords,
        function=mean_outputs,
        inputs=inputs,
        idle=masking.idle,
        batch_size=most if most < 1 else max(1, most // size),
        names=None if names is None else [spelled(name) for name in names],
    )
    return Shapley(report, _shape=outputs.shape, row=masking.row)


class _Outputs:
    """A user's function, whose answers are checked to be numbers of one shape for each row."""

    def __init__(self, function: Callable[[Any], Any], name: str) -> None:
        self.function, self.name = function, name
        self.shape: tuple[int, ...] | None = None

    def __call__(self, table: Any) -> Floats:
        rows = len(table)
        array = unmasked(self.function(table), f"the answers of {self.name}")
        if self.shape is None:
            self.shape = array.shape[1:2]
        if array.shape != (rows, *self.shape):
            raise ValueError(
                f"{self.name} was given {rows} rows, and must return a number for each, or a row "
                f"of numbers that is always as long, but what it returned has shape {array.shape}"
            )
        if array.dtype.kind not in "biufO":
            raise ValueError(f"{self.name} must return real numbers, not {array.dtype}")
        return array.astype(np.float64)
