"""A user's noise matrix, as keywords of the native module."""

import os
from typing import Any, Literal, TypeAlias

import numpy as np

from ._containers import Parts, as_array, parts_of
from ._spelling import spelled, widened
from ._types import Table, Vector, is_a
from .results import Estimated, Inferred

Matrix: TypeAlias = Any
"""An array or a frame of probabilities or counts, a result of `noise.estimate`, a file, or a name
such as `"symmetric:10:0.4"`."""
TrueClass: TypeAlias = Literal["rows", "columns"]
Entries: TypeAlias = Literal["counts", "probabilities"]


def matrix_options(matrix: Matrix) -> dict[str, Any]:
    return {} if matrix is None else _source(matrix)


def headings(table: Table, parts: Parts) -> list[str] | None:
    """The names of the columns, unless they are only those that a frame gives to an array's."""
    if is_a(table, "pandas", "DataFrame"):
        return None if _is_default(table.columns) else spelled_all(table.columns)
    usual = [f"column_{at}" for at in range(parts.shape[1])]
    return None if parts.header == usual else parts.header


def spelled_all(values: Vector) -> list[str]:
    """By way of an array, since a series would widen its floats if it were iterated."""
    return [spelled(value) for value in as_array(values)]


def _is_default(axis: Any) -> bool:
    """pandas also keeps other evenly spaced headings, such as 1, 0, as a `RangeIndex`."""
    is_range = is_a(axis, "pandas", "RangeIndex") and axis.name is None
    return is_range and list(axis) == list(range(len(axis)))


def _source(matrix: Matrix) -> dict[str, Any]:
    if isinstance(matrix, str | os.PathLike):
        return {"matrix_source": matrix}
    if isinstance(matrix, Estimated):
        fields = matrix.to_dict()
        known = {"true_class": "rows", "entries": "counts"}
        return _headed(fields["counts"], fields["classes"], fields["classes"]) | known
    if isinstance(matrix, Inferred):
        classes = matrix.to_dict()["classes"]
        return _headed(matrix.matrix, classes, classes) | {"true_class": "rows"}
    parts = parts_of(matrix, "a noise matrix")
    rows, columns = None, headings(matrix, parts)
    titles: list[str | None] = [None, None]
    if is_a(matrix, "pandas", "DataFrame"):
        if not (_is_default(matrix.index) and _is_default(matrix.columns)):
            rows, columns = _pandas_headings(matrix)
        titles = [None if axis.name is None else spelled(axis.name) for axis in matrix.axes]
    elif parts.index is not None:
        rows = spelled_all(parts.index)
    elif parts.vectors and columns:
        # With no index, a frame keeps the names of its rows in a first column.
        first, *rest = parts.vectors
        if len(rest) >= len(first) or as_array(first).dtype.kind not in "iuf":
            rows, columns, parts = spelled_all(first), columns[1:], parts._replace(vectors=rest)
    entries = parts.floats()
    # In single precision 0.3 + 0.7 is not 1, which would decide whether a row is a mixture.
    if all(as_array(one).dtype.char == "f" for one in parts.vectors or [parts.matrix]):
        entries = widened(entries.astype(np.float32))
    return _headed(entries, rows, columns) | {"matrix_titles": titles}


def _pandas_headings(matrix: Any) -> list[list[str] | None]:
    """The default numbers of one axis are names only if the other axis has the same ones."""
    are_numbered = set(matrix.index) == set(matrix.columns)
    return [
        None if _is_default(axis) and not are_numbered else spelled_all(axis)
        for axis in matrix.axes
    ]


def _headed(numbers: Any, rows: list[str] | None, columns: list[str] | None) -> dict[str, Any]:
    entries = np.asarray(numbers, float)
    return {"matrix_entries": entries, "matrix_rows": rows, "matrix_columns": columns}
