"""`fit`."""

from collections.abc import Iterable
from typing import Literal

from . import _hardcase
from ._data import Data, Names
from ._matrices import Entries, Matrix, TrueClass, matrix_options
from ._model import Model
from ._running import run
from ._types import Name, Progress, Table, Vector
from .results import Fitted
from .results._noise import inferred


def fit(
    X: Table,
    y: Vector | Name = None,
    *,
    matrix: Matrix = None,
    true_class: TrueClass | None = None,
    entries: Entries | None = None,
    estimate_noise: bool = False,
    correction: Literal["forward", "backward"] | None = None,
    degree: int | None = None,
    ridge: float | None = None,
    max_passes: int | None = None,
    weights: bool = False,
    names: Iterable[Name] | None = None,
    ignore: Names = None,
    categorical: Names = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Fitted:
    """Trains softmax regression. Given the noise in the labels, it predicts the true class.

    The columns need no scaling, encoding or filling of gaps.

    Parameters
    ----------
    X, y, names, ignore, categorical
        As for `refute`.
    matrix, true_class, entries
        The noise, as for `noise.check`.
    estimate_noise
        Estimate the noise from the table instead, as `noise.estimate` does.
    correction
        The likelihood of the noisy labels, or an unbiased estimate of the clean loss.
    degree
        Fit polynomials of this degree in the features.
    ridge
        Add `ridge * |W|² / 2` to the mean loss, in place of a penalty that suits the table.
    max_passes
        Give up after this many passes over the data.
    weights
        Whether the result lists the weights.
    """
    keywords = dict(locals())
    data = Data(X, names, ignore, categorical).labelled(y)
    keywords |= matrix_options(matrix, true_class, entries)
    report, model, noise = run(_hardcase.fit, keywords, data=data)
    labels = data.label_type
    estimate = None if noise is None else inferred(noise, labels)
    return Fitted(report, labels, model=Model(model, data), noise=estimate)
