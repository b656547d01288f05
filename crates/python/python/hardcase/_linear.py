"""`fit`."""

from collections.abc import Iterable

from . import _hardcase
from ._data import Data, Names
from ._generated import Correction
from ._matrices import Entries, Matrix, TrueClass, matrix_options
from ._model import Model
from ._running import run
from ._types import Name, Progress, Table, Vector
from .results import Fitted, inferred


def fit(
    X: Table,
    y: Vector | Name = None,
    *,
    matrix: Matrix = None,
    true_class: TrueClass | None = None,
    entries: Entries | None = None,
    estimate_noise: bool = False,
    correction: Correction | None = None,
    degree: int | None = None,
    ridge: float | None = None,
    max_passes: int | None = None,
    weights: bool = False,
    names: Iterable[Name] | None = None,
    ignore: Names = None,
    categorical: Names = None,
    count: Name | Vector = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Fitted:
    """Trains softmax regression. Given the noise in the labels, it predicts the true class.

    The columns need no scaling, encoding or filling of gaps.

    Parameters
    ----------
    X, y, names, ignore, categorical, count
        As for `refute`.
    matrix, true_class, entries
        The noise, as for `noise.check`.

    Other Parameters
    ----------------
    estimate_noise
        Estimate the noise from the table, as `noise estimate` does. The model is the one that the
        estimate gives as a matrix.
    seed
        The seed of that estimate. Default: 0.
    correction
        How the loss is corrected for the noise. Forward, the default, maximises the likelihood of
        the noisy labels. Backward weights the loss by H⁻¹, so the matrix must be invertible.
    degree
        Fit polynomials of this degree in the standardised features. Default: 1.
    ridge
        Add ridge·‖W‖²/2 to the mean loss, in place of a penalty that adapts to the table. scikit-
        learn's C is 1/(ridge·rows), or 2/(ridge·rows) with two classes.
    max_passes
        Give up after this many passes over the data, and say so. Default: 5000.
    weights
        List each feature's weight in each class, in the feature's own unit.
    """
    keywords = dict(locals())
    data = Data(X, names, ignore, categorical).labelled(y).counted(count)
    keywords |= matrix_options(matrix)
    report, model, noise = run(_hardcase.fit, keywords, data=data)
    labels = data.label_type
    estimate = None if noise is None else inferred(noise, labels)
    return Fitted(report, labels, model=Model(model, data), noise=estimate)
