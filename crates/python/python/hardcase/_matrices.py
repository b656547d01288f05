"""A user's noise matrix, as keywords of the native module."""

import os
from typing import Any, Literal, TypeAlias

import numpy as np

from ._columns import as_array
from ._data import as_table
from ._spelling import spelled, spelled_all
from ._types import Floats, is_a
from .results import Estimated, Inferred

Matrix: TypeAlias = Any
"""An array or a frame of probabilities or counts, a result of `noise.estimate`, a file, or a name
such as `"symmetric:10:0.4"`."""
TrueClass: TypeAlias = Literal["rows", "columns"]
Entries: TypeAlias = Literal["counts", "probabilities"]


def matrix_options(
    matrix: Matrix, true_class: TrueClass | None, entries: Entries | None
) -> dict[str, Any]:
    if matrix is None:
        if true_class is not None or entries is not None:
            raise ValueError("true_class and entries describe a matrix, and there is none")
        return {}
    return _source(matrix)


def column_names(frame: Any) -> list[str] | None:
    """Those of a frame, unless they are the numbers that it gives to the columns of an array."""
    if is_a(frame, "pandas", "DataFrame") and not is_a(frame.columns, "pandas", "RangeIndex"):
        return spelled_all(frame.columns)
    if is_a(frame, "polars", "DataFrame"):
        is_numbered = frame.columns == [f"column_{at}" for at in range(frame.width)]
        return None if is_numbered else frame.columns
    return None


def grid(numbers: Any, name: str) -> Floats:
    array: Floats = np.require(as_array(numbers), float, ["ALIGNED"])
    if array.ndim != 2:
        raise ValueError(f"{name} must have rows and columns, but has shape {array.shape}")
    return array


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
    matrix = as_table(matrix, "a noise matrix")
    if is_a(matrix, "pandas", "DataFrame"):
        rows = None if is_a(matrix.index, "pandas", "RangeIndex") else spelled_all(matrix.index)
        titles = [None if axis.name is None else spelled(axis.name) for axis in matrix.axes]
        return _headed(matrix, rows, column_names(matrix)) | {"matrix_titles": titles}
    # With no index, polars keeps the names of the rows in a first column.
    if is_a(matrix, "polars", "DataFrame") and matrix.width > 0:
        if matrix.width > matrix.height or not matrix.dtypes[0].is_numeric():
            return _headed(matrix[:, 1:], spelled_all(matrix[:, 0]), matrix.columns[1:])
    return _headed(matrix, None, column_names(matrix))


def _headed(numbers: Any, rows: list[str] | None, columns: list[str] | None) -> dict[str, Any]:
    return {
        "matrix_entries": grid(numbers, "a noise matrix"),
        "matrix_rows": rows,
        "matrix_columns": columns,
    }
