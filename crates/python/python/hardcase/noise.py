"""Label noise: check a matrix, estimate one, or apply one.

`H[i][j]` is the probability that a row of true class i gets the label j.
"""

from collections.abc import Iterable
from os import PathLike
from typing import Any, overload

import numpy as np

from . import _hardcase
from ._containers import as_array, as_vector, parts_of
from ._data import Data, Names
from ._labels import LabelType, like
from ._matrices import Entries, Matrix, TrueClass, headings, matrix_options
from ._running import run
from ._types import Name, Progress, Table, Vector, is_a
from .results import Applied, Checked, Estimated, Inferred, inferred

__all__ = ["apply", "check", "estimate"]


def check(
    matrix: Matrix,
    *,
    true_class: TrueClass | None = None,
    entries: Entries | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Checked:
    """Can this noise be undone, or can it hide a class from statistical queries?

    Parameters
    ----------
    matrix
        An array or a frame of probabilities, percentages or counts; a result of `estimate`; a file;
        or a name such as `"symmetric:10:0.4"`, `"pair:10:0.45"` or `"cifar10:0.4"`. A frame's
        headings name the classes. With no names, they are in the order of `numpy.unique`.
    true_class
        The axis of the true class. cleanlab has it in the `"columns"`.
    entries
        What the numbers are, if their sums do not show it.

    Other Parameters
    ----------------
    seed
        The seed of the simulated counts. Default: 0.
    """
    keywords = dict(locals())
    keywords |= matrix_options(matrix)
    return Checked(run(_hardcase.check_noise, keywords))


@overload
def estimate(
    X: Table = None,
    y: Vector | Name = None,
    *,
    probabilities: Table = None,
    degree: int | None = None,
    ridge: float | None = None,
    group: Name | Vector = None,
    to_review: str | PathLike[str] | None = None,
    review_rows: int | None = None,
    reviewed: Table = None,
    force: bool = False,
    names: Iterable[Name] | None = None,
    ignore: Names = None,
    categorical: Names = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Inferred: ...
@overload
def estimate(
    X: Table = None,
    y: Vector | Name = None,
    *,
    true: Vector | Name,
    names: Iterable[Name] | None = None,
    categorical: Names = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Estimated: ...
def estimate(
    X: Table = None,
    y: Vector | Name = None,
    *,
    probabilities: Table = None,
    true: Vector | Name = None,
    degree: int | None = None,
    ridge: float | None = None,
    group: Name | Vector = None,
    to_review: str | PathLike[str] | None = None,
    review_rows: int | None = None,
    reviewed: Table = None,
    force: bool = False,
    names: Iterable[Name] | None = None,
    ignore: Names = None,
    categorical: Names = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Inferred | Estimated:
    """Estimates the noise in the labels `y`. The other jobs take the result as their matrix.

    - `estimate(X, y)` works from the features, and lists the rows most likely to be wrong.
    - `estimate(y, probabilities=P)` does the same from your own classifier.
    - `estimate(y, true=t)` counts the matrix, in the rows that have both labels.

    Labels alone cannot tell noise from overlap, so the first two give only the rate that random
    flips would explain. To measure it, fill in the column `true` of the result's `to_review`, and
    pass that back as `reviewed`.

    Parameters
    ----------
    X, y, names, ignore, categorical
        As for `refute`.
    probabilities
        A row for each label, from a fit that did not see that row, as `cross_val_predict` gives. A
        frame's columns name the classes. With no names, they are in the order of `numpy.unique`.
        For two classes, one column or a vector will do: that of the second class.
    true
        The true classes, or their column in `X`.
    to_review, force
        Also write the rows to check to this CSV file. `force` replaces one that has no answers.
    reviewed
        Such a file or frame, filled in wholly or in part, or a list of them.

    Other Parameters
    ----------------
    seed
        The seed of the folds, and of the rows to review. Default: 0.
    degree
        Tell the classes apart by polynomials of this degree in the features. Default: 1.
    ridge
        The penalty on their weights, as in `fit`.
    group
        A column that is equal in rows that are near copies, such as those of one patient. No row is
        then scored by a classifier that saw another of its group.
    review_rows
        How many rows to pick for review. Default: 200.
    """
    keywords = dict(locals())
    if y is None and (probabilities is not None or true is not None) and _is_vector(X):
        X, y = None, X
    data = Data(X, names, ignore, categorical)
    if true is not None:
        others = probabilities, degree, ridge, ignore, group, to_review, review_rows, reviewed
        if y is None or not all(one is None for one in others):
            raise ValueError(
                "to count with true= takes y, and no probabilities, degree, ridge, ignore, group "
                "or review"
            )
        columns = {"true": data.column(true, "true"), "observed": data.column(y, "y")}
        report = run(_hardcase.count_noise, keywords, data=data, **columns)
        observed, truth = data.label_types
        return Estimated(report, LabelType(truth.dtype, {**observed.known, **truth.known}))
    data.labelled(y)
    of_columns = names, ignore, categorical, group
    if group is not None:
        if data.label is None and not data.is_name(group):
            raise ValueError("a group that comes apart from X needs y")
        keywords["group"] = data.column(group, "group")
    if reviewed is not None:
        reviews = reviewed if isinstance(reviewed, list | tuple) else [reviewed]
        keywords["reviewed"] = [
            one if isinstance(one, str | PathLike) else Data(one) for one in reviews
        ]
    if probabilities is not None:
        keywords |= _probability_options(probabilities, data)
    elif _is_embedding(X) and _is_vector(y) and all(one is None for one in of_columns):
        keywords["features"] = X
    parts = run(_hardcase.infer_noise, keywords, data=data)
    return inferred(parts, data.label_type)


def _probability_options(probabilities: Table, data: Data) -> dict[str, Any]:
    """A vector is one column, which will do for two classes."""
    if hasattr(probabilities, "to_frame"):
        probabilities = probabilities.to_frame()
    elif _is_vector(probabilities):
        probabilities = as_array(probabilities)[:, np.newaxis]
    parts = parts_of(probabilities, "probabilities")
    if is_a(parts.index, "pandas", "Index"):
        data.check_index(parts.index, "probabilities")
    is_single = not parts.vectors and parts.matrix.dtype == np.float32
    values = np.require(as_array(parts.matrix), None, ["ALIGNED"]) if is_single else parts.floats()
    return {"probabilities": values, "probability_names": headings(probabilities, parts)}


def _is_embedding(X: Table) -> bool:
    """Whether it is so wide that the job reads it in place, row by row."""
    is_array = type(X) is np.ndarray and X.flags.c_contiguous and X.flags.aligned
    return is_array and X.dtype in (np.float32, np.float64) and X.ndim == 2 and X.shape[1] > 128


def _is_vector(values: Table) -> bool:
    return not hasattr(values, "columns") and np.ndim(values) == 1


def apply(
    y: Vector,
    matrix: Matrix,
    *,
    true_class: TrueClass | None = None,
    entries: Entries | None = None,
    categorical: Names = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Progress = None,
) -> Applied:
    """Draws each label anew from its row of a matrix, which is given as for `check`.

    The result's `labels` have the container, the index and the type of `y`, and its gaps.
    `categorical` names `y`, to take each of its values as a class, whatever it looks like.

    Other Parameters
    ----------------
    seed
        The seed of the draws. Default: 0.
    """
    keywords = dict(locals())
    y = as_vector(y, "y")
    data = Data(categorical=categorical).labelled(y)
    keywords |= matrix_options(matrix)
    report, classes, indices = run(_hardcase.apply_noise, keywords, data=data)
    labels = like(y, data.label_type.array(classes), indices)
    return Applied(report, data.label_type, labels=labels)
